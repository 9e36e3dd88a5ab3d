"""Each coding agent's stop hook: where it is configured, and how it is answered."""

from typing import Any, NamedTuple

TIMEOUT_SECONDS = 600


class Agent(NamedTuple):
    """`decision` is the word that sends it back to work. Cursor has none, and a flatter layout."""

    settings: str
    event: str
    decision: str | None
    ticks_per_second: int = 1

    def entry(self, command: str) -> dict[str, Any]:
        if self.decision is None:
            return {"command": command, "loop_limit": 10}
        return {
            "hooks": [
                {"type": "command", "command": command, "timeout": TIMEOUT_SECONDS * self.ticks_per_second}
            ]
        }

    def send_back(self, reason: str) -> dict[str, str]:
        return (
            {"decision": self.decision, "reason": reason} if self.decision else {"followup_message": reason}
        )

    def tell_user(self, message: str) -> dict[str, str]:
        return {"systemMessage" if self.decision else "user_message": message} if message else {}


AGENTS = {
    "claude": Agent(".claude/settings.json", "Stop", "block"),
    "codex": Agent(".codex/hooks.json", "Stop", "block"),
    "gemini": Agent(".gemini/settings.json", "AfterAgent", "deny", ticks_per_second=1000),
    "cursor": Agent(".cursor/hooks.json", "stop", None),
}
