"""A scene as data for a page. An item is described only where the viewer sees it."""

from collections.abc import Iterator
from dataclasses import replace

from ...._knowledge.visibility import Hidden, Seen
from ...._model.types import INT, NO_ITEM, BagType, BoolType, Field, ItemType, Kind, ListType, Type, entry_type
from ...._model.visibility import is_public
from ...._program.values import amounts, entries
from ..preview.masking import evaluate
from ..text.present import PresentValues, counters, formulas_of, has_counters, present_values
from ..text.scene import Holdings, Scene
from ..text.seat_names import SeatNames
from ..text.sorts import are_goods, carries_its_state, owner_state, piles_of
from ..text.words import is_blank
from . import grids, maps, shapes, tiles
from .contents import ContentsReader, refers_to
from .faces import Data, faces_of
from .looks import named_by, written
from .recent import RecentEvents
from .shapes import Shape

_DICE = ("die", "dice")
_MOST_DICE = 20
_MOST_ROWS = 12


class TableDrawing:
    """`wanted` are the words of the moves on offer: a cropped board shows those places too."""

    def __init__(
        self,
        scene: Scene,
        recent: RecentEvents | None = None,
        wanted: set[str] | None = None,
        seat_names: SeatNames | None = None,
    ) -> None:
        self.seat_names = seat_names or SeatNames(scene.rules, None)
        self.scene = scene
        self.recent = recent or RecentEvents()
        self.wanted = wanted or set()
        self.rules = scene.rules
        self.faces = faces_of(scene.rules)
        self.reader = ContentsReader(scene, self.recent)
        self.formulas = formulas_of(scene.rules)
        self._owners: dict[tuple[Kind, int], int] = {}
        """For each piece that has been drawn at a seat, that seat."""
        self._drawn: set[tuple[Kind, int]] = set()
        """The cards that have been drawn with their state."""
        self.routes = maps.routes_of(scene.rules)
        self.on_maps = [kind for one in self.routes for kind in one[:2]]
        self.on_maps += [kind for kind in self.rules.kinds.values() if kind.topology or kind.tiling]

    def thing(self, kind: Kind, item: int, count: int = 1, owner: int | None = None) -> Data:
        data = {"name": kind.items[item].name} | self.faces.token(kind, item, count)
        if kind is self.rules.player:
            return data | {"seat": item, "label": self.seat_names.of(item)}
        if kind.name in _DICE and len(kind.items) <= 6:
            return data | {"pips": item + 1}
        if art := tiles.art_of(self.rules, kind):
            tile = shapes.drawing(data["label"], [(0, 0)], 0.6, art.of(written(kind, item)[1]))
            return data | {"tile": tile, "sides": art.sides}
        values = self._present_values(kind, item, owner)
        if self.faces.has_faces(kind) and kind not in self.on_maps and not are_goods(self.rules, kind):
            data["face"] = self.faces.now(kind, item, values) if values else self.faces.of(kind, item)
        if carries_its_state(self.rules, kind) and (kind.designs or "face" in data):
            self._drawn.add((kind, item))
            is_up_to_date = len(values) == len(self.formulas.of_kind.get(kind, {}))
            said_otherwise = {*(self.formulas.folded_in if is_up_to_date else ()), owner_state(self.rules, kind)}
            state = [pair for pair in self.scene.holdings(kind, item) if not isinstance(pair[1], Hidden)]
            data["holdings"] = self.holdings([pair for pair in state if pair[0] not in said_otherwise], item)
        return data

    def _present_values(self, kind: Kind, item: int, owner: int | None) -> PresentValues:
        """A card that no seat holds has the values that it would have for the viewer."""
        if kind not in self.formulas.of_kind:
            return {}
        if owner is None:
            owner = self._owners.get((kind, item), self.scene.seat)
        elif kind.designs:
            self._owners[kind, item] = owner
        return {} if owner is None else present_values(self.scene.game, self.scene.known, kind, item, owner)

    def things(self, type_: Type, value: Seen, are_dice: bool = False, owner: int | None = None) -> list[Data]:
        element = entry_type(type_)
        if not type_.is_collection:
            pairs = [(value, 1)] if isinstance(value, int) else []
        elif isinstance(type_, ListType):
            pairs = [(entry, 1) for entry in entries(type_, value)]
        else:
            pairs = list(amounts(type_, value).items())
        if not isinstance(element, ItemType):
            return [
                {"name": "", "label": str(entry), "count": 1} | ({"pips": entry} if are_dice and 0 < entry < 7 else {})
                for entry, _ in pairs
            ]
        kind = element.kind
        if len(kind.parts) == 2 and not isinstance(type_, ListType):  # by suit, and then by rank
            pairs.sort(key=lambda pair: kind.parts[1].numbers[pair[0]])
        if (are_dice or kind.name in _DICE) and len(kind.items) <= 6 and sum(n for _, n in pairs) <= _MOST_DICE:
            return [
                self.thing(kind, item) | {"pips": item + 1} for item, n in pairs if item != NO_ITEM for _ in range(n)
            ]
        return [self.thing(kind, item, count, owner) for item, count in pairs if item != NO_ITEM]

    def holding(self, field: Field, value: Seen, holder: int = 0) -> Data:
        name = field.name.partition("[")[0]
        display = self.rules.display
        gained = self.recent.changed.get((field, holder))
        data: Data = {"field": name, "label": self.rules.label(field.name), "help": display.help.get(name) or field.doc}
        data |= {"symbol": display.symbols.get(name, ""), "is_new": gained is not None}
        if isinstance(value, Hidden):
            return data | {"hidden": value.count}
        if isinstance(field.type, BoolType):
            return data
        if field.type == INT and not (name == "die" and value in range(1, 7)):
            return data | {"number": value}
        owner = holder // field.places_an_owner if field.owner is self.rules.player else None
        things = self.things(field.type, value, name in _DICE, owner)
        if kind := entry_type(field.type).item_kind:
            for thing in things:
                item = kind.index[thing["name"]]
                thing |= {"is_new": item in (gained or ()), "by": self.recent.played_by.get(field, {}).get(item)}
        if owner is not None and name in display.capacity and field.name == name:
            data["free_slots"] = self._free_slots(name, holder, sum(thing["count"] for thing in things))
        return data | {"things": things, "is_secret": not is_public(field), "is_a_bag": isinstance(field.type, BagType)}

    def _free_slots(self, name: str, holder: int, filled: int) -> int:
        pile = self.rules.player.state[name]
        given = divmod(holder, pile.places_an_owner) if pile.each else (holder,)
        capacity = evaluate(self.scene.game, self.rules.display.capacity[name], self.scene.known, given)
        return max(0, (capacity or 0) - filled)

    def holdings(self, holdings: Holdings, holder: int = 0) -> list[Data]:
        slotted = self.rules.display.capacity
        return [
            self.holding(field, value, holder)
            for field, value in holdings
            if not is_blank(field.type, value) or (field.name in slotted and field.owner is self.rules.player)
        ]

    def _owned_by(self, seat: int | None) -> Iterator[Data]:
        """Cards that lie in no pile, and name their owner. If their kind has no pile, the rest wait in the middle."""
        for kind in self.rules.kinds.values():
            state = owner_state(self.rules, kind)
            if not state or kind in self.on_maps or (seat is None and piles_of(self.rules, kind)):
                continue
            owner = NO_ITEM if seat is None else seat
            items = [item for item in self.scene.in_play(kind) if self.scene.read(state, item) == owner]
            things = [
                self.thing(kind, item, owner=seat) | {"is_new": (state, item) in self.recent.changed}
                for item in items
                if (kind, item) not in self._drawn
            ]
            if things:
                yield {"field": "", "label": self.rules.label(kind.name), "help": kind.doc, "things": things}

    def _is_marked_on_panels(self, field: Field) -> bool:
        """Such as the set of the action spaces that are open."""
        return field.type.is_collection and any(refers_to(field, kind) for kind in self._panelled())

    def _common(self) -> Iterator[Data]:
        for field, value in self.scene.holdings(None):
            is_marked = any(refers_to(field, kind) for kind in self.on_maps) or self._is_marked_on_panels(field)
            if not is_marked or isinstance(value, Hidden):
                yield from self.holdings([(field, value)])
            if was := self.recent.cleared.get(field):
                things = [self.thing(field.type.kind, item) | {"by": seat} for item, seat in was]
                yield {"field": "", "label": f"last {self.rules.label(field.name)}", "things": things, "is_past": True}

    def shared_boards(self) -> Iterator[Shape | None]:
        scene = self.scene
        reader = self.reader
        yield from (maps.route_map(reader, routes) for routes in self.routes)
        for kind, sites in scene.boards:
            if any(kind is routes.places for routes in self.routes) or self.is_each_seats_own(kind, sites):
                continue
            if kind.topology and kind.topology.columns:
                yield grids.grid(reader, kind, sites, reader.of_all(kind), self.wanted)
            else:
                yield maps.graph(reader, kind)
        yield from (tiles.tile_map(reader, tiling) for tiling in scene.maps)

    def is_each_seats_own(self, kind: Kind, sites: list[Kind]) -> bool:
        """A grid with no state of its own, for which each seat has state, or a set of its places."""
        own = [
            field for field in self.rules.player.state.values() if field.type.is_collection and refers_to(field, kind)
        ]
        is_coloured = bool(kind.topology and kind.topology.columns and self.reader.looks.colour(kind, 0))
        return not sites and not kind.state and (kind in self.scene.own_boards or bool(own) and is_coloured)

    def own_boards(self, seat: int) -> Iterator[Shape | None]:
        for kind, sites in self.scene.boards:
            if kind in self.scene.own_boards:
                held = self.scene.own_boards[kind][seat]
                contents = {item: self.reader.of(kind, item, own) for item, own in held.items()}
                for item, own in held.items():
                    contents[item].is_new = any(
                        (state, seat * len(kind.items) + item) in self.recent.changed for state, _ in own
                    )
            elif self.is_each_seats_own(kind, sites):
                contents = self.reader.of_all(kind)
                for item, own_cell in contents.items():
                    own_cell.pieces = named_by(kind, item)[:1] if seat in own_cell.seats else []
                    own_cell.seats = []
            else:
                continue
            yield grids.grid(self.reader, kind, [], contents, self.wanted)

    def _rows(self, seat: int) -> Iterator[Data]:
        """The state that a seat has for each of a few items, even where that is empty."""
        player = self.rules.player
        for field in (field for field in player.state.values() if self._has_rows(field)):
            assert field.each
            for item in self.scene.in_play(field.each):
                holder = seat * len(field.each.items) + item
                yield self.thing(field.each, item) | {
                    "held": self.holding(field, self.scene.read(field, holder), holder)
                }
        for kind in filter(self._is_a_seats, self.scene.others):
            whose, other = sorted(kind.parts, key=lambda part: part.type.kind is not player)
            own = [item for item in self.scene.in_play(kind) if whose.numbers[item] == seat]
            for item in own if len(own) <= _MOST_ROWS else ():
                for field, value in self.scene.holdings(kind, item):
                    yield self.thing(other.type.kind, other.numbers[item]) | {"held": self.holding(field, value, item)}

    def _has_rows(self, field: Field) -> bool:
        each = field.each
        return bool(each and not each.topology and len(each.items) <= _MOST_ROWS and self.rules.is_displayed(field))

    def _is_a_seats(self, kind: Kind) -> bool:
        return len(kind.parts) == 2 and any(part.type.kind is self.rules.player for part in kind.parts)

    def _seat(self, seat: int) -> Data:
        player = self.rules.player
        drawn = [*self.on_maps, *self._panelled()]

        def is_drawn_elsewhere(field: Field) -> bool:
            is_a_marker = is_public(field) and any(refers_to(field, kind) for kind in drawn)
            return is_a_marker or field.each in self.scene.own_boards or self._has_rows(field)

        held = [pair for pair in self.scene.holdings(player, seat) if not is_drawn_elsewhere(pair[0])]
        counts = [
            self._count_of_markers(field, value, seat)
            for field, value in self.scene.holdings(player, seat)
            if field.type.is_collection and is_public(field) and any(refers_to(field, kind) for kind in drawn)
        ]
        if has_counters(self.rules):
            for label, number, usual in counters(self.scene.game, self.scene.known, seat):
                counts.append({"field": "", "label": label, "number": number, "printed": usual})
        own = {"holdings": counts + self.holdings(held, seat), "rows": list(self._rows(seat))}
        own["holdings"] += self._owned_by(seat)
        return self.thing(player, seat) | own | {"boards": list(filter(None, self.own_boards(seat)))}

    def _count_of_markers(self, field: Field, value: Seen, seat: int) -> Data:
        """The markers themselves are drawn where they stand."""
        data = self.holding(replace(field, type=INT), len(entries(field.type, value)), seat) | {"is_new": False}
        return data | {"label": f"{data['label']} on the board"} if field.type.kind in self.on_maps else data

    def _panelled(self) -> list[Kind]:
        """The kinds whose items have state, and are drawn neither on a board nor as cards."""
        others = (kind for kind in self.scene.others if kind not in self.on_maps)
        return [kind for kind in others if not carries_its_state(self.rules, kind) and not self._is_a_seats(kind)]

    def _panels(self, kind: Kind) -> list[Data]:
        """A card that carries its state gets a panel only if it lies nowhere in sight."""
        held = {item: own for item, own in self.scene.held[kind].items() if (kind, item) not in self._drawn}
        if carries_its_state(self.rules, kind):
            held = {item: own for item, own in held.items() if not any(isinstance(seen, Hidden) for _, seen in own)}
        contents = self.reader.of_all(kind) if held else {}
        sets = [
            (field, entries(field.type, seen))
            for field, seen in self.scene.holdings(None)
            if refers_to(field, kind) and self._is_marked_on_panels(field) and not isinstance(seen, Hidden)
        ]
        panels = []
        for item, own in held.items():
            marks = [{"field": "", "label": self.rules.label(field.name)} for field, items in sets if item in items]
            named = [seen for field, seen in own if field.type.item_kind is self.rules.player]
            markers = [self.thing(self.rules.player, seat) for seat in contents[item].seats if seat not in named]
            panels.append(
                {"name": kind.items[item].name, "doc": kind.items[item].doc}
                | {"holdings": marks + self.holdings(own, item)}
                | {"face": self.faces.of(kind, item) if self.faces.has_faces(kind) else None, "markers": markers}
                | self.faces.token(kind, item)
            )
        return panels

    def _shown(self) -> Iterator[Data]:
        has_dice = any(field.name in _DICE for field in self.rules.state)
        things_shown = [one for one in self.recent.shown if entry_type(one.type) != INT]
        for shown in filter(None, [self.recent.last_roll, *things_shown]):
            if things := self.things(shown.type, shown.value, has_dice):
                yield {"field": "", "label": "shown", "things": things}

    def data(self) -> Data:
        seats = [self._seat(seat) for seat in range(self.scene.game.players)]
        common = [*self._common(), *self._owned_by(None), *self._shown()]
        others = [kind for kind in self.scene.others if kind not in self.on_maps and not kind.designs]
        panels = (self._panels(kind) for kind in others if not self._is_a_seats(kind))
        return {
            "boards": [{"name": one[1]["aria-label"], "drawing": one} for one in self.shared_boards() if one],
            "panels": list(filter(None, panels)),
            "common": common,
            "seats": seats,
        }
