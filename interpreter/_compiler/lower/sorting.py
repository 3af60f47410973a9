"""Lowers the built-ins that depend on order: `first`, `last`, `next`, `position`, `sorted`, `best` and others."""

from collections.abc import Callable

from ..._model import terms as t
from ..._model.terms import Term
from ..._model.types import NO_ITEM, BagType, ListType, SetType, TupleType
from ..._program import expr as x
from ..._program.evaluate import members
from ..._program.expr import Expr
from ..._program.values import List, Ranking, Value
from .boards import is_ray
from .constants import ConstantFolder
from .fusion import Fusion

_LARGEST_KEY = 1 << 62


class Sorting:
    def __init__(self, fusion: Fusion, constants: ConstantFolder) -> None:
        self.fusion = fusion
        self.constants = constants
        self.scope = fusion.scope
        self.b = fusion.b
        self.containers = fusion.containers

    def end(self, term: t.BuiltIn) -> Value:
        """`first` or `last`."""
        things = term.args[0]
        is_first = term.name == "first"
        if len(term.args) == 2:
            number = self.scope.held(term.args[1])
            entries = self.fusion.listed(things)
            self.b.store(entries.area, 0, x.least(entries.length, x.greatest(number, x.ZERO)))
            return entries
        if isinstance(things.type, SetType | BagType):
            return x.end_member(self.b.hold(self.fusion.source_bits(things)), "lowest" if is_first else "highest")
        lo, hi = self.containers.layout.bounds(term.type)
        if is_first and (nearest := self._first_on_a_ray(things)):
            return self.b.variable(nearest, lo, hi)
        result = self.b.variable(max(lo, NO_ITEM), lo, hi)
        found = self.b.variable(0, 0, 1)

        def take(entry: Expr) -> None:
            self.b.assign(result, self.b.limited(entry))
            self.b.assign(found, 1)
            if is_first:
                self.b.leave(rest)

        with self.b.once() as rest:
            self.fusion.each(things, take)
        self._refuse_nothing(x.not_(found), term, things)
        return result

    def _first_on_a_ray(self, things: Term) -> Expr | None:
        """The nearest place on a ray that passes a filter. None unless the filter can be evaluated as a mask."""
        kept = t.as_filter(things)
        fusion = self.fusion
        if not (kept and is_ray(ray := kept.source) and fusion.vectorizer.can_vectorize(kind := ray.type.kind)):
            return None
        with self.b.into([]) as code:
            start, direction = map(self.scope.held, ray.args)
            places = fusion.boards.ray_as_a_set(kind, start, direction)
            filtered = fusion.filter_by_masks(places, kept.local, t.conjuncts(kept.condition))
        if filtered.rest:
            return None
        self.b.code += code
        return fusion.boards.nearest(filtered.bits, direction)

    def _refuse_nothing(self, nothing: Expr, term: t.BuiltIn | t.Ranked, things: Term) -> None:
        """Checks that the collection is not empty, unless the result is an item and so can be `none`."""
        if not term.type.optional:
            message = f"`{things.span.text}` is empty, so it has no `{term.name}`"
            self.b.fail_if(nothing, "not-there", message, "Check first, with `any(...)`.")

    def reversed(self, term: Term) -> Value:
        things = self.fusion.listed(term)
        return self._reordered(things, lambda at: things.length - at + 1)

    def _reordered(self, things: List, position: Callable[[Expr], Expr]) -> List:
        result = self.containers.new_list(things.capacity, things.lo, things.hi)
        self.b.store(result.area, 0, things.length)
        self.b.count(1, things.length, lambda at: self.b.store(result.area, at, things.entry(position(at))))
        return result

    def starting_with(self, first: Term, among: Term) -> Value:
        entry = self.scope.held(first)
        things = self.fusion.listed(among)
        start = self.containers.position_in(things, entry)
        message = f"`{first.span.text}` is not in `{among.span.text}`"
        self.b.fail_if(x.eq(start, 0), "not-there", message, "Check first, with `in`.")
        return self._reordered(things, lambda at: (start + at - 2) % x.greatest(things.length, x.ONE) + 1)

    def position(self, thing: Term, among: Term | None = None) -> Value:
        entry = self.scope.held(thing)
        if among is None:
            return entry + 1
        things = self.scope.value(among) if isinstance(among.type, ListType) else self.fusion.listed(among)
        assert isinstance(things, List)
        return self.containers.position_in(things, entry)

    def next(self, start: Term, further: Term | None = None) -> Value:
        kind = start.type.kind
        item = self.scope.scalar(start)
        steps = self.b.limited(self.scope.scalar(further)) if further else x.ONE
        in_play = self.constants.in_play(kind)
        present = members(in_play)
        if present and present[-1] == len(present) - 1:
            return (item + steps) % len(present)
        if not present:
            self.b.fail_if(x.ONE, "not-there", f"no {kind.name} is in play", "Change `in_play`.")
        table = self.containers.table
        look_up = self.containers.look_up
        ranks = table([(in_play & (2 << at) - 1).bit_count() - 1 for at in range(len(kind.items))])
        return look_up(table(present or [0]), (look_up(ranks, item) + steps) % max(1, len(present)))

    def descending(self, term: Term) -> Value:
        numbers = self.fusion.listed(term)
        self.containers.sort(numbers, [numbers], falling=True)
        return numbers

    def _key(self, term: t.Ranked, entry: Expr) -> list[Expr]:
        with self.scope.binding([(term.local, entry)]):
            key = self.scope.value(term.key)
        assert isinstance(key, Expr | Ranking)
        return list(key.parts) if isinstance(key, Ranking) else [self.b.hold(key)]

    def sorted(self, term: t.Ranked) -> Value:
        things = self.fusion.listed(term.source)
        keys = [self.containers.new_list(things.capacity, -_LARGEST_KEY, _LARGEST_KEY) for _ in _parts_of_key(term)]

        def work_out(at: Expr) -> None:
            for column, part in zip(keys, self._key(term, self.b.hold(things.entry(at))), strict=True):
                self.b.store(column.area, at, part)

        self.b.count(1, things.length, work_out)
        self.containers.sort(things, keys)
        return things

    def best(self, term: t.Ranked) -> Value:
        b = self.b
        is_sole = term.name == "sole_best"
        lo, hi = self.containers.layout.bounds(term.type)
        result = b.variable(max(lo, NO_ITEM), lo, hi)
        leaders = b.variable(0, 0, 2)
        highest = [b.variable(0, -_LARGEST_KEY, _LARGEST_KEY) for _ in _parts_of_key(term)]

        def consider(entry: Expr) -> None:
            key = term.key
            if not isinstance(key, t.TupleOf):
                weigh(entry, self._key(term, entry))
                return
            # The rest of a key is not evaluated if its first part is behind.
            with self.scope.binding([(term.local, entry)]):
                first = self.scope.held(key.args[0])
                in_reach = x.or_(x.eq(leaders, 0), x.le(highest[0], first))
                b.branch(in_reach, lambda: weigh(entry, [first, *map(self.scope.held, key.args[1:])]))

        def weigh(entry: Expr, parts: list[Expr]) -> None:
            new, old = Ranking(tuple(parts)), Ranking(tuple(highest))

            def lead() -> None:
                b.assign(result, b.limited(entry))
                b.assign(leaders, 1)
                for var, part in zip(highest, parts, strict=True):
                    b.assign(var, part)

            def tie() -> None:
                if is_sole:
                    b.branch(x.not_(self.containers.less(new, old)), lambda: b.assign(leaders, 2))

            b.branch(x.or_(x.eq(leaders, 0), self.containers.less(old, new)), lead, tie)

        self.fusion.each(term.source, consider)
        self._refuse_nothing(x.eq(leaders, 0), term, term.source)
        if is_sole and term.type.optional:
            return x.choose(x.eq(leaders, 2), NO_ITEM, result)
        if is_sole:
            message = f"there is a tie for the best of `{term.source.span.text}`, so it has no `sole_best`"
            b.fail_if(x.eq(leaders, 2), "not-there", message, "Use `best`, which takes the first of equals.")
        return result


def _parts_of_key(term: t.Ranked) -> range:
    return range(len(term.key.type.parts) if isinstance(term.key.type, TupleType) else 1)
