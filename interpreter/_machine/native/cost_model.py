"""How long the native engine would take to compile a program. This needs no llvmlite."""

from ..._program import code as ir
from ..._program.coroutines import Blocks

LEAST_SECONDS = 0.1
# `benchmarks/calls.py` compares these estimates with the measured time.
_SECONDS_PER_FUNCTION = 0.000_8
_SECONDS_PER_OPERATION = 0.000_09


def seconds_to_compile(blocks: Blocks) -> float:
    """No function is large, so the time is linear in the number of operations."""
    cases = [case for callee in blocks.functions for case in callee.cases.values()]
    operations = sum(map(_operations, (*blocks.code, *cases)))
    return (
        LEAST_SECONDS + _SECONDS_PER_FUNCTION * (len(blocks.frames) + len(cases)) + _SECONDS_PER_OPERATION * operations
    )


def _operations(code: ir.Code) -> int:
    statements = [statement for statement in ir.walk(code) if not isinstance(statement, ir.Trace | ir.Fail)]
    exprs = [expr for statement in statements for expr in statement.exprs]
    for expr in exprs:
        exprs += [arg for arg in expr.args if arg.args]
    return len(statements) + len(exprs)
