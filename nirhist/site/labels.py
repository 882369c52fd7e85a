"""The words for an entry's fields, so that a timeline says what the facts above it say."""

from collections.abc import Iterator

from nirhist.kinds import KINDS
from nirhist.kinds.values import WordDiff
from nirhist.model import Event
from nirhist.wording import change_notes


def label_of(kind: str, field: str) -> str:
    return {"doc": "Comment", "header": "Defined", **KINDS[kind].labels}.get(field, field.capitalize())


def labelled_changes(event: Event) -> Iterator[tuple[str, str]]:
    """As `wording.field_changes`, with each line's label apart."""
    yield from (("Sources", note) for note in change_notes(event))
    for field in event.fields:
        for line in KINDS[event.kind].field_change(field, event.before[0], event.after[0]):
            label = label_of(event.kind, field)
            is_whole_fact = field == next((f for f, named in KINDS[event.kind].labels.items() if named == label), field)
            yield label, line.removeprefix(f"{field}: ") if is_whole_fact and not isinstance(line, WordDiff) else line
