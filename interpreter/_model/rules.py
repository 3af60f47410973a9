"""The `Rules` that hold everything, for every player count."""

from bisect import bisect_left
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from .._base.source import Span
from .statements import Choice, Effect, Option, Routine, Trigger
from .terms import Const, Function, Local, Modifier, Term, TimesSeen
from .types import Field, Kind, Param


class About(NamedTuple):
    """An expression about one item, which it knows as `self` or `owner`."""

    subject: Local
    term: Term


class Visibility(NamedTuple):
    holder: Local
    viewer: Local
    condition: Term


@dataclass(frozen=True)
class Display:
    """How the game looks. It never changes the game."""

    labels: dict[str, str] = field(default_factory=dict)
    help: dict[str, str] = field(default_factory=dict)
    colors: dict[str, str] = field(default_factory=dict)
    positions: dict[str, tuple[float, float]] = field(default_factory=dict)
    hidden: frozenset[str] = frozenset()
    symbols: dict[str, str] = field(default_factory=dict)
    faces: dict[str, dict[str, list[str]]] = field(default_factory=dict)
    """By kind, and by place on the face: some fields."""
    pictures: dict[str, Path] = field(default_factory=dict)
    """By item."""


@dataclass
class Outcome:
    player: Local
    score: Term | None = None
    lowest_wins: bool = False
    ties: list[Term] = field(default_factory=list)
    wins: Term | None = None
    team: Term | None = None
    payoff: Term | None = None


@dataclass(eq=False)
class Strategy:
    """For an option's name and argument count: the arguments' locals, after `me`, and the move's value."""

    name: str
    span: Span
    doc: str
    values: dict[tuple[str, int], tuple[list[Local], Term]] = field(default_factory=dict)


@dataclass(eq=False)
class Rules:
    name: str
    players: range
    player: Kind
    direction: Kind
    play: Routine
    outcome: Outcome
    doc: str = ""
    display: Display = field(default_factory=Display)
    limits: dict[str, int] = field(default_factory=dict)
    params: dict[str, Param] = field(default_factory=dict)
    kinds: dict[str, Kind] = field(default_factory=dict)
    game_state: dict[str, Field] = field(default_factory=dict)
    in_play: dict[Kind, About] = field(default_factory=dict)
    held_by: dict[Kind, About] = field(default_factory=dict)
    starts: dict[Field, About] = field(default_factory=dict)
    seen_by: dict[Field, Visibility] = field(default_factory=dict)
    modifiers: dict[Param, list[Modifier]] = field(default_factory=dict)
    functions: dict[str, Function] = field(default_factory=dict)
    routines: dict[str, Routine] = field(default_factory=dict)
    """Phases, steps as `phase.step`, and procedures."""
    events: dict[tuple[Kind, str], list[Effect]] = field(default_factory=dict)
    added_options: dict[str, list[Option]] = field(default_factory=dict)
    options: list[Option] = field(default_factory=list)
    invariants: dict[str, Term] = field(default_factory=dict)
    measures: dict[str, Term] = field(default_factory=dict)
    strategies: dict[str, Strategy] = field(default_factory=dict)
    risky: set[Span] = field(default_factory=set)
    """Statements that would lose a copy by putting it into a set that has one."""
    fails_at_risks: bool = False
    repetitions: list[TimesSeen] = field(default_factory=list)
    changed_at_once: list[Field] = field(default_factory=list)
    """The state that an `at once` block may change."""
    has_at_once: bool = False
    has_trials: bool = False
    has_chains: bool = False

    @property
    def state(self) -> list[Field]:
        return [*self.game_state.values(), *(field for kind in self.kinds.values() for field in kind.state.values())]

    def options_of(self, choice: Choice) -> list[Option]:
        return choice.options + self.added_options.get(choice.name, [])

    def effects_of(self, trigger: Trigger) -> list[Effect]:
        effects = self.events.get((trigger.item.type.kind, trigger.event), [])
        if not isinstance(trigger.item, Const):
            return effects
        at = bisect_left(effects, trigger.item.value, key=lambda effect: effect.holding.item)
        return [effect for effect in effects[at : at + 1] if effect.holding.item == trigger.item.value]

    def is_displayed(self, field: Field) -> bool:
        """Of what `lay` sets, a drawing of the map tells the rest."""
        return field.name not in self.display.hidden and (not field.generated or field.name in ("tile", "turn"))

    def label(self, name: str) -> str:
        """Also of `lines[line_2]`."""
        name, _, each = name.removesuffix("]").partition("[")
        return (self.display.labels.get(name) or name.replace("_", " ")) + (each and f" ({each.replace('_', ' ')})")
