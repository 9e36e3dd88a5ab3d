import gc
import os
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.support.clone import Clone, land
from tests.support.examples import BASE

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

GIT_CONFIG = """\
[user]
name = Tester
email = tester@example.invalid
[init]
defaultBranch = main
[core]
fsync = none
[gc]
auto = 0
[maintenance]
auto = false
[protocol "file"]
allow = always
"""
FOREIGN = ("GIT_", "GITHUB_", "CI_", "PRE_COMMIT", "CLAUDE", "CURSOR_", "CODEX_", "GEMINI_", "SSH_AUTH")
TESTS = Path(__file__).parent
WARM = TESTS / "support/warm"
# The tests of these start each hook as a user's git does. So do those that are marked `cold`.
COLD = ("install", "docs", "test_distribution.py")


def pytest_collection_finish():
    """Otherwise the collector goes through thousands of tests again and again."""
    gc.freeze()
    gc.set_threshold(50_000)


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than there are cores, since a test often waits for git."""
    return (os.cpu_count() or 1) + 1


@pytest.fixture(scope="session", autouse=True)
def isolated(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    (home / "gitconfig").write_text(GIT_CONFIG)
    # git's own template less its sample hooks, which thousands of repositories would each copy.
    for folder in ("hooks", "info"):
        (home / "template" / folder).mkdir(parents=True)
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(FOREIGN) and name != "GIT_SSL_CAINFO"]:
            patch.delenv(name)
        for name in (
            "RECEIPT_CHECKER_KEY",
            "RECEIPT_CHECKER_TASK",
            "CI",
            "AI_AGENT",
            "HUSKY",
            "LEFTHOOK",
            "NO_COLOR",
            "SKIP",
            "PYTHONDONTWRITEBYTECODE",
        ):
            patch.delenv(name, raising=False)
        patch.setenv("GIT_CONFIG_GLOBAL", str(home / "gitconfig"))
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        patch.setenv("GIT_TEMPLATE_DIR", str(home / "template"))
        patch.setenv("GIT_EDITOR", "true")
        patch.setenv("GIT_CEILING_DIRECTORIES", str(home.parent))
        for name in ("XDG_CONFIG_HOME", "PRE_COMMIT_HOME", "PREK_HOME"):
            patch.setenv(name, str(home / name))
        patch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
        yield


@pytest.fixture(scope="session")
def warm_server(isolated):
    with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as listener:
        listener.bind(f"{folder}/socket")
        listener.listen()
        command = [sys.executable, "-P", WARM / "server.py", str(listener.fileno())]
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        with subprocess.Popen(command, pass_fds=[listener.fileno()], **pipes) as server:
            # Should the server die, a hook then fails and does not wait.
            listener.close()
            yield f"{folder}/socket"
            server.kill()


@pytest.fixture(autouse=True)
def warm_hooks(request, monkeypatch):
    is_cold = request.path.relative_to(TESTS).parts[0] in COLD or request.node.get_closest_marker("cold")
    if os.name == "posix" and not is_cold:
        monkeypatch.setenv("WARM_HOOKS", request.getfixturevalue("warm_server"))
        monkeypatch.setenv("PYTHONPATH", str(WARM), prepend=os.pathsep)


@pytest.fixture(scope="session")
def original(isolated, tmp_path_factory):
    return land(tmp_path_factory.mktemp("original"), BASE)


@pytest.fixture
def clone(original, tmp_path):
    """On the branch `agent`, with the two worked examples on origin/main. No hook is installed."""
    return original.copied_to(tmp_path)


@pytest.fixture
def empty(tmp_path):
    return Clone.init(tmp_path / "empty")


@pytest.fixture
def hooked(clone):
    clone.cli("install")
    return clone


@pytest.fixture(params=["plain", "pre-commit", "prek"])
def guarded(request, clone):
    """The clone under each way of running the hooks."""
    clone.guard_with(request.param)
    return clone
