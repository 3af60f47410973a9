"""Lowers assignments: `let`, `=`, `add`, `remove` and `move`."""

from functools import partial
from typing import Literal

from ..._model import statements as s
from ..._model import terms as t
from ..._model.terms import Local, Term
from ..._model.types import INT, BagType, Field, ListType, SetType, Type
from ..._model.visibility import is_public
from ..._program import code as ir
from ..._program import expr as x
from ..._program.expr import Expr, Var
from ..._program.trace_events import Changes
from ..._program.values import Bag, List, Range, Value
from ..check.copies import lost_copy
from .containers import Finder, LValue
from .expressions import ExpressionLowerer


class Assignments:
    def __init__(self, expressions: ExpressionLowerer) -> None:
        self.expressions = expressions
        self.rules = expressions.rules
        self.layout = expressions.layout
        self.scope = expressions.scope
        self.b = expressions.b
        self.containers = expressions.containers

    def let(self, statement: s.Let) -> None:
        local = statement.local
        value = self.scope.value(statement.value)
        self.scope.bound[local] = self.copy_of(local, value) if local.changed else self.containers.snapshot(value)

    def copy_of(self, local: Local, value: Value) -> Value:
        """A copy of the value that the local may change."""
        copy = self._new_local(local.type, value.capacity if isinstance(value, List) else 0)
        self.set(self.of_value(local.type, local.name, copy), value)
        return copy

    def blank(self, type_: Type, name: str) -> LValue:
        lvalue = self.of_value(type_, name, self._new_local(type_, 0))
        lvalue.set(x.ZERO)
        return lvalue

    def _new_local(self, type_: Type, capacity: int) -> Value:
        if isinstance(type_, BagType):
            return self.containers.new_bag(type_)
        if isinstance(type_, ListType):
            capacity = max(capacity, self.containers.default_capacity(type_))
            return self.containers.new_list(capacity, *self.layout.bounds(type_.element))
        return Var(*self.layout.bounds(type_))

    def _of_local(self, local: Local) -> LValue:
        return self.of_value(local.type, local.name, self.scope.bound[local])

    def of_value(self, type_: Type, name: str, value: Value) -> LValue:
        return LValue(type_, name, value, partial(self.b.assign, value) if isinstance(value, Var) else lambda _: None)

    def of_state(self, field: Field, holder: Expr) -> LValue:
        b = self.b
        (area, _, index) = self.layout.slots[field]
        value = self.expressions.state(field, holder)

        def set_(new: Expr) -> None:
            if index and field.holder and isinstance(value, Expr):
                everything = (1 << len(field.holder.items)) - 1
                new = b.hold(new)
                member = x.bit(holder)
                old = b.hold(value + 1)
                b.store(index, old, x.without(x.load(index, old, 0, everything), member))
                b.store(index, new + 1, x.load(index, new + 1, 0, everything) | member)
            b.store(area, holder, new)

        return LValue(field.type, field.name, value, set=set_, field=field, holder=holder)

    def of(self, term: Term) -> LValue:
        """The lvalue that a term names."""
        if isinstance(term, t.Read):
            return self._of_local(term.local)
        if isinstance(term, t.StateOf):
            return self.of_state(term.field, self.scope.held(term.holder) if term.holder else x.ZERO)
        assert isinstance(term, t.Entry | t.Amount)
        whole = self.of(term.left)
        things = whole.value
        if isinstance(term, t.Entry):
            assert isinstance(things, List)
            position = self.expressions.checked_position(things, term)
            set_entry = partial(self.b.store, things.area, things.start + position)
            return whole._replace(type=term.type, value=things.entry(position), set=set_entry)
        assert isinstance(things, Bag)
        item = self.scope.held(term.right)

        def set_amount(new: Expr) -> None:
            self.containers.change_amount(things, item, self.b.hold(self._not_negative(new) - things.amount(item)))

        return whole._replace(type=INT, value=things.amount(item), set=set_amount)

    def set(self, lvalue: LValue, value: Value) -> None:
        if isinstance(lvalue.value, Bag | List):
            assert isinstance(value, Bag | List)
            self.containers.copy(lvalue.value, value, f"`{lvalue.text}`")
        else:
            assert isinstance(value, Expr)
            lvalue.set(self.b.limited(value) if lvalue.type == INT else value)

    def assign(self, statement: s.Assign) -> None:
        lvalue = self.of(statement.place)
        value = statement.value
        is_whole = isinstance(statement.place, t.StateOf)
        if is_whole and isinstance(value, t.StateOf) and lvalue.field and not is_public(lvalue.field):
            source = self.of(value)
            self.set(lvalue, source.value)
            self.b.trace(Changes(lvalue.field, value.field), lvalue.holder, source.holder)
        else:
            self.set(lvalue, self.scope.value(value))
            self.trace_change(lvalue, "from a local" if is_whole and isinstance(value, t.Read) else "in part")
        self._count_reset(statement, lvalue.holder)

    def _count_reset(self, statement: s.Assign, holder: Expr) -> None:
        """Notes that state which `until` may have changed is set afresh, so that the change is not undone."""
        place = statement.place
        if not (isinstance(place, t.StateOf) and (counts := self.rules.reset_counts.get(place.field))):
            return
        if not any(t.place_of(term) is place.field for term in t.walk(statement.value)):
            count = self.of_state(counts, holder)
            assert isinstance(count.value, Expr)
            count.set((count.value + 1) % self.b.largest)

    def trace_change(
        self, lvalue: LValue | None, how: Literal["in part", "shuffled", "from a local"] = "in part"
    ) -> None:
        if lvalue and lvalue.field and not lvalue.field.is_bookkeeping:
            self.b.trace(Changes(lvalue.field, how), lvalue.holder)

    def _not_negative(self, number: Expr) -> Expr:
        number = self.b.hold(self.b.limited(number))

        def message(found: int) -> str:
            return f"there cannot be {found} of something"

        self.b.fail_if(x.lt(number, 0), "not-there", message, "Write `max(0, ...)` round it.", [number])
        return x.within(number, 0, self.b.largest)

    def transfer(self, statement: s.Transfer) -> None:
        b = self.b
        containers = self.containers
        source, target = (self.of(end) if end else None for end in (statement.source, statement.target))
        type_ = statement.what.type
        is_all = statement.what is statement.source
        what = source.value if is_all and source else self.scope.value(statement.what)
        if isinstance(what, Range):
            what = containers.gather_list(partial(containers.walk, what, type_))
        number = self._not_negative(self.scope.scalar(statement.number)) if statement.number else x.ONE
        if not (is_all and isinstance(what, Bag)):
            what = containers.snapshot(what)
        find: Finder = containers.last_position_in if statement.from_bottom else containers.position_in
        if statement.at:
            find = partial(containers.position_near, self.scope.held(statement.at))

        into = x.ONE if statement.to_top else None
        if statement.into:
            into = self.scope.held(statement.into)

        def pass_on(entry: Expr, count: Expr = x.ONE) -> None:
            if source:
                containers.take(source, entry, count, not is_all, find)
            if target and statement.span in self.rules.may_lose_copies:
                self._refuse_second_copy(target, entry, count)
            if target:
                containers.put(target, entry, count, into)

        if statement.number and isinstance(what, Expr):
            pass_on(what, number)
        elif isinstance(what, Expr) and all(isinstance(end.type, SetType) for end in (source, target) if end):
            self._pass_set(what, source, target)
        elif statement.to_top:
            entries = containers.gather_list(partial(containers.walk, what, type_))
            b.count(1, entries.length, lambda at: pass_on(b.hold(entries.entry(entries.length - at + 1))))
        elif isinstance(bag := what, Bag):

            def pass_amount(item: Expr) -> None:
                count = b.hold(bag.amount(item))
                b.branch(x.ne(count, 0), lambda: pass_on(item, x.within(count, 1, bag.most)))

            b.count(0, x.const(bag.items - 1), pass_amount)
        else:
            containers.walk(what, type_, pass_on)
        self.trace_change(source)
        self.trace_change(target)

    def _refuse_second_copy(self, target: LValue, item: Expr, count: Expr) -> None:
        assert isinstance(target.value, Expr)
        span = self.b.span
        kind = target.type.kind
        fail = ir.Fail(lambda found: lost_copy(span, target.text, kind, kind.items[found[0]].name), [item])
        self.b.branch(x.lt(1, count + x.has(target.value, item)), lambda: self.b.emit(fail))

    def _pass_set(self, items: Expr, source: LValue | None, target: LValue | None) -> None:
        if source and isinstance(source.value, Expr):
            lacking = self.b.hold(x.without(items, source.value))
            self.containers.refuse_lack(source, x.ne(lacking, 0), x.end_member(lacking, "lowest"), x.ONE)
            source.set(x.without(source.value, items))
        if target and isinstance(target.value, Expr):
            target.set(target.value | items)
