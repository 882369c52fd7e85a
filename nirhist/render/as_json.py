"""Answers as JSON. Field names are those of the Python values."""

import json
from collections.abc import Mapping
from typing import Any

from nirhist.kinds import KINDS, Entry
from nirhist.model import Commit, Event
from nirhist.wording import change_notes

SCHEMA = 1


def as_json(answer: object, as_of: str | None = None) -> str:
    return json.dumps({"schema": SCHEMA, **({"as_of": as_of} if as_of else {}), **plain(answer)})


def plain(value: Any) -> Any:
    if isinstance(value, Entry):
        return {"kind": value.kind, "name": value.name, **KINDS[value.kind].encoded(value)}
    if isinstance(value, Event):
        return _event(value)
    if isinstance(value, Commit):
        return value.id
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, Mapping):
        described = _about(value["commit"]) if isinstance(value.get("commit"), Commit) else {}
        return {key: plain(item) for key, item in value.items()} | described
    return [plain(item) for item in value] if isinstance(value, list | tuple) else value


def _about(commit: Commit | None) -> dict[str, Any]:
    return dict(zip(("commit", *Commit._fields[1:]), commit or [None] * len(Commit._fields), strict=True))


def _event(event: Event) -> dict[str, Any]:
    result = {
        **_about(event.commit),
        "kind": event.kind,
        "type": event.type,
        "old": event.old,
        "new": event.new,
        "fields": {field: {"old": plain(old), "new": plain(new)} for field, (old, new) in event.fields.items()},
    }
    if event.type == "add":
        result["entry"] = plain(event.after[0])
    if event.confidence is not None:
        result |= {"confidence": event.confidence, "evidence": event.evidence}
    if event.witness:
        result["witness"] = plain(event.witness)
    if notes := change_notes(event):
        result["sources"] = notes
    if "parameters" in event.fields:
        result["parameters"] = list(KINDS[event.kind].field_change("parameters", *event.before, *event.after))
    return result
