"""What lies on each place of a board, sorted by how it is drawn."""

from dataclasses import dataclass, field
from functools import lru_cache

from ...._knowledge.visibility import Hidden, Seen
from ...._model.rules import Rules
from ...._model.terms import FieldOf, walk
from ...._model.types import BOOL, INT, NO_ITEM, Field, ItemType, Kind, SetType, entry_type
from ...._program.values import amounts
from ..text.scene import Holdings, Scene
from ..text.words import facts, is_blank, plain_words, value_words
from .looks import looks_of
from .recent import RecentEvents


@dataclass
class Contents:
    """`signs` stand for what has no shape of its own: a truth, a secret, or common state that names the place."""

    about: list[str]
    seats: list[int] = field(default_factory=list)
    pieces: list[tuple[Kind, int]] = field(default_factory=list)
    tokens: list[tuple[Kind, int, int]] = field(default_factory=list)
    numbers: list[tuple[Field, int]] = field(default_factory=list)
    printed: list[tuple[Field, int]] = field(default_factory=list)
    signs: list[str] = field(default_factory=list)
    is_new: bool = False

    @property
    def is_empty(self) -> bool:
        return not (self.seats or self.pieces or self.tokens or self.signs or any(n for _, n in self.numbers))

    @property
    def words(self) -> str:
        return ", ".join(self.about)


def refers_to(state: Field, kind: Kind) -> bool:
    """Whether the state names items of the kind, as a pawn names its place."""
    return kind.type == entry_type(state.type) and isinstance(state.type, ItemType | SetType) and not state.each


@lru_cache(maxsize=32)
def _fields_of_in_play(rules: Rules, kind: Kind) -> set[Field]:
    """The fields that say at which player counts an item is used. Those are not worth showing."""
    condition = rules.in_play.get(kind)
    return {term.field for term in walk(condition.term) if isinstance(term, FieldOf)} if condition else set()


class ContentsReader:
    def __init__(self, scene: Scene, recent: RecentEvents) -> None:
        self.scene = scene
        self.recent = recent
        self.rules = scene.rules
        self.looks = looks_of(scene.rules)

    def of_all(self, kind: Kind) -> dict[int, Contents]:
        found = {item: self.of(kind, item, self.scene.holdings(kind, item)) for item in self.scene.in_play(kind)}
        for state, item in self.recent.changed:
            if state.holder is kind and item in found and self.rules.is_displayed(state):
                found[item].is_new = True
        for seat in (None, *range(self.scene.game.players)):
            for state, seen in self.scene.holdings(None if seat is None else self.rules.player, seat or 0):
                if refers_to(state, kind) and not isinstance(seen, Hidden):
                    self._mark(found, state, seen, seat)
        return found

    def _mark(self, found: dict[int, Contents], state: Field, seen: Seen, seat: int | None) -> None:
        label = self.rules.label(state.name)
        gained = self.recent.changed.get((state, seat or 0))
        named = [seen] if isinstance(seen, int) and state.type.is_scalar else amounts(state.type, seen)
        for item in (item for item in named if item in found):
            own = found[item]
            own.about.append(label if seat is None else f"{self.looks.label(self.rules.player, seat)}'s {label}")
            if seat is None and state.type.is_collection:
                continue
            own.is_new |= gained is not None and (state.type.is_scalar or item in gained)
            if seat is None:
                own.signs.append(self.rules.display.symbols.get(state.name) or label)
            else:
                own.seats.append(seat)

    def of(self, kind: Kind, item: int, holdings: Holdings) -> Contents:
        own = Contents([self.looks.label(kind, item)])
        only_for_in_play = _fields_of_in_play(self.rules, kind)
        for constant, value in facts(kind, item):
            if constant.type == INT and isinstance(value, int) and constant not in only_for_in_play:
                own.printed.append((constant, value))
                own.about.append(f"{self.rules.label(constant.name)} {value}")
        for state, seen in holdings:
            if not is_blank(state.type, seen):
                self._classify(own, state, seen)
        return own

    def _classify(self, own: Contents, state: Field, seen: Seen) -> None:
        label = self.rules.label(state.name)
        kind = entry_type(state.type).item_kind
        own.about.append(label if state.type == BOOL else f"{label}: {plain_words(value_words(state.type, seen))}")
        if isinstance(seen, Hidden):
            own.signs.append("?")
        elif state.type == BOOL:
            own.signs.append(self.rules.display.symbols.get(state.name) or label)
        elif isinstance(seen, int) and state.type == INT:
            own.numbers.append((state, seen))
        elif kind and isinstance(seen, int) and state.type.is_scalar and seen != NO_ITEM:
            if kind is self.rules.player:
                own.seats.append(seen)
            else:
                own.pieces.append((kind, seen))
        elif kind:
            own.tokens += [(kind, *pair) for pair in amounts(state.type, seen).items()]
