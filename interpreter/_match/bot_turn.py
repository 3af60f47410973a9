"""One decision of a bot."""

from typing import NamedTuple

from .._agents.bot import Bot
from .._api import State
from .._base.diagnostics import RulesError
from .simultaneous import is_simultaneous, is_within_secret_answer


class BotTurn(NamedTuple):
    seat: int
    bot: Bot
    position: State

    def choose(self) -> list[str]:
        """One move, or all the picks of a secret answer. Those are made together, so that nobody can count them.

        It changes no match, so any thread may run it.
        """
        state = self.position
        moves: list[str] = []
        while True:
            moves.append(self.bot.choose(state.observe(self.seat)))
            if not is_simultaneous(state):
                return moves
            state = state.copy()
            try:
                state.apply(moves[-1])
            except RulesError:  # the match meets it again when it makes the move
                return moves
            if not is_within_secret_answer(state):
                return moves
