"""Reads the warehouse by running the user's own dbt."""
