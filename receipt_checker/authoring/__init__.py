"""Helping a person write a strong task: scaffolding it, linting it, and probing what it misses."""
