"""A game in progress, on the native engine."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Self

from .._base.diagnostics import RulesError
from .._engine.batch import Offers, Totals, numbers_in
from .._engine.llvm_source import FAILED
from .._engine.native import ILLEGAL, NativeEngine, disagree
from .._ir import code as ir
from .moves import Move
from .state import State
from .witness import answers_since

_new = object.__new__


class NativeState(State):
    __slots__ = ("_address", "_engine")
    _address: int
    _engine: NativeEngine

    def legal_moves(self) -> list[Move]:
        if self.player is None:
            return []
        table = self.game._moves
        return self._engine.moves(self._address, table.by_number) or [
            table.move(n) for n in numbers_in(self._offered())
        ]

    def apply(self, move: str) -> None:
        try:
            number = self.game._moves.numbers[move]
        except (KeyError, TypeError):
            number = -1
        seat = ILLEGAL if self.player is None else self._engine.step(self._address, number)
        if seat >= 0:
            self._log, self.player = (self._log, number), seat
        elif seat == ILLEGAL:
            self._answer(self._number_of(move))
        else:
            self._arrive(number, seat)

    def _answer(self, number: int) -> None:
        self._arrive(number, self._engine.resume(self._address, number))

    def _arrive(self, number: int, seat: int) -> None:
        if seat == FAILED:
            root, answers = answers_since(self._log, None)
            try:
                self.game._replay(root[1], [*answers, number])
            except RulesError as error:
                raise self._undone(error) from None
            disagree()
        self._log, self.player, self.over = (self._log, number), seat if seat >= 0 else None, seat == ir.OVER

    def _take(self, values: list[int]) -> None:
        self._memory = self._engine.load(values)
        self._address = self._memory.buffer_info()[0]

    def _offered(self) -> Offers:
        return self._engine.offers(self._memory)

    def _values(self) -> list[int]:
        return self._engine.dump(self._memory)

    def _totals(self, n: int, seed: int, policies: Sequence[ir.Code | None]) -> Totals:
        if self.player is None and not self.over:
            return super()._totals(n, seed, policies)
        return self._engine.playouts(self._memory, seed, range(n), policies)

    def _valuer(self, policy: ir.Code) -> Callable[[int], int]:
        query, explained = self._engine.query(policy), super()._valuer
        return lambda number: worth if (worth := query(self._address, number)) != FAILED else explained(policy)(number)

    def copy(self) -> Self:
        other = _new(self.__class__)
        other.game = self.game
        other.over = self.over
        other.player = self.player
        other._log = self._log
        other._engine = self._engine
        other._memory = memory = self._memory[:]
        other._address = memory.buffer_info()[0]
        return other
