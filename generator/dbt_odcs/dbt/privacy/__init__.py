"""Grants and masks for sensitive columns."""
