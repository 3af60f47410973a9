"""Who holds an item, and which items anybody holds: those whose powers are in force."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from typing import Protocol, TypeVar

from ..._model import terms as t
from ..._model.rules import Rules
from ..._model.terms import Holding, Local, Term
from ..._model.types import BOOL, NO_ITEM, Kind, SetType
from ..._program import code as ir
from ..._program import expr as x
from ..._program.expr import Expr
from .constants import Constants
from .streams import Streams


class _Power(Protocol):
    @property
    def holding(self) -> Holding: ...


Power = TypeVar("Power", bound=_Power)


class Holders:
    def __init__(self, streams: Streams, constants: Constants, rules: Rules) -> None:
        self.streams = streams
        self.constants = constants
        self.rules = rules
        self.scope = streams.scope
        self.b = streams.b

    @contextmanager
    def of(self, kind: Kind, item: Expr) -> Iterator[Term]:
        """The players who hold an item, as a collection: none if the item is out of play."""
        subject, term = self.rules.held_by[kind]
        players = SetType(self.rules.player.type)
        if item.is_const and not self.constants.in_play(kind) >> item.lo & 1:
            term = t.ListOf(players, term.span, ())
        elif not term.type.is_collection:
            term = t.AtMostOne(players, term.span, term)
        with self.scope.binding([(subject, item)]):
            yield term

    def runs(self, powers: Sequence[Power]) -> list[list[Power]]:
        """The powers of items in play, in runs of one kind in which each item comes once, in the order declared."""
        runs: list[list[Power]] = []
        for power in powers:
            kind, item = power.holding
            if self.constants.in_play(kind) >> item & 1:
                if not runs or runs[-1][-1].holding.kind is not kind or runs[-1][-1].holding.item >= item:
                    runs.append([])
                runs[-1].append(power)
        return runs

    def shared(self, powers: Sequence[Power]) -> list[Power]:
        """The first of each design stands for its other pieces."""
        designs = _designs(powers[0].holding.kind)
        return [next(own) for _, own in groupby(powers, key=lambda power: designs[power.holding.item])]

    def case_of(self, powers: Sequence[Power], item: Expr) -> Expr:
        """The item of `shared` that stands for this one."""
        if not (kind := powers[0].holding.kind).designs:
            return item
        designs, containers = _designs(kind), self.scope.containers
        firsts = {designs[power.holding.item]: power.holding.item for power in self.shared(powers)}
        return containers.look_up(
            containers.table([firsts.get(design, powers[0].holding.item) for design in designs]), item
        )

    def in_force(self, powers: Sequence[_Power]) -> Expr:
        """Of the items with these powers, a set that has every one that is held, and as few others as is cheap."""
        candidates = x.const(sum(1 << power.holding.item for power in powers))
        subject, term = self.rules.held_by[powers[0].holding.kind]
        with self.b.into([]) as code:
            held = self._held(candidates, subject, term)
        if not ir.only_counts_steps(code):
            return candidates
        self.b.code += code
        return held

    def _held(self, candidates: Expr, subject: Local, term: Term) -> Expr:
        if term.type.optional:
            is_someones = t.Compare(BOOL, term.span, term, t.Const(term.type, term.span, NO_ITEM), "!=")
            return self.streams.masks.narrowed(candidates, subject, [is_someones])[0]
        if not isinstance(term, t.Each) or subject in term.source.free:
            return candidates
        outer_code, unrolled = self.b.code, x.ZERO
        looped = x.Var(0, (1 << candidates.hi.bit_length()) - 1)
        start = len(outer_code)
        has_loop = False

        def add(entry: Expr) -> None:
            nonlocal unrolled, has_loop
            with self.scope.binding([(term.local, entry)]):
                held = self.streams.masks.narrowed(candidates, subject, t.conjuncts(term.condition))[0]
                if term.flattens:
                    held = self._held(held, subject, term.element)
            if self.b.code is outer_code:
                unrolled = self.b.shallow(unrolled | held)
            else:
                self.b.assign(looped, looped | held)
                has_loop = True

        self.streams.each(term.source, add)
        if not has_loop:
            return unrolled
        outer_code.insert(start, ir.Assign(looped, x.ZERO))
        return unrolled | looped


def _designs(kind: Kind) -> Sequence[int]:
    return kind.fields["design"].numbers if kind.designs else range(len(kind.items))
