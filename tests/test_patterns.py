"""Patterns mean what they mean to RE2, on both ways of matching them."""

import itertools
import random

import pytest
import re2

from receipt_checker.patterns import budget, compile_pattern, matching
from tests.support.tools import run

ATOMS = r"""
    a b k K ß é . ^ $ \A \z \b \d \W \s \S \n \. \_ \x41 \x{17f} \101 \Qa.\E [ab] [^a] [^k\n] []a] [a-] [\d-a]
    [[:upper:]] [[:^alpha:]] [^\W] [&&a] [a||b] \pL \PL \p{Lu} \p{^Ll} \p{Greek} \p{Any} \pC { } {,2} a{01}
    ] i İ (?i) (?m) (?s) (?U) (?-i)
""".split()  # noqa: SIM905
REPEATS = ["", "", "", "", "*", "+", "?", "*?", "+?", "??", "{2}", "{0}", "{1,2}", "{2,}", "{0,2}?"]
LETTERS = "aaabbkKKsſSßẞéÉσΣςiIıİ1٣ _.\n\v&|]{-"  # noqa: RUF001
REFUSED = r"""
    ( ) a) [a [] [b-a] [a-\d] * a** a*+ a{2}{3} a{3,2} a{1001} (a{40}){40} (?=a) (?<!a) (?>a) (?#a) (?x) (?i-)
    (?P<>a) (?P=a) (a)\1 \8 \Z \e \h \é \x1 \x{110000} \p{Nothing} [[:nothing:]] [\b] \
""".split()  # noqa: SIM905


def some_pattern(dice, depth=2):
    parts = []
    for _ in range(dice.randint(1, 3)):
        if depth and dice.random() < 0.35:
            body = "|".join(some_pattern(dice, depth - 1) for _ in range(dice.randint(1, 2)))
            atom = f"{dice.choice(['(', '(', '(?:', '(?i:'])}{body})"
        else:
            atom = dice.choice(ATOMS if dice.random() < 0.6 else "ab")
        parts.append(atom + ("" if atom.startswith("(?") and ":" not in atom else dice.choice(REPEATS)))
    return "".join(parts)


def found_by(pattern, text, groups):
    matches = [[match.span(group) for group in range(groups + 1)] for match in pattern.finditer(text)]
    return [spans for spans in matches if spans[0][0] < spans[0][1]], bool(pattern.fullmatch(text))


@pytest.fixture(params=["backtracking", "the machine"])
def either_way(request, monkeypatch):
    monkeypatch.setattr(matching, "_SECONDS", 60 if request.param == "backtracking" else -60)


@pytest.mark.usefixtures("either_way")
def test_matches_and_groups_are_those_of_re2():
    dice = random.Random(1)
    for _ in range(400):
        source = some_pattern(dice)
        theirs, ours = re2.compile(source), compile_pattern(source, "keep")
        for _ in range(6):
            text = "".join(dice.choices(LETTERS, k=dice.randint(0, 8)))
            assert found_by(ours, text, theirs.groups) == found_by(theirs, text, theirs.groups), (
                source,
                text,
            )


@pytest.mark.parametrize("source", [*REFUSED, "(" * 5000])
def test_what_re2_refuses_is_refused(source):
    with pytest.raises(re2.error):
        re2.compile(source)
    with pytest.raises(ValueError, match=r"^keep: .* is not an RE2 pattern"):
        compile_pattern(source, "keep")


@pytest.mark.usefixtures("either_way")
def test_groups_have_names():
    found = compile_pattern(r"(?P<sign>-)?(?<number>\d+)%", "patterns").search("é rose 12%")
    assert (found.group("number"), found.start("number"), found.span("sign")) == ("12", 7, (-1, -1))


def test_the_machine_takes_over_where_backtracking_blows_up():
    text = f"ab {'a' * 200}! aab"
    assert [found.group() for found in compile_pattern("(a|aa)+b", "keep").finditer(text)] == ["ab", "aab"]
    assert compile_pattern("(a|aa)+b|a+!", "params").fullmatch("a" * 200 + "!")


def test_the_machine_does_not_read_ahead_again_for_each_match(monkeypatch):
    monkeypatch.setattr(matching, "_SECONDS", -60)
    monkeypatch.setattr(budget, "MAX_STEPS", 20_000)
    assert len(list(compile_pattern("<[^>]*>|<", "keep").finditer("<" * 500))) == 500


def test_many_short_matches_do_not_use_up_the_time_for_backtracking(monkeypatch):
    monkeypatch.setattr(matching.time, "process_time", itertools.count(step=1e-5).__next__)
    monkeypatch.setattr(budget, "MAX_STEPS", 0)
    assert len(list(compile_pattern(r"\d+", "keep").finditer("12 " * 50_000))) == 50_000


# This can repeat nothing, so it never backtracks, whatever the speed of the computer.
SLOW = "(?:a*)*b"
TASK = ".receipt-checker/tasks/slow.toml"


@pytest.fixture
def few_steps(monkeypatch):
    monkeypatch.setattr(budget, "MAX_STEPS", 500)


@pytest.mark.usefixtures("few_steps")
@pytest.mark.parametrize(
    ("check", "path", "text"),
    [
        (f'kind = "text"\nlacks = ["{SLOW}"]', "a.txt", "a" * 500),
        (f'kind = "values"\npatterns = [\'{SLOW}(?P<n>\\d)\']\ncolumns.n = "integer"', "a.md", "a" * 500),
        (f'kind = "mirror"\nof = "en"\nkeep = ["{SLOW}"]', "a.json", '{"k": "%s"}' % ("a" * 500)),
    ],
)
def test_a_text_that_takes_too_many_steps_is_over_the_limit(check, path, text):
    inputs = 'inputs.en.path = "en.json"' if "mirror" in check else ""
    assert list(run(check, text, path, inputs, {"en.json": '{"k": "x"}'}).reasons) == ["over_limit"]


@pytest.mark.usefixtures("few_steps")
def test_the_lines_of_a_change_share_one_budget(clone):
    check = f'[[check]]\nkind = "diff"\nadded_lack = ["{SLOW}"]'
    clone.land({TASK: f'version = 1\njudge = "change"\nartifacts = ["src/*"]\n{check}'})
    clone.stage({"src/a": "aaaa\n"})
    assert clone.cli("check").status == 0
    clone.stage({"src/a": "aaaa\n" * 100})
    assert clone.cli("check").blocked("over_limit", "src/a:")


@pytest.mark.usefixtures("few_steps")
def test_a_name_that_takes_too_many_steps(clone):
    top = f'version = 1\nartifacts = ["out/{{n}}.txt"]\nparams.n = "{SLOW}"\ninputs.it.path = "in/{{n}}.txt"'
    long = "a" * 200
    clone.land({TASK: f'{top}\n[[check]]\nkind = "text"\nof = "it"', f"in/{long}b.txt": "x"})
    clone.stage({f"out/{long}b.txt": "x"})
    assert clone.cli("check").blocked("over_limit")
    assert clone.cli("verify", "slow").stopped("in/*.txt", "steps")
