"""All that a bot is given."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from .._base.chance import Stream
from .moves import Move
from .sampling import Sampler
from .witness import Resumed

if TYPE_CHECKING:
    from .game import Game
    from .state import State


class Observation:
    """What one seat knows at one moment. It does not change when the game goes on.

    `seat` is the seat, from 0, and `game` the rules being played.
    """

    __slots__ = ("_state", "game", "seat")

    def __init__(self, state: State, seat: int) -> None:
        self._state = state
        self.game: Game = state.game
        self.seat = seat

    def view(self) -> dict[str, Any]:
        """The table as the seat sees it: see `State.view`."""
        return self._state.view(self.seat)

    def legal_moves(self) -> list[Move]:
        """The seat's moves, or none when it is not to move."""
        return self._state.legal_moves() if self._state.player == self.seat else []

    @property
    def history(self) -> str:
        """Everything that the seat has seen happen. It is equal for two games that the seat cannot tell apart."""
        state = self._state
        if state.over:
            now = f"over: scores {state.result.scores}, ranks {state.result.ranks}"
        else:
            who = "a draw" if state.player is None else f"p{state.player + 1}"
            now = " ".join([f"next: {who}", *self.game._sight.phase(state._values())])
        return "\n".join([f"seat: p{self.seat + 1}", *self._known(), now])

    def sample(self, seed: int) -> State:
        """A whole state that fits what the seat sees, and depends on nothing else but the seed."""
        memory = self._sampler().sample(Stream(seed))
        return self.game._resume(Resumed(memory, self.seat, self._known()))

    def _sampler(self) -> Sampler:
        return Sampler(self.game, self._state._values(), self._state._log, self.seat)

    def _known(self) -> tuple[str, ...]:
        witness = self.game._witness(self.seat, self._state._log)
        known = tuple(witness.known())
        self.game._remember(witness)
        return known

    def __reduce__(self) -> tuple[Any, ...]:
        """What is pickled or copied is a sample, so that no secret travels with it."""
        return Observation, (self.sample(0), self.seat)

    def __repr__(self) -> str:
        return f"<Observation of {self.game.name} by p{self.seat + 1}>"
