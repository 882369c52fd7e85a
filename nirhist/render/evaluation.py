"""`eval` as text."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from nirhist.render.style import columns, noted, paint

if TYPE_CHECKING:
    from nirhist.eval.evaluation import Evaluation


def evaluation_text(evaluation: Evaluation, width: int) -> Iterator[str]:
    digits = -(-int("".join(filter(str.isdigit, evaluation.type))) // 4)
    size = len(evaluation.result) // evaluation.lanes

    def cells(lane: int, values: list[str], result: list[int | None]) -> list[str]:
        raw = ("-" if bits is None else f"0x{bits:0{digits}x}" for bits in result[lane * size :][:size])
        return [paint(", ".join(values[lane * size :][:size]), "bold"), ", ".join(raw)]

    answers = [(evaluation.type, evaluation.values, evaluation.result)]
    if evaluation.intended and evaluation.intended_values:
        answers.append(("intended", evaluation.intended_values, evaluation.intended))
    yield paint(f"{evaluation.name} at {evaluation.commit[:11]}", "dim")
    if evaluation.lanes == 1:
        rows = [[title, *cells(0, values, result)] for title, values, result in answers]
    else:
        rows = [["lane", *(heading for title, *_ in answers for heading in (title, "bits"))]]
        rows += [
            [str(n), *(c for _, values, result in answers for c in cells(n, values, result))]
            for n in range(evaluation.lanes)
        ]
    yield from columns(rows, width)
    yield from (f"memory[{address}] = {word}  0x{word:0{digits}x}" for address, word in evaluation.memory.items())
    yield from noted(evaluation.notes, width)
