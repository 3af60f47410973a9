"""A stand-in for a sample when the search fails: the trajectory that got furthest, patched to look right after that."""

from contextlib import suppress

from ..._base.diagnostics import RulesError
from ..._base.rng import RandomStream, by_weight
from ..._machine.batch import numbers_in
from ..._program import code as ir
from ..._program.values import entries
from ..diff import Change
from ..history import Moved, is_amid_an_answer
from ..visibility import WAITING, Hidden, Seen, StateRef
from .registers import PICKS_PER_LINE
from .replay import Divergence, Replay, Trajectory

_TRIES = 20


def approximate_sample(
    replay: Replay, trajectory: Trajectory, divergence: Divergence, stream: RandomStream
) -> list[int] | None:
    """Makes the history's moves where they are legal and others where not, and writes in the
    values that the seat saw.
    """
    position = trajectory.when(divergence.step) if divergence.is_after else divergence.when
    for _ in range(_TRIES):
        with suppress(RulesError):
            memory = replay.memory_at(trajectory, divergence.step)
            if _play_on(replay, memory, position // PICKS_PER_LINE, stream):
                return memory
    return None


def _play_on(replay: Replay, memory: list[int], position: int, stream: RandomStream) -> bool:
    constraints = replay.constraints
    goal = replay.goal
    engine = replay.visibility.machine.python
    seen = dict(constraints.opening)
    first = constraints.index_at(position)

    def reach_a_decision(passing: tuple[int, ...] = (ir.CHANCE, WAITING)) -> None:
        while (turn := replay.visibility.turn(memory, constraints.viewer)) in passing:
            masks = engine.offers(memory)
            answer = by_weight(masks, stream.cells, 0) if turn == ir.CHANCE else stream.pick(numbers_in(masks))
            engine.resume(memory, answer)
        _write(replay, memory, seen)

    for index, line in enumerate(constraints.lines[: constraints.index_at(goal.end)]):
        if isinstance(line, Change):
            seen[line.field, line.holder] = line.after
        elif isinstance(line, Moved) and index >= first:
            reach_a_decision()
            while memory[ir.SEAT] >= 0:
                masks = engine.offers(memory)
                fitting = replay.entities.matching(masks, line.move, in_full=line.seat == constraints.viewer)
                engine.resume(memory, stream.pick(fitting or numbers_in(masks)))
                if line.move or not is_amid_an_answer(replay.program, memory):
                    break
    if goal.seat != ir.CHANCE:
        reach_a_decision((ir.CHANCE,) if goal.seat == WAITING else (ir.CHANCE, WAITING))
    engine.offers(memory)
    return replay.visibility.turn(memory, constraints.viewer) == goal.seat


def _write(replay: Replay, memory: list[int], seen: dict[StateRef, Seen]) -> None:
    for (field, holder), value in seen.items():
        if not isinstance(value, Hidden):
            whole = value if isinstance(value, int) else entries(field.type, value)
            replay.program.layout.write(memory, field, holder, whole)
