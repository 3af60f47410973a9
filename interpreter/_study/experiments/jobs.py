"""What each item is for, as far as the rules tell. An item is judged only against those that do the same job."""

from collections.abc import Iterator

from ..._agents.action_groups import written_name
from ..._agents.memory.plan import all_statements
from ..._model import statements as s
from ..._model import terms as t
from ..._model.footprint import footprint
from ..._model.rules import Rules
from ..._model.types import BOOL, INT, Field, Kind
from .interactions import Item, Powers, items_named_in, powers_by_item, things_named
from .roles import TIERS, Handling, Path, Role, fields_named

_POWERS = "powers"


class Jobs:
    def __init__(self, rules: Rules) -> None:
        self._powers = powers_by_item(rules)
        self._with_powers = set(self._powers)
        self._kinds_with_powers = {item.kind for item in self._with_powers}
        terms = [term for statement in all_statements(rules) for term in footprint(statement).reads]
        terms += [function.body for function in rules.functions.values()]
        terms += filter(None, (rules.outcome.score, rules.outcome.wins))
        self._likenesses: dict[str, int] = {}
        self._named = items_named_in(terms)
        self._ending = items_named_in(_ending_conditions(rules))

    def has_powers(self, kind: Kind, item: int) -> bool:
        """Its own, or those of something that one of its fields names."""
        if _item(kind, item) in self._with_powers:
            return True
        return any(_item(other, value) in self._with_powers for other, value in things_named(kind, item))

    def of(self, kind: Kind, item: int, handling: Handling) -> str:
        """Empty for what ends the game, for what is meant to be bad, and for a rank in a plain deck."""
        given = gifts(kind, item, handling.price)
        if _item(kind, item) in self._ending:
            return ""
        if _item(kind, item) in self._with_powers:
            return _POWERS
        numbers = [field.values[item] for field in given if field.type == INT]
        if numbers and len(numbers) == len(given) and all(isinstance(value, int) and value < 0 for value in numbers):
            return ""
        has_powers_in_its_kind = kind.as_written in self._kinds_with_powers
        if not (handling.price or has_powers_in_its_kind) and handling.role in (Role.USES, Role.GIVES_UP):
            return ""
        if not given and has_powers_in_its_kind:
            return _POWERS
        return "fields " + " ".join(field.name for field in given)

    def likeness(self, kind: Kind, item: int) -> int:
        """It is the same for two items that differ only in name."""
        own = _item(kind, item)
        powers, written = self._powers.get(own, Powers()), own.kind.items[own.kind.index[own.name]]
        texts = [one.span.text for block in powers.blocks for one in block] + [term.span.text for term in powers.terms]
        values = [field.values[item] for field in kind.fields.values() if not field.generated]
        return self._likenesses.setdefault(repr((kind.name, written.text, texts, values)), len(self._likenesses))

    def is_blank(self, kind: Kind, item: int, price: list[Path]) -> bool:
        """Whether it has no power, no rule names it, and its fields have nothing but a price and a tier."""
        if _item(kind, item) in self._with_powers | self._named:
            return False
        for field in gifts(kind, item, price):
            other, value = field.type.item_kind, field.values[item]
            if not (other and isinstance(value, int)) or field.type.optional or gifts(other, value, []):
                return False
            if _item(other, value) in self._with_powers | self._named:
                return False
        return True


def _item(kind: Kind, item: int) -> Item:
    return Item(kind.as_written, written_name(kind, item))


def gifts(kind: Kind, item: int, price: list[Path]) -> list[Field]:
    """The fields in which it has something, other than its price and its tier."""
    found = []
    for field in kind.fields.values():
        if field.generated or (field,) in price or field in fields_named(kind, TIERS) or field.type == BOOL:
            continue
        value = field.values[item]
        if value >= 0 if field.type.item_kind and isinstance(value, int) else value:
            found.append(field)
    return found


def _ending_conditions(rules: Rules) -> Iterator[t.Term]:
    """Of each `if` that ends the game, and of the loops of `play` itself, with the functions that they call."""
    conditions = [one.condition for one in rules.play.body if isinstance(one, s.While)]
    for statement in all_statements(rules):
        if isinstance(statement, s.If) and any(footprint(inner).ends_game for inner in statement.then):
            conditions.append(statement.condition)
    for condition in conditions:
        yield condition
        yield from (term.function.body for term in t.walk(condition) if isinstance(term, t.Call))
