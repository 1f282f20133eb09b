"""Turns contracts back into plain dbt YAML and tests. No I/O."""
