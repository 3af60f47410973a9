"""What an option does with its item, as far as its text tells: pays for it, takes it, or lets it go."""

from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple

from ..._model import statements as s
from ..._model import terms as t
from ..._model.footprint import footprint, terms_of_option
from ..._model.reach import reached
from ..._model.rules import Rules
from ..._model.types import INT, BagType, Field, Kind

Path = tuple[Field, ...]
"""The fields that lead from an item to a value."""
_PRICES, TIERS = ("cost", "price"), ("tier", "level", "age", "era")


class Role(IntEnum):
    """The first is the truest test of an item's worth."""

    BUYS, TAKES, USES, GIVES_UP = range(4)


class Handling(NamedTuple):
    role: Role
    price: list[Path]
    moves_it: bool

    @property
    def rank(self) -> tuple[Role, bool]:
        """The least is the truest test of the item's worth."""
        return self.role, not self.moves_it and self.role != Role.BUYS


class _Trace:
    """Follows one item through names, functions and procedures."""

    def __init__(self, rules: Rules, argument: s.Argument) -> None:
        self.rules, self.type = rules, argument.entry.type
        self.names = {argument.local, argument.entry}
        self.read: dict[Path, None] = {}
        self.transfers: list[s.Transfer] = []
        self.is_kept = self.is_triggered = False
        self._entered: set[tuple[object, t.Local | None]] = set()

    def path(self, term: t.Term) -> Path | None:
        match term:
            case t.Widen() | t.Unwrap():
                return self.path(term.inner)
            case t.Read() if term.local in self.names:
                return ()
            case t.FieldOf() if (before := self.path(term.holder)) is not None:
                return (*before, term.field)
        return None

    def _enters(self, callee: t.Function | s.Routine, args: Iterable[t.Term], anyway: bool = False) -> bool:
        given = [param for param, arg in zip(callee.params, args, strict=False) if self.path(arg) == ()]
        self.names.update(given)
        is_new = (key := (callee, next(iter(given), None))) not in self._entered
        self._entered.add(key)
        return is_new and (anyway or bool(given))

    def term(self, whole: t.Term, is_source: bool = False) -> None:
        """Whatever a source filters by is asked of the item too."""
        for term in t.walk(whole):
            if is_source and isinstance(term, t.Each) and term.is_filter and term.local.type == self.type:
                self.names.add(term.local)
            elif isinstance(term, t.Call) and self._enters(term.function, term.args, is_source):
                self.term(term.function.body, is_source)
            elif path := self.path(term):
                self.read[path] = None

    def block(self, block: s.Block) -> None:
        for statement in s.statements_in(block):
            for term in footprint(statement).reads:
                self.term(term)
            match statement:
                case s.Let() if self.path(statement.value) == ():
                    self.names.add(statement.local)
                case s.Invoke() if self._enters(statement.routine, statement.args):
                    self.block(statement.routine.body)
                case s.Transfer() if self.path(statement.what) == ():
                    self.transfers.append(statement)
                case s.Trigger():
                    self.is_triggered |= self.path(statement.item) is not None
                case s.Assign(place=t.StateOf(holder=holder)) if holder:
                    is_claimed = self.path(holder) == () and statement.value.type.item_kind is self.rules.player
                    self.is_kept |= is_claimed or self.path(statement.value) == () and self.is_own(statement.place)

    def is_own(self, place: t.Term | None) -> bool:
        return isinstance(place, t.StateOf) and place.field.owner is self.rules.player


def piles_that_count(rules: Rules) -> set[object]:
    """The state that something reads, other than to move things to and fro."""
    blocks = [rules.play.body, *(node.body for node in reached(rules, rules.play.body))]
    statements = (one for block in blocks for one in s.statements_in(block))
    terms = [term for one in statements if not isinstance(one, s.Transfer | s.Shuffle) for term in footprint(one).reads]
    terms += [*(one.body for one in rules.functions.values()), *(one.term for one in rules.held_by.values())]
    terms += filter(None, (rules.outcome.score, rules.outcome.wins))
    return {t.place_of(part) for term in terms for part in t.walk(term)}


def handling(rules: Rules, option: s.Option, argument: s.Argument, counting: set[object]) -> Handling:
    """A price is a number or a bag that the move both asks about beforehand, and uses when it is made."""
    before, after = _Trace(rules, argument), _Trace(rules, argument)
    before.term(argument.source, is_source=True)
    for term in terms_of_option(option):
        before.term(term)
    after.block(option.body)
    price = [path for path in before.read if path in after.read and _is_an_amount(path[-1])]
    named: list[Path] = [(field,) for field in fields_named(argument.entry.type.kind, _PRICES) if _is_an_amount(field)]
    if named and not set(named) & set(price):  # a creature's attack is asked about and used too
        price = []
    gains = after.is_kept or any(after.is_own(one.target) for one in after.transfers)
    loses = any(after.is_own(one.source) for one in after.transfers)
    matters = any(one.target and t.place_of(one.target) in counting for one in after.transfers)
    if price:
        role = Role.BUYS
    elif not loses:
        role = Role.TAKES if gains else Role.USES
    else:
        role = Role.USES if after.read or after.is_triggered or after.is_kept or matters else Role.GIVES_UP
    return Handling(role, price or named, any(one.source for one in after.transfers))


def _is_an_amount(field: Field) -> bool:
    return not field.generated and (field.type == INT or isinstance(field.type, BagType))


def fields_named(kind: Kind, words: tuple[str, ...]) -> list[Field]:
    return [field for name, field in kind.fields.items() if set(name.lower().split("_")) & set(words)]


def amount(paths: list[Path], item: int) -> int:
    """A bag counts as its size."""
    total = 0
    for *steps, last in paths:
        at = item
        for field in steps:
            at = field.values[at] if at >= 0 else at  # type: ignore[assignment]
        value = last.values[at] if at >= 0 else 0
        total += value if isinstance(value, int) else len(value)
    return total


def tier_of(kind: Kind, item: int) -> int | None:
    values = (field.values[item] for field in fields_named(kind, TIERS))
    return next((value for value in values if isinstance(value, int)), None)
