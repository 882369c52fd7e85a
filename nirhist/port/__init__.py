"""Moving commits to a newer or older Mesa."""
