"""Lowers the terms that hold statements: the lines of a function, and moves that are tried and taken back."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ..._model import terms as t
from ..._model.statements import Block
from ..._program import code as ir
from ..._program import expr as x
from ..._program.builder import Builder
from ..._program.expr import Area, Expr, Var
from ..._program.values import Bag, List, Value
from .expressions import Expressions
from .flow import Exit
from .numbering import Numbering
from .statements import Statements

_WORDS_COPIED_FOR_A_CHANGE = 3


def with_statements(expressions: Expressions, term: t.Does | t.Would) -> Value:
    statements = Statements(expressions, Numbering(None), explaining=False, may_call=False)
    with _quietly(expressions.b):
        return _given(statements, term) if isinstance(term, t.Does) else _tried(statements, term)


@contextmanager
def _quietly(b: Builder) -> Iterator[None]:
    outer, b.is_quiet = b.is_quiet, True
    try:
        yield
    finally:
        b.is_quiet = outer


def _given(statements: Statements, term: t.Does) -> Value:
    b, place = statements.b, statements.places.blank(term.type, "its value")
    with b.once() as whole:
        statements.flow.returns.append(Exit(lambda: b.leave(whole), place))
        statements.block(list(term.block))
    return place.value


def taken_back(statements: Statements, write: Callable[[], object]) -> ir.Code:
    """Writes code that leaves the state as it was, and gives what `write` wrote."""
    b = statements.b
    with b.into([]) as code, _quietly(b):
        write()
    changed = [area for area in ir.state_written(code) if (area.address or 0) < statements.places.layout.size]
    _drop_unread(code, set(changed), set())
    changed = [area for area in ir.state_written(code) if area in changed]
    undoing: ir.Code = []
    changed = [area for area in changed if not _undone_by_cell(b, code, area, undoing)]
    copies = [statements.scope.containers.area(area.size, area.words) for area in changed]
    for area, copy in zip(changed, copies, strict=True):
        b.emit(ir.Clear(copy, 0))
        _copy(b, copy, area)
    b.code += code + undoing
    for area, copy in zip(changed, copies, strict=True):
        _copy(b, area, copy)
    return code


def _drop_unread(code: ir.Code, state: set[Area], read_later: set[Var | Area]) -> None:
    """A change that nothing reads before it is taken back need not be made."""
    for statement in code[::-1]:
        if isinstance(statement, ir.Store) and statement.area in state and statement.area not in read_later:
            code.remove(statement)
            continue
        if isinstance(statement, ir.Call) or isinstance(statement, ir.Loop) and statement.over != "once":
            read_later.update(_all_read([statement]))
        for block in statement.blocks:
            _drop_unread(block, state, read_later)
        read_later.update(ir.inputs(statement))


def _all_read(code: ir.Code, skip_public: bool = False) -> Iterator[Var | Area]:
    bodies = [code, *(case for callee in ir.callees_of(code) for case in callee.cases.values())]
    return (read for body in bodies for one in ir.walk(body) for read in ir.inputs(one, skip_public))


def _undone_by_cell(b: Builder, code: ir.Code, area: Area, undoing: ir.Code) -> bool:
    """Where few cells of an area can change, each change notes what it overwrites. Gives whether that was so."""
    in_loops = [
        one for loop in ir.walk(code) if isinstance(loop, ir.Loop) and loop.over != "once" for one in ir.walk([loop])
    ]
    changes = [one for one in ir.walk(code) if one.written is area]
    is_few = _WORDS_COPIED_FOR_A_CHANGE * len(changes) < area.size * area.words
    if (
        not is_few
        or any(one.written is area for one in in_loops)
        or not all(isinstance(one, ir.Store) for one in changes)
    ):
        return False
    lo, hi = (0, (1 << 64 * area.words) - 1) if area.words > 1 else (-(1 << 63), (1 << 63) - 1)
    for block in [code, *(block for one in ir.walk(code) for block in one.blocks)]:
        for change in [one for one in block if one in changes]:
            # A change that is never made puts the first cell back as it was to begin with.
            at, old = b.variable(0, 0, area.size - 1), b.variable(x.load(area, 0, lo, hi), lo, hi)
            noting = [ir.Assign(at, change.exprs[0]), ir.Assign(old, x.load(area, at, lo, hi))]
            block[block.index(change) : block.index(change)] = noting
            changes[changes.index(change)] = ir.Store(area, at, old)
    undoing += reversed(changes)
    return True


def try_out(statements: Statements, block: Block) -> None:
    """Whatever would leave the statements only ends them."""
    b, flow = statements.b, statements.flow
    with b.once() as whole:
        flow.game = whole
        flow.breaks.append(lambda: b.leave(whole))
        flow.returns.append(Exit(lambda: b.leave(whole)))
        statements.block(block)


def _tried(statements: Statements, term: t.Would) -> Value:
    b, scope, holds = statements.b, statements.scope, Var(0, 1)
    known = {local: value for local, value in scope.bound.items() if local in term.free}

    def write() -> None:
        try_out(statements, list(term.block))
        b.assign(holds, scope.scalar(term.condition))

    with scope.binding([(local, _own_copy(statements, local, value)) for local, value in known.items()]):
        code = taken_back(statements, write)
    # A secret may get to the answer by way of public state, where `Secrets` does not follow it.
    holds.secret = any(read.secret for read in _all_read(code, skip_public=True))
    result: Expr = holds
    for value in known.values():
        word = x.load(value.area, value.start, 0, b.largest) if isinstance(value, Bag | List) else value
        if isinstance(word, Expr):
            result = b.shallow(x.and_(result, x.eq(word, word)))
    return result


def _own_copy(statements: Statements, local: t.Local, value: Value) -> Value:
    """The statements may change the local, or the state that it stands for."""
    if local.changed:
        return statements.places.copy_of(local, value)
    is_state = isinstance(value, Bag | List) and value.area.address
    return statements.scope.containers.snapshot(value) if is_state else value


def _copy(b: Builder, target: Area, source: Area) -> None:
    if source.words == 1:
        b.emit(ir.Copy(target, x.ZERO, source, x.ZERO, x.const(source.size)))
    else:  # a wide cell takes one slot in a local of the Python engine, and several in the state
        most = (1 << 64 * source.words) - 1
        b.count(0, x.const(source.size - 1), lambda at: b.store(target, at, x.load(source, at, 0, most)))
