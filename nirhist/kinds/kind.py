"""What the rest of nirhist asks of a kind of entry."""

from collections.abc import Callable, Collection, Container, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from nirhist.kinds.signature import Signature
from nirhist.kinds.values import WordDiff, shown

if TYPE_CHECKING:
    from nirhist.kinds import Entry
    from nirhist.model import Key, Table


TABLES, API = "tables", "api"
"""The groups of kinds: what NIR generates from its tables, and its hand-written C."""

CONSTANT, ACCESSOR, BUILDER, DESIGNATOR, BARE = "constant", "accessor", "builder", "designator", "bare"


class Spelling(NamedTuple):
    """One way in which code names an entry."""

    prefix: str
    form: str
    lower_case: bool = False

    def of(self, name: str) -> str:
        return self.prefix + (name.lower() if self.lower_case else name)


class Fact(NamedTuple):
    """A label on an entry's page, and rows of cells."""

    label: str
    rows: Sequence[Sequence[str]]

    @classmethod
    def line(cls, label: str, text: str | None) -> Fact:
        return cls(label, [[text]] if text else [])


class Kind[AnEntry: Entry]:
    name: str
    plural: str
    group: str
    entry: type[AnEntry]
    files: tuple[str, ...]
    """Where entries can be defined. The first that a tree has wins."""
    spellings: tuple[Spelling, ...]
    signature_fields: tuple[str, ...]
    """Those that code using an entry has to agree with."""
    advisory: frozenset[str] = frozenset()
    """Those of them that no call or case spells out."""
    labels: ClassVar[Mapping[str, str]] = frozendict()
    """The fact that shows each field, where that is not the field's own name."""
    details_from: tuple[str, ...] = ()
    """The kinds that `details` looks at."""
    spells_others = False
    """Whether its names are part of other entries, which `respelled` can then follow."""
    is_helper = False
    """Whether it is called by a name of its own, which can be phased out slowly, or freed and used again."""

    def canonical(self, typed: str) -> str:
        """The name of the entry that a spelling stands for, once its prefix is gone."""
        return typed

    def may_be_in(self, path: str) -> bool:
        return path in self.files

    def file_of(self, entry: AnEntry, present: Container[str]) -> str | None:
        return next((path for path in self.files if path in present), None)

    def encoded(self, entry: AnEntry) -> dict[str, Any]:
        """The fields but the name, for JSON."""
        return dict(zip(entry._fields[1:], entry[1:], strict=True))

    def decoded(self, name: str, fields: dict[str, Any]) -> AnEntry:
        values: dict[str, Any] = {field: tuple(v) if type(v) is list else v for field, v in fields.items()}
        return self.entry(name, **values)

    def call(self, entry: AnEntry) -> Signature | None:
        """How code calls or builds it, where that is known."""
        return None

    def refers_to(self, entry: AnEntry) -> set[Key]:
        """The entries that its definition names."""
        return set()

    def stem(self, name: str) -> str:
        """The part of a name that tells it from others."""
        return name

    def scope(self, entry: AnEntry) -> str | None:
        """What it belongs to, where its stem alone can mean several entries."""
        return None

    def words(self, entry: AnEntry) -> list[str]:
        """What code calls it, where an entry of another kind could come to be called so."""
        return [spelling.of(entry.name) for spelling in self.spellings if spelling.form == BUILDER]

    def finder(self, names: Collection[str]) -> Callable[[str], list[str]]:
        """Tells which of these a word of code can mean. A word in quotes begins with `'`, and a member with `.`."""
        prefixes = tuple(spelling.prefix or "'" for spelling in self.spellings if spelling.form != DESIGNATOR)

        def find(word: str) -> list[str]:
            if not word.startswith(prefixes):
                return []
            meant = [self.canonical(word.removeprefix(prefix)) for prefix in prefixes if word.startswith(prefix)]
            return [name for name in meant if name in names]

        return find

    def search_text(self, name: str) -> str:
        """What every line that names it has, in lower case. In a table a helper may add the verb."""
        return (name.partition("_")[2] or name).lower()

    def defined_as(self, entry: AnEntry) -> set[str]:
        """The words that may name it where it is defined. A helper can add a part or two in front."""
        parts = entry.name.split("_")
        endings = ["_".join(parts[start:]) for start in range(min(3, len(parts)))]
        return {word for ending in endings for word in (ending, f"'{ending}", f"'{ending.lower()}")}

    def forwards_to(self, entry: AnEntry, code: str) -> list[str]:
        """The name that it is only another name for, if this code defines it so."""
        return []

    def similarity(self, old: AnEntry, new: AnEntry) -> float:
        """From 0 to 1: how much of the signature is kept."""
        kept = [field for field in self.signature_fields if getattr(old, field) == getattr(new, field)]
        return len(kept) / len(self.signature_fields)

    def definition(self, entry: AnEntry) -> str | None:
        """Text that says what it does, which an unrelated entry would hardly share."""
        return entry.doc

    def follows(self, group: str) -> bool:
        """Whether it can succeed an entry of this group. The tables are mined alone too, so C never succeeds them."""
        return self.group in (TABLES, group)

    def can_continue(self, old: AnEntry, new: AnEntry) -> bool:
        """Whether `new` could be `old` under another name."""
        return True

    def can_stand_in(self, old: AnEntry, new: Entry) -> bool:
        """Whether the users of `old` could take `new`, which may be of any kind."""
        return new.kind == self.name

    def summary(self, entry: AnEntry) -> str:
        """The signature on one line."""
        raise NotImplementedError

    def prototype(self, entry: AnEntry) -> str:
        """What someone who has to write it needs to see, on one line."""
        return str(self.call(entry) or f"{entry.name} {self.summary(entry)}")

    def holder(self, entry: AnEntry) -> Key | None:
        """The entry that it is a member of."""
        return None

    def respelled(self, entry: AnEntry, renames: Mapping[Key, str]) -> AnEntry:
        """As it would be if nothing happened but these renames of other entries, where that is worth no mention."""
        return entry

    def traits(self, entry: AnEntry) -> list[str]:
        """Words to list beside the summary."""
        return []

    def details(self, entry: AnEntry, table: Table) -> dict[str, Any]:
        """The fields of its page that come from the rest of the table."""
        return {}

    def facts(self, entry: AnEntry, details: Mapping[str, Any]) -> list[Fact]:
        raise NotImplementedError

    def field_change(self, field: str, old: AnEntry, new: AnEntry) -> Iterator[str]:
        """Lines on a field that differs. There are none if the other fields imply it."""
        was, now = getattr(old, field), getattr(new, field)
        if field == "doc":
            yield WordDiff("doc", was, now)
        else:
            yield f"{field}: {shown(was)} -> {shown(now)}"

    def change_notes(self, old: AnEntry, new: AnEntry) -> list[str]:
        """What the changed fields amount to together."""
        return []
