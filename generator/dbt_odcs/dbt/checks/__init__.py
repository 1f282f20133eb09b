"""Turns clauses into checks, and groups the checks into dbt tests."""
