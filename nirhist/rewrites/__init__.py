"""Rules that rewrite code for a changed NIR: learned from upstream's own edits, and applied to a fork's."""
