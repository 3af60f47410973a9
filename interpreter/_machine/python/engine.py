"""The Python engine. Its memory is a list of integers."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from ..._base import limits
from ..._base.diagnostics import RulesError
from ..._base.rng import derive
from ..._program import code as ir
from ..._program.program import Program
from ..batch import MoveMasks, Tally, Totals, any_of, most_valued, numbers_in, win_unit
from ..log import Log, Resumed, answers_since, first_memory
from .source import CheckFailed, LazyFunctions, PythonEmitter

Query = Callable[[list[int], int], int]
Listener = Callable[[ir.Trace, list[Any]], object]


def rules_error(failure: CheckFailed) -> RulesError:
    statement, values = failure.args
    failure.args = ()  # Dask pickles an error with its context, and a statement cannot be pickled
    return RulesError([statement.explain(values)])


def _compiled(code: ir.Code, source: PythonEmitter, speculates: bool) -> Query:
    """With `speculates`, the query speculates. It can then fail before its rollback, so the memory is restored here."""
    with limits.deep_stack():
        function = source.query(code)

    def query(memory: list[int], argument: int) -> int:
        ticks = memory[ir.TICKS]
        before = memory[:] if speculates else None
        try:
            return int(function(memory, argument))
        except CheckFailed as failure:
            if before:
                memory[:] = before
            raise rules_error(failure) from None
        finally:
            memory[ir.TICKS] = ticks

    return query


def _writes(code: ir.Code) -> bool:
    whole = [*code, *(one for callee in ir.callees_of(code) for case in callee.cases.values() for one in case)]
    return bool(ir.state_written(whole))


class _TracedMasks(list[tuple[int, int]]):
    """The list of move masks in a traced run. It also carries the listener to the generated code."""

    listener: Listener


class PythonEngine:
    """`source` is the class that generates the code. A test passes one that checks every value."""

    def __init__(self, program: Program, traced: bool = False, source: type[PythonEmitter] = PythonEmitter) -> None:
        self.program = program
        self._source = source
        blocks = program.blocks
        in_play = blocks.frames[0].blocks
        after_moves = [
            block
            for yield_point, block in blocks.resumes.items()
            if yield_point >= 0 and not program.yield_points[yield_point].drawn
        ]
        with limits.deep_stack():
            emitter = source(blocks, traced)
            self.first = emitter.functions([0, *(block for block in after_moves if block in in_play)])[0]
        self._blocks = emitter.blocks
        self.resumed: dict[int, Any] = {}
        """A cache for `resuming`. A plain dict is quicker than one that fills itself."""
        self._move_blocks = LazyFunctions(
            lambda yield_point: emitter.blocks[blocks.offers[yield_point]] if yield_point in blocks.offers else None
        )
        self._queries: dict[int, tuple[ir.Code, Query]] = {}

    def resuming(self, yield_point: int) -> Any:
        if yield_point not in self.resumed:
            self.resumed[yield_point] = self._blocks[self.program.blocks.resumes[yield_point]]
        return self.resumed[yield_point]

    def _run(self, block: Any, memory: list[int], listener: Listener | None) -> MoveMasks:
        masks: list[tuple[int, int]] = []
        if listener:
            masks = _TracedMasks()
            masks.listener = listener
        try:
            while block:
                block = block(memory, masks)
        except CheckFailed as failure:
            raise rules_error(failure) from None
        return masks

    def start(self, memory: list[int], listener: Listener | None = None) -> MoveMasks:
        return self._run(self.first, memory, listener)

    def resume(self, memory: list[int], answer: int, listener: Listener | None = None) -> MoveMasks:
        memory[ir.ANSWER] = answer
        yield_point = memory[ir.YIELD_POINT]
        return self._run(self.resumed.get(yield_point) or self.resuming(yield_point), memory, listener)

    def offers(self, memory: list[int], listener: Listener | None = None) -> MoveMasks:
        """Lists the legal moves of the current yield point again."""
        return self._run(self._move_blocks[memory[ir.YIELD_POINT]], memory, listener)

    def replay(self, log: Log) -> list[int]:
        (_, origin), answers = answers_since(log, None)
        memory = first_memory(self.program, origin)
        if not isinstance(origin, Resumed):
            self.start(memory)
        for answer in answers:
            self.resume(memory, answer)
        return memory

    def query(self, code: ir.Code) -> Query:
        if id(code) not in self._queries:
            speculates = self.program.rules.has_speculation and _writes(code)
            self._queries[id(code)] = code, _compiled(code, self._source(), speculates)
        return self._queries[id(code)][1]

    def play(
        self, memory: list[int], seed: int, policies: Sequence[ir.Code | None], tally: Tally | None = None
    ) -> None:
        """Plays from a decision to the end. Each seat's random stream is derived from `seed`."""
        streams = [derive(seed, seat) for seat in range(len(policies))]
        masks = self.offers(memory)
        while (seat := memory[ir.SEAT]) >= 0:
            if policy := policies[seat]:
                number = most_valued(masks, partial(self.query(policy), memory), streams, seat)
            else:
                number = any_of(masks, streams, seat)
            if tally:
                tally.decision(memory[ir.YIELD_POINT], seat, numbers_in(masks), number)
            masks = self.resume(memory, number)

    def playouts(self, start: list[int], seed: int, games: range, policies: Sequence[ir.Code | None]) -> Totals:
        players = self.program.players
        totals = Totals.of_none(players)
        for index in games:
            memory = start[:]
            game_seed = derive(seed, index)
            memory[ir.RANDOM] = game_seed
            memory[ir.MANUAL] = 0
            self.play(memory, game_seed, policies)
            wins, scores = (self.program.by_seat(memory, area) for area in self.program.totalled)
            for seat in range(players):
                if wins[seat]:
                    totals.wins[seat] += win_unit(players) // sum(wins)
                totals.scores[seat] += scores[seat]
        return totals
