"""The schema, installed as nirhist.db."""
