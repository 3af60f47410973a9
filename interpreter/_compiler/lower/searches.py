"""The built-ins that search a board: `group`, `distance` and `longest_path`."""

from collections.abc import Callable
from typing import NamedTuple

from ..._model import terms as t
from ..._model.terms import Term
from ..._model.types import Kind
from ..._program import code as ir
from ..._program import expr as x
from ..._program.builder import Body, Found
from ..._program.evaluate import members
from ..._program.expr import Area, Expr, Var
from ..._program.values import Value
from .boards import is_regular
from .constants import Constants

_LONGEST = 1 << 60
_MOST_GROUPS_KEPT = 32


class _Ways(NamedTuple):
    """`near` gives the places one step from a place. A way goes on only from those that are `open`."""

    near: Callable[[Expr], Expr]
    open: Expr
    given: Expr


class _Search(NamedTuple):
    """A breadth-first search that can be taken up again. `steps` is known for the places behind the frontier."""

    source: Var
    ways: Var
    last_goal: Var
    frontier: Var
    unreached: Var
    depth: Var
    steps: Area


def _all_of(kind: Kind) -> int:
    return (1 << len(kind.items)) - 1


class Searches:
    def __init__(self, constants: Constants) -> None:
        self.constants = constants
        self.scope = constants.scope
        self.b = constants.b
        self.containers = constants.containers

    def _ways(self, kind: Kind, along: Term | None) -> _Ways:
        b, look_up, everything = self.b, self.containers.look_up, x.const(_all_of(kind))
        given = self.scope.held(along) if along else everything
        if not along or along.type.kind is kind:
            neighbours = self.constants.field_table(kind.fields["neighbours"])
            return _Ways(lambda place: look_up(neighbours, place), given, given)
        links = along.type.kind

        def near(place: Expr) -> Expr:
            ends = b.variable(0, 0, everything.hi)
            link = Var(0, len(links.items) - 1, changes=False)
            with b.loop(ir.Loop("bits", link, (look_up(self._touching(links), place) & given,)), 2):
                b.assign(ends, ends | look_up(self._ends(links), link))
            return ends

        return _Ways(near, everything, given)

    def _table(self, links: Kind, name: str, values: Callable[[list[tuple[int, ...]], Kind], list[int]]) -> Area:
        if (table := self.constants.tables.get((links, name))) is None:
            assert links.ends
            table = self.containers.table(values(links.ends.groups, links.ends.type.kind))
            self.constants.tables[links, name] = table
        return table

    def _ends(self, links: Kind) -> Area:
        return self._table(links, "ends", lambda ends, _: [sum(1 << end for end in pair) for pair in ends])

    def _touching(self, links: Kind) -> Area:
        """The links at each place."""

        def values(ends: list[tuple[int, ...]], places: Kind) -> list[int]:
            found = [0] * len(places.items)
            for link, pair in enumerate(ends):
                for end in pair:
                    found[end] |= 1 << link
            return found

        return self._table(links, "touching", values)

    def _spread(self, frontier: Var, unreached: Var, ways: _Ways, passing: Expr, visit: Body | None = None) -> None:
        """Moves the frontier on, from those of its places that are `passing`."""
        b = self.b
        near, place = b.variable(0, 0, frontier.hi), Var(0, frontier.hi.bit_length() - 1, changes=False)
        # Each place is in one frontier, so all the rounds together take one turn a place.
        with b.loop(ir.Loop("bits", place, (frontier,)), 1):
            if visit:
                visit(place)
            b.branch(x.has(passing, place), lambda: b.assign(near, near | ways.near(place)))
        b.assign(frontier, near & unreached)
        b.assign(unreached, x.without(unreached, frontier))

    def group(self, place: Term, along: Term) -> Value:
        b, kind, start = self.b, place.type.kind, self.scope.held(place)
        ways, everything = self._ways(kind, along), _all_of(kind)
        if along.type.kind is kind and is_regular(kind):
            is_often = b.runs_for_each_preamble > _MOST_GROUPS_KEPT
            return (self._flooded_once if is_often else self._flooded)(kind, start, ways.open)
        frontier = b.variable(x.bit(start) & ways.open, 0, everything)
        unreached = b.variable(x.without(ways.open, frontier), 0, everything)
        with b.loop(ir.Loop("ever"), len(kind.items) + 1) as loop:
            b.leave(loop, x.eq(frontier, 0))
            self._spread(frontier, unreached, ways, x.const(everything))
        return b.hold(x.without(ways.open, unreached))

    def _flooded_once(self, kind: Kind, start: Expr, open_: Expr) -> Expr:
        """The groups that one expression has found are kept, for as long as it asks about the same places."""
        b, everything = self.b, _all_of(kind)
        with b.into(b.code if b.preamble is None else b.preamble):
            among, covered, count = (b.variable(0, 0, most) for most in (everything, everything, _MOST_GROUPS_KEPT))
            b.emit(ir.Clear(groups := self.containers.area(_MOST_GROUPS_KEPT, x.words_for(everything)), 0))
        result = b.variable(0, 0, open_.hi)

        def forget() -> None:
            for var, value in ((among, open_), (covered, x.ZERO), (count, x.ZERO)):
                b.assign(var, value)

        def look(found: Found) -> None:
            def consider(at: Expr) -> None:
                group = x.load(groups, at, 0, open_.hi)
                found(x.has(group, start), group)

            b.count(0, count - 1, consider)

        def keep() -> None:
            b.store(groups, x.within(count, 0, _MOST_GROUPS_KEPT - 1), result)
            b.assign(covered, covered | result)
            b.assign(count, count + 1)

        def find() -> None:
            b.assign(result, self._flooded(kind, start, open_))
            b.branch(x.and_(x.lt(count, _MOST_GROUPS_KEPT), x.has(open_, start)), keep)

        b.branch(x.ne(among, open_), forget)
        b.branch(x.has(covered, start), lambda: b.assign(result, b.search(look, 0, open_.hi)), find)
        return b.hold(result)

    def _flooded(self, kind: Kind, start: Expr, open_: Expr) -> Expr:
        """All of the group takes a step in each direction at once, until it grows no more."""
        b, everything, targets = self.b, _all_of(kind), dict[int, int]()
        for place, near in enumerate(self.constants.field_table(kind.fields["neighbours"]).values or ()):
            for other in members(near):
                targets[other - place] = targets.get(other - place, 0) | 1 << other
        reached = b.variable(x.bit(start) & open_, 0, everything)
        with b.loop(ir.Loop("ever"), len(kind.items) + 1) as loop:
            grown: Expr = reached
            for distance, places in targets.items():
                grown |= x.shifted(reached, distance, places)
            grown = b.hold(grown & open_)
            b.leave(loop, x.eq(grown, reached))
            b.assign(reached, grown)
        return b.hold(open_ & reached if open_.hi < everything else reached)

    def distance(self, one: Term, other: Term, along: Term | None = None) -> Value:
        b, kind = self.b, one.type.kind
        start, goal, ways = self.scope.held(one), self.scope.held(other), self._ways(kind, along)
        present = self.constants.in_play(kind)
        count, search = present.bit_count(), self._new_search(kind, ways)
        # Either end can be the source, so the search starts from the one that the last question had too.
        is_known = x.or_(x.eq(goal, search.source), x.eq(goal, search.last_goal))
        are_in_play = x.and_(x.has(x.const(present), start), x.has(x.const(present), goal))
        is_turned = b.hold(x.and_(x.and_(x.ne(start, search.source), is_known), are_in_play))
        source, target = b.hold(x.choose(is_turned, goal, start)), b.hold(x.choose(is_turned, start, goal))
        b.assign(search.last_goal, target)

        def begin() -> None:
            b.assign(search.source, source)
            b.assign(search.ways, ways.given)
            b.assign(search.frontier, x.bit(source))
            b.assign(search.unreached, x.without(x.const(_all_of(kind)), search.frontier))
            b.assign(search.depth, 0)

        def look(found: Found) -> None:
            found(x.and_(x.ne(start, goal), x.not_(x.has(ways.open, goal))), x.const(count))
            is_behind = x.not_(x.or_(x.has(search.unreached, target), x.has(search.frontier, target)))
            found(is_behind, x.load(search.steps, target, 0, count))
            with b.loop(ir.Loop("ever"), count + 2):
                found(x.has(search.frontier, target), x.within(search.depth, 0, count))
                found(x.eq(search.frontier, 0), x.const(count))
                passing = ways.open if ways.open.is_const and not along else b.hold(ways.open | x.bit(source))
                self._spread(search.frontier, search.unreached, ways, passing, note_steps)
                b.assign(search.depth, search.depth + 1)

        def note_steps(place: Expr) -> None:
            b.store(search.steps, place, search.depth)

        b.branch(x.or_(x.ne(source, search.source), x.ne(search.ways, ways.given)), begin)
        return b.search(look, count, count)

    def _new_search(self, kind: Kind, ways: _Ways) -> _Search:
        """It is made before the whole expression, so that it lasts from one turn of a loop to the next."""
        b, count = self.b, len(kind.items)
        with b.into(b.code if b.preamble is None else b.preamble):
            source, last_goal = (b.variable(-1, -1, count - 1) for _ in range(2))
            frontier, unreached = (b.variable(0, 0, _all_of(kind)) for _ in range(2))
            given, depth = b.variable(0, 0, ways.given.hi), b.variable(0, 0, count + 1)
            b.emit(ir.Clear(steps := self.containers.area(count), 0))
        return _Search(source, given, last_goal, frontier, unreached, depth, steps)

    def longest_path(self, term: t.LongestPath) -> Value:
        """Each stretch of links that hang together is taken by itself."""
        b, kind, look_up = self.b, term.local.type.kind, self.containers.look_up
        assert kind.ends
        real = sum(1 << link for link, ends in enumerate(kind.ends.groups) if ends)
        left = b.variable(self.scope.scalar(term.source) & x.const(real), 0, _all_of(kind))
        through, best = self.scope.held(term.through), b.variable(0, 0, _LONGEST)
        b.emit(ir.Clear(lengths := self.containers.area(len(kind.items)), 0))
        b.members(left, lambda link: b.store(lengths, link, self._length(term, link)))
        with b.loop(ir.Loop("ever"), None) as loop:
            b.leave(loop, x.eq(left, 0))
            links, places, total = self._stretch(kind, left, through, lengths)
            b.assign(left, x.without(left, links))
            # A longest way begins where it could not have begun earlier: at an odd place, or one that bars the way.
            starts = b.variable(x.without(places, through), 0, places.hi)
            has_bars = b.hold(x.ne(starts, 0))

            def note_if_odd(place: Expr) -> None:
                is_odd = x.size(look_up(self._touching(kind), place) & links) % 2
                b.branch(x.ne(is_odd, 0), lambda: b.assign(starts, starts | x.bit(place)))

            def try_all() -> None:
                with b.once() as trying:

                    def try_from(start: Expr) -> None:
                        b.leave(trying, x.le(total, best))
                        self._try_ways(kind, start, links, through, lengths, best, total)

                    b.members(starts, try_from)

            b.members(places, note_if_odd)
            is_one_way = x.and_(x.not_(has_bars), x.le(x.size(starts), 2))  # as Euler showed
            b.branch(is_one_way, lambda: b.assign(best, x.greatest(best, total)), try_all)
        return best

    def _length(self, term: t.LongestPath, link: Expr) -> Expr:
        with self.scope.binding([(term.local, link)]):
            length = self.b.hold(self.b.limited(self.scope.scalar(term.key)))
        hint = "Write `max(0, ...)` round the length."
        self.b.fail_if(x.lt(length, 0), "bad-value", lambda found: f"a link cannot be {found} long", hint, [length])
        return length

    def _stretch(self, kind: Kind, left: Expr, through: Expr, lengths: Area) -> tuple[Var, Var, Var]:
        """The links that hang together with the first that is left, their places, and their total length."""
        b, look_up, ends = self.b, self.containers.look_up, self._ends(kind)
        assert kind.ends
        waiting = b.variable(x.bit(x.within(x.end_member(left, "lowest"), 0, len(kind.items) - 1)), 0, left.hi)
        links, places = b.variable(0, 0, left.hi), b.variable(0, 0, _all_of(kind.ends.type.kind))
        total = b.variable(0, 0, _LONGEST)
        with b.loop(ir.Loop("ever"), len(kind.items) + 1) as loop:
            b.leave(loop, x.eq(waiting, 0))
            link = b.hold(x.within(x.end_member(waiting, "lowest"), 0, len(kind.items) - 1))
            b.assign(links, links | x.bit(link))
            b.assign(total, total + x.load(lengths, link, 0, b.largest))
            place = Var(0, places.hi.bit_length() - 1, changes=False)
            with b.loop(ir.Loop("bits", place, (x.without(look_up(ends, link), places) & through,)), 2):
                b.assign(waiting, waiting | look_up(self._touching(kind), place) & left)
            b.assign(places, places | look_up(ends, link))
            b.assign(waiting, x.without(waiting, links))
        return links, places, total

    def _try_ways(
        self, kind: Kind, start: Expr, links: Expr, through: Expr, lengths: Area, best: Var, total: Expr
    ) -> None:
        """Depth first. `taken` has the links of the way so far."""
        b, look_up, last = self.b, self.containers.look_up, len(kind.items) - 1
        sums = self._table(kind, "sums", lambda ends, _: list(map(sum, ends)))
        b.emit(ir.Clear(taken := self.containers.area(last + 2), 0))
        assert kind.ends
        at = b.variable(start, 0, len(kind.ends.type.kind.items) - 1)
        depth, length = b.variable(0, 0, last + 1), b.variable(0, 0, _LONGEST)
        unused, tried = b.variable(links, 0, links.hi), b.variable(-1, -1, last)

        def cross(link: Expr) -> Expr:
            b.assign(at, x.within(look_up(sums, link) - at, 0, at.hi))
            return x.load(lengths, link, 0, b.largest)

        def go_on() -> None:
            link = x.within(following, 0, last)
            b.store(taken, depth, link)
            b.assign(depth, depth + 1)
            b.assign(unused, x.without(unused, x.bit(link)))
            b.assign(length, length + cross(link))
            b.assign(tried, -1)
            b.assign(best, x.greatest(best, length))
            b.leave(loop, x.le(total, best))

        def go_back() -> None:
            b.leave(loop, x.eq(depth, 0))
            b.assign(depth, depth - 1)
            link = b.hold(x.load(taken, depth, 0, last))
            b.assign(unused, unused | x.bit(link))
            b.assign(length, length - cross(link))
            b.assign(tried, link)

        with b.loop(ir.Loop("ever"), None) as loop:
            untried = x.end_member(x.above(look_up(self._touching(kind), at) & unused, tried), "lowest")
            following = b.hold(x.choose(x.or_(x.eq(depth, 0), x.has(through, at)), untried, -1))
            b.branch(x.le(0, following), go_on, go_back)
