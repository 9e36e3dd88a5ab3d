"""The tokens that translators must leave alone, as patterns that Python and RE2 read alike."""

import re
from collections.abc import Sequence

_DOUBLE = r"\{\{[^{}]+\}\}"
_SINGLE = r"\{[^{}\s:!,]*(?:[:!][^{}\s]+)?\}"
_RUBY = r"%<\w+>[0-9.]*[a-z]"
_PRINTF = r"%(?:[0-9]+\$|\(\w+\))?[-+#]?[0-9]*(?:\.[0-9]+)?(?:ll?|z)?[sdifru@]"
# In Rails, a message that is a symbol stands for the message with that key.
_ALIAS = r"^:\w+(?:\.\w+)+$"
_INLINE_TAGS = frozenset(("a", "b", "div", "em", "i", "p", "script", "span", "strong", "u"))
_STRFTIME = re.compile(r"%-?[YyHImbB]")

NESTING = r"\$t\([^,)]+"
ICU = re.compile(r"(?<!\{)\{\s*\w+\s*,\s*(plural|select|selectordinal|number|date|time)\s*[,}]")
USUAL = (_DOUBLE, r"[%$]?\{[A-Za-z0-9_]+\}", _RUBY, _PRINTF, NESTING, r"</[A-Za-z0-9]+>")
IN_PAGES = (r"(?s)```.*?```|~~~.*?~~~", r"(?<!`)`[^`\n]+`", r"\]\([^)#]+", r"https?://[^\s<>]*[\w/]")


def in_messages(texts: Sequence[str], is_icu: bool) -> list[str]:
    """The patterns that these messages call for."""

    def used(pattern: str, among: Sequence[str] = texts) -> list[str]:
        return [pattern] if any(re.search(pattern, text) for text in among) else []

    # In a date's format, %d is the translator's to change.
    printf = [] if any(map(_STRFTIME.search, texts)) and used(r"%\{") else used(_PRINTF)
    return [*([] if is_icu else _braces(texts)), *used(_RUBY), *printf, *used(_ALIAS), *_tags(texts)]


def _braces(texts: Sequence[str]) -> list[str]:
    """One pattern for all, so that the inside of {{name}} is not found again."""
    double = [_DOUBLE] if any(re.search(_DOUBLE, text) for text in texts) else []
    signs = {sign for text in texts for sign in re.findall(f"([%$]?){_SINGLE}", re.sub(_DOUBLE, "", text))}
    # Where the source has a bare {n}, a sign before it is the translator's: Turkish writes %{n} for {n}%.
    sign = f"[{''.join(sorted(signs))}]?" if any(signs) else ""
    patterns = [*double, sign + _SINGLE] if signs else double
    return ["|".join(patterns)] if patterns else []


def _tags(texts: Sequence[str]) -> list[str]:
    """Tags open by known names only, since `<command>` is a word and `<ann@example.com>` an address."""

    def names(pattern: str) -> set[str]:
        return {name for text in texts for name in re.findall(pattern, text)}

    paired = names(r"</([A-Za-z0-9]+)>")
    single = names(r"<([A-Za-z0-9]+)(?:\s[^<>]*)?/>") | names(r"<(br|hr|img)\b")
    if not (paired or single):
        return []
    paired = {name for name in paired | _INLINE_TAGS if not name.isdigit()}
    single = (single | {"br", "img"}) - paired
    return [rf"<(?:{'|'.join(sorted(paired))})[\s/>]|<(?:{'|'.join(sorted(single))})\b|</\w+>|<[0-9]+>"]


def in_page(texts: Sequence[str]) -> list[str]:
    """The start of a template's variable or shortcode, whose other words may be prose."""
    pattern = r"\{\{[<%] */?[\w/-]+|\{% *\w+|\{\{ *[\w.]+ *\}\}"
    return [pattern] if any(re.search(pattern, text) for text in texts) else []
