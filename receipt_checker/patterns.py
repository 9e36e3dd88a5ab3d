"""The regular expressions that a manifest gives. RE2 runs them in linear time, whatever the text."""

import unicodedata
from functools import cache
from typing import Any


@cache
def compile_pattern(pattern: str, option: str) -> Any:
    """A matcher of UTF-8 bytes. Raises ValueError, which names the manifest's `option`."""
    import re2

    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(unicodedata.normalize("NFC", pattern).encode(), options)
    except re2.error as error:
        (cause,) = error.args
        detail = cause.decode(errors="replace") if isinstance(cause, bytes) else cause
        raise ValueError(
            f"{option}: {pattern!r} is not an RE2 pattern: {detail} (RE2 has no lookaround or backreferences)"
        ) from error
