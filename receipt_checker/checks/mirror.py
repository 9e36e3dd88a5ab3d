"""`mirror`: a translation has the keys of its source, no blanks, and the tokens that must be kept."""

from collections import Counter
from typing import Any, ClassVar

from receipt_checker.evidence.check import INPUT_PATH, TEXT, Coverage, DocumentCheck, Needs
from receipt_checker.evidence.sources import Sources
from receipt_checker.findings import Findings
from receipt_checker.formats.document import Document, line_at
from receipt_checker.formats.locations import Location, leaves, spell
from receipt_checker.patterns import compile_pattern
from receipt_checker.results import Finding
from receipt_checker.values import brief, show


class Mirror(DocumentCheck):
    """A check of a translation against its source."""

    OPTIONS: ClassVar[dict[str, Any]] = {
        "required": ["of"],
        "properties": {
            "of": {**TEXT, "description": "The name of the input that is mirrored."},
            "keep": {
                "type": "array",
                "items": TEXT,
                "description": "RE2 patterns for what must stay as it is.",
            },
        },
    }
    criterion = f"mirrors {INPUT_PATH}"
    evidence = "$"
    passed = "the keys and kept tokens are those of the source"

    def __init__(self, check_id: str, options: dict[str, Any]) -> None:
        self.of = options["of"]
        self.keep = [compile_pattern(pattern, "keep") for pattern in options.get("keep", ())]
        self.needs = Needs(reads="text", inputs={self.of: frozenset()})
        self.coverage = Coverage(tokens=self.tokens)

    def prepare(self, sources: Sources) -> dict[Location, Any]:
        return sources.shared(
            self, sources.input_paths, lambda: _values(sources.document(self.of, structured=False))
        )

    def inspect(self, document: Document, sources: Sources) -> Findings:
        findings = Findings()
        source, values = self.prepare(sources), _values(document)
        for place, original in source.items():
            if place in values:
                self._compare(place, original, values[place], findings)
            elif findings.wants("missing_key"):
                findings.add(
                    Finding("missing_key", f"{spell(place)} is missing", spell(place), brief(original))
                )
        for place, value in values.items():
            if place not in source and findings.wants("extra_key"):
                message = f"{spell(place)} is not in {sources.inputs[self.of].path}"
                findings.add(Finding("extra_key", message, spell(place), observed=brief(value)))
        return findings

    def tokens(self, text: str) -> Counter[str]:
        found = (match.group() for pattern in self.keep for match in pattern.finditer(text))
        return Counter(filter(None, found))

    def _compare(self, place: Location, original: Any, value: Any, findings: Findings) -> None:
        lost = not _has_text(value) if isinstance(original, str) else value in (None, "")
        if lost and (_has_text(original) or not isinstance(original, str | None)):
            message = f"{spell(place)} is {show(value)}, but the source has {show(original)}"
            findings.add(Finding("empty_value", message, spell(place), brief(original), brief(value)))
        elif isinstance(original, str) and isinstance(value, str):
            wanted, seen = self.tokens(original), self.tokens(value)
            if wanted != seen and findings.wants("wrong_tokens"):
                findings.add(_wrong_tokens(place, value, wanted - seen, seen - wanted))


def _wrong_tokens(place: Location, text: str, lost: Counter[str], added: Counter[str]) -> Finding:
    expected, observed = list(lost.elements()), list(added.elements())
    parts = [f"{verb} {show(tokens)}" for verb, tokens in (("lacks", expected), ("adds", observed)) if tokens]
    line = line_at(text, max(text.find(observed[0]), 0)) if observed and not place else None
    message = f"{spell(place) if place else 'the text'} {' and '.join(parts)}"
    return Finding("wrong_tokens", message, spell(place), brief(expected), brief(observed), line=line)


def _has_text(value: Any) -> bool:
    # Zero-width characters show as nothing, but are not white space to str.strip.
    return isinstance(value, str) and bool("".join(value.split()).strip("\u200b\u200c\u200d\u2060\ufeff"))


def _values(document: Document) -> dict[Location, Any]:
    return {(): document.text} if document.text is not None else dict(leaves(document.value))
