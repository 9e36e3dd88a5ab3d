"""Plain text: the whole file is one value, with its line endings made uniform."""

from typing import Any

from receipt_checker.formats.document import Document
from receipt_checker.formats.normal import compose
from receipt_checker.formats.options import ReadOptions


def read(text: str, options: ReadOptions) -> Document:
    text = compose(text).replace("\r\n", "\n").replace("\r", "\n")
    document = Document(text, lambda wanted: {}, options)
    document.text = text
    return document


def write(value: Any, like: Document) -> str:
    return str(value)
