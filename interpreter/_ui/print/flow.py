"""Static analysis of how items move between pieces of state.

State can hold a card, as a hand does, or only refer to one, as a set of the cards that are tapped does. To count both
would double the deck. So state counts as holding items only if new ones are put there, or are moved there from state
that holds them.
"""

from collections.abc import Iterator

from ..._model import statements as s
from ..._model import terms as t
from ..._model.reach import reached
from ..._model.rules import Rules
from ..._model.types import NO_ITEM, Field, SetType, Type, entry_type


class Flow:
    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        nodes: list[s.Routine | s.Option] = [rules.play, *reached(rules, rules.play.body)]
        statements = [one for node in nodes for one in s.statements_in(node.body)]
        self._blocks = [node.body for node in nodes] + [block for one in statements for block in s.blocks_in(one)]
        self._bindings: dict[t.Local, list[t.Term]] = {}
        for local, term in _bindings(rules, statements):
            self._bindings.setdefault(local, []).append(term)

        draws = [one for one in statements if isinstance(one, s.Draw)]
        transfers = [one for one in statements if isinstance(one, s.Transfer)]
        dealt_from = [one.source for one in draws if one.takes]
        dealt_from += [one.place for one in statements if isinstance(one, s.Shuffle)]

        self.rolls = [one for one in draws if not one.takes]
        self.dealt: set[Type] = {entry_type(pile.type) for pile in dealt_from}
        """The types of what is drawn or shuffled."""
        self._drawn = {one.local for one in draws if one.takes}
        self.dealt_from = {field for pile in dealt_from if (field := _field(pile))}
        self.moved = self.dealt | {entry_type(one.what.type) for one in transfers if one.source and one.target}
        self.by_amount = {entry_type(one.what.type) for one in transfers if _has_an_amount(one)}
        self.by_amount |= {
            one.place.left.type.element
            for one in statements
            if isinstance(one, s.Assign) and isinstance(one.place, t.Amount)
        }
        """The types of what is paid and gained several at a time, as goods are."""
        self._taken_from = self.dealt_from | {field for one in transfers if (field := _field(one.source))}

        writes = [(field, what) for one in statements for field, what in _writes(one) if not _is_empty(what)]
        self.stocks = {
            field for field, start in rules.starts.items() if field.type.is_collection and not _is_empty(start.term)
        }
        self.stocks |= {field for field, what in writes if what.type.is_collection and self._is_new(what)}
        """The piles that are filled with whole decks or supplies."""
        self.holders = self._holders(writes)
        self.added_singly = {
            entry_type(field.type)
            for field, what in writes
            if field in self.holders and not what.type.is_collection and self._is_new(what) and not self._is_drawn(what)
        }
        """The types of which single items can come from the box, so that the rules need set no limit to them."""

    def has_stock(self, element: Type) -> bool:
        return any(entry_type(field.type) == element for field in self.stocks)

    def _is_drawn(self, term: t.Term) -> bool:
        return not self._drawn.isdisjoint(term.free)

    def _is_new(self, term: t.Term, within: frozenset[t.Local] = frozenset()) -> bool:
        """Whether its items come from the box, and not from somewhere on the table."""
        element, parts = entry_type(term.type), list(t.walk(term))
        if any(isinstance(part, t.BuiltIn) and part.name == "copies" for part in parts):
            return True
        if term.dynamic and not isinstance(term, t.FieldOf):
            return False
        return all(
            local in self._bindings and all(self._is_new(one, within | {local}) for one in self._bindings[local])
            for local in term.free - within
            if entry_type(local.type) == element
        )

    def _holders(self, writes: list[tuple[Field, t.Term]]) -> set[Field]:
        holders = self.stocks | {field for field in self.rules.starts if _is_on_a_board(field)}
        for field, what in writes:
            # Beside a deck, a set of items that a player picks from the whole kind is a list of guesses or the like.
            is_picked = not what.type.is_collection and bool(what.free) and not self._is_drawn(what)
            has_a_deck = entry_type(field.type) in self.dealt or self.has_stock(entry_type(field.type))
            only_names = isinstance(field.type, SetType) and is_picked and has_a_deck
            if (field.type.is_collection or _is_on_a_board(field)) and not only_names and self._is_new(what):
                holders.add(field)
        moves = [move for block in self._blocks for move in self._moves(block)]
        while more := {target for source, target in moves if source in holders} - holders:
            holders |= more
        return holders

    def _moves(self, block: s.Block) -> Iterator[tuple[Field, Field]]:
        for statement in block:
            if isinstance(statement, s.Draw) and statement.takes:
                source, local = _field(statement.source), statement.local
            elif isinstance(statement, s.Transfer) and statement.source:
                source = _field(statement.source)
                if source and (target := _field(statement.target)):
                    yield source, target
                if statement.target or not isinstance(statement.what, t.Read):
                    continue
                local = statement.what.local
            else:
                continue
            # What was taken out may be added to a pile and to a record of play. Only a pile is ever taken from.
            for field, what in (write for one in s.statements_in(block) for write in _writes(one)):
                if source and t.is_local(what, local) and field in self._taken_from:
                    yield source, field


def _field(term: t.Term | None) -> Field | None:
    return term.field if isinstance(term, t.StateOf) else None


def _is_empty(term: t.Term) -> bool:
    """Whether it is `[]` or `none`."""
    while isinstance(term, t.Convert | t.Widen):
        term = term.inner
    if isinstance(term, t.Const):
        return term.type.optional and term.value == NO_ITEM
    return isinstance(term, t.ListOf) and not term.args


def _is_on_a_board(field: Field) -> bool:
    place = field.each or field.holder
    return bool(place and place.topology)


def _has_an_amount(transfer: s.Transfer) -> bool:
    return transfer.number is not None and t.fixed_number(transfer.number) != 1


def _writes(statement: s.Statement) -> Iterator[tuple[Field, t.Term]]:
    """The state that it puts something in, without taking that from other state; and what it puts there."""
    if isinstance(statement, s.Transfer) and not _field(statement.source) and (field := _field(statement.target)):
        yield field, statement.what
    elif isinstance(statement, s.Assign) and (field := _field(statement.place)):
        yield field, statement.value
    elif isinstance(statement, s.Assign) and isinstance(place := statement.place, t.Amount):
        yield from [(field, place.right)] if (field := _field(place.left)) else []


def _bindings(rules: Rules, statements: list[s.Statement]) -> Iterator[tuple[t.Local, t.Term]]:
    """Each local, with the terms from which it gets its items."""
    for option in rules.options:
        yield from ((argument.local, argument.source) for argument in option.arguments)
    for statement in statements:
        if isinstance(statement, s.Let):
            yield statement.local, statement.value
        elif isinstance(statement, s.For | s.Draw):
            yield statement.local, statement.source
        elif isinstance(statement, s.Invoke):
            yield from zip(statement.routine.params, statement.args, strict=False)
        elif isinstance(statement, s.Assign) and isinstance(statement.place, t.Read):
            yield statement.place.local, statement.value
        elif isinstance(statement, s.Transfer) and isinstance(statement.target, t.Read):
            yield statement.target.local, statement.source or statement.what
