"""What every kind of check is given, and what it gives back."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from types import MappingProxyType
from typing import Any, ClassVar, Literal, NamedTuple

from receipt_checker.evidence.sources import Artifact, Sources
from receipt_checker.findings import Findings, Outcome
from receipt_checker.formats.document import Document
from receipt_checker.formats.locations import Location
from receipt_checker.tables.columns import Columns

# In a default criterion, this stands for the path of the input that the check reads.
INPUT_PATH = "<input>"

TEXT: dict[str, Any] = {"type": "string", "minLength": 1}
LOCATION: dict[str, Any] = {"type": "string", "description": "A singular JSONPath, such as $.rows."}
PATH: dict[str, Any] = {"$ref": "#/$defs/path"}
PATHS: dict[str, Any] = {"type": "array", "items": PATH}


class Needs(NamedTuple):
    """What a check reads, as far as its options tell.

    `inputs` maps each input to the columns looked for in it. `files` are patterns on the base.
    """

    reads: Literal["data", "text", "bytes"] = "data"
    locations: tuple[Location, ...] = ()
    tables: Mapping[Location, Columns] = MappingProxyType({})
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

    def bound_files(self, sources: Sources, artifacts: Sequence[str]) -> Iterable[str]:
        """The base's files, other than inputs, whose digests a receipt binds."""
        return ()

    def prepare(self, sources: Sources) -> object:
        """Load what is trusted, or raise CannotCheck, whatever state the artifact is in."""
        return None

    @abstractmethod
    def run(self, artifacts: Sequence[Artifact], sources: Sources) -> Outcome: ...


class DocumentCheck(Check):
    """A check that looks at one parsed file at a time."""

    passed: str

    @abstractmethod
    def inspect(self, document: Document, sources: Sources) -> Findings: ...

    def run(self, artifacts: Sequence[Artifact], sources: Sources) -> Outcome:
        merged = Findings()
        for artifact in artifacts:
            assert artifact.document is not None
            found = self.inspect(artifact.document, sources)
            merged.omitted += found.omitted
            for finding in found.shown:
                merged.add(replace(finding, path=artifact.path))
        return merged.outcome(self.passed)
