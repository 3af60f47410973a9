"""All that one viewer's page shows of a game."""

from collections.abc import Sequence
from typing import Any

from ..._api import State, knowledge_of, rules_of, run_of
from ..._base.source import Span
from ..._knowledge.sight import Viewer
from ..._knowledge.witness import Moved
from ..words.ending import verdict
from ..words.scene import Scene, is_kept_waiting
from ..words.story import Line, Story
from .asking import Asking
from .faces import Data
from .picture import Picture
from .recent import Recent
from .scores import scores_so_far, sources_of_points


def place_of(span: Span) -> dict[str, Any]:
    source, line, _ = span.position
    return {"file": source.name, "line": line}


def view(state: State, viewer: Viewer, players: Sequence[str], may_move: bool = True) -> tuple[Data, list[Line]]:
    """With the lines of its log. `players` are who sits in each seat."""
    game, rules, memory = state.game, rules_of(state.game), run_of(state).values()
    with knowledge_of(game).witnesses.of(viewer, run_of(state).log) as witness:
        events, spans = witness.events[:], witness.spans[:]
    is_asked, recent = may_move and viewer is not None and state.player == viewer, Recent(events, viewer)
    wanted = {word for move in state.legal_moves() for word in move.arguments} if is_asked else set()
    picture = Picture(Scene(game, memory, viewer), recent, wanted)
    data: Data = picture.data() | {"question": "", "moves": [], "options": {}, "words": {}, "facts": []}
    if is_asked:
        data |= Asking(state, picture, events).data()
    for seat, player, score in zip(data["seats"], players, scores_so_far(state, viewer), strict=True):
        seat |= {"player": player, "score": score if rules.outcome.score else None, "rank": None}
    if state.over:
        result = state.result
        for at, (seat, sources) in enumerate(zip(data["seats"], sources_of_points(state, viewer, recent), strict=True)):
            is_ranked = len(set(result.ranks)) > 1 or not rules.outcome.wins
            seat |= {"rank": result.ranks[at] if is_ranked else None, "won": bool(result.wins[at]), "sources": sources}
    data |= {
        "viewer": viewer,
        "player": None if is_kept_waiting(state, viewer) else state.player,
        "phase": [rules.label(name) for name in knowledge_of(game).sight.phase(memory)],
        "verdict": verdict(rules, state.result) if state.over else "",
        "moves_made": sum(isinstance(event, Moved) and not event.revealed for event in events),
    }
    return data, Story(rules, in_labels=True).lines(events, spans)
