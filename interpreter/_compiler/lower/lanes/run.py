"""Follows branches and loops for all lanes at once. It writes no code: what it finds are masks in the pool."""

from collections.abc import Callable, Container, Iterator
from functools import cache, reduce
from itertools import count, takewhile
from operator import is_
from typing import NamedTuple

from ...._program import code as ir
from ...._program import expr as x
from ...._program.evaluate import members
from ...._program.expr import Area, Expr, Var
from .operations import Operations
from .values import Beyond, Table, Value, is_known

_MOST_TURNS, _MOST_SHARED_TURNS, _MOST_CLEARED = 64, 16, 16
_SPOILT = -1
"""A list has this cell once an entry has gone to a position that differs from lane to lane."""
_Name = Var | tuple[Area, int]
_AT_MOST = Expr("le", (), 0, 1)


class Path(NamedTuple):
    """The lanes that have come one way: those of `lanes` that are in all the masks of `tests`."""

    lanes: int
    tests: tuple[Expr, ...]
    known: dict[_Name, Value | Callable[[], Value]]


class Run:
    """`left` has the paths that have left a loop, or, with no loop, that have come to what masks cannot do.

    `changed` are the variables that the code sets. Any other is the same in all lanes.
    """

    def __init__(self, operations: Operations, changed: Container[object]) -> None:
        self.changed = changed
        self.operations = operations
        self.pool = operations.pool
        self.left: list[tuple[ir.Loop | None, Path]] = []
        self._own_areas: set[Area] = set()
        self._assumed = 0

    def assuming(self, code: ir.Code, flag: Var, path: Path) -> Path:
        """The lanes for which the code sets the flag, if masks can tell. No mask will ask that again."""
        end = self.block(code, path._replace(known=dict(path.known)))
        if end and not self.left:
            path = self._narrowed(end, self.operations.truth(self.value(flag, end))) or path
        self.left, self._assumed = [], len(path.tests)
        return path

    def mask(self, path: Path, first_test: int = 0) -> Expr:
        tests = reduce(self.pool.both, path.tests[max(first_test, self._assumed) :], self.pool.all)
        return self.pool.both(tests, self.pool.const(path.lanes))

    def value(self, expr: Expr, path: Path) -> Value:
        if isinstance(expr, Var):
            if expr in self.changed and expr not in path.known:
                raise Beyond
            return self._read(expr, path) if expr in path.known else expr
        if not expr.args:
            return self.pool.kept(expr)
        args = [self.value(arg, path) for arg in expr.args]
        if expr.area not in self._own_areas:
            return self.operations.applied(expr, args, path.lanes)
        assert expr.area
        cell = (expr.area, args[0].lo)
        if args[0].lo != args[0].hi or cell not in path.known or args[0].lo and (expr.area, _SPOILT) in path.known:
            raise Beyond
        return self._read(cell, path)

    def _read(self, name: _Name, path: Path) -> Value:
        found = path.known[name]
        return found() if callable(found) else found

    def block(self, code: ir.Code, path: Path | None) -> Path | None:
        """Gives the lanes that come out at the end. The path is used up."""
        for statement in code:
            if path is None:
                break
            self.pool.spend()
            try:
                after = self._statement(statement, path)
            except Beyond:
                self.left.append((None, path))
                return None
            path = after
        return path

    def _statement(self, statement: ir.Statement, path: Path) -> Path | None:
        match statement:
            case ir.Assign():
                path.known[statement.var] = self.value(statement.exprs[0], path)
            case ir.If():
                return path if _checks_steps(statement) else self._branch(statement, path)
            case ir.Loop():
                return self._loop(statement, path)
            case ir.Break():
                self.left.append((statement.loop, path))
                return None
            case ir.Clear() if statement.count <= _MOST_CLEARED:
                self._own_areas.add(statement.area)
                self._forget(statement.area, path)
                path.known.update({(statement.area, at): self.pool.none for at in range(statement.count)})
            case ir.Store() if statement.area in self._own_areas:
                self._store(statement.area, self.value(statement.exprs[0], path), statement.exprs[1], path)
            case ir.Copy() if self._copies_a_list(statement):
                self._forget(statement.area, path)
                for name, value in list(path.known.items()):
                    if isinstance(name, tuple) and name[0] is statement.source:
                        path.known[statement.area, name[1]] = value
            case _ if not ir.counts_steps(statement):
                raise Beyond
        return path

    def _forget(self, area: Area, path: Path) -> None:
        for name in [name for name in path.known if isinstance(name, tuple) and name[0] is area]:
            del path.known[name]

    def _store(self, area: Area, index: Value, value: Expr, path: Path) -> None:
        if index.lo == index.hi:
            path.known[area, index.lo] = self.value(value, path)
        elif area.is_list and index.lo > 0:
            path.known[area, _SPOILT] = self.pool.none
        else:
            raise Beyond

    def _copies_a_list(self, copy: ir.Copy) -> bool:
        is_whole = copy.area.is_list and all(start.lo == start.hi == 0 for start in copy.exprs[:2])
        return is_whole and copy.area is not copy.source and {copy.area, copy.source} <= self._own_areas

    def _narrowed(self, path: Path, mask: Expr) -> Path | None:
        lanes = path.lanes & self.pool.possible(mask)
        together = [self.pool.simpler_both(test, mask) for test in path.tests]
        if not lanes or self.pool.none in together:
            return None
        is_new = not mask.is_const and not any(map(is_, together, path.tests))
        return Path(lanes, (*path.tests, mask) if is_new else path.tests, dict(path.known))

    def _branch(self, statement: ir.If, path: Path) -> Path | None:
        test, ends, left_before = statement.exprs[0], [], len(self.left)
        holds = self.operations.truth(self.value(test, path))
        flag = test.args[0] if test.op == "not" else test
        for block, mask, truth in zip(statement.blocks, (holds, self.pool.flip(holds)), (1, 0), strict=True):
            side = self._narrowed(path, mask)
            if side and isinstance(flag, Var) and flag in path.known and (flag.lo, flag.hi) == (0, 1):
                side.known[flag] = self.pool.const(truth ^ (flag is not test))
            ends.append(self.block(block, side))
        return self.joined(ends, path if len(self.left) == left_before else None)

    def _loop(self, loop: ir.Loop, path: Path) -> Path | None:
        turns, left_before = self._turns(loop, path), len(self.left)
        going: Path | None = path._replace(known=dict(path.known))
        for number, (value, takes_part) in enumerate(turns):
            if going is None:
                break
            if number == _MOST_TURNS:
                self.left.append((None, going))
                going = None
                break
            taking, others, left_now = self._narrowed(going, takes_part), None, len(self.left)
            if takes_part is not self.pool.all:
                others = self._narrowed(going, self.pool.flip(takes_part))
            if taking and loop.var:
                taking.known[loop.var] = value
            taking = self.block(loop.blocks[0], taking)
            if others and loop.over == "range":
                self.left.append((loop, others))
                others = None
            going = self.joined([taking, others], going if len(self.left) == left_now else None)
        ends = [end for target, end in self.left[left_before:] if target is loop]
        self.left[left_before:] = [pair for pair in self.left[left_before:] if pair[0] is not loop]
        return self.joined([*ends, going], path if len(self.left) == left_before else None)

    def _turns(self, loop: ir.Loop, path: Path) -> Iterator[tuple[Value, Expr]]:
        """For each turn: the loop's variable, and the lanes that take it. It is here that a loop can be `Beyond`."""
        pool, operations = self.pool, self.operations
        if not loop.exprs:
            return ((pool.none, pool.all) for _ in (range(1) if loop.over == "once" else count()))
        first, last = self.value(loop.exprs[0], path), self.value(loop.exprs[-1], path)
        turns: list[tuple[Value, Expr]] = []
        if loop.over == "range":
            if first.lo != first.hi or last.hi - first.lo >= _MOST_TURNS:
                raise Beyond
            for number in map(pool.const, range(first.lo, last.hi + 1)):
                turns.append((number, operations.truth(operations.applied(_AT_MOST, [number, last], path.lanes))))
        elif isinstance(first, Expr):
            if (possible := pool.possible(first)).bit_count() > _MOST_SHARED_TURNS:
                raise Beyond
            turns = [(item, pool.when(x.has(first, item))) for item in map(pool.const, members(possible))]
        else:
            for distance, mask in sorted(operations.near(first, path.lanes).items()):
                turns.append((operations.tables.moved_by(distance), mask))
        return iter(turns)

    def joined(self, ends: list[Path | None], whole: Path | None) -> Path | None:
        """`whole` is the path that they make up together, if no lane has left it."""
        paths = [path for path in ends if path]
        if len(paths) < 2:
            return paths[0] if paths else None
        shared = len(
            list(takewhile(lambda tests: len(set(tests)) == 1, zip(*(path.tests for path in paths), strict=False)))
        )
        known = {}
        for name in dict.fromkeys(name for path in paths for name in path.known):
            having = [path for path in paths if name in path.known]
            if len(having) == len(paths) or isinstance(name, tuple):
                is_same = all(path.known[name] is having[0].known[name] for path in having)
                known[name] = having[0].known[name] if is_same else self._once_needed(name, having, shared)
        if whole:
            return whole._replace(known=known)
        lanes, tests = reduce(int.__or__, (path.lanes for path in paths)), paths[0].tests[:shared]
        if any(len(path.tests) > shared for path in paths):
            tests += (self.pool.either(self.mask(path, shared) for path in paths),)
        return Path(lanes, tests, known)

    def _once_needed(self, name: _Name, paths: list[Path], shared: int) -> Callable[[], Value]:
        """Most variables are never read again."""

        def value() -> Value:
            parts = [(self.mask(path, shared), self._read(name, path)) for path in paths]
            known = [
                (mask.lo, part)
                for mask, part in parts
                if mask.is_const and isinstance(part, Table | Expr) and is_known(part)
            ]
            return self.operations.tables.merged(known) if len(known) == len(parts) else self.operations.cases(parts)

        return cache(value)


def _checks_steps(statement: ir.If) -> bool:
    """Masks take a fixed time, so they need no such check."""
    return any(isinstance(one, ir.Fail) and one.is_of_steps for one in statement.blocks[0])
