"""Grouping a commit's removals with their successors. Replay gives the same table either way."""

from collections.abc import Iterable, Sequence

from nirhist.config import Correction
from nirhist.errors import InputError
from nirhist.kinds import KINDS, Entry
from nirhist.lineage.evidence import Context, Evidence
from nirhist.lineage.inference import continuations, replacements
from nirhist.lineage.order import in_order
from nirhist.lineage.reuse import with_reuse
from nirhist.model import Event, Key, Table

__all__ = ["Context", "with_lineage"]


def with_lineage(events: Sequence[Event], before: Table, after: Table, context: Context) -> list[Event]:
    events = with_reuse(events)
    removed = {(e.kind, e.before[0].name): e.before[0] for e in events if e.type == "remove"}
    added = {(e.kind, e.after[0].name): e.after[0] for e in events if e.type == "add"}
    result = [event for event in events if event.type not in ("add", "remove")]

    def take(found: Iterable[Event]) -> None:
        for event in found:
            result.append(event)
            for pool, entries in ((removed, event.before), (added, event.after)):
                for entry in entries:
                    del pool[entry.kind, entry.name]

    def left(pool: dict[Key, Entry], *kinds: str) -> list[Entry]:
        return [pool[key] for key in sorted(pool) if key[0] in kinds]

    for correction in context.corrections if removed else ():
        take(_corrected(correction, removed, added, after))
    for group in {KINDS[kind].group for kind, _ in removed}:
        evidence = Evidence(group, events, after, context)
        kinds = [kind for kind in KINDS.values() if kind.group == group]
        for kind in sorted(kinds, key=lambda kind: not kind.spells_others):
            take(continuations(left(removed, kind.name), left(added, kind.name), evidence))
            if kind.spells_others:
                evidence.renamed |= {e.key: e.new[0] for e in result if (e.kind, e.type) == (kind.name, "rename")}
        take(replacements(left(removed, *(kind.name for kind in kinds)), evidence))
    result += [Event(entry.kind, "remove", before=(entry,)) for entry in removed.values()]
    result += [Event(entry.kind, "add", after=(entry,)) for entry in added.values()]
    return in_order(result)


def _corrected(fix: Correction, removed: dict[Key, Entry], added: dict[Key, Entry], after: Table) -> list[Event]:
    before = tuple(entry for entry in removed.values() if entry.name in fix.old)
    if len(before) != len(fix.old):
        if fix.commit is None:
            return []
        raise InputError(f"{fix}: that commit does not remove {', '.join(fix.old)}")
    kind = before[0].kind
    new = tuple((prefix or kind, name) for prefix, _, name in (name.rpartition(":") for name in fix.new))
    pool = "the table then" if fix.type == "replace" else "the names that the commit adds"
    for key in new:
        if not (key[0] in KINDS and after.get(key) if fix.type == "replace" else key[0] == kind and key in added):
            raise InputError(f"{fix}: {key[1]} is not among {pool}")
    if fix.type == "remove":
        return [Event(kind, "remove", (entry,)) for entry in before]
    evidence = ("set in the project's configuration" + (f": {fix.reason}" if fix.reason else ""),)
    if fix.type == "replace":
        return [Event(kind, "replace", (entry,), (), new, 1.0, evidence) for entry in before]
    return [Event(kind, fix.type, before, tuple(added[key] for key in new), (), 1.0, evidence)]
