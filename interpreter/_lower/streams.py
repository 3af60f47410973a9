"""Lowers collections without building them: comprehensions become loops, and filters on sets become bit operations."""

from collections.abc import Callable
from dataclasses import replace

from .._check.model import Rules
from .._check.terms import Local, Term, conjuncts
from .._check.types import Type, collection
from .._ir import code as ir
from .._ir import expr as x
from .._ir.evaluate import members
from .._ir.expr import Expr
from .containers import Body, Place
from .expressions import Expressions
from .values import Bag, List, Range, Value

_LONGEST_UNROLLED, _MOST_COPIES_OF_A_BODY = 6, 12
_WIDEST_VALUE_TABLE = 4_096


def is_inlined(term: Term) -> bool:
    return term.op == "let" or term.op == "call" and not term.data.modifiers


class Streams(Expressions):
    def __init__(self, rules: Rules, players: int) -> None:
        super().__init__(rules, players)
        self._copies_of_body = 1

    def each(self, term: Term, body: Body, unroll: bool = True) -> None:
        """Writes the body for each entry. Nothing that the term reads may change meanwhile."""
        self.spend()
        outer = self.bound

        def visit(entry: Expr) -> None:
            inner, self.bound = self.bound, outer
            body(entry)
            self.bound = inner

        op, args = term.op, term.args
        if op in ("each", "flat") and (term.dynamic or term.type.shape != "set"):
            self._each_of_comprehension(term, visit, unroll)
        elif term.type.shape == "set":
            self.each_member(self.scalar(term), visit, unroll)
        elif is_inlined(term):
            with self.entering(term) as inner:
                self.each(inner, visit, unroll)
        elif op == "convert" and term.type.shape == "list":
            self.each(args[0], visit, unroll)
        else:
            self.walk(self.value(term), term.type, visit)

    def each_member(self, bits: Expr, body: Body, unroll: bool) -> None:
        count = bits.lo.bit_count()
        if not (
            unroll and bits.is_const and count <= min(_LONGEST_UNROLLED, _MOST_COPIES_OF_A_BODY // self._copies_of_body)
        ):
            self.members(bits, body)
            return
        outer, self._copies_of_body = self._copies_of_body, self._copies_of_body * max(count, 1)
        for item in members(bits.lo):
            body(x.const(item))
        self._copies_of_body = outer

    def _each_of_comprehension(self, term: Term, body: Body, unroll: bool) -> None:
        source, condition, element = term.args
        rest = conjuncts(condition)

        def keep() -> None:
            if term.op == "flat":
                self.each(element, body, unroll)
            else:
                body(self.held(element))

        def visit(entry: Expr) -> None:
            with self.binding([(term.data, entry)]):
                self.branch(self.all_of(rest), keep)

        if source.type.shape == "set":
            bits, rest = self.narrowed(self.scalar(source), term.data, rest)
            self.each_member(bits, visit, unroll)
        else:
            self.each(source, visit, unroll)

    def _each(self, term: Term) -> Value:
        if term.type.shape == "set":
            return self.bits(term)
        return self.gather(term.type, lambda body: self._each_of_comprehension(term, body, unroll=False))

    _flat = _each

    def _choose(self, term: Term) -> Value:
        if term.type.shape not in ("bag", "list"):
            return super()._choose(term)
        test, then, otherwise = self.scalar(term.args[0]), *term.args[1:]
        return self.gather(
            term.type, lambda body: self.branch(test, lambda: self.each(then, body), lambda: self.each(otherwise, body))
        )

    def _list(self, term: Term) -> Value:
        if term.type.shape == "set":
            return self.bits(term)
        return self.gather(term.type, lambda body: [body(self.held(arg)) for arg in term.args])

    def _convert(self, term: Term) -> Value:
        if term.type.shape == "set":
            return self.bits(term.args[0])
        return self.gather(term.type, lambda body: self.each(term.args[0], body, unroll=False))

    def _join(self, term: Term) -> Value:
        if term.type.shape == "set":
            return self.bits(term)

        def both(body: Body) -> None:
            for arg in term.args:
                self.each(arg, body, unroll=False)

        return self.gather(term.type, both)

    def _without(self, term: Term) -> Value:
        if term.type.shape == "set":
            return x.without(self.bits(term.args[0]), self.bits(term.args[1]))
        rest = self.gather(term.type, lambda body: self.each(term.args[0], body, unroll=False))
        place = Place(term.type, "", rest, lambda _: None)

        def drop(entry: Expr) -> None:
            there = x.ne(rest.amount(entry), 0) if isinstance(rest, Bag) else x.ONE
            self.branch(there, lambda: self.take(place, entry, x.ONE, checked=False))

        self.each(term.args[1], drop, unroll=False)
        return rest

    def bits(self, term: Term) -> Expr:
        """The set of the items in any collection."""
        if term.is_filter:
            return self.filtered(self.source_bits(term.args[0]), term.data, conjuncts(term.args[1]))
        if term.op in ("list", "join"):
            result = x.ZERO
            for arg in term.args:
                result |= x.bit(self.scalar(arg)) if term.op == "list" else self.source_bits(arg)
                result = self.hold(result) if result.depth > 8 else result
            return result
        if term.op in ("each", "flat"):
            return self.gather_bits(term.type, lambda body: self.each(term, body))
        return self.bits_of(self.value(term), term.type)

    def source_bits(self, term: Term) -> Expr:
        return self.scalar(term) if term.type.shape == "set" else self.bits(term)

    def filtered(self, bits: Expr, local: Local, conditions: list[Term]) -> Expr:
        bits, rest = self.narrowed(bits, local, conditions)
        if not rest:
            return bits
        result = self.variable(0, 0, (1 << bits.hi.bit_length()) - 1)

        def consider(item: Expr) -> None:
            with self.binding([(local, item)]):
                self.branch(self.all_of(rest), lambda: self.assign(result, result | x.bit(item)))

        self.members(bits, consider)
        return result

    def narrowed(self, bits: Expr, local: Local, conditions: list[Term]) -> tuple[Expr, list[Term]]:
        """Applies the conditions that can be asked of all the items at once, and gives back the others."""
        rest = []
        for condition in (part for whole in conditions for part in _parts(whole)):
            with self.into([]) as code:
                mask = self.mask(condition, local)
            if mask is None or any(isinstance(statement, ir.Fail) for statement in ir.walk(code)):
                rest.append(condition)
            else:
                self.code += code
                bits &= mask
                bits = self.hold(bits) if bits.depth > 8 else bits
        return bits, rest

    def mask(self, term: Term, local: Local) -> Expr | None:
        """The set of the items for which the condition holds, if that takes no loop."""
        everything = x.const((1 << len(local.type.kind.items)) - 1)
        if local not in term.free:
            return x.choose(self.scalar(term), everything, 0)
        if not term.dynamic and all(getattr(self.bound[other], "op", "") == "const" for other in term.free - {local}):
            table = self.table_of(term, local)
            return x.const(sum(on << item for item, on in enumerate(table.values))) if table and table.values else None
        if term.op in ("and", "or", "not"):
            parts = [part for arg in term.args if (part := self.mask(arg, local))]
            if len(parts) < len(term.args):
                return None
            parts = [self.hold(part) if part.depth > 8 else part for part in parts]
            return (
                x.without(everything, parts[0])
                if term.op == "not"
                else parts[0] & parts[1]
                if term.op == "and"
                else parts[0] | parts[1]
            )
        if term.op == "call" and not term.data.modifiers:
            return self._mask_of_call(term, local)
        if term.op == "in" and _is(term.args[0], local) and local not in term.args[1].free:
            return self.source_bits(term.args[1])
        if term.op in ("eq", "ne") and term.args[0].type.is_scalar:
            for subject, other in (term.args, term.args[::-1]):
                if local not in other.free and (having := self._having(subject, local)):
                    found = having(self.held(other))
                    return found if term.op == "eq" else x.without(everything, found)
        having = self._having(term, local)
        return having(x.ONE) if having else None

    def _mask_of_call(self, term: Term, local: Local) -> Expr | None:
        pairs = list(zip(term.data.params, term.args, strict=True))
        passed = [(param, arg) for param, arg in pairs if local in arg.free]
        if len(passed) != 1 or not _is(passed[0][1], local):
            return None
        with self.binding([(param, self.shared(arg)) for param, arg in pairs if local not in arg.free]):
            return self.mask(term.data.body, passed[0][0])

    def _having(self, subject: Term, local: Local) -> Callable[[Expr], Expr] | None:
        """For the item itself or one of its fields: a way to get the items for which it has a given value."""
        subject = subject.args[0] if subject.op == "same" else subject
        if _is(subject, local):
            return lambda value: x.choose(x.lt(value, 0), 0, x.bit(x.greatest(value, x.ZERO)))
        if subject.op not in ("state", "field") or not subject.args or not _is(subject.args[0], local):
            return None
        if subject.op == "state":
            index, everything = self.layout.slots[subject.data].by_value, (1 << len(local.type.kind.items)) - 1
            return (lambda value: x.load(index, value + 1, 0, everything)) if index else None
        values = self.field_table(subject.data).values or ()
        lo, hi = min(values) - 1, max(values) + 1
        if hi - lo > _WIDEST_VALUE_TABLE:
            return None
        if (table := self.tables.get(key := (subject.data, "by value"))) is None:
            sets = [0] * (hi - lo + 1)
            for item, value in enumerate(values):
                sets[value - lo] |= 1 << item
            table = self.tables[key] = self.table(sets)
        return lambda value: self.look_up(table, x.least(x.greatest(value, x.const(lo)), x.const(hi)) - lo)

    def _in(self, term: Term) -> Value:
        entry, things = self.held(term.args[0]), term.args[1]
        if not term.args[0].type.optional or entry.lo >= 0:
            return self.contains(entry, things)
        result = self.variable(0, 0, 1)
        item = x.within(entry, 0, max(entry.hi, 0))
        self.branch(x.le(0, entry), lambda: self.assign(result, self.contains(item, things)))
        return result

    def contains(self, entry: Expr, term: Term) -> Expr:
        if term.is_filter and term.dynamic:
            there = self.contains(entry, term.args[0])
            with self.binding([(term.data, entry)]):
                return self.unless_settled(there, term.args[1], settles=False)
        if term.op == "list" and len(term.args) <= _LONGEST_UNROLLED:
            result = x.ZERO
            for arg in term.args:
                result = x.or_(result, x.eq(entry, self.scalar(arg)))
            return result
        if term.op in ("each", "flat") and term.type.shape != "set" or term.type.shape == "list":
            return self.search(lambda found: self.each(term, lambda other: found(x.eq(other, entry), x.ONE)), 0, 1)
        things = self.value(term)
        if isinstance(things, Range):
            return x.and_(x.le(things.first, entry), x.le(entry, things.last))
        if isinstance(things, Bag):
            return x.ne(things.amount(entry), 0)
        assert isinstance(things, Expr)
        return x.has(things, entry)

    def listed(self, term: Term) -> List:
        """A list of its own, free to change, of the entries of any collection."""
        return self.gather_list(list_type(term.type), lambda body: self.each(term, body, unroll=False))


def _parts(condition: Term) -> list[Term]:
    """A call of a function that is `a and b` is split into two calls, since one half may be asked of all at once."""
    if condition.op != "call" or condition.data.modifiers or condition.data.body.op != "and":
        return [condition]
    halves = (replace(condition.data, body=half) for half in conjuncts(condition.data.body))
    return [Term("call", condition.type, condition.span, condition.args, half) for half in halves]


def list_type(type_: Type) -> Type:
    return collection("list", type_.element)


def _is(term: Term, local: Local) -> bool:
    term = term.args[0] if term.op == "same" else term
    return term.op == "local" and term.data is local
