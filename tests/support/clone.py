"""Real repositories to test in."""

import contextlib
import io
import json
import os
import re
import shutil
import subprocess
import sys
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

import yaml

from receipt_checker.cli import main
from tests.support.examples import ROOT


class Done(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def text(self):
        return self.out + self.err

    @property
    def json(self):
        return json.loads(self.out, parse_float=Decimal)

    @property
    def reasons(self):
        return [reason for result in self.json["results"] for reason in result["reasons"]]

    def blocked(self, *words):
        """Exit 1, by a verdict."""
        return self.status == 1 and not self._could_not_check and all(word in self.text for word in words)

    def stopped(self, *words):
        """Exit 2, or git's own exit 1 after a hook that could not check."""
        return self.status != 0 and self._could_not_check and all(word in self.text for word in words)

    @property
    def _could_not_check(self):
        return self.status == 2 or bool(re.search(r"(?m)^(remote: )?error: (?!failed to push)", self.text))


class Clone:
    def __init__(self, path):
        self.path = Path(path)

    @classmethod
    def init(cls, path, *options):
        path.mkdir(parents=True)
        clone = cls(path)
        clone.git("init", *options)
        return clone

    @property
    def remote(self):
        return Clone(self.path.parent / "remote.git")

    def run(self, *command, env=None, stdin=""):
        options = {"cwd": self.path, "env": os.environ | (env or {}), "errors": "surrogateescape"}
        done = subprocess.run(command, input=stdin, capture_output=True, **options)
        return Done(done.returncode, done.stdout, done.stderr)

    def attempt(self, *arguments, **options):
        return self.run("git", *arguments, **options)

    def git(self, *arguments, **options):
        done = self.attempt(*arguments, **options)
        assert done.status == 0, done.text
        return done.out.rstrip("\n")

    def cli(self, *arguments, stdin=""):
        """The command line, in this process, which is several times faster than in a new one."""
        out, err, real_stdin = io.StringIO(), io.StringIO(), sys.stdin
        sys.stdin = io.TextIOWrapper(io.BytesIO(stdin.encode()))
        try:
            with (
                contextlib.chdir(self.path),
                contextlib.redirect_stdout(out),
                contextlib.redirect_stderr(err),
            ):
                status = main([str(argument) for argument in arguments])
        finally:
            sys.stdin = real_stdin
        assert "Traceback" not in err.getvalue(), err.getvalue()
        return Done(status, out.getvalue(), err.getvalue())

    def ask(self, *arguments):
        return self.cli(*arguments, "--format", "json")

    def write(self, files):
        """None deletes a file."""
        for name, content in files.items():
            path = self.path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                path.unlink()
            else:
                path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def read(self, name):
        return (self.path / name).read_bytes().decode()

    def stage(self, files):
        self.write(files)
        if files:
            self.git("--literal-pathspecs", "add", "--force", "--sparse", "--", *files)

    def commit(self, files=None, *options, message="Work", **more):
        self.stage(files or {})
        return self.attempt("commit", "--allow-empty", "--message", message, *options, **more)

    def sneak(self, files=None, *options, message="Work"):
        """Commit past the hooks."""
        done = self.commit(files, "--no-verify", *options, message=message)
        assert done.status == 0, done.text

    def deliver(self, files, message="Deliver"):
        """Commit with receipts, whether or not hooks are installed."""
        self.stage(files)
        done = self.cli("stage")
        assert done.status == 0, done.text
        self.sneak(message=message)

    def push(self, *refs):
        return self.attempt("push", "origin", *(refs or ["HEAD"]))

    def land(self, files=None):
        """Put `files` on origin/main or, with none, this branch. The work tree is left alone."""
        if files is None:
            self.git("push", "--no-verify", "origin", "HEAD:main")
            return
        other = self.other()
        other.sneak(files)
        other.git("push", "origin", "main")
        self.git("fetch", "origin")

    def land_past_the_server(self):
        self.remote.git("fetch", str(self.path), "HEAD:main")
        self.git("fetch", "origin")

    def other(self, *options):
        path = self.path.parent / f"other{len(list(self.path.parent.iterdir()))}"
        self.git("clone", *options, self.remote.path.as_uri(), str(path))
        return Clone(path)

    def copied_to(self, folder):
        """A copy of this clone and its remote, which is far quicker than making them again."""
        shutil.copytree(self.path.parent, folder, symlinks=True, dirs_exist_ok=True)
        copy = Clone(folder / self.path.name)
        copy.write({".git/config": copy.read(".git/config").replace(str(self.path.parent), str(folder))})
        copy.git("update-index", "--refresh")
        return copy

    def receipts(self, revision="HEAD"):
        return self.git("ls-tree", "-r", "-z", "--name-only", revision, ".receipts").split("\0")[:-1]

    def status(self):
        return self.git("status", "--porcelain").splitlines()

    def guard_with(self, runner):
        if runner == "plain":
            assert self.cli("install").status == 0
            return
        # The shipped definitions, run from this environment instead of from one that pre-commit builds.
        shipped = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
        config = {
            "default_install_hook_types": ["pre-commit", "pre-merge-commit", "commit-msg", "pre-push"],
            "repos": [{"repo": "local", "hooks": [hook | {"language": "system"} for hook in shipped]}],
        }
        self.sneak({".pre-commit-config.yaml": yaml.safe_dump(config)})
        self.land()
        self.git("branch", "--force", "main", "HEAD")
        assert self.run(runner, "install").status == 0


def land(folder, files, *options):
    Clone.init(folder / "remote.git", "--bare", *options)
    clone = Clone.init(folder / "work", *options)
    clone.sneak(files, message="Add the tasks")
    clone.git("remote", "add", "origin", str(clone.remote.path))
    clone.git("push", "origin", "main")
    clone.git("switch", "--create", "agent")
    return clone
