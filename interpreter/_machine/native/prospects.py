"""Whether the native engine can run here, and what it costs to start. Neither needs llvmlite to be there."""

import re
from functools import cache

from ..._program import code as ir
from ..._program.split import Blocks

_OLDEST_LLVMLITE = (0, 45)
LEAST_SECONDS = 0.1
_SECONDS_A_FUNCTION, _SECONDS_AN_OPERATION = 0.000_8, 0.000_09
"""`benchmarks/calls.py` sets these beside the time that it really takes."""


@cache
def fault() -> str:
    """Why the native engine cannot run here, if it cannot. Another package may have left any llvmlite."""
    try:
        import llvmlite

        if tuple(map(int, re.findall(r"\d+", llvmlite.__version__)[:2])) < _OLDEST_LLVMLITE:
            return f"it is version {llvmlite.__version__}, older than {'.'.join(map(str, _OLDEST_LLVMLITE))}"
        from .engine import try_out

        try_out()
    except Exception as error:  # a broken library fails in any way it likes
        return " ".join(str(error).split()).rstrip(".") or type(error).__name__
    return ""


def seconds_to_compile(blocks: Blocks) -> float:
    """No function is large, so the time goes with the number of operations."""
    cases = [case for callee in blocks.functions for case in callee.cases.values()]
    operations = sum(map(_operations, (*blocks.code, *cases)))
    return LEAST_SECONDS + _SECONDS_A_FUNCTION * (len(blocks.frames) + len(cases)) + _SECONDS_AN_OPERATION * operations


def _operations(code: ir.Code) -> int:
    statements = [statement for statement in ir.walk(code) if not isinstance(statement, ir.Note | ir.Fail)]
    exprs = [expr for statement in statements for expr in statement.exprs]
    for expr in exprs:
        exprs += [arg for arg in expr.args if arg.args]
    return len(statements) + len(exprs)
