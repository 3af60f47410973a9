"""Who may take a seat from the page."""

import threading
from contextlib import suppress
from functools import partial

from ..._agents.registry import EXAMPLES, LEARNED, at_each_level, guide_in, is_a_bot_file, usual_opponent
from ..._agents.specs import HUMAN, BotSpec, bot_specs
from ..._api import Game, rules_of
from ..._base.diagnostics import RulesError, UsageError
from ..._match.worker import MatchWorker, Task
from .folder import Folder


class Seating:
    """The page can seat the bot files in the folder. Python of the user's own, it can only if the command named it."""

    def __init__(self, folder: Folder, names: list[str], game: Game) -> None:
        """`names` are from the command line."""
        self.folder = folder
        self.first_seats = bot_specs(names, game, people=True)
        self._own = {spec.name: spec for spec in self.first_seats if spec.source is not None}

    def names(self, game: Game) -> list[str]:
        files = self.folder.files_with_suffix(".bot")
        named = [spec.name for spec in self.first_seats]
        return list(
            dict.fromkeys([HUMAN, *rules_of(game).strategies, *EXAMPLES, *at_each_level([LEARNED, *files]), *named])
        )

    def _must_learn(self, name: str, game: Game) -> bool:
        return guide_in(name) == LEARNED and LEARNED not in rules_of(game).strategies and name not in self._own

    def _seat(self, name: str, game: Game) -> BotSpec:
        if name in self._own:
            return self._own[name]
        if (file := guide_in(name)) in self.folder.files_with_suffix(".bot"):
            return bot_specs([name.removesuffix(file) + str(self.folder.path / file)], game)[0]._replace(name=name)
        if self._must_learn(name, game):
            raise UsageError("Seat `learned` in a new game first, so that it learns.")
        if ".py" in name or is_a_bot_file(name):
            raise UsageError("A bot of your own is named on the command line.")
        return bot_specs([name], game, people=True)[0]

    def seats(self, names: list[str], game: Game) -> list[BotSpec]:
        return [self._seat(name, game) for name in names]

    def bot_for(self, name: str, games: list[Game]) -> BotSpec:
        """A bot that can play each of the games."""
        if name == HUMAN:
            raise UsageError("A comparison is played by bots.")
        return [self._seat(name, game) for game in games][0]

    def seats_or_usual(self, names: list[str], game: Game) -> list[BotSpec]:
        """A seat whose bot is gone gets the usual one."""
        seats = [BotSpec(usual_opponent(game))] * game.players
        for at, name in enumerate(names[: game.players]):
            with suppress(UsageError):
                seats[at] = self._seat(name, game)
        return seats

    def starts_learning(self, names: list[str], game: Game, then: Task, worker: MatchWorker) -> bool:
        """If a bot has to learn, it does so on a thread of its own, and `then` is queued afterwards."""

        def learn(name: str) -> None:
            try:
                self._own[name] = bot_specs([name], game)[0]
                worker.submit(then)
            except (RulesError, UsageError) as error:
                worker.submit(partial(_raise, error))

        if name := next((name for name in names if self._must_learn(name, game)), ""):
            threading.Thread(target=learn, args=(name,), daemon=True).start()
        return bool(name)


def _raise(error: Exception) -> None:
    raise error
