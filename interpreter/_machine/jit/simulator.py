"""How a kernel plays a game, on either engine. Whatever can fail gives FAILED."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..._base.diagnostics import RulesError
from ..._base.rng import MASK
from ..._program import code as ir
from ..batch import MoveMasks, numbers_in
from ..python.engine import PythonEngine
from ..status import FAILED
from .intrinsics import Cells, copy_cells

TEAM, SCORE, VIEW_HASH, PUBLIC_MOVE, SEES, STATE_FEATURES, POSITION_FEATURES, MOVE_FEATURES, FIRST_STRATEGY = range(9)


class SimulatorQueries(NamedTuple):
    """The queries that a kernel may ask, by the numbers above."""

    team: ir.Code | None = None
    score: ir.Code | None = None
    view_hash: ir.Code | None = None
    public_move: ir.Code | None = None
    sees: ir.Code | None = None
    state_features: ir.Code | None = None
    position_features: ir.Code | None = None
    move_features: ir.Code | None = None
    strategies: tuple[ir.Code, ...] = ()

    @property
    def by_number(self) -> list[ir.Code | None]:
        return [*self[:FIRST_STRATEGY], *self.strategies]  # type: ignore[list-item]


class Simulator(ABC):
    """`memory` starts with the `size` cells of the game's state, and `masked` with a copy of them to hide secrets in.

    After that, both have room for what a query writes.
    """

    memory: Cells
    masked: Cells
    size: int

    @abstractmethod
    def new_cells(self, count: int) -> Cells:
        """A buffer that can hold copies of the state. It is no kernel."""

    @abstractmethod
    def take(self, starts: Sequence[Sequence[int]]) -> None:
        """Sets the states to start from, each in the engine's own form. It is no kernel."""

    @abstractmethod
    def start(self, index: int, seed: int) -> None: ...

    @abstractmethod
    def begin(self) -> int:
        """Runs a game that has not begun up to its first decision."""

    @abstractmethod
    def offer(self) -> int:
        """Works out the legal moves of a state that was copied in. After a move they are there already."""

    @abstractmethod
    def list_moves(self, moves: Cells) -> int:
        """Gives their count."""

    @abstractmethod
    def list_masks(self, words: Cells) -> int:
        """The same as pairs: a move's number, and a word whose bits count on from it. Gives the count of pairs."""

    @abstractmethod
    def list_outcomes(self, outcomes: Cells, weights: Cells, most: int) -> int:
        """The same at a draw. It counts them all, but lists only the first so many."""

    @abstractmethod
    def make(self, move: int) -> int:
        """Gives the seat to move, OVER, or CHANCE if the state's draws are manual."""

    @abstractmethod
    def play_out(self, seed: int) -> int:
        """Plays to the end by the first strategy, or at random if there is none."""

    @abstractmethod
    def ask(self, query: int, argument: int) -> int: ...

    @abstractmethod
    def ask_masked(self, query: int, argument: int) -> int: ...

    def copy_to_masked(self) -> None:
        copy_cells(self.masked, 0, self.memory, 0, self.size)

    def save(self, buffer: Cells, slot: int) -> None:
        copy_cells(buffer, slot * self.size, self.memory, 0, self.size)

    def restore(self, buffer: Cells, slot: int) -> None:
        copy_cells(self.memory, 0, buffer, slot * self.size, self.size)


class PythonSimulator(Simulator):
    def __init__(self, engine: PythonEngine, queries: SimulatorQueries, room: int) -> None:
        self.size = engine.program.layout.size
        self.memory: list[int] = [0] * (self.size + room)
        self.masked: list[int] = [0] * (self.size + room)
        self._engine = engine
        self._queries = queries.by_number
        self._playout_policies = [next(iter(queries.strategies), None)] * engine.program.players
        self._starts: Sequence[Sequence[int]] = ()
        self._masks: MoveMasks = ()

    def new_cells(self, count: int) -> Cells:
        return [0] * count

    def take(self, starts: Sequence[Sequence[int]]) -> None:
        self._starts = starts

    def start(self, index: int, seed: int) -> None:
        self.memory[: self.size] = self._starts[index]
        self.memory[ir.RANDOM] = seed & MASK
        self.memory[ir.MANUAL] = 0

    def _run(self, run: Callable[[list[int]], MoveMasks | None]) -> int:
        try:
            self._masks = run(self.memory) or ()
        except RulesError:
            return FAILED
        return self.memory[ir.SEAT]

    def begin(self) -> int:
        return self._run(self._engine.start)

    def offer(self) -> int:
        return self._run(self._engine.offers)

    def list_moves(self, moves: Cells) -> int:
        numbers = numbers_in(self._masks)
        for at, number in enumerate(numbers):
            moves[at] = number
        return len(numbers)

    def list_masks(self, words: Cells) -> int:
        numbers = numbers_in(self._masks)
        for at, number in enumerate(numbers):  # this engine's own masks may be wider than a word
            words[2 * at] = number
            words[2 * at + 1] = 1
        return len(numbers)

    def list_outcomes(self, outcomes: Cells, weights: Cells, most: int) -> int:
        for at, (outcome, weight) in enumerate(self._masks[:most]):
            outcomes[at] = outcome
            weights[at] = weight
        return len(self._masks)

    def make(self, move: int) -> int:
        return self._run(lambda memory: self._engine.resume(memory, move))

    def play_out(self, seed: int) -> int:
        return self._run(lambda memory: self._engine.play(memory, seed, self._playout_policies))

    def ask(self, query: int, argument: int) -> int:
        return self._ask(self.memory, query, argument)

    def ask_masked(self, query: int, argument: int) -> int:
        return self._ask(self.masked, query, argument)

    def _ask(self, memory: list[int], query: int, argument: int) -> int:
        code = self._queries[query]
        assert code
        try:
            return self._engine.query(code)(memory, argument)
        except RulesError:
            return FAILED
