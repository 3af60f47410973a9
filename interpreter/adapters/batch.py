"""Many games of any rule file, stepped together."""

from __future__ import annotations

from array import array
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NoReturn

from .._api import Game
from .._base import extras
from .._base.diagnostics import IllegalMove, UsageError
from .._base.rng import derive, fresh_seed
from .._machine.log import Resumed
from .._machine.machine import bound_kernel
from .._program.moves import Move, why_not

extras.require("batch", "The batch adapter", "numpy")

import numpy as np  # noqa: E402
from numpy.typing import ArrayLike, NDArray  # noqa: E402

from . import _vector_step  # noqa: E402
from ._arguments import checked_max_moves, whole_number  # noqa: E402
from ._encoding import VERSION, Encoding  # noqa: E402
from ._setup import new_encoding  # noqa: E402

__all__ = ["Batch", "Seen", "env"]


def env(
    game: Game,
    size: int = 256,
    seed: int | None = None,
    *,
    max_moves: int | None = None,
    largest_number: int | None = None,
    encoding: int = VERSION,
) -> Batch:
    """`size` games that are stepped in one call. A game that ends starts again by itself.

    After `max_moves` moves, or at the rules' own limit, a game is truncated. The same seed and actions give the same
    games, on either engine.
    """
    size = whole_number("size", size, least=1)
    seed = fresh_seed() if seed is None else whole_number("seed", seed)
    max_moves = checked_max_moves(max_moves)
    return Batch(new_encoding(game, encoding, largest_number, max_moves), size, seed, max_moves)


@dataclass(eq=False)
class Seen:
    """NumPy arrays with a row for each game. They are yours to keep.

    `observations` and `masks` are those of the seat to move, which is in `seats`. Where a game has just `ended`, they
    are already those of the next, and `rewards` has each seat's payoff; otherwise it has zeros. A game that was
    `truncated` has ended with no rewards. Its last observation, mask and seat to move are in `final_obs`, `final_masks`
    and `final_seats`, whose other rows have zeros.
    """

    observations: NDArray[np.float32]
    masks: NDArray[np.bool_]
    seats: NDArray[np.int64]
    rewards: NDArray[np.float32]
    ended: NDArray[np.bool_]
    truncated: NDArray[np.bool_]

    # A step that truncates a game sets these. Making them at every step would slow it down.
    @cached_property
    def final_obs(self) -> NDArray[np.float32]:
        return np.zeros_like(self.observations)

    @cached_property
    def final_masks(self) -> NDArray[np.bool_]:
        return np.zeros_like(self.masks)

    @cached_property
    def final_seats(self) -> NDArray[np.int64]:
        return np.zeros_like(self.seats)


class Batch:
    """Games in progress, from `batch.env`."""

    def __init__(self, encoding: Encoding, size: int, seed: int, max_moves: int | None) -> None:
        self._encoding = encoding
        self._size = size
        self._max_moves = max_moves
        self._is_ready = False
        self._vector = vector = _vector_step.new_vector_step(encoding, size, max_moves)
        self._step_kernel = self._bound(vector.step)
        # Views of the kernels' arrays.
        self._chosen = np.asarray(vector.chosen)
        self._seats = np.asarray(vector.seats)
        self._final_seats = np.asarray(vector.final_seats)
        self._rewards = np.asarray(vector.rewards).reshape(size, -1)
        self._ended = np.asarray(vector.ended).view(np.bool_)
        self._truncated = np.asarray(vector.truncated).view(np.bool_)
        self._final_rows = np.asarray(vector.final_rows)[1:].reshape(size, -1)
        self._final_masks = np.asarray(vector.final_masks).view(np.bool_).reshape(size, -1)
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
        return list(self._vector.seeds) if any(self._vector.episodes) else []

    def move(self, action: int) -> Move:
        """An action's move."""
        return self._encoding.actions.move(whole_number("action", action))

    def reset(self, seed: int | None = None) -> Seen:
        """Starts a new game in every row, and gives a `Seen`."""
        if seed is not None:
            self._seed(whole_number("seed", seed))
        self._clear_final_outputs()  # a step that failed may have written to them
        return self._run(self._bound(self._vector.reset))[0]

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
        seen, truncated = self._run(self._step_kernel)
        if truncated:
            seen.final_obs = self._final_rows.copy()
            seen.final_masks = self._final_masks.copy()
            seen.final_seats = np.where(seen.truncated, self._final_seats, 0)
            self._clear_final_outputs()
        return seen

    def _clear_final_outputs(self) -> None:
        self._final_rows.fill(0)
        self._final_masks.fill(False)

    def _bound(self, method: Callable[..., int]) -> Callable[..., int]:
        return bound_kernel(self._vector, method, self._encoding.is_native)

    def _seed(self, seed: int) -> None:
        for game in range(self._size):
            self._vector.root_seeds[game] = derive(seed, game) >> 1
            self._vector.episodes[game] = 0

    def _new_outputs(self) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
        """Flat arrays for the observations, after the observer's spare cell, and for the masks."""
        rows = np.zeros(1 + self._size * self._encoding.size, np.float32)
        masks = np.zeros(self._size * self._encoding.actions.count, np.bool_)
        return rows, masks

    def _run(self, kernel: Callable[..., int]) -> tuple[Seen, int]:
        """Also gives what the kernel gave."""
        rows, masks = self._new_outputs()
        self._is_ready = False
        if (status := kernel(rows.data, masks.data)) < 0:
            self._raise_error(status, self._vector.failed_game[0])
        self._is_ready = True
        seen = Seen(
            observations=rows[1:].reshape(self._size, -1),
            masks=masks.reshape(self._size, -1),
            seats=self._seats.copy(),
            rewards=self._rewards.copy(),
            ended=self._ended.copy(),
            truncated=self._truncated.copy(),
        )
        return seen, status

    def _raise_error(self, status: int, game: int) -> NoReturn:
        """The kernel says only where it failed. Doing the same outside it raises the reason."""
        vector = self._vector
        encoding = self._encoding
        if status == _vector_step.ILLEGAL:
            self._is_ready = True
            raise self._illegal(game)
        if status == _vector_step.NO_DECISION:
            count = _vector_step.MOST_STARTS
            raise UsageError(
                f"{count:,} games of {encoding.game.name} in a row ended before anyone had a move to make."
            )
        if status == _vector_step.START_FAILED:
            encoding.game.start(vector.seeds[game])
        elif status == _vector_step.MOVE_FAILED:
            encoding.machine.python.resume(self._dumped(vector.before_move), vector.chosen[game])
        else:
            encoding.raise_visibility_error(self._memory(game), vector.seats[game])
        raise AssertionError("a step failed in the batch, and passed on its own")

    def _illegal(self, game: int) -> IllegalMove:
        actions = self._encoding.actions
        action = self._vector.chosen[game]
        if not 0 <= action < actions.count:
            return IllegalMove(f"Game {game} was given action {action}. The actions are 0 to {actions.count - 1}.")
        run = self._encoding.machine.start(Resumed(self._memory(game)))
        reason = why_not(actions.move(action), f"for p{self._vector.seats[game] + 1} now", run.legal_moves())
        return IllegalMove(f"Game {game} was given action {action}. {reason}")

    def _memory(self, game: int) -> list[int]:
        return self._dumped(self._vector.memories[game])

    def _dumped(self, memory: Sequence[int]) -> list[int]:
        """As the Python engine keeps it."""
        return self._encoding.machine.native.dump(memory) if isinstance(memory, array) else list(memory)

    def __getstate__(self) -> dict[str, Any]:
        vector = self._vector
        return {
            "settings": (self._encoding, self._size, 0, self._max_moves),
            "fingerprint": self._encoding.machine.fingerprint,
            "counts": [list(vector.root_seeds), list(vector.episodes), list(vector.seeds)],
            "memories": [self._memory(game) for game in range(self._size)] if self._is_ready else [],
        }

    def __setstate__(self, data: dict[str, Any]) -> None:
        Batch.__init__(self, *data["settings"])
        vector = self._vector
        machine = self._encoding.machine
        for target, counts in zip((vector.root_seeds, vector.episodes, vector.seeds), data["counts"], strict=True):
            target[:] = array("q", counts)
        if not data["memories"]:
            return
        if data["fingerprint"] != machine.fingerprint:
            raise UsageError(
                "This batch was pickled in the middle of its games, by a release of charon that lays out their memory "
                "differently. Open it with that release, or make a new batch."
            )
        for game, memory in enumerate(data["memories"]):
            vector.memories[game][:] = machine.native.load(memory) if self._encoding.is_native else memory
        _, masks = self._new_outputs()
        self._bound(vector.restore)(masks.data)
        self._is_ready = True
