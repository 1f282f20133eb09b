"""Compares two versions of a contract."""
