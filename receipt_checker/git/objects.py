"""Reading blobs by id, through one long-lived process however many blobs there are."""

import os
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from receipt_checker.core.errors import CannotCheck
from receipt_checker.git.repo import GitFailed, Repo

_MOST_AHEAD = 200
_WORTH_READING_AHEAD = 4
_SMALL = 64 * 1024
_CACHE_BYTES = 512 * _SMALL
_QUIETLY = ("--no-auto-gc", "--no-tags", "--no-write-fetch-head", "--recurse-submodules=no")
_PREFETCH = ("-c", "fetch.negotiationAlgorithm=noop", "fetch", *_QUIETLY, "--filter=blob:none")


class Objects:
    """A repository's objects. Close it to stop the process that reads them."""

    def __init__(self, repo: Repo) -> None:
        self.repo = repo
        self._process: Any = None
        self._met_large_blob = False
        # Small blobs that were read ahead or lately, since a change's checks each come back to its files.
        self._cache: dict[str, bytes] = {}
        self._cache_room = _CACHE_BYTES

    def size(self, oid: str) -> int:
        if oid in self._cache:
            return len(self._cache[oid])
        return self._size(oid, self._ask("info", oid).readline())

    def read(self, oid: str) -> bytes:
        if oid in self._cache:
            return self._cache[oid]
        stream = self._ask("contents", oid)
        return self._receive(oid, stream, self._size(oid, stream.readline()))

    def read_ahead(self, oids: Iterable[str]) -> None:
        """Get small blobs in one exchange, which is several times faster than two for each."""
        wanted = list(dict.fromkeys(oids))[:_MOST_AHEAD]
        self._cache, self._cache_room = {}, _CACHE_BYTES
        if len(wanted) < _WORTH_READING_AHEAD or self._met_large_blob:
            return
        stream = self._ask("contents", *wanted)
        for oid in wanted:
            header = stream.readline().split()
            if len(header) != 3 or int(header[2]) >= _SMALL:
                # A large blob may be past the size limit, so stop git before it sends one.
                self._met_large_blob = True
                self.close()
                return
            self._receive(oid, stream, int(header[2]))

    def _receive(self, oid: str, stream: Any, size: int) -> bytes:
        data: bytes = stream.read(size)
        if len(data) != size or stream.read(1) != b"\n":
            raise self._unreadable(oid)
        if size < min(_SMALL, self._cache_room):
            self._cache[oid] = data
            self._cache_room -= size
        return data

    def id_at(self, commit: str, path: str) -> str | None:
        fields = self._ask("info", f"{commit}:{path}").readline().split()
        return self._found(commit, fields)

    def commit_of(self, oid: str) -> str | None:
        """The commit that an object is, or that a tag leads to."""
        # With ^{commit}, any other object would make git write an error to a pipe that nobody reads.
        fields = self._ask("info", f"{oid}^{{}}").readline().split()
        found = self._found(oid, fields)
        return found if fields[1] == b"commit" else None

    def prefetch(self, oids: Iterable[str]) -> None:
        """A partial clone would otherwise go to its remote once for each blob that it lacks."""
        repo = self.repo
        promisors = [name for name in repo.remotes if repo.config.get(f"remote.{name}.promisor") == "true"]
        if not promisors:
            return
        wanted = "".join(f"{oid}\n" for oid in sorted(set(oids)))
        if not wanted:
            return
        # Reading the blob will try again, and say what is wrong.
        with suppress(GitFailed):
            repo.run(*_PREFETCH, "--stdin", "--", promisors[0], stdin=wanted.encode())

    def start(self) -> None:
        """For a caller that has other work to do while git starts."""
        if self._process is None:
            # With --buffer git answers only once it has read all, so neither side waits on a full pipe.
            self._process = self.repo.start("cat-file", "--batch-command", "--buffer")

    def close(self) -> None:
        """The next read starts it again."""
        if self._process:
            with self._process:
                self._process.kill()
            self._process = None

    def _ask(self, command: str, *names: str) -> Any:
        self.start()
        lines = "".join(f"{command} {name}\n" for name in names)
        try:
            os.write(self._process.stdin.fileno(), f"{lines}flush\n".encode())
        except OSError as error:
            raise self._unreadable(names[0]) from error
        return self._process.stdout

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
