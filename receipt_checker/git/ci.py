"""What GitHub Actions and GitLab CI say about the run."""

import os
from typing import Any, NamedTuple


class Pipeline(NamedTuple):
    """A CI run. `target` is the branch that a request would merge into, and `branch` a pushed one."""

    target: str | None = None
    default: str | None = None
    branch: str | None = None
    creates_branch: bool = False


def pipeline() -> Pipeline:
    get = os.environ.get
    event = _github_event()
    queued = str(event.get("merge_group", {}).get("base_ref", "")).removeprefix("refs/heads/")
    target = (
        get("GITHUB_BASE_REF")
        or queued
        or get("CI_MERGE_REQUEST_TARGET_BRANCH_NAME")
        or get("CI_EXTERNAL_PULL_REQUEST_TARGET_BRANCH_NAME")
    )
    if target:
        return Pipeline(target=target)
    ref = get("GITHUB_REF", "")
    pushed = ref.removeprefix("refs/heads/") if ref.startswith("refs/heads/") else get("CI_COMMIT_BRANCH")
    default = event.get("repository", {}).get("default_branch") or get("CI_DEFAULT_BRANCH")
    # GitLab gives all zeros for a scheduled or manual pipeline too.
    from_nothing = get("CI_PIPELINE_SOURCE") == "push" and set(get("CI_COMMIT_BEFORE_SHA", "")) == {"0"}
    return Pipeline(None, default, pushed, event.get("created") is True or from_nothing)


def _github_event() -> dict[str, Any]:
    if "GITHUB_EVENT_PATH" not in os.environ:
        return {}
    import json

    try:
        with open(os.environ["GITHUB_EVENT_PATH"], "rb") as stream:
            event = json.load(stream)
    except (OSError, ValueError):
        return {}
    return event if isinstance(event, dict) else {}
