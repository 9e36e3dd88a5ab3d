"""Bytes to text, in the encodings that editors and spreadsheets really save."""

import codecs
import re

from receipt_checker.errors import BadData
from receipt_checker.formats.options import settled_by

# UTF-32 first: its little-endian mark starts with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_UTF8_LETTER = rb"[\xc2-\xdd][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}"


def decode(data: bytes, encoding: str | None) -> tuple[str, str | None]:
    """The text, and a remark if its encoding had to be inferred."""
    marked = next((name for mark, name in _MARKS if data.startswith(mark)), None)
    if named := marked or encoding:
        return _decode(data, named), None
    if wide := _unmarked_utf16(data):
        return _decode(data, wide), "read as UTF-16"
    try:
        return data.decode("utf-8"), None
    except UnicodeDecodeError:
        # Real UTF-8 beside bytes that are not is a damaged file, not an older encoding.
        legacy = not re.search(_UTF8_LETTER, data)
    return _decode(data, "cp1252" if legacy else "utf-8"), "read as Windows-1252"


def _unmarked_utf16(data: bytes) -> str | None:
    even, odd = data[0:64:2].count(0), data[1:64:2].count(0)
    if len(data) % 2 or (even and odd) or (even + odd) * 4 <= len(data[:64]):
        return None
    return "utf-16-be" if even else "utf-16-le"


def _decode(data: bytes, encoding: str) -> str:
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        problem = f"byte {error.start} is not {encoding} text: save the file as UTF-8"
        raise BadData(f"{problem} ({settled_by('encoding')})", line) from error
