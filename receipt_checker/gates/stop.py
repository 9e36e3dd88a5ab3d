"""The stop gate: all that an agent's branch and work tree have changed, and the tasks that it was given."""

from collections.abc import Sequence

from receipt_checker.engine.agent_marks import changed_by_agents
from receipt_checker.engine.change import forks_of
from receipt_checker.engine.evaluation import Receipts
from receipt_checker.engine.review import review
from receipt_checker.engine.selection import Scope
from receipt_checker.engine.work_tree import disk_change
from receipt_checker.git import history
from receipt_checker.receipts import checkpoints
from receipt_checker.results import Report
from receipt_checker.trust.boundary import Trust


def check_work(trust: Trust, assigned: Sequence[str]) -> Report:
    repo = trust.store.repo
    forks_of(trust, repo.head)
    change = disk_change(trust, assigned, every_file=True)
    commits = history.commits(repo, [repo.head], trust.base.commit) if repo.head and trust.base else []
    change = change._replace(by_agent={*change.uncommitted, *changed_by_agents(trust, commits)})
    report, judged = review(trust, change, Scope.TOUCHED, Receipts.IGNORE)
    checkpoints.record(repo.state_dir, judged, "agent-stop", whole=assigned)
    return report
