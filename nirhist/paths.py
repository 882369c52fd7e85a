"""Where Mesa has kept each of the files that make up the table."""

from collections.abc import Container, Mapping

FOLDERS = ("src/compiler/nir", "src/glsl/nir")


def _anywhere(*names: str) -> tuple[str, ...]:
    return tuple(f"{folder}/{name}" for name in names for folder in FOLDERS)


# Newest spelling first: it wins where a tree holds two.
INTRINSICS = _anywhere("nir_intrinsics.py", "nir_intrinsics.h")
OPCODES = _anywhere("nir_opcodes.py", "nir_opcodes.h")
DIVERGENCE = f"{FOLDERS[0]}/nir_divergence_analysis.c"
BUILDERS = _anywhere("nir_builder_opcodes_h.py")
BUILDER_HEADERS = _anywhere("nir_builder.h", "nir_builtin_builder.h")
ALGEBRAIC = _anywhere("nir_opt_algebraic.py")
RULE_COMPILER = _anywhere("nir_algebraic.py")
VERSION = "VERSION"

TABLE_FILES = (*INTRINSICS, *OPCODES, DIVERGENCE, *BUILDERS)
TRACKED = (*TABLE_FILES, VERSION)

HEADERS = (
    *_anywhere("*.h"),
    *(f"src/compiler/{name}.h" for name in ("shader_info", "shader_enums", "glsl_types", "nir_types")),
    "src/compiler/spirv/nir_spirv.h",
    *_anywhere("spirv/nir_spirv.h"),
    "src/glsl/glsl_types.h",
    "src/glsl/shader_enums.h",
)
"""Globs for the headers of the C API, in every place that they have been. A `*` stays within one folder."""
TABLE_HEADERS = tuple(path for path in TABLE_FILES if path.endswith(".h"))
"""These match, but hold tables and declare nothing."""


def first_present(candidates: tuple[str, ...], files: Container[str]) -> str | None:
    return next((path for path in candidates if path in files), None)


def has_table(files: Container[str]) -> bool:
    return first_present(INTRINSICS + OPCODES, files) is not None


def table_files(files: Mapping[str, str]) -> dict[str, str]:
    return {path: files[path] for path in TABLE_FILES if path in files}
