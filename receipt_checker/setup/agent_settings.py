"""Adding our stop hook to an agent's settings, and taking it out, with everything else left as it is."""

import json
import re
import shlex
import shutil
import sys
import sysconfig
from decimal import Decimal
from pathlib import Path
from typing import Any

from receipt_checker.errors import BadData, CannotCheck
from receipt_checker.files import write_atomically
from receipt_checker.formats.normal import members
from receipt_checker.setup.agents import AGENTS
from receipt_checker.values import to_json

_OURS = re.compile(r"receipt[-_]checker hook agent-stop")
# With no shell operator around it, there is no command of the user's to lose.
_ONLY_OURS = re.compile(rf"[^;&|\n]*{_OURS.pattern}[^;&|\n]*")


def install(root: Path, name: str) -> str:
    agent = AGENTS[name]
    path = root / agent.settings
    settings, entries = _load(path, name)
    if _OURS.search(to_json(entries)):
        return f"{name}: {agent.settings} already has the stop hook, and was left as it is"
    if agent.decision is None:
        settings.setdefault("version", 1)
    settings.setdefault("hooks", {})[agent.event] = [*entries, agent.entry(_command(name))]
    _save(path, settings)
    return f"{name}: stop hook added to {agent.settings}"


def is_installed(root: Path, name: str) -> bool:
    path = root / AGENTS[name].settings
    return path.is_file() and bool(_OURS.search(path.read_text(errors="replace")))


def uninstall(root: Path, name: str) -> str:
    agent = AGENTS[name]
    path = root / agent.settings
    settings, entries = _load(path, name)
    hooks = settings.setdefault("hooks", {})
    hooks[agent.event] = _without_ours(entries)
    if hooks[agent.event] == entries:
        return f"{name}: the stop hook in {agent.settings} is part of a command of yours; take it out by hand"
    if not hooks[agent.event]:
        del hooks[agent.event]
    if not hooks and agent.decision:
        del settings["hooks"]
    if settings in ({}, {"version": 1, "hooks": {}}) and not path.is_symlink():
        path.unlink()
    else:
        _save(path, settings)
    return f"{name}: stop hook removed from {agent.settings}"


def _command(name: str) -> str:
    """Settings are often shared, so a teammate's own receipt-checker is found first."""
    call = f"hook agent-stop --agent {name}"
    folders = (str(Path(sys.argv[0]).absolute().parent), sysconfig.get_path("scripts"))
    for folder in folders:
        if shutil.which("receipt-checker", path=folder):
            return f'env PATH="$PATH":{shlex.quote(folder)} receipt-checker {call}'
    return f"{shlex.quote(sys.executable)} -P -m receipt_checker {call}"


def _without_ours(entries: list[Any]) -> list[Any]:
    kept = []
    for entry in entries:
        if isinstance(entry, dict) and isinstance(entry.get("hooks"), list) and entry["hooks"]:
            if others := _without_ours(entry["hooks"]):
                kept.append({**entry, "hooks": others})
        elif not (isinstance(entry, dict) and _ONLY_OURS.fullmatch(str(entry.get("command")))):
            kept.append(entry)
    return kept


def _load(path: Path, name: str) -> tuple[dict[str, Any], list[Any]]:
    agent = AGENTS[name]
    try:
        data = path.read_bytes() if path.exists() else b""
        settings = json.loads(data, object_pairs_hook=members, parse_float=Decimal) if data.strip() else {}
        entries = settings.get("hooks", {}).get(agent.event, [])
        if not isinstance(entries, list):
            raise BadData(f"hooks.{agent.event} is not a list")
    except (ValueError, AttributeError, BadData) as error:
        cause = "it has an unexpected layout" if isinstance(error, AttributeError) else error
        by_hand = f"This is the entry, under hooks.{agent.event}: {json.dumps(agent.entry(_command(name)))}"
        raise CannotCheck(
            f"{path} was left alone, since it is not plain JSON settings: {cause}.", by_hand
        ) from error
    return settings, entries


def _save(path: Path, settings: dict[str, Any]) -> None:
    """With the file's own indentation, line endings and permissions, and through any link."""
    target = path.resolve()
    old = target.read_bytes().decode(errors="replace") if target.exists() else ""
    indent = re.search(r"(?m)^[ \t]+(?=\S)", old)
    text = to_json(settings, indent[0] if indent else "  ", ascii_only=False) + "\n"
    data = text.replace("\n", "\r\n" if "\r\n" in old else "\n").encode(errors="backslashreplace")
    write_atomically(target, data, target.stat().st_mode & 0o777 if old else 0o666)
