"""Finding a call to one of our hooks in a shell script that someone else wrote."""

import re

_ENDS_SCRIPT = re.compile(r"(?m)^(?:exit\b|exec +[^\s<>\d])")
_READS_INPUT = re.compile(r"(?m)^[^#\n]*\b(?:read|cat|git[ -]lfs)\b")
_SWALLOWS_STATUS = re.compile(r"\|\|(?! *exit(?! 0))|(?<!\|)\|(?!\|)|(?<![&>])&(?![&>])")


def find(script: str, hook: str) -> re.Match[str] | None:
    """A line that is no comment. `rest` is what follows the hook's name."""
    program = r"""receipt[-_]checker(?:\.exe)?["']?"""
    return re.search(rf"(?m)^[^#\n]*{program} +hook +{hook}(?![\w-])(?P<rest>.*)", script)


def can_block(script: str, hook: str) -> bool:
    """Whether the call is reached, gets git's input and has its status heeded, as far as the text tells."""
    if not (call := find(script, hook)):
        return False
    before = script[: call.start()]
    starved = hook == "pre-push" and _READS_INPUT.search(before) and not re.search(r"\|.*receipt|<", call[0])
    return not (starved or _ENDS_SCRIPT.search(before) or _SWALLOWS_STATUS.search(call["rest"]))


def ends_script_on_failure(script: str, call: re.Match[str]) -> bool:
    is_last = not script[call.end() :].strip()
    is_strict = re.search(r"(?m)^(?:#!.*|set) -[a-z]*e", script[: call.start()])
    return bool(is_last or is_strict or re.search(r"^\s*exec |\|\| *exit", call[0]))
