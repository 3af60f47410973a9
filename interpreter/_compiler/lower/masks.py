"""Evaluates simple conditions for all the items of a kind at once, with bit operations and inverted indexes."""

from collections.abc import Callable
from dataclasses import replace

from ..._model import terms as t
from ..._model.terms import Local, Term
from ..._program import code as ir
from ..._program import expr as x
from ..._program.expr import Expr
from .constants import ConstantFolder, set_of
from .scope import Environment

_WIDEST_VALUE_TABLE = 4_096


class Masks:
    """`bits` is a function that gives the bit set of the items in a collection."""

    def __init__(self, scope: Environment, constants: ConstantFolder, bits: Callable[[Term], Expr]) -> None:
        self.scope = scope
        self.b = scope.b
        self.containers = scope.containers
        self.constants = constants
        self.bits = bits

    def narrowed(self, bits: Expr, local: Local, conditions: list[Term]) -> tuple[Expr, list[Term]]:
        """Applies the conditions that can be evaluated as masks. Returns the smaller set, and the other conditions."""
        rest = []
        for condition in self.parts(conditions):
            with self.b.into([]) as code:
                mask = self._mask(condition, local)
            if mask is None or ir.can_fail(code):
                rest.append(condition)
            else:
                self.b.code += code
                bits = self.b.shallow(bits & mask)
        return bits, rest

    def parts(self, conditions: list[Term]) -> list[Term]:
        return [part for whole in conditions for part in self._parts(whole)]

    def _parts(self, condition: Term) -> list[Term]:
        """Splits a call of a function `a and b` into two calls, since one of them may be a mask."""
        if not isinstance(condition, t.Call) or not isinstance(body := self.scope.body_of(condition), t.And):
            return [condition]
        return [replace(condition, function=replace(condition.function, body=half)) for half in t.conjuncts(body)]

    def _mask(self, term: Term, local: Local) -> Expr | None:
        """The set of the items for which the condition holds, if that takes no loop."""
        everything = x.const((1 << len(local.type.kind.items)) - 1)
        if local not in term.free:
            return x.choose(self.scope.scalar(term), everything, 0)
        if not term.dynamic and all(map(self.scope.is_const, term.free - {local})):
            table = self.constants.table_of(term, local)
            return x.const(set_of(table.values)) if table and table.values else None
        match term:
            case t.And() | t.Or() | t.Not():
                found = [self._mask(child, local) for child in term.children]
                parts = [self.b.shallow(part) for part in found if part]
                if len(parts) < len(found):
                    return None
                if isinstance(term, t.Not):
                    return x.without(everything, parts[0])
                return parts[0] & parts[1] if isinstance(term, t.And) else parts[0] | parts[1]
            case t.Call() if self.scope.body_of(term):
                return self._mask_of_call(term, local)
            case t.In() if t.is_local(term.left, local) and local not in term.right.free:
                return self.bits(term.right)
            case t.Compare(relation="==" | "!=") if term.left.type.is_scalar:
                for subject, other in ((term.left, term.right), (term.right, term.left)):
                    if local not in other.free and (index := self._index_of(subject, local)):
                        equal = index(self.scope.held(other))
                        return equal if term.relation == "==" else x.without(everything, equal)
        index = self._index_of(term, local)
        return index(x.ONE) if index else None

    def _mask_of_call(self, term: t.Call, local: Local) -> Expr | None:
        pairs = list(zip(term.function.params, term.args, strict=True))
        passed = [(param, arg) for param, arg in pairs if local in arg.free]
        if len(passed) != 1 or not t.is_local(passed[0][1], local):
            return None
        with self.scope.binding([(param, self.scope.shared(arg)) for param, arg in pairs if local not in arg.free]):
            return self._mask(term.function.body, passed[0][0])

    def _index_of(self, subject: Term, local: Local) -> Callable[[Expr], Expr] | None:
        """If the subject is the item or one of its fields: a function from a value to the set
        of the items that have it.
        """
        subject = subject.inner if isinstance(subject, t.Widen) else subject
        if t.is_local(subject, local):
            return x.at_most_one
        if not (isinstance(subject, t.StateOf | t.FieldOf) and subject.holder and t.is_local(subject.holder, local)):
            return None
        if isinstance(subject, t.StateOf):
            index = self.containers.layout.slots[subject.field].by_value
            everything = (1 << len(local.type.kind.items)) - 1
            return (lambda value: x.load(index, value + 1, 0, everything)) if index else None
        values = self.constants.field_table(subject.field).values or ()
        lo, hi = min(values) - 1, max(values) + 1
        if hi - lo > _WIDEST_VALUE_TABLE:
            return None
        if (table := self.constants.tables.get(key := (subject.field, "by value"))) is None:
            sets = [0] * (hi - lo + 1)
            for item, value in enumerate(values):
                sets[value - lo] |= 1 << item
            table = self.constants.tables[key] = self.containers.table(sets)
        return lambda value: self.containers.look_up(table, x.least(x.greatest(value, x.const(lo)), x.const(hi)) - lo)
