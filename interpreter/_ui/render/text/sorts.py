"""What the things of a kind are to a player, as far as the declarations tell: goods, or cards that carry state."""

from functools import lru_cache

from ...._model import terms as t
from ...._model.rules import Rules
from ...._model.types import BagType, Field, Kind, SetType, entry_type
from ...._model.visibility import is_public


@lru_cache(maxsize=256)
def are_goods(rules: Rules, kind: Kind) -> bool:
    """They have nothing to read, or else other things are priced in them."""
    others = (other for other in rules.kinds.values() if other is not kind)
    types = (field.type for other in others for field in other.fields.values())
    has_text = any(item.doc for item in kind.items)
    is_a_price = any(isinstance(type_, BagType) and type_.element == kind.type for type_ in types)
    return not has_text and (is_a_price or not kind.fields)


@lru_cache(maxsize=64)
def designs_of(kind: Kind) -> list[int]:
    """The design of each piece."""
    return kind.fields["design"].numbers


def piles_of(rules: Rules, kind: Kind) -> list[Field]:
    return [field for field in rules.state if field.type.is_collection and entry_type(field.type) == kind.type]


@lru_cache(maxsize=256)
def owner_state(rules: Rules, kind: Kind) -> Field | None:
    """For `held_by: self.buyer`, the state `buyer`, if everyone sees it."""
    held_by = rules.held_by.get(kind)
    term = held_by.term if held_by else None
    while isinstance(term, t.Widen | t.Convert | t.AtMostOne):
        term = term.inner
    if not (isinstance(term, t.StateOf) and term.field.holder is kind and is_public(term.field)):
        return None
    return term.field if term.field.type.item_kind is rules.player and not kind.topology else None


@lru_cache(maxsize=256)
def carries_its_state(rules: Rules, kind: Kind) -> bool:
    """Its items go from pile to pile, so their state is drawn on them wherever they lie."""
    if kind.topology or kind.tiling or kind is rules.player:
        return False
    is_dealt = any(
        not is_public(pile) or (pile.owner is rules.player and not isinstance(pile.type, SetType))
        for pile in piles_of(rules, kind)
    )
    return bool(kind.designs or owner_state(rules, kind) or (is_dealt and not are_goods(rules, kind)))
