"""What a change adds, as `review` reads it."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial

from receipt_checker.checks.code.lines import changed_lines
from receipt_checker.core import globs
from receipt_checker.core.trees import Trees
from receipt_checker.syntax.languages import WITH_INLINE_TESTS, is_code
from receipt_checker.syntax.paths import USUAL_TESTS, is_beside_the_product, is_tooling
from receipt_checker.syntax.source import STRING, Source, parsed, span_of


class Added:
    """`new` has each file's new lines by number. `before` and `after` parse a file of a known language."""

    def __init__(self, trees: Trees, tests: Sequence[str], source: Sequence[str], max_bytes: int) -> None:
        self._tests = tests or USUAL_TESTS
        self._source = source
        self.may_hold_tests = [*self._tests, *WITH_INLINE_TESTS]
        self.paths = sorted(trees.after.differing(trees.before))
        self.too_large = [path for path in self.paths if _size(trees, path) > max_bytes]
        self.paths = [path for path in self.paths if path not in self.too_large]
        before, after = trees.before.without(self.too_large), trees.after.without(self.too_large)
        self.trees = trees._replace(before=before, after=after)
        self.lines = changed_lines(self.trees, None, max_bytes)
        self.new = self.lines.new()
        self.before = cache(partial(parsed, before))
        self.after = cache(partial(parsed, after))

    def is_test(self, path: str) -> bool:
        return globs.matches_any(self._tests, path) and not is_tooling(path)

    def is_product(self, path: str) -> bool:
        if not is_code(path) or self.is_test(path) or is_tooling(path):
            return False
        return globs.matches_any(self._source, path) or not is_beside_the_product(path)

    def products(self, parse: Callable[[str], Source | None]) -> list[Source]:
        """The product's files that the change touches, as `before` or as `after` gives them."""
        return list(filter(None, map(parse, filter(self.is_product, self.paths))))

    def without_strings(self, path: str) -> dict[int, str]:
        """The new lines. A string may quote anything, as a test of a linter does."""
        source = self.after(path)
        if source is None:
            return self.new[path]
        strings = [node.span for node in source.root.walk() if node.kind == STRING]
        return self.new_in(path, source.blanked([*strings, *map(span_of, source.docstrings)]))

    def new_in(self, path: str, text: str) -> dict[int, str]:
        """The file's new lines, as this version of its text has them."""
        lines = re.split("[\n\u2028\u2029]", text)
        return {number: line for number, line in enumerate(lines, 1) if number in self.new[path]}

    def unread(self) -> Iterator[str]:
        """A note for each file that was not read in full."""
        for path in self.too_large:
            yield f"{path} is over the size limit, so review did not read it."
        for path in filter(self.is_product, self.new):
            source = self.after(path)
            problem = source.new_error(self.before(path)) if source else "its language is not supported"
            if problem:
                yield f"review may miss a stub or a test's value in {path}, since {problem}."


def _size(trees: Trees, path: str) -> int:
    files = (trees.before.get(path), trees.after.get(path))
    return max(file.size if file else 0 for file in files)
