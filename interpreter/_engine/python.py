"""The Python engine. Its memory is a list of integers."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from .._base import limits
from .._base.chance import derive
from .._base.diagnostics import RulesError
from .._ir import code as ir
from .._lower.program import Program
from .batch import Offers, Tally, Totals, any_of, most_valued, numbers_in, win_unit
from .python_source import Failure, Source

Query = Callable[[list[int], int], int]
Listener = Callable[[ir.Note, list[Any]], object]


def mistake(failure: Failure) -> RulesError:
    statement, values = failure.args
    return RulesError([statement.explain(values)])


def compile_query(code: ir.Code) -> Query:
    source = Source()
    with limits.deep_stack():
        source.query(code)
        function = source.compiled()["query"]

    def query(memory: list[int], argument: int) -> int:
        ticks = memory[ir.TICKS]
        try:
            return int(function(memory, argument))
        except Failure as failure:
            raise mistake(failure) from None
        finally:
            memory[ir.TICKS] = ticks

    return query


class _Heard(list[tuple[int, int]]):
    """The offers of a traced run, which also carry its listener."""

    note: Listener


class PythonEngine:
    def __init__(self, program: Program, traced: bool = False) -> None:
        self.program = program
        source = Source(traced)
        with limits.deep_stack():
            source.program(program.blocks)
            functions = source.compiled()
        self.first = functions["b0"]
        self.resumes = {stop: functions[f"b{block}"] for stop, block in program.blocks.resumes.items()}
        self.offering = {stop: functions[f"b{block}"] for stop, block in program.blocks.offers.items()}
        self._queries: dict[int, tuple[ir.Code, Query]] = {}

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
        return self._run(self.resumes[memory[ir.STOP]], memory, listener)

    def offers(self, memory: list[int], listener: Listener | None = None) -> Offers:
        """Makes the offers of the present stop again."""
        return self._run(self.offering.get(memory[ir.STOP]), memory, listener)

    def query(self, code: ir.Code) -> Query:
        if id(code) not in self._queries:
            self._queries[id(code)] = (code, compile_query(code))
        return self._queries[id(code)][1]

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
        totals = Totals([0] * players, [0] * players)
        for index in games:
            memory = start[:]
            memory[ir.RANDOM], memory[ir.MANUAL] = (game_seed := derive(seed, index)), 0
            self.play(memory, game_seed, policies)
            wins, scores = (self.program.by_seat(memory, area) for area in self.program.totalled)
            for seat in range(players):
                totals.wins[seat] += wins[seat] and win_unit(players) // sum(wins)
                totals.scores[seat] += scores[seat]
        return totals
