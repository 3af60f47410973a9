"""Lowers the built-ins that search a graph: `group` (flood fill), `distance` (breadth first) and `longest_path`."""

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
from .constants import ConstantFolder

_LONGEST = 1 << 60
_MOST_CACHED_GROUPS = 32


class _Graph(NamedTuple):
    """`neighbours` gives a place's neighbours.

    A path goes on only from places that are `open`. `given` is the argument.
    """

    neighbours: Callable[[Expr], Expr]
    open: Expr
    given: Expr


class _BreadthFirstSearch(NamedTuple):
    """The variables of a breadth-first search that can be resumed. `steps` has the distances behind the frontier."""

    source: Var
    given: Var
    last_goal: Var
    frontier: Var
    unreached: Var
    depth: Var
    steps: Area


def _all_of(kind: Kind) -> int:
    return (1 << len(kind.items)) - 1


class GraphSearches:
    def __init__(self, constants: ConstantFolder) -> None:
        self.constants = constants
        self.scope = constants.scope
        self.b = constants.b
        self.containers = constants.containers

    def _graph(self, kind: Kind, along: Term | None) -> _Graph:
        b = self.b
        look_up = self.containers.look_up
        everything = x.const(_all_of(kind))
        given = self.scope.held(along) if along else everything
        if not along or along.type.kind is kind:
            neighbours = self.constants.field_table(kind.fields["neighbours"])
            return _Graph(lambda place: look_up(neighbours, place), given, given)
        links = along.type.kind

        def near(place: Expr) -> Expr:
            ends = b.variable(0, 0, everything.hi)
            link = Var(0, len(links.items) - 1, changes=False)
            with b.loop(ir.Loop("bits", link, (look_up(self._touching(links), place) & given,)), 2):
                b.assign(ends, ends | look_up(self._ends(links), link))
            return ends

        return _Graph(near, everything, given)

    def _table(self, links: Kind, name: str, values: Callable[[list[tuple[int, ...]], Kind], list[int]]) -> Area:
        if (table := self.constants.tables.get((links, name))) is None:
            assert links.ends
            table = self.containers.table(values(links.ends.groups, links.ends.type.kind))
            self.constants.tables[links, name] = table
        return table

    def _ends(self, links: Kind) -> Area:
        return self._table(links, "ends", lambda ends, _: [sum(1 << end for end in pair) for pair in ends])

    def _touching(self, links: Kind) -> Area:
        """A table of the links at each place."""

        def values(ends: list[tuple[int, ...]], places: Kind) -> list[int]:
            found = [0] * len(places.items)
            for link, pair in enumerate(ends):
                for end in pair:
                    found[end] |= 1 << link
            return found

        return self._table(links, "touching", values)

    def _advance(self, frontier: Var, unreached: Var, graph: _Graph, passing: Expr, visit: Body | None = None) -> None:
        """Advances the frontier by one step, from those of its places that are in `passing`."""
        b = self.b
        near = b.variable(0, 0, frontier.hi)
        place = Var(0, frontier.hi.bit_length() - 1, changes=False)
        # Each place is in one frontier, so all the rounds together take one iteration for each place.
        with b.loop(ir.Loop("bits", place, (frontier,)), 1):
            if visit:
                visit(place)
            b.branch(x.has(passing, place), lambda: b.assign(near, near | graph.neighbours(place)))
        b.assign(frontier, near & unreached)
        b.assign(unreached, x.without(unreached, frontier))

    def group(self, place: Term, along: Term) -> Value:
        b = self.b
        kind = place.type.kind
        start = self.scope.held(place)
        graph = self._graph(kind, along)
        everything = _all_of(kind)
        if along.type.kind is kind and is_regular(kind):
            is_often = b.trips_per_preamble > _MOST_CACHED_GROUPS
            return (self._cached_flood_fill if is_often else self._flood_fill)(kind, start, graph.open)
        frontier = b.variable(x.bit(start) & graph.open, 0, everything)
        unreached = b.variable(x.without(graph.open, frontier), 0, everything)
        with b.loop(ir.Loop("ever"), len(kind.items) + 1) as loop:
            b.leave(loop, x.eq(frontier, 0))
            self._advance(frontier, unreached, graph, x.const(everything))
        return b.hold(x.without(graph.open, unreached))

    def _cached_flood_fill(self, kind: Kind, start: Expr, open_: Expr) -> Expr:
        """A flood fill with a cache, which lasts for one expression, as long as the open places stay the same."""
        b = self.b
        everything = _all_of(kind)
        with b.into(b.code if b.preamble is None else b.preamble):
            among, covered, count = (b.variable(0, 0, most) for most in (everything, everything, _MOST_CACHED_GROUPS))
            b.emit(ir.Clear(groups := self.containers.area(_MOST_CACHED_GROUPS, x.words_for(everything)), 0))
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
            b.store(groups, x.within(count, 0, _MOST_CACHED_GROUPS - 1), result)
            b.assign(covered, covered | result)
            b.assign(count, count + 1)

        def find() -> None:
            b.assign(result, self._flood_fill(kind, start, open_))
            b.branch(x.and_(x.lt(count, _MOST_CACHED_GROUPS), x.has(open_, start)), keep)

        b.branch(x.ne(among, open_), forget)
        b.branch(x.has(covered, start), lambda: b.assign(result, b.search(look, 0, open_.hi)), find)
        return b.hold(result)

    def _flood_fill(self, kind: Kind, start: Expr, open_: Expr) -> Expr:
        """A flood fill by shifts: the whole group steps in every direction at once, until it stops growing."""
        b = self.b
        everything = _all_of(kind)
        targets: dict[int, int] = {}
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
        b = self.b
        kind = one.type.kind
        start = self.scope.held(one)
        goal = self.scope.held(other)
        graph = self._graph(kind, along)
        present = self.constants.in_play(kind)
        count = present.bit_count()
        search = self._new_search(kind, graph)
        # Either end can be the source, so the search starts from the one that the last call had too.
        is_known = x.or_(x.eq(goal, search.source), x.eq(goal, search.last_goal))
        are_in_play = x.and_(x.has(x.const(present), start), x.has(x.const(present), goal))
        is_turned = b.hold(x.and_(x.and_(x.ne(start, search.source), is_known), are_in_play))
        source, target = b.hold(x.choose(is_turned, goal, start)), b.hold(x.choose(is_turned, start, goal))
        b.assign(search.last_goal, target)

        def begin() -> None:
            b.assign(search.source, source)
            b.assign(search.given, graph.given)
            b.assign(search.frontier, x.bit(source))
            b.assign(search.unreached, x.without(x.const(_all_of(kind)), search.frontier))
            b.assign(search.depth, 0)

        def look(found: Found) -> None:
            found(x.and_(x.ne(start, goal), x.not_(x.has(graph.open, goal))), x.const(count))
            is_behind = x.not_(x.or_(x.has(search.unreached, target), x.has(search.frontier, target)))
            found(is_behind, x.load(search.steps, target, 0, count))
            with b.loop(ir.Loop("ever"), count + 2):
                found(x.has(search.frontier, target), x.within(search.depth, 0, count))
                found(x.eq(search.frontier, 0), x.const(count))
                passing = graph.open if graph.open.is_const and not along else b.hold(graph.open | x.bit(source))
                self._advance(search.frontier, search.unreached, graph, passing, record_steps)
                b.assign(search.depth, search.depth + 1)

        def record_steps(place: Expr) -> None:
            b.store(search.steps, place, search.depth)

        b.branch(x.or_(x.ne(source, search.source), x.ne(search.given, graph.given)), begin)
        return b.search(look, count, count)

    def _new_search(self, kind: Kind, graph: _Graph) -> _BreadthFirstSearch:
        """Declares the search in the preamble, so that it lasts from one iteration of a loop to the next."""
        b = self.b
        count = len(kind.items)
        with b.into(b.code if b.preamble is None else b.preamble):
            source, last_goal = (b.variable(-1, -1, count - 1) for _ in range(2))
            frontier, unreached = (b.variable(0, 0, _all_of(kind)) for _ in range(2))
            given = b.variable(0, 0, graph.given.hi)
            depth = b.variable(0, 0, count + 1)
            b.emit(ir.Clear(steps := self.containers.area(count), 0))
        return _BreadthFirstSearch(
            source, given=given, last_goal=last_goal, frontier=frontier, unreached=unreached, depth=depth, steps=steps
        )

    def longest_path(self, term: t.LongestPath) -> Value:
        """The longest path, found for each connected component in turn."""
        b = self.b
        kind = term.local.type.kind
        look_up = self.containers.look_up
        assert kind.ends
        real = sum(1 << link for link, ends in enumerate(kind.ends.groups) if ends)
        left = b.variable(self.scope.scalar(term.source) & x.const(real), 0, _all_of(kind))
        through = self.scope.held(term.through)
        best = b.variable(0, 0, _LONGEST)
        b.emit(ir.Clear(lengths := self.containers.area(len(kind.items)), 0))
        b.members(left, lambda link: b.store(lengths, link, self._length(term, link)))
        with b.loop(ir.Loop("ever"), None) as loop:
            b.leave(loop, x.eq(left, 0))
            links, places, total = self._component(kind, left, through, lengths)
            b.assign(left, x.without(left, links))
            # A longest path begins at a place of odd degree, or at one that it may not pass through.
            starts = b.variable(x.without(places, through), 0, places.hi)
            has_bars = b.hold(x.ne(starts, 0))

            def add_if_odd(place: Expr) -> None:
                is_odd = x.size(look_up(self._touching(kind), place) & links) % 2
                b.branch(x.ne(is_odd, 0), lambda: b.assign(starts, starts | x.bit(place)))

            def try_all() -> None:
                with b.once() as trying:

                    def try_from(start: Expr) -> None:
                        b.leave(trying, x.le(total, best))
                        self._search_paths(
                            kind, start, links=links, through=through, lengths=lengths, best=best, total=total
                        )

                    b.members(starts, try_from)

            b.members(places, add_if_odd)
            is_eulerian = x.and_(x.not_(has_bars), x.le(x.size(starts), 2))  # one path can use every link
            b.branch(is_eulerian, lambda: b.assign(best, x.greatest(best, total)), try_all)
        return best

    def _length(self, term: t.LongestPath, link: Expr) -> Expr:
        with self.scope.binding([(term.local, link)]):
            length = self.b.hold(self.b.limited(self.scope.scalar(term.key)))
        hint = "Write `max(0, ...)` round the length."
        self.b.fail_if(x.lt(length, 0), "bad-value", lambda found: f"a link cannot be {found} long", hint, [length])
        return length

    def _component(self, kind: Kind, left: Expr, through: Expr, lengths: Area) -> tuple[Var, Var, Var]:
        """The connected component of the first link that is left: its links, its places and its total length."""
        b = self.b
        look_up = self.containers.look_up
        ends = self._ends(kind)
        assert kind.ends
        waiting = b.variable(x.bit(x.within(x.end_member(left, "lowest"), 0, len(kind.items) - 1)), 0, left.hi)
        links = b.variable(0, 0, left.hi)
        places = b.variable(0, 0, _all_of(kind.ends.type.kind))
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

    def _search_paths(
        self, kind: Kind, start: Expr, *, links: Expr, through: Expr, lengths: Area, best: Var, total: Expr
    ) -> None:
        """A depth-first search with backtracking. `taken` is the stack of the links on the path so far."""
        b = self.b
        look_up = self.containers.look_up
        last = len(kind.items) - 1
        end_sums = self._table(kind, "sums", lambda ends, _: list(map(sum, ends)))
        b.emit(ir.Clear(taken := self.containers.area(last + 2), 0))
        assert kind.ends
        at = b.variable(start, 0, len(kind.ends.type.kind.items) - 1)
        depth = b.variable(0, 0, last + 1)
        length = b.variable(0, 0, _LONGEST)
        unused = b.variable(links, 0, links.hi)
        tried = b.variable(-1, -1, last)

        def cross(link: Expr) -> Expr:
            b.assign(at, x.within(look_up(end_sums, link) - at, 0, at.hi))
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
