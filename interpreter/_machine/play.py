"""How a kernel plays a game, on either engine. Whatever can fail gives FAILED."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import NamedTuple

from .._base.diagnostics import RulesError
from .._program import code as ir
from .batch import Offers, numbers_in
from .kernel import FAILED, Cells
from .python.engine import PythonEngine

WORTH, TEAM, VIEW, IN_PUBLIC, SEES, CONTEXT, DESCRIBE = range(7)


class Questions(NamedTuple):
    """The queries that a kernel asks, by the numbers above. The last two run in `sight`, and write to its end."""

    worth: ir.Code | None = None
    team: ir.Code | None = None
    view: ir.Code | None = None
    in_public: ir.Code | None = None
    sees: ir.Code | None = None
    context: ir.Code | None = None
    describe: ir.Code | None = None


class Play(ABC):
    """`sight` is a copy of the memory, which a query may blank out, followed by what the query writes."""

    memory: Cells
    sight: Cells

    @abstractmethod
    def take(self, worlds: Sequence[Sequence[int]]) -> None:
        """Memories to start from, each in the engine's own form."""

    @abstractmethod
    def start(self, world: int, seed: int) -> None: ...

    @abstractmethod
    def begin(self) -> int:
        """Runs a game that has not begun up to its first decision."""

    @abstractmethod
    def offer(self) -> int:
        """Makes the offers of a world's own decision. After a move they are there already."""

    @abstractmethod
    def list_moves(self, moves: Cells) -> int:
        """Gives their count."""

    @abstractmethod
    def make(self, move: int) -> int:
        """Gives the seat to move."""

    @abstractmethod
    def play_out(self, seed: int) -> int:
        """By the strategy that gives WORTH, or else at random."""

    @abstractmethod
    def ask(self, question: int, argument: int) -> int: ...

    @abstractmethod
    def look(self) -> None:
        """Copies the memory to `sight`."""


class PythonPlay(Play):
    def __init__(self, engine: PythonEngine, questions: Questions, room: int) -> None:
        self.engine = engine
        self.questions = questions
        self.memory: list[int] = []
        self.sight: list[int] = [0] * (engine.program.layout.size + room)
        self._worlds: Sequence[Sequence[int]] = ()
        self._offers: Offers = ()

    def take(self, worlds: Sequence[Sequence[int]]) -> None:
        self._worlds = worlds

    def start(self, world: int, seed: int) -> None:
        self.memory[:] = self._worlds[world]
        self.memory[ir.RANDOM], self.memory[ir.MANUAL] = seed, 0

    def _stop(self, run: Callable[[list[int]], Offers | None]) -> int:
        try:
            self._offers = run(self.memory) or ()
        except RulesError:
            return FAILED
        return self.memory[ir.SEAT]

    def begin(self) -> int:
        return self._stop(self.engine.start)

    def offer(self) -> int:
        return self._stop(self.engine.offers)

    def list_moves(self, moves: Cells) -> int:
        for at, number in enumerate(numbers := numbers_in(self._offers)):
            moves[at] = number
        return len(numbers)

    def make(self, move: int) -> int:
        return self._stop(lambda memory: self.engine.resume(memory, move))

    def play_out(self, seed: int) -> int:
        return self._stop(
            lambda memory: self.engine.play(memory, seed, [self.questions.worth] * self.engine.program.players)
        )

    def ask(self, question: int, argument: int) -> int:
        code = self.questions[question]
        assert code
        try:
            return self.engine.query(code)(self.sight if question >= CONTEXT else self.memory, argument)
        except RulesError:
            return FAILED

    def look(self) -> None:
        self.sight[: len(self.memory)] = self.memory
