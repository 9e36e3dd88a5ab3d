"""Everything that a task's checks may read besides the artifact."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial
from types import MappingProxyType
from typing import Any, NamedTuple, TypeVar

from receipt_checker import formats
from receipt_checker.core import globs
from receipt_checker.core.errors import BadData, BrokenSource
from receipt_checker.core.files import File, Files, Obstacle, sha256
from receipt_checker.core.limits import Limits
from receipt_checker.core.params import Values, fill
from receipt_checker.formats.document import Document
from receipt_checker.formats.locations import Location
from receipt_checker.formats.options import ReadOptions
from receipt_checker.inputs.declared import Input, leaves_out
from receipt_checker.run.host import Host
from receipt_checker.tables.columns import Columns

T = TypeVar("T")


class Artifact(NamedTuple):
    """A delivered file. `document` is None where no check needs it parsed. A deleted one has no digest.

    `documents` has one for each way in which the task's checks read it.
    """

    path: str
    file: File
    sha256: str
    document: Document | None
    documents: Mapping[Hashable, Document] = MappingProxyType({})


class Confirmed(NamedTuple):
    """Who confirmed these bytes, and why each other envelope does not count."""

    signers: tuple[str, ...] = ()
    rejected: tuple[str, ...] = ()


# From a check's id, the artifacts and the text of an allowed-signers file.
Confirmer = Callable[[str, Sequence[Artifact], bytes], Confirmed]


def nobody(check_id: str, artifacts: Sequence[Artifact], signers: bytes) -> Confirmed:
    return Confirmed()


class Sources(NamedTuple):
    """A task's view of the base and the change. `covers` gives the patterns by which it covers a path."""

    task: str
    inputs: Mapping[str, Input]
    tables: Mapping[Location, Columns]
    covers: Callable[[str], list[str]]
    base: Files
    change: Files
    where: str
    limits: Limits
    confirmed: Confirmer
    cache: dict[Hashable, Any]
    params: Values
    # The artifacts as they have landed, where that is not as `base` has them.
    landed: Files | None = None
    # The files as they were before the change, where `base` already holds it.
    before: Files | None = None
    host: Host = Host()
    judges_change: bool = False
    # The locations that are read by every check which parses the artifact as this one does.
    locations: tuple[Location, ...] = ()
    # What a sealed check's program gets over the judged files. No other check's sources have any.
    sealed: Mapping[str, File] = MappingProxyType({})

    def once(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Work that a task's artifacts share, as long as their parameters are the same."""
        return self.shared(key, self.params, compute)

    def shared(self, key: Hashable, depends_on: object, compute: Callable[[], T]) -> T:
        """Work that is done again only when what it depends on changes. Only its latest value is kept."""
        kept: tuple[object, T] | None = self.cache.get(key)
        if kept is None or kept[0] != depends_on:
            # The old value goes first, so that the two are never in memory together.
            kept = None
            self.cache.pop(key, None)
            kept = self.cache[key] = (depends_on, compute())
        return kept[1]

    def fill(self, text: str) -> str:
        return fill(text, self.params)

    @property
    def input_paths(self) -> list[str]:
        return [source.path for source in self.inputs.values()]

    def broken(self, problem: str, from_change: bool = False) -> BrokenSource:
        if from_change:
            return BrokenSource(self.task, problem, "That input is read from the change, so repair it there.")
        advice = f"This is no fault of the artifact. The task's owner has to repair it {self.where}."
        return BrokenSource(self.task, problem, advice)

    def _files(self, from_change: bool) -> Files:
        return self.change if from_change else self.base

    def _where(self, from_change: bool) -> str:
        return "in the change" if from_change else self.where

    def file(self, path: str, from_change: bool = False) -> File:
        found = self._files(from_change).get(path)
        if found is None:
            raise self.broken(f"it reads {path}, which is not {self._where(from_change)}", from_change)
        if not isinstance(found, File):
            raise self.broken(f"it reads {path}, but {found.description}", from_change)
        if found.size > self.limits.max_bytes:
            problem = f"{path} has {found.size:,} bytes, over the limit of {self.limits.max_bytes:,}"
            raise self.broken(problem, from_change)
        return found

    def matching(self, pattern: str) -> list[str]:
        """The base's files that a pattern names. One that the task covers need not be there yet."""

        def find() -> list[str]:
            if globs.is_glob(pattern):
                paths = _paths_matching(self.base, pattern)
                return [path for path in paths if not isinstance(self.base.get(path), Obstacle)]
            if self.covers(pattern) and self.base.get(pattern) is None:
                return []
            self.file(pattern)
            return [pattern]

        return self.shared(("matching", pattern), None, find)

    def listed(self, pattern: str, from_change: bool = False) -> list[str]:
        """The regular files that one of an input's patterns names, in order."""
        if not globs.is_glob(pattern):
            return [pattern]
        files = self._files(from_change)

        def find() -> list[str]:
            found = []
            for path in _paths_matching(files, pattern):
                if not leaves_out(pattern, self.covers(path)) and isinstance(files.get(path), File):
                    found.append(path)
            return sorted(found)

        return self.shared(("listed", pattern, from_change), None, find)

    def files_of(self, source: Input) -> list[str]:
        """A pattern that matches nothing is an error, since every rule would hold for no rows."""
        if not source.many:
            return [source.path]
        found: list[str] = []
        for pattern in source.patterns:
            paths = self.listed(pattern, source.from_change)
            if not paths:
                where = self._where(source.from_change)
                raise self.broken(f"it reads {pattern}, which matches no file {where}", source.from_change)
            found += paths
        return list(dict.fromkeys(found))

    def digest(self, path: str, from_change: bool = False) -> str:
        def compute() -> str:
            return self.file(path, from_change).sha256()

        return self.shared(("digest", path, from_change), None, compute)

    def parse(self, path: str, name: str, options: ReadOptions, from_change: bool = False) -> Document:
        data = self.file(path, from_change).read()
        # The digest is kept now, so that the receipt need not read the file again.
        self.shared(("digest", path, from_change), None, lambda: sha256(data))
        try:
            return formats.read(data, name, options._replace(max_bytes=self.limits.max_bytes, is_input=True))
        except BadData as error:
            problem = f"{place_in(path, error.line)} is not valid {formats.label(name)}: {error}"
            raise self.broken(problem, from_change) from error

    def document(self, name: str, structured: bool = True) -> Document:
        source = self.single(name)
        options = source.options._replace(structured=structured)
        parse = partial(self.parse, source.path, source.format, options, source.from_change)
        return self.shared(("input", name, structured), source.path, parse)

    def earlier_version(self, artifact: Artifact) -> Document | None:
        """The base's version of an artifact, if it has one that reads as this one does."""
        return self._version_in(self.landed or self.base, artifact.path, artifact.document)

    def before_change(self, path: str, like: Document | None) -> Document | None:
        """The same for any file, and without the change even where the rules are those that it brings."""
        return self._version_in(self.before or self.landed or self.base, path, like)

    def _version_in(self, files: Files, path: str, like: Document | None) -> Document | None:
        file = files.get(path)
        if like is None or not isinstance(file, File) or file.size > self.limits.max_bytes:
            return None
        try:
            return formats.read(file.read(), like.format, like.options)
        except BadData:
            return None

    def text(self, source: Input, path: str) -> str:
        """The characters of one of an input's files, whatever its format."""
        name = formats.packed_as(path, formats.SOURCE)
        return str(self.parse(path, name, source.options, source.from_change).text)

    def single(self, name: str) -> Input:
        source = self.inputs[name]
        if source.many or source.listing:
            raise self.broken(
                f"a check needs the input {name} as one file, so it can have neither paths nor as"
            )
        return source


def _paths_matching(files: Files, pattern: str) -> list[str]:
    return [path for path in files.paths() if globs.matches(pattern, path)]


def place_in(path: str, line: int | None) -> str:
    return f"{path}:{line}" if line else path
