"""Commands that act on verdicts and block nothing."""
