"""Lowers statements. Phases, procedures and effects are written out where they run: nothing recurses."""

from collections.abc import Sequence
from functools import partial

from .._base import limits
from .._check import model
from .._check.copies import lost_copy
from .._check.model import Block, Effect, Routine, Rules
from .._check.terms import Local, Term
from .._check.types import INT, Field, Type, collection
from .._ir import code as ir
from .._ir import expr as x
from .._ir.expr import Expr, Var
from .builder import Action
from .conditions import Conditions
from .containers import Finder, Place, place_name
from .program import Program, Stop
from .values import Bag, List, Range, Value, raw


class Statements(Conditions):
    def __init__(self, rules: Rules, players: int) -> None:
        super().__init__(rules, players)
        self.program = Program(self.layout, players)
        self.within: tuple[Routine, ...] = ()
        self.breaks: list[Action] = []
        self.game = ir.Loop("once")

    def block(self, block: Block) -> None:
        outer = self.span
        with self.binding(()):
            for statement in block:
                self.span = statement.span
                self.note("line", statement.span)
                getattr(self, f"do_{type(statement).__name__.lower()}")(statement)
        self.span = outer

    def run(self, routine: Routine, args: Sequence[Value] = ()) -> None:
        outer, self.within = self.within, (*self.within, routine)
        self.effects(routine.before)
        self.note(
            "enter", self.within, *(arg for arg in args[:1] if routine.role == "effect" and isinstance(arg, Expr))
        )
        with self.binding(zip(routine.params, args, strict=False)):
            self.block(routine.body)
        self.effects(routine.after)
        self.within = outer

    def effects(self, effects: list[Effect], args: Sequence[Value] = ()) -> None:
        def run(effect: Effect) -> None:
            with self.holders(effect.holding) as holders:
                fixed = self.snapshot(self.value(holders))
            self.walk(fixed, holders.type, lambda owner: self.run(effect.routine, [owner, *args]))

        for effect in effects:
            run(effect)

    def do_run(self, statement: model.Run) -> None:
        self.run(statement.routine, [self.snapshot(self.value(arg)) for arg in statement.args])

    def do_trigger(self, statement: model.Trigger) -> None:
        item, owner = self.held(statement.item), self.held(statement.owner)

        def case(effect: Effect) -> None:
            self.branch(x.eq(item, effect.holding.item), lambda: self.run(effect.routine, [owner]))

        effects = self.rules.events.get((statement.item.type.kind, statement.event), [])
        self.switch(item, [(effect.holding.item, partial(case, effect)) for effect in effects])

    def do_let(self, statement: model.Let) -> None:
        local, value = statement.local, self.value(statement.value)
        if not local.changed:
            self.bound[local] = self.snapshot(value)
            return
        self.bound[local] = self.new_local(local.type, value)
        self.set(self.local_place(local), value)

    def new_local(self, type_: Type, like: Value) -> Value:
        if type_.shape == "bag":
            return self.new_bag(type_)
        if isinstance(like, List):
            room = max(like.capacity, self.layout.room_for(type_.element), self.limits["list_length"])
            return self.new_list(room, *self.layout.bounds(type_.element))
        return Var(*self.layout.bounds(type_))

    def local_place(self, local: Local) -> Place:
        return self.place_of_value(local.type, local.name, self.bound[local])

    def place_of_value(self, type_: Type, name: str, value: Value) -> Place:
        return Place(type_, name, value, partial(self.assign, value) if isinstance(value, Var) else lambda _: None)

    def state_place(self, field: Field, holder: Expr) -> Place:
        (area, _, index), value = self.layout.slots[field], self.state_value(field, holder)

        def set_(new: Expr) -> None:
            if index and field.holder and isinstance(value, Expr):
                everything, new = (1 << len(field.holder.items)) - 1, self.hold(new)
                member, old = self.hold(x.bit(holder)), self.hold(value + 1)
                self.store(index, old, x.without(x.load(index, old, 0, everything), member))
                self.store(index, new + 1, x.load(index, new + 1, 0, everything) | member)
            self.store(area, holder, new)

        return Place(field.type, field.name, value, set_, field, holder)

    def place(self, term: Term) -> Place:
        if term.op == "local":
            return self.local_place(term.data)
        if term.op == "state":
            return self.state_place(term.data, self.held(term.args[0]) if term.args else x.ZERO)
        whole = self.place(term.args[0])
        things = whole.value
        if isinstance(things, List):
            position = self.checked_position(things, term)
            set_entry = partial(self.store, things.area, things.start + position)
            return whole._replace(type=term.type, value=things.entry(position), set=set_entry)
        assert isinstance(things, Bag)
        item = self.held(term.args[1])

        def set_amount(new: Expr) -> None:
            self.change_amount(things, item, self.hold(self.not_negative(new) - things.amount(item)))

        return whole._replace(type=INT, value=things.amount(item), set=set_amount)

    def set(self, place: Place, value: Value) -> None:
        if isinstance(place.value, Bag | List):
            assert isinstance(value, Bag | List)
            self.copy(place.value, value, f"`{place.text}`")
        else:
            assert isinstance(value, Expr)
            place.set(self.limited(value) if place.type == INT else value)

    def do_assign(self, statement: model.Assign) -> None:
        place = self.place(statement.place)
        self.set(place, self.value(statement.value))
        self.changed(place)

    def changed(self, place: Place | None) -> None:
        if place and place.field:
            self.note("change", place.field, place.holder)

    def do_if(self, statement: model.If) -> None:
        test = self.scalar(statement.condition)
        self.branch(test, lambda: self.block(statement.then), lambda: self.block(statement.otherwise))

    def loop_body(self, body: Block, loop: ir.Loop) -> None:
        self.breaks.append(lambda: self.leave(loop))
        self.block(body)
        self.breaks.pop()

    def do_for(self, statement: model.For) -> None:
        things = self.snapshot(self.value(statement.source))

        def turn(entry: Expr) -> None:
            if statement.local.name and len(self.within) == 1 and isinstance(things, Range):
                self.note("heading", statement.local.name, entry)
            with self.binding([(statement.local, entry)]):
                self.loop_body(statement.body, whole)

        with self.once() as whole:
            self.walk(things, statement.source.type, turn)

    def do_while(self, statement: model.While) -> None:
        with self.open_ended() as loop:
            self.leave(loop, x.not_(self.scalar(statement.condition)))
            self.loop_body(statement.body, loop)

    def do_leave(self, statement: model.Leave) -> None:
        if statement.whole_game:
            self.leave(self.game)
        else:
            self.breaks[-1]()

    def not_negative(self, number: Expr) -> Expr:
        number = self.hold(self.limited(number))
        hint = "Write `max(0, ...)` round it."
        self.fail_if(
            x.lt(number, 0), "not-there", lambda found: f"there cannot be {found} of something", hint, [number]
        )
        return x.within(number, 0, self.largest)

    def do_transfer(self, statement: model.Transfer) -> None:
        source, target = (self.place(end) if end else None for end in (statement.source, statement.target))
        type_, is_all = statement.what.type, statement.what is statement.source
        what = source.value if is_all and source else self.value(statement.what)
        if isinstance(what, Range):
            what = self.gather_list(type_ := collection("list", INT), partial(self.walk, what, type_))
        number = self.not_negative(self.scalar(statement.number)) if statement.number else x.ONE
        if not (is_all and isinstance(what, Bag)):
            what = self.snapshot(what)
        find: Finder = self.last_position_in if statement.from_bottom else self.position_in
        if statement.at:
            find = partial(self.position_near, self.held(statement.at))

        def pass_on(entry: Expr, count: Expr = x.ONE) -> None:
            if source:
                self.take(source, entry, count, not is_all, find)
            if target and self.rules.fails_at_risks and statement.span in self.rules.risky:
                self.refuse_second_copy(target, entry, count)
            if target:
                self.put(target, entry, count, statement.to_top)

        ends = [end for end in (source, target) if end]
        if statement.number and isinstance(what, Expr):
            pass_on(what, number)
        elif isinstance(what, Expr) and all(end.type.shape == "set" for end in ends):
            self.pass_set(what, source, target)
        elif statement.to_top:
            entries = self.gather_list(collection("list", type_.element), partial(self.walk, what, type_))
            self.count(1, entries.length, lambda at: pass_on(self.hold(entries.entry(entries.length - at + 1))))
        elif isinstance(bag := what, Bag):

            def pass_amount(item: Expr) -> None:
                count = self.hold(bag.amount(item))
                self.branch(x.ne(count, 0), lambda: pass_on(item, x.within(count, 1, bag.most)))

            self.count(0, x.const(bag.items - 1), pass_amount)
        else:
            self.walk(what, type_, pass_on)
        self.changed(source)
        self.changed(target)

    def refuse_second_copy(self, target: Place, item: Expr, count: Expr) -> None:
        assert isinstance(target.value, Expr)
        span, kind = self.span, target.type.kind
        fail = ir.Fail(lambda found: lost_copy(span, target.text, kind, kind.items[found[0]].name), [item])
        self.branch(x.lt(1, count + x.has(target.value, item)), lambda: self.emit(fail))

    def pass_set(self, items: Expr, source: Place | None, target: Place | None) -> None:
        if source and isinstance(source.value, Expr):
            lacking = self.hold(x.without(items, source.value))
            self.refuse_lack(source, x.ne(lacking, 0), x.end_member(lacking, "lowest"), x.ONE)
            source.set(x.without(source.value, items))
        if target and isinstance(target.value, Expr):
            target.set(target.value | items)

    def new_stop(self, stop: Stop) -> int:
        self.program.stops.append(stop)
        self.emit(ir.Mark(len(self.program.stops) - 1))
        return len(self.program.stops) - 1

    def drawable(self, things: Value, type_: Type) -> Value:
        """The same entries in a form whose order is that of their values, in which draws count them."""
        if not isinstance(things, List):
            return things
        if type_.element.shape == "item":
            return self.gather(collection("bag", type_.element), partial(self.walk, things, type_))
        entries = self.gather_list(type_, partial(self.walk, things, type_))
        self.sort(entries, [entries])
        return entries

    def pick(self, things: Value, type_: Type) -> Expr:
        """One of the entries of a collection that has some, by the caller's hand or at random."""
        lo, hi = self.layout.bounds(type_.element)
        result = (
            Var(things.first.lo, max(things.first.lo, things.last.hi)) if isinstance(things, Range) else Var(lo, hi)
        )
        result.secret, result.changes = True, False
        if isinstance(things, Range):
            most = self.limits["legal_moves"]
            message = f"this draw is {limits.over(limits.LEGAL_MOVES, most)}"
            self.fail_if(
                x.lt(most, self.size_of(things)), "limit", message, limits.how_to_raise(limits.LEGAL_MOVES, most)
            )

        def by_hand() -> None:
            stop = self.new_stop(Stop(self.span, self.within, drawn=type_.element))
            if isinstance(things, Bag):
                self.members(self.bits_of(things, type_), lambda item: self.emit(ir.Offer(item, things.amount(item))))
            elif isinstance(things, Range):
                size = x.within(self.size_of(things), 1, self.limits["legal_moves"])
                self.count(1, size, lambda at: self.emit(ir.Offer(things.first + at - 1, x.ONE)))
            else:
                self.walk(things, type_, lambda entry: self.emit(ir.Offer(entry, x.ONE)))
            self.emit(ir.Wait(stop, x.const(ir.CHANCE)))
            self.assign(result, x.load(ir.HEADER, ir.ANSWER, result.lo, result.hi))

        def at_random() -> None:
            size = self.size_of(things)
            self.emit(ir.Random(number := Var(0, max(0, size.hi - 1)), size))
            if isinstance(things, Bag):
                self.assign(result, 0)  # or its last value would seem to outlive every decision before this
                with self.once() as search:

                    def consider(item: Expr) -> None:
                        self.assign(result, item)
                        self.leave(search, x.lt(number, things.amount(item)))
                        self.assign(number, number - things.amount(item))

                    self.count(0, x.const(things.items - 1), consider)
            elif isinstance(things, Expr):
                self.assign(result, x.nth(things, number))
            else:
                assert isinstance(things, List | Range)
                self.assign(result, things.entry(number + 1) if isinstance(things, List) else things.first + number)

        self.branch(x.load(ir.HEADER, ir.MANUAL, 0, 1), by_hand, at_random)
        return result

    def do_draw(self, statement: model.Draw) -> None:
        type_ = statement.source.type
        place = self.place(statement.source) if statement.takes else None
        place = place or Place(type_, statement.source.span.text, self.shared(statement.source), lambda _: None)
        things = place.value
        self.fail_if(
            x.eq(things if isinstance(things, Expr) else self.size_of(things), 0),
            "not-there",
            lambda holder: f"there is nothing to draw: {place_name(place, holder)} is empty",
            "Check first, with `any(...)`, or refill it.",
            [place.holder],
        )
        if statement.takes and isinstance(things, List):
            entry = self.hold(things.entry(x.ONE))
            self.cut(things, x.ONE)
        else:
            entry = self.pick(self.drawable(things, type_), type_)
            if statement.takes:
                self.take(place, entry, x.ONE, checked=False)
        self.changed(place)
        self.bound[statement.local] = entry

    def do_shuffle(self, statement: model.Shuffle) -> None:
        place = self.place(statement.place)
        things = place.value
        assert isinstance(things, List)
        pool = place._replace(value=self.drawable(things, place.type))

        def fill(position: Expr) -> None:
            entry = self.pick(pool.value, place.type)
            self.take(pool, entry, x.ONE, checked=False)
            self.store(things.area, things.start + position, entry)

        self.count(1, things.length, fill)
        self.changed(place)

    def do_show(self, statement: model.Show) -> None:
        what, audience = statement.what, statement.audience
        value = self.listed(what) if what.type.shape == "range" else self.shared(what)
        seats = x.const(self.in_play(self.rules.player))
        if audience:
            seats = self.held(audience) if audience.type.is_collection else x.bit(self.held(audience))
        if what.op == "state":
            self.note("source", what.data, self.place(what).holder)
        self.note("show", what, raw(value), seats)
