"""Any rule file as a Gymnasium environment, in which one agent plays against bots."""

from collections.abc import Sequence
from typing import Any

from .._api import Game, State
from .._base import extras
from .._base.chance import derive
from .._base.diagnostics import IllegalMove, RulesError, UsageError
from .._bots.bot import Bot
from .._bots.named import bot, usual_opponent
from ._rendering import MODES, checked_mode, rendered
from ._stepper import MOST_STARTS

extras.require("gymnasium", "The Gymnasium adapter", "gymnasium")

import numpy as np  # noqa: E402
from gymnasium import Env, spaces  # noqa: E402
from gymnasium.envs.registration import EnvSpec  # noqa: E402
from gymnasium.error import ResetNeeded  # noqa: E402
from numpy.typing import NDArray  # noqa: E402

from ._encoding import LARGEST_NUMBER, LATEST, Encoding, whole_number  # noqa: E402

__all__ = ["env"]
_Row = NDArray[np.float32]


def env(
    game: Game,
    bots: str | Bot | Sequence[str | Bot] | None = None,
    *,
    seat: int | None = None,
    strict: bool = False,
    render_mode: str | None = None,
    max_moves: int | None = None,
    largest_number: int = LARGEST_NUMBER,
    encoding: int = LATEST,
) -> Any:
    """An environment in which the agent takes one seat, drawn for each game unless you give `seat`.

    `bots` is a bot or its name, or a list with one for each other seat. Left out, it is the rules' first strategy, or
    else "mcts:200". The reward is the agent's payoff, at the end. `max_moves` counts the moves of all seats.

    The legal actions are in `action_masks()` and in `info["action_mask"]`. Gymnasium's own tools ignore masks, so a
    random legal move stands in for an illegal action, and `info["illegal"]` is true. If `strict`, it raises
    `IllegalMove` instead. `move(action)` gives an action's text, and `labels` names the entries.
    """
    made = _Env(Encoding(game, encoding, largest_number), bots, seat, strict, checked_mode(render_mode), max_moves)
    settings = {"game": game, "bots": bots, "seat": seat, "strict": strict, "render_mode": render_mode}
    settings |= {"max_moves": max_moves, "largest_number": largest_number, "encoding": encoding}
    made.spec = EnvSpec("charon", f"{__name__}:env", kwargs=settings)
    return made


def _opponents(game: Game, bots: Any) -> list[str | Bot]:
    others = game.players - 1
    listed = list(bots) if isinstance(bots, list | tuple) else [usual_opponent(game) if bots is None else bots] * others
    if len(listed) != others or not all(isinstance(one, str) or hasattr(one, "choose") for one in listed):
        raise UsageError(f"`bots` is a bot or its name, or a list of {others} for the other seats, not {bots!r}.")
    return listed


class _Env(Env[_Row, np.int64]):
    metadata = {"render_modes": MODES, "render_fps": 1}

    def __init__(
        self,
        encoding: Encoding,
        bots: Any,
        seat: int | None,
        strict: bool,
        render_mode: str | None,
        max_moves: int | None,
    ) -> None:
        players = encoding.game.players
        if seat is not None and seat not in range(players):
            raise UsageError(f"There is no seat {seat!r}. The seats are 0 to {players - 1}.")
        self.render_mode = render_mode
        self.labels = list(encoding.labels)
        self.action_space = spaces.Discrete(encoding.actions.count)
        self.observation_space = spaces.Box(*encoding.bounds(), dtype=np.float32)
        self._encoding, self._opponents, self._is_strict = encoding, _opponents(encoding.game, bots), strict
        self._fixed_seat = None if seat is None else int(seat)
        self._max_moves = None if max_moves is None else whole_number("max_moves", max_moves, 1)
        self._state: State | None = None
        self._bots: dict[int, Bot] = {}
        self._seat, self._moves, self._is_cut_off = 0, 0, False

    def move(self, action: int) -> str:
        return self._encoding.actions.move(whole_number("action", action))

    def action_masks(self) -> NDArray[np.bool_]:
        return self._encoding.mask(self._begun(), self._seat).astype(np.bool_)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[_Row, dict[str, Any]]:
        """A game in which the agent never gets a move is passed over."""
        super().reset(seed=seed)
        game = self._encoding.game
        for _ in range(MOST_STARTS):
            game_seed, drawn = int(self.np_random.integers(1 << 62)), int(self.np_random.integers(game.players))
            self._seat = drawn if self._fixed_seat is None else self._fixed_seat
            others = zip((seat for seat in range(game.players) if seat != self._seat), self._opponents, strict=True)
            self._bots = {at: bot(one, derive(game_seed, at)) if isinstance(one, str) else one for at, one in others}
            self._state = state = game.start(game_seed)
            self._moves, self._is_cut_off = 0, False
            self._let_bots_move(state)
            if not (state.over or self._is_cut_off):
                return self._seen(state, is_illegal=False)
        raise UsageError(f"{MOST_STARTS:,} games of {game.name} in a row ended before the agent had a move to make.")

    def step(self, action: Any) -> tuple[_Row, float, bool, bool, dict[str, Any]]:
        state = self._begun()
        if state.over or self._is_cut_off:
            raise ResetNeeded("The game has ended: call `reset()`.")
        move, is_illegal = self.move(action), False
        try:
            self._make(state, move)
        except IllegalMove:
            if self._is_strict:
                raise
            moves, is_illegal = state.legal_moves(), True
            self._make(state, moves[self.np_random.integers(len(moves))])
        self._let_bots_move(state)
        observation, info = self._seen(state, is_illegal)
        return observation, state.result.payoffs[self._seat] if state.over else 0.0, state.over, self._is_cut_off, info

    def render(self) -> Any:
        """Shows what the agent sees."""
        return rendered(self._begun(), self._seat, self.render_mode)

    def _begun(self) -> State:
        if self._state is None:
            raise ResetNeeded("No game has begun: call `reset()`.")
        return self._state

    def _make(self, state: State, move: str) -> None:
        try:
            state.apply(move)
        except RulesError as error:
            if error.diagnostics[0].code != "endless-game":
                raise
            self._is_cut_off = True
        else:
            self._moves += 1
            self._is_cut_off = self._moves == self._max_moves and not state.over

    def _let_bots_move(self, state: State) -> None:
        while state.player is not None and state.player != self._seat and not self._is_cut_off:
            self._make(state, self._bots[state.player].choose(state.observe(state.player)))

    def _seen(self, state: State, is_illegal: bool) -> tuple[_Row, dict[str, Any]]:
        if self.render_mode == "human":
            self.render()
        info = {"action_mask": self._encoding.mask(state, self._seat), "seat": self._seat, "illegal": is_illegal}
        return self._encoding.observation(state, self._seat), info
