"""A card's face: its title, cost, gifts, points and text. The page and the printed kit are both set from this."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property, lru_cache
from typing import Any

from ...._knowledge.visibility import Seen
from ...._model.rules import Rules
from ...._model.types import BOOL, INT, BagType, Field, ItemType, Kind
from ...._program.values import amounts
from ..text.present import PresentValues
from ..text.words import facts, value_words
from .card_text import CardText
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


def blank_face(kind: str, name: str, title: str) -> Data:
    """`lines` is the text as `CardText` reads it, and `text` the same in characters alone. `names` are the items that
    its fields name. A playing card has a `rank`."""
    return {
        "kind": kind,
        "name": name,
        "title": title,
        "symbol": "",
        "colour": "",
        "ink": "",
        "picture": False,
        "rank": "",
        "cost": [],
        "tags": [],
        "gives": [],
        "points": None,
        "text": "",
        "lines": [],
        "names": [],
    }


class Faces:
    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.looks = looks_of(rules)
        self._names = {kind.as_written: name for name, kind in rules.kinds.items() if kind.designs}
        self._made: dict[tuple[Kind, int], Data] = {}
        self._has_faces: dict[Kind, bool] = {}

    @cached_property
    def card_text(self) -> CardText:
        return CardText(self.rules)

    def text_of(self, kind: Kind, item: int) -> str:
        """An item's text, with its marks still in it. Every face and every sheet takes it from here."""
        kind, item = written(kind, item)
        return kind.items[item].doc

    def name_of(self, kind: Kind) -> str:
        """Designs go by the name of their pieces' kind."""
        return self._names.get(kind, kind.name)

    def has_faces(self, kind: Kind) -> bool:
        kind, display = kind.as_written, self.rules.display
        if kind not in self._has_faces:
            has_fields = any(not field.generated and field not in kind.parts for field in kind.fields.values())
            has_more = any(self.text_of(kind, at) or name in display.pictures for name, at in kind.index.items())
            is_a_thing = not (kind.topology or kind.tiling or kind is self.rules.player)
            self._has_faces[kind] = self.name_of(kind) in display.faces or (
                is_a_thing and (has_fields or has_more or _is_a_playing_card(kind))
            )
        return self._has_faces[kind]

    def of(self, kind: Kind, item: int) -> Data:
        if (key := written(kind, item)) not in self._made:
            self._made[key] = self._face(*key)
        return self._made[key]

    def now(self, kind: Kind, item: int, values: PresentValues) -> Data:
        """The face with present values. An entry that differs from the printed one has that as `printed`."""
        kind, item = written(kind, item)
        printed = {field.name: value for field, value in facts(kind, item)}
        changed: dict[str, Seen] = {}
        for name, value in values.items():
            seen = value if isinstance(value, int) else (sum(value), *value)
            if seen != printed.get(name, 0 if isinstance(value, int) else (0,) * (len(value) + 1)):
                changed[name] = seen
        return self._face(kind, item, changed) if changed else self.of(kind, item)

    def token(self, kind: Kind, item: int, count: int = 1) -> Data:
        looks = self.looks
        colour = looks.colour(kind, item)
        label, symbol = looks.label(kind, item), looks.symbol(kind, item)
        return {"label": label, "symbol": symbol, "colour": colour, "ink": colour and ink(colour), "count": count}

    def _face(self, kind: Kind, item: int, changed: Mapping[str, Seen] | None = None) -> Data:
        name, token = kind.items[item].name, self.token(kind, item)
        title = self.card_text.plain(token["label"])
        data = blank_face(self.name_of(kind), name, title[:1].upper() + title[1:])
        data |= {key: token[key] for key in ("symbol", "colour", "ink")}
        data["text"] = self.text_of(kind, item)
        data["picture"] = name in self.rules.display.pictures
        if _is_a_playing_card(kind):
            for part, at in [(field.type.kind, field.numbers[item]) for field in kind.parts] or [(kind, item)]:
                if _is_a_rank(part) and not data["rank"]:
                    rank = part.items[at].name
                    data["rank"] = self.looks.symbol(part, at) or RANKS.get(rank) or rank.rpartition("_")[2][:3]
                else:
                    data["symbol"] = self.looks.symbol(part, at) or "●"
        for place, field, value in self._placed(kind, item, changed or {}):
            self._put(data, place, field, value)
            if changed and field.name in changed:
                printed = next((value_words(field.type, old) for one, old in facts(kind, item) if one is field), "none")
                if place == "points":
                    data["printed_points"] = printed
                else:
                    data[place][-1]["printed"] = printed
        data["lines"] = self.card_text.lines(data["text"])
        data["text"] = self.card_text.plain(data["text"])
        return data

    def _placed(self, kind: Kind, item: int, changed: Mapping[str, Seen]) -> Iterator[tuple[str, Field, Seen]]:
        """What is 0, none or empty is left off."""
        values = {field.name: (field, value) for field, value in facts(kind, item) if value or field.type != INT}
        values |= {name: (kind.fields[name], value) for name, value in changed.items()}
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
            face["text"] = f"{face['text']} {self.text_of(kind, item)}".strip()


faces_of = lru_cache(maxsize=4)(Faces)
