"""The only code that runs git: snapshots, the base, history and the index."""
