"""Loads a project as it was at an earlier commit, for `diff`."""
