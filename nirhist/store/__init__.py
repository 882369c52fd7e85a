"""The SQLite database. All SQL lives here and in db/."""
