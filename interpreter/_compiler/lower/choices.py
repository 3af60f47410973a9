"""Lowers decisions: the yield point, and the dispatch to each option's body."""

from collections.abc import Callable
from enum import IntEnum
from functools import partial

from ..._base import limits
from ..._base.wording import listed
from ..._model import statements as s
from ..._model import terms as t
from ..._model.deeds import can_stop
from ..._model.statements import Choice, Option
from ..._model.types import ListType, SetType
from ..._program import code as ir
from ..._program import expr as x
from ..._program.expr import Expr
from ..._program.program import Signature, YieldPoint
from ..._program.trace_events import LineRuns, Reveals
from ..._program.values import List, Value, describe, names_in
from .legal_moves import LegalMoveLowerer, pickable
from .numbering import MOST_MOVE_NUMBERS, Numbering, decoded
from .places import Assignments
from .routines import Routines

_NO_MOVE = -1


class _Exit(IntEnum):
    """How an option's body was left. The generated code keeps this in a variable."""

    END = 0
    BREAK = 1
    RETURN = 2


_MOST_LOCALS_IN_A_MESSAGE = 5
_Picks = dict[Option, List]
"""For each option that picks several items: one list of picks for each answer, one after the other."""


def _is_same(one: Expr, other: Expr) -> bool:
    return one is other or one.is_const and other.is_const and one.lo == other.lo


class Choices:
    def __init__(self, assignments: Assignments, routines: Routines, numbering: Numbering, explaining: bool) -> None:
        self.assignments = assignments
        self.routines = routines
        self.numbering = numbering
        self.explaining = explaining
        self.expressions = assignments.expressions
        self.rules = assignments.rules
        self.scope = assignments.scope
        self.b = assignments.b
        self.containers = assignments.containers
        self.flow = routines.flow
        self.block = routines.block
        self._choosers: dict[t.Local, Expr] = {}
        """For each argument of a move that is being made, the seat that chose it."""

    def choice(self, choice: Choice) -> None:
        if choice.each:
            self._secret_choice(choice, choice.each)
            return
        seat = self.scope.held(choice.chooser)
        picks = self._allocate_picks(choice, 1, is_secret=False)
        self._ask(
            choice,
            seat,
            picks,
            x.ZERO,
            lambda answer, signatures: self._dispatch(signatures, answer, seat, picks, x.ZERO),
        )

    def _secret_choice(self, choice: Choice, each: t.Local) -> None:
        """Asks every seat in turn, reveals the answers, and only then makes the moves."""
        b = self.b
        chooser = choice.chooser
        # A list or a bag can name a seat twice, so its answers go by their position and not by the seat.
        is_set = isinstance(chooser.type, SetType)
        asked = self.scope.snapshot(chooser) if is_set else self.expressions.fusion.listed(chooser)
        rows = asked.capacity if isinstance(asked, List) else len(self.rules.player.items)
        b.emit(ir.Clear(answers := self.containers.area(rows), rows))
        answers.secret = True
        picks = self._allocate_picks(choice, rows, is_secret=True)
        signatures: dict[Option, Signature] = {}

        def in_turn(body: Callable[[Expr, Expr], None]) -> None:
            if isinstance(entries := asked, List):
                b.count(1, entries.length, lambda at: body(b.hold(entries.entry(at)), at - 1))
            else:
                self.containers.walk(asked, chooser.type, lambda seat: body(seat, seat))

        def answer(seat: Expr, row: Expr) -> None:
            def keep(number: Expr, found: dict[Option, Signature]) -> None:
                signatures.update(found)
                b.store(answers, row, number)

            b.store(answers, row, _NO_MOVE)
            with self.scope.binding([(each, seat)]):
                self._ask(choice._replace(otherwise=None if choice.otherwise is None else []), seat, picks, row, keep)

        def act(seat: Expr, row: Expr) -> None:
            number = b.hold(x.load(answers, row, _NO_MOVE, MOST_MOVE_NUMBERS))
            with self.scope.binding([(each, seat)]):
                chosen = partial(self._dispatch, signatures, number, seat, picks, row)
                b.branch(x.eq(number, _NO_MOVE), lambda: self.block(choice.otherwise or []), chosen)

        in_turn(answer)
        b.trace(Reveals())
        in_turn(act)

    def _allocate_picks(self, choice: Choice, rows: int, is_secret: bool) -> _Picks:
        picks = {}
        layout = self.containers.layout
        for option in self.rules.options_of(choice):
            if option.arguments and (argument := option.arguments[0]).several:
                if isinstance(argument.several, t.Const):
                    capacity = max(1, argument.several.value)
                elif isinstance(argument.source.type, SetType):
                    capacity = layout.default_capacity(argument.entry.type)
                else:
                    capacity = self.containers.default_capacity(ListType(argument.entry.type))
                capacity = min(capacity, limits.LIST_LENGTH.ceiling or 0)
                area = self.containers.area(rows * (capacity + 1))
                area.secret = argument.secret or is_secret
                picks[option] = List(area, x.ZERO, capacity, *layout.bounds(argument.entry.type))
                self.b.emit(ir.Clear(area, area.size))
        return picks

    def _picks_of(self, rows: List, row: Expr) -> List:
        return rows._replace(start=self.b.hold(row * (rows.capacity + 1)))

    def _ask(
        self,
        choice: Choice,
        seat: Expr,
        picks: _Picks,
        row: Expr,
        then: Callable[[Expr, dict[Option, Signature]], object],
    ) -> None:
        """Writes one yield point. `then` writes what follows, given the answer and the options' signatures."""
        b = self.b
        names = self.rules.player.items
        options = self.rules.options_of(choice)
        is_absent = x.le(self.expressions.players, seat)
        hint = "Use the players in `players`."
        b.fail_if(is_absent, "not-there", lambda at: f"{names[at].name} is not in this game", hint, [seat])
        own = frozenset(local for local, who in self._choosers.items() if _is_same(who, seat) and not local.changed)
        yield_point = YieldPoint(
            choice.span,
            self.flow.within,
            choice.name,
            secret=bool(choice.each) or self.flow.is_at_once,
            options=tuple(option.name for option in options),
            apart=self.flow.is_at_once,
            names=names_in(self.scope.bound),
            own=own,
            offered=tuple(options),
        )
        number = self.flow.new_yield_point(yield_point)
        b.record_choices({choice.span: list(yield_point.options)})
        signatures = LegalMoveLowerer(self.expressions, self.numbering, seat, self.explaining).write(options)

        def answered() -> None:
            answer = self._yield(number, seat)
            if not yield_point.apart:
                self.expressions.position_history.remember()
            for option, rows in picks.items():
                if signature := signatures.get(option):
                    end = signature.first + signature.domains[0].size
                    rest = partial(
                        self._pick_the_rest, option, signature, answer, yield_point, seat, self._picks_of(rows, row)
                    )
                    b.branch(x.and_(x.le(signature.first, answer), x.lt(answer, end)), rest)
            then(answer, signatures)

        if choice.otherwise is None:
            self._refuse_no_move(options, seat)
            answered()
        else:
            b.branch(x.ANY_LEGAL_MOVE, answered, partial(self.block, choice.otherwise))

    def _refuse_no_move(self, options: list[Option], seat: Expr) -> None:
        names = self.rules.player.items
        bound = self.scope.bound
        shown = [local for local in bound if local.name and local.type.is_scalar and not local.changed]
        shown = shown[-_MOST_LOCALS_IN_A_MESSAGE:]
        values = [value for local in shown if isinstance(value := bound[local], Expr)]

        def message(at: int, *found: int) -> str:
            known = [
                f"{local.name} is {describe(local.type, value)}" for local, value in zip(shown, found, strict=True)
            ]
            return f"{names[at].name} has no legal move here" + (f" ({', '.join(known)})" if known else "")

        wanted = listed((f"`{option.name}`" for option in options), "or")
        hint = f"No {wanted} is possible. Add an option such as `pass`, or an `else:`."
        self.b.fail_if(x.not_(x.ANY_LEGAL_MOVE), "no-legal-move", message, hint, [seat, *values])

    def _yield(self, yield_point: int, seat: Expr) -> Expr:
        """Yields to the seat, counts the move, and returns the answer."""
        b = self.b
        b.emit(ir.Yield(yield_point, seat))
        moves = x.load(ir.HEADER, ir.MOVES, 0, 1 << 60)
        most = b.limits["game_length"]
        message = f"the game does not end: it is {limits.over(limits.GAME_LENGTH, most)}"
        hint = f"Make sure that the rules reach an end. {limits.how_to_raise(limits.GAME_LENGTH, most)}"
        b.store(ir.HEADER, ir.MOVES, moves + 1)
        b.fail_if(x.lt(most, moves), "endless-game", message, hint)
        return b.hold(x.load(ir.HEADER, ir.ANSWER, 0, MOST_MOVE_NUMBERS))

    def _pick_the_rest(
        self, option: Option, signature: Signature, answer: Expr, yield_point: YieldPoint, seat: Expr, picks: List
    ) -> None:
        """Asks for the further picks of an option that takes several, each at a yield point that `continues`."""
        b = self.b
        argument = option.arguments[0]
        assert argument.several
        with self.scope.binding([(option.owner, seat)] if option.owner else []):
            number = self.scope.held(argument.several)
            left = pickable(self.expressions, argument)
        type_ = ListType(argument.entry.type)
        source, target = (
            self.assignments.of_value(type_, "", left),
            self.assignments.of_value(type_, argument.local.name, picks),
        )

        def keep(chosen: Expr) -> None:
            item = b.hold(x.within(chosen - signature.first, 0, signature.domains[0].size - 1))
            self.containers.take(source, item, x.ONE, checked=False)
            self.containers.put(target, item, x.ONE)

        def again(_: Expr) -> None:
            following = self.flow.new_yield_point(yield_point._replace(continues=True, picks=(option, picks)))
            b.emit(ir.AddLegalMoves(x.const(signature.first), self.containers.bits_of(left, type_)))
            keep(self._yield(following, seat))

        keep(answer)
        b.count(2, number, again)

    def _dispatch(
        self, signatures: dict[Option, Signature], number: Expr, seat: Expr, picks: _Picks, row: Expr
    ) -> None:
        def case(option: Option, signature: Signature) -> None:
            values: list[Value]
            if option in picks:
                picked = self._picks_of(picks[option], row)
                type_ = option.arguments[0].local.type
                values = [self.b.hold(self.containers.bits_of(picked, type_)) if isinstance(type_, SetType) else picked]
            else:
                values = list(decoded(self.b, signature, number))
            self._perform(option, seat, values)

        ordered = sorted(signatures.items(), key=lambda pair: pair[1].first)
        self.b.switch(number, [(signature.first, partial(case, option, signature)) for option, signature in ordered])

    def _perform(self, option: Option, seat: Expr, values: list[Value]) -> None:
        self.b.trace(LineRuns(option.span))
        args, cancelled = self.routines.before(option.before, [seat, *values])
        pairs = [(argument.local, value) for argument, value in zip(option.arguments, args[1:], strict=True)]
        outer = self._choosers
        if not any(effect.routine.alters_action for effect in option.before):
            self._choosers = outer | {local: seat for local, _ in pairs}
        with self.scope.binding(pairs + ([(option.owner, seat)] if option.owner else [])):
            self.b.branch(x.not_(cancelled), partial(self._do, option, args))
        self._choosers = outer

    def _do(self, option: Option, args: list[Value]) -> None:
        b = self.b
        flow = self.flow
        held = self.routines.holders_before(option.after, args)
        lines = option.body
        if option.owner and can_stop(lines):  # like an effect, a move that a power adds ends at a `need` that fails
            lines = [s.Attempt(option.span, lines, [])]
        if not (option.after and any(isinstance(one, s.Leave | s.Return) for one in s.statements_in(option.body))):
            self.block(lines)
            self.routines.after(option.after, args, held)
            return
        # The effects after a move still run when the move ends the turn with `break` or `return`.
        way_out = b.variable(_Exit.END.value, _Exit.END.value, _Exit.RETURN.value)
        taken: set[_Exit] = set()
        breaks = flow.breaks
        returns = flow.returns
        with b.once() as body:

            def leave(way: _Exit) -> None:
                taken.add(way)
                b.assign(way_out, way.value)
                b.leave(body)

            flow.breaks = [partial(leave, _Exit.BREAK)]
            flow.returns = [outer._replace(leave=partial(leave, _Exit.RETURN)) for outer in returns[-1:]]
            self.block(lines)
            flow.breaks = breaks
            flow.returns = returns
        self.routines.after(option.after, args, held)
        if _Exit.BREAK in taken:
            b.branch(x.eq(way_out, _Exit.BREAK.value), breaks[-1])
        if _Exit.RETURN in taken:
            b.branch(x.eq(way_out, _Exit.RETURN.value), returns[-1].leave)
