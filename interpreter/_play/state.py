"""A game in progress, on the Python engine."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING, Any, Self

from .._base.chance import by_weight, derive
from .._base.diagnostics import IllegalMove, RulesError, UsageError
from .._engine.batch import Offers, Totals, numbers_in, win_unit
from .._engine.python import mistake
from .._engine.python_source import Failure
from .._ir import code as ir
from .._ir.code import ANSWER, OVER, SEAT, STOP
from .._lower.program import Stop
from .moves import Move, outcome, why_not
from .observation import Observation
from .witness import Log, answers_since

if TYPE_CHECKING:
    from .game import Game


@dataclass(frozen=True)
class Result:
    """How a game ended, in seat order.

    Ranks count from 1 and are shared on a tie. `wins` splits one win among the winners, and is all 0 if nobody won.
    `payoffs` are the rules' `payoff`, or else run from 1 for a win to -1.
    """

    scores: list[int]
    ranks: list[int]
    wins: list[float]
    payoffs: list[float]


@dataclass(frozen=True)
class Playouts:
    """What a batch of random games gave, in seat order. A shared win is split."""

    games: int
    win_rates: list[float]
    mean_scores: list[float]


class State:
    """A game in progress, from `Game.start`.

    `player` is the seat to move, from 0, or None at a draw and at the end. `over` says whether the game has ended.
    """

    __slots__ = ("_log", "_memory", "_offers", "game", "over", "player")
    game: Game
    over: bool
    player: int | None
    _log: Log
    _memory: Any
    _offers: Offers

    def legal_moves(self) -> list[Move]:
        """The moves of the seat to move, in a fixed order. There are none at a draw and at the end."""
        if self.player is None:
            return []
        table, offers = self.game._moves, self._offers
        if len(offers) == 1:
            return table[offers[0]].copy()
        moves: list[Move] = []
        for offer in offers:
            moves += table[offer]
        return moves

    def chances(self) -> list[tuple[Move, Fraction]]:
        """At a draw, each outcome with its exact probability; otherwise nothing."""
        weights = self._weights()
        total = sum(weight for _, weight in weights.values())
        return [(move, Fraction(weight, total)) for move, (_, weight) in weights.items()]

    def apply(self, move: str) -> None:
        """Makes a move or settles a draw, given as a `Move` or its text. `IllegalMove` changes nothing."""
        # This is the Python engine's hot path, so it is written out in one piece.
        game, memory = self.game, self._memory
        try:
            number = game._moves.numbers[move]
        except (KeyError, TypeError):
            number = -1
        for first, bits in self._offers if self.player is not None else ():
            if number >= first and bits >> number - first & 1:
                break
        else:
            number = self._number_of(move)
        memory[ANSWER] = number
        try:  # a plain dict is quicker than the engine's own, which compiles on demand
            block = game._resumes[memory[STOP]]
        except KeyError:
            block = game._resumes[memory[STOP]] = game._python.resumes[memory[STOP]]
        offers: list[tuple[int, int]] = []
        try:
            while block:
                block = block(memory, offers)
        except Failure as failure:
            raise self._undone(mistake(failure)) from None
        self._log = (self._log, number)
        self._offers = offers
        if (seat := memory[SEAT]) >= 0:
            self.player = seat
        else:
            self.player, self.over = None, seat == OVER

    @property
    def _stop(self) -> Stop:
        """The decision or the draw that is due."""
        stop: Stop = self.game._program.stops[self._memory[STOP]]
        return stop

    def _answer(self, number: int) -> None:
        drawn = self._stop.drawn
        self.apply(outcome(drawn, number) if drawn else self.game._moves.move(number))

    def _undone(self, error: RulesError) -> RulesError:
        """A move on which the rules fail leaves the state as it was."""
        root, answers = answers_since(self._log, None)
        self._take(self.game._replay(root[1], answers))
        return error

    def _take(self, values: list[int]) -> None:
        self._memory = values

    def _number_of(self, move: object) -> int:
        text = " ".join(str(move).split())
        if self.over:
            raise IllegalMove(f"`{text}` is not legal: the game is over.")
        if self.player is None:
            weights = self._weights()
            if found := weights.get(Move(text)) or weights.get(Move(f"chance {text}")):
                return found[0]
            raise IllegalMove(why_not(text, "at this draw", list(weights)))
        legal = {self.game._moves.move(number): number for number in numbers_in(self._offered())}
        if text not in legal:
            raise IllegalMove(why_not(text, f"for p{self.player + 1} now", list(legal)))
        return legal[Move(text)]

    def _offered(self) -> Offers:
        return self._offers

    def _values(self) -> list[int]:
        """The memory as the Python engine keeps it. It is not to be changed."""
        values: list[int] = self._memory
        return values

    def _weights(self) -> dict[Move, tuple[int, int]]:
        weights: dict[Move, tuple[int, int]] = {}
        if self.player is None and not self.over:
            drawn = self._stop.drawn
            assert drawn
            for value, weight in self._offered():
                move = outcome(drawn, value)
                weights[move] = (value, weight + weights.get(move, (0, 0))[1])
        return weights

    def _draw(self, cells: list[int]) -> Move:
        """The outcome that a game with this stream would draw. A manual game that takes it stays the same game."""
        drawn = self._stop.drawn
        assert drawn
        return outcome(drawn, by_weight(self._offered(), cells, 0))

    def copy(self) -> Self:
        """An independent state. It has the same random stream, so it meets the same draws."""
        other = object.__new__(type(self))
        other.game, other.over, other.player = self.game, self.over, self.player
        other._log, other._memory, other._offers = self._log, self._memory[:], self._offers
        return other

    def __copy__(self) -> Self:
        return self.copy()

    def __deepcopy__(self, memo: object) -> Self:
        return self.copy()

    def __reduce__(self) -> tuple[Any, ...]:
        root, answers = answers_since(self._log, None)
        return _restored, (self.game, root[1], answers)

    def view(self, seat: int) -> dict[str, Any]:
        """What a seat sees, ready for JSON: `seat`, `player`, `over`, `phase`, `game`, `players` and `items`.

        What it may not see is `{"hidden": true, "count": n}`.
        """
        return {"seat": self._seat(seat)} | self.game._sight.view(self._values(), seat)

    def snapshot(self) -> dict[str, Any]:
        """Like a view, with nothing hidden."""
        return self.game._sight.view(self._values(), None)

    def observe(self, seat: int) -> Observation:
        """What a seat knows now."""
        return Observation(self.copy(), self._seat(seat))

    def _seat(self, seat: int) -> int:
        if seat not in range(self.game.players):
            raise UsageError(f"There is no seat {seat!r}. The seats are 0 to {self.game.players - 1}.")
        return int(seat)

    @property
    def result(self) -> Result:
        """How the game ended. Raises `UsageError` while it goes on."""
        if not self.over:
            raise UsageError("The game has no result yet: check `state.over` first.")
        program, stated = self.game._program, self.game._rules.outcome
        layout, players = program.layout, program.players
        scores, ranks, won = (
            program.by_seat(self._memory, area) for area in (layout.scores, layout.ranks, layout.wins)
        )
        winners = sum(won)
        if stated.payoff:
            payoffs = [float(payoff) for payoff in program.by_seat(self._memory, layout.payoffs)]
        elif stated.wins or players == 1:
            payoffs = [1.0 if wins else -1.0 for wins in won]
        else:
            payoffs = [(wins * players / winners - 1) / (players - 1) for wins in won]
        return Result(scores, ranks, [wins / (winners or 1) for wins in won], payoffs)

    def playouts(self, n: int, seed: int) -> Playouts:
        """Plays `n` games on from here, with uniformly random moves and fresh draws. The state is unchanged."""
        if not isinstance(n, int) or n < 1:
            raise UsageError(f"`n` is the number of games, 1 or more, not {n!r}.")
        wins, scores = self._totals(n, seed, [None] * self.game.players)
        return Playouts(n, [won / (n * win_unit(self.game.players)) for won in wins], [score / n for score in scores])

    def _totals(self, n: int, seed: int, policies: Sequence[ir.Code | None]) -> Totals:
        if self.player is not None or self.over:
            return self.game._playouts(self._values(), seed, n, policies)
        totals = Totals([0] * self.game.players, [0] * self.game.players)
        for index in range(n):
            state, cells = self.copy(), [derive(seed, index)]
            while state.player is None and not state.over:
                state.apply(state._draw(cells))
            for sums, more in zip(totals, self.game._playouts(state._values(), cells[0], 1, policies, n), strict=True):
                sums[:] = [old + new for old, new in zip(sums, more, strict=True)]
        return totals

    def _valuer(self, policy: ir.Code) -> Callable[[int], int]:
        """What a strategy makes of each move's number."""
        return partial(self.game._python.query(policy), self._values())

    def _now(self) -> str:
        if self.player is None:
            return "the game is over" if self.over else "a draw is due"
        return f"p{self.player + 1} is to move"

    def __repr__(self) -> str:
        return f"<State of {self.game.name}: {self._now()}>"


def _restored(game: Game, origin: Any, answers: list[int]) -> State:
    state = game._begin(origin)
    for answer in answers:
        state._answer(answer)
    return state
