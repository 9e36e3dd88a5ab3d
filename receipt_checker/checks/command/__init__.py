"""`command`: a program from the base accepts the artifact. It runs delivered code with no sandbox."""

from collections.abc import Iterable, Sequence
from typing import Any, ClassVar

from receipt_checker.errors import BadData
from receipt_checker.evidence.check import PATHS, Check, Coverage, Needs, Read, Role
from receipt_checker.evidence.sources import Artifact, Sources
from receipt_checker.files import File
from receipt_checker.findings import Outcome

_DEFAULT_TIMEOUT = 60


class Command(Check):
    """A check by a program's exit status and report."""

    OPTIONS: ClassVar[dict[str, Any]] = {
        "required": ["run"],
        "properties": {
            "run": {
                "description": "The program and its arguments. {artifact} stands for the delivered paths.",
                "type": "array",
                "minItems": 1,
                "items": {"type": "string", "pattern": "^[^\\x00]*$"},
            },
            "files": {**PATHS, "description": "The base's files to put beside the artifact."},
            "timeout": {"type": "number", "exclusiveMinimum": 0, "maximum": 86400, "description": "Seconds."},
        },
    }
    runs_code = True
    coverage = Coverage(own_truth=True)

    def __init__(self, check_id: str, options: dict[str, Any]) -> None:
        self.argv: list[str] = options["run"]
        self.patterns: tuple[str, ...] = tuple(options.get("files", ()))
        self.timeout = float(options.get("timeout", _DEFAULT_TIMEOUT))
        self.evidence = " ".join(self.argv)
        self.criterion = f"{self.evidence} succeeds"
        self.needs = Needs(reads="bytes")

    def reads(self, sources: Sources) -> Iterable[Read]:
        return [Read(sources.fill(pattern), Role.SUPPORT) for pattern in self.patterns]

    def prepare(self, sources: Sources) -> set[str]:
        return {path for pattern in self.patterns for path in sources.matching(sources.fill(pattern))}

    def run(self, artifacts: Sequence[Artifact], sources: Sources) -> Outcome:
        from receipt_checker.checks.command import names, verifier

        paths = [artifact.path for artifact in artifacts]
        files: dict[str, File] = {
            path: sources.file(path) for path in self.prepare(sources).difference(paths)
        }
        files |= {artifact.path: artifact.file for artifact in artifacts}
        try:
            argv = names.filled(self.argv, sources.params)
            names.refuse_misleading(paths, files, argv)
            findings = verifier.run(names.arguments(argv, paths), files, paths, self.timeout)
        except BadData as error:
            return Outcome.failed(verifier.FAILED, error.message)
        except verifier.NotStarted as error:
            return Outcome.unknown("command_not_run", f"{self.argv[0]} could not be started: {error}")
        return findings.outcome("the command exited with status 0")
