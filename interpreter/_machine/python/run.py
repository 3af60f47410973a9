"""A game in progress, on the Python engine."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Self

from ..._program import code as ir
from ..._program.code import ANSWER, SEAT, YIELD_POINT
from ..._program.moves import Move, MoveTable
from ..batch import MoveMasks, Tally
from ..log import Origin, Resumed, first_memory
from ..run import Run
from .engine import PythonEngine, rules_error
from .source import CheckFailed

_new = object.__new__


class PythonRun(Run):
    __slots__ = ("engine", "masks")

    def __init__(self, engine: PythonEngine, table: MoveTable, origin: Origin) -> None:
        self.engine = engine
        self.table = table
        self.log = (None, origin)
        self.memory = memory = first_memory(engine.program, origin)
        self.masks = engine.offers(memory) if isinstance(origin, Resumed) else engine.start(memory)
        self.set_seat(memory[SEAT])

    def legal_moves(self) -> list[Move]:
        if self.player is None:
            return []
        table = self.table
        masks = self.masks
        if len(masks) == 1:
            return table[masks[0]].copy()
        moves: list[Move] = []
        for mask in masks:
            moves += table[mask]
        return moves

    def apply(self, move: str) -> None:
        # This is the hot path, so its helpers are inlined by hand.
        try:
            number = self.table.numbers[move]
        except (KeyError, TypeError):
            number = -1
        for first, bits in self.masks if self.player is not None else ():
            if number >= first and bits >> number - first & 1:
                break
        else:
            number = self.number_of(move)
        memory = self.memory
        memory[ANSWER] = number
        try:
            block = self.engine.resumed[memory[YIELD_POINT]]
        except KeyError:
            block = self.engine.resuming(memory[YIELD_POINT])
        masks: list[tuple[int, int]] = []
        try:
            while block:
                block = block(memory, masks)
        except CheckFailed as failure:
            self.memory = self.engine.replay(self.log)
            raise rules_error(failure) from None
        self.log = (self.log, number)
        self.masks = masks
        if (seat := memory[SEAT]) >= 0:
            self.player = seat
        else:
            self.set_seat(seat)

    def answer(self, number: int) -> None:
        self.apply(self.move(number))

    def move_masks(self) -> MoveMasks:
        return self.masks

    def values(self) -> list[int]:
        values: list[int] = self.memory
        return values

    def valuer(self, strategy: ir.Code) -> Callable[[int], int]:
        return partial(self.engine.query(strategy), self.memory)

    def play_out(self, seed: int, policies: Sequence[ir.Code | None], tally: Tally) -> None:
        self.engine.play(self.memory, seed, policies, tally)

    def copy(self) -> Self:
        other = _new(self.__class__)
        other.engine = self.engine
        other.table = self.table
        other.over = self.over
        other.player = self.player
        other.log = self.log
        other.masks = self.masks
        other.memory = self.memory[:]
        return other
