"""Constant folding: a term that reads no state is evaluated while lowering, into a constant or a table."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from ..._base import limits
from ..._base.diagnostics import RulesError, too_big
from ..._model import terms as t
from ..._model.rules import Rules
from ..._model.terms import Local, Term
from ..._model.types import NO_ITEM, BagType, Constant, Field, ItemType, Kind, ListType, SetType, Type
from ..._program import expr as x
from ..._program.evaluate import ConstantEvaluator, EvaluationFailed, OutOfFuel, members
from ..._program.expr import Area, Expr, Var
from ..._program.values import Value
from .scope import Environment

_WORTH_A_TABLE = frozenset(
    ("count", "sum", "any", "all", "next", "distance", "group", "line", "position", "first", "last")
)
_FUEL_FOR_A_TABLE = 100_000
_FUEL_FOR_ALL_TABLES = 600_000
_FUEL_FOR_A_CONSTANT = 1_000_000


class ConstantFolder:
    """`computed` is a function that lowers a term without looking for a table of it."""

    def __init__(
        self, scope: Environment, rules: Rules, in_play: Mapping[Kind, int], computed: Callable[[Term], Value]
    ) -> None:
        self.scope = scope
        self.b = scope.b
        self.containers = scope.containers
        self.rules = rules
        self.computed = computed
        self.tables: dict[object, Area | None] = {}
        self._in_play = dict(in_play)
        self._fuel = _FUEL_FOR_ALL_TABLES

    def tabulated(self, term: Term) -> Expr | None:
        """A constant, or a load from a table if one item varies. None if the term has to be computed in play."""
        if term.dynamic or not _is_worth_a_table(term) or not (term.type.is_scalar or isinstance(term.type, SetType)):
            return None
        varying = [local for local in term.free if not self.scope.is_const(local)]
        if not varying:
            table = self.table_of(term, None)
            return self.containers.look_up(table, x.ZERO) if table else None
        index = self.scope.bound[varying[0]]
        if len(varying) > 1 or not isinstance(varying[0].type, ItemType) or not isinstance(index, Expr) or index.lo < 0:
            return None
        table = self.table_of(term, varying[0])
        return self.containers.look_up(table, index) if table else None

    def table_of(self, term: Term, local: Local | None) -> Area | None:
        """The term's value for each item that the local can be. All its other locals are constants."""
        others = [(other, self.scope.bound[other]) for other in term.free - {local}]
        key = (term, local, frozenset((other, value.lo) for other, value in others if isinstance(value, Expr)))
        if key not in self.tables:
            evaluator = ConstantEvaluator(fuel := min(_FUEL_FOR_A_TABLE, self._fuel))
            try:
                self.tables[key] = self.containers.table(self._evaluate(term, local, evaluator))
            except (EvaluationFailed, OutOfFuel):
                self.tables[key] = None
            self._fuel -= fuel - evaluator.fuel
        return self.tables[key]

    def _evaluate(self, term: Term, local: Local | None, evaluator: ConstantEvaluator) -> list[int]:
        var = Var(0, len(local.type.kind.items) - 1 if local else 0, changes=False)
        with self.b.scratch_code("constant") as code, self.scope.binding([(local, var)] if local else []):
            result = self.computed(term)
        assert isinstance(result, Expr)
        values = []
        for item in range(var.hi + 1):
            evaluator.variables[var] = item
            evaluator.run(code)
            values.append(evaluator.value(result))
        return values

    @contextmanager
    def evaluating(self, term: Term) -> Iterator[ConstantEvaluator]:
        """Gives an evaluator for a term that must be known before the game starts, and reports its failures."""
        outer = self.b.span
        self.b.span = term.span
        try:
            yield ConstantEvaluator(_FUEL_FOR_A_CONSTANT)
        except EvaluationFailed as failure:
            raise RulesError([failure.diagnostic]) from None
        except OutOfFuel:
            raise too_big(limits.STEPS, term.span, "working this out", "Use a field or a map instead.") from None
        self.b.span = outer

    def in_play(self, kind: Kind) -> int:
        """The bit set of the kind's items that take part at this player count."""
        if kind not in self._in_play:
            # While this is being evaluated, the kind's own condition sees all of its items.
            self._in_play[kind] = (1 << len(kind.items)) - 1
            if condition := self.rules.in_play.get(kind):
                with self.evaluating(condition.term) as evaluator:
                    takes_part = self._evaluate(condition.term, condition.subject, evaluator)
                self._in_play[kind] = set_of(takes_part)
                self.tables.clear()
            if kind.designs:
                self._in_play[kind] &= set_of(kind.copies(self.in_play(self.rules.player).bit_count()))
            for part in kind.parts:
                present = self.in_play(part.type.kind)
                self._in_play[kind] &= set_of([present >> item & 1 for item in part.numbers])
            if kind.rests_on:
                present = self.in_play(kind.rests_on.type.kind)
                self._in_play[kind] &= set_of([any(present >> one & 1 for one in own) for own in kind.rests_on.groups])
        return self._in_play[kind]

    def values_of(self, field: Field) -> Sequence[Constant]:
        """A field's values, without the neighbours that only a link out of play leads to."""
        links = field.holder.linked_by if field.holder and field.name == "neighbours" else None
        if not (links and links.ends):
            return field.values
        near: list[set[int]] = [set() for _ in field.values]
        ends = links.ends.groups
        for one, other in (ends[link] for link in members(self.in_play(links))):
            near[one].add(other)
            near[other].add(one)
        return list(map(tuple, near))

    def field_table(self, field: Field) -> Area:
        if (table := self.tables.get(field)) is None:
            type_ = field.type
            has_items = type_.optional or type_.is_collection and isinstance(type_.element, ItemType)
            present = self.in_play(type_.kind) if has_items else -1
            self.containers.area(len(field.values) * len(type_.kind.items) if isinstance(type_, BagType) else 0)
            rows = [_cells(value, type_, present) for value in self.values_of(field)]
            width = max(map(len, rows))
            cells = [cell for row in rows for cell in row + [0] * (width - len(row))]
            table = self.tables[field] = self.containers.table(cells)
        return table


def set_of(flags: Sequence[int]) -> int:
    """The bit set of the positions whose flag is true."""
    return sum(1 << item for item, flag in enumerate(flags) if flag)


def _is_worth_a_table(term: Term) -> bool:
    match term:
        case t.Call():
            return True
        case t.Each():
            return not term.flattens
        case t.Ranked():
            return term.name == "best"
        case t.BuiltIn():
            return term.name in _WORTH_A_TABLE
        case t.LongestPath():
            return True
    return False


def _cells(value: Constant, type_: Type, present: int) -> list[int]:
    """A constant's cells, without the items that are out of play."""
    if isinstance(value, int):
        return [value if not type_.optional or value >= 0 and present >> value & 1 else NO_ITEM]
    kept = [entry for entry in value if present < 0 or present >> entry & 1]
    if isinstance(type_, SetType):
        return [sum(1 << entry for entry in kept)]
    if isinstance(type_, ListType):
        return [len(kept), *kept]
    counts = [0] * len(type_.kind.items)
    for entry in kept:
        counts[entry] += 1
    return [len(kept), *counts]
