"""One SQL script per format version, applied in order."""
