"""The history of Mesa's NIR intrinsics, indices and opcodes. Start with `History`."""

from nirhist.api import History
from nirhist.errors import DatabaseError, GitError, InputError, NirhistError, NotFoundError, UnreadableError
from nirhist.kinds import Entry, Index, Intrinsic, Opcode
from nirhist.lineage.replay import replay
from nirhist.model import Commit, Event, Table

__all__ = [
    "Commit",
    "DatabaseError",
    "Entry",
    "Event",
    "GitError",
    "History",
    "Index",
    "InputError",
    "Intrinsic",
    "NirhistError",
    "NotFoundError",
    "Opcode",
    "Table",
    "UnreadableError",
    "replay",
]
