"""Reading blobs by id, through two long-lived processes however many blobs there are."""

import os
from collections.abc import Iterable
from typing import Any

from receipt_checker.errors import CannotCheck
from receipt_checker.git.repo import GitFailed, Repo

# The ids have to fit in a pipe, since we do not read while we write.
_AT_ONCE = 200
_WORTH_READING_AHEAD = 4
_SMALL = 64 * 1024


class Objects:
    def __init__(self, repo: Repo) -> None:
        self.repo = repo
        # By process id too: a forked worker must not share its parent's pipes.
        self._processes: dict[tuple[int, str], Any] = {}
        self._met_large_blob = False
        self._ahead: dict[str, bytes] = {}

    def size(self, oid: str) -> int:
        if oid in self._ahead:
            return len(self._ahead[oid])
        return self._size(oid, self._ask("--batch-check", oid).readline())

    def read(self, oid: str) -> bytes:
        if oid in self._ahead:
            return self._ahead[oid]
        stream = self._ask("--batch", oid)
        return self._content(oid, stream, self._size(oid, stream.readline()))

    def read_ahead(self, oids: Iterable[str]) -> None:
        """Get small blobs in one exchange, which is several times faster than two for each."""
        wanted = list(dict.fromkeys(oids))[:_AT_ONCE]
        self._ahead = {}
        if len(wanted) < _WORTH_READING_AHEAD or self._met_large_blob:
            return
        stream = self._ask("--batch", *wanted)
        for oid in wanted:
            header = stream.readline().split()
            if len(header) != 3 or int(header[2]) >= _SMALL:
                # It may be past the size limit, so hang up before it comes.
                self._met_large_blob = True
                self._stop((os.getpid(), "--batch"))
                return
            self._ahead[oid] = self._content(oid, stream, int(header[2]))

    def _content(self, oid: str, stream: Any, size: int) -> bytes:
        data: bytes = stream.read(size)
        if len(data) != size or stream.read(1) != b"\n":
            raise self._unreadable(oid)
        return data

    def id_at(self, commit: str, path: str) -> str | None:
        fields = self._ask("--batch-check", f"{commit}:{path}").readline().split()
        return self._found(commit, fields)

    def commit_of(self, oid: str) -> str | None:
        """The commit that an object is, or that a tag leads to."""
        # Asking for a type that it is not would write to a pipe that nobody reads.
        fields = self._ask("--batch-check", f"{oid}^{{}}").readline().split()
        found = self._found(oid, fields)
        return found if fields[1] == b"commit" else None

    def prefetch(self, oids: Iterable[str]) -> None:
        """A partial clone would otherwise go to its remote once for each blob that it lacks."""
        for remote in self.repo.remotes:
            if self.repo.config.get(f"remote.{remote}.promisor") == "true" and (
                wanted := "\n".join(sorted(set(oids)))
            ):
                options = (
                    "--no-tags",
                    "--no-write-fetch-head",
                    "--recurse-submodules=no",
                    "--filter=blob:none",
                )
                command = (
                    "-c",
                    "fetch.negotiationAlgorithm=noop",
                    "fetch",
                    "--no-auto-gc",
                    *options,
                    "--stdin",
                )
                try:
                    self.repo.run(*command, "--", remote, stdin=wanted.encode() + b"\n")
                except GitFailed:
                    # Reading the blob will try again, and say what is wrong.
                    return

    def close(self) -> None:
        for key in [key for key in self._processes if key[0] == os.getpid()]:
            self._stop(key)

    def _stop(self, key: tuple[int, str]) -> None:
        process = self._processes.pop(key)
        process.proc.kill()
        process.proc.wait()
        for stream in (process.proc.stdin, process.proc.stdout, process.proc.stderr):
            stream.close()

    def _ask(self, mode: str, *names: str) -> Any:
        key = (os.getpid(), mode)
        if key not in self._processes:
            self._processes[key] = self.repo.start("cat-file", mode)
        process = self._processes[key].proc
        try:
            os.write(process.stdin.fileno(), "".join(f"{name}\n" for name in names).encode())
        except OSError as error:
            raise self._unreadable(" ".join(names[:1])) from error
        return process.stdout

    def _found(self, name: str, fields: list[bytes]) -> str | None:
        if not fields:
            raise self._unreadable(name)
        return fields[0].decode() if len(fields) == 3 else None

    def _size(self, oid: str, header: bytes) -> int:
        fields = header.split()
        if len(fields) != 3:
            raise self._unreadable(oid)
        return int(fields[2])

    def _unreadable(self, oid: str) -> CannotCheck:
        return CannotCheck(
            f"git cannot read the object {oid}.", "Run git fetch, and git fsck if that does not help."
        )
