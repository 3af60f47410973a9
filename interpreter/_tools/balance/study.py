"""The whole study of one game. Whatever is done when it stops can be reported."""

from functools import partial

from ..._api import Game, rules_of
from ..._bots.learning.bot_file import BotFile
from ..._bots.own import Entrant
from ..lab.summary import Data, compared, percent, subject
from ..lab.sums import Failure, Sums
from .bench import Bench, entrant_of
from .catalogue import catalogue_of
from .levels import NOVICE, level_of
from .panel import Match, Panel
from .shape import Shapes
from .trials import Tried
from .worth import closer_weights, first_weights, weigh

SHARES = 100
_A_BOT, _A_LEVEL, _A_WAVE_OF_TRIALS, _THE_RIVAL = 14.5, 2, 13, 6
_MOST_STRATEGIES, _MOST_SHAPES = 3, 5_000
_STAGES = (0.03, 0.5)
"""Of the first bot's practice: the novice, and the bot that shows whether it was still improving."""


class Balance:
    def __init__(self, game: Game, seed: int, bench: Bench) -> None:
        self.game, self.bench, self.panel = game, bench, Panel(game, seed, bench)
        self.catalogue = catalogue_of(game)
        self.lesser: dict[str, tuple[Entrant, Data]] = {}
        """The levels other than the strong bots', by name."""
        self.strong: list[Data] = []
        self.games_learned: list[int] = []
        self.tried: Tried | None = None
        self.among_strong: Match | None = None
        self.against_best: dict[str, Match] = {}
        self.halfway: Match | None = None
        self.rival: tuple[Match, int] | None = None
        self.shapes = Sums()

    @property
    def has_one_side(self) -> bool:
        return self.game.players == 1 or bool(self.strong) and len(self.strong[0]["sides"]) == 1

    @property
    def failures(self) -> list[Failure]:
        """Those that the named bots met can be repeated, so they come first."""
        found = [failure for match in self.panel.matches for failure in match.sums.failures]
        return sorted(found, key=lambda failure: any(bot.endswith(".bot") for bot in failure.bots))

    def run(self) -> None:
        panel, names = self.panel, ["random", *list(rules_of(self.game).strategies)[:_MOST_STRATEGIES]]
        for name in names:
            self._lesser_level(name, Entrant(name), 2 / len(names))
        first = self._strong_level(stages=_STAGES)
        novice, halfway = (entrant_of(name, file) for name, file in zip(("novice", "halfway"), first, strict=True))
        self._lesser_level(NOVICE, novice, 1.5)
        self._strong_level()
        self._strong_level(unused=panel.unused(panel.survey(0.5)))
        self._weigh()
        self._find_the_best(halfway)
        work = partial(Shapes, [self.game], tuple(panel.bots), panel.fresh_seed(), longest=panel.longest)
        self.bench.play("following games", 3, work, self.shapes, 3, _MOST_SHAPES)

    def _lesser_level(self, name: str, bot: Entrant, share: float) -> None:
        self.lesser[name] = bot, level_of(name, self.panel.match([bot], share))
        self._tell(f"`{name}` bots", self.lesser[name][1])

    def _strong_level(self, **more: object) -> list[BotFile]:
        """Gives the bot at each of its stages."""
        outcome = self.panel.add_bot(_A_BOT, **more)
        name = self.panel.bots[-1].name.removesuffix(".bot")
        self.strong.append(level_of(name, self.panel.match(self.panel.bots[-1:], _A_LEVEL)))
        self.games_learned.append(outcome.games)
        self._tell(f"copies of the {name} learned bot", self.strong[-1])
        return [*outcome.stages, *[outcome.bot] * len(_STAGES)][: len(_STAGES)]

    def _tell(self, bots: str, level: Data) -> None:
        sections = compared(level)
        if level["games"] and (
            section := next((one for one in ("sides", "turn_order", "seats") if one in sections), "")
        ):
            row = sections[section][0]
            share = f"{percent(row['win_rate'])}, where {percent(row['even'])} is even"
            self.bench.watcher.tell(f"{subject(section, row['name'])} wins {share}, between {bots}.")

    def _weigh(self) -> None:
        self.tried = tried = self.panel.survey(0.5)
        self.panel.try_out(tried, first_weights(self.catalogue), _A_WAVE_OF_TRIALS)
        worths = weigh(self.catalogue, tried)
        for worth in [one for one in worths if one.verdict][:6]:
            self.bench.watcher.tell(f"{worth.subject.item} looks too {worth.verdict}.")
        self.panel.try_out(tried, closer_weights(self.catalogue, worths), _A_WAVE_OF_TRIALS)

    def _find_the_best(self, halfway: Entrant) -> None:
        panel = self.panel
        if self.has_one_side:
            self.halfway = panel.match([halfway], 1.5)
            self.bench.skip(_THE_RIVAL + 6.5)
            return
        seats = [panel.bots[at % len(panel.bots)] for at in range(max(len(panel.bots), self.game.players))]
        self.among_strong = panel.match(seats, 2)
        rates = {row["name"]: row["win_rate"] for row in self.among_strong.data["bots"]}
        best = max(panel.bots, key=lambda bot: rates[bot.name])
        for name, (bot, _) in self.lesser.items():
            self.against_best[name] = panel.match([bot, best], 3 / len(self.lesser))
        self.halfway = panel.match([halfway, panel.bots[0]], 1.5)
        outcome = panel.learn("a rival of the best bot", _THE_RIVAL, start=best.learned, is_a_rival=True)
        self.rival = panel.match([entrant_of("rival", outcome.bot), best], 1.5), outcome.games
