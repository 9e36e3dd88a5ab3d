"""`make bench`: prints the tables of docs/performance.md. Name sections to run only those."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import hostile
import workloads
from measure import Job, medians

CHECK = ["receipt-checker", "check"]
COMMIT = ["git", "commit", "--message=Work"]


def built(build, *arguments, **options):
    folder = Path(tempfile.mkdtemp())
    return folder, build(folder, *arguments, **options)


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def header(*cells):
    print()
    row(*cells)
    print("|---" * len(cells) + "|")


def verdict(met):
    return "met" if met else "MISSED"


def schema():
    header("Work", "check-jsonschema", "receipt-checker", "Faster by", "Target")
    for label, rows, files, runs, target in (
        ("one report of 3 rows", 3, 1, 41, 1.7),
        ("1,000 small reports", 3, 1000, 31, 1.5),
        ("100,000 rows", 100_000, 1, 11, 6),
        ("1,000,000 rows", 1_000_000, 1, 3, 6),
    ):
        folder, paths = built(workloads.reports, rows, files)
        rival = Job(folder, ["check-jsonschema", "--schemafile", "schema.json", *paths])
        theirs, ours = medians([rival, Job(folder, CHECK)], runs)
        ratio = theirs.seconds / ours.seconds
        goal = f"{target}x" + " in 800 MiB" * (rows == 1_000_000)
        row(
            label,
            theirs,
            ours,
            f"{ratio:.2f}x",
            f"{goal}: {verdict(ratio >= target and ours.mebibytes <= 800)}",
        )


def committing(folder):
    subprocess.run(["receipt-checker", "install"], cwd=folder, check=True, capture_output=True)

    def undo():
        workloads.git(folder, "reset", "--soft", "HEAD~")
        if (folder / ".receipts").exists():
            workloads.git(folder, "rm", "-rf", ".receipts")

    return Job(folder, COMMIT, reset=undo)


def unrelated():
    header(
        "A commit that touches no artifact",
        "1 task, 10 files",
        "1,000 tasks, 100,000 files",
        "Ratio",
        "Target",
    )
    folders = [built(workloads.unrelated_change, *size)[0] for size in ((1, 10), (1000, 100_000))]
    hook = ["receipt-checker", "hook", "pre-commit"]

    def cold(folder):
        return Job(folder, hook, reset=lambda: shutil.rmtree(folder / ".git/receipt-checker"))

    for label, job, has_target in (
        ("the pre-commit hook", lambda folder: Job(folder, hook), True),
        ("the whole `git commit`", committing, True),
        ("the hook, once after the tasks change", cold, False),
        ("`check`", lambda folder: Job(folder, CHECK), True),
    ):
        small, large = medians([job(folder) for folder in folders], 9)
        ratio = large.seconds / small.seconds
        row(label, small, large, f"{ratio:.2f}x", f"2x: {verdict(ratio <= 2)}" if has_target else "none")


def scaling():
    header("Ten times the work", "Before", "After", "Ratio", "Target")
    tip = [*CHECK, "--commit", "HEAD"]
    for label, build, size, command, status in (
        ("100,000 rows", lambda repo, n: workloads.reports(repo, n), 100_000, CHECK, 0),
        (
            "100,000 rows, all wrong",
            lambda repo, n: workloads.reports(repo, n, wrong=True),
            100_000,
            CHECK,
            1,
        ),
        ("1,000 files", lambda repo, n: workloads.reports(repo, 3, n), 1000, CHECK, 0),
        ("1,000 files, all wrong", lambda repo, n: workloads.reports(repo, 3, n, wrong=True), 1000, CHECK, 1),
        ("1,000 commits", workloads.history, 1000, tip, 0),
    ):
        small, large = medians([Job(built(build, n)[0], command, status) for n in (size, size * 10)], 3)
        ratio = large.seconds / small.seconds
        row(label, small, large, f"{ratio:.1f}x", f"12x: {verdict(ratio <= 12)}")


def others():
    header("Other work", "Cost")
    for label, files in (("1 receipt", 1), ("1,000 receipts", 1000)):
        job = committing(built(workloads.reports, 3, files)[0])
        row(f"`git commit` that writes {label}", *medians([job], 5))
    row(
        "`expect.sql` on 1,000,000 input rows",
        *medians([Job(built(workloads.grouped, 1_000_000)[0], CHECK)], 3),
    )
    folder, _ = built(workloads.unrelated_change, 1000, 100_000)
    workloads.write(folder, {"reports/0/a.json": workloads.report(workloads.stock(3))})
    row("one report among 1,000 tasks and 100,000 files", *medians([Job(folder, CHECK)], 5))
    folder, _ = built(workloads.csv_report, 100_000)
    rival = Job(folder, ["frictionless", "validate", "report.csv", "--schema", "table.json"])
    theirs, ours = medians([rival, Job(folder, CHECK)], 5)
    row("a CSV of 100,000 rows, against a trusted CSV", ours)
    row(
        "frictionless on that CSV, types and key only",
        f"{theirs} ({theirs.seconds / ours.seconds:.1f}x as long)",
    )


def limits():
    header("Past a limit", "Cost", "2 s and 200 MiB")
    for label, (extension, content) in hostile.FILES.items():
        folder, _ = built(workloads.one_file, extension, content())
        if b"[over_limit]" not in subprocess.run(CHECK, cwd=folder, capture_output=True).stdout:
            raise SystemExit(f"{label}: the answer is not over_limit")
        (cost,) = medians([Job(folder, CHECK, status=1)], 3)
        row(label, cost, verdict(cost.seconds <= 2 and cost.mebibytes <= 200))


def main():
    sections = {section.__name__: section for section in (schema, unrelated, scaling, others, limits)}
    with tempfile.TemporaryDirectory(prefix="receipt-checker-bench-") as scratch:
        tempfile.tempdir = scratch
        config = Path(scratch, "gitconfig")
        config.write_text("[user]\nname = Bench\nemail = bench@example.invalid\n[gc]\nauto = 0\n")
        os.environ |= {"GIT_CONFIG_GLOBAL": str(config), "GIT_CONFIG_NOSYSTEM": "1"}
        os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        for name in sys.argv[1:] or sections:
            sections[name]()


if __name__ == "__main__":
    main()
