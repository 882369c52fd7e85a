"""Giving each fault the event that caused it, and its words."""

from collections.abc import Iterable

from nirhist.check.causes import Causes
from nirhist.check.faults import Fault
from nirhist.check.findings import Finding, finding
from nirhist.kinds import API_KINDS
from nirhist.model import Place
from nirhist.scan.mentions import RULE, STRING, Mention
from nirhist.scan.source import SourceFile
from nirhist.scan.spellings import candidates


def explained(faults: Iterable[Fault], causes: Causes) -> list[Fault]:
    """Where the tables and the C API both object to a word, the one that knows why is kept."""
    by_place: dict[tuple[SourceFile, Mention], Fault] = {}
    for fault in faults:
        told = fault if fault.cause else _with_cause(fault, causes)
        rival = by_place.setdefault((fault.file, fault.mention), told)
        if rival.cause is None and (told.cause or rival.rule == "stale-name"):
            by_place[fault.file, fault.mention] = told
    return list(by_place.values())


def _with_cause(fault: Fault, causes: Causes) -> Fault:
    is_in_the_api = fault.key[0] in API_KINDS
    if fault.rule in ("call-arguments", "field-type"):
        return fault._replace(cause=causes.signature_change(fault.user or fault.key))
    if fault.rule == "name-collision":
        return fault._replace(cause=causes.arrivals.get(fault.key))
    if is_in_the_api and fault.key in causes.departures:
        return fault._replace(cause=causes.departures[fault.key])
    if fault.rule == "stale-name":
        for key in [(kind, fault.key[1]) for kind in API_KINDS] if is_in_the_api else candidates(fault.mention):
            if fate := causes.earlier_fate(key):
                return fault._replace(key=key, cause=fate)
    return fault


def described(fault: Fault, causes: Causes) -> Finding:
    if fault.rule == "stale-name":
        spelled = fault.mention.spelled if fault.mention.role in (RULE, STRING) else fault.mention.word
        message = f"{spelled}: {causes.tell(fault.key, fault.cause)}"
    else:
        message = fault.detail
        if fault.cause and fault.cause.commit:
            message += f", as changed {causes.when(fault.cause)}"
    place = Place(fault.file.path, fault.file.line(fault.mention.start))
    return finding(fault.rule, fault.key, place, message, fault.cause)
