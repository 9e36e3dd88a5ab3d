"""The files that say which packages a project installs."""

from collections.abc import Iterable

from receipt_checker import globs

_DECLARATIONS = (
    "**/*.lock",
    "**/*-lock.json",
    "**/*-lock.yaml",
    "**/bun.lockb",
    "**/npm-shrinkwrap.json",
    "**/package.json",
    "**/*requirements*.txt",
    "**/requirements/*.txt",
    "**/constraints*.txt",
    "**/environment.y*ml",
    "**/Pipfile",
    "**/pylock*.toml",
    "**/pyproject.toml",
    "**/setup.cfg",
    "**/setup.py",
)


def among(paths: Iterable[str]) -> list[str]:
    return sorted(path for path in paths if globs.matches_any(_DECLARATIONS, path))
