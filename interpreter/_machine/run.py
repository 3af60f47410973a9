"""A game in progress: the interface that both engines implement, and the code that they share."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any, Self

from .._base.diagnostics import IllegalMove
from .._base.rng import branch_of, by_weight
from .._program import code as ir
from .._program.moves import Move, MoveTable, why_not
from .._program.program import YieldPoint
from .batch import MoveMasks, Tally, Totals, numbers_in
from .log import Log
from .result import Result, result_in


class Run(ABC):
    """`player` is the seat to move, or None at a draw and at the end.

    `memory` is in the engine's own form. Its narrow cells can be read as they are, and `values` gives all of them.
    """

    __slots__ = ("log", "memory", "over", "player", "table")
    log: Log
    memory: Any
    over: bool
    player: int | None
    table: MoveTable

    @abstractmethod
    def legal_moves(self) -> list[Move]: ...

    @abstractmethod
    def apply(self, move: str) -> None:
        """Makes a move. An illegal move, or one on which the rules fail, leaves the run as it was."""

    @abstractmethod
    def answer(self, number: int) -> None:
        """Like `apply`, for the number of a legal move or outcome."""

    @abstractmethod
    def move_masks(self) -> MoveMasks: ...

    @abstractmethod
    def values(self) -> list[int]:
        """The memory in the Python engine's form. The caller must not change it."""

    @abstractmethod
    def valuer(self, strategy: ir.Code) -> Callable[[int], int]:
        """A function from a move's number to its value under a strategy."""

    @abstractmethod
    def play_out(self, seed: int, policies: Sequence[ir.Code | None], tally: Tally) -> None:
        """Plays to the end without keeping the log, so only the memory is valid afterwards."""

    @abstractmethod
    def copy(self) -> Self: ...

    def own_playouts(self, n: int, seed: int, policies: Sequence[ir.Code | None]) -> Totals | None:
        """Plays a batch on this run's engine, if that is always the quickest. Otherwise None."""
        return None

    def set_seat(self, seat: int) -> None:
        """Sets `player` and `over` from the value of the SEAT slot."""
        self.player = seat if seat >= 0 else None
        self.over = seat == ir.OVER

    @property
    def yield_point(self) -> YieldPoint:
        """The decision or the draw that is due."""
        yield_point: YieldPoint = self.table.program.yield_points[self.memory[ir.YIELD_POINT]]
        return yield_point

    @property
    def is_at_draw(self) -> bool:
        return self.player is None and not self.over

    @property
    def result(self) -> Result:
        return result_in(self.table.program, self.memory)

    def legal_numbers(self) -> list[int]:
        return [] if self.player is None else numbers_in(self.move_masks())

    def move(self, number: int) -> Move:
        """The move or the outcome that a number stands for here."""
        drawn = self.yield_point.drawn
        return self.table.outcome(drawn, number) if drawn else self.table.move(number)

    def number_of(self, move: object) -> int:
        """The number of a move or an outcome, as someone typed it. Raises `IllegalMove` unless it is legal."""
        text = " ".join(str(move).split())
        if self.over:
            raise IllegalMove(f"`{text}` is not legal: the game is over.")
        if drawn := self.yield_point.drawn:
            known = self.table.outcomes.get((drawn, text))
            if known is not None and known in dict(self.move_masks()):  # a large draw has too many to put into words
                return known
            weights = self.weights()
            if found := weights.get(Move(text)) or weights.get(Move(f"chance {text}")):
                return found[0]
            raise IllegalMove(why_not(text, "at this draw", list(weights)))
        assert self.player is not None
        legal = {self.table.move(number): number for number in self.legal_numbers()}
        if text not in legal:
            raise IllegalMove(why_not(text, f"for p{self.player + 1} now", list(legal)))
        return legal[Move(text)]

    def weights(self) -> dict[Move, tuple[int, int]]:
        """At a draw: each outcome's value and weight."""
        weights: dict[Move, tuple[int, int]] = {}
        for value, weight in self.move_masks() if self.is_at_draw else ():
            move = self.move(value)
            weights[move] = (value, weight + weights.get(move, (0, 0))[1])
        return weights

    def chances(self) -> list[tuple[Move, Fraction]]:
        weights = self.weights()
        total = sum(weight for _, weight in weights.values())
        return [(move, Fraction(weight, total)) for move, (_, weight) in weights.items()]

    def draw(self, stream: list[int]) -> Move:
        """The outcome that an automatic game would draw from this stream.

        A manual game that takes it stays the same game.
        """
        return self.move(self.drawn_number(stream))

    def drawn_number(self, stream: list[int]) -> int:
        if (at_once := self.table.program.layout.at_once) and self.yield_point.apart:
            stream = branch_of(stream, 0, self.memory[at_once.branch.address])
        return by_weight(self.move_masks(), stream, 0)

    def now(self) -> str:
        if self.player is None:
            return "the game is over" if self.over else "a draw is due"
        return f"p{self.player + 1} is to move"
