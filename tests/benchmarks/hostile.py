"""Files that are past a limit. Those under 10 MiB hide it at their very end, which is the worst case."""

import gzip
import io
import zipfile

import openpyxl

SIZE = 10 * 2**20 - 4096
HUGE = "9" * 200


def filled(piece, start="", end=""):
    return (start + piece * (SIZE // len(piece)) + end).encode()


def workbook(padding=0, rows=""):
    plain = io.BytesIO()
    book = openpyxl.Workbook()
    book.active.append(["v"])
    book.save(plain)
    packed = io.BytesIO()
    with zipfile.ZipFile(plain) as source, zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as target:
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(b"</sheetData>", rows.encode() + b"</sheetData>"))
        target.writestr("padding", bytes(padding))
    return packed.getvalue()


def laughs():
    levels = (f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(12))
    return "a0: &a0 [x]\n" + "".join(levels)


FILES = {
    "a file of 300 MiB": ("json", lambda: b" " * 300 * 2**20),
    "JSON, nested too deep": ("json", lambda: filled("[[1.5]],", "[", "[" * 200 + "]" * 201)),
    "JSON, a long number": ("json", lambda: filled('{"v":1.5},', "[", f"{HUGE}]")),
    "CSV, a long number": ("csv", lambda: filled("123456\n", "v\n", HUGE)),
    "TOML, a long number": ("toml", lambda: filled("1.5,", "v = [", f"{HUGE}]")),
    "YAML, a small alias bomb": ("yaml", lambda: laughs().encode()),
    "YAML, a long number": ("yaml", lambda: filled("- v: 123456\n", "", f"- v: {HUGE}\n")),
    "Markdown, a long number": ("md", lambda: filled("| 123456 |\n", "| v |\n|---|\n", f"| {HUGE} |\n")),
    "a gzip file that unpacks to 300 MiB": ("csv.gz", lambda: gzip.compress(b"1\n" * 150 * 2**20)),
    "a workbook that unpacks to 300 MiB": ("xlsx", lambda: workbook(padding=300 * 2**20)),
    "a workbook with too many rows": ("xlsx", lambda: workbook(rows="<row><c/></row>" * 1_100_000)),
}
