"""Write a commented task, inferring its checks from a trusted input and a sample of the artifact.

An artifact that is already on disk shows its layout. Its values are used only if --like names it.
"""

import argparse
import re
from pathlib import Path

from receipt_checker import formats
from receipt_checker.authoring.scaffold import SCHEMA_FILE, Brief, gaps, scaffold
from receipt_checker.authoring.workspace import Workspace
from receipt_checker.cli import output
from receipt_checker.cli.init import create
from receipt_checker.cli.schema import schema_text
from receipt_checker.errors import BadData, CannotCheck
from receipt_checker.files import read_file
from receipt_checker.formats.document import Document
from receipt_checker.formats.markdown_format import NoTable
from receipt_checker.formats.options import ReadOptions
from receipt_checker.globs import RULES_DIR
from receipt_checker.tasks.manifest import parse_task
from receipt_checker.tasks.rulebook import manifest_path
from receipt_checker.tasks.schemas import ID

EXAMPLES = (
    "new suite --tests",
    "new products --artifact products.json --input data/products.csv",
    "new inventory --artifact reports/inventory.json --input data/stock.csv --like sample.json",
)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "task", metavar="TASK", nargs="?", help="the new task's id; with --tests, by default tests"
    )
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument("--artifact", metavar="PATH", help="what is to be delivered; may be a glob")
    what.add_argument("--tests", action="store_true", help="hold every change to the project's test suite")
    parser.add_argument("--input", metavar="PATH", help="the trusted file that it has to agree with")
    parser.add_argument(
        "--like", metavar="SAMPLE", help="a right artifact: its layout, and its id and revision"
    )
    parser.add_argument(
        "--pin-rows", action="store_true", help="with no input, expect exactly the sample's rows"
    )
    output.add_format(parser, output.TEXT_OR_JSON)


def run(args: argparse.Namespace) -> int:
    if args.task is None and not args.tests:
        raise CannotCheck("The new task needs an id.", "See: receipt-checker new --help")
    args.task = "tests" if args.task is None else args.task
    if not re.fullmatch(ID, args.task):
        raise CannotCheck(f"{args.task!r} cannot be a task's id.", "Use letters, digits, ., _ and -.")
    if args.tests:
        return _for_tests(args)
    if args.pin_rows and (args.input or not args.like):
        raise CannotCheck(
            "--pin-rows takes the rows from --like, in place of --input.", "Pass --like, and no --input."
        )
    workspace = Workspace.around(Path.cwd())
    path, text = manifest_path(args.task), scaffold(_brief(args, workspace))
    parse_task(path, text.encode(errors="replace"))
    if not create(workspace.files.root / path, text):
        raise CannotCheck(f"{path} exists, and was left as it is.", "Choose another id, or edit that file.")
    create(workspace.files.root / RULES_DIR / SCHEMA_FILE, schema_text("task"))
    step = "Read it, then commit it and its input to the base branch, before the artifact."
    return output.done([f"Wrote {path}", *(f"warning: {gap}" for gap in gaps(text)), step], args.format)


def _for_tests(args: argparse.Namespace) -> int:
    from receipt_checker.authoring.suites import suite_task

    if args.input or args.like or args.pin_rows:
        raise CannotCheck("--tests reads no input and no sample.", "Pass it alone.")
    files, path = Workspace.around(Path.cwd()).files, manifest_path(args.task)
    text, warnings = suite_task(files)
    if not create(files.root / path, text):
        raise CannotCheck(f"{path} exists, and was left as it is.", "Choose another id, or edit that file.")
    step = f"Try it with: receipt-checker verify --manifest {path}    Then commit it to the base branch."
    return output.done([f"Wrote {path}", *(f"warning: {text}" for text in warnings), step], args.format)


def _brief(args: argparse.Namespace, workspace: Workspace) -> Brief:
    shape = (
        _read(args.like, formats.format_of(args.like) or formats.format_of(args.artifact))
        if args.like
        else None
    )
    if shape is None and Path(args.artifact).is_file():
        shape = _read(args.artifact, formats.format_of(args.artifact))
    return Brief(
        task=args.task,
        artifact=workspace.relative(args.artifact),
        input_path=args.input and workspace.relative(args.input),
        input=_read(args.input, formats.format_of(args.input), args.artifact) if args.input else None,
        shape=shape,
        shape_format=formats.format_of(args.like or ""),
        pin_fields=args.like is not None,
        pin_rows=args.pin_rows,
    )


def _read(path: str, name: str | None, artifact: str = "") -> Document:
    """A Markdown input for a Markdown artifact is a page to translate, and not a table."""
    options = ReadOptions(structured=not (name == "markdown" == formats.format_of(artifact)))
    try:
        return formats.read(read_file(Path(path)), name or "text", options)
    except NoTable:
        return _read(path, "text")
    except BadData as error:
        where = f"{path}:{error.line}" if error.line else path
        raise CannotCheck(
            f"{where} is not valid {name or 'text'}: {error}", "Repair it, or write the task by hand."
        ) from error
