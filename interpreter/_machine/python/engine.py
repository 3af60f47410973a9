"""The Python engine. Its memory is a list of integers."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from ..._base import limits
from ..._base.chance import derive
from ..._base.diagnostics import RulesError
from ..._program import code as ir
from ..._program.program import Program
from ..batch import Offers, Tally, Totals, any_of, most_valued, numbers_in, win_unit
from ..log import Log, Resumed, answers_since, first_memory
from .source import Failure, Lazy, Source

Query = Callable[[list[int], int], int]
Listener = Callable[[ir.Note, list[Any]], object]


def mistake(failure: Failure) -> RulesError:
    statement, values = failure.args
    return RulesError([statement.explain(values)])


def _compiled(code: ir.Code, source: Source, may_try: bool) -> Query:
    """If it `may_try` moves, a failure can come before they are taken back."""
    with limits.deep_stack():
        function = source.query(code)

    def query(memory: list[int], argument: int) -> int:
        ticks, before = memory[ir.TICKS], memory[:] if may_try else None
        try:
            return int(function(memory, argument))
        except Failure as failure:
            if before:
                memory[:] = before
            raise mistake(failure) from None
        finally:
            memory[ir.TICKS] = ticks

    return query


def _writes(code: ir.Code) -> bool:
    whole = [*code, *(one for callee in ir.callees_of(code) for case in callee.cases.values() for one in case)]
    return bool(ir.state_written(whole))


class _Heard(list[tuple[int, int]]):
    """The offers of a traced run, which also carry its listener."""

    note: Listener


class PythonEngine:
    """`source` makes the writer of its code, so that a test can have one that checks every value."""

    def __init__(self, program: Program, traced: bool = False, source: type[Source] = Source) -> None:
        self.program = program
        self._source = source
        blocks = program.blocks
        in_play = blocks.frames[0].blocks
        after_moves = [block for stop, block in blocks.resumes.items() if stop >= 0 and not program.stops[stop].drawn]
        with limits.deep_stack():
            written = source(blocks, traced)
            self.first = written.functions([0, *(block for block in after_moves if block in in_play)])[0]
        self._blocks = written.blocks
        self.resumed: dict[int, Any] = {}
        """What `resuming` has given. A plain dict is quicker than one that fills itself."""
        self.offering = Lazy(lambda stop: written.blocks[blocks.offers[stop]] if stop in blocks.offers else None)
        self._queries: dict[int, tuple[ir.Code, Query]] = {}

    def resuming(self, stop: int) -> Any:
        if stop not in self.resumed:
            self.resumed[stop] = self._blocks[self.program.blocks.resumes[stop]]
        return self.resumed[stop]

    def _run(self, block: Any, memory: list[int], listener: Listener | None) -> Offers:
        offers: list[tuple[int, int]] = []
        if listener:
            offers = _Heard()
            offers.note = listener
        try:
            while block:
                block = block(memory, offers)
        except Failure as failure:
            raise mistake(failure) from None
        return offers

    def start(self, memory: list[int], listener: Listener | None = None) -> Offers:
        return self._run(self.first, memory, listener)

    def resume(self, memory: list[int], answer: int, listener: Listener | None = None) -> Offers:
        memory[ir.ANSWER] = answer
        return self._run(self.resumed.get(stop := memory[ir.STOP]) or self.resuming(stop), memory, listener)

    def offers(self, memory: list[int], listener: Listener | None = None) -> Offers:
        """Makes the offers of the present stop again."""
        return self._run(self.offering[memory[ir.STOP]], memory, listener)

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
            self._queries[id(code)] = (
                code,
                _compiled(code, self._source(), self.program.rules.has_trials and _writes(code)),
            )
        return self._queries[id(code)][1]

    def ask_once(self, code: ir.Code, memory: list[int]) -> int:
        """For a query that is not worth keeping."""
        return _compiled(code, self._source(), False)(memory, 0)

    def play(
        self, memory: list[int], seed: int, policies: Sequence[ir.Code | None], tally: Tally | None = None
    ) -> None:
        """Plays on from a decision to the end. `seed` gives the seats their streams."""
        streams = [derive(seed, seat) for seat in range(len(policies))]
        offers = self.offers(memory)
        while (seat := memory[ir.SEAT]) >= 0:
            if policy := policies[seat]:
                number = most_valued(offers, partial(self.query(policy), memory), streams, seat)
            else:
                number = any_of(offers, streams, seat)
            if tally:
                tally.decision(memory[ir.STOP], seat, numbers_in(offers), number)
            offers = self.resume(memory, number)

    def playouts(self, start: list[int], seed: int, games: range, policies: Sequence[ir.Code | None]) -> Totals:
        players = self.program.players
        totals = Totals.of_none(players)
        for index in games:
            memory = start[:]
            memory[ir.RANDOM], memory[ir.MANUAL] = (game_seed := derive(seed, index)), 0
            self.play(memory, game_seed, policies)
            wins, scores = (self.program.by_seat(memory, area) for area in self.program.totalled)
            for seat in range(players):
                totals.wins[seat] += wins[seat] and win_unit(players) // sum(wins)
                totals.scores[seat] += scores[seat]
        return totals
