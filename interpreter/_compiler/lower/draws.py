"""Lowers chance. Each draw is written twice: made at random, and as a stop, for a game with manual chance."""

from functools import partial

from ..._base import limits
from ..._model import statements as s
from ..._model.types import BagType, ItemType, Type
from ..._program import code as ir
from ..._program import expr as x
from ..._program.expr import Expr, Var
from ..._program.values import Bag, List, Range, Value
from .containers import Containers, Place, place_name
from .flow import Flow
from .places import Places

_LARGEST_SEARCHED_BAG = 128
_MOST_DRAWS = 1 << 50


def drawable(containers: Containers, things: Value, type_: Type) -> Value:
    """The same entries in a form whose order is that of their values, in which draws count them."""
    if not isinstance(things, List):
        return things
    if isinstance(type_.element, ItemType):
        return containers.gather(BagType(type_.element), partial(containers.walk, things, type_))
    entries = containers.gather_list(partial(containers.walk, things, type_))
    containers.sort(entries, [entries])
    return entries


class Draws:
    def __init__(self, places: Places, flow: Flow) -> None:
        self.places = places
        self.flow = flow
        self.scope = places.scope
        self.b = places.b
        self.containers = places.containers

    def draw(self, statement: s.Draw) -> None:
        source, containers = statement.source, self.containers
        if statement.takes:
            place = self.places.of(source)
        else:
            place = Place(source.type, source.span.text, self.scope.shared(source), lambda _: None)
        things = place.value
        self.b.fail_if(
            x.eq(things if isinstance(things, Expr) else containers.size_of(things), 0),
            "not-there",
            lambda holder: f"there is nothing to draw: {place_name(place, holder)} is empty",
            "Check first, with `any(...)`, or refill it.",
            [place.holder],
        )
        if statement.takes and isinstance(things, List):
            entry = self.b.hold(things.entry(x.ONE))
            containers.cut(things, x.ONE)
        else:
            entry = self._pick(drawable(containers, things, source.type), source.type)
            if statement.takes:
                containers.take(place, entry, x.ONE, checked=False)
        self.places.note_change(place)
        self.scope.bound[statement.local] = entry

    def shuffle(self, statement: s.Shuffle) -> None:
        place = self.places.of(statement.place)
        things = place.value
        assert isinstance(things, List)
        pool = place._replace(value=drawable(self.containers, things, place.type))
        if isinstance(pool.value, Bag) and pool.value.items > _LARGEST_SEARCHED_BAG:
            pool = place._replace(value=self._in_order(pool.value, things, place.type))

        def fill(position: Expr) -> None:
            entry = self._pick(pool.value, place.type)
            self.containers.take(pool, entry, x.ONE, checked=False, find=self._position_in_order)
            self.b.store(things.area, things.start + position, entry)

        self.b.count(1, things.length, fill, is_own=True)
        self.places.note_change(place, "shuffled")

    def _in_order(self, bag: Bag, things: List, type_: Type) -> List:
        """The bag's entries as a list, in which a draw needs no search. They were those of `things`, so they fit."""
        b, entries = self.b, self.containers.new_list(things.capacity, 0, bag.items - 1)

        def append(item: Expr) -> None:
            b.store(entries.area, 0, entries.length + 1)
            b.store(entries.area, entries.length, item)

        self.containers.walk(bag._replace(most=things.capacity), type_, append, is_own=True)
        return entries

    def _position_in_order(self, entries: List, entry: Expr) -> Expr:
        """Of an entry that is there, by halving."""
        b, most = self.b, max(1, entries.capacity)
        low, high = b.variable(1, 1, most), b.variable(x.within(entries.length, 1, most), 1, most)
        with b.loop(ir.Loop("ever"), most.bit_length() + 1) as loop:
            b.leave(loop, x.le(high, low))
            middle = b.hold((low + high) // 2)
            is_before = x.lt(entries.entry(middle), entry)
            b.branch(is_before, lambda: b.assign(low, x.within(middle + 1, 1, most)), lambda: b.assign(high, middle))
        return low

    def _pick(self, things: Value, type_: Type) -> Expr:
        """One of the entries of a collection that has some."""
        lo, hi = self.containers.layout.bounds(type_.element)
        if isinstance(things, Range):
            lo, hi, most = things.first.lo, max(things.first.lo, things.last.hi), self.b.limits["legal_moves"]
            message = f"this draw is {limits.over(limits.LEGAL_MOVES, most)}"
            is_too_many = x.lt(most, self.containers.size_of(things))
            self.b.fail_if(is_too_many, "limit", message, limits.how_to_raise(limits.LEGAL_MOVES, most))
        result = Var(lo, hi, changes=False)
        result.secret = True
        is_manual = x.load(ir.HEADER, ir.MANUAL, 0, 1)
        self._take_a_branch()
        self.b.branch(is_manual, lambda: self._by_hand(result, things, type_), lambda: self._at_random(result, things))
        return result

    def _take_a_branch(self) -> None:
        """In an `at once` block each draw has a stream of its own, so that it cannot depend on another seat's."""
        if self.flow.is_apart and (apart := self.containers.layout.apart):
            seat = self.b.hold(x.load(apart.seat, 0, 1, apart.draws.size) - 1)
            so_far = self.b.hold(x.load(apart.draws, seat, 0, _MOST_DRAWS))
            self.b.store(apart.branch, 0, so_far * limits.PLAYERS.value + seat)
            self.b.store(apart.draws, seat, so_far + 1)

    def _by_hand(self, result: Var, things: Value, type_: Type) -> None:
        ends = things if isinstance(things, List) else result
        b, stop = self.b, self.flow.new_draw(type_.element, range(ends.lo, ends.hi + 1))

        def offer(outcome: Expr, weight: Expr = x.ONE) -> None:
            b.emit(ir.Offer(outcome, weight, is_outcome=True))

        if isinstance(things, Bag):
            b.members(self.containers.bits_of(things, type_), lambda item: offer(item, things.amount(item)))
        elif isinstance(things, Range):
            size = x.within(self.containers.size_of(things), 1, b.limits["legal_moves"])
            b.count(1, size, lambda at: offer(things.first + at - 1))
        else:
            self.containers.walk(things, type_, offer)
        b.emit(ir.Wait(stop, x.const(ir.CHANCE)))
        b.assign(result, x.load(ir.HEADER, ir.ANSWER, result.lo, result.hi))

    def _at_random(self, result: Var, things: Value) -> None:
        b, size = self.b, self.containers.size_of(things)
        apart = self.containers.layout.apart if self.flow.is_apart else None
        branch = x.load(apart.branch, 0, 0, (_MOST_DRAWS + 1) * limits.PLAYERS.value) if apart else None
        b.emit(ir.Random(number := Var(0, max(0, size.hi - 1)), size, branch))
        if isinstance(things, Bag):
            b.assign(result, 0)  # or its last value would seem to outlive every decision before this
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
