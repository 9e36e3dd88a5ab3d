"""What a kind of check is, and all that one may look at."""
