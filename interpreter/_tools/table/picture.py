"""A scene as data for a page. An item is described only where the viewer sees it."""

from collections.abc import Iterator
from dataclasses import replace

from ..._knowledge.sight import Hidden, Seen
from ..._model.types import INT, NO_ITEM, BoolType, Field, ItemType, Kind, ListType, Type, entry_type
from ..._program.values import amounts, entries
from ..words.scene import Holdings, Scene
from ..words.words import is_blank
from . import boards, maps, shapes, tiles
from .contents import Reader, marks
from .faces import Data, faces_of
from .looks import named_by, written
from .recent import Recent
from .shapes import Shape

_DICE, _MOST_DICE, _MOST_ROWS = ("die", "dice"), 20, 12


class Picture:
    """`wanted` are the words of the moves on offer: a cropped board shows those places too."""

    def __init__(self, scene: Scene, recent: Recent | None = None, wanted: set[str] | None = None) -> None:
        self.scene, self.recent, self.wanted = scene, recent or Recent(), wanted or set()
        self.rules, self.faces = scene.rules, faces_of(scene.rules)
        self.reader, self.routes = Reader(scene, self.recent), maps.routes_of(scene.rules)
        self.on_maps = [kind for one in self.routes for kind in one[:2]]
        self.on_maps += [kind for kind in self.rules.kinds.values() if kind.topology or kind.tiling]

    def thing(self, kind: Kind, item: int, count: int = 1) -> Data:
        data = {"name": kind.items[item].name} | self.faces.token(kind, item, count)
        if kind is self.rules.player:
            return data | {"seat": item}
        if kind.name in _DICE and len(kind.items) <= 6:
            return data | {"pips": item + 1}
        if art := tiles.art_of(self.rules, kind):
            tile = shapes.drawing(data["label"], [(0, 0)], 0.6, art.of(written(kind, item)[1]))
            return data | {"tile": tile, "sides": art.sides}
        if self.faces.has_faces(kind) and kind not in self.on_maps:
            data["face"] = self.faces.of(kind, item)
        if kind.designs:
            state = [pair for pair in self.scene.holdings(kind, item) if not isinstance(pair[1], Hidden)]
            data["holdings"] = self.holdings(state, item)
        return data

    def things(self, type_: Type, value: Seen, are_dice: bool = False) -> list[Data]:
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
        return [self.thing(kind, item, count) for item, count in pairs if item != NO_ITEM]

    def holding(self, field: Field, value: Seen, holder: int = 0) -> Data:
        name, display = field.name.partition("[")[0], self.rules.display
        gained = self.recent.changed.get((field, holder))
        data: Data = {"field": name, "label": self.rules.label(field.name), "help": display.help.get(name) or field.doc}
        data |= {"symbol": display.symbols.get(name, ""), "is_new": gained is not None}
        if isinstance(value, Hidden):
            return data | {"hidden": value.count}
        if isinstance(field.type, BoolType):
            return data
        if field.type == INT and not (name == "die" and value in range(1, 7)):
            return data | {"number": value}
        things = self.things(field.type, value, name in _DICE)
        if kind := entry_type(field.type).item_kind:
            for thing in things:
                item = kind.index[thing["name"]]
                thing |= {"is_new": item in (gained or ()), "by": self.recent.played_by.get(field, {}).get(item)}
        return data | {"things": things}

    def holdings(self, holdings: Holdings, holder: int = 0) -> list[Data]:
        return [self.holding(field, value, holder) for field, value in holdings if not is_blank(field.type, value)]

    def _common(self) -> Iterator[Data]:
        for field, value in self.scene.holdings(None):
            if not (any(marks(field, kind) for kind in self.on_maps) and not isinstance(value, Hidden)):
                yield from self.holdings([(field, value)])
            if was := self.recent.cleared.get(field):
                things = [self.thing(field.type.kind, item) | {"by": seat} for item, seat in was]
                yield {"field": "", "label": f"last {self.rules.label(field.name)}", "things": things, "is_past": True}

    def shared_boards(self) -> Iterator[Shape | None]:
        scene, reader = self.scene, self.reader
        yield from (maps.route_map(reader, routes) for routes in self.routes)
        for kind, sites in scene.boards:
            if any(kind is routes.places for routes in self.routes) or self.is_each_seats_own(kind, sites):
                continue
            if kind.topology and kind.topology.columns:
                yield boards.grid(reader, kind, sites, reader.of_all(kind), self.wanted)
            else:
                yield maps.graph(reader, kind)
        yield from (tiles.tile_map(reader, tiling) for tiling in scene.maps)

    def is_each_seats_own(self, kind: Kind, sites: list[Kind]) -> bool:
        """A grid with no state of its own, for which each seat has state, or a set of its places."""
        own = [field for field in self.rules.player.state.values() if field.type.is_collection and marks(field, kind)]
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
                    own_cell.pieces, own_cell.seats = named_by(kind, item)[:1] * (seat in own_cell.seats), []
            else:
                continue
            yield boards.grid(self.reader, kind, [], contents, self.wanted)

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
        player, drawn = self.rules.player, [*self.on_maps, *self._panelled()]

        def is_drawn_elsewhere(field: Field) -> bool:
            is_a_marker = field.secrecy == "everyone" and any(marks(field, kind) for kind in drawn)
            return is_a_marker or field.each in self.scene.own_boards or self._has_rows(field)

        held = [pair for pair in self.scene.holdings(player, seat) if not is_drawn_elsewhere(pair[0])]
        counts = [
            self.holding(replace(field, type=INT), len(entries(field.type, value)), seat) | {"is_new": False}
            for field, value in self.scene.holdings(player, seat)
            if field.type.is_collection and field.secrecy == "everyone" and any(marks(field, kind) for kind in drawn)
        ]
        own = {"holdings": counts + self.holdings(held, seat), "rows": list(self._rows(seat))}
        return self.thing(player, seat) | own | {"boards": list(filter(None, self.own_boards(seat)))}

    def _panelled(self) -> list[Kind]:
        """The kinds whose items have state, and are drawn neither on a board nor as cards."""
        others = (kind for kind in self.scene.others if kind not in self.on_maps)
        return [kind for kind in others if not kind.designs and not self._is_a_seats(kind)]

    def _panels(self, kind: Kind) -> list[Data]:
        contents = self.reader.of_all(kind)
        return [
            {"name": kind.items[item].name, "doc": kind.items[item].doc, "holdings": self.holdings(held, item)}
            | self.faces.token(kind, item)
            | {"markers": [self.thing(self.rules.player, seat) for seat in contents[item].seats]}
            for item, held in self.scene.held[kind].items()
        ]

    def _shown(self) -> Iterator[Data]:
        has_dice = any(field.name in _DICE for field in self.rules.state)
        things_shown = [one for one in self.recent.shown if entry_type(one.type) != INT]
        for shown in filter(None, [self.recent.thrown, *things_shown]):
            if things := self.things(shown.type, shown.value, has_dice):
                yield {"field": "", "label": "shown", "things": things}

    def data(self) -> Data:
        return {
            "boards": [{"name": one[1]["aria-label"], "drawing": one} for one in self.shared_boards() if one],
            "tiles": [self._panels(kind) for kind in self._panelled()],
            "common": [*self._common(), *self._shown()],
            "seats": [self._seat(seat) for seat in range(self.scene.game.players)],
        }
