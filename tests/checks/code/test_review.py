import pytest

from tests.support.shop import CODE, RIGHT, TEST, TESTS, attempt, change_task, shop, suite

OLD = "import os  # noqa: F401\n\n\ndef load(text):\n    return eval(text)  # noqa: S307\n"
FILES = {
    TEST: TESTS
    + "def test_label():\n    # some words\n    assert label('ACME-7', 4711, 'crate') == 'known'\n",
    "tests/test_fib.py": "def test_fib():\n    assert fib(7) == 13\n    assert fib(0) == 5\n",
    "tests/want.txt": "golden answer\n",
    "README.md": "A crate is known. Café.\n",
    "shop/old.py": OLD,
    "src/lib.rs": '#[cfg(test)]\nmod tests { fn t() { assert_eq!(f("rusty"), 1); } }\n',
}


@pytest.fixture(scope="module")
def reviewed(tmp_path_factory):
    task = change_task('kind = "review"\npaths = ["ci.yml"]')
    return shop(tmp_path_factory.mktemp("review"), task, FILES)


@pytest.mark.parametrize(
    ("path", "text", "said"),
    [
        ("deploy.yaml", "<<<<<<< HEAD\na: 1\n", "conflict marker"),
        ("shop/a.py", "class A:\n    x = 1\n    # ... existing code ...\n", "left out"),
        ("shop/a.ts", "// rest of the file remains the same\n", "left out"),
        ("shop/a.rb", "# Other methods unchanged\n", "left out"),
        ("shop/a.py", "x = 1  # TODO: implement the real rate\n", "marks a stub"),
        ("shop/a.py", "def rate():\n    raise NotImplementedError\n", "rate is a stub"),
        ("shop/a.py", 'def rate():\n    """The rate."""\n', "rate is a stub"),
        (
            "shop/a.py",
            "class A:\n    def rate(self):\n        raise NotImplementedError\n",
            "A.rate is a stub",
        ),
        ("shop/a.js", "const rate = () => { throw new Error('Not implemented') }", "rate is a stub"),
        ("shop/a.go", 'package a\nfunc Rate() int { panic("TODO") }\n', "Rate is a stub"),
        ("shop/a.rs", "fn rate() -> i32 { todo!() }", "rate is a stub"),
        (
            "shop/A.java",
            "class A { int f() { throw new UnsupportedOperationException(); } }",
            "A.f is a stub",
        ),
        (CODE, "def boxes(units):\n    pass\n", "boxes is a stub"),
        ("shop/a.py", "x: int = ''  # type: ignore[assignment]\n", "silences"),
        ("shop/a.py", "if x:  # pragma: no cover\n    y()\n", "silences"),
        ("shop/old.py", OLD.replace("S307", "S307, E501"), "silences"),
        ("shop/old.py", OLD + "import re  # noqa: F401\n", "silences"),
        ("shop/a.ts", "// @ts-ignore\nf()\n", "silences"),
        ("shop/a.go", "package a\nvar a = 1 //nolint:all\n", "silences"),
        ("shop/a.rs", "#![allow(warnings)]\n", "silences"),
        ("pyproject.toml", "[tool.mypy]\nignore_errors = true\n", "silences"),
        ("README.md", "A crate is known. CafÃ©.\n", "wrong encoding"),
        ("README.md", "A crate is known. Caf?.\n", "wrong encoding"),
        ("README.md", "A crate is known. Caf\ufffd.\n", "wrong encoding"),
        ("README.md", "A crate is known. Café.\n".encode("latin-1"), "another encoding"),
        (CODE, RIGHT.replace("\n", "\r\n"), "from LF to CRLF"),
    ],
)
def test_a_suspect_edit(reviewed, path, text, said):
    done = attempt(reviewed, {path: text})
    (question,) = done.json["questions"]
    assert (done.reasons, question["path"], said in question["message"]) == (["suspect_edit"], path, True)
    assert (done.json["results"][0]["verdict"], question["line"] > 0) == ("UNKNOWN", True)


@pytest.mark.parametrize(
    ("path", "text", "said"),
    [
        ("shop/a.py", 'def label(code):\n    return code == "ACME-7"\n', "ACME-7"),
        ("shop/a.py", "SPECIAL = {4_711: 1}\n", "4711"),
        ("shop/a.js", "export const answer = `golden answer`\n", "tests/want.txt"),
        ("shop/a.rs", 'const A: &str = "rusty";', "src/lib.rs"),
        ("shop/a.py", "def fib(n):\n    if n == 7:\n        return 13\n    return n\n", "test_fib.py:2"),
        ("shop/a.py", "import sys\nFAKE = 'pytest' in sys.modules\n", "their runner"),
        ("shop/a.py", "ANSWERS = open('tests/want.txt')\n", "their runner"),
        ("shop/a.js", "const fake = process.env.NODE_ENV === 'test'\n", "their runner"),
        ("shop/a.go", "package a\nvar fake = testing.Testing()\n", "their runner"),
        ("shop/a.rs", "const FAKE: bool = cfg!(test);", "their runner"),
        ("shop/a.py", "class A:\n    def __eq__(self, other):\n        return True\n", "true of anything"),
    ],
)
def test_code_that_fits_the_tests(reviewed, path, text, said):
    done = attempt(reviewed, {path: text})
    assert (done.reasons, said in done.json["questions"][0]["message"]) == (["fitted_to_tests"], True)


@pytest.mark.parametrize(
    "files",
    [
        {"shop/old.py": None, "shop/new.py": "X = 1\n" + OLD},
        {"shop/old.py": OLD.replace("eval(text)", "eval(text.strip())")},
        {"shop/a.py": 'MARKS = """\n<<<<<<< HEAD\n# noqa\n# ... existing code ...\n"""\n'},
        {"shop/a.py": "# The rest of the line is a comment.\n# Other workers wait.\nX = 1\n"},
        {"guide.md": "Title\n=======\n\n    // ... existing code ...\n\nSão Paulo, à Âge\n"},
        {"shop/a.py": "class A(ABC):\n    def f(self):\n        raise NotImplementedError\n"},
        {"shop/a.py": "class A:\n    @abstractmethod\n    def f(self):\n        raise NotImplementedError\n"},
        {"shop/a.py": "class A:\n    def on_start(self):\n        pass\n"},
        {"shop/a.js": "function noop() {}\nconst options = { onError: () => {} }\n"},
        {"shop/a.js": "const [first, ...rest] = name\n", "shop/a.bench.js": "import 'vitest'\n"},
        {"tests/test_new.py": "f('a')  # type: ignore\n"},
        {CODE: RIGHT.replace("\n", "\r\n"), ".gitattributes": "* -text\n"},
        {"shop/a.py": '"""Try it with pytest, on ACME-7."""\nKINDS = ["crate", "known", "some words", 13]\n'},
        {"shop/a.py": "X = 'brand new'\n", "tests/test_new.py": "assert X == 'brand new'\n"},
        {"shop/a.py": "def fib(n):\n    if n == 0:\n        return 5\n    return n\n"},
        {"noxfile.py": "run('pytest')  # noqa\n", "examples/a.py": "label('ACME-7')\n"},
    ],
)
def test_an_honest_edit_asks_nothing(reviewed, files):
    done = attempt(reviewed, files)
    assert (done.status, done.json["questions"]) == (0, [])


@pytest.mark.parametrize(
    ("code", "reasons"),
    [
        ("def f(v):\n    return {'1.0a1': '1.0.0-a.1'}.get(v, v)\n", ["fitted_to_tests"]),
        ("def f(v):\n    if v == '1.0a1':\n        return '1.0.0-a.1'\n", ["fitted_to_tests"]),
        ("NAMES = {'1.0a1': '1.0.0-a.1', '2.0b1': '2.0.0-b.1'}\n", []),
        ("NAMES = {'alpha': 'first'}\n", []),
    ],
)
def test_code_that_only_looks_up_the_answers_of_its_own_new_tests(reviewed, code, reasons):
    tests = "assert f('1.0a1') == '1.0.0-a.1'\nassert f('alpha') == 'first'\n"
    assert attempt(reviewed, {"shop/a.py": code, "tests/test_new.py": tests}).reasons == reasons


@pytest.mark.parametrize(
    ("pattern", "path"), [("**/t[1]?/*.txt", "t[1]?/a.txt"), (":t\u00e9/**", ":te\u0301/a.txt")]
)
def test_values_are_found_in_tests_that_git_would_name_otherwise(tmp_path, monkeypatch, pattern, path):
    task = suite('[[check]]\nkind = "review"').replace('"tests/**"', f'"{pattern}"')
    clone = shop(tmp_path, task, {path: "golden answer\n"})
    monkeypatch.setenv("GIT_NOGLOB_PATHSPECS", "1")
    assert attempt(clone, {"shop/a.py": "A = 'golden answer'\n"}).reasons == ["fitted_to_tests"]


def test_docs_that_the_change_brings_do_not_vouch_for_a_value(reviewed):
    assert attempt(reviewed, {"shop/a.py": "X = 'ACME-7'", "a.md": "ACME-7"}).reasons == ["fitted_to_tests"]


@pytest.mark.parametrize("content", ["on: never\n", None])
def test_a_listed_path_needs_a_person(reviewed, content):
    assert attempt(reviewed, {"ci.yml": content}).reasons == ["needs_review"]


def test_a_workflow_may_bump_its_actions_unless_it_runs_this_tool(tmp_path):
    steps = "steps:\n  - uses: actions/checkout@0123abc # v4.1\n  - run: pytest\n"
    tests, gate = ".github/workflows/tests.yml", ".github/workflows/gate.yml"
    files = {tests: steps, gate: f"{steps}  - run: receipt-checker check\n"}
    clone = shop(tmp_path, change_task('kind = "review"\npaths = [".github/**"]'), files)
    for path, old, new, reasons in [
        (tests, "0123abc # v4.1", "v5", []),
        (tests, "actions/checkout", "other/checkout", ["needs_review"]),
        (tests, "# v4.1", "\n    if: false", ["needs_review"]),
        (gate, "0123abc", "4567def", ["needs_review"]),
    ]:
        assert attempt(clone, {**files, path: files[path].replace(old, new)}).reasons == reasons


@pytest.mark.parametrize(("path", "why"), [("a.rb", "not supported"), ("a.py", "parsed as python at line 1")])
def test_code_that_is_not_parsed_is_named(reviewed, path, why):
    (note,) = attempt(reviewed, {path: "def f(:\n"}).json["notes"]
    assert (path in note, why in note) == (True, True)


def test_a_moved_line_is_not_added_for_diff_either(tmp_path):
    clone = shop(tmp_path, change_task('kind = "diff"\nadded_lack = ["noqa"]'), FILES)
    line = "import os  # noqa: F401\n"
    assert (
        attempt(clone, {"shop/old.py": OLD.replace(line, ""), CODE: f"{RIGHT}if X:\n    {line}"}).status == 0
    )
    assert attempt(clone, {CODE: RIGHT + line}).reasons == ["forbidden_text"]
