"""The table's size in each release, by vendor."""

from collections import Counter
from collections.abc import Mapping

from nirhist.model import Table

VENDORS = (
    *("agx", "amd", "arm", "dxil", "etna", "intel", "ir3", "kk", "lvp", "mali", "mdg", "nv", "pan", "pco"),
    *("r600", "v3d", "vc4", "zink"),
)
_COMMON, _OTHERS = "no vendor", "other vendors"
_MOST_VENDORS = 6


def vendor_of(name: str) -> str | None:
    suffix = name.rpartition("_")[2]
    return suffix if suffix in VENDORS else None


def growth(tables: Mapping[str, Table]) -> dict[str, dict[str, int]]:
    """For each release, its intrinsics and opcodes by vendor. Only the largest vendors are told apart."""
    counts = {
        release: Counter(vendor_of(name) or _COMMON for name in (*table.intrinsics, *table.opcodes))
        for release, table in tables.items()
    }
    peaks: Counter[str] = Counter()
    for count in counts.values():
        peaks |= count
    named = [_COMMON, *[vendor for vendor, _ in peaks.most_common() if vendor != _COMMON][:_MOST_VENDORS]]
    sizes = {release: {vendor: count[vendor] for vendor in named} for release, count in counts.items()}
    if peaks.keys() - named:
        for release, size in sizes.items():
            size[_OTHERS] = counts[release].total() - sum(size.values())
    return sizes
