"""The edits of `bump` and `promote`. Nothing here writes a file."""
