"""Small models of intrinsics, which have no machine-readable meaning. Each names its source."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from nirhist.errors import InputError, one_of
from nirhist.eval.scalars import INT, Scalar
from nirhist.eval.values import Lanes
from nirhist.kinds import Intrinsic

Result = list[list[int | None]]


class Machine(NamedTuple):
    sources: list[Lanes]
    indices: Mapping[str, int | str]
    memory: dict[int, int]
    bits: int
    notes: list[str]

    def scalars(self) -> Iterator[tuple[int, ...]]:
        """Each lane's sources."""
        return (tuple(value[0] for value in lane) for lane in zip(*self.sources, strict=True))

    def number(self, index: str) -> int:
        value = self.indices.get(index, 0)
        if isinstance(value, str):
            raise InputError(f"{index} takes a number, not {value}")
        return value


class Model(NamedTuple):
    run: Callable[[Machine], Result]
    source: str
    srcs: tuple[int, ...]
    widths: tuple[int, ...]
    """The bits of each source. 0: the operation's own bit size."""
    required: frozenset[str] = frozenset()
    optional: frozenset[str] = frozenset()
    sizes: tuple[int, ...] = (1, 8, 16, 32, 64)

    def misfit(self, intrinsic: Intrinsic) -> str | None:
        """How the entry differs from the shape that the model is valid for."""
        fitting = (ours in (theirs, -1) for ours, theirs in zip(self.srcs, intrinsic.srcs, strict=False))
        if intrinsic.dest is None or len(intrinsic.srcs) != len(self.srcs) or not all(fitting):
            return f"its model is for the sources {list(self.srcs)} and a result, and it has {list(intrinsic.srcs)}"
        if lacking := self.required.difference(intrinsic.indices):
            return f"its model needs the index {min(lacking)}, which it lacks"
        if unknown := set(intrinsic.indices) - self.required - self.optional:
            return f"it has the index {min(unknown)}, which its model does not know"
        return None


def _reads_lane(pick: Callable[..., int], group: int = 1) -> Callable[[Machine], Result]:
    """`pick` takes the lane's number and its other sources. A lane that is not there is undefined."""

    def run(machine: Machine) -> Result:
        values = machine.sources[0] * (group if len(machine.sources[0]) == 1 else 1)
        picks = (pick(lane, *others) for lane, (_, *others) in enumerate(machine.scalars()))
        return [[*values[lane]] if 0 <= lane < len(values) else [None] * len(values[0]) for lane in picks]

    return run


def _rotate(machine: Machine) -> Result:
    lanes = len(machine.sources[0])
    size = machine.number("CLUSTER_SIZE") or lanes
    if size < 1 or size & size - 1 or lanes % size:
        raise InputError(
            f"the cluster size, or else the number of lanes, has to be a power of two that divides {lanes}"
        )
    result = _reads_lane(lambda lane, delta: lane // size * size + (lane + delta) % size)(machine)
    if any(delta != machine.sources[1][0] for delta in machine.sources[1]):
        machine.notes.append("Undefined: the delta has to be the same in all lanes.")
        return [[None] * len(lane) for lane in result]
    return result


def _quad_vote(combine: Callable[[Iterator[bool]], bool]) -> Callable[[Machine], Result]:
    def run(machine: Machine) -> Result:
        votes = [vote for (vote,) in machine.scalars()]
        return [[int(combine(map(bool, votes[lane & ~3 :][:4])))] for lane in range(len(votes))]

    return run


def _permute_bytes(machine: Machine) -> Result:
    def byte(pair: int, selector: int) -> int:
        if selector < 8:
            return pair >> 8 * selector & 0xFF
        if selector < 12:
            is_negative = pair >> 16 * (selector - 8) + 15 & 1
            return 0xFF if is_negative else 0
        return 0xFF if selector > 12 else 0

    return [
        [int.from_bytes(bytes(byte(high << 32 | low, selector) for selector in selectors.to_bytes(4)))]
        for high, low, selectors in machine.scalars()
    ]


_ATOMIC_OPERATIONS: dict[str, Callable[[int, int, Callable[[int], int]], int]] = {
    "iadd": lambda old, data, _: old + data,
    "isub": lambda old, data, _: old - data,
    "imin": lambda old, data, signed: min(old, data, key=signed),
    "imax": lambda old, data, signed: max(old, data, key=signed),
    "umin": lambda old, data, _: min(old, data),
    "umax": lambda old, data, _: max(old, data),
    "iand": lambda old, data, _: old & data,
    "ior": lambda old, data, _: old | data,
    "ixor": lambda old, data, _: old ^ data,
    "xchg": lambda _, data, __: data,
    "inc_wrap": lambda old, data, _: 0 if old >= data else old + 1,
    "dec_wrap": lambda old, data, _: data if old == 0 or old > data else old - 1,
}


def _atomic(address_of: Callable[..., int], swap: bool) -> Callable[[Machine], Result]:
    def run(machine: Machine) -> Result:
        named = machine.indices.get("ATOMIC_OP") or ("cmpxchg" if swap else "iadd")
        if isinstance(named, int):
            raise InputError("name the ATOMIC_OP, as in atomic_op=iadd: the numbers have moved between releases")
        operation = named.lower().removeprefix("nir_atomic_op_")
        one_of(operation, ["cmpxchg"] if swap else _ATOMIC_OPERATIONS, "integer ATOMIC_OP for this intrinsic")
        result: Result = []
        for sources in machine.scalars():
            where = sources[:-2] if swap else sources[:-1]
            address = address_of(machine, *where) % (1 << 64)
            if address not in machine.memory:
                machine.notes.append(f"The word at {address:#x} starts as 0. Set it with --memory.")
            old = machine.memory.get(address, 0)
            if swap:
                new = sources[-1] if old == sources[-2] else old
            else:
                new = _ATOMIC_OPERATIONS[operation](old, sources[-1], Scalar("int", machine.bits).wrapped)
            machine.memory[address] = new % (1 << machine.bits)
            result.append([old])
        if len(result) > 1:
            machine.notes.append("Lanes take their turns in order; hardware need not.")
        return result

    return run


def _atomics() -> Iterator[tuple[str, Model]]:
    def in_words(machine: Machine, base: int, offset: int) -> int:
        return base + 4 * (INT.wrapped(offset) if machine.number("SIGN_EXTEND") else offset)

    def with_base(machine: Machine, offset: int) -> int:
        return offset + machine.number("BASE")

    def in_buffer(machine: Machine, buffer: int, offset: int) -> int:
        if [buffer] != machine.sources[0][0]:
            raise InputError("the model has one buffer, so all lanes have to name the same")
        return offset << (machine.number("OFFSET_SHIFT") & 63)

    forms: dict[str, tuple[Callable[..., int], tuple[int, ...], set[str]]] = {
        "global_atomic{}": (lambda _, address: address, (64,), set()),
        "global_atomic{}_agx": (in_words, (64, 32), {"SIGN_EXTEND"}),
        "shared_atomic{}": (with_base, (32,), {"BASE"}),
        "task_payload_atomic{}": (with_base, (32,), {"BASE"}),
        "ssbo_atomic{}": (in_buffer, (32, 32), {"OFFSET_SHIFT"}),
    }
    for name, (address_of, widths, indices) in forms.items():
        for swap in (False, True):
            all_widths = (*widths, 0, 0) if swap else (*widths, 0)
            model = Model(
                _atomic(address_of, swap),
                "the comments in Mesa's nir_intrinsics.py, and LLVM's reference for atomicrmw",
                (-1, *[1] * (len(all_widths) - 1)),
                all_widths,
                frozenset({"ATOMIC_OP"}),
                frozenset({"ACCESS", *indices}),
                (32,) if address_of is in_words else (16, 32, 64),
            )
            yield name.format("_swap" if swap else ""), model


_LOWERING = "Mesa's own lowering in nir_lower_subgroups.c"


def _shuffle(pick: Callable[..., int], operands: int = 1, group: int = 1) -> Model:
    return Model(_reads_lane(pick, group), _LOWERING, (0, *[1] * operands), (0, *[32] * operands))


MODELS: dict[str, Model] = {
    "rotate": Model(_rotate, _LOWERING, (0, 1), (0, 32), frozenset({"CLUSTER_SIZE"}), frozenset({"EXECUTION_SCOPE"})),
    "shuffle": _shuffle(lambda _, index: index),
    "shuffle_xor": _shuffle(lambda lane, mask: lane ^ mask),
    "shuffle_up": _shuffle(lambda lane, delta: lane - delta),
    "shuffle_down": _shuffle(lambda lane, delta: lane + delta),
    "quad_broadcast": _shuffle(lambda lane, index: lane & ~3 | index if index < 4 else -1, group=4),
    "quad_swap_horizontal": _shuffle(lambda lane: lane ^ 1, 0, group=4),
    "quad_swap_vertical": _shuffle(lambda lane: lane ^ 2, 0, group=4),
    "quad_swap_diagonal": _shuffle(lambda lane: lane ^ 3, 0, group=4),
    "quad_vote_any": Model(_quad_vote(any), _LOWERING, (1,), (0,), sizes=(1,)),
    "quad_vote_all": Model(_quad_vote(all), _LOWERING, (1,), (0,), sizes=(1,)),
    "byte_permute_amd": Model(
        _permute_bytes, "the folding expression of Mesa's opcode byte_perm_amd", (1, 1, 1), (32,) * 3, sizes=(32,)
    ),
    "lane_permute_16_amd": Model(
        _reads_lane(lambda lane, low, high: lane & ~15 | (high << 32 | low) >> 4 * (lane & 15) & 15, 16),
        "the documentation of permlane16_u32 in Rust's core::arch::amdgpu, and RADV's use of it",
        (1, 1, 1),
        (32,) * 3,
        sizes=(32,),
    ),
    **dict(_atomics()),
}
