"""Loop fusion: lowers collections without building them.

A comprehension becomes a loop in its consumer, and a filter on a set becomes bit operations.
"""

from itertools import takewhile
from typing import NamedTuple

from ..._model import terms as t
from ..._model.terms import Local, Term
from ..._model.types import ListType, SetType
from ..._program import expr as x
from ..._program.builder import Body, Found
from ..._program.evaluate import members
from ..._program.expr import Expr
from ..._program.values import Bag, List, Range, Value
from .bitboard.vectorizer import Vectorizer
from .boards import Boards, is_ray
from .constants import ConstantFolder
from .containers import LValue
from .masks import Masks
from .scope import Environment
from .set_forms import SetForms

_LONGEST_UNROLLED = 6
_MOST_COPIES_OF_A_BODY = 12


class PartialFilter(NamedTuple):
    """A partly evaluated filter on the set `among`. `bits` are the items that may pass it.

    Those in `sure` do pass. The others must still be tested with the conditions in `rest`.
    """

    among: Expr
    bits: Expr
    sure: Expr
    rest: list[Term]


class Fusion:
    def __init__(self, scope: Environment, constants: ConstantFolder, boards: Boards) -> None:
        self.scope = scope
        self.b = scope.b
        self.containers = scope.containers
        self.masks = Masks(scope, constants, self.source_bits)
        self.boards = boards
        self.vectorizer = Vectorizer(constants)
        self._set_forms = SetForms()
        self._copies_of_body = 1

    def each(self, term: Term, body: Body, unroll: bool = True) -> None:
        """Writes the body for each entry. Nothing that the term reads may change meanwhile."""
        self.b.count_size()
        outer = self.scope.bound

        def visit(entry: Expr) -> None:
            with self.scope.only(outer):
                body(entry)

        is_set = isinstance(term.type, SetType)
        if isinstance(term, t.Each) and (term.dynamic or not is_set):
            self._each_of_comprehension(term, visit, unroll)
        elif is_set:
            self.each_member(self.scope.scalar(term), visit, unroll)
        elif is_ray(term):
            self.boards.each_on_ray(term, visit)
        elif inner := self.scope.body_of(term):
            with self.scope.entering(term):
                self.each(inner, visit, unroll)
        elif isinstance(term, t.Convert) and isinstance(term.type, ListType):
            self.each(term.inner, visit, unroll)
        else:
            self.containers.walk(self.scope.value(term), term.type, visit)

    def each_member(self, bits: Expr, body: Body, unroll: bool) -> None:
        count = bits.lo.bit_count()
        is_short = count <= min(_LONGEST_UNROLLED, _MOST_COPIES_OF_A_BODY // self._copies_of_body)
        if not (unroll and bits.is_const and is_short):
            self.b.members(bits, body)
            return
        outer = self._copies_of_body
        self._copies_of_body = self._copies_of_body * max(count, 1)
        try:
            for item in members(bits.lo):
                body(x.const(item))
        finally:
            self._copies_of_body = outer

    def filter_by_masks(self, bits: Expr, local: Local, conditions: list[Term]) -> PartialFilter:
        """Evaluates as many of the conditions as it can for all the items at once, with masks or bitboards."""
        parts = self.masks.parts(conditions)
        bits, rest = self.masks.narrowed(bits, local, parts)
        is_unrolled = bits.is_const and bits.lo.bit_count() <= _LONGEST_UNROLLED
        can_vectorize = not is_unrolled and self.vectorizer.can_vectorize(local.type.item_kind)
        if can_vectorize and (asked := list(takewhile(_is_not_speculative, rest))):
            given = [part for part in parts if part not in rest]
            found = self.vectorizer.filter(
                local.type.kind,
                bits,
                lambda item: self.meets(item, local, given),
                lambda item: self.meets(item, local, asked),
            )
            if found and found.undecided.is_const:
                return PartialFilter(bits, found.sure, x.ZERO, rest[len(asked) :])
            if found:
                return PartialFilter(bits, found.sure | found.undecided, found.sure if asked == rest else x.ZERO, rest)
        return PartialFilter(bits, bits, x.ZERO, rest)

    def meets(self, item: Expr, local: Local, conditions: list[Term], sure: Expr = x.ZERO) -> Expr:
        """Whether the item meets the conditions. They are not tested if it is in the set `sure`."""
        with self.scope.binding([(local, item)]):
            if sure.is_const:
                return self.scope.all_of(conditions)
            result = self.b.variable(x.has(sure, item), 0, 1)
            self.b.branch(x.not_(result), lambda: self.b.assign(result, self.scope.all_of(conditions)))
            return result

    def each_candidate(self, partial_filter: PartialFilter, body: Body, unroll: bool) -> None:
        if partial_filter.bits is partial_filter.among:
            self.each_member(partial_filter.bits, body, unroll)
        else:
            self.b.members(partial_filter.bits, body, partial_filter.among)

    def _each_of_comprehension(self, term: t.Each, body: Body, unroll: bool) -> None:
        rest = t.conjuncts(term.condition)
        sure = x.ZERO

        def keep() -> None:
            if term.flattens:
                self.each(term.element, body, unroll)
            else:
                body(self.scope.held(term.element))

        def visit(entry: Expr) -> None:
            with self.scope.binding([(term.local, entry)]):
                self.b.branch(self.meets(entry, term.local, rest, sure), keep)

        if isinstance(term.source.type, SetType):
            partial_filter = self.filter_by_masks(self.scope.scalar(term.source), term.local, rest)
            rest = partial_filter.rest
            sure = partial_filter.sure
            self.each_candidate(partial_filter, visit, unroll)
        else:
            self.each(term.source, visit, unroll)

    def materialized(self, term: t.Each | t.ListOf | t.Convert | t.Join) -> Value:
        """Builds the term's collection in memory."""
        if isinstance(term.type, SetType):
            return self.bits(term.inner if isinstance(term, t.Convert) else term)
        if table := self._table_of([term], x.ZERO):
            return table

        def producer(body: Body) -> None:
            if isinstance(term, t.Each):
                self._each_of_comprehension(term, body, unroll=False)
                return
            for child in term.children:
                if isinstance(term, t.ListOf):
                    body(self.scope.held(child))
                else:
                    self.each(child, body, unroll=False)

        return self.containers.gather(term.type, producer)

    def chosen(self, term: t.Choose) -> Value:
        """Builds one of two bags or lists."""
        test = self.scope.scalar(term.test)
        if table := self._table_of([term.otherwise, term.then], test):
            return table

        def producer(body: Body) -> None:
            self.b.branch(test, lambda: self.each(term.then, body), lambda: self.each(term.otherwise, body))

        return self.containers.gather(term.type, producer)

    def _table_of(self, terms: list[Term], which: Expr) -> List | None:
        """One of some lists, read from a table. None unless each is written out, with only constants in it."""
        rows = [[arg.value for arg in term.children if isinstance(arg, t.Const)] for term in terms]
        for term, row in zip(terms, rows, strict=True):
            if not (isinstance(term, t.ListOf) and isinstance(term.type, ListType) and 0 < len(row) == len(term.args)):
                return None
        entries = [entry for row in rows for entry in row]
        longest = max(map(len, rows))
        is_too_big = longest > self.b.limits["list_length"] or max(map(abs, entries)) > self.b.largest
        if is_too_big or self.b.purpose == "vectorize":
            return None
        table = self.containers.table(
            [cell for row in rows for cell in [len(row), *row, *row[:1] * (longest - len(row))]]
        )
        return List(table, self.b.hold(which * (longest + 1)), longest, min(entries), max(entries))

    def without(self, term: t.Without) -> Value:
        if isinstance(term.type, SetType):
            return x.without(self.bits(term.left), self.bits(term.right))
        rest = self.containers.gather(term.type, lambda body: self.each(term.left, body, unroll=False))
        lvalue = LValue(term.type, "", rest, lambda _: None)

        def drop(entry: Expr) -> None:
            there = x.ne(rest.amount(entry), 0) if isinstance(rest, Bag) else x.ONE
            self.b.branch(there, lambda: self.containers.take(lvalue, entry, x.ONE, checked=False))

        self.each(term.right, drop, unroll=False)
        return rest

    def bits(self, term: Term) -> Expr:
        """The bit set of the items in any collection."""
        if as_a_set := self._set_forms.of(term):
            return self.scope.scalar(as_a_set)
        if kept := t.as_filter(term):
            return self.filtered(self.source_bits(kept.source), kept.local, t.conjuncts(kept.condition))
        if isinstance(term, t.ListOf | t.Join):
            result = x.ZERO
            for child in term.children:
                result |= x.bit(self.scope.scalar(child)) if isinstance(term, t.ListOf) else self.source_bits(child)
                result = self.b.shallow(result)
            return result
        if isinstance(term, t.Each):
            return self._vectorized_image(term) or self.containers.gather_bits(
                term.type, lambda body: self._each_of_comprehension(term, body, unroll=True)
            )
        if is_ray(term) and self.vectorizer.can_vectorize(kind := term.type.kind):
            ray = self.boards.ray_as_a_set(kind, *map(self.scope.scalar, term.args))
            return self.b.variable(ray, 0, (1 << len(kind.items)) - 1)
        return self.containers.bits_of(self.scope.value(term), term.type)

    def _vectorized_image(self, term: t.Each) -> Expr | None:
        """Vectorizes a comprehension from places to places, such as all the neighbours of a set."""
        kind = term.type.kind
        if not (term.source.type == SetType(kind.type) and self.vectorizer.can_vectorize(kind)):
            return None

        def reach(item: Expr) -> Expr:
            bits = self.b.variable(0, 0, (1 << len(kind.items)) - 1)
            with self.scope.binding([(term.local, item)]):
                self.b.branch(self.scope.scalar(term.condition), lambda: self.b.assign(bits, of_element()))
            return bits

        def of_element() -> Expr:
            return self.source_bits(term.element) if term.flattens else x.bit(self.scope.scalar(term.element))

        with self.b.into([]) as code:
            found = self.vectorizer.image(kind, self.scope.scalar(term.source), reach)
        self.b.code += code if found else []
        return found

    def source_bits(self, term: Term) -> Expr:
        return self.scope.scalar(term) if isinstance(term.type, SetType) else self.bits(term)

    def filtered(self, bits: Expr, local: Local, conditions: list[Term]) -> Expr:
        among, bits, sure, rest = self.filter_by_masks(bits, local, conditions)
        if not rest:
            return bits
        result = self.b.variable(sure, 0, (1 << among.hi.bit_length()) - 1)

        def consider(item: Expr) -> None:
            self.b.branch(self.meets(item, local, rest), lambda: self.b.assign(result, result | x.bit(item)))

        self.b.members(x.without(bits, sure), consider, among)
        return result

    def is_in(self, term: t.In) -> Expr:
        entry = self.scope.held(term.left)
        if not term.left.type.optional or entry.lo >= 0:
            return self.contains(entry, term.right)
        result = self.b.variable(0, 0, 1)
        item = x.within(entry, 0, max(entry.hi, 0))
        self.b.branch(x.le(0, entry), lambda: self.b.assign(result, self.contains(item, term.right)))
        return result

    def contains(self, entry: Expr, term: Term) -> Expr:
        if (kept := t.as_filter(term)) and term.dynamic:
            there = self.contains(entry, kept.source)
            with self.scope.binding([(kept.local, entry)]):
                return self.scope.short_circuit(there, kept.condition, is_or=False)
        if isinstance(term, t.ListOf) and len(term.args) <= _LONGEST_UNROLLED:
            result = x.ZERO
            for arg in term.args:
                result = x.or_(result, x.eq(entry, self.scope.scalar(arg)))
            return result
        if isinstance(term, t.Each) and not isinstance(term.type, SetType) or isinstance(term.type, ListType):

            def look(found: Found) -> None:
                self.each(term, lambda other: found(x.eq(other, entry), x.ONE))

            return self.b.search(look, 0, 1)
        things = self.scope.value(term)
        if isinstance(things, Range):
            return x.and_(x.le(things.first, entry), x.le(entry, things.last))
        if isinstance(things, Bag):
            return x.ne(things.amount(entry), 0)
        assert isinstance(things, Expr)
        return x.has(things, entry)

    def listed(self, term: Term) -> List:
        """A new list of the entries of any collection. The caller may change it."""
        return self.containers.gather_list(lambda body: self.each(term, body, unroll=False))


def _is_not_speculative(condition: Term) -> bool:
    return not any(isinstance(term, t.Would) for term in t.walk(condition))
