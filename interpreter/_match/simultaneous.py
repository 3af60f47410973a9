"""Simultaneous moves: a secret choice that several seats make, or an `at once` block.

The rules ask the seats in order. To ask a later seat early, the seats before it make placeholder moves on a copy of
the game. The checker has made sure that those change nothing that the later seat can see or do.
"""

from collections.abc import Sequence

from .._api import State, knowledge_of, machine_of, run_of
from .._base.diagnostics import IllegalMove, RulesError
from .._knowledge.history import is_amid_an_answer
from .._program.trace_events import Reveals

_MOST_PLACEHOLDER_MOVES = 2_000


def is_simultaneous(state: State) -> bool:
    return state.player is not None and run_of(state).yield_point.secret


def is_within_secret_answer(state: State) -> bool:
    """Whether the seat has made some of the picks of one secret answer, but not all."""
    return is_amid_an_answer(machine_of(state.game).program, run_of(state).memory)


def ends_the_block(state: State, move: str) -> bool:
    """Whether the move is the last of the simultaneous ones, so that all of them are revealed."""
    run = run_of(state)
    topics: list[object] = []
    engine = knowledge_of(state.game).histories.engine
    engine.resume(run.values()[:], run.number_of(move), lambda trace, _: topics.append(trace.topic))
    return any(isinstance(topic, Reveals) for topic in topics)


def early_position(real: State, seat: int, pending: Sequence[str]) -> State | None:
    """The position in which the seat is to move after its pending moves, or None if it has nothing to answer now.

    A draw in the seat's own turn has to wait for the real game, whose draws come in one order.
    """
    state = real.copy()
    remaining = list(pending)
    layout = machine_of(real.game).program.layout
    for _ in range(_MOST_PLACEHOLDER_MOVES):
        if state.player == seat:
            if not remaining:
                return state
            move = remaining.pop(0)
        elif state.player is not None:
            move = state.legal_moves()[0]
        elif layout.seat_apart(run_of(state).values()) == seat:
            return None
        else:
            move = run_of(state).draw([0])
        try:
            if ends_the_block(state, move):
                return None
            state.apply(move)
        except (RulesError, IllegalMove):  # unless a placeholder caused it, the real game meets it too
            return None
    return None
