"""The implicit `artifact` check: a delivered path is a regular file, within the limits, that parses."""

from collections.abc import Hashable, Iterable, Mapping
from typing import NamedTuple

from receipt_checker import formats
from receipt_checker.core import globs
from receipt_checker.core.errors import BadData, CannotCheck, ContentMissing, MalformedPointer, OverLimit
from receipt_checker.core.files import File, Files, sha256
from receipt_checker.core.limits import Limits
from receipt_checker.core.results import Finding
from receipt_checker.core.trees import Trees
from receipt_checker.formats.document import Document
from receipt_checker.formats.options import ReadOptions
from receipt_checker.inputs.sources import Artifact, Sources
from receipt_checker.tasks.task import Step, Task
from receipt_checker.tasks.views import View

CONTENT_MISSING = "lfs_content_missing"

# How each of a task's views has a file read.
Reading = Mapping[View, ReadOptions]


class Delivery(NamedTuple):
    """What is at a delivered path. It has no `artifact` without bytes, and no `problem` if checks can run."""

    path: str
    artifact: Artifact | None
    problem: Finding | None = None

    @property
    def digest(self) -> str | None:
        """None for a file that could not be read, or that the change deletes."""
        if self.artifact and self.artifact.sha256:
            return self.artifact.sha256
        return None

    @property
    def remarks(self) -> list[str]:
        remarks: list[str] = []
        if self.artifact:
            for document in self.artifact.documents.values():
                remarks += document.remarks
        return remarks


def column_names(steps: Iterable[Step], sources: Sources) -> dict[View, frozenset[str]]:
    """The columns by which each view's table is found, with those that these steps take from an input."""
    names: dict[View, frozenset[str]] = {}
    for step in steps:
        known = names.get(step.view, step.view.options.names)
        names[step.view] = known.union(*step.spelt_out(sources).needs.tables.values())
    return names


def read_options(task: Task, limits: Limits, names: Mapping[View, frozenset[str]]) -> Reading:
    reading = {}
    for view in task.views:
        own_names = names.get(view, view.options.names)
        reading[view] = view.options._replace(max_bytes=limits.max_bytes, names=own_names)
    return reading


def receive(task: Task, path: str, files: Files, limits: Limits, reading: Reading | None = None) -> Delivery:
    try:
        return _receive(task, path, files, limits, reading or read_options(task, limits, {}))
    except MalformedPointer as error:
        return _refused(path, "not_a_file", f"{error.message} {error.advice}")


def _receive(task: Task, path: str, files: Files, limits: Limits, reading: Reading) -> Delivery:
    file = files.get(path)
    if file is None:
        absence = f"no file matches {path}" if globs.is_glob(path) else f"{path} does not exist"
        return _refused(path, "missing_artifact", absence)
    if not isinstance(file, File):
        return _refused(path, "not_a_file", f"{file.description}, but the artifact must be a regular file")
    if file.size > limits.max_bytes:
        return _too_large(path, file, limits)
    try:
        data = file.read()
    except ContentMissing as error:
        problem = Finding(CONTENT_MISSING, f"{error.message} {error.advice}", path=path)
        return Delivery(path, Artifact(path, file, file.sha256(), None), problem)
    digest = sha256(data)
    values = task.values_in(path) or {}
    documents: dict[Hashable, Document] = {}
    for view, options in reading.items():
        if not view.takes_in(path, values):
            continue
        parsed = _parse(task, view, path, data, options)
        if isinstance(parsed, Finding):
            return Delivery(path, Artifact(path, file, digest, None), parsed._replace(at="$", path=path))
        if parsed:
            documents[view] = parsed
    return Delivery(path, Artifact(path, file, digest, None, documents))


def changed_files(trees: Trees, limits: Limits) -> list[Artifact]:
    """All that a change brings, as a confirmation signs for it."""
    artifacts = []
    for path in sorted(trees.paths):
        _, artifact, problem = changed_file(path, trees, limits)
        if artifact is None:
            raise CannotCheck(f"{path} cannot be confirmed: {problem and problem.message}.")
        artifacts.append(artifact)
    return artifacts


def changed_file(path: str, trees: Trees, limits: Limits) -> Delivery:
    """One path of a change that is judged whole. It may be deleted, or be a link."""
    if path in trees.paths:
        file = trees.own.get(path)
    elif path in trees.after.differing(trees.before):
        # The base has renamed a file that the change edits.
        file = trees.after.get(path)
    else:
        problem = Finding("missing_artifact", "the change touches nothing that the task covers")
        return Delivery(path, None, problem)
    if file is None:
        return Delivery(path, Artifact(path, File.of(b""), "", None))
    if file.size > limits.max_bytes and not file.digest:
        return _too_large(path, file, limits)
    return Delivery(path, Artifact(path, file, file.sha256(), None))


def _too_large(path: str, file: File, limits: Limits) -> Delivery:
    return _refused(path, "over_limit", f"it has {file.size:,} bytes, and the limit is {limits.max_bytes:,}")


def format_name(task: Task, path: str) -> str | None:
    return formats.format_of(path, task.format)


def _refused(path: str, code: str, message: str) -> Delivery:
    return Delivery(path, None, Finding(code, message, path=path))


def _reader_name(task: Task, view: View, path: str) -> str | None:
    """The name of the reader for this view of a file, or None if it is not to be parsed."""
    name = format_name(task, path) or formats.packed_as(path, "text")
    form = view.viewpoint.form
    if form == "source":
        return formats.packed_as(path, formats.SOURCE)
    if form == "prose":
        is_page = formats.label(name) == "markdown"
        return formats.packed_as(path, formats.MARKDOWN_PROSE if is_page else formats.PROSE)
    if form == "listed":
        return formats.packed_as(path, formats.LISTED)
    if view.parses or _must_parse_anyway(task, name):
        return name
    return None


def _must_parse_anyway(task: Task, name: str) -> bool:
    """Whether a file has to be valid in the format `name`, though this view's checks need only its bytes."""
    if task.format:
        is_enforced = any(other.parses and not other.viewpoint.form for other in task.views)
        return task.format != "text" and not is_enforced
    # Code and its fixtures are for the task's command to judge, and other checks read a file as they need it.
    is_opaque = name in ("text", "parquet") or name.endswith(formats.GZIP)
    return not (is_opaque or task.runs_code or task.parses)


def _parse(task: Task, view: View, path: str, data: bytes, options: ReadOptions) -> Document | Finding | None:
    name = _reader_name(task, view, path)
    if name is None:
        return None
    if options.structured and format_name(task, path) is None:
        return Finding("invalid_report", "its extension names no format that has data, and nor does the task")
    try:
        document = formats.read(data, name, options)
    except OverLimit as error:
        return Finding("over_limit", error.message, line=error.line)
    except BadData as error:
        label = formats.label(name)
        return Finding(f"invalid_{label}", f"cannot be read as {label}: {error}", line=error.line)
    if view.names_root_member and not document.is_object:
        observed = "array" if isinstance(document.value, list) else "a single value"
        message = f"the root is {observed.replace('array', 'an array')}, but the task needs an object"
        return Finding("invalid_report", message, expected="object", observed=observed, line=1)
    return document
