"""Periods, such as a turn: the counts that start again in each, and the statements that wait for its start or end.

All of it becomes ordinary statements on bookkeeping state, in the prologue or the epilogue of the period's routine.
"""

from collections.abc import Callable
from typing import NamedTuple

from ..._base.source import Span
from ..._model import statements as s
from ..._model import terms as t
from ..._model.deeds import amount_of, count_of
from ..._model.footprint import locals_of, terms_in
from ..._model.statements import Block, Routine, Statement
from ..._model.terms import Local, Term, read
from ..._model.types import BOOL, EMPTY, ERROR, INT, RANGE, BagType, Field, Kind, ListType, SetType, Type
from ..._source.parse.syntax import Syntax
from .conversions import coerce
from .expressions import ExpressionChecker
from .names import Scope


class Counter(NamedTuple):
    """A count. Where `self` is not a constant, `place` is a set or a bag, and the count is that of `item` in it."""

    place: t.StateOf
    item: Term | None

    def is_below(self, most: Term) -> Term:
        count = amount_of(self.item, self.place) if self.item else self.place
        return t.Compare(BOOL, self.place.span, count, most, "<")

    def up(self) -> Statement:
        return self._step("+", None, self.place)

    def down(self) -> Statement:
        step = self._step("-", self.place, None)
        span = self.place.span
        return s.If(span, self.is_below(t.Const(INT, span, 1)), [], [step])  # its period may have begun again

    def _step(self, sign: t.Operator, source: Term | None, target: Term | None) -> Statement:
        span = self.place.span
        one = t.Const(INT, span, 1)
        if self.item:
            return s.Transfer(span, self.item, one, source, target)
        return s.Assign(span, self.place, t.Arithmetic(INT, span, self.place, one, sign))


class Moment(NamedTuple):
    """The next start or end of a period at which `condition` holds."""

    period: Routine
    is_start: bool
    condition: Term


class _Queue(NamedTuple):
    """What waits for one moment. An entry is its site's number, and the values that the site names.

    Each value lies in the list for its type. `cases` has a statement for each site.
    """

    name: str
    lists: dict[Type, Field]
    site: Local
    cases: Block


class Periods:
    def __init__(
        self,
        expressions: ExpressionChecker,
        block: Callable[[Syntax, Scope], Block],
        routine: Callable[[str, Span], Routine | None],
    ) -> None:
        self.expressions = expressions
        self.block = block
        self.routine = routine
        self.names = expressions.names
        self.rules = expressions.rules
        self.report = expressions.report
        self.routines: list[Routine] = []
        """Each block that waits, as a routine."""
        self._queues: dict[tuple[Routine, bool, bool], _Queue] = {}

    def field(self, name: str, type_: Type, span: Span, holder: Kind | None = None) -> Field:
        self.rules.bookkeeping.append(field := Field(name, type_, span, holder, generated=True, is_bookkeeping=True))
        return field

    def period(self, node: Syntax) -> Routine | None:
        """The routine that a period names. None for the whole game, and after an error."""
        name = ".".join(part.text for part in node.children if part)
        routine = self.routine(name, node.span)
        if routine is None and name != "game":
            message = f"no phase, step or procedure is called `{name}`"
            hint = f"Put what happens in one {name} under `phases: {name}:`, and `run` that."
            self.report.unknown("unknown-name", node.span, name, message, known=self.rules.routines, hint=hint)
        return routine

    def moment(self, node: Syntax, scope: Scope) -> Moment | None:
        name, condition = node.children
        test = self.expressions.typed(condition, scope, BOOL) if condition else t.true(node.span)
        period = self.period(name)
        if period is None and name.children[0].text == "game":
            hint = "Name the last phase or step. For points at the end, use `result`."
            self.report.error("unknown-name", name.span, "nothing can wait for the start or the end of the game", hint)
        return Moment(period, node.rule == "start_of", test) if period else None

    def counter(self, span: Span, item: Term | None, player: Term | None, is_flag: bool) -> Counter:
        """A new count, kept for each item and each player that are given. With `is_flag` it is 0 or 1."""
        item = None if isinstance(item, t.Const) else item
        type_ = (SetType if is_flag else BagType)(item.type) if item else INT
        field = self.field(f"uses_{len(self.rules.bookkeeping)}", type_, span, self.rules.player if player else None)
        return Counter(t.StateOf(type_, span, field, player), item)

    def restart(self, counter: Counter, period: Routine) -> None:
        """Sets the count back to 0 whenever the period starts."""
        span = period.span
        field = counter.place.field
        seat = Local("", self.rules.player.type, span)
        place = t.StateOf(field.type, span, field, read(seat) if field.holder else None)
        zero = coerce(t.ListOf(EMPTY, span, ()), field.type, self.report) if counter.item else t.Const(INT, span, 0)
        reset: Statement = s.Assign(span, place, zero)
        if field.holder:
            reset = s.For(span, seat, t.Whole(SetType(seat.type), span), [reset])
        _edge(period, is_start=True).insert(0, reset)

    def wait(self, node: Syntax, scope: Scope) -> Block:
        """`at end of turn: ...`"""
        moment = self.moment(node.children[0], scope)
        power = scope.power
        title = f"at {node.children[0].span.text}"
        routine = Routine(f"{power.name} ({title})" if power and power.name else title, "procedure", node.span)
        inner = Scope(scope)
        inner.routine = routine
        inner.in_loop = inner.may_cancel = False
        body = self.block(node.children[1], inner)
        for value in filter(None, (one.value for one in routine.returns)):
            self.report.error("wrong-type", value.span, "what waits gives no value", "Write `return` alone.")
        if not moment:
            return []
        named = _named_in(body)
        routine.body = [s.Attempt(node.span, body, [])]
        if power and power.name:  # so that the log says whose it is
            routine.role = "effect"
            named = list(dict.fromkeys([power.owner, *named]))
        for local in named:
            routine.params.append(param := Local("", local.type, local.span) if local.changeable else local)
            if param is not local:
                routine.body.insert(0, s.Let(node.span, local, read(param)))
        self.routines.append(routine)
        call = s.Invoke(moment.period.span, routine, tuple(map(read, named)))
        return self.postpone([call], moment, node.span, is_undoing=False)

    def postpone(self, block: Block, moment: Moment, span: Span, is_undoing: bool) -> Block:
        """The statements that make the block run at the moment, with the values that its locals have now.

        Blocks run in the order in which they began to wait. Those that undo something run in the opposite order.
        """
        named = sorted({*_named_in(block), *moment.condition.free}, key=_order)
        for local in named:
            if not local.type.is_scalar and local.type != ERROR:
                hint = f"Wait for each one: `for x in {local.name}:`, and this inside it."
                self.report.error("wrong-type", span, f"`{local.name}` is a collection, which cannot be kept", hint)
        if self.report.error_count:
            return []
        queue = self._queue(moment, is_undoing)
        here = moment.period.span
        number = t.Const(INT, here, len(queue.cases))
        values = [number, *map(read, named)]
        again = [self._put(queue, value, here, False) for value in values]
        taking = [statement for local in named for statement in self._take(queue, local, here)]
        is_this_site = t.Compare(BOOL, here, read(queue.site), number, "==")
        queue.cases.append(s.If(here, is_this_site, [*taking, s.If(here, moment.condition, block, again)], []))
        return [self._put(queue, value, span, is_undoing) for value in (values[::-1] if is_undoing else values)]

    def _queue(self, moment: Moment, is_undoing: bool) -> _Queue:
        key = (moment.period, moment.is_start, is_undoing)
        if key not in self._queues:
            span = moment.period.span
            name = f"what {'lasts until' if is_undoing else 'waits for'} the "
            name += f"{'start' if moment.is_start else 'end'} of {moment.period.name}"
            self._queues[key] = queue = _Queue(name, {}, Local("", INT, span), [])
            # The sites' numbers have a list of their own, so that its length counts the entries.
            entries = t.Between(RANGE, span, t.Const(INT, span, 1), count_of(self._list(queue, None, span)))
            cases = s.If(span, t.true(span), queue.cases, [])
            loop = s.For(span, Local("", INT, span), entries, [*self._take(queue, queue.site, span), cases])
            # What lasts is still in force for what waits for the same end, and no longer for the same start.
            edge = _edge(moment.period, moment.is_start)
            is_last = is_undoing != moment.is_start
            edge.insert(len(edge) - (not is_last and (*key[:2], not is_undoing) in self._queues), loop)
        return self._queues[key]

    def _list(self, queue: _Queue, type_: Type | None, span: Span) -> Term:
        key = type_ or RANGE
        if key not in queue.lists:
            queue.lists[key] = self.field(queue.name, ListType(type_ or INT), span)
            queue.lists[key].size = self.rules.limits["list_length"]
        return t.StateOf(queue.lists[key].type, span, queue.lists[key], None)

    def _put(self, queue: _Queue, value: Term, span: Span, to_top: bool) -> Statement:
        target = self._list(queue, None if isinstance(value, t.Const) else value.type, span)
        return s.Transfer(span, value, t.Const(INT, span, 1), None, target, to_top=to_top)

    def _take(self, queue: _Queue, local: Local, span: Span) -> Block:
        source = self._list(queue, None if local is queue.site else local.type, span)
        one = t.Const(INT, span, 1)
        top = t.Entry(local.type, span, source, one)
        return [s.Let(span, local, top), s.Transfer(span, read(local), one, source, None)]


def _edge(period: Routine, is_start: bool) -> Block:
    """The body of the period's prologue or epilogue."""
    routine = period.prologue if is_start else period.epilogue
    if routine is None:
        routine = Routine(f"the {'start' if is_start else 'end'} of {period.name}", "procedure", period.span)
        if is_start:
            period.prologue = routine
        else:
            period.epilogue = routine
    return routine.body


def _named_in(block: Block) -> list[Local]:
    """The locals from outside that the block uses."""
    return sorted({local for term in terms_in(block) for local in term.free} - locals_of(block), key=_order)


def _order(local: Local) -> tuple[str, int, str]:
    """An order that is the same in every process."""
    return local.name, local.span.start, str(local.type)
