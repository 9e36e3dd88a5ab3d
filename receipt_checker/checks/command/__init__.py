"""`command`: a program from the base accepts the artifact. It runs delivered code with no sandbox."""

from collections.abc import Iterable, Sequence
from typing import Any, ClassVar

from receipt_checker import globs
from receipt_checker.errors import BadData
from receipt_checker.evidence.check import PATHS, Check, Needs
from receipt_checker.evidence.sources import Artifact, Sources
from receipt_checker.files import File, Obstacle
from receipt_checker.findings import Outcome

_DEFAULT_TIMEOUT = 60


class Command(Check):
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

    def __init__(self, check_id: str, options: dict[str, Any]) -> None:
        self.argv: list[str] = options["run"]
        self.patterns: tuple[str, ...] = tuple(options.get("files", ()))
        self.timeout = float(options.get("timeout", _DEFAULT_TIMEOUT))
        self.evidence = " ".join(self.argv)
        self.criterion = f"{self.evidence} succeeds"
        self.needs = Needs(reads="bytes", files=self.patterns)

    def prepare(self, sources: Sources) -> list[str]:
        return sources.once(self, lambda: self._select(sources))

    def bound_files(self, sources: Sources, artifacts: Sequence[str]) -> Iterable[str]:
        for path in artifacts:
            self._refuse_overlap(path, sources)
        delivered = set(artifacts)
        return [path for path in self.prepare(sources) if path not in delivered]

    def run(self, artifacts: Sequence[Artifact], sources: Sources) -> Outcome:
        from receipt_checker.checks.command import names, verifier

        paths = [artifact.path for artifact in artifacts]
        files: dict[str, File] = {path: sources.file(path) for path in self.bound_files(sources, paths)}
        files |= {artifact.path: artifact.file for artifact in artifacts}
        try:
            names.refuse_misleading(paths, files, self.argv)
            findings = verifier.run(names.arguments(self.argv, paths), files, paths, self.timeout)
        except BadData as error:
            return Outcome.failed(verifier.FAILED, error.message)
        except verifier.NotStarted as error:
            return Outcome.unknown("command_not_run", f"{self.argv[0]} could not be started: {error}")
        return findings.outcome("the command exited with status 0")

    def _select(self, sources: Sources) -> list[str]:
        selected: set[str] = set()
        for pattern in self.patterns:
            if not globs.is_glob(pattern):
                if not sources.claim(pattern) or sources.base.get(pattern) is not None:
                    sources.file(pattern)
                    selected.add(pattern)
                continue
            found = [path for path in sources.base.paths() if globs.matches(pattern, path)]
            selected.update(path for path in found if not isinstance(sources.base.get(path), Obstacle))
        return sorted(selected)

    def _refuse_overlap(self, path: str, sources: Sources) -> None:
        """A delivered file replaces the base's. That must not happen to one singled out as trusted."""
        claims = sources.claim(path) or [path]
        for pattern in self.patterns:
            if globs.matches(pattern, path) and not any(globs.covers(pattern, claim) for claim in claims):
                raise sources.broken(
                    f"{path} is both an artifact and one of the command's trusted files ({pattern}), "
                    "so a change could replace it; the task needs an exclude for it or, if it is meant to be "
                    f"replaced, {claims[0]} among the files in place of {pattern}"
                )
