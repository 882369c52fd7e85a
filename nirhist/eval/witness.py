"""Searching edge values for an input on which two versions of an opcode disagree."""

import math
import random
from collections.abc import Iterable, Iterator
from itertools import chain, islice, product

from nirhist.errors import UnreadableError
from nirhist.eval.caveats import Caveat
from nirhist.eval.constant_folder import Folder, bit_sizes
from nirhist.eval.floats import IEEE
from nirhist.eval.scalars import Scalar
from nirhist.eval.values import shown, to_bits
from nirhist.kinds import Opcode
from nirhist.model import Event, Witness

INPUTS_PER_SIZE = 700


def with_witnesses(events: Iterable[Event], inputs_per_size: int = INPUTS_PER_SIZE) -> list[Event]:
    result = []
    for event in events:
        was, now = (*event.before, None)[0], (*event.after, None)[0]
        if "const_expr" in event.fields and isinstance(was, Opcode) and isinstance(now, Opcode):
            try:
                event = event._replace(witness=_search(was, now, inputs_per_size))
            except UnreadableError as error:
                event = event._replace(witness=Witness(f"unknown: {error}"))
        result.append(event)
    return result


def _search(was: Opcode, now: Opcode, inputs_per_size: int) -> Witness:
    if (was.input_sizes, was.output_size) != (now.input_sizes, now.output_size):
        raise UnreadableError("the operands differ")
    sizes = set(bit_sizes(was) or [32]) & set(bit_sizes(now) or [32])
    tried, weaker = 0, None
    for size in sorted(sizes, key=lambda size: (size == 1, size)):
        old, new = Folder(was, size), Folder(now, size)
        if [t.bits for t in old.input_types] != [t.bits for t in new.input_types]:
            continue
        for inputs in islice(_inputs(new.input_types, now.input_sizes), inputs_per_size):
            tried += 1
            results = old.fold(inputs), new.fold(inputs)
            if results[0] != results[1] and _readable(old, results[0]) != _readable(new, results[1]):
                witness = _witness(now, size, inputs, (old, new), results)
                if None not in chain(*results):
                    return witness
                weaker = weaker or witness
    if not tried:
        raise UnreadableError("the two have no bit size in common")
    return weaker or Witness(f"none found among {tried:,} edge inputs")


def _readable(folder: Folder, result: list[int | None]) -> str:
    """All NaNs read alike, as do true of one bit and of 32."""
    return ",".join(shown(folder.output_type, bits) for bits in result)


def _witness(
    opcode: Opcode, size: int, inputs: list[list[int]], folders: Iterable[Folder], results: Iterable[list[int | None]]
) -> Witness:
    (old, new), (was, now) = folders, results
    arguments = (",".join(shown(t, bits) for bits in parts) for t, parts in zip(new.input_types, inputs, strict=True))
    call = f"{opcode.name}({', '.join(arguments)})"
    if bit_sizes(opcode):
        call = f"{size}-bit {call}"
    summary = f"{call}: {_readable(old, was)}, then {_readable(new, now)}"
    if Caveat.SIGNED_OVERFLOW in old.caveats + new.caveats:
        summary += ", if signed overflow wraps"
    return Witness(summary, True, size, tuple(map(tuple, inputs)), tuple(was), tuple(now))


def _edge_values(type_: Scalar) -> list[int]:
    bits, top = type_.bits, 1 << type_.bits - 1
    if type_.family == "bool":
        return [0, 2 * top - 1]
    if type_.family == "float":
        plain = [
            1.0,
            0.0,
            -1.0,
            2.0,
            0.5,
            -0.0,
            1.5,
            2.5,
            -2.5,
            0.1,
            3.0,
            1e-5,
            255.0,
            65520.0,
            2.0**31,
            -(2.0**31),
            1e20,
        ]
        format_ = IEEE[bits]
        odd = [1, format_.overflow - 1, format_.encode(1.0) + 1, 1 << format_.fraction_bits]
        numbers = [to_bits(type_, number) for number in (*plain, math.inf, -math.inf, math.nan)] + odd
    else:
        numbers = [1, 0, 2, 9, -1, 3, 7, 8, 16, 31, 32, 33, bits, bits - 1, -2, -7, 255, top - 1, top, top + 1]
        numbers += [0x123456789ABCDEF0 >> 64 - bits, 0xDEADBEEF_8BADF00D >> 64 - bits, 1 << bits // 2]
    return list(dict.fromkeys(number & 2 * top - 1 for number in numbers))


def _inputs(types: list[Scalar], sizes: tuple[int, ...]) -> Iterator[list[list[int]]]:
    """Plain values first, so that a witness is easy to read."""
    pools = [_edge_values(type_) for type_, size in zip(types, sizes, strict=True) for _ in range(size or 1)]
    flat: Iterable[Iterable[int]] = product(*pools)
    if math.prod(map(len, pools)) > INPUTS_PER_SIZE:
        choose = random.Random(0).choice
        plain = islice(product(*(pool[:5] for pool in pools)), INPUTS_PER_SIZE // 5)
        flat = chain(plain, ([choose(pool) for pool in pools] for _ in range(INPUTS_PER_SIZE)))
    for values in map(iter, islice(flat, INPUTS_PER_SIZE)):
        yield [list(islice(values, size or 1)) for size in sizes]
