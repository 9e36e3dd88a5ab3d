"""JSON, JSON Lines, YAML and TOML."""

import gc
from decimal import Decimal

import pytest

from receipt_checker import formats
from receipt_checker.core.errors import BadData
from receipt_checker.core.values import same
from receipt_checker.formats import locations, toml_format
from receipt_checker.formats.options import ReadOptions


def read(name, text):
    return formats.read(text.encode(), name, ReadOptions())


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("json", "[0.1, 9007199254740993]", [Decimal("0.1"), 2**53 + 1]),
        ("json", r'{"a:[": "\\", "b": "\":{"}', {"a:[": "\\", "b": '":{'}),
        ("json", r'{"e\u0301": "\ud83d\ude00"}', {"é": "😀"}),
        ("jsonl", '\ufeff{"a": "\u2028"}\r\n\r\n2\n', [{"a": "\u2028"}, 2]),
        (
            "yaml",
            "[no, 0.1, '1', ~, 0x10, 12:30, 2026-01-02]",
            ["no", Decimal("0.1"), "1", None, 16, "12:30", "2026-01-02"],
        ),
        (
            "yaml",
            "a: &x {p: 1, q: 2}\nb: {<<: *x, q: !!str 3}",
            {"a": {"p": 1, "q": 2}, "b": {"p": 1, "q": "3"}},
        ),
        ("jsonl", "", []),
        ("toml", "a = 1_000.10\nb = 2026-01-02", {"a": Decimal("1000.1"), "b": "2026-01-02"}),
    ],
)
def test_values_are_exact(name, text, value):
    assert same(read(name, text).value, value)


@pytest.mark.parametrize(
    ("name", "text", "line", "cause"),
    [
        ("json", '{"a": [{"b": 1,\n"b": 1}]}', 2, "twice"),
        ("json", '{"a": {"x": 1},\n"\\u0061": 2}', 2, "twice"),
        ("json", '{"é": 1, "e\\u0301": 2}', None, "twice"),
        ("json", "[\nNaN]", 2, "NaN"),
        ("json", "[-Infinity]", 1, "Infinity"),
        ("json", '["\\ud800"]', None, "surrogate"),
        ("json", "```json\n{}\n```", 1, "code fence"),
        ("json", "\n[1,]", 2, "comma"),
        ("json", "// note\n1", 1, "comments"),
        ("jsonl", '1\n{"a": 1, "a": 2}', 2, "twice"),
        ("jsonl", "[\n1\n]", 1, "each line"),
        ("yaml", "a: 1\na: 1", 2, "twice"),
        ("jsonl", "1\n\u00a0\n2", 2, "no-break space"),
        ("yaml", "a:\n\tb: 1", 2, "not tabs"),
        ("yaml", "a: .nan", 1, "not a number"),
        ("yaml", "a: !!python/name:os.system x", 1, "tag"),
        ("yaml", "a: 1\n---\na: 2", 2, "more than one"),
        ("yaml", "&a [*a]", 1, "anchor"),
        ("toml", "a = 1\na = 2\n", 2, "overwrite"),
        ("toml", "a = nan", None, "not a number"),
    ],
)
def test_what_does_not_parse(name, text, line, cause):
    with pytest.raises(BadData, match=cause) as caught:
        read(name, text)
    assert caught.value.line == line


@pytest.mark.parametrize(
    ("name", "text", "line"),
    [
        ("json", '{"x": {"a": "]"},\n"a": [\n{"b c": 1},\n{"z": [],\n"b c": 2}]}', 5),
        ("yaml", "x: 1\na:\n- b c: 1\n- z: []\n  b c: 2", 5),
        ("toml", 'x = """\n[[a]]"""\n[[a]]\n"b c" = 1 # ]\n[[a]]\n"b c" = 2', 6),
        ("toml", "a = [\n{ 'b c' = 1979-05-27 07:32:00 },\n# note\n{ z = [], 'b c' = 2 },\n]", 4),
    ],
)
def test_a_location_has_a_line(name, text, line):
    place = locations.parse("$.a[1]['b c']")
    positions = read(name, text).positions([place, (*place, "absent")])
    assert [position.line for position in positions.values()] == [line, line]


@pytest.mark.parametrize(
    ("name", "text"), [("json", '{"a": [1]}'), ("yaml", "a: [1]"), ("toml", "a = [1]"), ("csv", "a\n1")]
)
def test_finding_a_line_leaves_no_cycle(name, text):
    """The command line seldom collects, so an audit would keep the text of every wrong file."""
    for _ in ("load its modules", "count"):
        gc.collect()
        read(name, text).positions([("a", 0), (0, "a")])
    assert gc.collect() == 0


@pytest.mark.parametrize("place", [(), ("a", 0), ("a b", "it's", "\\", "0", "")])
def test_a_location_is_spelled_as_it_is_parsed(place):
    assert locations.parse(locations.spell(place)) == place


def test_toml_is_written_so_that_it_reads_back_exactly():
    numbers = [Decimal(text) for text in ("0.10", "1E+999", "0E-7", "-0", "12345678901234567890.123456789")]
    text = "".join(map(chr, range(256)))
    table = {"numbers": numbers, "": [{text: text, "a.b": {}}, [], True], "rows": [{"n": 10**40}]}
    assert toml_format.parse(toml_format.dumps(table)) == table
