"""Lowers chance. Each draw is written twice: as a random number, and as a yield point for games with manual chance."""

from functools import partial

from ..._base import limits
from ..._model import statements as s
from ..._model.types import BagType, ItemType, Type
from ..._program import code as ir
from ..._program import expr as x
from ..._program.expr import Expr, Var
from ..._program.values import Bag, List, Range, Value
from .containers import Containers, LValue, lvalue_name
from .flow import Flow
from .places import Assignments

_LARGEST_SEARCHED_BAG = 128
_MOST_DRAWS = 1 << 50


def _is_manual() -> Expr:
    return x.load(ir.HEADER, ir.MANUAL, 0, 1)


def in_draw_order(containers: Containers, things: Value, type_: Type) -> Value:
    """The same entries, sorted by value. A draw counts through its outcomes in that order."""
    if not isinstance(things, List):
        return things
    if isinstance(type_.element, ItemType):
        return containers.gather(BagType(type_.element), partial(containers.walk, things, type_))
    entries = containers.gather_list(partial(containers.walk, things, type_))
    containers.sort(entries, [entries])
    return entries


class Draws:
    def __init__(self, assignments: Assignments, flow: Flow) -> None:
        self.assignments = assignments
        self.flow = flow
        self.scope = assignments.scope
        self.b = assignments.b
        self.containers = assignments.containers

    def draw(self, statement: s.Draw) -> None:
        source = statement.source
        containers = self.containers
        if statement.takes:
            lvalue = self.assignments.of(source)
        else:
            lvalue = LValue(source.type, source.span.text, self.scope.shared(source), lambda _: None)
        things = lvalue.value
        self.b.fail_if(
            x.eq(things if isinstance(things, Expr) else containers.size_of(things), 0),
            "not-there",
            lambda holder: f"there is nothing to draw: {lvalue_name(lvalue, holder)} is empty",
            "Check first, with `any(...)`, or refill it.",
            [lvalue.holder],
        )
        if statement.takes and isinstance(things, List):
            entry = self.b.hold(things.entry(x.ONE))
            containers.remove_at(things, x.ONE)
        else:
            entry = self._pick(in_draw_order(containers, things, source.type), source.type)
            if statement.takes:
                containers.take(lvalue, entry, x.ONE, checked=False)
        self.assignments.trace_change(lvalue)
        self.scope.bound[statement.local] = entry

    def shuffle(self, statement: s.Shuffle) -> None:
        lvalue = self.assignments.of(statement.place)
        things = lvalue.value
        assert isinstance(things, List)
        remaining = lvalue._replace(value=in_draw_order(self.containers, things, lvalue.type))
        if isinstance(remaining.value, Bag) and remaining.value.items > _LARGEST_SEARCHED_BAG:
            remaining = lvalue._replace(value=self._in_order(remaining.value, things, lvalue.type))

        def fill(position: Expr) -> None:
            entry = self._pick(remaining.value, lvalue.type)
            self.containers.take(remaining, entry, x.ONE, checked=False, find=self._position_in_order)
            self.b.branch(_is_manual(), partial(self._make_way, things, position, entry))
            self.b.store(things.area, things.start + position, entry)

        self.b.count(1, things.length, fill, is_internal=True)
        self.assignments.trace_change(lvalue, "shuffled")

    def _make_way(self, things: List, position: Expr, entry: Expr) -> None:
        """Moves what is at the position to where the drawn entry lies, since the list can be seen between two draws."""
        b = self.b

        def consider(at: Expr) -> None:
            def swap() -> None:
                b.store(things.area, things.start + at, things.entry(position))
                b.leave(search)

            b.branch(x.eq(things.entry(at), entry), swap)

        with b.once() as search:
            b.count(position, things.length, consider, is_internal=True)

    def _in_order(self, bag: Bag, things: List, type_: Type) -> List:
        """The bag's entries as a sorted list, in which a draw needs no linear search. `things` gives the capacity."""
        b = self.b
        entries = self.containers.new_list(things.capacity, 0, bag.items - 1)

        def append(item: Expr) -> None:
            b.store(entries.area, 0, entries.length + 1)
            b.store(entries.area, entries.length, item)

        self.containers.walk(bag._replace(most=things.capacity), type_, append, is_internal=True)
        return entries

    def _position_in_order(self, entries: List, entry: Expr) -> Expr:
        """The position of an entry that is in the sorted list, by binary search."""
        b = self.b
        most = max(1, entries.capacity)
        low, high = b.variable(1, 1, most), b.variable(x.within(entries.length, 1, most), 1, most)
        with b.loop(ir.Loop("ever"), most.bit_length() + 1) as loop:
            b.leave(loop, x.le(high, low))
            middle = b.hold((low + high) // 2)
            is_before = x.lt(entries.entry(middle), entry)
            b.branch(is_before, lambda: b.assign(low, x.within(middle + 1, 1, most)), lambda: b.assign(high, middle))
        return low

    def _pick(self, things: Value, type_: Type) -> Expr:
        """Draws one entry of a collection that is not empty."""
        lo, hi = self.containers.layout.bounds(type_.element)
        if isinstance(things, Range):
            lo = things.first.lo
            hi = max(things.first.lo, things.last.hi)
            most = self.b.limits["legal_moves"]
            message = f"this draw is {limits.over(limits.LEGAL_MOVES, most)}"
            is_too_many = x.lt(most, self.containers.size_of(things))
            self.b.fail_if(is_too_many, "limit", message, limits.how_to_raise(limits.LEGAL_MOVES, most))
        result = Var(lo, hi, changes=False)
        result.secret = True
        self._select_substream()
        self.b.branch(
            _is_manual(), lambda: self._manually(result, things, type_), lambda: self._at_random(result, things)
        )
        return result

    def _select_substream(self) -> None:
        """In an `at once` block each draw has its own random substream, so that it cannot depend on another seat's."""
        if self.flow.is_at_once and (at_once := self.containers.layout.at_once):
            seat = self.b.hold(x.load(at_once.seat, 0, 1, at_once.draws.size) - 1)
            so_far = self.b.hold(x.load(at_once.draws, seat, 0, _MOST_DRAWS))
            self.b.store(at_once.branch, 0, so_far * limits.PLAYERS.value + seat)
            self.b.store(at_once.draws, seat, so_far + 1)

    def _manually(self, result: Var, things: Value, type_: Type) -> None:
        ends = things if isinstance(things, List) else result
        b = self.b
        yield_point = self.flow.new_draw(type_.element, range(ends.lo, ends.hi + 1))

        def add_outcome(outcome: Expr, weight: Expr = x.ONE) -> None:
            b.emit(ir.AddLegalMoves(outcome, weight, is_outcome=True))

        if isinstance(things, Bag):
            b.members(self.containers.bits_of(things, type_), lambda item: add_outcome(item, things.amount(item)))
        elif isinstance(things, Range):
            size = x.within(self.containers.size_of(things), 1, b.limits["legal_moves"])
            b.count(1, size, lambda at: add_outcome(things.first + at - 1))
        else:
            self.containers.walk(things, type_, add_outcome)
        b.emit(ir.Yield(yield_point, x.const(ir.CHANCE)))
        b.assign(result, x.load(ir.HEADER, ir.ANSWER, result.lo, result.hi))

    def _at_random(self, result: Var, things: Value) -> None:
        b = self.b
        size = self.containers.size_of(things)
        at_once = self.containers.layout.at_once if self.flow.is_at_once else None
        branch = x.load(at_once.branch, 0, 0, (_MOST_DRAWS + 1) * limits.PLAYERS.value) if at_once else None
        b.emit(ir.Random(number := Var(0, max(0, size.hi - 1)), size, branch))
        if isinstance(things, Bag):
            b.assign(result, 0)  # or liveness analysis would keep its old value across earlier decisions
            with b.once() as search:

                def consider(item: Expr) -> None:
                    b.assign(result, item)
                    b.leave(search, x.lt(number, things.amount(item)))
                    b.assign(number, number - things.amount(item))

                b.count(0, x.const(things.items - 1), consider)
        elif isinstance(things, Expr):
            b.assign(result, x.nth(things, number))
        else:
            assert isinstance(things, List | Range)
            b.assign(result, things.entry(number + 1) if isinstance(things, List) else things.first + number)
