"""A conda package of the program alone, in a folder that serves as a channel."""

import json
import shutil
import subprocess
import tempfile
from pathlib import Path

from tools.release.program import Program, packaging_tool


def make_conda_package(program: Program, folder: Path) -> Path:
    channel = folder / "channel"
    shutil.rmtree(channel, ignore_errors=True)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        program.install(Path(scratch, "files"), bundled=[])
        recipe = Path(scratch, "recipe.yaml")
        recipe.write_text(json.dumps(_recipe(program)))
        options = ["--quiet", "--test=skip", "--no-include-recipe", f"--output-dir={channel}"]
        tool = str(packaging_tool("rattler-build"))
        subprocess.run([tool, "build", f"--recipe={recipe}", *options], check=True)
    shutil.rmtree(channel / "bld", ignore_errors=True)
    (package,) = channel.glob("*/tidemark-*.conda")
    return package


def _recipe(program: Program) -> dict[str, object]:
    linked = program.toolchain.owners(program.direct_libraries())
    pins = [pin for package in linked for pin in package.requirements()]
    return {
        "package": {"name": "tidemark", "version": program.version},
        "build": {
            "script": 'cp -R "$RECIPE_DIR"/files/. "$PREFIX"',
            "dynamic_linking": {"binary_relocation": False},
        },
        "requirements": {"run": [*pins, "tzdata", f"__glibc >={program.oldest_glibc()}"]},
        "about": {
            "license": "MIT",
            "summary": "Keeps a dimensional warehouse in step with databases and files",
        },
    }
