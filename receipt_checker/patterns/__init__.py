"""The regular expressions that a manifest gives: RE2's syntax and meaning, in linear time on any text.

RE2 itself has no wheel for musl. So the `regex` library, which backtracks, gets a time in proportion to the
text, and a slower machine that cannot blow up takes over from there. Both give the same matches.
The machine has a budget of steps, past which the text is over the limit.
"""

import unicodedata
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from receipt_checker.patterns.matching import Pattern


@cache
def compile_pattern(pattern: str, option: str) -> "Pattern":
    """Raises ValueError, which names the manifest's `option`."""
    from receipt_checker.patterns.matching import Pattern
    from receipt_checker.patterns.syntax import parse

    try:
        return Pattern(*parse(unicodedata.normalize("NFC", pattern)))
    except (ValueError, RecursionError) as error:
        cause = "it is nested too deeply" if isinstance(error, RecursionError) else error
        raise ValueError(
            f"{option}: {pattern!r} is not an RE2 pattern: {cause} (RE2 has no lookaround or backreferences)"
        ) from error


def compile_for_lines(pattern: str, option: str, ignore_case: bool = False) -> "Pattern":
    """A pattern for a whole text, in which ^ and $ stand for the ends of each line."""
    # First as it was written, so that an error quotes that.
    compile_pattern(pattern, option)
    return compile_pattern(("(?mi)" if ignore_case else "(?m)") + pattern, option)
