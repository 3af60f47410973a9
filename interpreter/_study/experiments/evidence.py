"""All that a study of one game has measured so far. Whatever is there when it stops can be reported."""

from dataclasses import dataclass, field

from ..._agents.reward import has_one_side
from ..._agents.search.solver import Solution
from ..._api import Game, machine_of
from ..statistics import Mean
from .catalogue import Catalogue, catalogue_of
from .combinations import Combination
from .levels import LEARNED, Level, pooled
from .loops import Loop
from .paired_play import TrialSums
from .plans import Restriction, Way
from .population import Challenge
from .shape import Luck, Shape
from .specialties import Specialty
from .worth import Worth


@dataclass
class Evidence:
    game: Game
    longest: int = 0
    """A game of more moves was given up."""
    solution: Solution | None = None

    lesser: list[Level] = field(default_factory=list)
    """Of random bots, strategies and a novice."""
    bots: list[Level] = field(default_factory=list)
    """Of each bot that learned apart."""
    games_learned: list[int] = field(default_factory=list)
    longer: Level | None = None
    """Of the best bot: the best of those, after it has learned for longer."""
    ladder: list[Level] = field(default_factory=list)
    """Of all the bots, with ever more search."""

    challenges: list[Challenge] = field(default_factory=list)
    """Of the lesser levels, against the best bot."""
    former_best: Challenge | None = None
    rival: Challenge | None = None

    tried: TrialSums | None = None
    worths: list[Worth] = field(default_factory=list)
    specialties: dict[int, Specialty] = field(default_factory=dict)
    specialists_wins: dict[int, Mean] = field(default_factory=dict)
    """Against the best bot, for the items whose specialists gained most."""
    pairs_tried: int = 0
    combinations: list[Combination] = field(default_factory=list)
    loops: list[Loop] = field(default_factory=list)
    ways: list[Way] = field(default_factory=list)
    restriction: Restriction | None = None

    shape: Shape | None = None
    luck: Luck | None = None

    @property
    def catalogue(self) -> Catalogue:
        return catalogue_of(self.game)

    @property
    def learned(self) -> Level | None:
        return pooled(LEARNED, self.bots) if self.bots else None

    @property
    def has_one_side(self) -> bool:
        return has_one_side(machine_of(self.game).program)

    @property
    def even(self) -> float:
        """The share of the wins that a seat's side has, if none is better than another."""
        sides = len(self.bots[0].sides) if self.bots else 0
        return 1 / (sides if sides > 1 else self.game.players)
