"""Matches each schema object to its dbt node, and each version to its SQL."""
