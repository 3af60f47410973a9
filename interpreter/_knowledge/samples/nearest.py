"""What stands in for a sample when none is found: the course that got furthest, made to look right from there on."""

from contextlib import suppress

from ..._base.chance import Stream, by_weight
from ..._base.diagnostics import RulesError
from ..._machine.batch import numbers_in
from ..._program import code as ir
from ..._program.values import entries
from ..eyes import Change
from ..sight import WAITING, Hidden, Place, Seen
from ..witness import Moved, is_amid_an_answer
from .cells import PICKS_A_LINE
from .replay import Course, Replay, Slip

_TRIES = 20


def nearest(replay: Replay, course: Course, slip: Slip, stream: Stream) -> list[int] | None:
    """It makes the moves of the history where it can, and others where it cannot. What the seat saw is written in."""
    position = course.when(slip.step) if slip.is_after else slip.when
    for _ in range(_TRIES):
        with suppress(RulesError):
            memory = replay.memory_at(course, slip.step)
            if _play_on(replay, memory, position // PICKS_A_LINE, stream):
                return memory
    return None


def _play_on(replay: Replay, memory: list[int], position: int, stream: Stream) -> bool:
    clues, goal, engine = replay.clues, replay.goal, replay.sight.machine.python
    seen, first = dict(clues.opening), clues.index_at(position)

    def reach_a_decision(passing: tuple[int, ...] = (ir.CHANCE, WAITING)) -> None:
        while (turn := replay.sight.turn(memory, clues.viewer)) in passing:
            offers = engine.offers(memory)
            answer = by_weight(offers, stream.cells, 0) if turn == ir.CHANCE else stream.pick(numbers_in(offers))
            engine.resume(memory, answer)
        _write(replay, memory, seen)

    for index, line in enumerate(clues.lines[: clues.index_at(goal.end)]):
        if isinstance(line, Change):
            seen[line.field, line.holder] = line.after
        elif isinstance(line, Moved) and index >= first:
            reach_a_decision()
            while memory[ir.SEAT] >= 0:
                offers = engine.offers(memory)
                fitting = replay.things.fitting(offers, line.move, in_full=line.seat == clues.viewer)
                engine.resume(memory, stream.pick(fitting or numbers_in(offers)))
                if line.move or not is_amid_an_answer(replay.program, memory):
                    break
    if goal.seat != ir.CHANCE:
        reach_a_decision((ir.CHANCE,) if goal.seat == WAITING else (ir.CHANCE, WAITING))
    engine.offers(memory)
    return replay.sight.turn(memory, clues.viewer) == goal.seat


def _write(replay: Replay, memory: list[int], seen: dict[Place, Seen]) -> None:
    for (field, holder), value in seen.items():
        if not isinstance(value, Hidden):
            whole = value if isinstance(value, int) else entries(field.type, value)
            replay.program.layout.write(memory, field, holder, whole)
