"""The differ, lineage inference and replay."""
