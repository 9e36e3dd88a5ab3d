"""The variables that a program is given: what tool chains need, and what its check names."""

import os
import re
import sys
from collections.abc import Sequence
from fnmatch import fnmatchcase

from receipt_checker.sealing import keyring

# A family such as CARGO_* or NODE_* has tokens in it, so most are named one by one.
_TOOL_CHAINS = """
    HOME USER LOGNAME SHELL TMPDIR TMP TEMP TZ LANG LANGUAGE LC_* CI SOURCE_DATE_EPOCH DISPLAY
    XDG_*_HOME XDG_*_DIRS XDG_RUNTIME_DIR
    SSL_CERT_FILE SSL_CERT_DIR *_CA_BUNDLE PIP_CERT NODE_EXTRA_CA_CERTS
    HTTP_PROXY HTTPS_PROXY NO_PROXY http_proxy https_proxy no_proxy
    CC CXX CFLAGS CXXFLAGS CPPFLAGS LDFLAGS CPATH LIBRARY_PATH LD_LIBRARY_PATH DYLD_*_PATH PKG_CONFIG_PATH
    SDKROOT DEVELOPER_DIR NIX_CFLAGS_COMPILE NIX_LDFLAGS LOCALE_ARCHIVE ASDF_DIR ASDF_DATA_DIR MISE_DATA_DIR
    VIRTUAL_ENV CONDA_PREFIX CONDA_DEFAULT_ENV PYENV_ROOT PYENV_VERSION PYTHONHOME PYTHONUSERBASE PYTHONUTF8
    PIP_CACHE_DIR UV_CACHE_DIR UV_PYTHON UV_PYTHON_INSTALL_DIR POETRY_HOME OPENBLAS_*
    NODE_OPTIONS NVM_DIR VOLTA_HOME PNPM_HOME COREPACK_HOME PLAYWRIGHT_BROWSERS_PATH
    JAVA_HOME MAVEN_HOME M2_HOME GRADLE_USER_HOME ANDROID_HOME DOTNET_ROOT GEM_HOME GEM_PATH RBENV_ROOT
    GOROOT GOPATH GOCACHE GOMODCACHE GOFLAGS GOPROXY GOPRIVATE GOTOOLCHAIN CGO_ENABLED
    CARGO_HOME RUSTUP_HOME RUSTUP_TOOLCHAIN RUSTFLAGS
    RUSTC_WRAPPER SCCACHE_DIR SCCACHE_CACHE_SIZE CCACHE_DIR CMAKE_*_COMPILER_LAUNCHER
    SYSTEMROOT SYSTEMDRIVE WINDIR COMSPEC PATHEXT USERPROFILE APPDATA LOCALAPPDATA PROGRAMFILES PROGRAMDATA
""".split()  # noqa: SIM905
_IN_SANDBOX = ("LANG", "LC_ALL", "TZ")
_ADDRESS_WITH_LOGIN = re.compile(r"(^|://)[^/\s]+@")
# These would lead a program back to the work tree, so no wildcard passes them.
_OF_THE_WORK_TREE = ("GIT_", "GITHEAD_", "PRE_COMMIT", "PYTHONPATH", "OLDPWD")
# What pre-commit and prek call the environments that they build.
_HOOK_ENVIRONMENTS = ("py_env-", "python-")


def for_tool_chains(sandbox: bool, for_project: bool) -> dict[str, str]:
    """The variables that every program gets.

    One that runs `for_project`, in a whole tree, needs the project's Python and not the one that pre-commit
    built for this hook.
    """
    kept = {}
    for name, value in os.environ.items():
        is_needed = _matches_any(name, _IN_SANDBOX if sandbox else _TOOL_CHAINS)
        if is_needed and not _ADDRESS_WITH_LOGIN.search(value):
            kept[name] = value
    if sandbox:
        kept["HOME"] = "/tmp"
    own = os.path.dirname(sys.executable)
    folders = os.get_exec_path()
    is_built_for_hook = os.path.basename(sys.prefix).startswith(_HOOK_ENVIRONMENTS)
    if for_project and is_built_for_hook and "PRE_COMMIT" in os.environ:
        folders = [folder for folder in folders if folder != own]
        kept.pop("VIRTUAL_ENV", None)
    else:
        # An IDE starts git without the virtual environment on PATH.
        folders.append(own)
    # An empty or relative entry would let a delivered file stand in for a program.
    kept["PATH"] = os.pathsep.join(filter(os.path.isabs, folders))
    return kept


def passed(patterns: Sequence[str]) -> dict[str, str]:
    """The variables that `pass_env` names. The key to the sealed files is never one, under any name."""
    key = os.environ.get(keyring.VARIABLE, "").strip()
    found = {}
    for name, value in os.environ.items():
        if key and key in value:
            continue
        if name in patterns or (_matches_any(name, patterns) and not name.startswith(_OF_THE_WORK_TREE)):
            found[name] = value
    return found


def secrets(patterns: Sequence[str]) -> list[str]:
    """The values that a program has only through `pass_env`."""
    if not patterns:
        return []
    given_anyway = for_tool_chains(sandbox=False, for_project=False)
    return [value for name, value in passed(patterns).items() if name not in (*given_anyway, "PWD")]


def _matches_any(name: str, patterns: Sequence[str]) -> bool:
    """Each pattern with a wildcard has to be compiled, and most have none."""
    return name in patterns or any(fnmatchcase(name, pattern) for pattern in patterns if "*" in pattern)
