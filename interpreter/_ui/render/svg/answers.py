"""What a page asks for only when it needs it. None of this delays a move on its way to the other seats."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ...._api import State, knowledge_of, rules_of, run_of
from ...._base.wording import listed
from ...._knowledge.visibility import Viewer
from ...._model.types import INT, ItemType, Kind
from ...._program.values import amounts
from ..text.changes import signed
from ..text.consequences import Previews
from ..text.scene import scene_of
from ..text.seat_names import SeatNames
from ..text.words import facts, value_words
from .contents import ContentsReader
from .faces import Data, faces_of
from .glossary import field_help, related_terms
from .guide import guide
from .looks import Looks, written
from .recent import RecentEvents
from .refusals import Refusal, Refusals
from .scores import scores_so_far, sources_of_points
from .table import TableDrawing

_MOST_PREVIEWS = 200
_MOST_CANDIDATES = 40
_MOST_REASONS = 8


class Viewpoint(NamedTuple):
    """The position that a page shows, and to whom. The state is never changed, so any thread may read it."""

    state: State
    viewer: Viewer
    may_move: bool
    names: Mapping[int, str]

    @property
    def is_asked(self) -> bool:
        return self.may_move and self.viewer is not None and self.state.player == self.viewer

    def named(self, text: str) -> str:
        return SeatNames(rules_of(self.state.game), self.names).put_in(text)


def answer(viewpoint: Viewpoint, asked: Mapping[str, Any]) -> Data:
    """`asked` comes from a browser, so it may hold anything."""
    option = str(asked.get("option") or "")
    match asked.get("about"):
        case "guide":
            return guide(viewpoint.state.game)
        case "moves" if viewpoint.is_asked:
            return {"previews": _previews(viewpoint, _texts(asked.get("moves")))}
        case "thing":
            name = str(asked.get("name"))
            picked = _texts(asked.get("words"))
            found = Refusals(viewpoint.state).of_thing(name, option, picked) if viewpoint.is_asked else []
            return {"reasons": _reasons(viewpoint, found), "notes": list(_notes(viewpoint, name))}
        case "score" if asked.get("seat") in range(viewpoint.state.game.players):
            return {"notes": _score_notes(viewpoint, int(asked["seat"]))}
        case "option" if viewpoint.is_asked:
            refusals = Refusals(viewpoint.state)
            options = [one for one in refusals.options if one.name == option]
            return {
                "reasons": _reasons(
                    viewpoint, [row for one in options for row in refusals.of_option(one, _MOST_CANDIDATES)]
                )
            }
    return {}


def _texts(given: object) -> list[str]:
    return [one for one in given if isinstance(one, str)] if isinstance(given, list) else []


def _previews(viewpoint: Viewpoint, moves: list[str]) -> dict[str, list[Data]]:
    """Each consequence comes with the cards that it gains, unless the move names those itself."""
    state = viewpoint.state
    legal = set(state.legal_moves())
    previews = Previews(state)
    faces = faces_of(rules_of(state.game))
    drawing = TableDrawing(scene_of(state, viewpoint.viewer))
    found: dict[str, list[Data]] = {}
    for move in [move for move in moves if move in legal][:_MOST_PREVIEWS]:
        found[move] = []
        for one in previews.of(move):
            cards = [(kind, item) for kind, item in one.gained if faces.has_faces(kind)]
            things = [drawing.thing(kind, item) for kind, item in cards if kind.items[item].name not in move.split()]
            found[move].append({"text": viewpoint.named(one.text), "things": things, "is_sequel": one.is_sequel})
        if near := _surroundings(drawing.reader, move):
            found[move].append({"text": viewpoint.named(near), "things": [], "is_sequel": False})
    return found


def _score_notes(viewpoint: Viewpoint, seat: int) -> list[Data]:
    state, viewer = viewpoint[:2]
    points = scores_so_far(state, scene_of(state, viewer))[seat].points
    with knowledge_of(state.game).histories.of(viewer, run_of(state).log) as tracker:
        recent = RecentEvents(tracker.events, viewer, tracker.spans)
    sources = [] if points is None else sources_of_points(state, viewer, recent, seat, points)
    return [{"label": viewpoint.named(one["label"]), "text": signed(one["points"])} for one in sources]


def _surroundings(reader: ContentsReader, move: str) -> str:
    """For a move that names one edge or corner: what lies on the places that meet there."""
    layers = [(board, layer) for board, sites in reader.scene.boards for layer in sites if "cells" in layer.fields]
    named = [(board, layer, word) for board, layer in layers for word in move.split()[1:] if word in layer.index]
    if len(named) != 1:
        return ""
    board, layer, word = named[0]
    looks = reader.looks
    places = []
    for cell in layer.fields["cells"].groups[layer.index[word]]:
        own = reader.of(board, cell, reader.scene.holdings(board, cell))
        parts = [_with_what_it_names(looks, *piece) for piece in own.pieces]
        parts += [f"{count} {looks.label(kind, item)}" for kind, item, count in own.tokens]
        parts += [str(number) for _, number in own.numbers if number]
        places += [" ".join(parts)] if parts else []
    return f"that place lies next to {listed(places)}" if places else ""


def _with_what_it_names(looks: Looks, kind: Kind, item: int) -> str:
    named = [value_words(field.type, value) for field, value in facts(kind, item) if field.type.item_kind]
    return looks.label(kind, item) + (f" ({', '.join(named)})" if named else "")


def _reasons(viewpoint: Viewpoint, found: list[tuple[str, Refusal]]) -> list[Data]:
    """Moves that have one reason share a row."""
    moves: dict[str, list[str]] = {}
    for move, refusal in found:
        moves.setdefault(refusal.text, []).append(move)
    rows = []
    for text, own in list(moves.items())[:_MOST_REASONS]:
        named = ", ".join(own[:3]) + (f" and {len(own) - 3} more" if len(own) > 3 else "")
        rows.append({"move": viewpoint.named(named), "text": viewpoint.named(text)})
    return rows


def _notes(viewpoint: Viewpoint, name: str) -> Iterator[Data]:
    """What the rules say of the items that a card's fields name, such as its keywords, and of those fields."""
    rules = rules_of(viewpoint.state.game)
    faces = faces_of(rules)
    kind = next((kind for kind in rules.kinds.values() if name in kind.index), None)
    if not kind:
        return
    design = written(kind, kind.index[name])
    shown = faces.of(*design)["text"]
    placed = rules.display.faces.get(faces.name_of(kind))
    for field, value in facts(*design):
        if placed and not any(field.name in names for names in placed.values()):
            continue
        items: list[tuple[Kind, int]] = []
        if isinstance(field.type, ItemType) and isinstance(value, int):
            items = [(field.type.kind, value)]
        elif field.type.is_collection and field.type.element.item_kind:
            items = [(field.type.kind, item) for item in amounts(field.type, value)]
        for item in items:
            if (text := faces.card_text.plain(faces.text_of(*item))) and text not in shown and item[0] is not design[0]:
                yield {"label": faces.looks.label(*item), "text": text}
        if (items or value) and (text := field_help(rules, field)):
            symbol = rules.display.symbols.get(field.name, "")
            number = value if field.type == INT else ""
            yield {"label": f"{symbol} {rules.label(field.name)} {number}".strip(), "text": text}
    yield from ({"label": label, "text": text} for label, text in related_terms(rules, *design))
