"""A program in a tree of files. Every check that runs one does so here."""

import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from types import MappingProxyType
from typing import Any

from receipt_checker.core.errors import BadData, NotStarted
from receipt_checker.core.files import File
from receipt_checker.core.globs import is_safe_to_write, parents
from receipt_checker.core.trees import Tree
from receipt_checker.run import borrowing, environment, installed
from receipt_checker.run.folders import RunFolder, fresh_folder, kept_folder
from receipt_checker.run.host import Host
from receipt_checker.run.program import Program
from receipt_checker.run.workplace import Workplace


class Runner:
    """One program, to be run in any tree. One that is `silent` gives back nothing that it printed.

    It finds the `sealed` files over the others, and none of its runs is then remembered.
    """

    def __init__(
        self,
        program: Program,
        host: Host,
        silent: bool = False,
        sealed: Mapping[str, File] = MappingProxyType({}),
    ) -> None:
        # Outside the sandbox, any program could read the key from its file or from our own environment.
        if sealed or host.keyring.has_key:
            program = program._replace(sandbox=True)
        self.program = program
        self._host = host
        self._silent = silent
        self._sealed = sealed
        self.remembers = host.remembers and not sealed

    def require_sandbox(self) -> None:
        """Raises NotStarted unless a sandbox starts here, and what the program borrows is there."""
        for path in self.program.borrow:
            self._host.lend(path)
        idle = Program.parse(
            {"run": [os.path.realpath(sys.executable), "-I", "-S", "-c", ""], "sandbox": True}
        )
        with Runner(idle, self._host).workplace(None) as place:
            place.run()

    @contextmanager
    def workplace(
        self, tree: Tree | None, files: Mapping[str, File] = MappingProxyType({})
    ) -> Iterator[Workplace]:
        """A fresh folder with a checkout of `tree`, what the program borrows, and `files` laid over the tree.

        Those files never enter git. Raises NotStarted, and BadData for a path that cannot be written safely.
        """
        variables = self._variables(for_project=tree is not None)
        with self._folder(for_project=tree is not None) as folder:
            place = Workplace(self.program, self._host, folder.top, variables, self._silent, self._sealed)
            try:
                place.folder.mkdir()
                if tree:
                    folder.lay_out(tree, self.program.borrow, alone=self.program.sandbox)
                _lay_over(place.folder, files)
                place.borrow(but=folder.borrowed)
                folder.stamp(but=files)
            except OSError as error:
                raise NotStarted(f"its files could not be laid out: {error.strerror}") from error
            yield place

    def _folder(self, for_project: bool) -> AbstractContextManager[RunFolder]:
        """One that may hold a secret, or that distrusted code has had, is not kept."""
        program, root = self.program, self._host.root
        if not (for_project and root) or program.sandbox or program.pass_env or os.name != "posix":
            return fresh_folder()
        return kept_folder(root, program.borrow, self._given)

    def recall(self, purpose: object, tree: Tree) -> Any:
        """What was remembered of a run in the same tree, with all else the same, or None."""
        if not self.remembers:
            return None
        return self._host.recall([purpose, tree.id, self._surroundings])

    def remember(self, purpose: object, tree: Tree, value: Any) -> None:
        if self.remembers:
            self._host.remember([purpose, tree.id, self._surroundings], value)

    @cached_property
    def _surroundings(self) -> list[object]:
        """What a run depends on besides the judged files, as far as that can be told quickly."""
        program = self.program
        variables = self._variables(for_project=True) | dict(program.env)
        found = installed.within_reach(program.argv[0], variables, self._host.root)
        del variables["PATH"]
        return [program, sorted(variables.items()), found, self._given]

    @property
    def _given(self) -> list[int]:
        """It differs once anything that the program borrows does, or the mode that new files get."""
        umask = os.umask(0o077)
        os.umask(umask)
        host, found = self._host, [umask]
        with suppress(NotStarted, OSError):
            for path in self.program.borrow:
                if path not in host.fingerprints:
                    host.fingerprints[path] = borrowing.fingerprint(host.lend(path), host.root or Path())
                found.append(host.fingerprints[path])
        return found

    def _variables(self, for_project: bool) -> dict[str, str]:
        passed = environment.passed(self.program.pass_env)
        return passed | environment.for_tool_chains(self.program.sandbox, for_project)


def _lay_over(folder: Path, files: Mapping[str, File]) -> None:
    for path in files:
        # git's own checks are optional on a server, so a pushed tree may hold any name, or a link out of it.
        if not is_safe_to_write(path) or any((folder / parent).is_symlink() for parent in parents(path)):
            raise BadData(f"{path} is not a path that can be written safely")
        (folder / path).unlink(missing_ok=True)
    for path, file in files.items():
        target = folder / path
        target.parent.mkdir(parents=True, exist_ok=True)
        # Exclusive, since on a disk that ignores case a delivered file could overwrite a trusted one.
        with target.open("xb") as stream:
            stream.write(file.read())
        target.chmod(0o755 if file.executable else 0o644)
