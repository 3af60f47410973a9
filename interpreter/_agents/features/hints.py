"""Features for a hidden list of which hints are given, such as a hand that only the others see.

A move that names a position in the list can be tried with each item in that position, which tells the items that would
raise the score. The share of those among the position's candidates is how likely the move is to succeed.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from ..._model import statements as s
from ..._model import terms as t
from ..._model.footprint import locals_of, terms_in
from ..._model.types import BOOL, INT, Field, SetType
from ..._program import expr as x
from ..._program.expr import Expr
from ..._program.values import List
from ..memory.plan import MemoryPlan, candidates_name
from .values import ValueFeatures

_CERTAIN = 10
"""A share is counted in tenths, since larger numbers are squashed together."""


class _Pick(NamedTuple):
    """An option that picks a position. `register` has the items with which it would raise the score."""

    option: s.Option
    chooser: t.Local
    body: s.Block
    pile: Field
    candidates: Field
    register: int


class HintFeatures:
    def __init__(self, values: ValueFeatures, plan: MemoryPlan) -> None:
        self.values = values
        self.writer = values.writer
        self.rules = values.rules
        self.b = values.b
        self.plan = plan
        self._picks: dict[s.Option, _Pick] = {}

    def add_option(self, option: s.Option, chooser: t.Local | None, body: s.Block) -> None:
        """`body` is the part of the option that can be tried out."""
        if not (chooser and self.rules.outcome.score and [one.entry.type for one in option.arguments] == [INT]):
            return
        for term in (part for whole in terms_in(option.body) for part in t.walk(whole)):
            pile = term.left if isinstance(term, t.Entry) else None
            is_own = isinstance(pile, t.StateOf) and pile.holder and t.is_local(pile.holder, chooser)
            if isinstance(pile, t.StateOf) and is_own and pile.field.name in self.plan.hinted:
                if register := self.writer.new_register():
                    candidates = self.rules.player.state[candidates_name(pile.field.name)]
                    self._picks[option] = _Pick(option, chooser, body, pile.field, candidates, register)
                return

    def prepare(self) -> None:
        for pick in self._picks.values():
            self.b.store(self.writer.area, pick.register, 0)
            self.writer.unless_it_fails(partial(self._find_gains, pick))

    def _find_gains(self, pick: _Pick) -> None:
        outcome, scope, span, kind = self.rules.outcome, self.values.scope, pick.option.span, pick.pile.type.kind
        assert outcome.score
        item, before = t.Local("", kind.type, span), t.Local("", INT, span)
        pile = t.StateOf(pick.pile.type, span, pick.pile, t.read(pick.chooser))
        block: s.Block = [
            s.Assign(span, pile, t.ListOf(pick.pile.type, span, (t.read(item),))),
            s.Let(span, pick.option.arguments[0].local, t.Const(INT, span, 1)),
            *pick.body,
        ]
        gains = t.Compare(BOOL, span, outcome.score, t.read(before), "<" if outcome.lowest_wins else ">")
        tried = t.Would(BOOL, span, block, (*terms_in(block), gains), locals_of(block), gains)
        everything = t.Whole(SetType(kind.type), span)
        seat = self.b.hold(self.writer.seat)
        with scope.binding([(pick.chooser, seat), (outcome.player, seat)]):
            gaining = t.Each(everything.type, span, item, everything, tried, t.read(item))
            found = scope.scalar(t.LetIn(everything.type, span, before, outcome.score, gaining))
        self.b.store(self.writer.area, pick.register, found)

    def _gains(self, pick: _Pick) -> Expr:
        return x.load(self.writer.area, pick.register, 0, (1 << len(pick.pile.type.kind.items)) - 1)

    def _candidates(self, pick: _Pick, seat: Expr, slot: Expr) -> Expr:
        return self.b.hold(self.values.number(pick.candidates, self.b.hold(seat * self.plan.slots + slot)))

    def _share(self, pick: _Pick, candidates: Expr) -> Expr:
        share = x.size(candidates & self._gains(pick)) * _CERTAIN // x.greatest(x.size(candidates), x.ONE)
        return self.b.hold(x.within(share, 0, _CERTAIN))

    def write_of_move(self, option: s.Option, position: Expr) -> None:
        if pick := self._picks.get(option):
            slot = x.least(x.greatest(position - 1, x.ZERO), x.const(self.plan.slots - 1))
            candidates = self._candidates(pick, self.writer.seat, slot)
            self.writer.number("candidates", x.size(candidates))
            for other in self._picks.values():
                if other.pile is pick.pile:
                    share = self._share(other, candidates)
                    self.writer.number(f"share that {other.option.name} gains by", share)
                    self.writer.one_of([f"share that {other.option.name} gains by={n}" for n in range(11)], share)

    def numbers(self) -> Iterator[tuple[str, Callable[[], Expr]]]:
        """Of the position, so that a hint is judged by how it changes them."""
        for pick in self._picks.values():
            name = f"{pick.option.name} in {pick.pile.name}"
            yield f"my best share for {name}", partial(self._best_share, pick)
            for does_gain, sort in ((True, "good"), (False, "bad")):
                yield f"rival's best share of the {sort} for {name}", partial(self._of_rival, pick, does_gain, "best")
                yield f"rival's shares of the {sort} for {name}", partial(self._of_rival, pick, does_gain, "sum")
            yield f"rival's certain gains for {name}", partial(self._of_rival, pick, True, "certain")

    def _best_share(self, pick: _Pick) -> Expr:
        best = self.b.variable(0, 0, _CERTAIN)

        def consider(slot: Expr) -> None:
            self.b.assign(best, x.greatest(best, self._share(pick, self._candidates(pick, self.writer.seat, slot))))

        self.b.count(0, x.const(self.plan.slots - 1), consider)
        return best

    def _of_rival(self, pick: _Pick, does_gain: bool, how: str) -> Expr:
        """Over the entries that the seat sees would gain, or would not."""
        b, rival = self.b, self.b.hold(self.writer.rival)
        pile, total = self.values.read(pick.pile, rival), b.variable(0, 0, _CERTAIN * self.plan.slots)
        assert isinstance(pile, List)

        def add(position: Expr) -> None:
            share = self._share(pick, self._candidates(pick, rival, position - 1))
            new = {"best": x.greatest(total, share), "sum": total + share, "certain": total + x.eq(share, _CERTAIN)}
            is_counted = x.eq(x.has(self._gains(pick), pile.entry(position)), int(does_gain))
            b.branch(is_counted, lambda: b.assign(total, x.within(new[how], 0, total.hi)))

        b.count(1, x.least(pile.length, x.const(self.plan.slots)), add)
        return total
