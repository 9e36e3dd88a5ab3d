"""Bytes to documents. A format is one module, and one line in FORMATS."""

from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

from receipt_checker.core.errors import BadData
from receipt_checker.formats.decoding import decode
from receipt_checker.formats.document import Document
from receipt_checker.formats.options import ReadOptions


class Format(NamedTuple):
    """`module` holds the functions `read<variant>` and `write<variant>`, and is imported on first use."""

    extensions: tuple[str, ...]
    module: str
    variant: str = ""
    binary: bool = False


FORMATS = {
    "json": Format(("json",), "json_format"),
    "jsonl": Format(("jsonl", "ndjson"), "json_format", "_lines"),
    "csv": Format(("csv",), "csv_format"),
    "tsv": Format(("tsv", "tab"), "csv_format", "_tabs"),
    "yaml": Format(("yaml", "yml"), "yaml.reader"),
    "toml": Format(("toml",), "toml_format"),
    "markdown": Format(("md", "markdown"), "markdown.reader"),
    "xlsx": Format(("xlsx", "xlsm"), "xlsx.reader", binary=True),
    "po": Format(("po", "pot"), "po_format", binary=True),
    "parquet": Format(("parquet",), "parquet_format", binary=True),
    "text": Format(("txt",), "text_format"),
}
_BY_EXTENSION = {extension: name for name, known in FORMATS.items() for extension in known.extensions}
# Ways to read a file that a check chooses, and no manifest names.
SOURCE, LISTED, PROSE, MARKDOWN_PROSE = "source", "listed", "prose", "markdown prose"
_READERS = FORMATS | {
    SOURCE: Format((), "text_format"),
    LISTED: Format((), "text_format", "_listed", binary=True),
    PROSE: Format((), "prose_format"),
    MARKDOWN_PROSE: Format((), "prose_format", "_markdown"),
}
# It ends a file's name, and so the name of that file's format, as in "csv.gz".
GZIP = ".gz"


def format_of(path: str, declared: str | None = None) -> str | None:
    """The name of a file's format: the declared one, or else the one that its extension stands for."""
    if declared:
        return packed_as(path, declared)
    stem = path.lower().removesuffix(GZIP)
    _, dot, extension = stem.rpartition(".")
    if dot and extension in _BY_EXTENSION:
        return packed_as(path, _BY_EXTENSION[extension])
    return None


def packed_as(path: str, name: str) -> str:
    """The name of a format, with .gz added if the file is compressed."""
    return name + GZIP if path.lower().endswith(GZIP) else name


def label(name: str) -> str:
    """The format that messages and reason codes name."""
    name = name.removesuffix(GZIP)
    return name if name in FORMATS else "text"


def read(data: bytes, name: str, options: ReadOptions) -> Document:
    """Parse `data`, or raise BadData."""
    if name.endswith(GZIP):
        from receipt_checker.formats.gzip_layer import unpack

        unpacked = read(unpack(data, options.max_bytes), name.removesuffix(GZIP), options)
        unpacked.format = name
        return unpacked
    reader = _function(name, "read")
    source = data if _READERS[name].binary else decode(data, options.encoding)
    try:
        document: Document = reader(source, options)
    except BadData as error:
        from receipt_checker.formats.hints import explained

        text = source if isinstance(source, str) else ""
        raise explained(error, name, text) from error
    document.format = name
    return document


def write(value: Any, name: str, like: Document) -> bytes:
    """Bytes that read back as `value`, under the options that `like` was read with."""
    if name.endswith(GZIP):
        from receipt_checker.formats.gzip_layer import pack

        return pack(write(value, name.removesuffix(GZIP), like))
    written: str | bytes = _function(name, "write")(value, like)
    if isinstance(written, bytes):
        return written
    return written.encode(like.options.encoding or "utf-8", "replace")


@cache
def _function(name: str, verb: str) -> Any:
    known = _READERS[name]
    return getattr(import_module(f"{__name__}.{known.module}"), verb + known.variant)
