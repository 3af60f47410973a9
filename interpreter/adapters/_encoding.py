"""A game's actions and observations as numbers. The rules, the parameters and the player count fix both."""

import threading
from array import array
from functools import cached_property, lru_cache
from itertools import chain
from operator import index
from typing import Any, NoReturn, Self

import numpy as np
from numpy.typing import NDArray

from .._agents.rollout import most_moves
from .._api import Game, State, adapted, knowledge_of, machine_of, run_of
from .._base.diagnostics import UsageError
from .._knowledge.knowledge import Knowledge
from .._machine.jit.intrinsics import cells
from .._machine.jit.simulator import Simulator, SimulatorQueries
from .._machine.machine import Machine, bound_kernel
from .._machine.status import FAILED
from .._program.intervals import IntervalAnalysis
from ._actions import ActionRange, Actions, action_space
from ._arguments import whole_number
from ._masks import RUN_SIZE, MaskWriter
from ._observation_layout import ObservationLayout
from ._observer import Observer

VERSION = 2


@lru_cache(maxsize=16)
def _spaces(knowledge: Knowledge, largest: int | None) -> tuple[Actions, ObservationLayout]:
    ranges = IntervalAnalysis(knowledge.machine.program)
    layout = ObservationLayout(knowledge, ranges)
    return action_space(knowledge.machine.moves, ranges, largest), layout


class Encoding:
    """The states that it is given must be those of its own `game`."""

    def __init__(self, game: Game, version: int = VERSION, largest_number: int | None = None) -> None:
        if not isinstance(game, Game):
            raise UsageError(f"An adapter takes a game from `charon.load`, not {game!r}.")
        if version != VERSION:
            raise UsageError(
                f"There is no encoding {version!r}: this release of charon has only `encoding={VERSION}`. "
                "A model or a pickle that was made with another needs the release that made it."
            )
        self.largest = None if largest_number is None else whole_number("largest_number", largest_number, least=0)
        self.game = adapted(game)
        self.machine: Machine = machine_of(self.game)
        self.is_native = self.machine.engine == "native"
        self.game_length: int = self.machine.program.rules.limits["game_length"]
        self.actions, self._layout = _spaces(knowledge_of(self.game), self.largest)
        self.labels = self._layout.labels
        self.size = len(self.labels)
        self._lock = threading.Lock()

    def bounds(self) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        both = np.array(self._layout.bounds, np.float32)
        return both[:, 0].copy(), both[:, 1].copy()

    def new_play(self) -> Simulator:
        """The simulator through which the kernels reach a game."""
        return self.machine.simulator(SimulatorQueries(sees=self._layout.sees), 0, self.is_native)

    def new_observer(self, play: Simulator) -> Observer:
        program = self.machine.program
        stack = program.layout.chain
        return Observer(
            play=play,
            segments=self._layout.segments,
            state_segments=self._layout.state_segments,
            points=self._layout.points,
            yield_points=len(program.yield_points),
            recursion_stack=stack.address if stack and stack.address else 0,
            players=program.players,
        )

    def new_mask_writer(self, play: Simulator, games: int) -> MaskWriter:
        most_legal_moves = most_moves(machine_of(self.game).program)
        capacity = games * min(self.actions.count, most_legal_moves)
        ranges = self.actions.ranges or [ActionRange(0, 0, 0)]
        return MaskWriter(
            play=play,
            words=cells(2 * most_legal_moves),
            runs=cells(RUN_SIZE * capacity),
            ranges=array("q", chain.from_iterable(ranges)),
            range_count=len(ranges),
            has_shared_actions=sum(one.length for one in ranges) > self.actions.count,
        )

    @cached_property
    def _kernels(self) -> "_SingleStateKernels":
        return _SingleStateKernels(self)

    def observation(self, state: State, seat: int) -> NDArray[np.float32]:
        if not 0 <= seat < self.game.players:
            raise UsageError(f"There is no seat {seat!r}. The seats are 0 to {self.game.players - 1}.")
        seat = index(seat)
        run = run_of(state)
        visibility = knowledge_of(self.game).visibility
        memory_layout = self.machine.program.layout
        memory = run.memory
        if memory_layout.is_kept_waiting(memory, seat):  # it must not see how far the others have got
            memory = visibility.table(run.values(), seat)
            if self.is_native:
                memory = memory_layout.packed(memory)
        row = np.zeros(1 + self.size, np.float32)
        kernels = self._kernels
        with self._lock:
            kernels.play.memory[:] = memory
            if kernels.observe(row.data, 1, seat, visibility.turn(memory, seat)) == FAILED:
                self.raise_visibility_error(run.values(), seat)
        return row[1:]

    def mask(self, state: State, seat: int | None) -> NDArray[np.int8]:
        """All 0 unless the seat is to move."""
        mask = np.zeros(self.actions.count, np.int8)
        if seat is not None and seat == state.player:
            kernels = self._kernels
            with self._lock:
                kernels.play.memory[:] = run_of(state).memory
                kernels.write_mask(mask.data)
        return mask

    def raise_visibility_error(self, memory: list[int], seat: int) -> NoReturn:
        """A kernel says only that a `seen_by` failed. The Python engine raises the reason."""
        knowledge_of(self.game).visibility.view(memory, seat)
        if self._layout.sees:
            self.machine.ask(self._layout.sees, memory)
        raise AssertionError("an observation failed where the view did not")

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return Encoding, (self.game, VERSION, self.largest)


class _SingleStateKernels:
    def __init__(self, encoding: Encoding) -> None:
        self.play = encoding.new_play()
        self._observer = encoding.new_observer(self.play)
        self._mask_writer = encoding.new_mask_writer(self.play, games=1)
        self.observe = bound_kernel(self._observer, self._observer.observe, encoding.is_native)
        self.write_mask = bound_kernel(self._mask_writer, self._mask_writer.write_one, encoding.is_native)
