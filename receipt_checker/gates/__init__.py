"""What a commit, a push, an audit or a claim must show."""
