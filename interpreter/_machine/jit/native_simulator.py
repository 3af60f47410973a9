"""`Simulator` on the native engine."""

import ctypes
from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

from ..._program.code import MANUAL, RANDOM, SEAT
from ..native.text import OFFER_COUNT, OFFERS, address_of
from ..status import FAILED
from .intrinsics import Cells, cells, copy_cells, lowest_bit
from .simulator import Simulator, SimulatorQueries

if TYPE_CHECKING:
    from ..native.engine import NativeEngine

_GAME_FUNCTION = ctypes.PYFUNCTYPE(ctypes.c_int64, *[ctypes.c_int64] * 6)
_BEGIN, _OFFER, _RESUME, _PLAY, _FIRST_QUERY = range(5)


def call_game(address: int, memory: Any, context: Any, one: int, other: int) -> int:
    """An intrinsic. A function that takes fewer arguments does not mind the rest."""
    return int(_GAME_FUNCTION(address)(address_of(memory), address_of(context), one, other, 0, 0))


@dataclass
class NativeSimulator(Simulator):
    memory: Cells
    masked: Cells
    size: int
    context: Cells
    starts: Cells
    functions: Cells
    playout_policies: int

    @classmethod
    def of(cls, engine: "NativeEngine", queries: SimulatorQueries, room: int) -> Self:
        functions = [engine.entry(name) for name in ("begin", "reoffer", "resume", "play")]
        functions += [engine.query_address(code) if code else 0 for code in queries.by_number]
        size = engine.program.layout.size
        return cls(
            memory=cells(size + room),
            masked=cells(size + room),
            size=size,
            context=engine.new_context(),
            starts=cells(0),
            functions=array("q", functions),
            playout_policies=engine.pointers([next(iter(queries.strategies), None)] * engine.program.players),
        )

    def new_cells(self, count: int) -> Cells:
        return cells(count)

    def take(self, starts: Sequence[Sequence[int]]) -> None:
        self.starts = array("q")
        for state in starts:
            self.starts.extend(state)

    def start(self, index: int, seed: int) -> None:
        copy_cells(self.memory, 0, self.starts, index * self.size, self.size)
        self.memory[RANDOM] = seed
        self.memory[MANUAL] = 0

    def _run(self, function: int, argument: int) -> int:
        status = call_game(self.functions[function], self.memory, self.context, argument, self.playout_policies)
        return FAILED if status == FAILED else self.memory[SEAT]

    def begin(self) -> int:
        return self._run(_BEGIN, 0)

    def offer(self) -> int:
        return self._run(_OFFER, 0)

    def list_moves(self, moves: Cells) -> int:
        count = 0
        for at in range(OFFERS, OFFERS + 2 * self.context[OFFER_COUNT], 2):
            bits = self.context[at + 1]
            while bits:
                moves[count] = self.context[at] + lowest_bit(bits)
                bits &= bits - 1
                count += 1
        return count

    def list_masks(self, words: Cells) -> int:
        context = self.context
        for at in range(2 * context[OFFER_COUNT]):
            words[at] = context[OFFERS + at]
        return context[OFFER_COUNT]

    def list_outcomes(self, outcomes: Cells, weights: Cells, most: int) -> int:
        count = self.context[OFFER_COUNT]
        for at in range(min(count, most)):
            outcomes[at] = self.context[OFFERS + 2 * at]
            weights[at] = self.context[OFFERS + 2 * at + 1]
        return count

    def make(self, move: int) -> int:
        return self._run(_RESUME, move)

    def play_out(self, seed: int) -> int:
        return self._run(_PLAY, seed)

    def ask(self, query: int, argument: int) -> int:
        return call_game(self.functions[_FIRST_QUERY + query], self.memory, self.context, argument, 0)

    def ask_masked(self, query: int, argument: int) -> int:
        return call_game(self.functions[_FIRST_QUERY + query], self.masked, self.context, argument, 0)
