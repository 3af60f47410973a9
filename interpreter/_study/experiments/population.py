"""Some independently learned bots for one game, and the matches that are played with them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from ..._agents.action_groups import move_grouping
from ..._agents.agent import Agent
from ..._agents.bot_file import BotFile
from ..._agents.league.league import LeagueResult
from ..._agents.league.tournament import Tournament
from ..._agents.memory.augmented import augmented
from ..._agents.plan import WEIGHTS, Plan
from ..._agents.reward import Reward
from ..._agents.specs import BotSpec
from ..._agents.stored_agent import agent_in, bot_file_of
from ..._agents.training.trainer import Threads, game_size
from ..._api import Game
from ..._base.rng import derive
from ..fields import OPTIONAL
from ..running.batch import Study
from ..running.budget import MOST_FOR_A_PART, Budget, Part
from ..running.sums import FailedGame, Sums
from ..statistics import Estimate
from .catalogue import catalogue_of
from .levels import Level
from .paired_play import TRIALS_A_GAME, Trials, TrialSums
from .summary import Summary, summarise

_MOST_GAMES_OF_TRIALS = 150_000
_FEWEST_GAMES_WITH_ITEMS = 75
"""So that a survey sees how nearly every item is taken."""
_MOST_GAMES_OF_A_SURVEY = 2_000


@dataclass
class Challenge:
    """How one bot fared in one seat among copies of another, each of which won `best_win_rate`."""

    name: str
    win_rate: Estimate
    mean_score: float
    games: int
    even: float
    best_win_rate: float
    games_learned: int | None = field(default=None, metadata=OPTIONAL)

    @property
    def lead(self) -> float:
        return self.win_rate.value - self.even


class Population:
    def __init__(self, game: Game, seed: int, budget: Budget) -> None:
        self.game = game
        self.played = augmented(game, True)
        self.budget = budget
        self.bots: list[BotSpec] = []
        self.failures: list[FailedGame] = []
        self.seconds_a_game = 0.0
        """Of one core, in the last match."""
        self._longest = 0
        self._seed = seed
        self._seeds = 0

    @property
    def longest(self) -> int:
        """A game of more moves is given up."""
        self._longest = self._longest or game_size(self.played).longest
        return self._longest

    def affordable(self, part: Part) -> int:
        """In games of the last match's speed."""
        return part.affordable(self.budget.effort.jobs / max(self.seconds_a_game, 1e-5))

    def fresh_seed(self) -> int:
        self._seeds += 1
        return derive(self._seed, self._seeds)

    def learn(self, name: str, share: float, start: Agent | None = None, rivals: Sequence[Agent] = ()) -> LeagueResult:
        return self.budget.learn(f"learning {name}", share, self.game, self.fresh_seed(), start, rivals)

    def add_bot(self, share: float, start: Agent | None = None) -> LeagueResult:
        number = len(self.bots) + 1
        result = self.learn(f"bot {number}", share, start)
        self.bots.append(spec_of(f"learned-{number}", result.bot_file()))
        return result

    def spec_for(self, name: str, agent: Agent) -> BotSpec:
        return spec_of(name, bot_file_of(self.played, agent, 0, {}))

    def uniform_bot(self) -> BotSpec:
        """A plan with no priorities. It meets the items that a learned bot passes by."""
        priorities = [0] * WEIGHTS * len(move_grouping(self.played.program).all)
        return self.spec_for("uniform", Agent("plan", Reward(), Plan(priorities, 1)))

    def agent_of(self, bot: BotSpec) -> Agent:
        """It may have learned another variant."""
        assert bot.learned
        return agent_in(bot.learned, self.played)

    def _match(self, bots: Sequence[BotSpec], share: float, cost: int, most: int) -> tuple[Summary, Sums]:
        """The last bot fills the seats that are left."""
        seats, sums = [*bots, *[bots[-1]] * (self.game.players - len(bots))], Sums()
        longest = self.longest if any(bot.learned for bot in bots) else None
        work = partial(Study, [self.game], seats, self.fresh_seed(), longest=longest)
        try:
            study = self.budget.play("playing", share, work, sums, cost, most)
        finally:
            self.failures += sums.failures
        self.seconds_a_game = sums.seconds / max(1, sums.games + sums.given_up + sums.failed)
        return summarise(study, self.game, sums), sums

    def level(self, name: str, bot: BotSpec, share: float, cost: int = 1, most: int = MOST_FOR_A_PART) -> Level:
        summary, sums = self._match([bot], share, cost, most)
        return Level.of(name, summary, sums.given_up)

    def challenge(self, name: str, bot: BotSpec, best: BotSpec, share: float) -> Challenge:
        summary, _ = self._match([bot, best], share, 1, MOST_FOR_A_PART)
        own, others = summary.bots[0], summary.bots[-1]
        assert own.mean_score
        even = summary.even("seats")
        return Challenge(name, own.win_rate, own.mean_score.value, summary.games, even, others.win_rate.value)

    def round_robin(self, agents: Sequence[Agent], part: Part, share: float = 1) -> Tournament:
        """It takes this share of the part."""
        tournament = Tournament(self.played, agents, self.fresh_seed())
        with Threads(self.budget.effort.jobs) as threads:
            tournament.play(threads, part.games and round(part.games * share), part.seconds * share)
        part.count(tournament.games)
        return tournament

    def survey(self, bots: Sequence[BotSpec], share: float) -> TrialSums:
        """What comes up, and what is taken."""
        tried, nothing = TrialSums(bots), [0] * len(catalogue_of(self.game).all)
        work = partial(Trials, [self.game], tried.specs, self.fresh_seed(), longest=self.longest, odds=nothing)
        fewest = (
            _FEWEST_GAMES_WITH_ITEMS * min(2, len(bots)) if any(one.job for one in catalogue_of(self.game).all) else 1
        )
        self.budget.play("playing", share, work, tried.sums, most=_MOST_GAMES_OF_A_SURVEY, fewest=fewest)
        return tried

    def try_out(self, tried: TrialSums, weights: Sequence[float], share: float) -> None:
        odds = tried.odds(weights)
        work = partial(Trials, [self.game], tried.specs, self.fresh_seed(), longest=self.longest, odds=odds)
        self.budget.play("weighing moves", share, work, tried.sums, 1 + TRIALS_A_GAME // 2, _MOST_GAMES_OF_TRIALS)


def spec_of(name: str, file: BotFile) -> BotSpec:
    return BotSpec(f"{name}.bot", file.text().encode())
