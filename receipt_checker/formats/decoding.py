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
_SIGNATURES = {
    b"\x1f\x8b": "gzip, which is unpacked only under a name that ends in .gz",
    b"PK\3\4": "a zip archive or a workbook",
    b"PAR1\x15": "Parquet",
    b"\xd0\xcf\x11\xe0": "an old Office document",
    b"%PDF-": "a PDF document",
    b"\x89PNG": "a PNG picture",
    b"\xff\xd8\xff": "a JPEG picture",
    b"\x7fELF": "a program",
    b"SQLite format 3\0": "an SQLite database",
}
_UTF8_LETTER = rb"[\xc2-\xdd][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}"


class Binary(BadData):
    """Bytes that are text in no encoding."""

    @classmethod
    def of(cls, data: bytes) -> "Binary":
        kind = next((f" ({name})" for start, name in _SIGNATURES.items() if data.startswith(start)), "")
        return cls(f"it is a binary file{kind}, and not text")


class Undecodable(BadData):
    """Text with some bytes that its encoding does not have."""

    data: bytes
    encoding: str


def decode(data: bytes, encoding: str | None) -> tuple[str, str | None]:
    """The text, and a remark if its encoding had to be inferred."""
    if data.startswith(tuple(_SIGNATURES)):
        raise Binary.of(data)
    marked = next((name for mark, name in _MARKS if data.startswith(mark)), None)
    if named := marked or encoding:
        return _decode(data, named), None
    if wide := _unmarked_utf16(data):
        return _decode(data, wide), "read as UTF-16"
    try:
        return data.decode("utf-8"), None
    except UnicodeDecodeError as error:
        if b"\0" in data:
            raise Binary.of(data) from error
        # Mostly real UTF-8 is a damaged file, and not an older encoding.
        rest, letters = re.subn(_UTF8_LETTER, b"", data)
        legacy = letters < len(rest.translate(None, bytes(range(128))))
    return _decode(data, "cp1252" if legacy else "utf-8"), "read as Windows-1252"


def _unmarked_utf16(data: bytes) -> str | None:
    """By where its NULs fall: beside most of its letters or, in other scripts, beside each line end."""
    start = data[:4096]
    if len(data) % 2 or b"\0" not in start:
        return None
    for encoding, high in (("utf-16-le", start[1::2]), ("utf-16-be", start[::2])):
        line_ends = start.decode(encoding, "replace").count("\n")
        if high.count(0) * 2 > max(len(high), start.count(0)) or (
            line_ends > 1 and high.count(0) * 2 > start.count(0)
        ):
            return encoding
    return None


def _decode(data: bytes, encoding: str) -> str:
    try:
        return data.decode(encoding)
    except UnicodeError as error:
        if re.search("[\0-\7]", data[:4096].decode(encoding, "replace")):
            raise Binary.of(data) from error
        offset = getattr(error, "start", 0)
        line = data.count(b"\n", 0, offset) + 1
        problem = f"byte {offset} is not {encoding} text: save the file as UTF-8"
        fault = Undecodable(f"{problem} ({settled_by('encoding')})", line)
        fault.data, fault.encoding = data, encoding
        raise fault from error
