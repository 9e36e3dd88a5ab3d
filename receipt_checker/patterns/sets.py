"""RE2's sets of characters, spelt for the `regex` library, whose own names and case rules differ."""

import re
from collections import defaultdict
from functools import cache

import regex

ANY = r"\x00-\U0010ffff"
WORD = "0-9A-Za-z_"
PERL = {"d": "0-9", "s": r"\t\n\f\r\x20", "w": WORD}
POSIX = {
    "alnum": "0-9A-Za-z",
    "alpha": "A-Za-z",
    "ascii": r"\x00-\x7f",
    "blank": r"\t\x20",
    "cntrl": r"\x00-\x1f\x7f",
    "digit": "0-9",
    "graph": r"\x21-\x7e",
    "lower": "a-z",
    "print": r"\x20-\x7e",
    "punct": r"\x21-\x2f\x3a-\x40\x5b-\x60\x7b-\x7e",
    "space": r"\t-\r\x20",
    "upper": "A-Z",
    "word": WORD,
    "xdigit": "0-9A-Fa-f",
}

# No character from here on has another case.
_CASELESS = 0x1F000


def compiled(spelling: str) -> regex.Pattern[str]:
    # Version 1 is the syntax in which sets nest.
    return regex.compile(spelling, regex.VERSION1)


def literal(character: str) -> str:
    return f"\\U{ord(character):08x}"


def unicode_class(name: str) -> str:
    """A general category or a script."""
    if name == "Any":
        return ANY
    if name == "C":
        # RE2 leaves out what is not assigned.
        return r"\p{Cc}\p{Cf}\p{Co}\p{Cs}"
    members = rf"\p{{{'gc' if re.fullmatch('[LMNPSZC][a-z]?', name) else 'sc'}={name}}}"
    try:
        compiled(members)
    except regex.error as error:
        raise ValueError(f"there is no class \\p{{{name}}}") from error
    return members


def spell(members: str, negated: bool = False, any_case: bool = False) -> str:
    """Case is folded before the set is negated, so that (?i)[^k] refuses K too."""
    return f"[{'^' if negated else ''}{members}{_other_cases(members) if any_case else ''}]"


@cache
def _other_cases(members: str) -> str:
    cases = _cases()
    present = set(compiled(f"[{members}]").findall("".join(cases)))
    return "".join(map(literal, sorted({other for member in present for other in cases[member]} - present)))


@cache
def _cases() -> dict[str, set[str]]:
    """Each character that has several cases, and all of them, by Unicode's simple folding."""
    by_folded = defaultdict(set)
    for character in map(chr, range(_CASELESS)):
        if (folded := character.casefold()) != character:
            by_folded[folded].add(character)
            if len(folded) == 1:
                by_folded[folded].add(folded)
    return {character: cases for cases in by_folded.values() for character in cases}
