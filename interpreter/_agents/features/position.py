"""The features of a position, which every row of every move starts with."""

from collections.abc import Callable
from functools import partial

from ..._model import terms as t
from ..._model.types import BOOL, INT, Field, ItemType, Kind, Param, Type
from ..._model.visibility import is_public, may_see
from ..._program import code as ir
from ..._program import expr as x
from ..._program.expr import Expr
from ..._program.liveness import Liveness
from ..._program.program import Program
from ..._program.taint import TaintAnalysis
from ..._program.values import Value
from .hints import HintFeatures
from .items import ItemFeatures
from .masking import blank_out, each_holder, public_size
from .values import MIDDLING, SMALL, Thing, small_kind
from .writer import MOST_NUMBERS, NUMBERS, RIVAL, SEAT

_DEAREST_FOR_A_POSITION, _DEAREST_AFTER_A_MOVE = 30_000, 2_500
_LARGEST = 1 << 61


class PositionFeatures:
    def __init__(self, program: Program, taint: TaintAnalysis, items: ItemFeatures, hints: HintFeatures) -> None:
        self.program = program
        self.taint = taint
        self.items = items
        self.hints = hints
        self.values = items.values
        self.writer = items.writer
        self.rules = items.rules
        self.b = items.b
        self._numbers = 0
        self.numbers = self.writer.part([(0, 1)], self._write_numbers)
        """Given 0, it lists and keeps the plain numbers of a position. Given 1, it lists how they have changed."""

    def write(self) -> None:
        b, writer, values, players = self.b, self.writer, self.values, self.program.players
        writer.forget()
        b.store(writer.area, SEAT, x.load(ir.HEADER, ir.SEAT, 0, players - 1))
        b.store(writer.area, RIVAL, (writer.seat + 1) % players)
        writer.number("always", x.const(100))
        writer.one_of([f"me=p{seat + 1}" for seat in range(players)], writer.seat)
        for name, field, holder in self.items.piles():
            if not is_public(field) and not field.each:
                writer.number(f"size({name})", public_size(values.expressions, field, values.read(field, holder)))
        blank_out(values.expressions, b.hold(writer.seat))
        if self.rules.outcome.score and players > 2:
            writer.unless_it_fails(self._find_the_rival)
        if self.items.unseen:
            self.items.unseen.write_of_position()
        self.hints.prepare()
        self._write_question()
        writer.use(self.numbers, "", x.ZERO)
        for name, field, holder in self.items.piles():
            writer.unless_it_fails(partial(self._write_state, name, field, holder))
        for kind in (kind for kind in self.rules.kinds.values() if kind is not self.rules.player):
            for field in (field for field in kind.state.values() if not field.each):
                writer.unless_it_fails(partial(self._write_of_items, kind, field))
        for param in (param for param, modifiers in self.rules.modifiers.items() if modifiers):
            writer.unless_it_fails(partial(self._write_param, param))
        for name, function, args in values.calls([], 0, _DEAREST_FOR_A_POSITION):
            if function.body.type not in (INT, BOOL) or values.cost(function.body) > _DEAREST_AFTER_A_MOVE:
                writer.unless_it_fails(partial(self._write_result, name, function, args))
        for name, field, holder in self.items.remembered():
            writer.unless_it_fails(partial(values.in_full, name, field.type, values.read(field, holder)))

    def _write_result(self, name: str, function: t.Function, args: list[Expr]) -> None:
        self.values.in_full(name, function.body.type, self.values.result(function, args))

    def _write_param(self, param: Param) -> None:
        me = self.values.term(self.rules.player.type, self.writer.seat)
        term = t.ModifiedParam(param.type, param.span, param, me, self.rules.modifiers[param])
        self.writer.number(f"me.{param.name}", self.values.scope.scalar(term))

    def _score(self, seat: Expr) -> Expr:
        outcome, scope = self.rules.outcome, self.values.scope
        assert outcome.score
        with scope.binding([(outcome.player, self.b.hold(seat))]):
            return self.b.limited(scope.scalar(outcome.score)) * (-1 if outcome.lowest_wins else 1)

    def _find_the_rival(self) -> None:
        """The best of the others, as far as the seat sees; of equals, the next."""
        b, writer, players = self.b, self.writer, self.program.players
        best = b.variable(-_LARGEST, -_LARGEST, _LARGEST)

        def consider(further: Expr) -> None:
            score = b.hold(self._score(other := b.hold((writer.seat + further) % players)))
            b.branch(x.lt(best, score), lambda: b.store(writer.area, RIVAL, other))
            b.assign(best, x.greatest(best, score))

        b.count(1, x.const(players - 1), consider)

    def _write_numbers(self, is_a_change: Expr) -> None:
        b, writer, values = self.b, self.writer, self.values

        def keep(name: str, read: Callable[[], Value]) -> None:
            if self._numbers == MOST_NUMBERS:
                return
            cell, self._numbers = NUMBERS + self._numbers, self._numbers + 1

            def write() -> None:
                value = read()
                assert isinstance(value, Expr)
                value = b.hold(b.limited(value))
                before = x.load(writer.area, cell, -b.largest, b.largest)
                writer.number(name, x.choose(is_a_change, value - before, value))
                b.branch(x.not_(is_a_change), lambda: b.store(writer.area, cell, value))
                if value.hi > 2:
                    b.branch(x.not_(is_a_change), lambda: writer.in_proportion(f"all of {name}", value * 2))

            b.branch(x.not_(is_a_change), lambda: b.store(writer.area, cell, 0))
            writer.unless_it_fails(write)

        for name, read in self.hints.numbers():
            keep(name, read)
        score = self.rules.outcome.score
        if score and values.cost(score) <= _DEAREST_FOR_A_POSITION:
            own_score = b.variable(0, -b.largest, b.largest)

            def score_now() -> Expr:
                b.assign(own_score, self._score(writer.seat))
                return own_score

            keep("score(me)", score_now)
            keep("lead", lambda: own_score - self._score(writer.rival))
        for name, field, holder in self.items.piles():
            if not field.each and field.type in (INT, BOOL):
                keep(name, partial(values.read, field, holder))
            elif not field.each and field.type.is_collection:
                keep(f"number({name})", partial(self._size, field, holder))
        for name, function, args in values.calls([], 0, _DEAREST_AFTER_A_MOVE):
            if function.body.type in (INT, BOOL):
                keep(name, partial(values.result, function, args))
        for name, field, holder in self.items.piles():
            kind = field.type.element.item_kind if field.type.is_collection and not field.each else None
            is_held = field.holder and (is_public(field) or not name.startswith("rival"))
            if kind and is_held and not small_kind(field.type):
                self._keep_sums(keep, name, field, holder)

    def _keep_sums(
        self, keep: Callable[[str, Callable[[], Value]], None], name: str, field: Field, holder: Expr
    ) -> None:
        """What the rules' functions make of all that a seat holds: the worth of the places that it has claimed."""
        b, values, entry = self.b, self.values, x.Var(0, 0)

        def total(function: t.Function, args: list[Expr]) -> Expr:
            so_far = b.variable(0, -b.largest, b.largest)

            def add(item: Expr, count: Expr) -> None:
                value = values.result(function, [item if arg is entry else arg for arg in args])
                assert isinstance(value, Expr)
                b.assign(so_far, b.limited(so_far + b.limited(value * count)))

            values.each(values.read(field, holder), field.type, add)
            return so_far

        for call, function, args in values.calls([Thing(name, field.type.element, entry)], 1, _DEAREST_AFTER_A_MOVE):
            is_own = all(arg is entry or arg is holder for arg in args)
            if function.body.type == INT and is_own:
                keep(f"sum({call})", partial(total, function, args))

    def _size(self, field: Field, holder: Expr) -> Expr:
        return self.values.containers.size_of(self.values.read(field, holder))

    def _write_state(self, name: str, field: Field, holder: Expr) -> None:
        values = self.values
        if may_see(field, is_owner=not name.startswith("rival")) is False:
            return
        if field.each and len(field.each.items) <= 2 * SMALL:
            for at, item in enumerate(field.each.items):
                values.brief(
                    f"{name}[{item.name}]", field.type, values.read(field, holder * len(field.each.items) + at)
                )
        elif not field.each and field.type not in (INT, BOOL):
            values.in_full(name, field.type, values.read(field, holder))

    def _write_of_items(self, kind: Kind, field: Field) -> None:
        """How many have each value; on a small board, also which."""
        values, writer, name = self.values, self.writer, f"{kind.name}.{field.name}"
        is_owner = field.type.item_kind is self.rules.player
        if len(kind.items) <= (MIDDLING if is_owner else SMALL) and (
            field.type.is_scalar or len(kind.items) <= SMALL // 2
        ):
            for at, item in enumerate(kind.items):
                values.brief(f"{item.name}.{field.name}", field.type, values.read(field, x.const(at)))
        if not isinstance(field.type, ItemType) or not is_owner and len(field.type.kind.items) > SMALL:
            return
        sorts = ["other", "me"] if is_owner else [item.name for item in field.type.kind.items]

        def count(add: Callable[[Expr, Expr], None], holder: Expr) -> None:
            values.if_there(
                values.number(field, holder), lambda at: add(x.eq(at, writer.seat) if is_owner else at, x.ONE)
            )

        writer.tally(
            [f"count({name}={sort})" for sort in sorts],
            lambda add: each_holder(values.expressions, field, partial(count, add)),
        )

    def _write_question(self) -> None:
        """The phase, and the local names that every seat knows, such as the offer that is to be answered."""
        program, live = self.program, Liveness(self.program).by_block
        yield_points = {
            at: yield_point
            for at, yield_point in enumerate(program.yield_points)
            if not yield_point.drawn and at in program.blocks.offers
        }
        is_plain = {at: at not in self.taint.guarded_questions for at in yield_points}
        phases = {
            at: ".".join(one.name for one in yield_point.within if one.role in ("phase", "step"))
            for at, yield_point in yield_points.items()
        }
        known = list(dict.fromkeys(phases.values()))
        table = [known.index(phases[at]) if is_plain.get(at) else -1 for at in range(len(program.yield_points))]
        now = self.b.hold(x.load(ir.HEADER, ir.YIELD_POINT, 0, len(program.yield_points) - 1))
        self.writer.one_of(
            [f"phase={name}" for name in known],
            self.values.containers.look_up(self.values.containers.table(table), now),
        )
        things: dict[tuple[str, Type], dict[int, Expr]] = {}
        for at, yield_point in yield_points.items():
            for local, var in yield_point.named if is_plain[at] else ():
                if var in live[program.blocks.offers[at]] and not self.taint.is_secret(var):
                    things.setdefault((local.name, local.type), {})[at] = var
        for (name, type_), by_yield_point in things.items():
            if type_.item_kind is not self.rules.player:
                self._write_local(name, type_, by_yield_point, now)

    def _write_local(self, name: str, type_: Type, by_yield_point: dict[int, Expr], now: Expr) -> None:
        b, (lo, hi) = self.b, self.program.layout.bounds(type_)
        value = b.variable(max(lo, 0), lo, hi)
        for at, var in by_yield_point.items():
            b.branch(x.eq(now, at), partial(b.assign, value, x.greatest(x.least(var, x.const(hi)), x.const(lo))))
        is_there = x.has(x.const(sum(1 << at for at in by_yield_point)), now)
        b.branch(is_there, lambda: self.items.describe(Thing(f"{name} ({type_})", type_, value)))
