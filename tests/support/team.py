"""A team's way of working: requests that CI judges, and that are then merged into main."""

from tests.support.clone import Clone


class Team:
    """One repository, with no remote. Its base is the local main."""

    def __init__(self, folder, files):
        self.clone = Clone.init(folder / "team")
        self.clone.sneak(files, message="Add the tasks")

    def propose(self, name, files, *stage_options, message="Work"):
        """Open a request, with the receipts that the commit hook would add. Returns CI's answer."""
        self.clone.git("switch", "--force-create", name, "main")
        self.clone.stage(files)
        self.clone.cli("stage", *stage_options)
        self.clone.sneak(message=message)
        return self.ci(name)

    def ci(self, revision="main"):
        return self.clone.ask("check", "--commit", revision)

    def merge(self, name, squash=True):
        """Whether it merged without a conflict."""
        self.clone.git("switch", "main")
        message = self.clone.git("log", "--format=%B", f"main..{name}") or name
        if self.clone.attempt("merge", "--no-commit", "--squash" if squash else "--no-ff", name).status:
            self.clone.git("reset", "--hard")
            return False
        self.clone.sneak(message=message)
        return True

    def ship(self, files, *stage_options, message="Work"):
        """A request that has to be accepted, and has to leave main green."""
        answer = self.propose("request", files, *stage_options, message=message)
        assert answer.status == 0, answer.text
        assert self.merge("request")
        self.assert_green()
        return answer

    def force(self, files):
        """Straight onto main, past every gate."""
        self.clone.git("switch", "main")
        self.clone.sneak(files)

    def assert_green(self):
        for answer in (self.ci(), self.clone.ask("check", "--all")):
            assert answer.status == 0, answer.text

    def states(self):
        return {task["task"]: task["state"] for task in self.clone.ask("status").json["tasks"]}
