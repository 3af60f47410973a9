"""`Rules`: a whole checked game, for every player count."""

from bisect import bisect_left
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from .._base.source import Span
from .statements import Choice, Effect, Option, Routine, Trigger
from .terms import Const, Function, Local, Modifier, Term, TimesSeen
from .types import Field, Kind, Param


class ItemExpression(NamedTuple):
    """An expression about one item. `subject` is the local, `self` or `owner`, that stands for the item."""

    subject: Local
    term: Term


class EffectOrder(NamedTuple):
    """A kind's `effect_order`. `picker` asks a player which of a set of items comes next, if they choose that."""

    players: Term
    picker: Routine | None


class SeenBy(NamedTuple):
    """A `seen_by` condition, with the locals that stand for the state's holder and for the viewer."""

    holder: Local
    viewer: Local
    condition: Term


class Formula(NamedTuple):
    """A number or a truth that `display` works out from some items, for which the locals stand."""

    given: tuple[Local, ...]
    term: Term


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
    """For each kind, and each position on a card's face, the fields that are shown there."""
    pictures: dict[str, Path] = field(default_factory=dict)
    """The file for each item's name."""
    sentences: dict[str, str] = field(default_factory=dict)
    questions: dict[str, str] = field(default_factory=dict)
    reasons: dict[str, str] = field(default_factory=dict)
    guide: dict[str, str] = field(default_factory=dict)
    counters: dict[str, Formula] = field(default_factory=dict)
    notices: dict[str, Formula] = field(default_factory=dict)
    """A sentence, and the condition under which a seat is shown it."""
    capacity: dict[str, Formula] = field(default_factory=dict)
    """For a seat's pile, given the seat, and the item if there is a pile for each."""
    now: dict[tuple[Kind, str], Formula] = field(default_factory=dict)
    """The present value of a kind's field, given the owner and the item."""


@dataclass
class ResultRules:
    """The `result` section. Its terms are about the seat that `player` stands for."""

    player: Local
    score: Term | None = None
    lowest_wins: bool = False
    ties: list[Term] = field(default_factory=list)
    wins: Term | None = None
    team: Term | None = None
    payoff: Term | None = None


@dataclass(eq=False)
class Strategy:
    """A heuristic that the rules declare.

    `values` maps an option's name and argument count to the term that values the move, with that term's locals:
    `me`, and then the arguments.
    """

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
    outcome: ResultRules
    doc: str = ""
    display: Display = field(default_factory=Display)
    limits: dict[str, int] = field(default_factory=dict)
    params: dict[str, Param] = field(default_factory=dict)
    kinds: dict[str, Kind] = field(default_factory=dict)
    game_state: dict[str, Field] = field(default_factory=dict)
    unfinished: list[str] = field(default_factory=list)
    """For each kind with card text that is not played, a sentence that says how many items have it."""
    in_play: dict[Kind, ItemExpression] = field(default_factory=dict)
    held_by: dict[Kind, ItemExpression] = field(default_factory=dict)
    like: dict[Kind, ItemExpression] = field(default_factory=dict)
    effect_orders: dict[Kind, EffectOrder] = field(default_factory=dict)
    starts: dict[Field, ItemExpression] = field(default_factory=dict)
    seen_by: dict[Field, SeenBy] = field(default_factory=dict)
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
    may_lose_copies: set[Span] = field(default_factory=set)
    """Statements that would lose a copy by putting it into a set that has one. They are checked in play."""
    may_go_stale: set[Span] = field(default_factory=set)
    """`for ... where` loops whose own body can make the condition false for a later entry. They are checked in play."""
    position_histories: list[TimesSeen] = field(default_factory=list)
    """Every `times_seen`. The state keeps a history of positions for each."""
    changed_at_once: list[Field] = field(default_factory=list)
    """The state that an `at once` block may change."""
    bookkeeping: list[Field] = field(default_factory=list)
    """The state that constructs keep for themselves. It is no part of `state`."""
    reset_counts: dict[Field, Field] = field(default_factory=dict)
    """For the state that `until` changes, how often it has been set afresh. That cancels the undoing."""
    has_at_once: bool = False
    has_speculation: bool = False
    """Whether `would` or `ensuring` runs statements speculatively."""
    has_recursion: bool = False

    @property
    def state(self) -> list[Field]:
        return [*self.game_state.values(), *(field for kind in self.kinds.values() for field in kind.state.values())]

    def options_of(self, choice: Choice) -> list[Option]:
        return choice.options + self.added_options.get(choice.name, [])

    def effects_of(self, trigger: Trigger) -> list[Effect]:
        """The effects that a trigger can start: only one item's, if the item is a constant."""
        effects = self.events.get((trigger.item.type.kind, trigger.event), [])
        if not isinstance(trigger.item, Const) or trigger.item.type.kind in self.like:
            return effects
        at = bisect_left(effects, trigger.item.value, key=lambda effect: effect.holding.item)
        return [effect for effect in effects[at : at + 1] if effect.holding.item == trigger.item.value]

    def is_displayed(self, field: Field) -> bool:
        """Of the state that `lay` sets, only `tile` and `turn` are listed. A drawing of the map shows the rest."""
        return field.name not in self.display.hidden and (not field.generated or field.name in ("tile", "turn"))

    def label(self, name: str) -> str:
        """The label for a name, which may have an index, as `lines[line_2]` has."""
        name, _, each = name.removesuffix("]").partition("[")
        return (self.display.labels.get(name) or name.replace("_", " ")) + (each and f" ({each.replace('_', ' ')})")
