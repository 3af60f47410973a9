"""The one game loop: any policies play, and an observer watches. The methods are kernels."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Self

from .._machine.jit.intrinsics import Cells, below, cells, derive_stream
from .._machine.jit.simulator import Simulator
from .._program.code import CHANCE
from .._program.program import Program
from .policy import Policy


def most_moves(program: Program) -> int:
    return program.rules.limits["legal_moves"] + 64


@dataclass
class GameObserver(ABC):
    @abstractmethod
    def on_decision(self, seat: int, moves: Cells, count: int) -> None: ...

    @abstractmethod
    def on_move(self, seat: int, move: int) -> None:
        """Before it is made."""


@dataclass
class NoObserver(GameObserver):
    def on_decision(self, seat: int, moves: Cells, count: int) -> None:
        return

    def on_move(self, seat: int, move: int) -> None:
        return


@dataclass
class Intervention(ABC):
    """What an experiment changes in a game: the moves that a seat may choose from, and the draws."""

    @abstractmethod
    def on_start(self, seed: int) -> None: ...

    @abstractmethod
    def restrict(self, seat: int, moves: Cells, count: int) -> int:
        """Leaves the moves that are allowed at the start of `moves`, and gives their count."""

    @abstractmethod
    def on_move(self, seat: int, move: int) -> None: ...

    @abstractmethod
    def draw(self) -> int:
        """The outcome of a draw. It is asked only if it has made the simulator's draws manual."""


@dataclass
class NoIntervention(Intervention):
    def on_start(self, seed: int) -> None:
        return

    def restrict(self, seat: int, moves: Cells, count: int) -> int:
        return count

    def on_move(self, seat: int, move: int) -> None:
        return

    def draw(self) -> int:
        return 0


@dataclass
class Rollout:
    """`seating` has, by seat, the index of its policy. Each seat has a random stream of its own."""

    simulator: Simulator
    policies: list[Policy]
    observer: GameObserver
    intervention: Intervention
    seating: Cells
    streams: Cells
    stream: Cells
    moves: Cells
    players: int
    length: int = 0
    """The moves made since the game began."""

    @classmethod
    def of(
        cls, program: Program, simulator: Simulator, policies: list[Policy], observer: GameObserver | None = None
    ) -> Self:
        return cls(
            simulator,
            policies,
            observer or NoObserver(),
            NoIntervention(),
            seating=cells(program.players),
            streams=cells(program.players),
            stream=cells(1),
            moves=cells(most_moves(program)),
            players=program.players,
        )

    def seat_all(self, policy: int) -> None:
        for seat in range(self.players):
            self.seating[seat] = policy

    def seed_seats(self, seed: int) -> None:
        for seat in range(self.players):
            self.streams[seat] = derive_stream(seed, seat)

    def play_game(self, seed: int, longest: int) -> int:
        """The game that `charon run` plays with this seed. Gives OVER, FAILED, or a seat if it was too long."""
        self.seed_seats(seed)
        return self.play_on(self.begin(seed), longest)

    def play_after_opening(self, seed: int, longest: int, opening: int) -> int:
        """The first so many moves are random. Without that, a game with no chance would go the same way each time."""
        self.seed_seats(seed)
        self.stream[0] = derive_stream(seed, -1)
        seat = self.begin(seed)
        for _ in range(opening):
            if seat >= 0:
                seat = self._make(seat, self.moves[below(self.stream, self.simulator.list_moves(self.moves))])
        return self.play_on(seat, longest)

    def begin(self, seed: int) -> int:
        self.length = 0
        self.simulator.start(0, seed)
        self.intervention.on_start(seed)
        return self._after_draws(self.simulator.begin())

    def _after_draws(self, seat: int) -> int:
        while seat == CHANCE:
            seat = self.simulator.make(self.intervention.draw())
        return seat

    def _make(self, seat: int, move: int) -> int:
        self.intervention.on_move(seat, move)
        return self._after_draws(self.simulator.make(move))

    def choose(self, seat: int, count: int) -> int:
        """One of the first so many `moves`."""
        self.stream[0] = self.streams[seat]
        move = self.policies[self.seating[seat]].choose(seat, self.moves, count, self.stream)
        self.streams[seat] = self.stream[0]
        return move

    def play_on(self, seat: int, most: int) -> int:
        """Makes up to so many moves. The simulator must have just worked out the legal moves of `seat`."""
        simulator, moves = self.simulator, self.moves
        for _ in range(most):
            if seat < 0:
                break
            count = self.intervention.restrict(seat, moves, simulator.list_moves(moves))
            self.observer.on_decision(seat, moves, count)
            move = self.choose(seat, count)
            self.observer.on_move(seat, move)
            self.length += 1
            seat = self._make(seat, move)
        return seat
