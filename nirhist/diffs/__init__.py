"""Unified diffs as hunks, through unidiff. Knows nothing of git's commands or of NIR."""
