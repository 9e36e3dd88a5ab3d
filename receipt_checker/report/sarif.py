"""SARIF 2.1.0, for code scanning."""

import os
import re
from typing import Any
from urllib.parse import quote

from receipt_checker.globs import RULES_DIR
from receipt_checker.report import safe, words
from receipt_checker.results import Report
from receipt_checker.version import __version__

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"


def render(report: Report) -> str:
    results = [
        _result(item.code, "warning", item.sentence, item.path, None) for item in words.notices(report)
    ]
    for result in report.results:
        for finding, blocks in words.all_findings(result):
            text = " ".join([finding.message, *(f"({part})" for part in words.context(result))])
            path = finding.path or result.artifact
            results.append(_result(finding.code, "error" if blocks else "warning", text, path, finding.line))
    codes = sorted({result["ruleId"] for result in results})
    rules = [{"id": code, "shortDescription": {"text": code.replace("_", " ")}} for code in codes]
    levelled = [
        *(("error", text) for text in report.errors),
        *(("note", text) for text in words.remarks(report)),
    ]
    notifications = [{"level": level, "message": _message(text)} for level, text in levelled]
    run = {
        "tool": {"driver": {"name": "receipt-checker", "version": __version__, "rules": rules}},
        "invocations": [
            {"executionSuccessful": not report.errors, "toolExecutionNotifications": notifications}
        ],
        "results": results,
    }
    return safe.json_text({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]})


def _result(code: str, level: str, text: str, path: str | None, line: int | None) -> dict[str, Any]:
    # Code scanning drops a result that has no location.
    artifact = {"uri": quote(os.fsencode(path or RULES_DIR + "tasks")), "uriBaseId": "%SRCROOT%"}
    location = {"physicalLocation": {"artifactLocation": artifact, "region": {"startLine": line or 1}}}
    return {"ruleId": code, "level": level, "message": _message(text), "locations": [location]}


def _message(text: str) -> dict[str, str]:
    """Even a plain SARIF message turns [text](target) into a link."""
    text = "\n".join(safe.lines(text))
    return {"text": re.sub(r"[\\\[\]]", r"\\\g<0>", text) if "](" in text else text}
