"""Lowers the statements that change a place: `let`, `=`, `add`, `remove` and `move`."""

from functools import partial
from typing import Literal

from ..._model import statements as s
from ..._model import terms as t
from ..._model.terms import Local, Term
from ..._model.types import INT, BagType, Field, ListType, SetType, Type
from ..._program import code as ir
from ..._program import expr as x
from ..._program.expr import Expr, Var
from ..._program.notes import Changes
from ..._program.values import Bag, List, Range, Value
from ..check.copies import lost_copy
from .containers import Finder, Place
from .expressions import Expressions


class Places:
    def __init__(self, expressions: Expressions) -> None:
        self.expressions = expressions
        self.rules = expressions.rules
        self.layout = expressions.layout
        self.scope = expressions.scope
        self.b = expressions.b
        self.containers = expressions.containers

    def let(self, statement: s.Let) -> None:
        local, value = statement.local, self.scope.value(statement.value)
        self.scope.bound[local] = self.copy_of(local, value) if local.changed else self.containers.snapshot(value)

    def copy_of(self, local: Local, value: Value) -> Value:
        """One that the local can change."""
        copy = self._new_local(local.type, value.capacity if isinstance(value, List) else 0)
        self.set(self.of_value(local.type, local.name, copy), value)
        return copy

    def blank(self, type_: Type, name: str) -> Place:
        place = self.of_value(type_, name, self._new_local(type_, 0))
        place.set(x.ZERO)
        return place

    def _new_local(self, type_: Type, room: int) -> Value:
        if isinstance(type_, BagType):
            return self.containers.new_bag(type_)
        if isinstance(type_, ListType):
            room = max(room, self.containers.usual_room(type_))
            return self.containers.new_list(room, *self.layout.bounds(type_.element))
        return Var(*self.layout.bounds(type_))

    def _of_local(self, local: Local) -> Place:
        return self.of_value(local.type, local.name, self.scope.bound[local])

    def of_value(self, type_: Type, name: str, value: Value) -> Place:
        return Place(type_, name, value, partial(self.b.assign, value) if isinstance(value, Var) else lambda _: None)

    def of_state(self, field: Field, holder: Expr) -> Place:
        b, (area, _, index), value = self.b, self.layout.slots[field], self.expressions.state(field, holder)

        def set_(new: Expr) -> None:
            if index and field.holder and isinstance(value, Expr):
                everything, new = (1 << len(field.holder.items)) - 1, b.hold(new)
                member, old = x.bit(holder), b.hold(value + 1)
                b.store(index, old, x.without(x.load(index, old, 0, everything), member))
                b.store(index, new + 1, x.load(index, new + 1, 0, everything) | member)
            b.store(area, holder, new)

        return Place(field.type, field.name, value, set_, field, holder)

    def of(self, term: Term) -> Place:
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

    def set(self, place: Place, value: Value) -> None:
        if isinstance(place.value, Bag | List):
            assert isinstance(value, Bag | List)
            self.containers.copy(place.value, value, f"`{place.text}`")
        else:
            assert isinstance(value, Expr)
            place.set(self.b.limited(value) if place.type == INT else value)

    def assign(self, statement: s.Assign) -> None:
        place = self.of(statement.place)
        value, is_whole = statement.value, isinstance(statement.place, t.StateOf)
        if is_whole and isinstance(value, t.StateOf) and place.field and place.field.secrecy != "everyone":
            source = self.of(value)
            self.set(place, source.value)
            self.b.note(Changes(place.field, value.field), place.holder, source.holder)
        else:
            self.set(place, self.scope.value(value))
            self.note_change(place, "from a local" if is_whole and isinstance(value, t.Read) else "in part")

    def note_change(self, place: Place | None, how: Literal["in part", "shuffled", "from a local"] = "in part") -> None:
        if place and place.field:
            self.b.note(Changes(place.field, how), place.holder)

    def _not_negative(self, number: Expr) -> Expr:
        number = self.b.hold(self.b.limited(number))

        def message(found: int) -> str:
            return f"there cannot be {found} of something"

        self.b.fail_if(x.lt(number, 0), "not-there", message, "Write `max(0, ...)` round it.", [number])
        return x.within(number, 0, self.b.largest)

    def transfer(self, statement: s.Transfer) -> None:
        b, containers = self.b, self.containers
        source, target = (self.of(end) if end else None for end in (statement.source, statement.target))
        type_, is_all = statement.what.type, statement.what is statement.source
        what = source.value if is_all and source else self.scope.value(statement.what)
        if isinstance(what, Range):
            what = containers.gather_list(partial(containers.walk, what, type_))
        number = self._not_negative(self.scope.scalar(statement.number)) if statement.number else x.ONE
        if not (is_all and isinstance(what, Bag)):
            what = containers.snapshot(what)
        find: Finder = containers.last_position_in if statement.from_bottom else containers.position_in
        if statement.at:
            find = partial(containers.position_near, self.scope.held(statement.at))

        into = self.scope.held(statement.into) if statement.into else x.ONE if statement.to_top else None

        def pass_on(entry: Expr, count: Expr = x.ONE) -> None:
            if source:
                containers.take(source, entry, count, not is_all, find)
            if target and self.rules.fails_at_risks and statement.span in self.rules.risky:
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
        self.note_change(source)
        self.note_change(target)

    def _refuse_second_copy(self, target: Place, item: Expr, count: Expr) -> None:
        assert isinstance(target.value, Expr)
        span, kind = self.b.span, target.type.kind
        fail = ir.Fail(lambda found: lost_copy(span, target.text, kind, kind.items[found[0]].name), [item])
        self.b.branch(x.lt(1, count + x.has(target.value, item)), lambda: self.b.emit(fail))

    def _pass_set(self, items: Expr, source: Place | None, target: Place | None) -> None:
        if source and isinstance(source.value, Expr):
            lacking = self.b.hold(x.without(items, source.value))
            self.containers.refuse_lack(source, x.ne(lacking, 0), x.end_member(lacking, "lowest"), x.ONE)
            source.set(x.without(source.value, items))
        if target and isinstance(target.value, Expr):
            target.set(target.value | items)
