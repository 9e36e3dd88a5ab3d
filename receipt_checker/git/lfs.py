"""Git LFS: a pointer stands for its content, and is never judged itself."""

import re

from receipt_checker.errors import ContentMissing
from receipt_checker.files import File, sha256
from receipt_checker.git.repo import Repo

MAX_POINTER = 1024

_VERSIONS = (
    b"https://git-lfs.github.com/spec/v1",
    b"https://hawser.github.com/spec/v1",
    b"http://git-media.io/v/2",
)


def content(repo: Repo, path: str, blob: bytes, executable: bool) -> File | None:
    """The file that `blob` points to, or None if it is no pointer."""
    if not blob.lstrip().startswith(tuple(b"version " + version for version in _VERSIONS)):
        return None
    pointer = re.search(rb"\noid sha256:([0-9a-f]{64})\s+size \+?([0-9]+)", blob)
    if pointer is None:
        return None
    digest, size = pointer[1].decode(), int(pointer[2])
    stored = (
        repo.common_dir
        / repo.config.get("lfs.storage", "lfs")
        / "objects"
        / digest[:2]
        / digest[2:4]
        / digest
    )

    def read() -> bytes:
        try:
            if stored.stat().st_size == size and sha256(data := stored.read_bytes()) == digest:
                return data
        except OSError:
            pass
        raise ContentMissing(
            f"The Git LFS content of {path} is not in this clone.", "Run: git lfs fetch --all"
        )

    return File(size, read, executable, digest)
