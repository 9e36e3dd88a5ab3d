"""Plain text: the whole file is one value, with its line endings made uniform."""

from typing import Any

from receipt_checker.formats.decoding import Binary
from receipt_checker.formats.document import Document
from receipt_checker.formats.normal import compose
from receipt_checker.formats.options import ReadOptions


def read(text: str, options: ReadOptions) -> Document:
    text = uniform(compose(text))
    document = Document(text, lambda wanted: {}, options)
    document.text = text
    return document


def read_source(text: str, options: ReadOptions) -> Document:
    """The characters of a file of any format. As for git, one with a NUL is binary."""
    if "\0" in text:
        raise Binary.of(b"")
    return read(text, options)


def uniform(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def split_lines(text: str) -> list[str]:
    """A final line break ends the last line, and starts no other."""
    return text.removesuffix("\n").split("\n") if text else []


def write(value: Any, like: Document) -> str:
    return str(value)
