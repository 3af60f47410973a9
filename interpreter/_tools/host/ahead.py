"""Lets a seat answer a secret choice, or take its turn of an `at once` block, before the seats that are asked first.

On a copy of the game, those seats make any move at all. The rules see to it that this changes nothing that the seat
can see or do.
"""

from collections.abc import Sequence

from ..._api import State, knowledge_of, machine_of, run_of
from ..._base.diagnostics import IllegalMove, RulesError
from ..._program.notes import Reveals

_MOST_STAND_INS = 2_000


def is_simultaneous(state: State) -> bool:
    return state.player is not None and run_of(state).stop.secret


def ends_the_block(state: State, move: str) -> bool:
    run, notes = run_of(state), list[object]()
    engine = knowledge_of(state.game).witnesses.engine
    engine.resume(run.values()[:], run.number_of(move), lambda note, _: notes.append(note.topic))
    return any(isinstance(topic, Reveals) for topic in notes)


def look_ahead(real: State, seat: int, waiting: Sequence[str]) -> State | None:
    """Where the seat is to move after its waiting moves, if it is.

    A draw in the seat's own turn has to wait for the game itself, whose draws come in one order.
    """
    if not is_simultaneous(real):
        return real if real.player == seat else None
    state, left, layout = real.copy(), list(waiting), machine_of(real.game).program.layout
    for _ in range(_MOST_STAND_INS):
        if state.player == seat and not left:
            return state
        if state.player is None and layout.seat_apart(run_of(state).values()) == seat:
            break
        if state.player is None:
            move: str = run_of(state).draw([0])
        else:
            move = left.pop(0) if state.player == seat else state.legal_moves()[0]
        try:
            if ends_the_block(state, move):
                break
            state.apply(move)
        except (RulesError, IllegalMove):  # the game itself meets it, if it is real
            break
    return None
