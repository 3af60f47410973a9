"""Lowers the built-in functions: a method for each entry in the checker's table."""

from collections.abc import Callable
from contextlib import ExitStack

from .._check.boards import DIRECTIONS, OPPOSITES
from .._check.terms import Term, conjuncts
from .._check.types import BOOL, INT, NO_ITEM, Kind
from .._ir import code as ir
from .._ir import expr as x
from .._ir.evaluate import members
from .._ir.expr import Area, Expr
from .containers import Body
from .streams import Streams, is_inlined
from .values import List, Ranking, Value

_Found = Callable[[Expr, Expr], None]
_LARGEST_SUM = 1 << 60
"""The step limit allows too few numbers for a sum to get further."""


class BuiltIns(Streams):
    def _count(self, term: Term) -> Value:
        things = term.args[0]
        if things.op in ("each", "flat") and things.type.shape != "set":
            count = self.variable(0, 0, _LARGEST_SUM)
            self.each(things, lambda _: self.assign(count, count + 1))
            return count
        size = self.size_of(self.value(things))
        return x.public(size) if things.op == "state" else size

    def _sum(self, term: Term) -> Value:
        total, outer_code = self.variable(0, -_LARGEST_SUM, _LARGEST_SUM), self.code
        unrolled: list[Expr] = []

        def add(number: Expr) -> None:
            number = self.limited(number) if max(-number.lo, number.hi) > 4 * self.largest else number
            if self.code is outer_code:
                unrolled.append(number)
            else:
                self.assign(total, total + number)

        self.each(term.args[0], add)
        return x.within(sum(unrolled, total + 0), -_LARGEST_SUM, _LARGEST_SUM)

    def _le(self, term: Term) -> Value:
        """`sum(...) <= n` stops adding once it is past n, if no number can be negative."""
        total = term.args[0]
        while is_inlined(total):
            total = total.args[1] if total.op == "let" else total.data.body
        if total.op != "sum" or not total.dynamic:
            return super()._le(term)
        bound, so_far, holds = (
            self.held(term.args[1]),
            self.variable(0, -_LARGEST_SUM, _LARGEST_SUM),
            self.variable(0, 0, 1),
        )
        exits: list[tuple[ir.If, int]] = []

        def add(number: Expr) -> None:
            self.assign(so_far, so_far + self.limited(number))
            self.emit(leave := ir.If(x.lt(bound, so_far), [ir.Break(adding)], []))
            exits.append((leave, number.lo))

        with self.once() as adding, ExitStack() as calls:
            total = term.args[0]
            while is_inlined(total):
                total = calls.enter_context(self.entering(total))
            self.each(total.args[0], add)
            self.assign(holds, x.le(so_far, bound))
            if any(least < 0 for _, least in exits):
                for leave, _ in exits:
                    leave.blocks[0].clear()
        return holds

    def _min(self, term: Term) -> Value:
        pick = x.least if term.op == "min" else x.greatest
        numbers = [self.scalar(arg) for arg in term.args if arg.type == INT]
        unset = (self.largest + 1) * (1 if term.op == "min" else -1)
        result = numbers[0] if numbers else x.const(unset)
        for number in numbers[1:]:
            result = pick(self.hold(result) if result.depth > 8 else result, number)
        if len(numbers) == len(term.args):
            return result
        extreme = self.variable(self.limited(result) if numbers else result, -self.largest - 1, self.largest + 1)
        for arg in term.args:
            if arg.type != INT:
                self.each(arg, lambda number: self.assign(extreme, pick(extreme, self.limited(number))))
        if not numbers:
            hint = f"Give a number to fall back on, as in `{term.op}(0, ...)`."
            self.fail_if(x.eq(extreme, unset), "not-there", f"there are no numbers to take the `{term.op}` of", hint)
        return x.within(extreme, -self.largest, self.largest)

    _max = _min

    def _abs(self, term: Term) -> Value:
        number = self.held(term.args[0])
        return x.within(x.greatest(number, x.ZERO - number), 0, max(-number.lo, number.hi))

    def _any(self, term: Term) -> Value:
        things, wanted = term.args[0], term.op == "any"
        is_test = things.type.element == BOOL
        if things.op == "each" and things.args[0].type.shape == "set":
            source, condition, element = things.args
            tests = conjuncts(element) if wanted else [Term("not", BOOL, element.span, (element,))]
            bits, rest = self.narrowed(self.scalar(source), things.data, conjuncts(condition) + tests * is_test)

            def consider(found: _Found, item: Expr) -> None:
                with self.binding([(things.data, item)]):
                    found(self.all_of(rest), x.ONE)

            there = x.ne(bits, 0)
            if rest:
                there = self.search(
                    lambda found: self.each_member(bits, lambda item: consider(found, item), True), 0, 1
                )
        elif is_test or things.op in ("each", "flat"):

            def look(found: _Found) -> None:
                self.each(
                    things, lambda entry: found(x.ONE if not is_test else entry if wanted else x.not_(entry), x.ONE)
                )

            there = self.search(look, 0, 1)
        else:
            value = self.value(things)
            there = x.ne(value if isinstance(value, Expr) else self.size_of(value), 0)
            there = x.public(there) if things.op == "state" else there
        return there if wanted else x.not_(there)

    _all = _any

    def _first(self, term: Term) -> Value:
        things = term.args[0]
        if len(term.args) == 2:
            number, entries = self.held(term.args[1]), self.listed(things)
            self.store(entries.area, 0, x.least(entries.length, x.greatest(number, x.ZERO)))
            return entries
        if things.type.shape in ("set", "bag"):
            return x.end_member(self.hold(self.source_bits(things)), "lowest" if term.op == "first" else "highest")
        lo, hi = self.layout.bounds(term.type)
        result, found = self.variable(max(lo, NO_ITEM), lo, hi), self.variable(0, 0, 1)

        def take(entry: Expr) -> None:
            self.assign(result, self.limited(entry))
            self.assign(found, 1)
            self.leave(rest, x.const(int(term.op == "first")))

        with self.once() as rest:
            self.each(things, take)
        self.refuse_nothing(x.not_(found), term)
        return result

    _last = _first

    def refuse_nothing(self, nothing: Expr, term: Term) -> None:
        """Only an item can be `none`."""
        if not term.type.optional:
            message = f"`{term.args[0].span.text}` is empty, so it has no `{term.op}`"
            self.fail_if(nothing, "not-there", message, "Check first, with `any(...)`.")

    def _reversed(self, term: Term) -> Value:
        things = self.listed(term.args[0])
        return self.reordered(things, lambda at: things.length - at + 1)

    def reordered(self, things: List, position: Callable[[Expr], Expr]) -> List:
        result = self.new_list(things.capacity, things.lo, things.hi)
        self.store(result.area, 0, things.length)
        self.count(1, things.length, lambda at: self.store(result.area, at, things.entry(position(at))))
        return result

    def _starting_with(self, term: Term) -> Value:
        entry, things = self.held(term.args[0]), self.listed(term.args[1])
        start = self.position_in(things, entry)
        message = f"`{term.args[0].span.text}` is not in `{term.args[1].span.text}`"
        self.fail_if(x.eq(start, 0), "not-there", message, "Check first, with `in`.")
        return self.reordered(things, lambda at: (start + at - 2) % x.greatest(things.length, x.ONE) + 1)

    def _distinct(self, term: Term) -> Value:
        return self.source_bits(term.args[0])

    def _copies(self, term: Term) -> Value:
        table, bag = self.table([item.copies for item in term.type.kind.items]), self.new_bag(term.type)
        self.members(
            self.source_bits(term.args[0]), lambda item: self.change_amount(bag, item, self.look_up(table, item))
        )
        return bag

    def _position(self, term: Term) -> Value:
        entry = self.held(term.args[0])
        if len(term.args) == 1:
            return entry + 1
        things = self.value(term.args[1]) if term.args[1].type.shape == "list" else self.listed(term.args[1])
        assert isinstance(things, List)
        return self.position_in(things, entry)

    def _next(self, term: Term) -> Value:
        kind, item = term.type.kind, self.scalar(term.args[0])
        steps = self.limited(self.scalar(term.args[1])) if len(term.args) == 2 else x.ONE
        present = members(self.in_play(kind))
        if present == list(range(len(present))) and present:
            return (item + steps) % len(present)
        self.fail_if(x.const(int(not present)), "not-there", f"no {kind.name} is in play", "Change `in_play`.")
        ranks = [(self.in_play(kind) & (2 << at) - 1).bit_count() - 1 for at in range(len(kind.items))]
        return self.look_up(
            self.table(present or [0]), (self.look_up(self.table(ranks), item) + steps) % max(1, len(present))
        )

    def key_parts(self, term: Term, entry: Expr) -> list[Expr]:
        with self.binding([(term.data, entry)]):
            key = self.value(term.args[1])
        assert isinstance(key, Expr | Ranking)
        return list(key.parts) if isinstance(key, Ranking) else [self.hold(key)]

    def _sorted(self, term: Term) -> Value:
        things = self.listed(term.args[0])
        keys = [self.new_list(things.capacity, -(1 << 62), 1 << 62) for _ in term.args[1].type.parts or [INT]]

        def work_out(at: Expr) -> None:
            for column, part in zip(keys, self.key_parts(term, self.hold(things.entry(at))), strict=True):
                self.store(column.area, at, part)

        self.count(1, things.length, work_out)
        self.sort(things, keys)
        return things

    def _best(self, term: Term) -> Value:
        lo, hi = self.layout.bounds(term.type)
        result, leaders = self.variable(max(lo, NO_ITEM), lo, hi), self.variable(0, 0, 2)
        highest = [self.variable(0, -(1 << 62), 1 << 62) for _ in term.args[1].type.parts or [INT]]

        def consider(entry: Expr) -> None:
            key = term.args[1]
            if key.op != "tuple":
                weigh(entry, self.key_parts(term, entry))
                return
            with self.binding([(term.data, entry)]):  # one that is behind on the first part needs no more working out
                first = self.held(key.args[0])
                in_reach = x.or_(x.eq(leaders, 0), x.le(highest[0], first))
                self.branch(in_reach, lambda: weigh(entry, [first, *map(self.held, key.args[1:])]))

        def weigh(entry: Expr, parts: list[Expr]) -> None:
            new, old = Ranking(tuple(parts)), Ranking(tuple(highest))

            def lead() -> None:
                self.assign(result, self.limited(entry))
                self.assign(leaders, 1)
                for var, part in zip(highest, parts, strict=True):
                    self.assign(var, part)

            def tie() -> None:
                if term.op == "sole_best":
                    self.branch(x.not_(self.less(new, old)), lambda: self.assign(leaders, 2))

            self.branch(x.or_(x.eq(leaders, 0), self.less(old, new)), lead, tie)

        self.each(term.args[0], consider)
        self.refuse_nothing(x.eq(leaders, 0), term)
        if term.op == "sole_best" and not term.type.optional:
            message = f"there is a tie for the best of `{term.args[0].span.text}`, so it has no `sole_best`"
            self.fail_if(x.eq(leaders, 2), "not-there", message, "Use `best`, which takes the first of equals.")
        return x.choose(x.eq(leaders, 2), NO_ITEM, result) if term.op == "sole_best" and term.type.optional else result

    _sole_best = _best

    def _descending(self, term: Term) -> Value:
        numbers = self.listed(term.args[0])
        self.sort(numbers, [numbers], falling=True)
        return numbers

    def steps(self, kind: Kind, edge: int = NO_ITEM) -> Area:
        """For each place and direction: the next place in play, or else `edge`."""
        if (table := self.tables.get(key := (kind, "steps", edge))) is None:
            assert kind.topology
            present = self.in_play(kind)
            cells = [to if to >= 0 and present >> to & 1 else edge for ways in kind.topology.steps for to in ways]
            table = self.tables[key] = self.table(cells)
        return table

    def _step(self, term: Term) -> Value:
        place, direction = map(self.scalar, term.args)
        return self.look_up(self.steps(term.type.kind), place * len(DIRECTIONS) + direction)

    def _ray(self, term: Term) -> Value:
        kind, (start, direction) = term.type.kind, map(self.held, term.args)
        last = len(kind.items) - 1

        def stream(body: Body) -> None:
            at = self.variable(start, 0, last)
            with self.loop(ir.Loop("ever"), _longest_line(kind)) as loop:
                following = self.hold(self.look_up(self.steps(kind), at * len(DIRECTIONS) + direction))
                self.leave(loop, x.or_(x.lt(following, 0), x.eq(following, start)))
                self.assign(at, following)
                body(x.within(following, 0, last))

        return self.gather_list(term.type, stream)

    def _line(self, term: Term) -> Value:
        kind = term.args[0].type.kind
        assert kind.topology
        start, places = map(self.held, term.args)
        edge, most = len(kind.items), _longest_line(kind)
        table, longest = self.steps(kind, edge), self.variable(0, 0, most)

        def measure() -> None:
            assert kind.topology
            for axis in OPPOSITES:
                if any(ways[direction] >= 0 for ways in kind.topology.steps for direction in axis):
                    length = self.variable(1, 1, most)
                    for direction in axis:
                        at = self.variable(start, 0, edge)
                        with self.loop(ir.Loop("ever"), most) as loop:
                            self.assign(at, x.load(table, at * len(DIRECTIONS) + direction, 0, edge))
                            self.leave(loop, x.not_(x.has(places, at)))
                            if kind.topology.shape == "track":
                                self.leave(loop, x.le(most, length))
                            self.assign(length, length + 1)
                    self.assign(longest, x.greatest(longest, length))
            self.assign(longest, x.greatest(longest, x.ONE))

        self.branch(x.has(places, start), measure)
        return longest

    def _group(self, term: Term) -> Value:
        kind, (start, places) = term.type.kind, map(self.held, term.args)
        everything, neighbours = (1 << len(kind.items)) - 1, self.field_table(kind.fields["neighbours"])
        frontier = self.variable(x.bit(start) & places, 0, everything)
        unreached = self.variable(x.without(places, frontier), 0, everything)
        with self.loop(ir.Loop("ever"), len(kind.items) + 1) as loop:
            self.leave(loop, x.eq(frontier, 0))
            self.spread(frontier, unreached, neighbours)
        return self.hold(x.without(places, unreached))

    def spread(self, frontier: x.Var, unreached: x.Var, neighbours: Area) -> None:
        """Moves the frontier on to its unreached neighbours."""
        near = self.variable(0, 0, frontier.hi)
        loop = ir.Loop("bits", place := x.Var(0, frontier.hi.bit_length() - 1, changes=False), (frontier,))
        # Each place is in one frontier, so all the rounds together take one turn a place.
        with self.loop(loop, 1):
            self.assign(near, near | self.look_up(neighbours, place))
        self.assign(frontier, near & unreached)
        self.assign(unreached, x.without(unreached, frontier))

    def _distance(self, term: Term) -> Value:
        kind, (start, goal) = term.args[0].type.kind, map(self.held, term.args)
        everything, count = (1 << len(kind.items)) - 1, self.in_play(kind).bit_count()
        frontier = self.variable(x.bit(start), 0, everything)
        unreached = self.variable(x.without(x.const(everything), frontier), 0, everything)

        def look(found: _Found) -> None:
            def further(distance: Expr) -> None:
                found(x.has(frontier, goal), distance)
                found(x.eq(frontier, 0), x.const(count))
                self.spread(frontier, unreached, self.field_table(kind.fields["neighbours"]))

            self.count(0, x.const(count), further)

        return self.search(look, count, count)


def _longest_line(kind: Kind) -> int:
    assert kind.topology
    return max(kind.topology.columns, kind.topology.rows) or len(kind.items)
