"""Many games of any rule file, stepped together."""

from __future__ import annotations

from array import array
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NoReturn

from .._api import Game
from .._base import extras
from .._base.chance import derive, fresh_seed
from .._base.diagnostics import IllegalMove, UsageError
from .._machine.log import Resumed
from .._machine.machine import bound_kernel
from .._program.moves import Move, why_not

extras.require("batch", "The batch adapter", "numpy")

import numpy as np  # noqa: E402
from numpy.typing import ArrayLike, NDArray  # noqa: E402

from . import _stepper  # noqa: E402
from ._encoding import LARGEST_NUMBER, LATEST, Encoding, whole_number  # noqa: E402
from ._observer import UNNUMBERED  # noqa: E402

__all__ = ["Batch", "Seen", "env"]


def env(
    game: Game,
    size: int = 256,
    seed: int | None = None,
    *,
    max_moves: int | None = None,
    largest_number: int = LARGEST_NUMBER,
    encoding: int = LATEST,
) -> Batch:
    """`size` games that are stepped in one call. A game that ends starts again by itself.

    After `max_moves` moves, or at the rules' own limit, a game is cut off. The same seed and actions give the same
    games, on either engine.
    """
    most_moves = None if max_moves is None else whole_number("max_moves", max_moves, 1)
    first_seed = fresh_seed() if seed is None else whole_number("seed", seed)
    return Batch(Encoding(game, encoding, largest_number), whole_number("size", size, 1), first_seed, most_moves)


@dataclass(eq=False, slots=True)
class Seen:
    """NumPy arrays with a row for each game. They are yours to keep.

    `observations` and `masks` are those of the seat to move, which is in `seats`. Where a game has just `ended`, they
    are already those of the next, and `rewards` has each seat's payoff; otherwise it has zeros. A game that was cut off
    has ended with no rewards, and is also `truncated`.
    """

    observations: NDArray[np.float32]
    masks: NDArray[np.bool_]
    seats: NDArray[np.int64]
    rewards: NDArray[np.float32]
    ended: NDArray[np.bool_]
    truncated: NDArray[np.bool_]


class Batch:
    """Games in progress, from `batch.env`."""

    def __init__(self, encoding: Encoding, size: int, seed: int, max_moves: int | None) -> None:
        self._encoding, self._size, self._max_moves = encoding, size, max_moves
        self._stepper = stepper = encoding.stepper(size, max_moves)
        self._step = bound_kernel(stepper, stepper.step, encoding.is_native)
        self._is_ready = False
        self._rewards = np.asarray(stepper.rewards).reshape(size, -1)
        self._chosen, self._seats = np.asarray(stepper.chosen), np.asarray(stepper.seats)
        self._endings = np.frombuffer(stepper.endings, np.bool_).reshape(2, size)  # type: ignore[call-overload]
        self._seed(seed)

    @property
    def labels(self) -> list[str]:
        """A name for each entry of an observation."""
        return list(self._encoding.labels)

    @property
    def bounds(self) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """The least that each entry can be, and the greatest."""
        return self._encoding.bounds()

    @property
    def seeds(self) -> list[int]:
        """For each game in progress, the seed with which `Game.start` gives it."""
        return list(self._stepper.seeds) if any(self._stepper.begun) else []

    def move(self, action: int) -> Move:
        """An action's move."""
        return self._encoding.actions.move(whole_number("action", action))

    def reset(self, seed: int | None = None) -> Seen:
        """Starts a new game in every row, and gives a `Seen`."""
        if seed is not None:
            self._seed(whole_number("seed", seed))
        return self._run(bound_kernel(self._stepper, self._stepper.reset, self._encoding.is_native))

    def step(self, actions: ArrayLike) -> Seen:
        """Takes an action for each game, and gives a `Seen`. `IllegalMove` changes no game."""
        if not self._is_ready:
            raise UsageError("These games have not begun, or were left halfway through a step: call `reset()`.")
        try:
            given = np.asarray(actions)
        except ValueError:
            given = np.asarray(actions, object)
        if given.shape != (self._size,) or given.dtype.kind not in "iu":
            found = given.dtype if given.shape == (self._size,) else f"an array of the shape {given.shape}"
            raise UsageError(f"`step` takes a whole number for each of the {self._size} games, not {found}.")
        self._chosen[:] = given
        return self._run(self._step)

    def _seed(self, seed: int) -> None:
        for game in range(self._size):
            self._stepper.streams[game], self._stepper.begun[game] = derive(seed, game) >> 1, 0

    def _run(self, kernel: Callable[..., int]) -> Seen:
        size, encoding = self._size, self._encoding
        rows, masks = np.zeros(1 + size * encoding.size, np.float32), np.zeros(size * encoding.actions.count, np.bool_)
        self._rewards.fill(0)
        self._endings.fill(False)
        self._is_ready = False
        if status := kernel(rows.data, masks.data):
            self._explain(status, self._stepper.culprit[0])
        self._is_ready = True
        seats, rewards, endings = self._seats.copy(), self._rewards.copy(), self._endings.copy()
        return Seen(rows[1:].reshape(size, -1), masks.reshape(size, -1), seats, rewards, endings[0], endings[1])

    def _explain(self, status: int, game: int) -> NoReturn:
        """The kernel says only where it failed. Doing the same step by step raises the reason."""
        stepper, encoding = self._stepper, self._encoding
        if status == _stepper.ILLEGAL:
            self._is_ready = True
            raise self._illegal(game)
        if status == UNNUMBERED:
            raise encoding.actions.too_large(stepper.lister.moves[0])
        if status == _stepper.NO_DECISION:
            name, count = encoding.game.name, _stepper.MOST_STARTS
            raise UsageError(f"{count:,} games of {name} in a row ended before anyone had a move to make.")
        if status == _stepper.START_FAILED:
            encoding.game.start(stepper.seeds[game])
        elif status == _stepper.MOVE_FAILED:
            encoding.machine.python.resume(self._memory(game), stepper.chosen[game])
        else:
            encoding.explain(self._memory(game), stepper.seats[game])
        raise AssertionError("a step failed in the batch, and passed on its own")

    def _illegal(self, game: int) -> IllegalMove:
        actions, action = self._encoding.actions, self._stepper.chosen[game]
        if not 0 <= action < actions.count:
            return IllegalMove(f"Game {game} was given action {action}. The actions are 0 to {actions.count - 1}.")
        run = self._encoding.machine.start(Resumed(self._memory(game)))
        reason = why_not(actions.move(action), f"for p{self._stepper.seats[game] + 1} now", run.legal_moves())
        return IllegalMove(f"Game {game} was given action {action}. {reason}")

    def _memory(self, game: int) -> list[int]:
        """As the Python engine keeps it."""
        size = self._stepper.state_size
        memory = self._stepper.memories[game * size : (game + 1) * size]
        return self._encoding.machine.native.dump(memory) if isinstance(memory, array) else list(memory)

    def __getstate__(self) -> dict[str, Any]:
        stepper = self._stepper
        return {
            "settings": (self._encoding, self._size, 0, self._max_moves),
            "fingerprint": self._encoding.machine.fingerprint,
            "counts": [list(stepper.streams), list(stepper.begun), list(stepper.seeds)],
            "memories": [self._memory(game) for game in range(self._size)] if self._is_ready else [],
        }

    def __setstate__(self, data: dict[str, Any]) -> None:
        Batch.__init__(self, *data["settings"])
        stepper, machine, is_native = self._stepper, self._encoding.machine, self._encoding.is_native
        for kept, counts in zip((stepper.streams, stepper.begun, stepper.seeds), data["counts"], strict=True):
            kept[:] = array("q", counts)
        if not data["memories"]:
            return
        if data["fingerprint"] != machine.fingerprint:
            raise UsageError("These games were pickled by a release of charon that lays out their memory differently.")
        for game, memory in enumerate(data["memories"]):
            cells_of_game = slice(game * stepper.state_size, (game + 1) * stepper.state_size)
            stepper.memories[cells_of_game] = machine.native.load(memory) if is_native else memory
        self._run(bound_kernel(stepper, stepper.look_again, is_native))
