"""Where Mesa has kept each of the files that make up the table."""

from __future__ import annotations

from collections.abc import Mapping

FOLDERS = ("src/compiler/nir", "src/glsl/nir")


def _anywhere(*names: str) -> tuple[str, ...]:
    return tuple(f"{folder}/{name}" for name in names for folder in FOLDERS)


# Newest spelling first: it wins where a tree holds two.
INTRINSICS = _anywhere("nir_intrinsics.py", "nir_intrinsics.h")
OPCODES = _anywhere("nir_opcodes.py", "nir_opcodes.h")
DIVERGENCE = _anywhere("nir_divergence_analysis.c")[:1]
BUILDERS = _anywhere("nir_builder_opcodes_h.py")
ALGEBRAIC = _anywhere("nir_opt_algebraic.py")
RULE_COMPILER = _anywhere("nir_algebraic.py")
VERSION = "VERSION"

TABLE_FILES = (*INTRINSICS, *OPCODES, *DIVERGENCE, *BUILDERS)
TRACKED = (*TABLE_FILES, VERSION)


def first_present(candidates: tuple[str, ...], files: Mapping[str, str]) -> str | None:
    return next((path for path in candidates if path in files), None)


def has_table(files: Mapping[str, str]) -> bool:
    return first_present(INTRINSICS + OPCODES, files) is not None
