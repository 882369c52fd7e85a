"""Recovering diffs whose line ends and indentation became single spaces."""
