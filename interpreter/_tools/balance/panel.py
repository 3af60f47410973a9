"""Some independently learned bots for one game, and what can be measured with them."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

from ..._api import Game
from ..._base.chance import derive
from ..._bots.ending import ONE
from ..._bots.learning.course import Outcome
from ..._bots.learning.pushes import Unused
from ..._bots.own import Entrant
from ..lab.batch import Study
from ..lab.summary import Data, summarise
from ..lab.sums import Sums
from .bench import Bench, entrant_of
from .catalogue import catalogue_of
from .forks import BY_CHANCE, TAKEN
from .roles import Role
from .trials import TRIALS_A_GAME, Trials, Tried

_SELDOM = 0.25
"""Of how often random play would take it."""
_MOST_GAMES_OF_TRIALS, _MOST_GAMES_OF_A_SURVEY = 150_000, 2_000


class Match(NamedTuple):
    study: Study
    sums: Sums

    @property
    def data(self) -> Data:
        return summarise(self.study, self.study.games[0], self.sums)


class Panel:
    def __init__(self, game: Game, seed: int, bench: Bench) -> None:
        self.game, self.seed, self.bench = game, seed, bench
        self.bots: list[Entrant] = []
        self.matches: list[Match] = []
        """All that were played, with any mistakes that they met."""
        self.longest = 0
        self._seeds = 0

    def fresh_seed(self) -> int:
        self._seeds += 1
        return derive(self.seed, self._seeds)

    def learn(self, name: str, share: float, **more: Any) -> Outcome:
        outcome = self.bench.learn(f"learning {name}", share, self.game, self.fresh_seed(), **more)
        self.longest = max(self.longest, outcome.longest_game)
        return outcome

    def add_bot(self, share: float, **more: Any) -> Outcome:
        name = "pushed" if more.get("unused") else ("first", "second", "third")[len(self.bots)]
        outcome = self.learn(f"the {name} bot", share, **more)
        self.bots.append(entrant_of(name, outcome.bot))
        return outcome

    def match(self, bots: Sequence[Entrant], share: float) -> Match:
        """The last bot fills the seats that are left."""
        seats, sums = [*bots, *[bots[-1]] * (self.game.players - len(bots))], Sums()
        work = partial(Study, [self.game], seats, self.fresh_seed(), longest=self.longest)
        self.matches.append(Match(self.bench.play("playing", share, work, sums), sums))
        return self.matches[-1]

    def survey(self, share: float) -> Tried:
        """What comes up, and what is taken."""
        tried, nothing = Tried(len(self.bots)), [0] * len(catalogue_of(self.game).all)
        work = partial(Trials, [self.game], tuple(self.bots), self.fresh_seed(), longest=self.longest, odds=nothing)
        self.bench.play("playing", share, work, tried.sums, most=_MOST_GAMES_OF_A_SURVEY)
        return tried

    def try_out(self, tried: Tried, weights: Sequence[float], share: float) -> None:
        odds = tried.odds(weights)
        work = partial(Trials, [self.game], tuple(self.bots), self.fresh_seed(), longest=self.longest, odds=odds)
        self.bench.play("weighing moves", share, work, tried.sums, 1 + TRIALS_A_GAME // 2, _MOST_GAMES_OF_TRIALS)

    def unused(self, tried: Tried) -> Unused:
        """What the bots seldom take; and all that has a power if it is kept, which they may never have come to use."""
        catalogue, to_take, to_avoid = catalogue_of(self.game), [], []
        for number, subject in enumerate(catalogue.all):
            if subject.role == Role.GIVES_UP:
                to_avoid.append(number)
            elif ONE * tried.count(TAKEN, number) < _SELDOM * tried.count(BY_CHANCE, number):
                to_take += [number] * (subject.move not in catalogue.idle)
        return Unused(catalogue.subjects, to_take, to_avoid)
