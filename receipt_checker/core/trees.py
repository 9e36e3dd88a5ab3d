"""Whole trees of files, as the checks of a change see them."""

from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple, Protocol, Self

from receipt_checker.core.files import File


class Edit(NamedTuple):
    """The lines that a change adds to one file, by their numbers, and those that it removes."""

    path: str
    added: list[tuple[int, bytes]]
    removed: list[bytes]


class Checkout(NamedTuple):
    """What a folder was given. By default, nothing."""

    git_index: bytes = b""
    # The mode and object id of each submodule and .gitattributes file.
    special: Mapping[str, tuple[str, str]] = MappingProxyType({})
    # What decided how git converts the files, such as their line ends. Under others, all are written again.
    settings: str = ""
    # The paths that the checkout wrote or removed or, in an earlier one, those that have since been lost.
    altered: Collection[str] = ()


class Tree(Protocol):
    """A project at one moment, without its receipts. A link counts as a file that holds its target."""

    @property
    def id(self) -> str:
        """The same for two trees with the same files."""

    def paths(self) -> Collection[str]: ...

    def occupies(self, path: str) -> bool:
        """Whether it has a file at that path, or above or below it."""

    def get(self, path: str) -> File | None: ...

    def differing(self, other: Self) -> set[str]: ...

    def edits_since(self, earlier: Self) -> list[Edit]: ...

    def holding(self, texts: Collection[str], among: Iterable[str] = ()) -> list[str]:
        """The files that have any of these texts, each of which is within one line.

        With globs, it may leave out the files that match none.
        """

    def with_paths_from(self, other: Self, paths: Iterable[str]) -> Self: ...

    def without(self, paths: Iterable[str]) -> Self: ...

    def with_files(self, contents: Mapping[str, bytes]) -> Self: ...

    def lay_out(self, folder: Path, alone: bool, earlier: Checkout | None = None) -> Checkout:
        """Make a folder a repository with these files. One that stands `alone` refers to nothing outside.

        The folder is empty, or has the files of an `earlier` checkout.
        """

    def ignored(self, paths: Collection[str]) -> set[str]:
        """Those that its .gitignore files keep out of git."""

    def differing_in(self, folder: Path, paths: Collection[str]) -> set[str]:
        """Those of a folder's files whose bytes, as git would store them, are not this tree's."""


class Trees(NamedTuple):
    """A change as a whole. It takes the project from `before` to `after`, the tree that would land."""

    before: Tree
    after: Tree
    base: Tree
    # The change as it was delivered, where it left the base, and the paths that it would bring there.
    own: Tree
    fork: Tree
    paths: frozenset[str]
