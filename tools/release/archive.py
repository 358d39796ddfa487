"""An archive that runs wherever it is unpacked: the program, and all libraries but glibc."""

import platform
import re
import shutil
import tempfile
from pathlib import Path

from tools.release.program import Program, output_of

# What the C++ library reads for time zones, beside its own folder.
_ZONES = ("share/zoneinfo/tzdata.zi", "share/zoneinfo/leapseconds")
# Nobody but root can put a file there, and it is shorter than any toolchain's path.
_NOWHERE = b"/nowhere"


def make_archive(program: Program, folder: Path) -> Path:
    toolchain = program.toolchain.prefix
    plugins = sorted(toolchain.glob("lib/mariadb/plugin/*.so"))
    libraries = sorted({*program.libraries(*plugins), *plugins})
    data = [toolchain / name for name in _ZONES]
    name = f"tidemark-{program.version}-linux-{platform.machine()}"
    archive = folder / f"{name}.tar.gz"
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        prefix = Path(scratch, name)
        program.install(prefix, bundled=program.toolchain.owners(libraries + data))
        for file in libraries + data:
            copy = prefix / file.relative_to(toolchain)
            copy.parent.mkdir(parents=True, exist_ok=True)
            if file in data:
                shutil.copy(file, copy)
            else:
                output_of("strip", "--strip-unneeded", "-o", copy, file)
                _blank_paths(copy, toolchain)
        _blank_paths(prefix / "bin/tidemark", toolchain)
        output_of("tar", "-czf", archive, "--owner=0", "--group=0", "-C", scratch, name)
    return archive


def _blank_paths(binary: Path, toolchain: Path) -> None:
    """Libraries would load settings and plugins from the builder's folder, whoever owns it later.

    Each C string keeps its length, as when conda installs it.
    """
    old = bytes(toolchain)

    def blanked(text: re.Match[bytes]) -> bytes:
        return text[0].replace(old, _NOWHERE).ljust(len(text[0]), b"\0")

    binary.write_bytes(re.sub(re.escape(old) + rb"[^\0]*", blanked, binary.read_bytes()))
