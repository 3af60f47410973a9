"""The operations of the IR, on values that differ from lane to lane."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache

from ...._model.types import ListType
from ...._program import expr as x
from ...._program.expr import Expr
from ..constants import Constants
from .pool import Pool
from .state_tests import having
from .tables import Tables
from .values import Beyond, Carried, Cases, Moved, Near, Stored, Sum, Table, Value, is_known, rows_of

_MOST_CASES, _MOST_ROWS_AS_CASES = 70, 10
_COMPARISONS = ("eq", "ne", "lt", "le")
_ADD = Expr("add", (), 0, 0)


class Operations:
    """`lanes`, wherever it is given, is a set that holds all those for which the result has to be right."""

    def __init__(self, count: int, constants: Constants) -> None:
        self.pool = Pool(count, constants.containers)
        self.tables = Tables(self.pool, constants)
        self.containers = constants.containers
        slots = {field: slot for field, slot in self.containers.layout.slots.items() if not slot.area.secret}
        self._indexes = {slot.area: slot.by_value for slot in slots.values() if slot.area.size == count}
        # A list has stale cells beyond its end, and shared code reads whether or not any lane would have.
        self._readable = {slot.area for field, slot in slots.items() if not isinstance(field.type, ListType)}
        self._readable |= {slot.by_value for slot in slots.values() if slot.by_value}
        self.truth: Callable[[Value], Expr] = cache(self._truth)
        self._opened: Callable[[Value], Value] = cache(self._open)

    def applied(self, expr: Expr, args: Sequence[Value], lanes: int) -> Value:
        """The operation of `expr`, on other arguments."""
        self.pool.spend()
        if expr.op == "same" and expr.lo <= args[0].lo and args[0].hi <= expr.hi:
            return args[0]
        if len(shared := [arg for arg in args if isinstance(arg, Expr)]) == len(args):
            return self.pool.kept(self._of_shared(expr, shared))
        if expr.op == "public":
            return args[0]
        if expr.op in _COMPARISONS and (answer := self._compared(expr.op, args[0], args[1])):
            return answer
        if any(isinstance(arg, Carried) for arg in args):
            return self._added_to(expr, args)
        moved = [arg for arg in args if isinstance(arg, Moved)]
        if len(moved) + len(shared) == len(args) and len({arg.routes for arg in moved}) == 1 and expr.op != "load":
            inner = self.applied(expr, [arg.inner if isinstance(arg, Moved) else arg for arg in args], self.pool.all.lo)
            return inner if isinstance(inner, Expr) else Moved(inner, moved[0].routes)
        with suppress(Beyond):
            if not (all(map(is_known, args)) and not expr.area) and (result := self._by_masks(expr, args, lanes)):
                return result
        return self._case_by_case(expr, list(map(self._opened, args)), lanes)

    def _of_shared(self, expr: Expr, args: list[Expr]) -> Expr:
        """It is worked out even where a check would have failed, so it must stay within bounds by itself."""
        if expr.area:
            index = _clamped(args[0], 0, expr.area.size - 1)
            if expr.area.values:
                return self.containers.look_up(expr.area, index)
            if expr.area in self._readable:
                return x.load(expr.area, index, expr.lo, expr.hi)
        elif expr.op == "same":
            return _clamped(args[0], expr.lo, expr.hi)
        elif expr.op in x.MAKERS and (result := x.MAKERS[expr.op](*args)).lo >= min(expr.lo, -(1 << 62)):
            return result
        raise Beyond

    def _compared(self, op: str, one: Value, other: Value) -> Value | None:
        """If the bounds tell, or if it only asks whether a set or a sum is empty."""
        stand_ins = [x.const(side.lo) if side.lo == side.hi else x.Var(side.lo, side.hi) for side in (one, other)]
        if (by_bounds := x.MAKERS[op](*stand_ins)).is_const:
            return self.pool.const(by_bounds.lo)
        for side, fixed in ((one, other), (other, one)):
            if isinstance(side, Sum | Near | Cases) and side.lo == 0 and fixed.lo == fixed.hi:
                pairs = ([stand_in, x.const(fixed.lo)] for stand_in in (x.ZERO, x.Var(1, side.hi)))
                if_empty, if_not = (x.MAKERS[op](*(pair if side is one else reversed(pair))) for pair in pairs)
                if if_not.is_const:
                    return self.flag(self.pool.flip(self.truth(side)) if if_empty.lo else self.truth(side))
        return None

    def _added_to(self, expr: Expr, args: Sequence[Value]) -> Value:
        bits, added = args[0], args[-1]
        is_own_bit = isinstance(added, Table) and list(added.values) == [1 << lane for lane in range(self.pool.count)]
        if expr.op == "either" and isinstance(bits, Carried) and is_own_bit:
            return Carried(bits.var, is_added_to=True)
        raise Beyond

    def _by_masks(self, expr: Expr, args: Sequence[Value], lanes: int) -> Value | None:
        pool, op, one, other = self.pool, expr.op, args[0], args[-1]
        match op:
            case "not":
                return self.flag(pool.flip(self.truth(one)))
            case "and":
                return self.flag(pool.both(self.truth(one), self.truth(other)))
            case "or":
                return self.flag(pool.either(map(self.truth, args)))
            case "choose":
                return self.cases([(self.truth(one), args[1]), (pool.flip(self.truth(one)), other)])
            case "eq" | "ne" if equal := self._equal(one, other) or self._equal(other, one):
                return self.flag(equal if op == "eq" else pool.flip(equal))
            case "add" if min(one.lo, other.lo) >= 0 and any(isinstance(arg, Cases | Sum) for arg in args):
                return Sum(args) if one.hi and other.hi else one if one.hi else other
            case "size" if isinstance(one, Near):
                return Sum(list(map(self.flag, one.masks.values())))
            case "both" | "either" | "except":
                return self._of_sets(op, one, other, lanes)
            case "has" if isinstance(one, Expr) and one.hi <= pool.all.lo and isinstance(other, Table):
                return None if other.keys or other.hi >= pool.count else self._of_targets(self.flag(one), other, lanes)
            case "load" if isinstance(one, Table) and expr.area and (index := self._indexes.get(expr.area)):
                return self._of_targets(Stored(index), one, lanes)
        return None

    def _equal(self, one: Value, other: Value) -> Expr | None:
        if not isinstance(other, Expr):
            return None
        if one is self.tables.lane and other.hi < self.pool.count:
            if other.area and other.area.values:
                sets = self.containers.table(
                    [(1 << item if 0 <= item < self.pool.count else 0) for item in other.area.values]
                )
                return self.pool.kept(self.containers.look_up(sets, other.args[0]))
            return self.pool.kept(x.at_most_one(other))
        if isinstance(one, Stored) and one.lo <= other.lo and other.hi <= one.hi:
            return self._having(one, other)
        return None

    def _having(self, state: Stored, value: Expr) -> Expr:
        return self.pool.passing(having(state.index, value))

    def _of_targets(self, value: Value, targets: Table, lanes: int) -> Value:
        """For each lane, the value that its target has."""
        if targets.keys:
            if rows_of(targets.keys) > _MOST_ROWS_AS_CASES:
                raise Beyond
            number, pool = self.tables.row_number(targets), self.pool
            return self.cases(
                (pool.when(x.eq(number, at)), self._of_targets(value, Table(row), lanes))
                for at, row in enumerate(self.tables.rows(targets))
            )
        routes = self.tables.routes(targets, lanes)
        return Moved(value, routes) if any(distance for distance, _ in routes) else value

    def _of_sets(self, op: str, one: Value, other: Value, lanes: int) -> Value:
        pool = self.pool
        if op == "both" and isinstance(one, Expr):
            one, other = other, one
        masks = self.near(one, lanes)
        if op != "either" and isinstance(other, Expr) and other.hi <= pool.all.lo:
            others = {distance: pool.pulled(other, ((distance, 0),)) for distance in masks}
        else:
            others = self.near(other, lanes)
        if op == "either":
            masks = {at: pool.either([masks.get(at, pool.none), others.get(at, pool.none)]) for at in masks | others}
        else:
            change = pool.flip if op == "except" else pool.kept
            masks = {at: pool.both(mask, change(others.get(at, pool.none))) for at, mask in masks.items()}
        masks = {distance: mask for distance, mask in masks.items() if mask is not pool.none}
        return Near(masks, pool.all.lo) if masks else pool.none

    def near(self, sets: Value, lanes: int) -> dict[int, Expr]:
        """A set, as `Near` keeps it."""
        pool = self.pool
        if isinstance(sets, Near):
            return dict(sets.masks)
        if isinstance(sets, Table | Expr) and is_known(sets):
            return self.tables.distances(sets, lanes) if sets.hi else {}
        if not isinstance(sets, Cases):
            raise Beyond
        found: dict[int, Expr] = {}
        for mask, part in sets.parts:
            for distance, inner in self.near(part, lanes & pool.possible(mask)).items():
                found[distance] = pool.either([found.get(distance, pool.none), pool.both(mask, inner)])
        return found

    def _open(self, value: Value) -> Value:
        """As cases, where it has some other form."""
        pool = self.pool
        if isinstance(value, Stored):
            numbers = map(pool.const, range(value.lo, value.hi + 1))
            return Cases([(self._having(value, number), number) for number in numbers])
        if isinstance(value, Moved):
            inner = self._opened(value.inner)
            parts = inner.parts if isinstance(inner, Cases) else [(pool.all, inner)]
            if not all(isinstance(part, Expr) for _, part in parts):
                raise Beyond
            return self.cases((pool.pulled(mask, value.routes), part) for mask, part in parts)
        if isinstance(value, Sum):
            total: Value = pool.none
            for part in value.parts:
                total = self._case_by_case(_ADD, [total, self._opened(part)], pool.all.lo)
            return total
        return value

    def _case_by_case(self, expr: Expr, args: Sequence[Value], lanes: int) -> Value:
        cases = next((arg for arg in args if isinstance(arg, Cases)), None)
        if cases is None:
            plain = [arg for arg in args if isinstance(arg, Table | Expr)]
            if len(plain) < len(args) or expr.area and not expr.area.values:
                raise Beyond
            if not any(isinstance(arg, Table) for arg in plain):
                return self.applied(expr, plain, lanes)
            if expr.op in _COMPARISONS:  # beyond the ends of a table, all numbers compare alike
                lo, hi = next((arg.lo - 1, arg.hi + 1) for arg in plain if isinstance(arg, Table))
                is_number = all(arg.hi < 1 << 62 for arg in plain)
                plain = [
                    self.pool.kept(_clamped(arg, lo, hi)) if is_number and isinstance(arg, Expr) else arg
                    for arg in plain
                ]
            return self.tables.applied(expr, plain)
        parts = []
        for mask, part in cases.parts:
            has_failed = expr.op == "same" and (part.hi < expr.lo or part.lo > expr.hi)
            if (own := lanes & self.pool.possible(mask)) and not has_failed:
                given = [part if arg is cases else arg for arg in args]
                if expr is _ADD:
                    parts.append((mask, self._case_by_case(expr, list(map(self._opened, given)), own)))
                else:
                    parts.append((mask, self.applied(expr, given, own)))
        return self.cases(parts)

    def cases(self, parts: Iterable[tuple[Expr, Value]]) -> Value:
        """Those with the same value are put together."""
        pool, masks = self.pool, dict[Value, list[Expr]]()
        for mask, value in parts:
            for inner, part in value.parts if isinstance(value, Cases) else [(pool.all, value)]:
                if (both := pool.both(mask, inner)) is not pool.none:
                    masks.setdefault(part, []).append(both)
        if len(masks) > _MOST_CASES:
            raise Beyond
        if len(masks) < 2:
            return next(iter(masks), pool.none)
        if len(masks) == 2:  # one is the rest, so only the simpler needs working out
            rare, common = sorted(masks, key=lambda value: (len(masks[value]), value is pool.none))
            return Cases([(mask := pool.either(masks[rare]), rare), (pool.flip(mask), common)])
        return Cases([(pool.either(own), value) for value, own in masks.items()])

    def flag(self, mask: Expr) -> Value:
        """1 in the lanes of the mask, and 0 in the others."""
        return self.cases([(mask, self.pool.const(1)), (self.pool.flip(mask), self.pool.none)])

    def _truth(self, value: Value) -> Expr:
        """The lanes in which it is not 0."""
        pool = self.pool
        if value.lo > 0 or value.hi < 0:
            return pool.all
        match value:
            case Expr():
                return pool.when(value if value.lo == 0 and value.hi <= 1 else x.ne(value, 0))
            case Table():
                return self.tables.truth(value)
            case Stored():
                return pool.flip(self._having(value, pool.none))
            case Moved():
                return pool.pulled(self.truth(value.inner), value.routes)
            case Cases():
                return pool.either(pool.both(mask, self.truth(part)) for mask, part in value.parts)
            case Near():
                return pool.either(value.masks.values())
            case Sum():
                return pool.either(map(self.truth, value.parts))
        raise Beyond


def _clamped(value: Expr, lo: int, hi: int) -> Expr:
    if value.hi >= 1 << 63:
        raise Beyond
    return x.least(x.greatest(value, x.const(lo)), x.const(hi))
