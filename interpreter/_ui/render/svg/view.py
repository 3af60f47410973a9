"""All that one viewer's page shows of a game."""

from collections.abc import Mapping, Sequence
from typing import Any

from ...._api import State, knowledge_of, rules_of, run_of
from ...._base.source import Span
from ...._knowledge.history import Heading, Moved
from ...._knowledge.visibility import Viewer
from ..text.ending import verdict
from ..text.log import LogLine, LogWriter
from ..text.present import notices
from ..text.scene import Scene, is_kept_waiting
from ..text.seat_names import SeatNames
from .faces import Data
from .prompt import Prompt
from .recent import RecentEvents
from .scores import scores_so_far, sources_of_points
from .table import TableDrawing


def source_line(span: Span) -> dict[str, Any]:
    source, line, _ = span.position
    return {"file": source.name, "line": line}


def view(
    state: State, viewer: Viewer, players: Sequence[str], may_move: bool = True, names: Mapping[int, str] | None = None
) -> tuple[Data, list[LogLine]]:
    """With the lines of its log. `players` are who sits in each seat, and `names` what they are called."""
    game = state.game
    rules = rules_of(state.game)
    seat_names = SeatNames(rules, names)
    memory = run_of(state).values()
    with knowledge_of(game).histories.of(viewer, run_of(state).log) as tracker:
        events = tracker.events[:]
        spans = tracker.spans[:]
    is_asked = may_move and viewer is not None and state.player == viewer
    recent = RecentEvents(events, viewer, spans)
    wanted = {word for move in state.legal_moves() for word in move.arguments} if is_asked else set()
    scene = Scene(game, memory, viewer)
    drawing = TableDrawing(scene, recent, wanted, seat_names)
    data: Data = drawing.data() | {"question": "", "moves": [], "options": {}, "words": {}, "counters": []}
    if is_asked:
        data |= Prompt(state, drawing, events, seat_names).data()
    for seat, player, score in zip(data["seats"], players, scores_so_far(state, scene), strict=True):
        seat |= {"label": seat_names.of(seat["seat"]), "player": player, "rank": None}
        seat |= {"score": score.points if rules.outcome.score else None, "is_score_partial": score.is_partial}
    if state.over:
        result = state.result
        for at, seat in enumerate(data["seats"]):
            sources = sources_of_points(state, viewer, recent, at, result.scores[at]) if rules.outcome.score else []
            is_ranked = len(set(result.ranks)) > 1 or not rules.outcome.wins
            seat |= {"rank": result.ranks[at] if is_ranked else None, "won": bool(result.wins[at]), "sources": sources}
    headings = [event for event in events if isinstance(event, Heading)]
    data |= {
        "score_label": rules.display.labels.get("score", ""),
        "round": next((f"{rules.label(name)} {number}".capitalize() for name, number in headings[-1:]), ""),
        "notices": notices(game, scene.known, viewer) if viewer is not None and viewer >= 0 and not state.over else [],
        "viewer": viewer,
        "player": None if is_kept_waiting(state, viewer) else state.player,
        "phase": [rules.label(name) for name in knowledge_of(game).visibility.phase(memory)],
        "verdict": seat_names.put_in(verdict(rules, state.result)) if state.over else "",
        "moves_made": sum(isinstance(event, Moved) and not event.revealed for event in events),
    }
    lines = LogWriter(rules, in_labels=True).lines(events, spans)
    for line in lines if names else ():
        line.text = seat_names.put_in(line.text)
    return data, lines
