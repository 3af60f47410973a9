"""What the presets give: typed results, from which every output is made. The fields are the keys of the JSON."""

from dataclasses import dataclass, field

from .._agents.specs import BotSpec
from .._base.diagnostics import Diagnostic, as_data
from .experiments.comparison import Difference
from .experiments.examples import Example
from .experiments.heat_maps import HeatMap
from .experiments.levels import Level
from .experiments.population import Challenge
from .experiments.shape import Luck, Shape
from .experiments.summary import Summary
from .experiments.worth import ActionRow, ItemRow
from .fields import HIDDEN, INLINE, OPTIONAL
from .findings.finding import Finding, Standing
from .requirements import Verdict
from .running.sums import FailedGame
from .statistics import Estimate
from .suggestions import Suggestion


@dataclass
class Failure:
    """A game that hit a mistake in the rules. `command` repeats it."""

    mistake: Diagnostic = field(metadata=HIDDEN)
    details: dict[str, object] = field(metadata=INLINE)
    game: int
    command: str

    @classmethod
    def of(cls, failed: FailedGame, command: str) -> "Failure":
        return cls(failed.mistake, as_data(failed.mistake), failed.game, command)


@dataclass
class Report:
    findings: list[Finding]
    seed: int
    interrupted: bool
    requirements: list[Verdict]
    failures: list[Failure]

    @property
    def has_failed(self) -> bool:
        return bool(self.failures) or not all(one.holds for one in self.requirements)


@dataclass
class MatchResult:
    """The differences are from the first variant."""

    summary: Summary = field(metadata=INLINE)
    findings: list[Finding]
    label: str | None = field(default=None, metadata=OPTIONAL)
    rule_changes: list[str] | None = field(default=None, metadata=OPTIONAL)
    differences: list[Difference] | None = field(default=None, metadata=OPTIONAL)


@dataclass
class MatchReport(Report):
    """Of `simulate`, which has one `summary`, or of `compare`, which has `variants`."""

    summary: Summary | None = field(default=None, metadata=INLINE)
    variants: list[MatchResult] | None = field(default=None, metadata=OPTIONAL)

    @property
    def summaries(self) -> list[Summary]:
        return [self.summary] if self.summary else [one.summary for one in self.variants or ()]


@dataclass
class Line:
    """A way to win, a combination or a loop. `name` is for its files.

    `win_rate` is that of one seat among copies of the best bot. `move` counts the steps of its record up to the move
    that matters. `record` is set when the record has been written.
    """

    name: str
    items: list[str]
    text: str
    win_rate: Estimate | None
    standing: Standing
    example: Example | None = field(metadata=HIDDEN)
    bot: BotSpec | None = field(metadata=HIDDEN)
    against: list[float] | None = field(default=None, metadata=OPTIONAL)
    """Its share of the wins against each of the ways to win."""
    record: str | None = None
    move: int | None = field(init=False)

    def __post_init__(self) -> None:
        self.move = self.example.move if self.example else None


@dataclass
class Advantage:
    seat: str | None
    standing: Standing


@dataclass
class ShapeAndEnds:
    shape: Shape = field(metadata=INLINE)
    drawn: float
    unfinished_rate: Estimate


@dataclass
class BalanceResult:
    """`doubt` says why the bots cannot be relied on, if they cannot."""

    name: str
    players: int
    findings: list[Finding]
    doubt: str | None
    advantage: Advantage
    plans: list[Line]
    combos: list[Line]
    suggestions: list[Suggestion]
    levels: list[Level]
    ladder: list[Level]
    items: list[ItemRow]
    actions: list[ActionRow]
    boards: list[HeatMap]
    skill: list[Challenge]
    deal: Luck | None
    exploit: Challenge | None
    shape: ShapeAndEnds | None
    games_learned: list[int]
    still_improving: bool
    bots: list[BotSpec] = field(metadata=HIDDEN)
    label: str | None = field(default=None, metadata=OPTIONAL)
    rule_changes: list[str] | None = field(default=None, metadata=OPTIONAL)


@dataclass
class BalanceReport(Report):
    """With `variants`, the findings compare them, and all else at the top is the first game's."""

    first: BalanceResult = field(metadata=INLINE)
    games: int
    seconds: float
    variants: list[BalanceResult] | None = field(default=None, metadata=OPTIONAL)


@dataclass
class TuneReport:
    values: dict[str, int]
    met: bool
    goals: list[Verdict]
    text: str
    output: str
    seed: int
    games: int
    seconds: float
    interrupted: bool
