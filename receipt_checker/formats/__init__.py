"""Bytes to documents. A format is one module, and one line in FORMATS."""

from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

from receipt_checker.errors import BadData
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
    "yaml": Format(("yaml", "yml"), "yaml_format"),
    "toml": Format(("toml",), "toml_format"),
    "markdown": Format(("md", "markdown"), "markdown_format"),
    "xlsx": Format(("xlsx", "xlsm"), "xlsx_format", binary=True),
    "po": Format(("po", "pot"), "po_format", binary=True),
    "text": Format(("txt",), "text_format"),
}


def format_of(path: str) -> str | None:
    extension = path.rpartition(".")[2].lower() if "." in path else ""
    return next((name for name, known in FORMATS.items() if extension in known.extensions), None)


def read(data: bytes, name: str, options: ReadOptions) -> Document:
    """Parse `data`, or raise BadData."""
    reader = _function(name, "read")
    source, remark = (data, None) if FORMATS[name].binary else decode(data, options.encoding)
    try:
        document: Document = reader(source, options)
    except BadData as error:
        from receipt_checker.formats.hints import explained

        raise explained(error, name, source if isinstance(source, str) else "") from error
    document.format = name
    if remark:
        document.remarks.append(remark)
    return document


def write(value: Any, name: str, like: Document) -> bytes:
    """Bytes that read back as `value`, under the options that `like` was read with."""
    written: str | bytes = _function(name, "write")(value, like)
    return (
        written if isinstance(written, bytes) else written.encode(like.options.encoding or "utf-8", "replace")
    )


@cache
def _function(name: str, verb: str) -> Any:
    known = FORMATS[name]
    return getattr(import_module(f"{__name__}.{known.module}"), verb + known.variant)
