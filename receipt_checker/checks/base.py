"""What every kind of check is given, and what it gives back."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple

from receipt_checker.files import File
from receipt_checker.formats.document import Document
from receipt_checker.formats.locations import Location
from receipt_checker.limits import MAX_FINDINGS
from receipt_checker.results import Finding, Verdict
from receipt_checker.values import count

if TYPE_CHECKING:
    from receipt_checker.checks.columns import Columns
    from receipt_checker.checks.sources import Sources

# In a default criterion, this stands for the path of the input that the check reads.
INPUT_PATH = "<input>"

TEXT: dict[str, Any] = {"type": "string", "minLength": 1}
LOCATION: dict[str, Any] = {"type": "string", "description": "A singular JSONPath, such as $.rows."}
PATH: dict[str, Any] = {"$ref": "#/$defs/path"}
PATHS: dict[str, Any] = {"type": "array", "items": PATH}


class Artifact(NamedTuple):
    """`document` is None where no check needs the file parsed."""

    path: str
    file: File
    sha256: str
    document: Document | None


class Findings:
    """Keeps the first findings and counts the rest. No reason code is lost to the limit."""

    def __init__(self) -> None:
        self.shown: list[Finding] = []
        self.omitted = 0
        self._codes: set[str] = set()

    def wants(self, code: str) -> bool:
        """Whether to build the next finding. If not, it has been counted."""
        if len(self.shown) < MAX_FINDINGS or code not in self._codes:
            return True
        self.omitted += 1
        return False

    def add(self, finding: Finding) -> None:
        if self.wants(finding.code):
            self.shown.append(finding)
            self._codes.add(finding.code)

    def outcome(self, passed: str) -> "Outcome":
        if not self.shown:
            return Outcome(Verdict.PASS, passed)
        more = len(self.shown) + self.omitted - 1
        reason = self.shown[0].message + (f" (and {count(more, 'more finding')})" if more else "")
        return Outcome(Verdict.FAIL, reason, tuple(self.shown), self.omitted)


class Outcome(NamedTuple):
    """A passing `reason` goes into receipts, so it must be the same on every machine."""

    verdict: Verdict
    reason: str
    findings: tuple[Finding, ...] = ()
    omitted: int = 0
    confirmed_by: tuple[str, ...] = ()

    @classmethod
    def unknown(cls, code: str, message: str) -> "Outcome":
        return cls(Verdict.UNKNOWN, message, (Finding(code, message),))


class Needs(NamedTuple):
    """What a check reads, as far as its options tell.

    `inputs` maps each input to the columns looked for in it. `files` are patterns on the base.
    """

    reads: Literal["data", "text", "bytes"] = "data"
    locations: tuple[Location, ...] = ()
    tables: Mapping[Location, "Columns"] = MappingProxyType({})
    names: frozenset[str] = frozenset()
    inputs: Mapping[str, frozenset[str]] = MappingProxyType({})
    files: tuple[str, ...] = ()
    query: str | None = None


class Check(ABC):
    """A kind of check. It is built from options that satisfy OPTIONS, and raises ValueError if they clash."""

    OPTIONS: ClassVar[dict[str, Any]]
    runs_code: ClassVar[bool] = False

    criterion: str
    evidence: str
    needs: Needs

    @abstractmethod
    def __init__(self, check_id: str, options: dict[str, Any]) -> None: ...

    def bound_files(self, sources: "Sources", artifacts: Sequence[str]) -> Iterable[str]:
        """The base's files, other than inputs, whose digests a receipt binds."""
        return ()

    def prepare(self, sources: "Sources") -> object:
        """Load what is trusted, or raise CannotCheck, whatever state the artifact is in."""
        return None

    @abstractmethod
    def run(self, artifacts: Sequence[Artifact], sources: "Sources") -> Outcome: ...


class DocumentCheck(Check):
    """A check that looks at one parsed file at a time."""

    passed: str

    @abstractmethod
    def inspect(self, document: Document, sources: "Sources") -> Findings: ...

    def run(self, artifacts: Sequence[Artifact], sources: "Sources") -> Outcome:
        merged = Findings()
        for artifact in artifacts:
            assert artifact.document is not None
            found = self.inspect(artifact.document, sources)
            merged.omitted += found.omitted
            for finding in found.shown:
                merged.add(replace(finding, path=artifact.path))
        return merged.outcome(self.passed)
