"""GitHub Actions annotations."""

from receipt_checker.report import safe, words
from receipt_checker.results import Report


def render(report: Report) -> str:
    commands = [_command("warning", item.sentence, item.code, item.path) for item in words.notices(report)]
    for result in report.results:
        for finding, blocks in words.all_findings(result):
            title = ", ".join([finding.code, *words.context(result)])
            level = "error" if blocks else "warning"
            commands.append(
                _command(level, finding.message, title, finding.path or result.artifact, finding.line)
            )
    commands += (_command("error", error, "could not check") for error in report.errors)
    commands += (_command("notice", note, "receipt-checker") for note in words.remarks(report))
    return "\n".join([*commands, f"{words.headline(report)}: {words.tally(report)}.\n"])


def _command(level: str, message: str, title: str, path: str | None = None, line: int | None = None) -> str:
    properties = {"file": path, "line": line, "title": title}
    listed = ",".join(f"{name}={_property(value)}" for name, value in properties.items() if value)
    return f"::{level} {listed}::{'%0A'.join(text.replace('%', '%25') for text in safe.lines(message))}"


def _property(value: object) -> str:
    return safe.line(value).replace("%", "%25").replace(":", "%3A").replace(",", "%2C")
