"""Prose: the words that a reader of a text or of a Markdown page is shown."""

import html
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from typing import Any

from receipt_checker.errors import OverLimit
from receipt_checker.formats import markdown_inline, text_format
from receipt_checker.formats.document import Document
from receipt_checker.formats.options import ReadOptions
from receipt_checker.limits import MAX_PROSE

# Some words, and the line of the file that they are on.
_Piece = tuple[str, int]

_UNSEEN = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]")
_OTHER_SPACE = re.compile("[\u00a0\u2000-\u200a\u202f]")
_HTML = re.compile(r"(?s)<!--.*?(?:-->|\Z)|</?[A-Za-z][^<>]*+>")
_SENTENCE_END = re.compile(r"[.!?] |\n")
_SENTENCE_REACH = 50


class Prose(Document):
    """Words without their markup, which still know their lines."""

    text: str

    def __init__(self, pieces: Iterable[_Piece], options: ReadOptions) -> None:
        texts: list[str] = []
        self._starts, self._lines = [0], [1]
        length = 0
        for text, line in pieces:
            texts.append(text if text.isascii() else _OTHER_SPACE.sub(" ", _UNSEEN.sub("", text)))
            self._starts.append(length)
            self._lines.append(line)
            length += len(texts[-1])
        self.text = "".join(texts)
        super().__init__(self.text, lambda wanted: {}, options)

    def line_at(self, offset: int) -> int:
        return self._lines[bisect_right(self._starts, offset) - 1]

    def sentence_at(self, start: int, end: int) -> str:
        """The sentence around these characters or, of a long one, the part near them."""
        before = _SENTENCE_END.split(self.text[max(0, start - _SENTENCE_REACH) : start])[-1]
        after = _SENTENCE_END.split(self.text[end : end + _SENTENCE_REACH])[0]
        return f"{before}{self.text[start:end]}{after}".strip()


def read(text: str, options: ReadOptions) -> Document:
    return Prose(_lines(_source(text, options), 1), options)


def read_markdown(text: str, options: ReadOptions) -> Document:
    """A paragraph, a heading, a list item and a table's row are each one line."""
    tokens = markdown_inline.parser(blocks_only=False).parse(_source(text, options))
    return Prose(_blocks(tokens), options)


def _source(text: str, options: ReadOptions) -> str:
    if len(text) > MAX_PROSE:
        raise OverLimit(f"it has more than the {MAX_PROSE:,} characters that are read as prose")
    return str(text_format.read_source(text, options).value)


def _lines(text: str, first: int) -> Iterator[_Piece]:
    return ((line + "\n", number) for number, line in enumerate(text_format.split_lines(text), first))


def _blocks(tokens: list[Any]) -> Iterator[_Piece]:
    line, in_row = 1, False
    for token in tokens:
        line = token.map[0] + 1 if token.map else line
        if token.type in ("tr_open", "tr_close"):
            in_row = token.type == "tr_open"
            yield "|" if in_row else "\n", line
        elif token.type == "inline":
            yield " " if in_row else "", line
            yield from _words(token.children, line)
            yield " |" if in_row else "\n", line
        elif token.type == "html_block":
            shown = _HTML.sub(lambda markup: "\n" * markup[0].count("\n"), token.content)
            yield from _lines(html.unescape(shown), line)
        elif token.type in ("fence", "code_block"):
            yield from _lines(token.content, line + 1 if token.type == "fence" else line)


def _words(tokens: list[Any], line: int) -> Iterator[_Piece]:
    for token in tokens:
        if token.type in ("softbreak", "hardbreak"):
            yield " " if token.type == "softbreak" else "\n", line
            line += 1
        else:
            yield markdown_inline.shown(token), line
            line += token.content.count("\n")
