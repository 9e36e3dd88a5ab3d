"""Whether a cell's style lets a reader see the value that it holds."""

import re
from decimal import Decimal
from functools import lru_cache
from typing import Any

_TOKEN = re.compile(r'"[^"]*"|\[[^\[\]]*\]|[\\_*].|general|.', re.IGNORECASE | re.DOTALL)
_WHITE = {("rgb", "FFFFFF"), ("theme", "0"), ("indexed", "1"), ("indexed", "9")}
_BLACK = {("rgb", "000000"), ("theme", "1"), ("indexed", "0"), ("indexed", "8")}
# openpyxl reports a colour that is left out as this one, and leaves this black out when it writes.
_LEFT_OUT = "00000000"


def kind_of(value: Any) -> str:
    """What a number format tells apart: positive, negative, zero, text or date."""
    if isinstance(value, str | bool):
        return "text"
    if not isinstance(value, int | float | Decimal):
        return "date"
    if value == 0:
        return "zero"
    return "positive" if value > 0 else "negative"


@lru_cache(maxsize=1024)
def shows_value(number_format: str, kind: str) -> bool:
    """Rounding, grouping, a unit and a currency leave a value recognisable. Other digits or none do not."""
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(number_format.lower() or "general"):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    if kind == "text":
        return _shows_text(sections[3] if len(sections) > 3 else sections[-1], len(sections) > 3)
    if re.search(r"\[[<>=]", number_format):
        # A condition chooses the section, so any of them could be the one.
        return all(_shows_number(section, kind, signed=False) for section in sections[:3])
    index = {"negative": 1, "zero": 2}.get(kind, 0)
    if index >= len(sections) or (index and "@" in sections[index]):
        index = 0
    return _shows_number(sections[index], kind, signed=index == 1)


def _shows_text(section: list[str], is_for_text: bool) -> bool:
    if "@" not in section:
        return not is_for_text or section == ["general"]
    return section.count("@") == 1 and not _is_white(section) and not re.search(r"\w", _literals(section))


def _shows_number(section: list[str], kind: str, signed: bool) -> bool:
    """`signed` says that the section has to supply the minus sign itself."""
    literals = _literals(section)
    # Each literal is an x, so that only the format's own codes remain.
    codes = "".join(token if len(token) == 1 or token == "general" else "x" for token in section)
    if _is_white(section) or re.search(r"\d", literals):
        return False
    if kind == "date":
        return bool(re.search("[dmyhs]", codes)) and "0" not in codes.replace("s.0", "s").rstrip("0x")
    if not re.search("[0#?@]|general", codes):
        return kind == "zero" and literals.strip()[-1:] in ("-", "\u2013", "\u2014")
    scaled = re.search(r"[0#?],+(?![0#?,])", codes)
    repeated = re.search("general|@", codes) and len(re.findall("[0#?@]|general", codes)) > 1
    if scaled or repeated or (re.search("[0#?]x+[0#?]", codes) and "." in literals):
        return False
    # The dash of a postal code or a telephone number is no sign.
    has_sign = bool(re.match(r"[^0#?]*[-(\u2212]|.*[0#?] ?-(?![0#]{2})", _unquoted(section)))
    if signed:
        return has_sign or "[red]" in section
    return not has_sign or kind == "zero" or bool(re.search(r"[a-z]-|\) ?[0#]", _unquoted(section)))


def _unquoted(section: list[str]) -> str:
    """The section without its colours, padding and quoting."""
    return "".join(token.strip('"\\') for token in section if token[0] not in "[_*")


def _literals(section: list[str]) -> str:
    """What the section prints whatever the value is."""
    text = ""
    for token in section:
        if token.startswith("[$"):
            text += token[2:-1].partition("-")[0]
        elif token[0] in '"\\*':
            text += token[1:].removesuffix('"')
        elif token[0] not in "[_0#?@.," and token != "general":
            text += token
    # The digits of a fraction's fixed denominator, as in `# ?/8`, are part of the value.
    return re.sub(r"/\d+$", "", text) if "?" in section else text


def _is_white(section: list[str]) -> bool:
    return any(token.replace(" ", "") in ("[white]", "[color2]") for token in section)


def is_legible(font: Any, fill: Any) -> bool:
    """Whether text in this font is neither struck out, minute, nor in the colour of its background."""
    if font.strike or (font.sz is not None and font.sz < 4):
        return False
    if fill.tagname != "patternFill":
        return {_colour(stop.color) for stop in fill.stop} != {_ink(font)}
    background = _colour(fill.fgColor) if fill.patternType else "white"
    # The dots of a pattern are black unless it says otherwise, and text shows between them.
    is_dotted = background == "black" and fill.patternType != "solid"
    return is_dotted or _ink(font) != background


def stays_legible(font: Any, fill: Any) -> bool:
    """The same for a conditional format, which may leave either out, and fills with its `bgColor`."""
    return not (font and font.strike) and _ink(font) != _conditional_background(fill)


def _conditional_background(fill: Any) -> object:
    if fill is None or fill.tagname != "patternFill":
        return "white"
    if fill.bgColor.value != _LEFT_OUT:
        return _colour(fill.bgColor)
    return "black" if fill.patternType == "solid" and fill.fgColor.value == _LEFT_OUT else "white"


def _ink(font: Any) -> object:
    is_automatic = font is None or font.color is None or font.color.type == "auto"
    return "black" if is_automatic else _colour(font.color)


def _colour(colour: Any) -> object:
    named = (colour.type, str(colour.value).upper()[-6:])
    if named in _BLACK and colour.tint <= 0:
        return "black"
    return "white" if named in _WHITE and colour.tint >= 0 else (named, colour.tint)
