"""Removing receipts that nothing relies on any more."""

from receipt_checker.engine import guards
from receipt_checker.errors import CannotCheck
from receipt_checker.gates.audit import audit_index
from receipt_checker.git import staging
from receipt_checker.git.worktree import on_disk
from receipt_checker.limits import MAX_OWN_FILE
from receipt_checker.receipts.names import parse_name
from receipt_checker.receipts.store import ReceiptStore
from receipt_checker.trust.boundary import Trust


def prune(trust: Trust) -> list[str]:
    """Stage the removal of superseded and orphaned receipts, and return their paths.

    An artifact with no valid receipt keeps its old ones. A confirmation cannot be made again here,
    so it goes only when its artifact has.
    """
    report, _ = audit_index(trust)
    if report.errors:
        raise CannotCheck("\n".join(report.errors))
    index = trust.store.index
    held = ReceiptStore(index)
    doomed: set[str] = set()
    current = {result.receipt for result in report.results if result.receipt}
    for slot in filter(None, map(parse_name, current)):
        doomed.update(set(held.names(slot)) - current)
    for slot, paths in held.slots.items():
        gone = slot.artifact is not None and slot.artifact not in index.entries
        if gone or not guards.is_known(trust, slot, index):
            doomed.update(paths)
    if doomed:
        # A copy on disk that differs from the staged one is someone's work.
        edited = on_disk(trust.store, doomed.__contains__, MAX_OWN_FILE).differing(index)
        # So is a confirmation that no commit holds. It stays on disk or, if it is not there, in the index.
        precious = {path for path in doomed if path.endswith(".dsse") and path in trust.store.staged}
        doomed -= precious & edited
        staging.remove(trust.store.repo, doomed, from_disk=doomed - edited - precious)
    return sorted(doomed)
