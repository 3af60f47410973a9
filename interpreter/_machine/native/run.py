"""A game in progress, on the native engine."""

from collections.abc import Callable, Sequence
from typing import Self

from ..._base.rng import signed
from ..._program import code as ir
from ..._program.moves import Move, MoveTable
from ..batch import MoveMasks, Tally, Totals
from ..log import Origin, Resumed
from ..run import Run
from ..status import FAILED
from .engine import ILLEGAL, NativeEngine, engines_disagree
from .text import address_of

_new = object.__new__


class NativeRun(Run):
    __slots__ = ("address", "engine")

    def __init__(self, engine: NativeEngine, table: MoveTable, origin: Origin) -> None:
        self.engine = engine
        self.table = table
        self.log = (None, origin)
        if isinstance(origin, Resumed):
            self._take(origin.memory)
        else:
            self.memory = memory = engine.first_memory[:]
            self.address = address_of(memory)
            memory[ir.RANDOM] = signed(origin[0])
            memory[ir.MANUAL] = origin[1]
            if engine.begin(memory) == FAILED:
                engine.python_engine().replay(self.log)
                engines_disagree()
        self.set_seat(self.memory[ir.SEAT])

    def _take(self, values: Sequence[int]) -> None:
        self.memory = self.engine.load(values)
        self.address = address_of(self.memory)

    def legal_moves(self) -> list[Move]:
        if self.player is None:
            return []
        return self.engine.moves(self.address, self.table.by_number) or [*map(self.table.move, self.legal_numbers())]

    def apply(self, move: str) -> None:
        try:
            number = self.table.numbers[move]
        except (KeyError, TypeError):
            number = -1
        seat = ILLEGAL if self.player is None else self.engine.step(self.address, number)
        if seat >= 0:
            self.log = (self.log, number)
            self.player = seat
        elif seat == ILLEGAL:
            self.answer(self.number_of(move))
        else:
            self._arrive(number, seat)

    def answer(self, number: int) -> None:
        self._arrive(number, self.engine.resume(self.memory, number))

    def _arrive(self, number: int, seat: int) -> None:
        if seat == FAILED:
            python = self.engine.python_engine()
            self._take(before := python.replay(self.log))
            python.resume(before, number)
            engines_disagree()
        self.log = (self.log, number)
        self.set_seat(seat)

    def move_masks(self) -> MoveMasks:
        return self.engine.move_masks(self.memory)

    def values(self) -> list[int]:
        return self.engine.dump(self.memory)

    def valuer(self, strategy: ir.Code) -> Callable[[int], int]:
        def value_of(number: int) -> int:
            found = self.engine.ask(strategy, self.memory, number)
            return self.engine.python_engine().query(strategy)(self.values(), number) if found == FAILED else found

        return value_of

    def play_out(self, seed: int, policies: Sequence[ir.Code | None], tally: Tally) -> None:
        self.engine.play(self.memory, seed, policies, tally)

    def own_playouts(self, n: int, seed: int, policies: Sequence[ir.Code | None]) -> Totals:
        return self.engine.playouts(self.memory, seed, range(n), policies)

    def copy(self) -> Self:
        other = _new(self.__class__)
        other.engine = self.engine
        other.table = self.table
        other.over = self.over
        other.player = self.player
        other.log = self.log
        other.memory = memory = self.memory[:]
        other.address = memory.buffer_info()[0]
        return other
