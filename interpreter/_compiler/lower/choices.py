"""Lowers decisions: the stop, and what each move does."""

from collections.abc import Callable
from functools import partial

from ..._base import limits
from ..._base.wording import listed
from ..._model import statements as s
from ..._model import terms as t
from ..._model.statements import Choice, Option
from ..._model.types import ListType, SetType
from ..._program import code as ir
from ..._program import expr as x
from ..._program.expr import Expr
from ..._program.notes import Line, Reveals
from ..._program.program import Signature, Stop
from ..._program.values import List, Value, describe, names_in
from .numbering import MOST_MOVE_NUMBERS, Numbering, decoded
from .offers import Offers, pool
from .places import Places
from .routines import Routines

_NO_MOVE = -1
_BREAK, _RETURN = 1, 2
_MOST_LOCALS_TOLD = 5
_Picks = dict[Option, List]
"""For an option that picks several: a list of the picks for each answer, one after the other."""


def _is_same(one: Expr, other: Expr) -> bool:
    return one is other or one.is_const and other.is_const and one.lo == other.lo


class Choices:
    def __init__(self, places: Places, routines: Routines, numbering: Numbering, explaining: bool) -> None:
        self.places = places
        self.routines = routines
        self.numbering = numbering
        self.explaining = explaining
        self.expressions = places.expressions
        self.rules = places.rules
        self.scope = places.scope
        self.b = places.b
        self.containers = places.containers
        self.flow = routines.flow
        self.block = routines.block
        self._choosers: dict[t.Local, Expr] = {}
        """For each argument of a move that is being made, the seat that chose it."""

    def choice(self, choice: Choice) -> None:
        if choice.each:
            self._in_secret(choice, choice.each)
            return
        with self.scope.steering(self.scope.plan.steers(choice)):
            seat = self.scope.held(choice.chooser)
        picks = self._room_for_picks(choice, 1, is_secret=False)
        self._ask(
            choice, seat, picks, x.ZERO, lambda answer, offered: self._dispatch(offered, answer, seat, picks, x.ZERO)
        )

    def _in_secret(self, choice: Choice, each: t.Local) -> None:
        b, chooser = self.b, choice.chooser
        # A list or a bag can name a seat twice, so its answers go by their position and not by the seat.
        with self.scope.steering(self.scope.plan.steers(choice)):
            is_set = isinstance(chooser.type, SetType)
            asked = self.scope.snapshot(chooser) if is_set else self.expressions.streams.listed(chooser)
        rows = asked.capacity if isinstance(asked, List) else len(self.rules.player.items)
        b.emit(ir.Clear(answers := self.containers.area(rows), rows))
        answers.secret = True
        picks = self._room_for_picks(choice, rows, is_secret=True)
        signatures: dict[Option, Signature] = {}

        def in_turn(body: Callable[[Expr, Expr], None]) -> None:
            if isinstance(entries := asked, List):
                b.count(1, entries.length, lambda at: body(b.hold(entries.entry(at)), at - 1))
            else:
                self.containers.walk(asked, chooser.type, lambda seat: body(seat, seat))

        def answer(seat: Expr, row: Expr) -> None:
            def keep(number: Expr, offered: dict[Option, Signature]) -> None:
                signatures.update(offered)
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
        b.note(Reveals())
        in_turn(act)

    def _room_for_picks(self, choice: Choice, rows: int, is_secret: bool) -> _Picks:
        picks, layout = {}, self.containers.layout
        for option in self.rules.options_of(choice):
            if option.arguments and (argument := option.arguments[0]).several:
                if isinstance(argument.several, t.Const):
                    room = max(1, argument.several.value)
                elif isinstance(argument.source.type, SetType):
                    room = layout.room_for(argument.entry.type)
                else:
                    room = self.containers.usual_room(ListType(argument.entry.type))
                room = min(room, limits.LIST_LENGTH.ceiling or 0)
                area = self.containers.area(rows * (room + 1))
                area.secret = argument.secret or is_secret
                picks[option] = List(area, x.ZERO, room, *layout.bounds(argument.entry.type))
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
        b, names, options = self.b, self.rules.player.items, self.rules.options_of(choice)
        is_absent = x.le(self.expressions.players, seat)
        hint = "Use the players in `players`."
        b.fail_if(is_absent, "not-there", lambda at: f"{names[at].name} is not in this game", hint, [seat])
        stop = Stop(choice.span, self.flow.within, choice.name, secret=bool(choice.each) or self.flow.is_apart)
        stop = stop._replace(options=tuple(option.name for option in options), apart=self.flow.is_apart)
        own = frozenset(local for local, who in self._choosers.items() if _is_same(who, seat) and not local.changed)
        stop = stop._replace(names=names_in(self.scope.bound), own=own)
        number = self.flow.new_stop(stop)
        b.note_questions({choice.span: list(stop.options)})
        offered = Offers(self.expressions, self.numbering, seat, self.explaining).write(options)

        def answered() -> None:
            answer = self._wait(number, seat)
            if not stop.apart:
                self.expressions.repetitions.remember()
            for option, rows in picks.items():
                if signature := offered.get(option):
                    end = signature.first + signature.domains[0].size
                    rest = partial(
                        self._pick_the_rest, option, signature, answer, stop, seat, self._picks_of(rows, row)
                    )
                    b.branch(x.and_(x.le(signature.first, answer), x.lt(answer, end)), rest)
            then(answer, offered)

        if choice.otherwise is None:
            self._refuse_no_move(options, seat)
            answered()
        else:
            b.branch(x.OFFERED, answered, partial(self.block, choice.otherwise))

    def _refuse_no_move(self, options: list[Option], seat: Expr) -> None:
        names, bound = self.rules.player.items, self.scope.bound
        shown = [local for local in bound if local.name and local.type.is_scalar and not local.changed]
        shown = shown[-_MOST_LOCALS_TOLD:]
        values = [value for local in shown if isinstance(value := bound[local], Expr)]

        def message(at: int, *found: int) -> str:
            known = [
                f"{local.name} is {describe(local.type, value)}" for local, value in zip(shown, found, strict=True)
            ]
            return f"{names[at].name} has no legal move here" + (f" ({', '.join(known)})" if known else "")

        wanted = listed((f"`{option.name}`" for option in options), "or")
        hint = f"No {wanted} is possible. Add an option such as `pass`, or an `else:`."
        self.b.fail_if(x.not_(x.OFFERED), "no-legal-move", message, hint, [seat, *values])

    def _wait(self, stop: int, seat: Expr) -> Expr:
        b = self.b
        b.emit(ir.Wait(stop, seat))
        moves, most = x.load(ir.HEADER, ir.MOVES, 0, 1 << 60), b.limits["game_length"]
        message = f"the game does not end: it is {limits.over(limits.GAME_LENGTH, most)}"
        hint = f"Make sure that the rules reach an end. {limits.how_to_raise(limits.GAME_LENGTH, most)}"
        b.store(ir.HEADER, ir.MOVES, moves + 1)
        b.fail_if(x.lt(most, moves), "endless-game", message, hint)
        return b.hold(x.load(ir.HEADER, ir.ANSWER, 0, MOST_MOVE_NUMBERS))

    def _pick_the_rest(
        self, option: Option, signature: Signature, answer: Expr, stop: Stop, seat: Expr, picks: List
    ) -> None:
        b, argument = self.b, option.arguments[0]
        assert argument.several
        with self.scope.binding([(option.owner, seat)] if option.owner else []):
            number, left = self.scope.held(argument.several), pool(self.expressions, argument)
        type_ = ListType(argument.entry.type)
        source, target = self.places.of_value(type_, "", left), self.places.of_value(type_, argument.local.name, picks)

        def keep(chosen: Expr) -> None:
            item = b.hold(x.within(chosen - signature.first, 0, signature.domains[0].size - 1))
            self.containers.take(source, item, x.ONE, checked=False)
            self.containers.put(target, item, x.ONE)

        def again(_: Expr) -> None:
            following = self.flow.new_stop(stop._replace(continues=True, picks=(option, picks)))
            b.emit(ir.Offer(x.const(signature.first), self.containers.bits_of(left, type_)))
            keep(self._wait(following, seat))

        keep(answer)
        b.count(2, number, again)

    def _dispatch(self, offered: dict[Option, Signature], number: Expr, seat: Expr, picks: _Picks, row: Expr) -> None:
        def case(option: Option, signature: Signature) -> None:
            values: list[Value]
            if option in picks:
                picked, type_ = self._picks_of(picks[option], row), option.arguments[0].local.type
                values = [self.b.hold(self.containers.bits_of(picked, type_)) if isinstance(type_, SetType) else picked]
            else:
                values = list(decoded(self.b, signature, number))
            self._perform(option, seat, values)

        ordered = sorted(offered.items(), key=lambda pair: pair[1].first)
        self.b.switch(number, [(signature.first, partial(case, option, signature)) for option, signature in ordered])

    def _perform(self, option: Option, seat: Expr, values: list[Value]) -> None:
        self.b.note(Line(option.span))
        args, cancelled = self.routines.before(option.before, [seat, *values])
        pairs = [(argument.local, value) for argument, value in zip(option.arguments, args[1:], strict=True)]
        outer = self._choosers
        if not any(effect.routine.alters for effect in option.before):
            self._choosers = outer | {local: seat for local, _ in pairs}
        with self.scope.binding(pairs + ([(option.owner, seat)] if option.owner else [])):
            self.b.branch(x.not_(cancelled), partial(self._do, option, args))
        self._choosers = outer

    def _do(self, option: Option, args: list[Value]) -> None:
        b, flow = self.b, self.flow
        if not (option.after and any(isinstance(one, s.Leave | s.Return) for one in s.statements_in(option.body))):
            self.block(option.body)
            self.routines.effects(option.after, args)
            return
        # The effects after a move still run when the move ends the turn with `break` or `return`.
        way_out, taken = b.variable(0, 0, _RETURN), set()
        breaks, returns = flow.breaks, flow.returns
        with b.once() as body:

            def leave(way: int) -> None:
                taken.add(way)
                b.assign(way_out, way)
                b.leave(body)

            flow.breaks = [partial(leave, _BREAK)]
            flow.returns = [outer._replace(leave=partial(leave, _RETURN)) for outer in returns[-1:]]
            self.block(option.body)
            flow.breaks, flow.returns = breaks, returns
        self.routines.effects(option.after, args)
        if _BREAK in taken:
            b.branch(x.eq(way_out, _BREAK), breaks[-1])
        if _RETURN in taken:
            b.branch(x.eq(way_out, _RETURN), returns[-1].leave)
