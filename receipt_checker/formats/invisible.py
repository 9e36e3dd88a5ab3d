"""Characters that take no room on a screen."""

import re

# Unicode's default ignorable code points, annotation marks, and the controls that are not white space.
UNSEEN = re.compile(
    "[\x01-\x08\x0e-\x1b\x7f-\x84\x86-\x9f"
    "\u00ad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e\u2060-\u206f\u3164"
    "\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufffb\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff]"
)
# Arabic to Sinhala, Myanmar, Khmer, Mongolian, and emoji.
_SHAPED = "[\u0620-\u0dff\u1000-\u109f\u1780-\u18af\u2190-\u2bff\U0001f000-\U0001faff]"
_JOINER = "[\u180b-\u180f\u200c\u200d\ufe0e\ufe0f\U000e0020-\U000e007f]"
_IDLE = re.compile(f"(?<={_SHAPED})({_JOINER}+)|{UNSEEN.pattern}")


def without_idle(text: str) -> str:
    """The text without its unseen characters, but for joiners that change how a word or an emoji looks."""
    return _IDLE.sub(r"\1", text) if UNSEEN.search(text) else text
