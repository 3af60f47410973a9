"""A game in progress: what is the same on both engines."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any, Self

from .._base.chance import branch_of, by_weight
from .._base.diagnostics import IllegalMove
from .._program import code as ir
from .._program.moves import Move, MoveTable, why_not
from .._program.program import Stop
from .batch import Offers, Tally, Totals, numbers_in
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
        """A move that is illegal, or on which the rules fail, leaves the run as it was."""

    @abstractmethod
    def answer(self, number: int) -> None:
        """Like `apply`, for a number that is on offer."""

    @abstractmethod
    def offered(self) -> Offers: ...

    @abstractmethod
    def values(self) -> list[int]:
        """The memory as the Python engine keeps it. It is not to be changed."""

    @abstractmethod
    def valuer(self, strategy: ir.Code) -> Callable[[int], int]:
        """What a strategy makes of each move's number."""

    @abstractmethod
    def play_out(self, seed: int, policies: Sequence[ir.Code | None], tally: Tally) -> None:
        """Plays to the end with no log, so only the memory is of use afterwards."""

    @abstractmethod
    def copy(self) -> Self: ...

    def own_playouts(self, n: int, seed: int, policies: Sequence[ir.Code | None]) -> Totals | None:
        """None unless this run's engine is the quickest for any batch."""
        return None

    def seat(self, seat: int) -> None:
        """Notes what the SEAT slot holds."""
        self.player, self.over = seat if seat >= 0 else None, seat == ir.OVER

    @property
    def stop(self) -> Stop:
        """The decision or the draw that is due."""
        stop: Stop = self.table.program.stops[self.memory[ir.STOP]]
        return stop

    @property
    def is_at_draw(self) -> bool:
        return self.player is None and not self.over

    @property
    def result(self) -> Result:
        return result_in(self.table.program, self.memory)

    def legal_numbers(self) -> list[int]:
        return [] if self.player is None else numbers_in(self.offered())

    def move(self, number: int) -> Move:
        """The move or the outcome that a number stands for here."""
        drawn = self.stop.drawn
        return self.table.outcome(drawn, number) if drawn else self.table.move(number)

    def number_of(self, move: object) -> int:
        """Of a legal move or outcome, as someone typed it."""
        text = " ".join(str(move).split())
        if self.over:
            raise IllegalMove(f"`{text}` is not legal: the game is over.")
        if drawn := self.stop.drawn:
            known = self.table.outcomes.get((drawn, text))
            if known is not None and known in dict(self.offered()):  # a large draw has too many to put into words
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
        for value, weight in self.offered() if self.is_at_draw else ():
            move = self.move(value)
            weights[move] = (value, weight + weights.get(move, (0, 0))[1])
        return weights

    def chances(self) -> list[tuple[Move, Fraction]]:
        weights = self.weights()
        total = sum(weight for _, weight in weights.values())
        return [(move, Fraction(weight, total)) for move, (_, weight) in weights.items()]

    def draw(self, stream: list[int]) -> Move:
        """The outcome that a game with this stream would draw. A manual game that takes it stays the same game."""
        return self.move(self.drawn_number(stream))

    def drawn_number(self, stream: list[int]) -> int:
        if (apart := self.table.program.layout.apart) and self.stop.apart:
            stream = branch_of(stream, 0, self.memory[apart.branch.address])
        return by_weight(self.offered(), stream, 0)

    def now(self) -> str:
        if self.player is None:
            return "the game is over" if self.over else "a draw is due"
        return f"p{self.player + 1} is to move"
