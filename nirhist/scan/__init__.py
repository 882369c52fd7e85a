"""Who names an entry, and how."""
