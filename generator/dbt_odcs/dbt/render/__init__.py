"""Renders the generated YAML and SQL."""
