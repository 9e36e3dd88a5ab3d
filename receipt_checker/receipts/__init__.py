"""Receipts, signed confirmations and checkpoints."""
