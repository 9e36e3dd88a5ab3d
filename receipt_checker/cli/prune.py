"""Remove the receipts that are superseded or belong to nothing, and stage that."""

import argparse
import os
from pathlib import Path

from receipt_checker.actions.prune import prune
from receipt_checker.cli import here, output
from receipt_checker.trust.base import for_checkout

EXAMPLES = ("prune",)


def configure(parser: argparse.ArgumentParser) -> None:
    output.add_base(parser)
    output.add_format(parser, output.TEXT_OR_JSON)


def run(args: argparse.Namespace) -> int:
    with here.store() as store:
        removed = prune(for_checkout(store, args.base))
    if args.format == "json":
        output.print_json({"removed": removed})
    else:
        output.say([_removal(store.repo.root, path) for path in removed] or ["Nothing to prune."])
    return 0


def _removal(root: Path, path: str) -> str:
    is_kept = os.path.lexists(root / path)
    return f"Removed {path}{' from the index. Its copy on disk is kept.' if is_kept else ''}"
