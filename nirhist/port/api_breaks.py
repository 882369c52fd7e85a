"""What the changes of the C API between two Mesas break in the code that moves."""

from __future__ import annotations

from collections.abc import Iterator

from nirhist.check.api_rules import ApiRules
from nirhist.check.faults import Fault
from nirhist.check.findings import Finding, finding
from nirhist.extract.locating import HeaderText
from nirhist.kinds import Declared
from nirhist.model import Key, Place, key_of
from nirhist.port.move import Move
from nirhist.scan.mentions import CALL, Mention
from nirhist.scan.spellings import entry_meant


def api_errors(move: Move) -> Iterator[Fault]:
    source = move.source
    rules = ApiRules(source, move.target, source.api, move.renamed_types)
    at_source = ApiRules(source, source, source.api)
    for file, mentions in move.identifiers.items():
        for fault in rules.faults(file, mentions):
            was_at_fault = any(earlier.rule == fault.rule for earlier in at_source.faults(file, [fault.mention]))
            if not was_at_fault and fault.key not in move.own_declarations:
                yield fault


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
