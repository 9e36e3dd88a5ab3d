"""A CSV artifact holds one table, and the same one for every parser."""

import csv
import random

import pytest

from receipt_checker import formats
from receipt_checker.errors import BadData
from receipt_checker.formats import csv_format, grid
from receipt_checker.formats.options import ReadOptions

NAMES = frozenset(("item", "units"))
ROWS = [{"item": "bolt", "units": "7"}, {"item": "nut", "units": "16"}]
COMMAS = "item,units\nbolt,7\nnut,16\n"
SEMICOLONS = COMMAS.replace(",", ";")
WIDE = "item,units,note\nbolt,7,new\nnut,16,old\n"
NOTE_FIRST = "item,note,units\nbolt,new,7\nnut,old,16\n"
THREE = {"names": NAMES | {"note"}}


def read(text, **options):
    return formats.read(text.encode(), "csv", ReadOptions(**{"names": NAMES, **options}))


REFUSED = {
    "two delimiters": ("item,units\nbolt,999\n" + SEMICOLONS, {}, "one delimiter"),
    "two delimiters, one named": ("item,units\n" + SEMICOLONS, {"delimiter": ";"}, "names its columns"),
    "two headers, one named": ("item,units\nbolt,999\n" + COMMAS, {"header_row": 3}, "names its columns"),
    "spaces as delimiters": ("item units\nbolt 999\n" + COMMAS, {}, "names its columns"),
    "a narrower table": ("item,units\nbolt,999\n" + NOTE_FIRST, THREE, "names its columns"),
    "other names": ("name;qty\nbolt;many\n" + COMMAS, {}, "another delimiter"),
    "more names": ("item;units;x\n" + COMMAS, {"delimiter": ","}, "another delimiter"),
    "one foreign row": ("washer|999\n" + COMMAS, {}, "another delimiter"),
    "padded foreign rows": ("bolt, 999\nnut, 999\n" + SEMICOLONS, {}, "another delimiter"),
    "a table in one cell": ('"name;qty\nbolt;many"\n' + COMMAS, {}, "another delimiter"),
    "a full row": ("washer,many\n" + COMMAS, {}, "as wide as"),
    "an empty last cell": ("washer,999,\n" + WIDE, THREE, "row of data"),
    "an empty number": ("washer,,new\n" + WIDE, THREE, "row of data"),
    "a short row": ("washer,999\n" + WIDE, THREE, "row of data"),
    "a short padded row": ("washer, 999\n" + WIDE.replace(",", ", "), THREE, "row of data"),
    "a key alone": ("washer,\n" + COMMAS + "pin,\n", {}, "row of data"),
    "an odd sep line": ("sep=9\nitem9units\nbolt97\n", {}, "sep= line"),
    "a sep line against the task": ("sep=;\n" + COMMAS, {"delimiter": ","}, "sep= line"),
    "a quote after a space": ('item, units\nbolt, "7\nnut, 999"\n', {}, "space before the quote"),
    "a Cyrillic twin": ("un\u0456ts,item,units\n999,bolt,7\n", {}, "looks like"),
    "an invisible twin": ("uni\u200bts,item,units\n999,bolt,7\n", {}, "looks like"),
    "a reversed twin": ("\u202estinu,item,units\n999,bolt,7\n", {}, "looks like"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_what_could_be_read_as_other_rows_is_refused(name):
    text, options, cause = REFUSED[name]
    with pytest.raises(BadData, match=cause):
        read(text, **options)


@pytest.mark.parametrize("name", ["two delimiters, one named", "an empty last cell", "a Cyrillic twin"])
def test_an_input_is_not_suspected(name):
    text, options, _ = REFUSED[name]
    assert read(text, is_input=True, **options).columns["units"][0] == "7"


@pytest.mark.parametrize("mark", ",;\t")
@pytest.mark.parametrize(
    "title",
    [
        "Stock",
        "Stock@@",
        "Units by item",
        "Stock, week 12\nLeeds, north",
        "As of March 31, 2026",
        '"As of March 31, 2026"@@\n@@',
        "Stock@@\nDate:@2026-03-31@",
        "Made by@Ann@",
    ],
)
def test_an_ordinary_title_is_skipped(title, mark):
    text = title.replace("@", mark) + "\n" + WIDE.replace(",", mark)
    assert read(text, **THREE).columns["units"] == ["7", "16"]


def test_a_named_header_row_settles_a_title_that_looks_like_data():
    assert read("washer,999\n" + COMMAS, header_row=2).value == ROWS


def test_the_callers_field_size_limit_is_left_alone():
    before = csv.field_size_limit(50)
    try:
        document = read(f'item,units\n"{"x" * 200_000}",7\n\nnut,16\n')
        assert document.locate(1, None).line == 4
        with pytest.raises(BadData):
            read('item,units\n"open')
        assert csv.field_size_limit() == 50
    finally:
        csv.field_size_limit(before)


def outcome(text):
    try:
        document = read(text)
    except BadData:
        # Which of two uneven rows is blamed depends on where the parts end.
        return None
    return document.value, [document.locate(row, None).line for row in range(document.length)]


def test_the_fast_paths_read_as_the_csv_module_does_row_by_row(monkeypatch):
    odd = ["", ",", " ,2", "y", "z,3,", "z,3,4", "é,5\r", "e\u0301,5", "a\rb,6", "a\x0bb,\u2028", '"q\n",1']
    chance, texts = random.Random(1), []
    for _ in range(600):
        header, usual = chance.choice([("item,units", "a,1"), ("item,units,", "a,1,"), ("item", "a")])
        lines = [usual] * 150
        for _ in range(chance.randrange(4)):
            lines.insert(chance.randrange(20, 152), chance.choice(odd))
        end = chance.choice(["\n", "\r\n"])
        texts.append(end.join([header, *lines]) + chance.choice(["", end]))
    monkeypatch.setattr(csv_format, "_SAMPLE", 200)
    fast = list(map(outcome, texts))
    monkeypatch.setattr(csv_format, "_parts", lambda text: [text])
    monkeypatch.setattr(csv_format, "is_composed", lambda text: False)
    monkeypatch.setattr(grid, "_is_regular", lambda rows, width: False)
    assert fast == list(map(outcome, texts))
