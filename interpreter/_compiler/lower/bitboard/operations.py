"""The operations of the IR, on values that differ from lane to lane."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache

from ...._model.types import ListType
from ...._program import expr as x
from ...._program.expr import Expr
from ..constants import ConstantFolder
from .cse import ExpressionDag
from .state_tests import having
from .tables import Tables
from .values import (
    Cases,
    LaneState,
    LaneTable,
    LazySum,
    LoopCarried,
    NotVectorizable,
    RelativeSet,
    Shifted,
    Value,
    is_known,
    rows_of,
)

_MOST_CASES = 70
_MOST_ROWS_AS_CASES = 10
_COMPARISONS = ("eq", "ne", "lt", "le")
_ADD = Expr("add", (), 0, 0)


class Operations:
    """In every method, `lanes` is a superset of the lanes for which the result has to be right."""

    def __init__(self, count: int, constants: ConstantFolder) -> None:
        self.dag = ExpressionDag(count, constants.containers)
        self.tables = Tables(self.dag, constants)
        self.containers = constants.containers
        slots = {field: slot for field, slot in self.containers.layout.slots.items() if not slot.area.secret}
        self._indexes = {slot.area: slot.by_value for slot in slots.values() if slot.area.size == count}
        # A list has stale cells beyond its end, and a uniform load runs even if no lane would have run it.
        self._readable = {slot.area for field, slot in slots.items() if not isinstance(field.type, ListType)}
        self._readable |= {slot.by_value for slot in slots.values() if slot.by_value}
        self.truth: Callable[[Value], Expr] = cache(self._truth)
        self._as_cases: Callable[[Value], Value] = cache(self._to_cases)

    def applied(self, expr: Expr, args: Sequence[Value], lanes: int) -> Value:
        """Applies the operation of `expr` to other arguments."""
        self.dag.spend()
        if expr.op == "same" and expr.lo <= args[0].lo and args[0].hi <= expr.hi:
            return args[0]
        if len(uniform := [arg for arg in args if isinstance(arg, Expr)]) == len(args):
            return self.dag.intern(self._uniform(expr, uniform))
        if expr.op == "public":
            return args[0]
        if expr.op in _COMPARISONS and (answer := self._compared(expr.op, args[0], args[1])):
            return answer
        if any(isinstance(arg, LoopCarried) for arg in args):
            return self._added_to(expr, args)
        moved = [arg for arg in args if isinstance(arg, Shifted)]
        if len(moved) + len(uniform) == len(args) and len({arg.offsets for arg in moved}) == 1 and expr.op != "load":
            inner = self.applied(
                expr, [arg.inner if isinstance(arg, Shifted) else arg for arg in args], self.dag.all.lo
            )
            return inner if isinstance(inner, Expr) else Shifted(inner, moved[0].offsets)
        with suppress(NotVectorizable):
            if not (all(map(is_known, args)) and not expr.area) and (result := self._by_masks(expr, args, lanes)):
                return result
        return self._case_by_case(expr, list(map(self._as_cases, args)), lanes)

    def _uniform(self, expr: Expr, args: list[Expr]) -> Expr:
        """An operation on uniform values. It runs even where a check would have failed, so it clamps its arguments."""
        if expr.area:
            index = _clamped(args[0], 0, expr.area.size - 1)
            if expr.area.values:
                return self.containers.look_up(expr.area, index)
            if expr.area in self._readable:
                return x.load(expr.area, index, expr.lo, expr.hi)
        elif expr.op == "same":
            return _clamped(args[0], expr.lo, expr.hi)
        elif expr.op in x.CONSTRUCTORS and (result := x.CONSTRUCTORS[expr.op](*args)).lo >= min(expr.lo, -(1 << 62)):
            return result
        raise NotVectorizable

    def _compared(self, op: str, one: Value, other: Value) -> Value | None:
        """A comparison that the bounds decide, or that only tests whether a set or a sum is empty. Otherwise None."""
        stand_ins = [x.const(side.lo) if side.lo == side.hi else x.Var(side.lo, side.hi) for side in (one, other)]
        if (by_bounds := x.CONSTRUCTORS[op](*stand_ins)).is_const:
            return self.dag.const(by_bounds.lo)
        for side, fixed in ((one, other), (other, one)):
            if isinstance(side, LazySum | RelativeSet | Cases) and side.lo == 0 and fixed.lo == fixed.hi:
                pairs = ([stand_in, x.const(fixed.lo)] for stand_in in (x.ZERO, x.Var(1, side.hi)))
                if_empty, if_not = (x.CONSTRUCTORS[op](*(pair if side is one else reversed(pair))) for pair in pairs)
                if if_not.is_const:
                    return self.flag(self.dag.complement(self.truth(side)) if if_empty.lo else self.truth(side))
        return None

    def _added_to(self, expr: Expr, args: Sequence[Value]) -> Value:
        bits = args[0]
        added = args[-1]
        is_own_bit = isinstance(added, LaneTable) and list(added.values) == [
            1 << lane for lane in range(self.dag.count)
        ]
        if expr.op == "either" and isinstance(bits, LoopCarried) and is_own_bit:
            return LoopCarried(bits.var, is_added_to=True)
        raise NotVectorizable

    def _by_masks(self, expr: Expr, args: Sequence[Value], lanes: int) -> Value | None:
        dag = self.dag
        op = expr.op
        one = args[0]
        other = args[-1]
        match op:
            case "not":
                return self.flag(dag.complement(self.truth(one)))
            case "and":
                return self.flag(dag.intersection(self.truth(one), self.truth(other)))
            case "or":
                return self.flag(dag.union(map(self.truth, args)))
            case "choose":
                return self.cases([(self.truth(one), args[1]), (dag.complement(self.truth(one)), other)])
            case "eq" | "ne" if equal := self._equal(one, other) or self._equal(other, one):
                return self.flag(equal if op == "eq" else dag.complement(equal))
            case "add" if min(one.lo, other.lo) >= 0 and any(isinstance(arg, Cases | LazySum) for arg in args):
                if one.hi and other.hi:
                    return LazySum(args)
                return one if one.hi else other
            case "size" if isinstance(one, RelativeSet):
                return LazySum(list(map(self.flag, one.masks.values())))
            case "both" | "either" | "except":
                return self._of_sets(op, one, other, lanes)
            case "has" if isinstance(one, Expr) and one.hi <= dag.all.lo and isinstance(other, LaneTable):
                return None if other.keys or other.hi >= dag.count else self._gather(self.flag(one), other, lanes)
            case "load" if isinstance(one, LaneTable) and expr.area and (index := self._indexes.get(expr.area)):
                return self._gather(LaneState(index), one, lanes)
        return None

    def _equal(self, one: Value, other: Value) -> Expr | None:
        if not isinstance(other, Expr):
            return None
        if one is self.tables.lane and other.hi < self.dag.count:
            if other.area and other.area.values:
                sets = self.containers.table(
                    [(1 << item if 0 <= item < self.dag.count else 0) for item in other.area.values]
                )
                return self.dag.intern(self.containers.look_up(sets, other.args[0]))
            return self.dag.intern(x.at_most_one(other))
        if isinstance(one, LaneState) and one.lo <= other.lo and other.hi <= one.hi:
            return self._having(one, other)
        return None

    def _having(self, state: LaneState, value: Expr) -> Expr:
        return self.dag.passing(having(state.index, value))

    def _gather(self, value: Value, targets: LaneTable, lanes: int) -> Value:
        """A gather: each lane gets the value of its target lane."""
        if targets.keys:
            if rows_of(targets.keys) > _MOST_ROWS_AS_CASES:
                raise NotVectorizable
            number = self.tables.row_number(targets)
            dag = self.dag
            return self.cases(
                (dag.broadcast(x.eq(number, at)), self._gather(value, LaneTable(row), lanes))
                for at, row in enumerate(self.tables.rows(targets))
            )
        offsets = self.tables.offsets(targets, lanes)
        return Shifted(value, offsets) if any(offset for offset, _ in offsets) else value

    def _of_sets(self, op: str, one: Value, other: Value, lanes: int) -> Value:
        dag = self.dag
        if op == "both" and isinstance(one, Expr):
            one, other = other, one
        masks = self.relative_set(one, lanes)
        if op != "either" and isinstance(other, Expr) and other.hi <= dag.all.lo:
            others = {offset: dag.gathered(other, ((offset, 0),)) for offset in masks}
        else:
            others = self.relative_set(other, lanes)
        if op == "either":
            masks = {at: dag.union([masks.get(at, dag.none), others.get(at, dag.none)]) for at in masks | others}
        else:
            change = dag.complement if op == "except" else dag.intern
            masks = {at: dag.intersection(mask, change(others.get(at, dag.none))) for at, mask in masks.items()}
        masks = {offset: mask for offset, mask in masks.items() if mask is not dag.none}
        return RelativeSet(masks, dag.all.lo) if masks else dag.none

    def relative_set(self, sets: Value, lanes: int) -> dict[int, Expr]:
        """A set of lanes in the form that `RelativeSet` has: a mask for each offset."""
        dag = self.dag
        if isinstance(sets, RelativeSet):
            return dict(sets.masks)
        if isinstance(sets, LaneTable | Expr) and is_known(sets):
            return self.tables.relative_set(sets, lanes) if sets.hi else {}
        if not isinstance(sets, Cases):
            raise NotVectorizable
        found: dict[int, Expr] = {}
        for mask, part in sets.parts:
            for offset, inner in self.relative_set(part, lanes & dag.possible(mask)).items():
                found[offset] = dag.union([found.get(offset, dag.none), dag.intersection(mask, inner)])
        return found

    def _to_cases(self, value: Value) -> Value:
        """Converts a value to `Cases`, if it has one of the other forms that masks can tell apart."""
        dag = self.dag
        if isinstance(value, LaneState):
            numbers = map(dag.const, range(value.lo, value.hi + 1))
            return Cases([(self._having(value, number), number) for number in numbers])
        if isinstance(value, Shifted):
            inner = self._as_cases(value.inner)
            parts = inner.parts if isinstance(inner, Cases) else [(dag.all, inner)]
            if not all(isinstance(part, Expr) for _, part in parts):
                raise NotVectorizable
            return self.cases((dag.gathered(mask, value.offsets), part) for mask, part in parts)
        if isinstance(value, LazySum):
            total: Value = dag.none
            for part in value.parts:
                total = self._case_by_case(_ADD, [total, self._as_cases(part)], dag.all.lo)
            return total
        return value

    def _case_by_case(self, expr: Expr, args: Sequence[Value], lanes: int) -> Value:
        cases = next((arg for arg in args if isinstance(arg, Cases)), None)
        if cases is None:
            plain = [arg for arg in args if isinstance(arg, LaneTable | Expr)]
            if len(plain) < len(args) or expr.area and not expr.area.values:
                raise NotVectorizable
            if not any(isinstance(arg, LaneTable) for arg in plain):
                return self.applied(expr, plain, lanes)
            if expr.op in _COMPARISONS:  # beyond the ends of a table, all numbers compare alike
                lo, hi = next((arg.lo - 1, arg.hi + 1) for arg in plain if isinstance(arg, LaneTable))
                is_number = all(arg.hi < 1 << 62 for arg in plain)
                plain = [
                    self.dag.intern(_clamped(arg, lo, hi)) if is_number and isinstance(arg, Expr) else arg
                    for arg in plain
                ]
            return self.tables.applied(expr, plain)
        parts = []
        for mask, part in cases.parts:
            has_failed = expr.op == "same" and (part.hi < expr.lo or part.lo > expr.hi)
            if (own := lanes & self.dag.possible(mask)) and not has_failed:
                given = [part if arg is cases else arg for arg in args]
                if expr is _ADD:
                    parts.append((mask, self._case_by_case(expr, list(map(self._as_cases, given)), own)))
                else:
                    parts.append((mask, self.applied(expr, given, own)))
        return self.cases(parts)

    def cases(self, parts: Iterable[tuple[Expr, Value]]) -> Value:
        """A value from masks and their values. Masks with the same value are merged."""
        dag = self.dag
        masks: dict[Value, list[Expr]] = {}
        for mask, value in parts:
            for inner, part in value.parts if isinstance(value, Cases) else [(dag.all, value)]:
                if (both := dag.intersection(mask, inner)) is not dag.none:
                    masks.setdefault(part, []).append(both)
        if len(masks) > _MOST_CASES:
            raise NotVectorizable
        if len(masks) < 2:
            return next(iter(masks), dag.none)
        if len(masks) == 2:  # each is the other's complement, so only the simpler is computed
            rare, common = sorted(masks, key=lambda value: (len(masks[value]), value is dag.none))
            return Cases([(mask := dag.union(masks[rare]), rare), (dag.complement(mask), common)])
        return Cases([(dag.union(own), value) for value, own in masks.items()])

    def flag(self, mask: Expr) -> Value:
        """1 in the lanes of the mask, and 0 in the others."""
        return self.cases([(mask, self.dag.const(1)), (self.dag.complement(mask), self.dag.none)])

    def _truth(self, value: Value) -> Expr:
        """The mask of the lanes in which the value is not 0."""
        dag = self.dag
        if value.lo > 0 or value.hi < 0:
            return dag.all
        match value:
            case Expr():
                return dag.broadcast(value if value.lo == 0 and value.hi <= 1 else x.ne(value, 0))
            case LaneTable():
                return self.tables.truth(value)
            case LaneState():
                return dag.complement(self._having(value, dag.none))
            case Shifted():
                return dag.gathered(self.truth(value.inner), value.offsets)
            case Cases():
                return dag.union(dag.intersection(mask, self.truth(part)) for mask, part in value.parts)
            case RelativeSet():
                return dag.union(value.masks.values())
            case LazySum():
                return dag.union(map(self.truth, value.parts))
        raise NotVectorizable


def _clamped(value: Expr, lo: int, hi: int) -> Expr:
    if value.hi >= 1 << 63:
        raise NotVectorizable
    return x.least(x.greatest(value, x.const(lo)), x.const(hi))
