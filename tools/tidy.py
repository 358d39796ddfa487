"""Runs clang-tidy on the project's C++ files: tidy.py BUILD_FOLDER TOOLCHAIN [FILE...]"""

import json
import os
import platform
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def main(build: str, toolchain: str, *chosen: str) -> int:
    target = f"{platform.machine()}-conda-linux-gnu"
    flags = [
        f"--gcc-toolchain={toolchain}",
        f"--target={target}",
        f"--sysroot={toolchain}/{target}/sysroot",
    ]
    command = ["clang-tidy", "-p", build, "--quiet", *(f"--extra-arg={flag}" for flag in flags)]

    def passes(file: str) -> bool:
        result = subprocess.run([*command, file], capture_output=True, text=True, check=False)
        if result.returncode != 0:
            print(result.stdout or result.stderr, flush=True)
        return result.returncode == 0

    compiled = json.loads(Path(build, "compile_commands.json").read_text())
    files = chosen or sorted({entry["file"] for entry in compiled})
    with ThreadPoolExecutor(os.process_cpu_count()) as pool:
        return 0 if all(list(pool.map(passes, files))) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
