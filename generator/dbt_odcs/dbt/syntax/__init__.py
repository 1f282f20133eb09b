"""Writes Jinja and YAML that dbt reads as intended."""
