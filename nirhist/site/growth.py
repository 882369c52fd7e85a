"""The table's size in each release, by vendor, and the chart of it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

import pygal

from nirhist.model import Table

VENDORS = (
    *("agx", "amd", "arm", "dxil", "etna", "intel", "ir3", "kk", "lvp", "mali", "mdg", "nv", "pan", "pco"),
    *("r600", "v3d", "vc4", "zink"),
)
_COMMON, _OTHERS = "no vendor", "other vendors"
_MOST_VENDORS = 6


class Growth(NamedTuple):
    releases: list[str]
    series: dict[str, list[int]]


def by_vendor(table: Table) -> Counter[str]:
    suffixes = (name.rpartition("_")[2] for name in (*table.intrinsics, *table.opcodes))
    return Counter(suffix if suffix in VENDORS else _COMMON for suffix in suffixes)


def growth(counts: Mapping[str, Counter[str]]) -> Growth:
    """`counts` has each release, oldest first. Only the largest vendors get a colour of their own."""
    peaks: Counter[str] = Counter()
    for count in counts.values():
        peaks |= count
    named = [_COMMON, *[vendor for vendor, _ in peaks.most_common() if vendor != _COMMON][:_MOST_VENDORS]]
    series = {vendor: [count[vendor] for count in counts.values()] for vendor in named}
    series[_OTHERS] = [count.total() - sum(count[vendor] for vendor in named) for count in counts.values()]
    return Growth(list(counts), {vendor: values for vendor, values in series.items() if any(values)})


def chart(data: Growth, width: int, height: int) -> str:
    """Bare SVG: the site's style sheet colours it, so that it follows light and dark."""
    bars = pygal.StackedBar(
        width=width,
        height=height,
        margin=8,
        margin_right=16,
        css=(),
        js=(),
        show_legend=False,
        no_prefix=True,
        max_scale=8,
        order_min=0,
        truncate_label=-1,
        x_labels_major_count=min(len(data.releases), width // 70),
        show_minor_x_labels=False,
        disable_xml_declaration=True,
    )
    bars.uuid = f"growth-{width}"  # a random one would change the page on every run
    bars.x_labels = data.releases
    for vendor, values in data.series.items():
        labels = (f"{release}, {vendor}: {value}" for release, value in zip(data.releases, values, strict=True))
        bars.add(vendor, [{"value": value, "label": label} for value, label in zip(values, labels, strict=True)])
    return str(bars.render())
