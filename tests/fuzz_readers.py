"""Coverage-guided fuzzing of every reader. docs/contributing.md says how to run it."""

import io
import sys
import tempfile
import zipfile
from pathlib import Path

import atheris

sys.path.insert(0, str(Path(__file__).parents[1]))

with atheris.instrument_imports(include=["receipt_checker", "tomllib"]):
    from tests.support.any_bytes import SEEDS, judge_and_render

    for name, seed in SEEDS.items():
        judge_and_render(name, seed)

SHEET = "xl/worksheets/sheet1.xml"
with zipfile.ZipFile(io.BytesIO(SEEDS["xlsx"])) as book:
    MEMBERS = {member: book.read(member) for member in book.namelist()}


def zipped(sheet):
    """Random bytes would never get past the zip's checksums."""
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for member, data in (MEMBERS | {SHEET: sheet}).items():
            archive.writestr(member, data)
    return stream.getvalue()


def one_input(data):
    name = list(SEEDS)[data[0] % len(SEEDS)] if data else "json"
    judge_and_render(name, zipped(data[1:]) if name == "xlsx" else data[1:])


with tempfile.TemporaryDirectory() as corpus:
    for number, seed in enumerate((SEEDS | {"xlsx": MEMBERS[SHEET]}).values()):
        Path(corpus, str(number)).write_bytes(bytes([number]) + seed)
    atheris.Setup([*sys.argv, corpus], one_input)
    atheris.Fuzz()
