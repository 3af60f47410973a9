"""Lowers decisions: which moves are legal, the stop, and what each move does."""

import math
from collections.abc import Callable
from functools import partial

from .._base import limits
from .._base.diagnostics import too_big
from .._base.wording import listed
from .._check import model
from .._check.model import Argument, Choice, Option, Rules
from .._check.terms import Term, conjuncts, read
from .._check.types import INT, collection
from .._ir import code as ir
from .._ir import expr as x
from .._ir.expr import Expr, Var
from .conditions import Evidence
from .containers import Body
from .program import Domain, Signature, Stop
from .statements import Statements
from .values import List, Range, Value, describe

_NO_MOVE = -1
_MOST_MOVE_NUMBERS = 1 << 62
_RUN = 60


def _number_domain(lo: int, hi: int, secret: bool) -> Domain:
    lo, hi = (max(-limits.MOVE_NUMBER.value, min(end, limits.MOVE_NUMBER.value)) for end in (lo, max(lo, hi)))
    return Domain(INT, lo, hi - lo + 1, secret)


class Choices(Statements):
    def __init__(self, rules: Rules, players: int, explaining: bool) -> None:
        super().__init__(rules, players)
        self.explaining = explaining
        """Whether to note, at each decision, why an option is not on offer."""
        self._numbers_used = 0
        self._signatures: dict[tuple[str, tuple[Domain, ...]], Signature] = {}
        self._offers: list[tuple[ir.Code, Expr, int]] = []

    def signature(self, name: str, domains: tuple[Domain, ...]) -> Signature:
        if (name, domains) not in self._signatures:
            self._signatures[name, domains] = signature = Signature(name, domains, self._numbers_used)
            self.program.signatures.append(signature)
            self._numbers_used += math.prod(domain.size for domain in domains)
            if self._numbers_used > _MOST_MOVE_NUMBERS:
                raise too_big(
                    limits.LEGAL_MOVES, self.span, f"what `{name}` may offer", "Ask for its arguments in turn."
                )
        return self._signatures[name, domains]

    def do_choice(self, choice: Choice) -> None:
        options = self.rules.options_of(choice)
        if choice.each is None:
            seat = self.held(choice.chooser)
            picks = self.room_for_picks(options, 1)
            self.ask(
                choice, seat, picks, x.ZERO, lambda answer, offered: self.dispatch(offered, answer, seat, picks, x.ZERO)
            )
            return
        asked, seats = self.snapshot(self.value(choice.chooser)), len(self.rules.player.items)
        self.emit(ir.Clear(answers := self.area(seats), seats))
        answers.secret = True
        self.note("gather", answers)
        picks = self.room_for_picks(options, seats)
        signatures: dict[Option, Signature] = {}
        each = choice.each

        def answer(seat: Expr) -> None:
            def keep(number: Expr, offered: dict[Option, Signature]) -> None:
                signatures.update(offered)
                self.store(answers, seat, number)

            self.store(answers, seat, _NO_MOVE)
            with self.binding([(each, seat)]):
                self.ask(choice._replace(otherwise=None if choice.otherwise is None else []), seat, picks, seat, keep)

        def act(seat: Expr) -> None:
            number = self.hold(x.load(answers, seat, _NO_MOVE, _MOST_MOVE_NUMBERS))
            with self.binding([(each, seat)]):
                chosen = partial(self.dispatch, signatures, number, seat, picks, seat)
                self.branch(x.eq(number, _NO_MOVE), lambda: self.block(choice.otherwise or []), chosen)

        self.walk(asked, choice.chooser.type, answer)
        self.note("reveal", None)
        self.walk(asked, choice.chooser.type, act)

    def room_for_picks(self, options: list[Option], seats: int) -> dict[Option, List]:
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
                area = self.area(seats * (room + 1))
                picks[option] = List(area, x.ZERO, room, *self.layout.bounds(argument.entry.type))
                area.secret = argument.secret or seats > 1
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
        return self.hold(x.load(ir.HEADER, ir.ANSWER, 0, _MOST_MOVE_NUMBERS))

    def limit_offers(self) -> None:
        """Counts the legal moves as they are offered, where there can be too many."""
        most = self.limits["legal_moves"]
        if sum(turns * members.hi.bit_length() for _, members, turns in self._offers) <= most:
            return
        count = Var(0, 1 << 60)
        self.code.insert(
            max(at for at, s in enumerate(self.code) if isinstance(s, ir.Mark)) + 1, ir.Assign(count, x.ZERO)
        )
        for code, members, _ in self._offers:
            with self.into([]) as counting:
                self.assign(count, count + x.size(members))
                message = f"this choice is {limits.over(limits.LEGAL_MOVES, most)}"
                self.fail_if(x.lt(most, count), "limit", message, limits.how_to_raise(limits.LEGAL_MOVES, most))
            code[:0] = counting

    def offer(self, option: Option, seat: Expr, offered: dict[Option, Signature]) -> None:
        own = {argument.entry for argument in option.arguments}
        guards = conjuncts(option.guard)
        early, late = [g for g in guards if own.isdisjoint(g.free)], [g for g in guards if not own.isdisjoint(g.free)]

        def emit(values: list[Expr], domains: list[Domain], members: Expr, turns: int) -> None:
            offered[option] = signature = self.signature(option.name, tuple(domains))
            number = x.ZERO
            for value, domain in zip(values, domains, strict=True):
                number = number * domain.size + (value - domain.lo)
            members = self.hold(members)
            code: ir.Code = [ir.Offer(number + signature.first, members)]
            self.emit(ir.If(x.ne(members, 0), code, []))
            self._offers.append((code, members, turns))

        def descend(values: list[Expr], domains: list[Domain], turns: int) -> None:
            if len(values) == len(option.arguments):
                emit(values, domains, x.ONE, turns)
                return
            argument = option.arguments[len(values)]
            is_last = argument is option.arguments[-1]
            conditions = conjuncts(argument.condition) + late * is_last
            if (
                is_last
                and argument.source.type.shape == "range"
                and all(c.op == "const" and c.data for c in conditions)
            ):
                self.offer_range(
                    argument,
                    lambda domain, first, bits, runs: emit([*values, first], [*domains, domain], bits, turns * runs),
                )
                return
            domain, candidates = self.candidates(argument, conditions)
            if isinstance(candidates, Expr) and is_last:
                emit([*values, x.ZERO], [*domains, domain], candidates, turns)
                return

            def deeper(value: Expr) -> None:
                with self.binding([(argument.entry, value)]):
                    descend([*values, value], [*domains, domain], turns * domain.size)

            self.members(candidates, deeper) if isinstance(candidates, Expr) else candidates(deeper)

        def if_allowed() -> None:
            if self.explaining:
                self.explain(option, early, late)
            self.branch(self.all_of(early), lambda: descend([], [], 1))

        with self.binding([(option.owner, seat)] if option.owner else []):
            holds = x.ONE
            if option.holding:
                with self.holders(option.holding) as holders:
                    holds = self.contains(seat, holders)
            self.branch(holds, if_allowed, lambda: self.note("why", (option, None, [])) if self.explaining else None)

    def offer_range(self, argument: Argument, emit: Callable[[Domain, Expr, Expr, int], None]) -> None:
        """All the numbers of a range, a run of them at a time."""
        numbers = self.value(argument.source)
        assert isinstance(numbers, Range)
        domain = _number_domain(numbers.first.lo, numbers.last.hi, argument.secret)

        def in_runs() -> None:
            first, last = (self.limited(end, limits.MOVE_NUMBER) for end in numbers)

            def run(number: Expr) -> None:
                start = self.hold(x.within(first + number * _RUN, domain.lo, domain.lo + domain.size - 1))
                length = x.within(x.least(last - start + 1, x.const(_RUN)), 1, _RUN)
                emit(domain, start, x.within(x.bit(length) - 1, 1, (1 << _RUN) - 1), -(-domain.size // _RUN))

            self.count(0, x.greatest(last - first, x.ZERO) // _RUN, run)

        self.branch(x.le(*numbers), in_runs)

    def explain(self, option: Option, early: list[Term], late: list[Term]) -> None:
        """Notes the first guard that fails or else, for each candidate of the first argument, what fails."""

        def refuse(loop: ir.Loop, term: Term, evidence: list[Evidence]) -> None:
            self.note("why", (option, term, evidence), *(part.value for part in evidence))
            self.leave(loop)

        def consider(argument: Argument, entry: Expr) -> None:
            known = (Evidence(argument.entry.name, argument.entry.type, entry, argument.source),)
            with self.binding([(argument.entry, entry)]), self.once() as candidate:
                for test in conjuncts(argument.condition) + late * (len(option.arguments) == 1):
                    self.demand(test, partial(refuse, candidate), known)

        with self.once() as whole:
            for guard in early:
                self.demand(guard, partial(refuse, whole))
            for argument in option.arguments[:1]:
                self.each(argument.source, partial(consider, argument), unroll=False)

    def candidates(self, argument: Argument, conditions: list[Term]) -> tuple[Domain, Expr | Callable[[Body], object]]:
        """The values that an argument can take now: a set of items, or a stream of different numbers."""
        type_, source = argument.entry.type, argument.source
        if type_ != INT:
            bits = self.filtered(self.source_bits(source), argument.entry, conditions)
            if argument.several:
                number, pool = self.held(argument.several), self.pool(argument)
                bits = x.choose(x.and_(x.lt(0, number), x.le(number, self.size_of(pool))), bits, 0)
            return Domain(type_, 0, len(type_.kind.items), argument.secret), bits
        things = self.value(source) if source.type.shape == "range" else self.drawable(self.listed(source), source.type)
        assert isinstance(things, Range | List)
        ends = (things.first.lo, things.last.hi) if isinstance(things, Range) else (things.lo, things.hi)
        domain = _number_domain(*ends, argument.secret)
        lo, hi = domain.lo, domain.lo + domain.size - 1

        def stream(body: Body) -> None:
            previous = (
                self.variable(self.largest + 1, -self.largest, self.largest + 1) if isinstance(things, List) else None
            )

            def consider(number: Expr) -> None:
                with self.binding([(argument.entry, number)]):
                    test = x.ne(number, previous) if previous else x.ONE
                    for condition in conditions:
                        test = self.unless_settled(test, condition, settles=False)
                    self.branch(test, lambda: body(x.within(self.limited(number, limits.MOVE_NUMBER), lo, hi)))
                if previous:
                    self.assign(previous, number)

            self.walk(things, source.type, consider)

        return domain, stream

    def pool(self, argument: Argument) -> Value:
        """All that can be picked for an argument that takes several, copies included."""
        source, entry = argument.source, argument.entry
        fitting = Term("each", source.type, source.span, (source, argument.condition, read(entry)), entry)
        if source.type.shape == "set":
            return self.variable(self.scalar(fitting), *self.layout.bounds(source.type))
        return self.gather(collection("bag", entry.type), partial(self.each, fitting))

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
            values.append(self.hold(rest % domain.size + domain.lo))
            rest = rest // domain.size
        return values[::-1]

    def dispatch(
        self, offered: dict[Option, Signature], number: Expr, seat: Expr, picks: dict[Option, List], row: Expr
    ) -> None:
        def case(option: Option, signature: Signature) -> None:
            if option in picks:
                picked, type_ = self.picks_of(picks[option], row), option.arguments[0].local.type
                values: list[Value] = [self.snapshot(self.bits_of(picked, type_)) if type_.shape == "set" else picked]
            else:
                values = list(self.decode(signature, number))
                for value, argument in zip(values, option.arguments, strict=True):
                    if argument.secret and isinstance(value, Var):
                        value.secret = True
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
