import ast
import re
from graphlib import TopologicalSorter

from tests.support.examples import ROOT

LAYERS = """
    cli api setup authoring report actions gates engine trust
    receipts tasks checks programs queries evidence tables formats git
""".split()  # noqa: SIM905
PACKAGE = ROOT / "receipt_checker"
MODULES = {
    ".".join(path.relative_to(PACKAGE).with_suffix("").parts).removesuffix(".__init__"): path
    for path in PACKAGE.rglob("*.py")
    if path.parent != PACKAGE or not path.name.startswith("_")
}


def imports(module):
    """Those inside functions count too."""
    for node in ast.walk(ast.parse(MODULES[module].read_text())):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("receipt_checker"):
            source = node.module.removeprefix("receipt_checker").lstrip(".")
            for alias in node.names:
                submodule = f"{source}.{alias.name}".lstrip(".")
                yield submodule if submodule in MODULES else source


def test_imports_run_down_and_judging_knows_nothing_of_git():
    def depth(name):
        return LAYERS.index(name) if name in LAYERS else len(LAYERS)

    edges = {(module.split(".")[0], other.split(".")[0]) for module in MODULES for other in imports(module)}
    assert {(upper, lower) for upper, lower in edges if depth(lower) < depth(upper)} == set()
    assert {upper for upper, lower in edges if lower == "git"} & {"tasks", "checks", "formats"} == set()


def test_imports_form_no_circle():
    order = TopologicalSorter({module: set(imports(module)) for module in MODULES}).static_order()
    assert set(order) == set(MODULES)


def test_only_the_list_of_kinds_names_a_kind():
    outside = (module for module in MODULES if not module.startswith("checks"))
    assert [module for module in outside if any(name.startswith("checks.") for name in imports(module))] == []


def test_only_trust_chooses_a_base_and_makes_its_files():
    making = re.compile(r"\bTrust\(|\bBase\((?!NamedTuple)|\(BaseFiles\)")
    makers = {module.split(".")[0] for module, path in MODULES.items() if making.search(path.read_text())}
    assert makers == {"trust"}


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
