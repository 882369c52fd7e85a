"""The list of all names, which the search and its filters read."""

import json
from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import NamedTuple

from nirhist.kinds import KINDS
from nirhist.model import Key, Table
from nirhist.site.content import Names
from nirhist.site.growth import vendor_of
from nirhist.site.links import Links
from nirhist.wording import fate


class Row(NamedTuple):
    kind: str
    name: str
    fate: str
    """Empty if it exists."""
    address: str
    vendor: str
    releases: list[tuple[int, int]]
    """The first and last position of each run of releases that has it."""


def catalogue(names: Names, links: Links, tables: Mapping[str, Table]) -> list[Row]:
    rows = []
    for key in sorted(names.forms, key=lambda key: (list(KINDS).index(key[0]), key[1].lower())):
        death = names.forms[key][-1].death
        ending = fate(death.event) if death else ""
        rows.append(Row(*key, ending, links.address(key), vendor_of(key[1]) or "", list(_runs(key, tables))))
    return rows


def _runs(key: Key, tables: Mapping[str, Table]) -> Iterator[tuple[int, int]]:
    first = 0
    for is_there, run in groupby(key[1] in table.parts[key[0]] for table in tables.values()):
        length = len(list(run))
        if is_there:
            yield first, first + length - 1
        first += length


def as_script(rows: list[Row], releases: list[str]) -> str:
    """A script, since a page at file:// may not fetch JSON."""
    prefixes = {kind.name: [spelling.prefix.lower() for spelling in kind.spellings] for kind in KINDS.values()}
    pages = [Row("release", name, "", f"releases/{name}.html", "", []) for name in releases]
    values = {"PREFIXES": prefixes | {"release": ["", "mesa-"]}, "NAMES": [*rows, *pages]}
    return "".join(f"const {name} = {json.dumps(value, separators=(',', ':'))};\n" for name, value in values.items())
