"""If-conversion: executes branches and loops symbolically for all lanes at once.

It emits no code, only masks in the DAG.
"""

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
from .values import LaneTable, NotVectorizable, Value, is_known

_MOST_ITERATIONS = 64
_MOST_UNIFORM_ITERATIONS = 16
_MOST_CLEARED = 16
_DIVERGENT = -1
"""A marker cell, which a list has once an entry was stored at a position that differs from lane to lane."""
_Name = Var | tuple[Area, int]
_AT_MOST = Expr("le", (), 0, 1)


class Path(NamedTuple):
    """The lanes that took the same branches, which are those of `lanes` in all the masks of
    `tests`, with their variables.
    """

    lanes: int
    tests: tuple[Expr, ...]
    known: dict[_Name, Value | Callable[[], Value]]


class PredicatedRun:
    """One symbolic execution. `changed` are the variables that the code sets. Any other is uniform.

    `exited` has the paths that left a loop or, with no loop, came to something that cannot be vectorized.
    """

    def __init__(self, operations: Operations, changed: Container[object]) -> None:
        self.changed = changed
        self.operations = operations
        self.dag = operations.dag
        self.exited: list[tuple[ir.Loop | None, Path]] = []
        self._own_areas: set[Area] = set()
        self._assumed = 0

    def assuming(self, code: ir.Code, flag: Var, path: Path) -> Path:
        """Narrows a path to the lanes for which the code sets the flag, if it can. No later mask repeats that test."""
        end = self.block(code, path._replace(known=dict(path.known)))
        if end and not self.exited:
            path = self._narrowed(end, self.operations.truth(self.value(flag, end))) or path
        self.exited = []
        self._assumed = len(path.tests)
        return path

    def mask(self, path: Path, first_test: int = 0) -> Expr:
        tests = reduce(self.dag.intersection, path.tests[max(first_test, self._assumed) :], self.dag.all)
        return self.dag.intersection(tests, self.dag.const(path.lanes))

    def value(self, expr: Expr, path: Path) -> Value:
        if isinstance(expr, Var):
            if expr in self.changed and expr not in path.known:
                raise NotVectorizable
            return self._read(expr, path) if expr in path.known else expr
        if not expr.args:
            return self.dag.intern(expr)
        args = [self.value(arg, path) for arg in expr.args]
        if expr.area not in self._own_areas:
            return self.operations.applied(expr, args, path.lanes)
        assert expr.area
        cell = (expr.area, args[0].lo)
        if args[0].lo != args[0].hi or cell not in path.known or args[0].lo and (expr.area, _DIVERGENT) in path.known:
            raise NotVectorizable
        return self._read(cell, path)

    def _read(self, name: _Name, path: Path) -> Value:
        found = path.known[name]
        return found() if callable(found) else found

    def block(self, code: ir.Code, path: Path | None) -> Path | None:
        """Runs a block, which uses up the path. Returns the path of the lanes that reach its end."""
        for statement in code:
            if path is None:
                break
            self.dag.spend()
            try:
                after = self._statement(statement, path)
            except NotVectorizable:
                self.exited.append((None, path))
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
                self.exited.append((statement.loop, path))
                return None
            case ir.Clear() if statement.count <= _MOST_CLEARED:
                self._own_areas.add(statement.area)
                self._forget(statement.area, path)
                path.known.update({(statement.area, at): self.dag.none for at in range(statement.count)})
            case ir.Store() if statement.area in self._own_areas:
                self._store(statement.area, self.value(statement.exprs[0], path), statement.exprs[1], path)
            case ir.Copy() if self._copies_a_list(statement):
                self._forget(statement.area, path)
                for name, value in list(path.known.items()):
                    if isinstance(name, tuple) and name[0] is statement.source:
                        path.known[statement.area, name[1]] = value
            case _ if not ir.counts_steps(statement):
                raise NotVectorizable
        return path

    def _forget(self, area: Area, path: Path) -> None:
        for name in [name for name in path.known if isinstance(name, tuple) and name[0] is area]:
            del path.known[name]

    def _store(self, area: Area, index: Value, value: Expr, path: Path) -> None:
        if index.lo == index.hi:
            path.known[area, index.lo] = self.value(value, path)
        elif area.is_list and index.lo > 0:
            path.known[area, _DIVERGENT] = self.dag.none
        else:
            raise NotVectorizable

    def _copies_a_list(self, copy: ir.Copy) -> bool:
        is_whole = copy.area.is_list and all(start.lo == start.hi == 0 for start in copy.exprs[:2])
        return is_whole and copy.area is not copy.source and {copy.area, copy.source} <= self._own_areas

    def _narrowed(self, path: Path, mask: Expr) -> Path | None:
        lanes = path.lanes & self.dag.possible(mask)
        together = [self.dag.cheap_intersection(test, mask) for test in path.tests]
        if not lanes or self.dag.none in together:
            return None
        is_new = not mask.is_const and not any(map(is_, together, path.tests))
        return Path(lanes, (*path.tests, mask) if is_new else path.tests, dict(path.known))

    def _branch(self, statement: ir.If, path: Path) -> Path | None:
        test = statement.exprs[0]
        ends = []
        exited_before = len(self.exited)
        holds = self.operations.truth(self.value(test, path))
        flag = test.args[0] if test.op == "not" else test
        for block, mask, truth in zip(statement.blocks, (holds, self.dag.complement(holds)), (1, 0), strict=True):
            side = self._narrowed(path, mask)
            if side and isinstance(flag, Var) and flag in path.known and (flag.lo, flag.hi) == (0, 1):
                side.known[flag] = self.dag.const(truth if flag is test else 1 - truth)
            ends.append(self.block(block, side))
        return self.joined(ends, path if len(self.exited) == exited_before else None)

    def _loop(self, loop: ir.Loop, path: Path) -> Path | None:
        iterations = self._iterations(loop, path)
        exited_before = len(self.exited)
        going: Path | None = path._replace(known=dict(path.known))
        for number, (value, takes_part) in enumerate(iterations):
            if going is None:
                break
            if number == _MOST_ITERATIONS:
                self.exited.append((None, going))
                going = None
                break
            taking = self._narrowed(going, takes_part)
            others = None
            exited_now = len(self.exited)
            if takes_part is not self.dag.all:
                others = self._narrowed(going, self.dag.complement(takes_part))
            if taking and loop.var:
                taking.known[loop.var] = value
            taking = self.block(loop.blocks[0], taking)
            if others and loop.over == "range":
                self.exited.append((loop, others))
                others = None
            going = self.joined([taking, others], going if len(self.exited) == exited_now else None)
        ends = [end for target, end in self.exited[exited_before:] if target is loop]
        self.exited[exited_before:] = [pair for pair in self.exited[exited_before:] if pair[0] is not loop]
        return self.joined([*ends, going], path if len(self.exited) == exited_before else None)

    def _iterations(self, loop: ir.Loop, path: Path) -> Iterator[tuple[Value, Expr]]:
        """For each iteration, the loop variable's value and the mask of the lanes that run it.

        May raise `NotVectorizable`.
        """
        dag = self.dag
        operations = self.operations
        if not loop.exprs:
            return ((dag.none, dag.all) for _ in (range(1) if loop.over == "once" else count()))
        first, last = self.value(loop.exprs[0], path), self.value(loop.exprs[-1], path)
        iterations: list[tuple[Value, Expr]] = []
        if loop.over == "range":
            if first.lo != first.hi or last.hi - first.lo >= _MOST_ITERATIONS:
                raise NotVectorizable
            for number in map(dag.const, range(first.lo, last.hi + 1)):
                iterations.append((number, operations.truth(operations.applied(_AT_MOST, [number, last], path.lanes))))
        elif isinstance(first, Expr):
            if (possible := dag.possible(first)).bit_count() > _MOST_UNIFORM_ITERATIONS:
                raise NotVectorizable
            iterations = [(item, dag.broadcast(x.has(first, item))) for item in map(dag.const, members(possible))]
        else:
            for offset, mask in sorted(operations.relative_set(first, path.lanes).items()):
                iterations.append((operations.tables.moved_by(offset), mask))
        return iter(iterations)

    def joined(self, ends: list[Path | None], whole: Path | None) -> Path | None:
        """Merges paths, as at the end of a branch.

        `whole` is the path that they were split from, if no lane has left it.
        """
        paths = [path for path in ends if path]
        if len(paths) < 2:
            return paths[0] if paths else None
        levels = zip(*(path.tests for path in paths), strict=False)
        shared = len(list(takewhile(lambda tests: len(set(tests)) == 1, levels)))
        known = {}
        for name in dict.fromkeys(name for path in paths for name in path.known):
            having = [path for path in paths if name in path.known]
            if len(having) == len(paths) or isinstance(name, tuple):
                is_same = all(path.known[name] is having[0].known[name] for path in having)
                known[name] = having[0].known[name] if is_same else self._lazy_merge(name, having, shared)
        if whole:
            return whole._replace(known=known)
        lanes = reduce(int.__or__, (path.lanes for path in paths))
        tests = paths[0].tests[:shared]
        if any(len(path.tests) > shared for path in paths):
            tests += (self.dag.union(self.mask(path, shared) for path in paths),)
        return Path(lanes, tests, known)

    def _lazy_merge(self, name: _Name, paths: list[Path], shared: int) -> Callable[[], Value]:
        """Merges a variable's values lazily, since most variables are never read again."""

        def value() -> Value:
            parts = [(self.mask(path, shared), self._read(name, path)) for path in paths]
            known = [
                (mask.lo, part)
                for mask, part in parts
                if mask.is_const and isinstance(part, LaneTable | Expr) and is_known(part)
            ]
            return self.operations.tables.merged(known) if len(known) == len(parts) else self.operations.cases(parts)

        return cache(value)


def _checks_steps(statement: ir.If) -> bool:
    """Whether the branch checks the step limit. Masks take a fixed time, so they need no such check."""
    return any(isinstance(one, ir.Fail) and one.is_step_limit for one in statement.blocks[0])
