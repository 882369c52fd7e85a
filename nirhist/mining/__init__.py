"""The one crawler: commits to events in the store."""
