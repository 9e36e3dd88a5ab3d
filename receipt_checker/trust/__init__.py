"""Which commit is the base, and what is read from it."""
