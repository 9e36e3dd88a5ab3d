"""The marks that a wrong encoding leaves in a text."""

import re

# A byte that continues a character of UTF-8, as Latin-1 or Windows-1252 shows it.
_NEXT = "[\x80-\xbf" + bytes(range(0x80, 0xA0)).decode("cp1252", "ignore") + "]"
_CHARACTER = f"(?:[\xc2-\xdf]{_NEXT}|[\xe0-\xef]{_NEXT}{{2}})"
# What may rightly follow a word: a no-break space, an ellipsis, a dash or a closing quotation mark.
_AFTER_WORD = "[\xa0\xab\xbb\u2013\u2014\u2019\u201c\u201d\u2026]"
# One such character proves little, since German's „groß“ and French's « café » each end in one.
_GARBLED = rf"""(?x) \ufffd | â€ | ðŸ | á[º»]{_NEXT}
    | Â{_NEXT} | (?<![A-ZĐ])Ã{_NEXT} | Ã(?!{_AFTER_WORD}){_NEXT}
    | (?<=[a-z])[ÄÅÈ]{_NEXT} | [ÄÅÈ](?!{_AFTER_WORD}){_NEXT}(?=[a-z])
    | {_CHARACTER}{{2}}"""


def marks(text: str) -> list[str]:
    """Each replacement character, and each piece of UTF-8 that was read as Windows-1252."""
    return [] if text.isascii() else re.findall(_GARBLED, text)
