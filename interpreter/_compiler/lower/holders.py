"""Lowers `held_by`: who holds an item, and which items are *in force*, which means that somebody holds them."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import groupby
from typing import Protocol, TypeVar

from ..._model import terms as t
from ..._model.rules import Rules
from ..._model.terms import Holding, Local, Term
from ..._model.types import BOOL, NO_ITEM, Kind, SetType
from ..._program import code as ir
from ..._program import expr as x
from ..._program.expr import Expr
from .constants import ConstantFolder
from .fusion import Fusion


class _Power(Protocol):
    @property
    def holding(self) -> Holding: ...


Power = TypeVar("Power", bound=_Power)


class Holders:
    def __init__(self, fusion: Fusion, constants: ConstantFolder, rules: Rules) -> None:
        self.fusion = fusion
        self.constants = constants
        self.rules = rules
        self.scope = fusion.scope
        self.b = fusion.b

    @contextmanager
    def of(self, kind: Kind, item: Expr) -> Iterator[Term]:
        """Gives a term for the players who hold an item. It is empty if the item is out of play."""
        subject, term = self.rules.held_by[kind]
        players = SetType(self.rules.player.type)
        if item.is_const and not self.constants.in_play(kind) >> item.lo & 1:
            term = t.ListOf(players, term.span, ())
        elif not term.type.is_collection:
            term = t.AtMostOne(players, term.span, term)
        with self.scope.binding([(subject, item)]):
            yield term

    def with_model(self, kind: Kind, item: Expr, use: Callable[[Expr], object]) -> None:
        """Calls `use` for each item whose powers this one has: itself, and then the one that it is `like`."""
        use(item)
        if like := self.rules.like.get(kind):
            with self.scope.binding([(like.subject, item)]):
                model = self.scope.held(like.term)
            is_another = x.and_(x.le(0, model), x.ne(model, item))
            self.b.branch(is_another, lambda: use(x.within(model, 0, len(kind.items) - 1)))

    def select(self, powers: Sequence[Power], item: Expr, use: Callable[[Power, Expr], object]) -> None:
        """Calls `use` to write each power, under the test that the item is its own. It is given that constant too."""

        def consider(power: Power) -> None:
            own = x.const(power.holding.item)
            self.b.branch(x.eq(item, own), lambda: use(power, own))

        possible = (power for power in powers if item.lo <= power.holding.item <= item.hi)
        self.b.switch(item, [(power.holding.item, partial(consider, power)) for power in possible])

    def groups(self, powers: Sequence[Power]) -> list[list[Power]]:
        """Groups the powers of the items in play, in the order declared.

        A group's items are of one kind, in rising order.
        """
        groups: list[list[Power]] = []
        for power in powers:
            kind, item = power.holding
            if self.constants.in_play(kind) >> item & 1:
                if not groups or groups[-1][-1].holding.kind is not kind or groups[-1][-1].holding.item >= item:
                    groups.append([])
                groups[-1].append(power)
        return groups

    def shared(self, powers: Sequence[Power]) -> list[Power]:
        """One power for each design. The first piece of a design stands for its others."""
        designs = _designs(powers[0].holding.kind)
        return [next(own) for _, own in groupby(powers, key=lambda power: designs[power.holding.item])]

    def case_of(self, powers: Sequence[Power], item: Expr) -> Expr:
        """The item in `shared` that stands for this one."""
        if not (kind := powers[0].holding.kind).designs:
            return item
        designs = _designs(kind)
        containers = self.scope.containers
        firsts = {designs[power.holding.item]: power.holding.item for power in self.shared(powers)}
        return containers.look_up(
            containers.table([firsts.get(design, powers[0].holding.item) for design in designs]), item
        )

    def in_force(self, powers: Sequence[_Power]) -> Expr:
        """A superset of the held items among those with these powers, as small as can be computed cheaply."""
        kind = powers[0].holding.kind
        candidates = x.const(self.constants.in_play(kind)) if kind in self.rules.like else items_of(powers)
        subject, term = self.rules.held_by[kind]
        with self.b.into([]) as code:
            held = self._held(candidates, subject, term)
        if not ir.fails_only_on_steps(code):
            return candidates
        self.b.code += code
        return held

    def _held(self, candidates: Expr, subject: Local, term: Term) -> Expr:
        if term.type.optional:
            is_someones = t.Compare(BOOL, term.span, term, t.Const(term.type, term.span, NO_ITEM), "!=")
            return self.fusion.masks.narrowed(candidates, subject, [is_someones])[0]
        if not isinstance(term, t.Each) or subject in term.source.free:
            return candidates
        outer_code = self.b.code
        unrolled = x.ZERO
        looped = x.Var(0, (1 << candidates.hi.bit_length()) - 1)
        start = len(outer_code)
        has_loop = False

        def add(entry: Expr) -> None:
            nonlocal unrolled, has_loop
            with self.scope.binding([(term.local, entry)]):
                held = self.fusion.masks.narrowed(candidates, subject, t.conjuncts(term.condition))[0]
                if term.flattens:
                    held = self._held(held, subject, term.element)
            if self.b.code is outer_code:
                unrolled = self.b.shallow(unrolled | held)
            else:
                self.b.assign(looped, looped | held)
                has_loop = True

        self.fusion.each(term.source, add)
        if not has_loop:
            return unrolled
        outer_code.insert(start, ir.Assign(looped, x.ZERO))
        return unrolled | looped


def items_of(powers: Sequence[_Power]) -> Expr:
    """The set of the items that have these powers."""
    return x.const(sum(1 << item for item in {power.holding.item for power in powers}))


def _designs(kind: Kind) -> Sequence[int]:
    return kind.fields["design"].numbers if kind.designs else range(len(kind.items))
