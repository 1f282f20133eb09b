"""Finds who is affected by a change."""
