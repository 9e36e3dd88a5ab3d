"""Finding a call to one of our hooks in a shell script that someone else wrote."""

import re

# An exit that reports a failure blocks the commit, and so skips nothing.
_MAY_END_SCRIPT = re.compile(
    r"(?m)^[^#\n]*?(?:(?<!\|\| )\bexit\b(?! +[1-9])|\bexit +0|\bexec +[^\s<>\d]|\bset +\+e)"
)
_OPENS = re.compile(r"(?m)^[^#\n]*?(?:^|[\s;])(?:if|case)\s")
_CLOSES = re.compile(r"(?m)^[^#\n]*?(?:^|[\s;])(?:fi|esac)\b")
_NOT_SURELY_RUN = re.compile(r"(?:\]|/dev/null|&1) *&&|\|\||\b(?:if|then|else)\s|^\s*echo [^|]*$")
_READS_INPUT = re.compile(r"(?m)^[^#\n]*\b(?:read|cat|git[ -]lfs)\b")
_SWALLOWS_STATUS = re.compile(r"\|\|(?! *exit(?! 0))|(?<!\|)\|(?!\|)|(?<![&>])&(?![&>])")


def find(script: str, hook: str) -> re.Match[str] | None:
    """A line that is no comment. `start` is what precedes the program, and `rest` what follows the hook."""
    program = r"""receipt[-_]checker(?:\.exe)?["']?"""
    return re.search(rf"(?m)^(?P<start>[^#\n]*){program} +hook +{hook}(?![\w-])(?P<rest>.*)", script)


def can_block(script: str, hook: str) -> bool:
    """Whether the text shows that the call is always reached, gets git's input and has its status heeded."""
    if not (call := find(script, hook)):
        return False
    before = script[: call.start()]
    starved = hook == "pre-push" and _READS_INPUT.search(before) and not re.search(r"\|.*receipt|<", call[0])
    return _is_reached(before, call) and not (starved or _SWALLOWS_STATUS.search(call["rest"]))


def _is_reached(before: str, call: re.Match[str]) -> bool:
    is_in_a_branch = len(_OPENS.findall(before)) > len(_CLOSES.findall(before))
    return not (is_in_a_branch or _MAY_END_SCRIPT.search(before) or _NOT_SURELY_RUN.search(call["start"]))


def ends_script_on_failure(script: str, call: re.Match[str]) -> bool:
    is_last = not script[call.end() :].strip()
    is_strict = re.search(r"(?m)^(?:#!.*|set) -[a-z]*e", script[: call.start()])
    return bool(is_last or is_strict or re.search(r"^\s*exec |\|\| *exit", call[0]))
