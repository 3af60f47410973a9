"""Who may take a seat from the page."""

import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from ..._api import Game, rules_of
from ..._base.diagnostics import RulesError, UsageError
from ..._bots.learning.kept import LEARNED
from ..._bots.named import EXAMPLES, guide_in, is_a_bot_file, usual_opponent
from ..._bots.own import HUMAN, Entrant, entrants
from .folder import Folder

Task = Callable[[], object]


class Seating:
    """The page can seat the bot files in the folder. Python of the user's own, it can only if the command named it."""

    def __init__(self, folder: Folder, seats: list[Entrant]) -> None:
        self.folder = folder
        self._own = {seat.name: seat for seat in seats if seat.source is not None}
        self._named = [seat.name for seat in seats]

    def names(self, game: Game) -> list[str]:
        files = self.folder.others(".bot")
        return list(dict.fromkeys([HUMAN, *rules_of(game).strategies, *EXAMPLES, LEARNED, *files, *self._named]))

    def _must_learn(self, name: str, game: Game) -> bool:
        return guide_in(name) == LEARNED and LEARNED not in rules_of(game).strategies and name not in self._own

    def _seat(self, name: str, game: Game) -> Entrant:
        if name in self._own:
            return self._own[name]
        if name in self.folder.others(".bot"):
            return entrants([str(self.folder.path / name)], game)[0]._replace(name=name)
        if self._must_learn(name, game):
            raise UsageError("Seat `learned` in a new game first, so that it learns.")
        if ".py" in name or is_a_bot_file(name):
            raise UsageError("A bot of your own is named on the command line.")
        return entrants([name], game, people=True)[0]

    def seats(self, names: list[str], game: Game) -> list[Entrant]:
        return [self._seat(name, game) for name in names]

    def as_far_as_may_be(self, names: list[str], game: Game) -> list[Entrant]:
        """A seat whose bot is gone gets the usual one."""
        seats = [Entrant(usual_opponent(game))] * game.players
        for at, name in enumerate(names[: game.players]):
            with suppress(UsageError):
                seats[at] = self._seat(name, game)
        return seats

    def starts_learning(self, names: list[str], game: Game, then: Task, hand_in: Callable[[Task], object]) -> bool:
        """If a bot has to learn, it does so on a thread of its own, and `then` is handed in afterwards."""

        def learn(name: str) -> None:
            try:
                self._own[name] = entrants([name], game)[0]
                hand_in(then)
            except (RulesError, UsageError) as error:
                hand_in(partial(_raise, error))

        if name := next((name for name in names if self._must_learn(name, game)), ""):
            threading.Thread(target=learn, args=(name,), daemon=True).start()
        return bool(name)


def _raise(error: Exception) -> None:
    raise error
