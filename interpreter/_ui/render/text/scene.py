"""The table at one moment, as a viewer sees it: what both the text and the page are drawn from."""

from dataclasses import replace
from functools import cache, cached_property, partial
from typing import NamedTuple

from ...._api import Game, State, knowledge_of, machine_of, rules_of, run_of
from ...._knowledge.visibility import WAITING, Hidden, Seen, Viewer
from ...._model.rules import Rules
from ...._model.types import NO_ITEM, BagType, Field, Kind, ListType, Tiling, entry_type
from ...._model.visibility import is_public
from ...._program.evaluate import members
from ...._program.values import entries
from ..preview.masking import Masked, masked
from .sorts import carries_its_state

HEX_HEIGHT = 0.866
MOST_UNCROPPED = 400
Holdings = list[tuple[Field, Seen]]


class Placed(NamedTuple):
    item: int
    x: float
    y: float
    holdings: Holdings


def cropped(places: list[Placed], used: set[int]) -> list[Placed]:
    """Of a great board, the part that is in use, with one place to spare all round."""
    xs, ys = [one.x for one in places if one.item in used], [one.y for one in places if one.item in used]
    if len(places) <= MOST_UNCROPPED or not xs:
        return places
    left = min(xs) - 1.1
    right = max(xs) + 1.1
    top = min(ys) - 1.1
    bottom = max(ys) + 1.1
    return [one for one in places if left <= one.x <= right and top <= one.y <= bottom]


def is_kept_waiting(state: State, viewer: Viewer) -> bool:
    return knowledge_of(state.game).visibility.turn(run_of(state).memory, viewer) == WAITING


def now_words(state: State, viewer: Viewer) -> str:
    return "the others are to move, at once" if is_kept_waiting(state, viewer) else run_of(state).now()


def _is_one_of_many(rules: Rules, field: Field) -> bool:
    """Such state is shown only once it has changed."""
    return bool(field.each or field.holder and (field.holder.tiling or carries_its_state(rules, field.holder)))


def _is_a_grid(kind: Kind) -> bool:
    return bool(kind.topology and kind.topology.columns)


class Scene:
    def __init__(self, game: Game, memory: list[int], viewer: Viewer) -> None:
        self.game = game
        self.memory = memory
        self.viewer = viewer
        self.seat = viewer if viewer is not None and viewer >= 0 else None
        self.rules = rules_of(game)
        self.held: dict[Kind | None, dict[int, Holdings]] = {}
        self.own_boards: dict[Kind, dict[int, dict[int, Holdings]]] = {}
        """For each board that every seat has a copy of: by seat, what is on each place."""
        visibility = knowledge_of(game).visibility
        self.read = partial(visibility.read, memory, viewer)
        first = list(visibility.program.memory)
        layout = visibility.program.layout

        @cache
        def is_plain(field: Field) -> bool:
            """One public cell, which is shown only once it has changed."""
            is_one_cell = not isinstance(field.type, BagType | ListType) and not layout.at_once
            return is_one_cell and is_public(field) and not field.each and _is_one_of_many(self.rules, field)

        for field, holder in visibility.places([field for field in self.rules.state if self.rules.is_displayed(field)]):
            if is_plain(field) and memory[(at := layout.address(field, holder))] == first[at]:
                continue  # the quick way past the hundreds of cards that nothing has happened to
            seen = self.read(field, holder)
            if field.each and field.owner is self.rules.player and _is_a_grid(field.each):
                seat, place = divmod(holder, field.places_an_owner)
                self.own_boards.setdefault(field.each, {}).setdefault(seat, {}).setdefault(place, []).append(
                    (field, seen)
                )
            if _is_one_of_many(self.rules, field) and seen == visibility.read(first, viewer, field, holder):
                continue
            shown = replace(field, name=field.own_name(holder)) if field.each else field
            self.held.setdefault(field.owner, {}).setdefault(holder // field.places_an_owner, []).append((shown, seen))

    @cached_property
    def known(self) -> Masked:
        return masked(self.game, self.memory, self.viewer)

    def holdings(self, kind: Kind | None, holder: int = 0) -> Holdings:
        return self.held.get(kind, {}).get(holder, [])

    def in_play(self, kind: Kind) -> list[int]:
        return members(machine_of(self.game).program.in_play[kind])

    @property
    def boards(self) -> list[tuple[Kind, list[Kind]]]:
        """Each board, with the kinds of sites that lie on it."""
        kinds = [kind for kind in self.rules.kinds.values() if kind.topology]
        bases = {kind: kind.topology.base for kind in kinds if kind.topology}
        return [(kind, [other for other in kinds if bases[other] is kind]) for kind in kinds if not bases[kind]]

    @property
    def maps(self) -> list[Tiling]:
        return list(machine_of(self.game).program.layout.maps)

    @property
    def others(self) -> list[Kind]:
        """The kinds that have state and lie on no board."""
        drawn = (None, self.rules.player, *(tiling.places for tiling in self.maps))
        return [kind for kind in self.held if kind and kind not in drawn and not kind.topology]

    def seats_on(self, kind: Kind) -> dict[int, int]:
        """For each item that a seat's state names, or whose state names a seat: one such seat."""
        found = dict[int, int]()
        player = self.rules.player
        for holder, named in ((player, kind), (kind, player)):
            for own, holdings in self.held.get(holder, {}).items():
                for field, seen in holdings:
                    if entry_type(field.type) == named.type and not isinstance(seen, Hidden):
                        others = [seen] if isinstance(seen, int) and field.type.is_scalar else entries(field.type, seen)
                        found |= dict((at, own) if holder is player else (own, at) for at in others if at != NO_ITEM)
        return found

    def named_in_common(self, kind: Kind) -> set[int]:
        """The items that the game's own collections hold."""
        held = [pair for pair in self.holdings(None) if pair[0].type.is_collection and not isinstance(pair[1], Hidden)]
        return {at for field, seen in held if field.type.element == kind.type for at in entries(field.type, seen)}

    def number(self, kind: Kind, name: str, item: int) -> int:
        """Of what `lay` sets, which everyone sees."""
        value = self.read(kind.state[name], item)
        assert isinstance(value, int)
        return value

    def places(self, kind: Kind) -> list[Placed]:
        items = self.in_play(kind)
        if kind.tiling:
            items = [at for at in items if self.number(kind, "is_open", at) or self.number(kind, "tile", at) != NO_ITEM]
        return [Placed(item, *self._position(kind, item), self.holdings(kind, item)) for item in items]

    def _position(self, kind: Kind, item: int) -> tuple[float, float]:
        if kind.tiling:
            column, row = (self.number(kind, name, item) for name in ("column", "row"))
            return (column / 2, row * HEX_HEIGHT) if len(kind.tiling.offsets) == 6 else (column, row)
        assert kind.topology
        if kind.topology.shape == "links" and kind.ends:
            (x1, y1), (x2, y2) = (self._position(kind.ends.type.kind, end) for end in kind.ends.groups[item])
            parallel = kind.fields["parallel"].groups[item]
            share = (1 + sum(other < item for other in parallel)) / (2 + len(parallel))
            return x1 + (x2 - x1) * share, y1 + (y2 - y1) * share
        given = self.rules.display.positions if kind.topology.shape in ("graph", "track") else {}
        return given.get(kind.items[item].name, kind.topology.positions[item])


def scene_of(state: State, viewer: Viewer) -> Scene:
    return Scene(state.game, run_of(state).values(), viewer)
