"""Patches as people really have them: from saved text to a tree, and to its events."""
