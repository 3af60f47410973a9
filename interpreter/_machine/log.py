"""All that is needed to play a game again: where it began, and the answers since."""

from typing import Any, NamedTuple, TypeAlias

from .._program import code as ir
from .._program.program import Program


class Resumed(NamedTuple):
    """The start of a game that begins at a stop.

    A sample has a `past`: the draws and moves that lead there. Without one, `known` is what one seat already knows.
    """

    memory: list[int]
    seat: int | None = None
    known: tuple[str, ...] = ()
    past: tuple[int, ...] | None = None


Origin: TypeAlias = tuple[int, bool] | Resumed
"""A seed and whether draws are manual, or else a memory."""
Log: TypeAlias = tuple[Any, Any]
"""The log before and the last answer; at the root, None and the origin. Copies of a state share it."""


def answers_since(log: Log, earlier: Log | None) -> tuple[Log, list[int]]:
    """Walks back to `earlier` or to the root, and gives that and the answers after it."""
    answers = []
    while log is not earlier and log[0] is not None:
        log, answer = log
        answers.append(answer)
    return log, answers[::-1]


def first_memory(program: Program, origin: Origin) -> list[int]:
    if isinstance(origin, Resumed):
        return origin.memory[:]
    memory = list(program.memory)
    memory[ir.RANDOM], memory[ir.MANUAL] = origin[0], int(origin[1])
    return memory
