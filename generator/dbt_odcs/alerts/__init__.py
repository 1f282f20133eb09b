"""Turns check results into alerts and metrics."""
