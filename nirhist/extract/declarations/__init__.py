"""From a header's text to the entries of the C API. No compiler is needed, and no other file is looked at."""

from nirhist.extract.declarations.dialect import START, HeaderDialect, State, pieces_of, read_header, starts_piece
from nirhist.extract.declarations.reading import Reading, Unreadable

__all__ = ["START", "HeaderDialect", "Reading", "State", "Unreadable", "pieces_of", "read_header", "starts_piece"]
