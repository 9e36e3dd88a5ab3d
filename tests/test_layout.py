import ast
import re

from tests.support.examples import ROOT

LAYERS = [
    "cli",
    "api",
    "setup",
    "authoring",
    "report",
    "gates",
    "receipts",
    "tasks",
    "checks",
    "queries",
    "evidence",
    "tables",
    "formats",
    "git",
]
PACKAGE = ROOT / "receipt_checker"


def imports():
    for path in PACKAGE.rglob("*.py"):
        layer = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text())):
            if (
                isinstance(node, ast.ImportFrom)
                and node.module.startswith("receipt_checker")
                and layer[0] != "_"
            ):
                yield from (
                    (layer, name)
                    for name in node.module.split(".")[1:2] or [alias.name for alias in node.names]
                )


def test_imports_run_down_and_judging_knows_nothing_of_git():
    def depth(name):
        return LAYERS.index(name) if name in LAYERS else len(LAYERS)

    edges = set(imports())
    assert {(upper, lower) for upper, lower in edges if depth(lower) < depth(upper)} == set()
    assert {upper for upper, lower in edges if lower == "git"} & {"tasks", "checks", "formats"} == set()


def test_the_docs_link_only_to_what_exists():
    broken = []
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for target, anchor in re.findall(r"\]\((?!http)([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
            path = page.parent / target if target else page
            headings = re.findall(r"(?m)^#+ (.*)", path.read_text()) if path.is_file() else []
            anchors = {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
            if not path.exists() or (anchor and anchor not in anchors):
                broken.append((page.name, target, anchor))
    assert broken == []
