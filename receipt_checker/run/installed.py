"""The programs and Python packages that a run would find. Once they differ, no earlier run stands for it."""

import os
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from receipt_checker.run import process

# It runs with -S, so that nothing installed runs too, and so has to find its virtual environment itself.
_PRINT_PACKAGE_FOLDERS = """
import os, site, sys
sys.prefix = os.path.dirname(os.path.dirname(sys.executable))
print(os.pathsep.join(site.getsitepackages([sys.prefix, sys.base_prefix]) + [site.getusersitepackages()]))
"""
_SECONDS_TO_ANSWER = 10


def within_reach(program: str, variables: Mapping[str, str], root: Path | None) -> list[object]:
    """Plain values that tell one machine's state from another, for a program that has these variables."""
    search_path, nowhere = variables["PATH"], Path(os.devnull)
    found: list[object] = [process.find(program, search_path, nowhere), _programs_on(search_path)]
    is_python = os.path.basename(program).startswith("python")
    if python := process.find(program if is_python else "python", search_path, nowhere):
        for folder in _package_folders(python, variables, root):
            with suppress(OSError):
                found.append([folder, os.stat(folder).st_mtime_ns])
    return found


def _programs_on(search_path: str) -> dict[str, list[str]]:
    """The names in each folder. git adds its own folder for a hook, and we add ours, so neither counts."""
    added = (os.environ.get("GIT_EXEC_PATH"), os.path.dirname(sys.executable))
    programs = {}
    for folder in search_path.split(os.pathsep):
        if folder not in added:
            with suppress(OSError):
                programs[os.path.realpath(folder)] = sorted(os.listdir(folder))
    return programs


def _package_folders(python: str, variables: Mapping[str, str], root: Path | None) -> list[str]:
    """Only it can tell: it may be a shim, such as pyenv's, that chooses a Python by the project's folder."""
    argv = [python, "-I", "-S", "-c", _PRINT_PACKAGE_FOLDERS]
    try:
        done = subprocess.run(
            argv, input=b"", capture_output=True, cwd=root, env=variables, timeout=_SECONDS_TO_ANSWER
        )
    except (OSError, subprocess.TimeoutExpired):
        return []
    return os.fsdecode(done.stdout).strip().split(os.pathsep)
