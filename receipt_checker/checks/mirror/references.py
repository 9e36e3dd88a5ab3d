"""i18next's `$t(key)`, by which one message takes in another."""

import re
from collections.abc import Container
from typing import NamedTuple

from receipt_checker.checks.mirror.plurals import CATEGORIES

REFERENCE = re.compile(r"\$t\(([^,()]+)(,[^()]*)?\)")

_FORM = re.compile(rf"_({'|'.join(CATEGORIES)})$")
_OPTION = re.compile(r"""["'](\w+)["']\s*:""")


class Reference(NamedTuple):
    """A key, and the names of the options that it is given."""

    key: str
    options: frozenset[str]

    @property
    def stem(self) -> str:
        return _FORM.sub("", self.key)

    def is_among(self, keys: Container[str]) -> bool:
        forms = CATEGORIES if "count" in self.options else ()
        return self.key in keys or any(f"{self.key}_{form}" in keys for form in forms)

    def __str__(self) -> str:
        return f"$t({', '.join([self.key, *sorted(self.options)])})"


def difference(original: str, text: str, keys: Container[str]) -> tuple[list[str], list[str]]:
    """Those that are wrongly lost, and those that are wrongly added.

    Grammar may call for another form of a word, or for spelling it out, but not for another word.
    """
    wanted, seen = _references(original), _references(text)
    stems, kept = {reference.stem for reference in wanted}, {reference.stem for reference in seen}
    dropped = [reference for reference in wanted if reference.stem not in kept]
    # One with options gives a phrase, such as "3 tracks", which may be rebuilt from other keys.
    lacks_word = any(not reference.options for reference in dropped)
    added = [
        reference
        for reference in seen
        if not _is_sound(reference, wanted, keys) or (lacks_word and reference.stem not in stems)
    ]
    rest = REFERENCE.sub("", text)
    lost = [reference for reference in dropped if added or _is_damaged(reference, rest)]
    return list(map(str, lost)), list(map(str, added))


def _references(text: str) -> list[Reference]:
    found = REFERENCE.findall(text)
    return [Reference(key.strip(), frozenset(_OPTION.findall(options))) for key, options in found]


def _is_sound(reference: Reference, wanted: list[Reference], keys: Container[str]) -> bool:
    if same := [other for other in wanted if other.key == reference.key]:
        return any(other.options <= reference.options for other in same)
    # A key of another namespace cannot be looked up in this file.
    is_elsewhere = any(other.stem == reference.stem and not other.is_among(keys) for other in wanted)
    return is_elsewhere or reference.is_among(keys)


def _is_damaged(reference: Reference, rest: str) -> bool:
    """Whether a part of it is still in the text, so that it was not spelt out."""
    is_plain_word = reference.key.isalpha()
    return "$t" in rest or (f"({reference.key}" if is_plain_word else reference.key) in rest
