"""Paths as git quotes them in a diff."""

import codecs
import os
import re


def quoted(path: str) -> str:
    return '"' + re.sub(r'["\\\x00-\x1f]', lambda found: f"\\{ord(found[0]):03o}", path) + '"'


def unquoted(path: str) -> str:
    if not re.fullmatch(r'"(?:[^"\\]|\\[0-3][0-7]{2}|\\[abtnvfr"\\])*"', path):
        return path
    return os.fsdecode(codecs.decode(os.fsencode(path[1:-1]), "unicode_escape").encode("latin-1"))
