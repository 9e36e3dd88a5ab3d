"""Whether the tags of a message open and close in order."""

import re

_TAG = re.compile(r"<(/?)([A-Za-z0-9][\w-]*+)(\s[^<>]*+)?>")


def are_disordered(original: str, text: str) -> bool:
    """Only the tags that the source closes count, and only if it has them in order itself."""
    names = {name for slash, name, _ in _TAG.findall(original) if slash}
    return bool(names) and _are_nested(original, names) and not _are_nested(text, names)


def _are_nested(text: str, names: set[str]) -> bool:
    unclosed = []
    for slash, name, attributes in _TAG.findall(text):
        if name not in names or attributes.endswith("/"):
            continue
        if not slash:
            unclosed.append(name)
        elif not unclosed or unclosed.pop() != name:
            return False
    return not unclosed
