"""Names that a file makes with the pasting macros of a header that it includes."""

import re
from collections.abc import Iterable

from nirhist.c.outline import DIRECTIVE
from nirhist.scan.codebase import Codebase, is_core
from nirhist.scan.mentions import Mention
from nirhist.scan.pasting import Pasting
from nirhist.scan.source import SourceFile

_MACRO = re.compile(r"#\s*define\s+(\w+)\(")


def lends(file: SourceFile) -> bool:
    """NIR's own headers paste only to declare things."""
    return file.path.endswith((".h", ".hpp", ".hh", ".hxx", ".inc", ".inl")) and not is_core(file.path) and file.pastes


def possible_borrowers(codebase: Codebase, headers: Iterable[SourceFile]) -> list[str]:
    """The files that spell a macro of one of these."""
    macros = sorted({name for header in headers for name in _MACRO.findall(header.code)})
    return codebase.tree.grep(f"({'|'.join(macros)}) *[(]") if macros else []


def borrowed_mentions(codebase: Codebase, file: SourceFile) -> list[Mention]:
    headers = filter(lends, codebase.visible_with("##", file))
    lent = "".join(
        f"{found[0]}\n" for header in headers if header is not file for found in DIRECTIVE.finditer(header.code)
    )
    if not lent:
        return []
    mentions = (mention._replace(start=mention.start - len(lent)) for mention in Pasting(lent + file.code).mentions())
    own = set(file.mentions_of(None))
    return [mention for mention in mentions if mention.start >= 0 and mention not in own]
