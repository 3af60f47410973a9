"""A card's face: its title, cost, gifts, points and text. The page and the printed kit are both set from this."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from ..._knowledge.sight import Seen
from ..._model.rules import Rules
from ..._model.types import BOOL, INT, BagType, Field, ItemType, Kind
from ..._program.values import amounts
from ..words.words import facts
from .looks import RANKS, ink, looks_of, written

Data = dict[str, Any]
_PLACES = {"cost": {"cost", "costs", "price", "fee"}, "points": {"points", "vp", "vps", "score", "victory"}}


def _usual_place(field: Field) -> str:
    words = set(re.split(r"[_\d]", field.name.lower()))
    if words & _PLACES["cost"]:
        return "cost"
    if field.type == INT and words <= _PLACES["points"]:
        return "points"
    return "tags" if field.type == BOOL else "gives"


def _is_a_playing_card(kind: Kind) -> bool:
    if kind.parts:
        return len(kind.parts) == 2 and any(_is_a_rank(part.type.kind) for part in kind.parts)
    return _is_a_rank(kind) and "king" in kind.index


def _is_a_rank(kind: Kind) -> bool:
    return kind.name in ("rank", "value", "number") or all(name in RANKS for name in kind.index)


class Faces:
    def __init__(self, rules: Rules) -> None:
        self.rules, self.looks = rules, looks_of(rules)
        self._names = {kind.as_written: name for name, kind in rules.kinds.items() if kind.designs}
        self._made: dict[tuple[Kind, int], Data] = {}
        self._has_faces: dict[Kind, bool] = {}

    def name_of(self, kind: Kind) -> str:
        """Designs go by the name of their pieces' kind."""
        return self._names.get(kind, kind.name)

    def has_faces(self, kind: Kind) -> bool:
        kind, display = kind.as_written, self.rules.display
        if kind not in self._has_faces:
            has_fields = any(not field.generated and field not in kind.parts for field in kind.fields.values())
            has_more = any(item.doc or item.name in display.pictures for item in kind.items)
            is_a_thing = not (kind.topology or kind.tiling or kind is self.rules.player)
            self._has_faces[kind] = self.name_of(kind) in display.faces or (
                is_a_thing and (has_fields or has_more or _is_a_playing_card(kind))
            )
        return self._has_faces[kind]

    def of(self, kind: Kind, item: int) -> Data:
        if (key := written(kind, item)) not in self._made:
            self._made[key] = self._face(*key)
        return self._made[key]

    def token(self, kind: Kind, item: int, count: int = 1) -> Data:
        looks = self.looks
        colour = looks.colour(kind, item)
        label, symbol = looks.label(kind, item), looks.symbol(kind, item)
        return {"label": label, "symbol": symbol, "colour": colour, "ink": colour and ink(colour), "count": count}

    def _face(self, kind: Kind, item: int) -> Data:
        own, token = kind.items[item], self.token(kind, item)
        face = {"name": own.name, "kind": self.name_of(kind), "title": token["label"][:1].upper() + token["label"][1:]}
        data: Data = face | {key: token[key] for key in ("symbol", "colour", "ink")}
        data |= {"cost": [], "gives": [], "points": None, "tags": [], "text": own.doc, "rank": "", "names": []}
        data["picture"] = own.name in self.rules.display.pictures
        if _is_a_playing_card(kind):
            for part, at in [(field.type.kind, field.numbers[item]) for field in kind.parts] or [(kind, item)]:
                if _is_a_rank(part) and not data["rank"]:
                    name = part.items[at].name
                    data["rank"] = self.looks.symbol(part, at) or RANKS.get(name) or name.rpartition("_")[2][:3]
                else:
                    data["symbol"] = self.looks.symbol(part, at) or "●"
        for place, field, value in self._placed(kind, item):
            self._put(data, place, field, value)
        return data

    def _placed(self, kind: Kind, item: int) -> Iterator[tuple[str, Field, Seen]]:
        """What is 0, none or empty is left off."""
        values = {field.name: (field, value) for field, value in facts(kind, item) if value or field.type != INT}
        if given := self.rules.display.faces.get(self.name_of(kind)):
            yield from ((place, *values[name]) for place, names in given.items() for name in names if name in values)
            return
        named = [field.type.kind for field in kind.fields.values() if isinstance(field.type, ItemType)]
        for field, value in values.values():
            is_a_sort = isinstance(field.type, ItemType) and named.count(field.type.kind) == 1
            if field not in kind.parts:
                yield "tags" if is_a_sort and _usual_place(field) != "cost" else _usual_place(field), field, value

    def _put(self, face: Data, place: str, field: Field, value: Seen) -> None:
        label, symbol = self.rules.label(field.name), self.rules.display.symbols.get(field.name, "")
        label = label if len(label) > 1 or field.type == INT else ""  # as for the two ends of a ticket
        entry: Data = {"label": label, "symbol": symbol, "number": value if field.type == INT else None, "tokens": []}
        if isinstance(field.type, ItemType) and isinstance(value, int):
            entry["tokens"] = [self.token(field.type.kind, value)]
            face["names"].append(field.type.kind.items[value].name)
            self._take_in(face, field.type.kind, value)
            if place == "tags" and face["name"].startswith(face["names"][-1]):
                return
        elif field.type.is_collection and (kind := field.type.element.item_kind):
            entry["tokens"] = [self.token(kind, *pair) for pair in amounts(field.type, value).items()]
            entry["is_counted"] = isinstance(field.type, BagType)
        elif field.type.is_collection:
            entry["tokens"] = [
                {"label": str(number), "count": count} for number, count in amounts(field.type, value).items()
            ]
        if place == "points" and field.type == INT:
            face["points"] = value
        else:
            face["gives" if place == "points" else place].append(entry)

    def _take_in(self, face: Data, kind: Kind, item: int) -> None:
        """A card for a building bears the building's points and text."""
        if self.name_of(kind.as_written) != face["kind"] and kind.fields and not kind.topology:
            for field, value in facts(kind, item):
                if _usual_place(field) == "points" and face["points"] is None:
                    face["points"] = value
            face["text"] = f"{face['text']} {kind.items[item].doc}".strip()


faces_of = lru_cache(maxsize=4)(Faces)
