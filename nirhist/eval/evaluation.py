"""`eval`: one operation on the user's arguments."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from nirhist.errors import InputError, UnreadableError, one_of
from nirhist.eval.floats import IEEE
from nirhist.eval.models import MODELS, Machine, Model, Result
from nirhist.eval.scalars import UINT64, Scalar
from nirhist.eval.values import Lanes, broadcast, has_float, label, parse_lanes, parse_value, shown
from nirhist.kinds import Entry, Intrinsic, Opcode
from nirhist.wording import summary
lazy from nirhist.eval.constant_folder import Folder, bit_sizes, is_transcendental, obstacle, saturated
lazy from nirhist.eval.helpers import IDEAL_HELPERS


class Evaluation(NamedTuple):
    commit: str
    kind: str
    name: str
    type: str
    lanes: int
    result: list[int | None]
    """Unsigned raw bits, lane by lane and component by component. None where undefined."""
    values: list[str]
    """The same, as the type reads them."""
    intended: list[int | None] | None
    intended_values: list[str] | None
    memory: dict[str, int]
    notes: list[str]


class Request(NamedTuple):
    arguments: Sequence[str]
    bits: int | None
    indices: Mapping[str, str]
    memory: Mapping[str, str]


def evaluability(entry: Entry) -> str | None:
    """Whether `eval` can run it, in words."""
    if isinstance(entry, Opcode):
        if problem := obstacle(entry):
            return f"no: {problem}"
        return "yes, though not bit for bit" if is_transcendental(entry) else "yes"
    if not isinstance(entry, Intrinsic):
        return None
    model = MODELS.get(entry.name)
    problem = model.misfit(entry) if model else "it has no model"
    return f"yes, by a model checked against {model.source}" if model and not problem else f"no: {problem}"


def evaluate(commit: str, entry: Entry, request: Request) -> Evaluation:
    verdict = evaluability(entry) or "no: it is an index"
    if verdict.startswith("no"):
        raise UnreadableError(f"{entry.name} cannot be evaluated at {commit[:11]}{verdict[2:]}.")
    notes: list[str] = []
    memory: dict[int, int] = {}
    if isinstance(entry, Opcode):
        type_, result, meant = _fold(entry, request, notes)
    else:
        assert isinstance(entry, Intrinsic)
        type_, result = _model(entry, MODELS[entry.name], request, memory, notes)
        meant = result
    flat, intended = ([bits for lane in lanes for bits in lane] for lanes in (result, meant))
    values, intended_values = ([shown(type_, bits) for bits in listed] for listed in (flat, intended))
    words = {hex(address): word for address, word in sorted(memory.items())}
    about = commit, entry.kind, entry.name, label(type_), len(result)
    found = Evaluation(*about, flat, values, None, None, words, list(dict.fromkeys(notes)))
    return found if intended == flat else found._replace(intended=intended, intended_values=intended_values)


@contextmanager
def _expecting(entry: Entry, signature: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{str(error).rstrip('.')}. Expected: {entry.name}{signature}") from None


def _bit_size(asked: int | None, sizes: Sequence[int]) -> int:
    if asked is not None and sizes and asked not in sizes:
        raise InputError(f"--bits has to be {' or '.join(map(str, sizes))}")
    return (asked or (32 if 32 in sizes else sizes[0])) if sizes else 32


def _sources(request: Request, types: Sequence[Scalar], sizes: Sequence[int]) -> list[Lanes]:
    if len(request.arguments) != len(types):
        raise InputError(f"it takes {len(types)} arguments, and is given {len(request.arguments)}")
    sources = [parse_lanes(text, type_) for text, type_ in zip(request.arguments, types, strict=True)]
    for number, (lanes, size) in enumerate(zip(sources, sizes, strict=True)):
        wanted = abs(size) or len(lanes[0])
        if any(len(lane) != wanted for lane in lanes):
            noun = "component" if wanted == 1 else "components"
            raise InputError(f"src{number} has to have {wanted} {noun}, with `,` between")
    return broadcast(sources, "lanes")


def _fold(opcode: Opcode, request: Request, notes: list[str]) -> tuple[Scalar, Result, Result]:
    """The type, Mesa's result and the intended one."""
    with _expecting(opcode, summary(opcode)):
        if request.indices or request.memory:
            raise InputError("an opcode has no indices and no memory")
        size = _bit_size(request.bits, bit_sizes(opcode))
        folder, ideal = Folder(opcode, size), Folder(opcode, size, IDEAL_HELPERS)
        sources = _sources(request, folder.input_types, opcode.input_sizes)
        lanes = [_per_component(opcode, lane) for lane in zip(*sources, strict=True)] if sources else [[[]]]
    result: Result = [[] for _ in lanes]
    meant: Result = [[] for _ in lanes]
    for number, lane in enumerate(lanes):
        for inputs in lane:
            folded, exact = folder.fold(inputs), saturated(opcode, folder.output_type, inputs)
            result[number] += folded
            meant[number] += ideal.fold(inputs) if exact is None else [exact]
            if exact is not None and folded[0] not in (exact, None):
                notes.append("Mesa's folding expression does not saturate as intended.")
            notes += [caveat.value for caveat in folder.caveats]
    if folder.undefined:
        notes.append(f"Undefined in C: {folder.undefined}.")
    if is_transcendental(opcode):
        notes.append("The last bits depend on the C library.")
    return folder.output_type, result, meant


def _per_component(opcode: Opcode, sources: Sequence[list[int]]) -> list[list[list[int]]]:
    """The inputs of each run of the expression."""
    columns = [
        [source] if size else [[bits] for bits in source]
        for source, size in zip(sources, opcode.input_sizes, strict=True)
    ]
    return [list(inputs) for inputs in zip(*broadcast(columns, "components"), strict=True)]


def _model(
    intrinsic: Intrinsic, model: Model, request: Request, memory: dict[int, int], notes: list[str]
) -> tuple[Scalar, Result]:
    with _expecting(intrinsic, summary(intrinsic)):
        size = _bit_size(request.bits, model.sizes)
        # Lanes move values of any type, so one float among them makes them all floats.
        moves_floats = model.srcs[0] == 0 and size in IEEE and any(map(has_float, request.arguments[:1]))
        type_ = Scalar("float" if moves_floats else "uint", size)
        types = [Scalar("uint", width) if width else type_ for width in model.widths]
        sources = _sources(request, types, model.srcs)
        memory |= {parse_value(at, UINT64): parse_value(word, type_) for at, word in request.memory.items()}
        indices = {
            one_of(name.upper(), intrinsic.indices, "index"): _index_value(value)
            for name, value in request.indices.items()
        }
        return type_, model.run(Machine(sources, indices, memory, type_.bits, notes))


def _index_value(text: str) -> int | str:
    if text.lower() in ("true", "false"):
        return int(text.lower() == "true")
    return text if text[:1].isalpha() else Scalar("int", 32).wrapped(parse_value(text, Scalar("int", 32)))
