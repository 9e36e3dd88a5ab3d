"""What every kind of check is given, and what it gives back."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import Enum, auto
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple

from receipt_checker.core.errors import OverLimit
from receipt_checker.core.findings import Findings, Outcome
from receipt_checker.core.option_types import PATH
from receipt_checker.core.results import Finding
from receipt_checker.formats.document import Document
from receipt_checker.formats.locations import Location
from receipt_checker.inputs.sources import Artifact, Sources
from receipt_checker.tables.columns import COPY, Columns
from receipt_checker.tables.gathering import INVALID_ROWS

if TYPE_CHECKING:
    from receipt_checker.run.program import Program

# In a default criterion, this stands for the path of the input that the check reads.
INPUT_PATH = "<input>"
# The option of every check that has questions for a person.
SIGNERS = {**PATH, "description": "An allowed-signers file on the base: who may answer, besides `reviewers`."}

Form = Literal["source", "prose", "listed"]


class Role(Enum):
    """Why a file is read."""

    INPUT = auto()
    SCHEMA = auto()
    SUPPORT = auto()  # It is put beside the artifact, for a program.
    SIGNERS = auto()
    SEALED = auto()
    EARLIER = auto()  # The base's version of the artifact, which need not exist.


class Read(NamedTuple):
    """A file that a task reads, or a pattern for several."""

    pattern: str
    role: Role
    from_change: bool = False


class Needs(NamedTuple):
    """What a check looks at, as far as its options tell. `inputs` maps each to the columns wanted of it.

    `form` takes the file otherwise than by its format: as its characters, as the words shown, or unread.
    """

    reads: Literal["data", "text", "bytes"] = "data"
    locations: tuple[Location, ...] = ()
    tables: Mapping[Location, Columns] = MappingProxyType({})
    # Whether it compares the artifact with the base's version.
    earlier: bool = False
    names: frozenset[str] = frozenset()
    inputs: Mapping[str, frozenset[str]] = MappingProxyType({})
    query: str | None = None
    form: Form | None = None


class RowRule(NamedTuple):
    """The rows that a check looks at, and whether it expects some. With no `columns`, all are copies."""

    at: Location
    columns: Columns
    key: Sequence[str]
    expected: bool
    ordered: bool = False
    refuses_extra_columns: bool = False

    def reads(self, name: str) -> bool:
        return not self.columns or name in self.columns

    def copies(self, name: str) -> bool:
        return not self.columns or (name in self.columns and self.columns[name].type == COPY)


class Sum(NamedTuple):
    """A total that a check holds to a column."""

    rows: Location
    column: str
    equals: Location


class Habit(NamedTuple):
    """A token that a translation adds or leaves out at these keys. With none, it has no plural forms."""

    keys: str
    token: str = ""


class Mirrored(NamedTuple):
    """The messages that a check holds to the input named `of`. `at` may hold parameters."""

    of: str
    at: Location
    tokens: Callable[[str], Iterable[str]]
    habits: Callable[[Document, Sources], Iterable[Habit]]


class Coverage(NamedTuple):
    """What a check verifies, for `lint` and `probe`. With `own_truth`, it needs no input to do so."""

    own_truth: bool = False
    pins_fields: bool = False
    rows: RowRule | None = None
    # The figures of a `values` check, in the object at its location.
    figures: RowRule | None = None
    total: Sum | None = None
    mirror: Mirrored | None = None
    # Globs for a project's tests, and for its code.
    tests: Sequence[str] = ()
    source: Sequence[str] = ()


class Check(ABC):
    """A kind of check. It is built from options that satisfy OPTIONS, and raises ValueError if they clash."""

    OPTIONS: ClassVar[dict[str, Any]]
    QUERY_OPTION: ClassVar[Location] = ()
    runs_code: ClassVar[bool] = False
    # The values of a task's `judge` that it goes with.
    judges: ClassVar[tuple[str, ...]] = ("artifact",)

    criterion: str
    evidence: str
    needs: Needs
    coverage = Coverage()
    # The allowed-signers file, for a check that a signature can settle.
    signers: str | None = None
    # The paths that it keeps a change from editing.
    guards: Sequence[str] = ()
    # The programs that it runs.
    programs: Sequence["Program"] = ()

    @abstractmethod
    def __init__(self, check_id: str, options: dict[str, Any]) -> None: ...

    def meet(self, checks: Sequence["Check"]) -> None:
        """Take what it needs from the task's other checks. Raises ValueError if one is lacking."""
        return

    def reads(self, sources: Sources) -> Iterable[Read]:
        """The base's files that it reads, other than inputs. This never fails."""
        return [Read(self.signers, Role.SIGNERS)] if self.signers else []

    def inputs_used(self, sources: Sources) -> Iterable[str]:
        return self.needs.inputs

    def advice(self, task: Sequence[Coverage], unknown_allowed: bool) -> Iterable[str]:
        """Warnings for `lint`, given what all of the task's checks cover."""
        return ()

    def brief(self) -> Iterable[str]:
        """What `show` tells an agent besides the criterion and the columns. Never an expected value."""
        return ()

    def prepare(self, sources: Sources) -> object:
        """Load what is trusted, or raise CannotCheck, whatever state the artifact is in."""
        return sources.file(self.signers).read() if self.signers else None

    def spelt_out(self, sources: Sources) -> "Check":
        """The same check, declaring what it would otherwise take from an input. It has been prepared."""
        return self

    def rehearse(self, document: Document | None, sources: Sources) -> None:
        """Raise CannotCheck for what would show only once the check runs. It runs no program."""
        return

    def blame_input(self, others: Sequence["Check"], artifacts: Sequence[Artifact], sources: Sources) -> None:
        """It has failed. Raise CannotCheck if that is for what one of the `others` asks of the same files."""
        return

    def no_longer_blocks(self, sources: Sources) -> None:
        """The questions that it has just asked are answered, or may wait for review."""
        return

    def foresee(self, path: str, name: str, data: bytes, sources: Sources) -> str | None:
        """For `probe`: the code that it fails with once a file has these bytes, if a shortcut shows that.

        `name` is that of the function which they damage, or is empty.
        """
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
            try:
                found = self.inspect(artifact.document, sources)
            except OverLimit as error:
                found = Findings([Finding("over_limit", error.message)])
            merged.omitted += found.omitted
            for finding in found.shown:
                merged.add(finding._replace(path=artifact.path))
        outcome = merged.outcome(self.passed)
        for finding in merged.shown:
            if finding.code in (INVALID_ROWS, "over_limit"):
                return outcome._replace(ends_run=True)
        return outcome
