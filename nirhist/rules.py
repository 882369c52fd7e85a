"""Each rule's name, default severity and explanation."""

from typing import NamedTuple

from nirhist.errors import one_of

SEVERITIES = ("error", "warning", "info")


def failing(fail_on: str) -> tuple[str, ...]:
    """The severities that fail a run."""
    one_of(fail_on, (*SEVERITIES, "never"), "severity")
    return SEVERITIES[: SEVERITIES.index(fail_on) + 1] if fail_on in SEVERITIES else ()


class Rule(NamedTuple):
    name: str
    severity: str
    summary: str
    explanation: str
    acceptable: bool = True


RULES = {
    rule.name: rule
    for rule in (
        Rule(
            "index-renamed",
            "error",
            "An index is renamed, split, merged or removed, and that is not accepted.",
            "Indices are shared by many intrinsics and every backend, so each open branch and fork that "
            "uses this one will break. If that is meant, accept it with a reason in .nirhist.toml.",
        ),
        Rule(
            "stale-name",
            "error",
            "Code names an entry, or a name or field of the C API, that the result lacks.",
            "In C this breaks a driver that the pipeline may not build. In a Rust match it silently becomes "
            "a catch-all. Use the successor that the message gives. It cannot be accepted.",
            acceptable=False,
        ),
        Rule(
            "table-mistake",
            "error",
            "Flags are passed as indices, an index is undeclared or repeated, or a limit is passed.",
            "The table evaluates, but does not say what its author meant. The limits on indices and sources "
            "are those in the tree's own nir.h.",
        ),
        Rule(
            "builder-arguments",
            "error",
            "A call no longer fits nir_NAME(b, ...), generated or hand-written.",
            "A builder's parameters follow from the sources, components and bit sizes of its intrinsic. A "
            "surplus argument may still compile, and then lands in an index. Adapt the call.",
        ),
        Rule(
            "call-arguments",
            "error",
            "A call or callback no longer fits a function or macro of the C API.",
            "The number of arguments differs, or one has a type that C does not convert. Passes are followed through "
            "NIR_PASS and any wrapper of it. Adapt the call to the signature that the message gives.",
        ),
        Rule(
            "field-type",
            "error",
            "A field of the C API is used as a pointer or as a struct, and is no longer one.",
            "It is followed by ->, . or [], which its new type does not take. Adapt the expression to the type that "
            "the message gives.",
        ),
        Rule(
            "name-collision",
            "error",
            "Both sides define one name, or a local function takes a name of NIR's.",
            "Every entry gets a function or macro nir_NAME. Rename the local function, or drop it for the "
            "builder. Where both sides added an entry, keep one definition.",
        ),
        Rule(
            "sources-reordered",
            "error",
            "An intrinsic's sources change places, and a builder call or case is left as it was.",
            "Such code compiles, and then takes one source for another. The move is read from the sizes of the "
            "sources, and from their names in the comment. Adapt the code, or accept it once you have read each place.",
        ),
        Rule(
            "index-absent",
            "error",
            "Code reads or sets an index that its intrinsic lacks.",
            "This compiles. A debug build then fails an assertion, and a release build touches the wrong memory. It is "
            "reported only where tests, case labels or a constructor prove which intrinsic the instruction is.",
        ),
        Rule(
            "entry-renamed",
            "warning",
            "An intrinsic or opcode is renamed, split, merged, replaced or removed.",
            "Open branches and forks that use the old name will break. Accepting it silences the warning.",
        ),
        Rule(
            "index-slots-moved",
            "warning",
            "An entry's existing indices land in other const_index slots.",
            "Accessors follow the move. Code that reads const_index[N], and serialized shaders, do not. "
            "Appending a new index, instead of inserting it, avoids this.",
        ),
        Rule(
            "divergence-missing",
            "warning",
            "A new intrinsic with a result has no divergence class.",
            "The divergence analysis fails on an intrinsic that it has no case for. Add one to "
            "visit_intrinsic in nir_divergence_analysis.c.",
        ),
        Rule(
            "field-unsure",
            "warning",
            "A member has the name of a field that is gone, and the type before it is unknown.",
            "Types are followed through declarations, casts, calls, members and loop macros, but not through templates "
            "or inside a macro's body. If the struct is your own, there is nothing to do.",
        ),
        Rule(
            "file-absent",
            "warning",
            "Commits that are ported edit a file that the target lacks.",
            "The file has moved, is gone, or comes with a commit that the target lacks. git follows a move by itself "
            "if enough of the file is the same.",
        ),
        Rule(
            "entry-changed",
            "info",
            "Sources, flags, sizes, indices, folding, divergence or the comment changed.",
            "Users still compile, and may now mean something else. Read the change, and look at them.",
        ),
        Rule(
            "unused-acceptance",
            "warning",
            "An [[accept]] in the configuration matches no finding.",
            "Either its change has landed and it can be deleted, or its rule or name is mistyped.",
            acceptable=False,
        ),
    )
}
