"""A scene as data for the page. An item is described only where the viewer sees it."""

from typing import Any

from ..._knowledge.sight import Hidden, Seen
from ..._model.rules import Rules
from ..._model.terms import FieldOf, StateOf, walk
from ..._model.types import (
    INT,
    NO_ITEM,
    BagType,
    BoolType,
    Field,
    IntType,
    ItemType,
    Kind,
    SetType,
    Type,
    entry_type,
)
from ..._program.values import amounts, entries
from ..words.scene import Holdings, Scene
from ..words.words import facts, is_blank, item_words, seat_words

Data = dict[str, Any]
_SEAT_COLOURS = ("#d8453e", "#2f7fd0", "#e8a020", "#2e9e6b", "#9655c9", "#e26fb0", "#3fb6c4", "#8a6d4b")
_MOST_SHOWN = 60


class Picture:
    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.rules = scene.rules

    def colour(self, kind: Kind, item: int) -> str:
        """Its own, or that of an item among its fields, such as a card's suit."""
        names = [kind.items[item].name]
        for field in kind.fields.values():
            if isinstance(field.type, ItemType) and isinstance(value := field.values[item], int) and value != NO_ITEM:
                names.append(field.type.kind.items[value].name)
        usual = _SEAT_COLOURS[item % len(_SEAT_COLOURS)] if kind is self.rules.player else ""
        return next((colour for name in names if (colour := self.rules.display.colors.get(name, ""))), usual)

    def thing(self, kind: Kind, item: int, count: int = 1, in_full: bool = True) -> Data:
        is_seat = kind is self.rules.player
        label = seat_words(self.rules, item) if is_seat else item_words(kind, item).replace("_", " ")
        data: Data = {"name": kind.items[item].name, "label": label, "colour": self.colour(kind, item), "count": count}
        if is_seat:
            return data | {"seat": item}
        if in_full and not kind.topology and (kind.designs or not kind.state):
            shown, docs = [], [kind.items[item].doc]
            for field, value in facts(kind, item):
                if isinstance(field.type, ItemType) and isinstance(value, int) and field.type.kind.fields:
                    shown += [
                        self.holding(*fact, in_full=False)
                        for fact in facts(field.type.kind, value)
                        if fact[0].type == INT
                    ]
                    docs.append(field.type.kind.items[value].doc)
                elif value:
                    shown.append(self.holding(field, value, in_full=False))
            if kind.fields or any(docs):
                data |= {"facts": shown, "doc": " ".join(docs).strip()}
        return data

    def things(self, type_: Type, value: Seen, in_full: bool) -> list[Data]:
        element = type_.element if type_.is_collection else type_
        if isinstance(type_, BagType):
            pairs = list(amounts(type_, value).items())
        else:
            pairs = [
                (entry, 1)
                for entry in (entries(type_, value) if type_.is_collection else [value])
                if isinstance(entry, int)
            ]
        if not isinstance(element, ItemType):
            return [{"name": "", "label": str(entry), "colour": "", "count": 1} for entry, _ in pairs]
        return [self.thing(element.kind, item, count, in_full) for item, count in pairs if item != NO_ITEM]

    def holding(self, field: Field, value: Seen, in_full: bool = True) -> Data:
        data: Data = {
            "field": field.name.partition("[")[0],
            "label": self.rules.label(field.name),
            "help": self.rules.display.help.get(field.name, "") or field.doc,
        }
        if isinstance(value, Hidden):
            return data | {"hidden": value.count}
        if isinstance(field.type, IntType | BoolType):
            return data | ({"number": value} if field.type == INT else {})
        things = self.things(field.type, value, in_full)
        return data | {"things": things[:_MOST_SHOWN], "more": max(0, len(things) - _MOST_SHOWN)}

    def holdings(self, holdings: Holdings) -> list[Data]:
        return [self.holding(field, value) for field, value in holdings if not is_blank(field.type, value)]

    def markers(self, kind: Kind) -> dict[int, list[Data]]:
        """The seats whose state names each item: pawns on places, flags on areas."""
        found: dict[int, list[Data]] = {}
        for seat in range(self.scene.game.players):
            for field, value in self.scene.holdings(self.rules.player, seat):
                if _marks(field, kind) and not isinstance(value, Hidden):
                    for thing in self.things(field.type, value, False):
                        found.setdefault(kind.index[thing["name"]], []).append(self.thing(self.rules.player, seat))
        return found

    def places(self, kind: Kind) -> list[Data]:
        markers = self.markers(kind)
        condition = self.rules.in_play.get(kind)
        only_for_in_play = (
            {term.field for term in walk(condition.term) if isinstance(term, FieldOf)} if condition else set()
        )
        cells = kind.fields.get("cells", kind.ends) if kind.topology and kind.topology.base else None
        return [
            self.thing(kind, item)
            | {"x": x, "y": y, "holdings": self.holdings(held), "markers": markers.get(item, [])}
            | {
                "facts": [
                    self.holding(*fact)
                    for fact in facts(kind, item)
                    if fact[0].type == INT and fact[0] not in only_for_in_play
                ]
            }
            | ({"touches": [cells.type.kind.items[cell].name for cell in _listed(cells.values[item])]} if cells else {})
            for item, x, y, held in self.scene.places(kind)
        ]

    def board(self, kind: Kind, sites: list[Kind]) -> Data:
        present, links = self.scene.in_play(kind), []
        tiled = "hex" if kind.tiling and len(kind.tiling.offsets) == 6 else "grid"
        if kind.topology and not kind.topology.columns:
            near = kind.fields["neighbours"].values
            links = [
                [kind.items[a].name, kind.items[b].name]
                for a in present
                for b in _listed(near[a])
                if a < b and b in present
            ]
        layers = [place for layer in sites for place in self.places(layer)]
        return {
            "name": kind.name,
            "shape": kind.topology.shape if kind.topology else tiled,
            "places": self.places(kind),
            "sites": layers,
            "links": links,
        }

    def tiles(self, kind: Kind) -> list[Data]:
        markers = self.markers(kind)
        return [
            self.thing(kind, item)
            | {"doc": kind.items[item].doc, "holdings": self.holdings(held), "markers": markers.get(item, [])}
            for item, held in list(self.scene.held[kind].items())[:_MOST_SHOWN]
        ]

    def data(self) -> Data:
        scene, player = self.scene, self.rules.player
        drawn = [*scene.others, *(kind for kind in self.rules.kinds.values() if kind.topology)]

        def own(seat: int) -> Holdings:
            return [
                (f, v)
                for f, v in scene.holdings(player, seat)
                if f.secrecy != "everyone" or not any(_marks(f, k) for k in drawn)
            ]

        return {
            "boards": [
                self.board(kind, sites) for kind, sites in (*scene.boards, *((one.places, []) for one in scene.maps))
            ],
            "tiles": [self.tiles(kind) for kind in scene.others],
            "common": self.holdings(scene.holdings(None)),
            "seats": [
                self.thing(player, seat) | {"holdings": self.holdings(own(seat))} for seat in range(scene.game.players)
            ],
        }


def sources(rules: Rules, option: str) -> list[str]:
    """The pieces of state that an option picks from. A thing of the same name elsewhere is no target."""
    terms = [argument.source for one in rules.options if one.name == option for argument in one.arguments]
    return sorted({term.field.name for source in terms for term in walk(source) if isinstance(term, StateOf)})


def _marks(field: Field, kind: Kind) -> bool:
    return kind.type == entry_type(field.type) and isinstance(field.type, ItemType | SetType)


def _listed(value: int | tuple[int, ...]) -> tuple[int, ...]:
    return value if isinstance(value, tuple) else ()
