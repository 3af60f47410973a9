"""A game's actions and observations as numbers. The rules, the parameters and the player count fix both."""

import threading
from array import array
from functools import cached_property, lru_cache
from itertools import chain
from operator import index
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from .._api import Game, State, adapted, knowledge_of, machine_of, run_of
from .._base.diagnostics import UsageError
from .._bots.learning.shape import most_moves
from .._knowledge.knowledge import Knowledge
from .._machine.kernel import FAILED, cells
from .._machine.machine import Machine, bound_kernel
from .._machine.play import Play, Questions
from .._program.ranges import Ranges
from ._actions import USUAL_LARGEST, Actions, every_combination, possible_moves
from ._observer import UNNUMBERED, Lister, Observer
from ._plan import Plan
from ._stepper import BY_PAYOFFS, BY_WINS, SHARED, Stepper

FIRST, LATEST = 1, 2


class _LeftOut(int):
    """Tells a `largest_number` that was left out from the same number given."""


LARGEST_NUMBER: int = _LeftOut(USUAL_LARGEST)


def whole_number(name: str, value: Any, least: int | None = None) -> int:
    try:
        if not isinstance(value, bool) and (least is None or index(value) >= least):
            return index(value)
    except TypeError:
        pass
    raise UsageError(f"`{name}` is a whole number{'' if least is None else f', {least} or more'}, not {value!r}.")


@lru_cache(maxsize=16)
def _shared(knowledge: Knowledge, version: int, largest: int | None) -> tuple[Actions, Plan]:
    machine = knowledge.machine
    if version == FIRST:
        stretches = every_combination(machine.program, USUAL_LARGEST if largest is None else largest)
        return Actions(machine.moves, stretches), Plan(knowledge, None)
    plan = Plan(knowledge, ranges := Ranges(machine.program))
    return Actions(machine.moves, possible_moves(machine.program, ranges, largest)), plan


class Encoding:
    """Its states must be those of its own `game`."""

    def __init__(self, game: Game, version: int, largest_number: int) -> None:
        if not isinstance(game, Game):
            raise UsageError(f"An adapter takes a game from `charon.load`, not {game!r}.")
        if version not in (FIRST, LATEST):
            raise UsageError(f"`encoding` is {FIRST} or {LATEST}, not {version!r}.")
        self.game, self.version = adapted(game), int(version)
        self.machine: Machine = machine_of(self.game)
        self.is_native = self.machine.engine == "native"
        self.largest = (
            None if isinstance(largest_number, _LeftOut) else whole_number("largest_number", largest_number, 0)
        )
        self.actions, self._plan = _shared(knowledge_of(self.game), self.version, self.largest)
        self.labels, self.size = self._plan.labels, len(self._plan.labels)
        self._lock = threading.Lock()

    def bounds(self) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        both = np.array(self._plan.bounds, np.float32)
        return both[:, 0].copy(), both[:, 1].copy()

    def kernels(self, rows: int) -> tuple[Observer, Lister]:
        """With room for so many games. They share a `Play`."""
        plan, program, count, most = self._plan, self.machine.program, self.actions.count, most_moves(self.game)
        play = self.machine.kernel_play(Questions(sees=plan.sees), 0, self.is_native)
        chain_at = (program.layout.chain.address if program.layout.chain else 0) or 0
        observer = Observer(play, plan.pieces, plan.places, plan.always, len(program.stops), chain_at, program.players)
        stretches = array("q", chain.from_iterable(self.actions.stretches or [(0, 0, 0)]))
        lists = cells(rows * min(count, most)), cells(rows * min(count, most))
        return observer, Lister(play, cells(most), *lists, stretches, len(stretches) // 3)

    def stepper(self, games: int, max_moves: int | None) -> Stepper:
        observer, lister = self.kernels(games)
        program, play = self.machine.program, observer.play
        layout, outcome, most_moves = program.layout, program.rules.outcome, program.rules.limits["game_length"]
        play.take([self.machine.native.first_memory if self.is_native else program.memory])
        play.start(0, 0)
        reward = BY_PAYOFFS if outcome.payoff else BY_WINS if outcome.wins or program.players == 1 else SHARED
        return Stepper(
            play,
            observer,
            lister,
            memories=cells(games * layout.size) if self.is_native else [0] * (games * layout.size),
            starts=cells(games + 1),
            **{name: cells(games) for name in ("chosen", "streams", "begun", "seeds", "seats")},
            endings=array("b", bytes(2 * games)),
            rewards=array("f", [0]) * (games * program.players),
            culprit=cells(1),
            games=games,
            state_size=layout.size,
            row_size=self.size,
            actions=self.actions.count,
            most_moves=min(max_moves or most_moves, most_moves),
            reward=reward,
            results=(layout.payoffs if outcome.payoff else layout.wins).address or 0,
        )

    @cached_property
    def _single(self) -> "_Single":
        return _Single(self)

    def observation(self, state: State, seat: int) -> NDArray[np.float32]:
        if not 0 <= seat < self.game.players:
            raise UsageError(f"There is no seat {seat!r}. The seats are 0 to {self.game.players - 1}.")
        seat = index(seat)
        run, single, sight = run_of(state), self._single, knowledge_of(self.game).sight
        layout, memory = self.machine.program.layout, run.memory
        if layout.is_kept_waiting(memory, seat):
            memory = sight.table(run.values(), seat)
            memory = layout.packed(memory) if self.is_native else memory
        row = np.zeros(1 + self.size, np.float32)
        with self._lock:
            single.play.memory[:] = memory
            if single.observe(row.data, 1, seat, sight.turn(memory, seat)) == FAILED:
                self.explain(run.values(), seat)
        return row[1:]

    def mask(self, state: State, seat: int | None) -> NDArray[np.int8]:
        single, mask = self._single, np.zeros(self.actions.count, np.int8)
        if seat == state.player and seat is not None:
            with self._lock:
                single.play.memory[:] = run_of(state).memory
                if single.offer(mask.data) == UNNUMBERED:
                    raise self.actions.too_large(single.lister.moves[0])
        return mask

    def explain(self, memory: list[int], seat: int) -> None:
        """Raises what made a `seen_by` fail."""
        knowledge_of(self.game).sight.view(memory, seat)
        if self._plan.sees:
            self.machine.ask(self._plan.sees, memory)
        raise AssertionError("an observation failed where the view did not")

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return Encoding, (self.game, self.version, LARGEST_NUMBER if self.largest is None else self.largest)


class _Single:
    """The kernels for one state at a time."""

    def __init__(self, encoding: Encoding) -> None:
        observer, self.lister = encoding.kernels(1)
        self.play: Play = observer.play
        self.observe = bound_kernel(observer, observer.observe, encoding.is_native)
        self.offer = bound_kernel(self.lister, self.lister.offer, encoding.is_native)
