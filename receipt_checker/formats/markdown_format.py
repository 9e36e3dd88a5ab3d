"""Markdown: a table chosen by its heading or, for checks that need no data, the page as text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from typing import Any

from receipt_checker.errors import BadData, OverLimit
from receipt_checker.formats import grid, text_format
from receipt_checker.formats.document import Document, Position
from receipt_checker.formats.options import ReadOptions, settled_by
from receipt_checker.limits import MAX_MARKDOWN_PARTS
from receipt_checker.values import show


@dataclass
class _Table:
    headings: list[str]
    rows: list[list[str]] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)


def read(text: str, options: ReadOptions) -> Document:
    page = text_format.read(text, options)
    if not options.structured:
        return page
    if page.value.count("\n") + page.value.count("|") > MAX_MARKDOWN_PARTS:
        raise OverLimit(f"the page has more than {MAX_MARKDOWN_PARTS:,} lines and cell borders")
    table = _choose(list(_tables(page.value)), options)
    document = grid.build(
        table.rows, options._replace(header_row=1), lambda row, column: Position(table.lines[row])
    )
    document.text = page.value
    return document


def write(value: Any, like: Document) -> str:
    """The same page, with other rows in its table."""
    assert isinstance(like, grid.Grid)
    assert like.text is not None
    lines = like.text.split("\n")
    header = like.locate(-1, None).line or 1
    last = max(like.locate(like.length - 1, None).line or 1, header + 1)
    cells = ([_escape(grid.cell_text(row.get(name), like.options)) for name in like.columns] for row in value)
    return "\n".join([*lines[: header + 1], *(f"| {' | '.join(row)} |" for row in cells), *lines[last:]])


def _escape(text: str) -> str:
    return re.sub(r"[\\`*_\[<&|]", r"\\\g<0>", text).replace("\n", "<br>")


def _tables(text: str) -> Iterator[_Table]:
    headings: dict[str, str] = {}
    table = _Table([])
    tokens: list[Any] = [*_parser(blocks_only=True).parse(text), None]
    for token, inner in pairwise(tokens):
        if token.type == "table_open":
            table = _Table(list(headings.values()))
        elif token.type == "tr_open":
            table.rows.append([])
            table.lines.append(token.map[0] + 1)
        elif token.type in ("th_open", "td_open"):
            table.rows[-1].append(_rendered(inner.content))
        elif token.type == "table_close":
            # Only the parser's cap on filled-in cells ends a table in the middle of its lines.
            if (
                inner
                and inner.type == "paragraph_open"
                and inner.map[0] == table.lines[-1]
                and len(table.rows) > 1
            ):
                raise OverLimit(
                    "a table has too many rows that are shorter than its header", inner.map[0] + 1
                )
            yield table
        elif token.type == "heading_open":
            headings = {tag: title for tag, title in headings.items() if tag < token.tag}
            headings[token.tag] = grid.fold(_rendered(inner.content))


@cache
def _parser(blocks_only: bool) -> Any:
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark").enable("table")
    return parser.disable("inline") if blocks_only else parser


def _rendered(source: str) -> str:
    """The words that a reader sees: no emphasis, backticks, tags or link targets."""
    if not re.search(r"[\\`*_\[<&]", source):
        return source
    # A reference link is defined elsewhere on the page. Its text is all that shows.
    source = re.sub(r"(?<![!\\])\[([^\[\]]+)\]\[[^\[\]]*\]$", r"[\1]()", source)
    return "".join(map(_shown, _parser(blocks_only=False).parseInline(source)[0].children)).strip()


def _shown(token: Any) -> str:
    if token.type == "html_inline":
        return "\n" if re.fullmatch(r"(?i)<br\s*/?>", token.content) else ""
    return f"![{token.content}]" if token.type == "image" else str(token.content)


def _choose(tables: list[_Table], options: ReadOptions) -> _Table:
    where = ""
    if options.heading is not None:
        wanted = grid.fold(options.heading.lstrip("#"))
        where = f" under the heading {show(options.heading)}"
        directly = [table for table in tables if table.headings[-1:] == [wanted]]
        tables = directly or [table for table in tables if wanted in table.headings]
    if not tables:
        raise BadData(f"it has no table{where}; a table needs a header and a |---| row of the same width")
    best = max(grid.names_found(table.rows[0], options) for table in tables)
    tables = [table for table in tables if grid.names_found(table.rows[0], options) == best]
    if len(tables) > 1:
        problem = f"it has {len(tables)} tables{where} that could be meant"
        raise BadData(f"{problem} ({settled_by('heading')})", tables[1].lines[0])
    return tables[0]
