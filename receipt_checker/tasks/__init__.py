"""Manifests and the policy, and running a task's checks on an artifact. Nothing here knows of git."""
