"""The tokens that translators must leave alone, as patterns that Python and RE2 read alike."""

import re
from collections.abc import Sequence

_DOUBLE = r"\{\{[^{}]+\}\}"
_SINGLE = r"\{[^{}\s:!,|\x22\x27]*(?:[:!][^{}\s]+)?\}"
_RUBY = r"%<\w+>[0-9.]*[a-z]"
# Narrower than what printf takes, since it searches prose, where "50%off" is no placeholder.
_PRINTF = r"%(?:[0-9]+\$|\(\w+\))?[-+#]?[0-9]*(?:\.[0-9]+)?(?:ll?|z)?[sdifru@]"
# In Rails, a message that is a symbol stands for the message with that key.
_ALIAS = r"^:\w+(?:\.\w+)+$"
# HTML's names, but for words such as <title>, which may stand for what a user types.
_HTML = "a|b|div|em|h[1-6]|i|iframe|li|ol|p|script|span|strong|sub|sup|svg|textarea|u|ul"
_NAME = r"[A-Za-z0-9][A-Za-z0-9_.-]*"
_WITH_ATTRIBUTE = r"\s+[A-Za-z-]+="
_STRFTIME = re.compile(r"%-?[YyHImbB]")

# Rails prints `%%{n}` as it is.
ESCAPED_IN_RAILS = r"(?:^|[^%])%%\{"
NESTING = r"\$t\([^,)]+"
ICU = re.compile(r"(?<!\{)\{\s*\w+\s*,\s*(plural|select|selectordinal|number|date|time)\s*[,}]")
USUAL = (_DOUBLE, r"[%$]?\{[A-Za-z0-9_]+\}", _RUBY, _PRINTF, NESTING, r"</[A-Za-z0-9]+>")
IN_PAGES = (r"(?s)```.*?```|~~~.*?~~~", r"(?<!`)`[^`\n]+`", r"\]\([^)#]+", r"https?://[^\s<>]*[\w/]")


def in_messages(texts: Sequence[str], is_icu: bool) -> list[str]:
    """The patterns that these messages call for."""
    # In a date's format, %d is the translator's to change.
    printf = [] if any(map(_STRFTIME.search, texts)) and _used(r"%\{", texts) else _used(_PRINTF, texts)
    braces = [] if is_icu else _braces(texts)
    return [*braces, *_used(_RUBY, texts), *printf, *_used(_ALIAS, texts), *_tags(texts)]


def _used(pattern: str, texts: Sequence[str]) -> list[str]:
    return [pattern] if any(re.search(pattern, text) for text in texts) else []


def _braces(texts: Sequence[str]) -> list[str]:
    """One pattern for all, so that the inside of {{name}} is not found again."""
    signs = {sign for text in texts for sign in re.findall(f"([%$]?){_SINGLE}", re.sub(_DOUBLE, "", text))}
    if not signs:
        return _used(_DOUBLE, texts)
    # Where the source has a bare {n}, a sign before it is the translator's: Turkish writes %{n} for {n}%.
    sign = f"[{''.join(sorted(signs))}]?" if any(signs) else ""
    return [f"{_DOUBLE}|{sign}{_SINGLE}"]


def _tags(texts: Sequence[str]) -> list[str]:
    """A tag opens by a known name or with an attribute, since `<command>` may be a word."""

    def names(pattern: str) -> set[str]:
        return {name for text in texts for name in re.findall(pattern, text)}

    paired = names(f"</({_NAME})>")
    single = names(rf"<({_NAME})(?:\s[^<>]*)?/>") | names(r"<(br|hr|img)\b")
    if not (paired or single):
        return []
    paired |= names(f"<({_NAME}){_WITH_ATTRIBUTE}") - single
    own = sorted(name for name in paired if not re.fullmatch(f"{_HTML}|[0-9]+", name))
    opening = "|".join([f"(?i:{_HTML})", *own]).replace(".", r"\.")
    # A translation may not add these two, even where the source has neither.
    alone = "|".join(sorted((single | {"br", "img"}) - paired)).replace(".", r"\.")
    patterns = [rf"<(?:{opening})[\s/>]", *([rf"<(?:{alone})\b"] if alone else [])]
    return ["|".join([*patterns, rf"</{_NAME}\s*>", "<[0-9]+>", f"<{_NAME}{_WITH_ATTRIBUTE}"])]


def in_page(texts: Sequence[str]) -> list[str]:
    """The start of a template's variable or shortcode, whose other words may be prose."""
    return _used(r"\{\{[<%] */?[\w/-]+|\{% *\w+|\{\{ *[\w.]+ *\}\}", texts)
