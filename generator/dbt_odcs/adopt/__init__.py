"""Moves what a dbt project says about its models and sources into contracts."""
