"""A game's log: where it began, and the answers since. That is enough to replay it."""

from typing import Any, NamedTuple, TypeAlias

from .._program import code as ir
from .._program.program import Program


class Resumed(NamedTuple):
    """The origin of a game that starts from a memory at a yield point.

    A sample has a `past`: the draws and moves that lead there. Without one, `known` is the history that `seat` has
    so far.
    """

    memory: list[int]
    seat: int | None = None
    known: tuple[str, ...] = ()
    past: tuple[int, ...] | None = None


Origin: TypeAlias = tuple[int, bool] | Resumed
"""A seed and whether draws are manual; or a memory to resume from."""
Log: TypeAlias = tuple[Any, Any]
"""A linked list: the earlier log and the last answer, or at the root None and the origin.

Copies of a state share it.
"""


def answers_since(log: Log, earlier: Log | None) -> tuple[Log, list[int]]:
    """Walks back to `earlier` or to the root. Returns that log, and the answers after it."""
    answers = []
    while log is not earlier and log[0] is not None:
        log, answer = log
        answers.append(answer)
    return log, answers[::-1]


def first_memory(program: Program, origin: Origin) -> list[int]:
    if isinstance(origin, Resumed):
        return origin.memory[:]
    memory = list(program.memory)
    memory[ir.RANDOM] = origin[0]
    memory[ir.MANUAL] = int(origin[1])
    return memory
