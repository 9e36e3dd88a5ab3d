"""The only code that runs git: snapshots, refs, history and the index."""
