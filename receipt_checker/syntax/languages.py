"""What each language calls its parts. The names are those of its tree-sitter grammar."""

from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import NamedTuple


class Language(NamedTuple):
    """Each set holds kinds of node, and each mapping gives a kind's field. The texts are patterns."""

    grammar: str
    functions: frozenset[str]
    blocks: frozenset[str]
    strings: frozenset[str]
    lists: frozenset[str]
    imports: frozenset[str]
    # Where a name is given to a value.
    bindings: Mapping[str, str]
    # How a statement starts that asserts something.
    assertion: str
    # How code asks whether it is under test, or reaches into the runner.
    under_test: str
    # What holds functions that stand on their own, such as a class.
    containers: frozenset[str] = frozenset()
    decorators: frozenset[str] = frozenset()
    mappings: frozenset[str] = frozenset()
    # Types and modifiers that have no part in what runs.
    annotations: frozenset[str] = frozenset()
    # What means the same as its first part, such as parentheses.
    wrappers: frozenset[str] = frozenset({"parenthesized_expression"})
    # What only groups some of its parent's parts.
    spliced: frozenset[str] = frozenset()
    # How a call starts that declares a test, or a group of them, and takes its title.
    test_call: str = "(?!)"
    group_call: str = "(?!)"
    # How a call starts whose arguments are only words for whoever reads the log.
    message_call: str = "(?!)"
    # How a call starts whose arguments are a list.
    list_call: str = "(?!)"
    # The decorator of tests that live amid the code.
    inline_tests: str | None = None


def _kinds(names: str) -> frozenset[str]:
    return frozenset(names.split())


PYTHON = Language(
    grammar="python",
    functions=_kinds("function_definition lambda"),
    blocks=_kinds("block"),
    strings=_kinds("string"),
    lists=_kinds("list tuple set"),
    imports=_kinds("import_statement import_from_statement future_import_statement"),
    bindings={"assignment": "left", "for_statement": "left", "for_in_clause": "left", "as_pattern": "alias"},
    assertion=r"assert\b|(with\s+)?[\w.]*\b(assert\w*|raises|warns)\(",
    under_test=(
        r"\b_?pytest\b|PYTEST_|\bunittest\b|\binspect\.(stack|currentframe)\b|\b_getframe\b"
        r"""|\bextract_stack\b|["'](\w+/)?tests?/|["']test_|\b(from|import) (tests|conftest)\b"""
    ),
    message_call=r"(?s)(print|pytest\.fail|self\.fail)\((?!.*\bfile=)",
    containers=_kinds("class_definition"),
    decorators=_kinds("decorator"),
    mappings=_kinds("dictionary"),
    annotations=_kinds("type type_parameter ->"),
    wrappers=_kinds("parenthesized_expression decorated_definition typed_parameter"),
)
JAVASCRIPT = Language(
    grammar="javascript",
    functions=_kinds(
        "function_declaration generator_function_declaration function_expression generator_function "
        "arrow_function method_definition"
    ),
    blocks=_kinds("statement_block"),
    strings=_kinds("string template_string"),
    lists=_kinds("array"),
    imports=_kinds("import_statement type_alias_declaration interface_declaration"),
    bindings={
        "variable_declarator": "name",
        "assignment_expression": "left",
        "for_in_statement": "left",
        "pair": "key",
        "field_definition": "property",
        "public_field_definition": "name",
    },
    assertion=r"(await |return )?(expect\w*|assert\w*|should|\w+Equal|t\.(?!test)\w+)\s*[.(<]",
    under_test=(
        r"\b(JEST_WORKER_ID|VITEST\w*|NODE_TEST_CONTEXT|__vitest\w*|jest|mocha)\b|(?<!meta\.)\bvitest\b"
        r"""|(NODE_ENV|MODE)\W+==?\s*["']test|typeof (describe|it|expect)\b|Error\(\)\.stack"""
        r"""|["'`][./]*(tests?|__tests__)/"""
    ),
    containers=_kinds("class_declaration abstract_class_declaration"),
    decorators=_kinds("decorator"),
    mappings=_kinds("object"),
    annotations=_kinds("type_annotation type_predicate_annotation asserts_annotation type_parameters"),
    wrappers=_kinds("parenthesized_expression as_expression satisfies_expression non_null_expression"),
    spliced=_kinds("formal_parameters required_parameter"),
    test_call=r"(await )?([xf]?it|x?test|specify|t\.test)\b(?!\.(before|after))",
    message_call=r"console\.\w+\(",
    group_call=r"([xf]?describe|context|suite|test\.describe)\b",
)
TYPESCRIPT = JAVASCRIPT._replace(grammar="typescript")
GO = Language(
    grammar="go",
    functions=_kinds("function_declaration method_declaration func_literal"),
    blocks=_kinds("block"),
    strings=_kinds("interpreted_string_literal raw_string_literal"),
    lists=_kinds("literal_value"),
    imports=_kinds("import_declaration package_clause"),
    bindings={
        "short_var_declaration": "left",
        "var_spec": "name",
        "const_spec": "name",
        "range_clause": "left",
    },
    assertion=r"(assert|require)\w*[.(]|if [^\n]*\{\s*\w+\.(Error|Fatal|Fail)",
    under_test=r"""\btesting\.Testing\(|"testing"|"-?test\.\w*"|"\.test"|_test\.go|runtime\.Callers?\(""",
    spliced=_kinds("statement_list"),
    test_call=r"\w+\.Run\(",
    message_call=r"[tb]\.(Error|Fatal|Log)f?\(",
)
RUST = Language(
    grammar="rust",
    functions=_kinds("function_item"),
    blocks=_kinds("block"),
    strings=_kinds("string_literal raw_string_literal"),
    lists=_kinds("array_expression token_tree"),
    imports=_kinds("use_declaration extern_crate_declaration"),
    bindings={"let_declaration": "pattern", "for_expression": "pattern", "const_item": "name"},
    assertion=r"(debug_)?assert\w*!",
    under_test=r"cfg!\([^)]*\btest\b|cfg\(not\(test\)|NEXTEST",
    containers=_kinds("mod_item impl_item trait_item"),
    decorators=_kinds("attribute_item"),
    inline_tests=r"#\[(cfg\((all\()?test\b|(\w+::)?(rs)?test\b)",
)
JAVA = Language(
    grammar="java",
    functions=_kinds("method_declaration constructor_declaration compact_constructor_declaration"),
    blocks=_kinds("block constructor_body"),
    strings=_kinds("string_literal"),
    lists=_kinds("array_initializer element_value_array_initializer"),
    imports=_kinds("import_declaration package_declaration"),
    bindings={"variable_declarator": "name", "enhanced_for_statement": "name"},
    assertion=r"(\w+\.)?(assert|verify)\w*[ (]",
    under_test=r"\b(junit|testng|surefire)\b|org\.gradle\.test|getStackTrace\(|StackWalker",
    containers=_kinds("class_declaration enum_declaration record_declaration interface_declaration"),
    decorators=_kinds("marker_annotation annotation"),
    annotations=_kinds("final public protected private throws"),
    spliced=_kinds("modifiers"),
    list_call=r"(Stream|List|Set)\.of\(|Arrays\.asList\(",
)

_BY_EXTENSION = {
    ".py": PYTHON,
    **dict.fromkeys((".js", ".jsx", ".mjs", ".cjs"), JAVASCRIPT),
    **dict.fromkeys((".ts", ".mts", ".cts"), TYPESCRIPT),
    ".tsx": TYPESCRIPT._replace(grammar="tsx"),
    ".go": GO,
    ".rs": RUST,
    ".java": JAVA,
}
WITH_INLINE_TESTS = [f"**/*{suffix}" for suffix, known in _BY_EXTENSION.items() if known.inline_tests]
# Code that is not parsed, which must not be taken for data.
_OTHER_CODE = _kinds(
    ".c .h .cc .cpp .cxx .hpp .m .mm .cs .fs .swift .kt .scala .groovy .clj .dart .zig .nim .rb .php .pl .pm "
    ".lua .r .jl .ex .exs .erl .hs .ml .pyx .vue .svelte .astro .coffee .sh .bash .bats .ps1 .sol"
)


def language_of(path: str) -> Language | None:
    return _BY_EXTENSION.get(PurePosixPath(path).suffix)


def is_code(path: str) -> bool:
    return language_of(path) is not None or PurePosixPath(path).suffix.lower() in _OTHER_CODE
