"""A small made-up repository, and a tour of the real commands on it."""
