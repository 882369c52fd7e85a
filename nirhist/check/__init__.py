"""The rules, which `check`, `patch --check` and `port` share."""
