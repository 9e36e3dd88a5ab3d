"""The tokens that translators must leave alone, as patterns that Python and RE2 read alike."""

import re
from collections.abc import Sequence

_DOUBLE = r"\{\{[^{}]+\}\}"
_SINGLE = r"[%$]?\{[A-Za-z0-9_.]*(?:[:!][^{}\s]+)?\}"
_RUBY = r"%<\w+>[0-9.]*[a-z]"
_PRINTF = r"%(?:[0-9]+\$|\(\w+\))?[-+#]?[0-9]*(?:\.[0-9]+)?(?:ll?|z)?[sdifru@]"
_NESTING = r"\$t\([^,)]+"
_TAG = r"</?[A-Za-z][A-Za-z0-9]*|</?[0-9]+/?>"
_STRFTIME = re.compile(r"%-?[YyHImbB]")

ICU = re.compile(r"(?<!\{)\{\s*\w+\s*,\s*(plural|select|selectordinal|number|date|time)\s*[,}]")
USUAL = (_DOUBLE, r"[%$]?\{[A-Za-z0-9_]+\}", _RUBY, _PRINTF, _NESTING, r"</[A-Za-z0-9]+>")
IN_PAGES = (r"(?s)```.*?```|~~~.*?~~~", r"(?<!`)`[^`\n]+`", r"\]\([^)#]+", r"https?://[^\s<>]*[\w/]")


def in_messages(texts: Sequence[str], is_icu: bool) -> list[str]:
    """The patterns that these messages call for."""

    def used(pattern: str, among: Sequence[str] = texts) -> list[str]:
        return [pattern] if any(re.search(pattern, text) for text in among) else []

    # One pattern for both, so that the inside of {{name}} is not found again.
    braces = [] if is_icu else used(_DOUBLE) + used(_SINGLE, [re.sub(_DOUBLE, "", text) for text in texts])
    # In a date's format, %d is the translator's to change.
    printf = [] if any(map(_STRFTIME.search, texts)) and used(r"%\{") else used(_PRINTF)
    tags = [_TAG] if used(r"</\w+>|<\w+ ?/>|<br>") else []
    return [*(["|".join(braces)] if braces else ()), *used(_RUBY), *printf, *used(_NESTING), *tags]


def in_page(texts: Sequence[str]) -> list[str]:
    """The start of a template's variable or shortcode, whose other words may be prose."""
    pattern = r"\{\{[<%] */?[\w/-]+|\{% *\w+|\{\{ *[\w.]+ *\}\}"
    return [pattern] if any(re.search(pattern, text) for text in texts) else []
