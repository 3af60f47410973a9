"""Lowers decisions: the stop, and what each move does."""

import math
from collections.abc import Callable
from functools import partial

from .._base import limits
from .._base.wording import listed
from .._check import model
from .._check.model import Choice, Option
from .._check.types import collection
from .._ir import code as ir
from .._ir import expr as x
from .._ir.expr import Expr, Var
from .offers import MOST_MOVE_NUMBERS, Offers
from .program import Signature, Stop
from .values import List, Value, describe

_NO_MOVE = -1


class Choices(Offers):
    def do_choice(self, choice: Choice) -> None:
        options = self.rules.options_of(choice)
        if choice.each is None:
            seat = self.held(choice.chooser)
            picks = self.room_for_picks(options, 1, is_secret=False)
            self.ask(
                choice, seat, picks, x.ZERO, lambda answer, offered: self.dispatch(offered, answer, seat, picks, x.ZERO)
            )
            return
        # A list or a bag can name a seat twice, so its answers go by their position and not by the seat.
        is_set = choice.chooser.type.shape == "set"
        asked = self.snapshot(self.value(choice.chooser)) if is_set else self.listed(choice.chooser)
        rows = asked.capacity if isinstance(asked, List) else len(self.rules.player.items)
        self.emit(ir.Clear(answers := self.area(rows), rows))
        answers.secret = True
        self.note("gather", answers)
        picks = self.room_for_picks(options, rows, is_secret=True)
        signatures: dict[Option, Signature] = {}
        each = choice.each

        def in_turn(body: Callable[[Expr, Expr], None]) -> None:
            if isinstance(entries := asked, List):
                self.count(1, entries.length, lambda at: body(self.hold(entries.entry(at)), at - 1))
            else:
                self.walk(asked, choice.chooser.type, lambda seat: body(seat, seat))

        def answer(seat: Expr, row: Expr) -> None:
            def keep(number: Expr, offered: dict[Option, Signature]) -> None:
                signatures.update(offered)
                self.store(answers, row, number)

            self.store(answers, row, _NO_MOVE)
            with self.binding([(each, seat)]):
                self.ask(choice._replace(otherwise=None if choice.otherwise is None else []), seat, picks, row, keep)

        def act(seat: Expr, row: Expr) -> None:
            number = self.hold(x.load(answers, row, _NO_MOVE, MOST_MOVE_NUMBERS))
            with self.binding([(each, seat)]):
                chosen = partial(self.dispatch, signatures, number, seat, picks, row)
                self.branch(x.eq(number, _NO_MOVE), lambda: self.block(choice.otherwise or []), chosen)

        in_turn(answer)
        self.note("reveal", None)
        in_turn(act)

    def room_for_picks(self, options: list[Option], rows: int, is_secret: bool) -> dict[Option, List]:
        picks = {}
        for option in options:
            if option.arguments and (argument := option.arguments[0]).several:
                number = argument.several
                room = max(1, number.data) if number.op == "const" else self.layout.room_for(argument.entry.type)
                room = (
                    room
                    if number.op == "const" or argument.source.type.shape == "set"
                    else max(room, self.limits["list_length"])
                )
                room = min(room, limits.LIST_LENGTH.ceiling or 0)
                area = self.area(rows * (room + 1))
                picks[option] = List(area, x.ZERO, room, *self.layout.bounds(argument.entry.type))
                area.secret = argument.secret or is_secret
                self.note("gather", area)
                self.emit(ir.Clear(area, area.size))
        return picks

    def picks_of(self, rows: List, row: Expr) -> List:
        return rows._replace(start=self.hold(row * (rows.capacity + 1)))

    def ask(
        self,
        choice: Choice,
        seat: Expr,
        picks: dict[Option, List],
        row: Expr,
        then: Callable[[Expr, dict[Option, Signature]], object],
    ) -> None:
        names = self.rules.player.items
        hint = "Use the players in `players`."
        self.fail_if(
            x.le(self.players, seat), "not-there", lambda at: f"{names[at].name} is not in this game", hint, [seat]
        )
        stop = Stop(choice.span, self.within, choice.name, secret=choice.each is not None)
        number, options = self.new_stop(stop), self.rules.options_of(choice)
        self.note_question(choice.span, [option.name for option in options])
        self._offers = []
        offered: dict[Option, Signature] = {}
        for option in options:
            self.offer(option, seat, offered)
        self.limit_offers()

        def answered() -> None:
            answer = self.wait(number, seat)
            for option, rows in picks.items():
                if signature := offered.get(option):
                    chosen = x.and_(
                        x.le(signature.first, answer), x.lt(answer, signature.first + signature.domains[0].size)
                    )
                    rest = partial(self.pick_the_rest, option, signature, answer, stop, seat, self.picks_of(rows, row))
                    self.branch(chosen, rest)
            then(answer, offered)

        if choice.otherwise is not None:
            self.branch(x.OFFERED, answered, partial(self.block, choice.otherwise))
            return
        shown = [local for local in self.bound if local.name and local.type.is_scalar and not local.changed][-5:]
        values = [value for local in shown if isinstance(value := self.bound[local], Expr)]

        def message(at: int, *found: int) -> str:
            known = ", ".join(
                f"{local.name} is {describe(local.type, v)}" for local, v in zip(shown, found, strict=True)
            )
            return f"{names[at].name} has no legal move here{f' ({known})' * bool(known)}"

        wanted = listed((f"`{option.name}`" for option in options), "or")
        hint = f"No {wanted} is possible. Add an option such as `pass`, or an `else:`."
        self.fail_if(x.not_(x.OFFERED), "no-legal-move", message, hint, [seat, *values])
        answered()

    def wait(self, stop: int, seat: Expr) -> Expr:
        self.emit(ir.Wait(stop, seat))
        moves, most = x.load(ir.HEADER, ir.MOVES, 0, 1 << 60), self.limits["game_length"]
        hint = f"Make sure that the rules reach an end. {limits.how_to_raise(limits.GAME_LENGTH, most)}"
        self.store(ir.HEADER, ir.MOVES, moves + 1)
        self.fail_if(
            x.lt(most, moves),
            "endless-game",
            f"the game does not end: it is {limits.over(limits.GAME_LENGTH, most)}",
            hint,
        )
        return self.hold(x.load(ir.HEADER, ir.ANSWER, 0, MOST_MOVE_NUMBERS))

    def pick_the_rest(
        self, option: Option, signature: Signature, answer: Expr, stop: Stop, seat: Expr, picks: List
    ) -> None:
        argument = option.arguments[0]
        assert argument.several
        with self.binding([(option.owner, seat)] if option.owner else []):
            number, left = self.held(argument.several), self.pool(argument)
        type_ = collection("list", argument.entry.type)
        pool = self.place_of_value(type_, "", left)

        def keep(chosen: Expr) -> None:
            item = self.hold(x.within(chosen - signature.first, 0, signature.domains[0].size - 1))
            self.take(pool, item, x.ONE, checked=False)
            self.put(self.place_of_value(type_, argument.local.name, picks), item, x.ONE)

        def again(_: Expr) -> None:
            following = self.new_stop(stop)
            self.emit(ir.Offer(x.const(signature.first), self.bits_of(left, type_)))
            keep(self.wait(following, seat))

        keep(answer)
        self.count(2, number, again)

    def decode(self, signature: Signature, number: Expr) -> list[Expr]:
        rest = x.within(number - signature.first, 0, math.prod(domain.size for domain in signature.domains) - 1)
        values = []
        for domain in reversed(signature.domains):
            value = rest % domain.size + domain.lo
            values.append(self.secret_copy(value) if domain.secret and not value.is_const else self.hold(value))
            rest = rest // domain.size
        return values[::-1]

    def secret_copy(self, value: Expr) -> Expr:
        """Unlike `hold`, it always makes a variable, so that there is one to mark."""
        self.assign(copy := Var(value.lo, value.hi, changes=False), value)
        copy.secret = True
        return copy

    def dispatch(
        self, offered: dict[Option, Signature], number: Expr, seat: Expr, picks: dict[Option, List], row: Expr
    ) -> None:
        def case(option: Option, signature: Signature) -> None:
            if option in picks:
                picked, type_ = self.picks_of(picks[option], row), option.arguments[0].local.type
                values: list[Value] = [self.snapshot(self.bits_of(picked, type_)) if type_.shape == "set" else picked]
            else:
                values = list(self.decode(signature, number))
            self.perform(option, seat, values)

        ordered = sorted(offered.items(), key=lambda pair: pair[1].first)
        self.switch(number, [(signature.first, partial(case, option, signature)) for option, signature in ordered])

    def perform(self, option: Option, seat: Expr, values: list[Value]) -> None:
        pairs = [(argument.local, value) for argument, value in zip(option.arguments, values, strict=True)]
        self.note("line", option.span)
        self.effects(option.before, [seat, *values])
        with self.binding(pairs + ([(option.owner, seat)] if option.owner else [])):
            if not (option.after and any(isinstance(s, model.Leave) for s in model.statements_in(option.body))):
                self.block(option.body)
                self.effects(option.after, [seat, *values])
                return
            # The effects after a move still run when the move ends the turn with `break`.
            broke = self.variable(0, 0, 1)
            with self.once() as body:

                def note_break() -> None:
                    self.assign(broke, 1)
                    self.leave(body)

                self.breaks.append(note_break)
                self.block(option.body)
                self.breaks.pop()
            self.effects(option.after, [seat, *values])
            if body.is_left:
                self.branch(broke, self.breaks[-1])
