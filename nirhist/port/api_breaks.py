"""What the changes of the C API between two Mesas break in the code that moves."""

import os
from collections.abc import Iterator, Sequence

from nirhist.c.scopes import parse_type
from nirhist.check.api_rules import ApiRules
from nirhist.check.faults import Fault
from nirhist.check.findings import Finding, finding
from nirhist.extract.locating import HeaderText
from nirhist.kinds import Declared
from nirhist.kinds.declared import parameter_changes
from nirhist.kinds.signature import Parameter
from nirhist.model import Key, Place, key_of
from nirhist.port.move import Move
from nirhist.rules import RULES
from nirhist.scan.api import with_renamed_type
from nirhist.scan.mentions import CALL, MEMBER, Mention
from nirhist.scan.spellings import entry_meant
from nirhist.scan.types import Types


def api_errors(move: Move) -> Iterator[Fault]:
    source = move.source
    rules = ApiRules(source, move.target, source.api, move.renamed_types)
    at_source = ApiRules(source, source, source.api)
    for file, mentions in move.identifiers.items():
        for fault in rules.faults(file, mentions):
            was_at_fault = any(earlier.rule == fault.rule for earlier in at_source.faults(file, [fault.mention]))
            if not was_at_fault and fault.key not in move.own_declarations:
                yield fault


def absent_headers(move: Move) -> Iterator[Finding]:
    """Each `#include` of one of NIR's headers that the target has nowhere."""
    theirs = {os.path.basename(path) for path in (*move.target.paths, *move.own_paths)}
    gone = {os.path.basename(path) for path in move.source.headers} - theirs
    for file in move.identifiers if gone else ():
        for position, spelled in file.includes.items():
            line, name = file.line(position), os.path.basename(spelled)
            if name in gone and move.counts(file, line):
                message = f"{spelled}: the target has no header {name}"
                yield Finding("stale-name", RULES["stale-name"].severity, None, name, file.path, line, message)


def quiet_signature_changes(move: Move) -> Iterator[Finding]:
    """Calls that still compile, although two parameters have changed places or a number means something else."""
    for file, mentions in move.identifiers.items():
        for mention in mentions:
            was, now = (end.api.callable(mention.word) for end in (move.source, move.target))
            if was and now and (changes := _quiet_changes(was.parameters or (), now.parameters or (), move)):
                cause = move.causes.last_events.get(key_of(now))
                place = Place(file.path, file.line(mention.start))
                yield finding("entry-changed", key_of(now), place, f"{now.kind} {now.name} changes: {changes}", cause)


def reshaped_fields(move: Move) -> Iterator[Finding]:
    """Fields that became a pointer or stopped being one, where no operator shows that the code is wrong."""
    for file, mentions in move.identifiers.items():
        members = [mention for mention in mentions if mention.role == MEMBER]
        if not members:
            continue
        types = Types(move.source, file)
        for mention in members:
            was = types.field_at(mention.start)
            now = was and move.target.api.fields.get(with_renamed_type(was.name, move.renamed_types))
            if was and now and parse_type(was.type).depth != parse_type(now.type).depth:
                place = Place(file.path, file.line(mention.start))
                message = f"field {now.name} changes its type: {was.type} -> {now.type}"
                yield finding("entry-changed", key_of(now), place, message, move.causes.signature_change(key_of(now)))


def _quiet_changes(was: Sequence[Parameter], now: Sequence[Parameter], move: Move) -> str:
    def meaning(parameter: Parameter) -> str | None:
        name = parse_type(parameter.type or "").name
        name = move.renamed_types.get(name, name)
        entry = move.target.api.types.get(name)
        return name if name == "bool" or (entry and entry.type == "enum") else None

    if len(was) != len(now):
        return ""
    old_names, new_names = ([parameter.name or "" for parameter in side] for side in (was, now))
    have_moved = old_names != new_names and sorted(old_names) == sorted(new_names)
    mean_otherwise = any(
        None not in pair and pair[0] != pair[1] for pair in zip(map(meaning, was), map(meaning, now), strict=True)
    )
    return "; ".join(parameter_changes(was, now)) if have_moved or mean_otherwise else ""


def declared_twice(move: Move) -> Iterator[Finding]:
    """What the commits add to NIR's headers, and the target has written or generated too."""
    for key, ours in move.own_declarations.items():
        if rival := _rival(ours, move):
            theirs, where = rival
            place = Place(ours.header, HeaderText(move.source.file(ours.header).text).line_of(ours))
            message = f"the commits add the {ours.kind} {ours.name}, and the target {where}"
            yield finding("name-collision", key, place, message, move.causes.arrivals.get(theirs))._replace(
                successors=()
            )


def _rival(ours: Declared, move: Move) -> tuple[Key, str] | None:
    api = move.target.api
    if theirs := api.fields.get(ours.name) or api.named(ours.name):
        return key_of(theirs), f"has it in {theirs.header}"
    built = entry_meant(Mention(ours.name, CALL, 0, ours.name), move.upstream)
    if built and built in move.causes.arrivals and move.target.spells(ours.name, built):
        return built, f"generates it for the {built[0]} {built[1]}"
    return None
