"""Finding a repository and running git in it.

Hooks start git themselves, since importing GitPython takes longer than the rest of a small run. Fetching
and configuring use its command runner. Its object model ignores GIT_INDEX_FILE, and fails on SHA-256,
reftable, sparse and split-index repositories.
"""

import os
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from subprocess import PIPE, Popen
from typing import Any, NamedTuple

from receipt_checker.core.errors import CannotCheck
from receipt_checker.sealing.keyring import VARIABLE as KEY_VARIABLE
from receipt_checker.sealing.keyring import Keyring

# Replace refs and grafts would change what an object id reads as. git warns even of an empty file of grafts.
_GIT = ("git", "-c", "core.useReplaceRefs=false", "-c", "advice.graftFileDeprecated=false")
_ENVIRONMENT = {
    "GIT_GRAFT_FILE": os.devnull,
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_GLOB_PATHSPECS": "0",
    "GIT_ICASE_PATHSPECS": "0",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_DIFF_OPTS": "",
    # One of git's messages is read, so it must not be translated.
    "LC_ALL": "C",
}
# The author of our own temporary commits. git refuses to make one where no identity is set.
NOBODY = {
    "GIT_AUTHOR_NAME": "-@-",
    "GIT_AUTHOR_EMAIL": "-@-",
    "GIT_COMMITTER_NAME": "-@-",
    "GIT_COMMITTER_EMAIL": "-@-",
}
# What git sets for a hook, and what would lead a git in another repository back to this one.
_LOCATING = (
    "GIT_DIR",
    "GIT_COMMON_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_QUARANTINE_PATH",
    "GIT_SHALLOW_FILE",
    "GIT_NAMESPACE",
)
_EMPTY_TREES = {
    "sha1": "4b825dc642cb6eb9a060e54bf8d69288fbee4904",
    "sha256": "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321",
}
_CONFIG = ("config", "--list", "-z")
_REFS = ("for-each-ref", "--format=%(objectname) %(refname) %(symref) %(HEAD)", "refs/heads", "refs/remotes")


class GitFailed(CannotCheck):
    """git ended with an error."""


class NotARepository(CannotCheck):
    """The folder is in no git repository."""


class Ref(NamedTuple):
    """A branch. `target` is the ref's own name, unless it is symbolic."""

    oid: str
    target: str
    checked_out: bool


class Repo:
    """The repository that holds a folder.

    For one that is not the user's own, `located` replaces the variables, such as GIT_DIR, that git gave us.
    Most of git's time is its start, so `read_ahead` asks for the configuration and the branches at once.
    """

    def __init__(
        self, start: Path, located: Mapping[str, str] | None = None, read_ahead: bool = False
    ) -> None:
        self.root = start
        # Where to download missing Git LFS content from. Only --fetch allows that.
        self.lfs_remote: str | None = None
        self._unset = () if located is None else _LOCATING
        if located is None:
            located = _absolute_locations(start)
        self._environment = _ENVIRONMENT | dict(located)
        self._started: dict[tuple[str, ...], Popen[bytes]] = {}
        if read_ahead:
            self._started = {arguments: self.start(*arguments) for arguments in (_CONFIG, _REFS)}
        inside, shallow, algorithm, git_dir, common_dir, upwards = self._locate()
        self.has_work_tree = inside == "true"
        self.shallow = shallow == "true"
        self.object_format = algorithm
        self.empty_tree = _EMPTY_TREES[algorithm]
        self.git_dir = Path(git_dir)
        self.common_dir = (start / common_dir).resolve()
        self.root = (start / upwards).resolve() if self.has_work_tree else self.git_dir
        if read_ahead:
            _ = self.config, self.refs

    def start(self, *arguments: str, env: Mapping[str, str] | None = None) -> Popen[bytes]:
        """A running git with all three streams piped."""
        variables = _environment_without(self._unset) | self._environment | dict(env or {})
        try:
            return Popen(
                [*_GIT, *arguments], stdin=PIPE, stdout=PIPE, stderr=PIPE, cwd=self.root, env=variables
            )
        except OSError as error:
            raise CannotCheck("git was not found on PATH.", "Install git, or add it to PATH.") from error

    def run(self, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> bytes:
        process = self._started.pop(arguments, None) or self.start(*arguments, env=env)
        output, errors = process.communicate(stdin)
        if process.returncode:
            verb = next(word for word in arguments if not word.startswith("-") and "=" not in word)
            raise GitFailed(f"git {verb} failed: {errors.decode(errors='replace').strip()}")
        return output

    @classmethod
    def create(cls, folder: Path, object_format: str) -> "Repo":
        variables = _environment_without(_LOCATING)
        options = ("--quiet", "--template=", f"--object-format={object_format}")
        Popen([*_GIT, "init", *options], cwd=folder, env=variables, stdout=PIPE, stderr=PIPE).communicate()
        # Should that have failed, git must not find a repository above the folder.
        return cls(folder, {"GIT_DIR": str(folder / ".git")})

    def ask_gitpython(self, *arguments: str) -> str:
        from git import Git

        runner: Any = Git(self.root)
        options = {"with_extended_output": True, "with_exceptions": False, "env": self._environment}
        status, output, errors = runner.execute([*_GIT, *arguments], **options)
        if status:
            raise GitFailed(f"git {arguments[0]} failed: {errors}")
        return str(output)

    def text(self, *arguments: str) -> str:
        return os.fsdecode(self.run(*arguments)).removesuffix("\n")

    def attempt(self, *arguments: str) -> str | None:
        """The output, or None where failure is an answer."""
        try:
            return self.text(*arguments)
        except GitFailed:
            return None

    @cached_property
    def config(self) -> dict[str, str]:
        """Keys are as git lists them: lower case, but for a subsection's name."""
        config = {}
        for entry in split(self.run(*_CONFIG)):
            key, has_value, value = entry.partition("\n")
            config[key] = value if has_value else "true"
        return config

    @cached_property
    def keyring(self) -> Keyring:
        return Keyring(self.config, self.root if self.has_work_tree else None)

    def flag(self, key: str) -> bool:
        return self.config.get(key.lower(), "").lower() in ("true", "yes", "on", "1")

    @cached_property
    def remotes(self) -> list[str]:
        names = []
        for key in self.config:
            if key.startswith("remote.") and key.endswith(".url"):
                names.append(key.removeprefix("remote.").removesuffix(".url"))
        return names

    @cached_property
    def refs(self) -> dict[str, Ref]:
        """Branches by full name. rev-parse would let a tag stand in for one."""
        refs = {}
        for line in self.text(*_REFS).split("\n"):
            if line:
                oid, name, target, mark = line.split(" ", 3)
                refs[name] = Ref(oid, target or name, checked_out=mark == "*")
        return refs

    @cached_property
    def tags(self) -> list[str]:
        """Each is its full name, a space and its object's id."""
        listing = self.run("for-each-ref", "--format=%(refname) %(objectname)", "refs/tags")
        return list(map(os.fsdecode, listing.splitlines()))

    @cached_property
    def head_ref(self) -> str | None:
        for name, ref in self.refs.items():
            if ref.checked_out:
                return name
        return self.attempt("symbolic-ref", "--quiet", "HEAD")

    @cached_property
    def head(self) -> str | None:
        """None before the first commit."""
        if self.head_ref is None:
            return self.commit_id("HEAD")
        if self.head_ref not in self.refs:
            return None
        return self.refs[self.head_ref].oid

    def commit_id(self, revision: str) -> str | None:
        return self.attempt("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")

    def forget_refs(self) -> None:
        self.__dict__.pop("refs", None)
        self.shallow = self.text("rev-parse", "--is-shallow-repository") == "true"

    @property
    def state_dir(self) -> Path:
        return self.git_dir / "receipt-checker"

    @property
    def object_folders(self) -> list[Path]:
        """A server keeps a push's objects apart until it has accepted it."""
        folders = [self.common_dir / "objects"]
        if quarantine := _environment_without(self._unset).get("GIT_OBJECT_DIRECTORY"):
            folders.append(self.root / quarantine)
        return folders

    def hooks_dir(self) -> Path:
        return self.root / self.text("rev-parse", "--git-path", "hooks")

    def set_config(self, key: str, value: str) -> None:
        self.ask_gitpython("config", key, value)
        self.config[key.lower()] = value

    def require_work_tree(self) -> None:
        if not self.has_work_tree:
            raise CannotCheck("This needs a work tree.", "Run it in a clone, or use: check --commit REV")

    def _locate(self) -> list[str]:
        if not self.root.is_dir():
            raise NotARepository(f"{self.root} is not a folder.")
        questions = ["--is-inside-work-tree", "--is-shallow-repository", "--show-object-format"]
        questions += ["--absolute-git-dir", "--git-common-dir", "--show-cdup"]
        try:
            answers = self.text("rev-parse", *questions).split("\n")
        except GitFailed as error:
            if "not a git repository" not in error.message:
                raise
            raise NotARepository(
                f"{self.root} is not in a git repository.", "Go to one, or run: git init"
            ) from error
        if len(answers) == len(questions) and answers[0] == "true":
            return answers
        # A bare repository gives no last answer, and a folder's name may hold a line break.
        return [self.text("rev-parse", question) for question in questions]


def _environment_without(names: tuple[str, ...]) -> dict[str, str]:
    """git starts filters, so it never gets the key to the sealed files."""
    return {name: value for name, value in os.environ.items() if name not in (*names, KEY_VARIABLE)}


def _absolute_locations(start: Path) -> dict[str, str]:
    """We run git from the top of the work tree, where a relative GIT_DIR would mean another folder."""
    locations = {}
    for name in ("GIT_DIR", "GIT_WORK_TREE"):
        if name in os.environ:
            locations[name] = str(start / os.environ[name])
    return locations


def configured(settings: Iterable[str]) -> list[str]:
    """The options that give one run of git these `key=value` settings."""
    options = []
    for setting in settings:
        options += ["-c", setting]
    return options


def split(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\0")[:-1]


def joined(items: Iterable[str]) -> bytes:
    return os.fsencode("".join(item + "\0" for item in items))
