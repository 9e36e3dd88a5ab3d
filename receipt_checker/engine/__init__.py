"""The one way from a change to a report. Start at review.py."""
