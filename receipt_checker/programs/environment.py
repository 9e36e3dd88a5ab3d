"""The variables that a program is given."""

import os
import sys

# These would lead a program back to the work tree, in place of the judged bytes.
_HIDDEN = ("GIT_", "GITHEAD_", "PRE_COMMIT", "PYTHONPATH", "OLDPWD")
_IN_SANDBOX = ("PATH", "LANG", "LC_ALL", "TZ")
# What pre-commit and prek call the environments that they build.
_HOOK_ENVIRONMENTS = ("py_env-", "python-")


def inherited(sandbox: bool, for_project: bool) -> dict[str, str]:
    """A whole project needs its own Python, and not the one that pre-commit built for this hook."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith(_HIDDEN)}
    own = os.path.dirname(sys.executable)
    folders = os.get_exec_path()
    if (
        for_project
        and "PRE_COMMIT" in os.environ
        and os.path.basename(sys.prefix).startswith(_HOOK_ENVIRONMENTS)
    ):
        folders = [folder for folder in folders if folder != own]
        kept.pop("VIRTUAL_ENV", None)
    # An IDE starts git without the virtual environment on PATH. An empty or relative entry would let a
    # delivered file stand in for a program.
    kept["PATH"] = os.pathsep.join(filter(os.path.isabs, [*folders, own]))
    if sandbox:
        return {name: kept[name] for name in _IN_SANDBOX if name in kept} | {"HOME": "/tmp"}
    return kept
