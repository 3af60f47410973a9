"""Trip counts: how often, at most, each part of a program runs in one game."""

from collections import Counter
from collections.abc import Iterable, Iterator

from . import code as ir
from .coroutines import Blocks

ENDLESS = 1 << 63


def trips_through(loops: Iterable[ir.Loop], entries: int = 1) -> int:
    for loop in loops:
        if loop.over == "range":
            entries *= max(0, loop.exprs[1].hi - loop.exprs[0].lo + 1)
        elif loop.over == "bits":
            entries *= loop.exprs[0].hi.bit_count() if loop.exprs[0].is_const else loop.exprs[0].hi.bit_length()
        elif loop.over == "ever":
            entries *= ENDLESS
    return min(entries, ENDLESS)


def codes_with_trips(blocks: Blocks) -> Iterator[tuple[ir.Code, int]]:
    """Each block and each case of a function, with its trip count. Callers come first, except in a cycle."""
    calls = Counter[ir.Callee | None]({None: 1})

    def count_calls(code: ir.Code, trips: int) -> None:
        for statement in code:
            if isinstance(statement, ir.Call | ir.Enter):
                calls[statement.callee] += trips
            for inner in statement.blocks:
                count_calls(inner, trips_through([statement] if isinstance(statement, ir.Loop) else [], trips))

    def entries(callee: ir.Callee | None) -> int:
        return ENDLESS if callee and blocks.saved else calls[callee]

    for number, code in enumerate(blocks.code):
        count_calls(code, trips := trips_through(blocks.loops[number], entries(blocks.frame_of[number].callee)))
        yield code, trips
    for callee in reversed(blocks.functions):
        for code in callee.cases.values():
            count_calls(code, trips := min(entries(callee), ENDLESS))
            yield code, trips
