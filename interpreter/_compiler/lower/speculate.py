"""Speculative execution: `would`, `ensuring`, `may` and `try` run statements and then roll them back.

A function body made of statements, the other term that contains statements, is lowered here too.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ..._model import terms as t
from ..._model.deeds import can_stop, check_trial_depth, worth_trying
from ..._model.statements import Block
from ..._program import code as ir
from ..._program import expr as x
from ..._program.builder import Builder
from ..._program.expr import Area, Expr, Var
from ..._program.values import Bag, List, Value
from .expressions import ExpressionLowerer
from .flow import Exit
from .numbering import Numbering
from .statements import StatementLowerer
from .trial import TrialLowerer

_WORDS_COPIED_FOR_A_CHANGE = 3


def with_statements(expressions: ExpressionLowerer, term: t.Does | t.Would) -> Value:
    lowerer = TrialLowerer if isinstance(term, t.Can) else StatementLowerer
    statements = lowerer(expressions, Numbering(None), explaining=False, may_call=False)
    with _untraced(expressions.b), _deeper(expressions.b, term):
        return _function_body(statements, term) if isinstance(term, t.Does) else _would(statements, term)


@contextmanager
def _deeper(b: Builder, term: t.Term) -> Iterator[None]:
    """Counts the trials inside one another. The checker cannot see those that procedures bring in."""
    outer = b.trial_depth
    if isinstance(term, t.Can):
        b.trial_depth += 1
    try:
        check_trial_depth(b.trial_depth, term.span)
        yield
    finally:
        b.trial_depth = outer


@contextmanager
def _untraced(b: Builder) -> Iterator[None]:
    outer = b.is_untraced
    b.is_untraced = True
    try:
        yield
    finally:
        b.is_untraced = outer


def _function_body(statements: StatementLowerer, term: t.Does) -> Value:
    b = statements.b
    result = statements.assignments.blank(term.type, "its value")
    with b.once() as whole:
        statements.flow.returns.append(Exit(lambda: b.leave(whole), result))
        statements.block(list(term.block))
    return result.value


def taken_back(statements: StatementLowerer, write: Callable[[], object]) -> ir.Code:
    """Writes the code of `write`, and then code that restores the state. Returns the first."""
    b = statements.b
    with b.into([]) as code, _untraced(b):
        write()
    changed = [area for area in ir.state_written(code) if (area.address or 0) < statements.assignments.layout.size]
    _drop_dead_stores(code, set(changed), set())
    changed = [area for area in ir.state_written(code) if area in changed]
    undo: ir.Code = []
    changed = [area for area in changed if not _add_undo_log(b, code, area, undo)]
    copies = [statements.scope.containers.area(area.size, area.words) for area in changed]
    for area, copy in zip(changed, copies, strict=True):
        b.emit(ir.Clear(copy, 0))
        _copy(b, copy, area)
    b.code += code + undo
    for area, copy in zip(changed, copies, strict=True):
        _copy(b, area, copy)
    return code


def _drop_dead_stores(code: ir.Code, state: set[Area], read_later: set[Var | Area]) -> None:
    """Dead store elimination: removes the stores that nothing reads before they are rolled back."""
    for statement in code[::-1]:
        if isinstance(statement, ir.Store) and statement.area in state and statement.area not in read_later:
            code.remove(statement)
            continue
        if isinstance(statement, ir.Call) or isinstance(statement, ir.Loop) and statement.over != "once":
            read_later.update(_all_read([statement]))
        for block in statement.blocks:
            _drop_dead_stores(block, state, read_later)
        read_later.update(ir.inputs(statement))


def _all_read(code: ir.Code, skip_public: bool = False) -> Iterator[Var | Area]:
    bodies = [code, *(case for callee in ir.callees_of(code) for case in callee.cases.values())]
    return (read for body in bodies for one in ir.walk(body) for read in ir.inputs(one, skip_public))


def _add_undo_log(b: Builder, code: ir.Code, area: Area, undo: ir.Code) -> bool:
    """If few cells of the area can change, makes each store log the value that it overwrites.

    Returns whether it did.
    """
    in_loops = [
        one for loop in ir.walk(code) if isinstance(loop, ir.Loop) and loop.over != "once" for one in ir.walk([loop])
    ]
    changes = [one for one in ir.walk(code) if one.written is area]
    is_few = _WORDS_COPIED_FOR_A_CHANGE * len(changes) < area.size * area.words
    is_in_a_loop = any(one.written is area for one in in_loops)
    if not is_few or is_in_a_loop or not all(isinstance(one, ir.Store) for one in changes):
        return False
    lo, hi = (0, (1 << 64 * area.words) - 1) if area.words > 1 else (-(1 << 63), (1 << 63) - 1)
    for block in [code, *(block for one in ir.walk(code) for block in one.blocks)]:
        for change in [one for one in block if one in changes]:
            # If the store never runs, its undo writes the first cell's original value, which does no harm.
            at = b.variable(0, 0, area.size - 1)
            old = b.variable(x.load(area, 0, lo, hi), lo, hi)
            logging = [ir.Assign(at, change.exprs[0]), ir.Assign(old, x.load(area, at, lo, hi))]
            block[block.index(change) : block.index(change)] = logging
            changes[changes.index(change)] = ir.Store(area, at, old)
    undo += reversed(changes)
    return True


def try_out(statements: StatementLowerer, block: Block) -> None:
    """Lowers statements to run speculatively. A `break`, a `return` or an `end game` in them only ends them."""
    b = statements.b
    flow = statements.flow
    with b.once() as whole:
        flow.game = whole
        flow.breaks.append(lambda: b.leave(whole))
        flow.returns.append(Exit(lambda: b.leave(whole)))
        statements.block(block)


def _would(statements: StatementLowerer, term: t.Would) -> Value:
    b = statements.b
    scope = statements.scope
    block = list(term.block)
    if isinstance(term, t.Can) and not (block := worth_trying(block)):
        return x.ONE
    holds = Var(0, 1)
    known = {local: value for local, value in scope.bound.items() if local in term.free}

    def write() -> None:
        if isinstance(term, t.Can) or can_stop(block):
            b.assign(holds, 0)
        with statements.flow.attempt():
            statements.flow.give_up = statements.flow.stop if isinstance(term, t.Can) else None
            try_out(statements, block)
            b.assign(holds, scope.scalar(term.condition))

    with scope.binding([(local, _own_copy(statements, local, value)) for local, value in known.items()]):
        code = taken_back(statements, write)
    # A secret can reach the result through public state, where the taint analysis does not follow it.
    holds.secret = any(read.secret for read in _all_read(code, skip_public=True))
    result: Expr = holds
    for value in known.values():
        word = x.load(value.area, value.start, 0, b.largest) if isinstance(value, Bag | List) else value
        if isinstance(word, Expr):
            result = b.shallow(x.and_(result, x.eq(word, word)))
    return result


def _own_copy(statements: StatementLowerer, local: t.Local, value: Value) -> Value:
    """Copies a local that the statements may change, or that refers to state which they may change."""
    if local.changed:
        return statements.assignments.copy_of(local, value)
    is_state = isinstance(value, Bag | List) and value.area.address
    return statements.scope.containers.snapshot(value) if is_state else value


def _copy(b: Builder, target: Area, source: Area) -> None:
    if source.words == 1:
        b.emit(ir.Copy(target, x.ZERO, source, x.ZERO, x.const(source.size)))
    else:  # a wide cell takes one slot in a local of the Python engine, and several in the state
        most = (1 << 64 * source.words) - 1
        b.count(0, x.const(source.size - 1), lambda at: b.store(target, at, x.load(source, at, 0, most)))
