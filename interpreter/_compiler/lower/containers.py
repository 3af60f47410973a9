"""Writes operations on sets, bags and lists that are already in memory."""

from collections.abc import Callable
from typing import NamedTuple

from ..._base import limits
from ..._base.diagnostics import too_big
from ..._model.types import Field, ListType, SetType, Type
from ..._program import code as ir
from ..._program import expr as x
from ..._program.builder import Body, Builder, Found
from ..._program.expr import Area, Expr, Var
from ..._program.layout import Layout
from ..._program.values import Bag, List, Range, Ranking, Value, describe, raw

Producer = Callable[[Body], object]
"""A producer: it writes a loop, and calls its argument to write the body for an entry."""
Finder = Callable[[List, Expr], Expr]
"""Writes a search, and returns the position of an entry in a list, or 0."""
_LONGEST_LIST = limits.LIST_LENGTH.ceiling or 0
_LARGEST_UNROLLED_BAG = 8


class LValue(NamedTuple):
    """The target of an assignment. `set` writes a store to it, if its value is one integer."""

    type: Type
    text: str
    value: Value
    set: Body
    field: Field | None = None
    holder: Expr = x.ZERO


class Containers:
    def __init__(self, builder: Builder, layout: Layout) -> None:
        self.b = builder
        self.layout = layout
        self._cells_made = 0

    def area(self, size: int, words: int = 1, is_list: bool = False) -> Area:
        self._cells_made += size * words
        if self._cells_made > 4 * limits.STATE_SIZE.value:
            raise too_big(
                limits.STATE_SIZE, self.b.span, "what the rules work with", "Use sets rather than bags or lists."
            )
        return Area(size, words, is_list=is_list)

    def area_like(self, value: Bag | List) -> Area:
        return self.area(1 + value.items) if isinstance(value, Bag) else self.area(1 + value.capacity, is_list=True)

    def table(self, values: list[int]) -> Area:
        area = self.area(len(values), x.words_for(max(values)))
        area.values = tuple(values)
        return area

    def look_up(self, table: Area, index: Expr) -> Expr:
        assert table.values
        reachable = table.values[max(index.lo, 0) : max(index.hi, 0) + 1] or table.values
        return x.load(table, index, min(reachable), max(reachable))

    def default_capacity(self, type_: Type) -> int:
        """The capacity of a list that the rules do not declare."""
        return max(self.layout.default_capacity(type_.element), self.b.limits["list_length"])

    def new_bag(self, type_: Type) -> Bag:
        items = len(type_.kind.items)
        self.b.emit(ir.Clear(area := self.area(items + 1), items + 1))
        return Bag(area, x.ZERO, items, self.b.largest)

    def new_list(self, capacity: int, lo: int, hi: int) -> List:
        self.b.emit(ir.Clear(area := self.area(capacity + 1, is_list=True), 1))
        return List(area, x.ZERO, capacity, lo, hi)

    def walk(self, value: Value, type_: Type, body: Body, is_internal: bool = False) -> None:
        """Writes a loop over a collection's entries."""
        if isinstance(value, Expr):
            self.b.members(value, body)
        elif isinstance(value, List):
            self.b.count(1, value.length, lambda position: body(self.b.hold(value.entry(position))))
        elif isinstance(value, Range):
            self.b.count(value.first, value.last, body)
        else:
            assert isinstance(value, Bag)
            capacity = min(value.most, self.default_capacity(type_))

            def copies(item: Expr) -> None:
                self.b.count(1, value.amount(item), lambda _: body(item), likely=-(-capacity // value.items))

            self.b.count(0, x.const(value.items - 1), copies, is_internal=is_internal)

    def size_of(self, value: Value) -> Expr:
        if isinstance(value, Range):
            return x.greatest(value.last - value.first + 1, x.ZERO)
        assert not isinstance(value, Ranking)
        if isinstance(value, Expr):
            return x.size(value)
        if isinstance(value, Bag):
            return value.total
        return value.length

    def gather_bits(self, type_: Type, producer: Producer) -> Expr:
        bits = self.b.variable(0, 0, (1 << len(type_.kind.items)) - 1)
        producer(lambda item: self.b.assign(bits, bits | x.bit(item)))
        return bits

    def bits_of(self, value: Value, type_: Type) -> Expr:
        if isinstance(value, Expr):
            return value
        if not isinstance(value, Bag):
            return self.gather_bits(type_, lambda body: self.walk(value, type_, body))
        if value.items <= _LARGEST_UNROLLED_BAG:
            bits = x.ZERO
            for item in range(value.items):
                bits |= x.choose(x.ne(value.amount(x.const(item)), 0), 1 << item, 0)
            return self.b.hold(bits)

        def present(body: Body) -> None:
            self.b.count(
                0, x.const(value.items - 1), lambda item: self.b.branch(x.ne(value.amount(item), 0), lambda: body(item))
            )

        return self.gather_bits(type_, present)

    def gather(self, type_: Type, producer: Producer) -> Value:
        """A new collection of the entries that the producer gives."""
        if isinstance(type_, SetType):
            return self.gather_bits(type_, producer)
        if isinstance(type_, ListType):
            return self.gather_list(producer)
        bag = self.new_bag(type_)
        producer(lambda item: self.change_amount(bag, item, x.ONE))
        return bag

    def gather_list(self, producer: Producer) -> List:
        """A new list. Its capacity is the producer's trip count, which is known once its loops are written."""
        area = Area(1, is_list=True)
        length = Var(0, _LONGEST_LIST)
        capacity = Var(0, _LONGEST_LIST, changes=False)
        outer_trips = self.b.trips
        needed = 0
        most = self.b.limits["list_length"]
        bounds: list[int] = []

        def append(entry: Expr) -> None:
            nonlocal needed
            needed += max(1, self.b.trips // outer_trips)
            entry = self.b.limited(entry)
            bounds.extend((entry.lo, entry.hi))
            message = f"this list is {limits.over(limits.LIST_LENGTH, most)}"
            self.b.fail_if(x.le(capacity, length), "limit", message, limits.how_to_raise(limits.LIST_LENGTH, most))
            self.b.assign(length, length + 1)
            self.b.store(area, length, entry)

        self.b.emit(ir.Clear(area, 1))
        self.b.assign(length, 0)
        start = len(self.b.code)
        producer(append)
        size = min(needed, _LONGEST_LIST)
        self.b.code.insert(start, ir.Assign(capacity, x.const(size)))
        self.b.store(area, 0, length)
        area.size = self.area(size + 1).size
        return List(area, x.ZERO, size, min(bounds, default=0), max(bounds, default=0))

    def snapshot(self, value: Value) -> Value:
        """A copy of the value as it is now."""
        if isinstance(value, Expr):
            return self.b.hold(value)
        if isinstance(value, Range):
            return Range(self.b.hold(value.first), self.b.hold(value.last))
        if isinstance(value, Ranking):
            return Ranking(tuple(map(self.b.hold, value.parts)))
        if value.area.values is not None:
            return value._replace(start=self.b.hold(value.start))
        self.b.emit(ir.Clear(area := self.area_like(value), 1))
        self.copy(copy := value._replace(area=area, start=x.ZERO), value)
        return copy

    def copy(self, target: Bag | List, source: Bag | List, name: str = "this list") -> None:
        count = x.const(source.items) if isinstance(source, Bag) else source.length
        if isinstance(target, List):
            self.check_capacity(target, count, name)
        self.b.emit(ir.Copy(target.area, target.start, source.area, source.start, count + 1))

    def check_capacity(self, target: List, length: Expr, name: str) -> None:
        hint = f"Declare it with a larger `size`, as in `size: {2 * target.capacity}`."
        is_bookkeeping = any(self.layout.slots[field].area is target.area for field in self.layout.rules.bookkeeping)
        if target.area.address is None or is_bookkeeping:
            hint = limits.how_to_raise(limits.LIST_LENGTH, self.b.limits["list_length"])
        message = f"{name} is full: it holds {target.capacity} entries"
        if target.capacity == self.b.limits["list_length"]:
            message += " (`list_length`)"
        self.b.fail_if(x.lt(target.capacity, length), "limit", message, hint)

    def change_amount(self, bag: Bag, item: Expr, change: Expr) -> None:
        self.b.store(bag.area, bag.start, self.b.limited(bag.total + change) if change.hi > 0 else bag.total + change)
        self.b.store(bag.area, bag.start + item + 1, bag.amount(item) + change)

    def position_in(self, things: List, entry: Expr) -> Expr:
        def look(found: Found) -> None:
            self.b.count(1, things.length, lambda at: found(x.eq(things.entry(at), entry), at))

        return self.b.search(look, 0, things.capacity)

    def last_position_in(self, things: List, entry: Expr) -> Expr:
        def look(found: Found) -> None:
            def consider(from_end: Expr) -> None:
                at = self.b.hold(x.within(things.length - from_end + 1, 1, max(1, things.capacity)))
                found(x.eq(things.entry(at), entry), at)

            self.b.count(1, things.length, consider)

        return self.b.search(look, 0, things.capacity)

    def position_near(self, expected: Expr, things: List, entry: Expr) -> Expr:
        """The expected position if the entry is still there, or else its first."""
        result = self.b.variable(self.position_in(things, entry), 0, things.capacity)
        at = x.within(expected, 1, max(1, things.capacity))
        is_inside = x.and_(x.le(1, expected), x.le(expected, things.length))
        self.b.branch(
            is_inside, lambda: self.b.branch(x.eq(things.entry(at), entry), lambda: self.b.assign(result, at))
        )
        return result

    def put(self, lvalue: LValue, item: Expr, number: Expr, position: Expr | None = None) -> None:
        """Adds copies of an item. In a list they go to the bottom, unless a position is given."""
        target = lvalue.value
        if isinstance(target, Expr):
            self.b.branch(x.lt(0, number), lambda: lvalue.set(target | x.bit(item)))
        elif isinstance(target, Bag):
            self.change_amount(target, item, number)
        else:
            assert isinstance(target, List)
            entry = self.b.limited(item)
            length = self.b.hold(target.length)
            self.check_capacity(target, length + number, f"`{lvalue.text}`")
            first = target.start + length
            if position:
                above = self._entries_above(lvalue, position, length)
                first = target.start + above
                below = x.within(length - above, 0, target.capacity)
                self.b.emit(ir.Copy(target.area, first + number + 1, target.area, first + 1, below))
            self.repeat(number, lambda at: self.b.store(target.area, first + at, entry))
            self.b.store(target.area, target.start, length + number)

    def _entries_above(self, lvalue: LValue, position: Expr, length: Expr) -> Expr:
        def message(found: int, entries: int) -> str:
            return f"nothing can be put at {found} in `{lvalue.text}`: its length is {entries}"

        outside = x.or_(x.lt(position, 1), x.lt(length + 1, position))
        self.b.fail_if(outside, "not-there", message, "Positions run from 1 to one past the end.", [position, length])
        return x.within(position - 1, 0, length.hi)

    def repeat(self, number: Expr, body: Body) -> None:
        if number.is_const and number.lo == 1:
            body(number)
        else:
            self.b.count(1, number, body)

    def take(self, lvalue: LValue, item: Expr, number: Expr, checked: bool = True, find: Finder | None = None) -> None:
        source = lvalue.value
        if isinstance(source, List):
            self.repeat(number, lambda _: self._take_entry(lvalue, source, item, checked, find or self.position_in))
            return
        assert isinstance(source, Expr | Bag)
        if checked:
            self.refuse_lack(
                lvalue,
                x.lt(x.has(source, item) if isinstance(source, Expr) else source.amount(item), number),
                item,
                number,
            )
        if isinstance(source, Bag):
            self.b.store(source.area, source.start, source.total - number)
            self.b.store(source.area, source.start + item + 1, source.amount(item) - number)
        else:
            self.b.branch(x.lt(0, number), lambda: lvalue.set(x.without(source, x.bit(item))))

    def _take_entry(self, lvalue: LValue, source: List, item: Expr, checked: bool, find: Finder) -> None:
        position = find(source, item)
        if checked:
            self.refuse_lack(lvalue, x.eq(position, 0), item, x.ONE)
        self.b.branch(x.ne(position, 0), lambda: self.remove_at(source, position))

    def remove_at(self, things: List, position: Expr) -> None:
        """Removes the entry at a position."""
        start = things.start + position
        after = x.within(things.length - position, 0, things.capacity)
        self.b.emit(ir.Copy(things.area, start, things.area, start + 1, after))
        self.b.store(things.area, things.start, things.length - 1)

    def refuse_lack(self, lvalue: LValue, lacking: Expr, item: Expr, number: Expr) -> None:
        def message(wanted: int, count: int, holder: int, held: object) -> str:
            name = describe(lvalue.type.element, wanted)
            what = name if count == 1 else f"{count} of {name}"
            return f"this takes {what} from {lvalue_name(lvalue, holder)}, which holds {describe(lvalue.type, held)}"

        hint = "Check first that it is there, with `if` or in the option's condition."
        self.b.fail_if(lacking, "not-there", message, hint, [item, number, lvalue.holder, raw(lvalue.value)])

    def sort(self, things: List, keys: list[List], falling: bool = False) -> None:
        """A stable insertion sort. The lists of keys are reordered too."""
        columns = list(dict.fromkeys([things, *keys]))

        def insert(position: Expr) -> None:
            held = [self.b.hold(column.entry(position)) for column in columns]
            key = Ranking(tuple(held[columns.index(column)] for column in keys))
            at = self.b.variable(position, 1, things.capacity)
            with self.b.loop(ir.Loop("ever"), things.capacity) as loop:
                self.b.leave(loop, x.le(at, 1))
                before = Ranking(tuple(column.entry(at - 1) for column in keys))
                self.b.leave(loop, x.not_(self.less(before, key) if falling else self.less(key, before)))
                for column in columns:
                    self.b.store(column.area, at, column.entry(at - 1))
                self.b.assign(at, at - 1)
            for column, value in zip(columns, held, strict=True):
                self.b.store(column.area, at, value)

        self.b.count(2, things.length, insert)

    def less(self, one: Value, other: Value) -> Expr:
        """Whether one key ranks below another."""
        if isinstance(one, Expr) and isinstance(other, Expr):
            return x.lt(one, other)
        if isinstance(one, Ranking) and isinstance(other, Ranking):
            result = x.ZERO
            for a, b in reversed(list(zip(one.parts, other.parts, strict=True))):
                result = x.or_(x.lt(a, b), x.and_(x.eq(a, b), self.b.shallow(result)))
            return result
        assert isinstance(one, List) and isinstance(other, List)

        def look(found: Found) -> None:
            shorter = x.least(one.length, other.length)
            self.b.count(
                1, shorter, lambda at: found(x.ne(one.entry(at), other.entry(at)), x.lt(one.entry(at), other.entry(at)))
            )
            found(x.ONE, x.lt(one.length, other.length))

        return self.b.search(look, 0, 1)

    def equal(self, one: Value, other: Value) -> Expr:
        if isinstance(one, Expr) and isinstance(other, Expr):
            return x.eq(one, other)
        if isinstance(one, Bag) and isinstance(other, Bag):

            def look(found: Found) -> None:
                self.b.count(
                    0, x.const(one.items - 1), lambda at: found(x.ne(one.amount(at), other.amount(at)), x.ZERO)
                )

            return self.b.search(look, 1, 1)
        return x.not_(x.or_(self.less(one, other), self.less(other, one)))


def lvalue_name(lvalue: LValue, holder: int) -> str:
    return f"`{lvalue.field.full_name(holder) if lvalue.field else lvalue.text}`"
