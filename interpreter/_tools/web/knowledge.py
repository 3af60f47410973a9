"""What a seat can work out but is not shown: the scores so far, and why an option is not on offer.

Both are worked out on samples, never on the real state, and told only where all the samples agree.
"""

from contextlib import suppress
from functools import partial
from typing import Any

from ..._api import (
    Game,
    State,
    knowledge_of,
    machine_of,
    run_of,
)
from ..._base.chance import Stream
from ..._base.diagnostics import RulesError
from ..._base.source import Span
from ..._knowledge.sight import Viewer
from ..._program import code as ir
from ..._program.notes import Refuses
from ..._program.values import tell

_SAMPLES, _CHANGES, _MOST_REASONS = 16, 160, 300


def place_of(span: Span) -> dict[str, Any]:
    source, line, _ = span.position
    return {"file": source.name, "line": line}


def scores_so_far(state: State, viewer: Viewer) -> list[int | None]:
    game, score = state.game, machine_of(state.game).program.queries.score
    if state.over or score is None:
        return [*state.result.scores] if state.over else [None] * game.players
    machine, knowledge = machine_of(game), knowledge_of(game)
    memories = [knowledge.sight.table(run_of(state).values(), viewer)]
    try:
        if viewer is not None and knowledge.sight.reads_the_unseen(memories[0], viewer, partial(_try, game, score)):
            memories, are_real = knowledge.worlds(run_of(state), viewer, Stream(1), _SAMPLES, _CHANGES)
            if not are_real:
                return [None] * game.players
            memories = [knowledge.sight.table(memory, viewer) for memory in memories]
        found = [{machine.ask(score, memory, seat) for memory in memories} for seat in range(game.players)]
    except RulesError:  # a score may have no meaning before the end
        return [None] * game.players
    return [values.pop() if len(values) == 1 else None for values in found]


def _try(game: Game, score: ir.Code, memory: list[int]) -> None:
    with suppress(RulesError):
        machine_of(game).by_seat(score, memory)


def reasons(state: State) -> list[dict[str, Any]]:
    """For the seat to move, in a game that was lowered to explain itself."""
    assert state.player is not None
    memories, are_real = knowledge_of(state.game).worlds(run_of(state), state.player, Stream(1), _SAMPLES, _CHANGES)
    if not are_real:
        return []
    first, *others = (_reasons_in(state.game, memory) for memory in memories)
    told = []
    for key, (option, text, values, span) in first.items():
        if all(key in other for other in others):
            values = values if all(other[key][2] == values for other in others) else "it turns on what you cannot see"
            told.append({"option": option, "text": text, "values": values} | place_of(span))
    return told[:_MOST_REASONS]


def _reasons_in(game: Game, memory: list[int]) -> dict[object, tuple[str, str, str, Span]]:
    found: dict[object, tuple[str, str, str, Span]] = {}

    def hear(note: ir.Note, values: list[Any]) -> None:
        if isinstance(note.topic, Refuses):
            option, term, evidence = note.topic
            is_candidate = bool(evidence and option.arguments and evidence[0].term is option.arguments[0].source)
            item = option.holding.name if option.holding else ""
            text = f"`{term.span.text}` is false" if term else f"you do not hold {item}"
            key = (option, term, values[0] if is_candidate else None)
            found[key] = (option.name, text, tell(evidence, values), term.span if term else option.span)

    knowledge_of(game).witnesses.engine.offers(memory, hear)
    return found
