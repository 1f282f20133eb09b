"""Tells people and Prometheus how the contracts stand."""
