"""The history of Mesa's NIR: its intrinsics, indices, opcodes and C API. Start with `History`."""

from nirhist.api import History
from nirhist.errors import DatabaseError, GitError, InputError, NirhistError, NotFoundError, UnreadableError
from nirhist.kinds import Constant, Entry, Field, Function, Index, Intrinsic, Macro, Opcode, Type
from nirhist.kinds.signature import Parameter
from nirhist.lineage.replay import replay
from nirhist.model import Commit, Event, Table

__all__ = [
    "Commit",
    "Constant",
    "DatabaseError",
    "Entry",
    "Event",
    "Field",
    "Function",
    "GitError",
    "History",
    "Index",
    "InputError",
    "Intrinsic",
    "Macro",
    "NirhistError",
    "NotFoundError",
    "Opcode",
    "Parameter",
    "Table",
    "Type",
    "UnreadableError",
    "replay",
]
