"""Decides which tallies a game needs, and declares them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from ..._model import statements as s
from ..._model import terms as t
from ..._model.footprint import footprint
from ..._model.reach import reached
from ..._model.rules import Rules
from ..._model.types import Field, Kind, ListType, Type
from ..._model.visibility import is_never_seen, is_public

PREFIX = "memory_"
"""Of every name that is added to the rules."""
MOVES_MADE = PREFIX + "moves"
SLOT = PREFIX + "slot"
_MOST_SLOTS = 12
_MOST_HINTED_ITEMS = 60
_MOST_ITEMS_TALLIED_IN_PUBLIC_AT_ONCE = 32
"""`at once` keeps a copy of a public tally for each seat, which for a large kind costs more than the game itself."""


class Tally(NamedTuple):
    """How often a seat has taken an option; or, with a `kind`, taken it with each item of that kind."""

    option: str
    kind: str = ""

    @property
    def name(self) -> str:
        return f"{PREFIX}made_{self.option}" + (f"_by_{self.kind}" if self.kind else "")


@dataclass
class MemoryPlan:
    """Everything goes by name, since the rules are checked again with the new state in them."""

    tallies: dict[Tally, bool] = field(default_factory=dict)
    """Whether each is public."""
    at_once: set[str] = field(default_factory=set)
    """The options that can be taken in an `at once` block."""
    out_of_sight: list[str] = field(default_factory=list)
    """The kinds of which a seat has a pile that nobody sees, such as its deck."""
    shown: list[str] = field(default_factory=list)
    """The kinds whose items are shown."""
    hinted: dict[str, str] = field(default_factory=dict)
    """The hidden lists of which hints are given, each with the kind of its entries."""
    slots: int = 0

    def declarations(self) -> dict[str, dict[str, str]]:
        """For each new piece of a player's state: its keys, as in a rule file."""
        state = {MOVES_MADE: {"type": "int", "seen_by": "owner"}}
        for tally, is_open in self.tallies.items():
            type_ = f"bag of {tally.kind}" if tally.kind else "int"
            state[tally.name] = {"type": type_, "seen_by": "everyone" if is_open else "owner"}
        for kind in self.out_of_sight:
            state[out_of_sight_name(kind)] = {"type": f"bag of {kind}", "seen_by": "owner"}
        for kind in self.shown:
            state[shown_name(kind)] = {"type": f"bag of {kind}", "seen_by": "owner"}
        for name, kind in self.hinted.items():
            state[candidates_name(name)] = {"type": f"set of {kind}", "for_each": SLOT, "start": kind}
        return state


def out_of_sight_name(kind: str) -> str:
    return f"{PREFIX}out_of_sight_{kind}"


def shown_name(kind: str) -> str:
    return f"{PREFIX}shown_{kind}"


def candidates_name(hidden_list: str) -> str:
    return f"{PREFIX}could_be_in_{hidden_list}"


def is_memory(state: Field) -> bool:
    return state.name.startswith(PREFIX)


def all_statements(rules: Rules) -> list[s.Statement]:
    nodes = reached(rules, [s.Invoke(rules.play.span, rules.play)])
    return [statement for node in nodes for statement in s.statements_in(node.body)]


def choices_of(rules: Rules) -> Iterator[tuple[s.Choice, s.Option]]:
    for statement in all_statements(rules):
        if isinstance(statement, s.Choice):
            for option in rules.options_of(statement):
                yield statement, option


def tallied_kind(rules: Rules, type_: Type) -> Kind | None:
    """Places, directions and seats get no tally. The copies of a piece share one."""
    kind = type_.item_kind
    if kind is None or kind.topology or kind.tiling or kind in (rules.player, rules.direction):
        return None
    return kind.as_written if kind.as_written.name in rules.kinds else None


def tallied_argument(rules: Rules, option: s.Option) -> s.Argument | None:
    """The option's first argument that is an item."""
    first = next((one for one in option.arguments if one.entry.type.item_kind), None)
    return first if first and tallied_kind(rules, first.entry.type) else None


def hidden_pile_of_a_seat(rules: Rules, state: Field) -> Kind | None:
    """The kind of its items, if it is a seat's own pile and nobody sees it."""
    is_a_pile = state.holder is rules.player and state.type.is_collection and is_never_seen(state)
    return _named_kind(rules, state.type.element) if is_a_pile else None


def shown_kind(rules: Rules, show: s.Show) -> Kind | None:
    type_ = show.what.type
    return _named_kind(rules, type_.element if type_.is_collection else type_)


def _named_kind(rules: Rules, type_: Type) -> Kind | None:
    kind = type_.item_kind
    return kind if kind and kind.name in rules.kinds and kind is not rules.player else None


def hint_in(rules: Rules, statement: s.Statement) -> t.Each | None:
    """A hint shows everyone one fact about each entry of a seat's hidden list: `show [c.suit == s for c in p.hand]`."""
    if not (isinstance(statement, s.Show) and statement.audience is None and isinstance(statement.what, t.Each)):
        return None
    each = statement.what
    pile = each.source.field if isinstance(each.source, t.StateOf) else None
    if not (pile and pile.holder is rules.player and isinstance(pile.type, ListType) and not is_public(pile)):
        return None
    kind = _named_kind(rules, pile.type.element)
    is_per_entry = t.is_true(each.condition) and not each.flattens and not each.element.dynamic
    return each if kind and len(kind.items) <= _MOST_HINTED_ITEMS and is_per_entry else None


def public_locals(rules: Rules) -> set[t.Local]:
    """The arguments of open moves, and the names that follow from those alone."""
    found: set[t.Local] = set()
    if rules.has_at_once:
        return found
    for choice, option in choices_of(rules):
        if not choice.each:
            found.update(argument.local for argument in option.arguments if not argument.secret)
    for statement in all_statements(rules):
        if isinstance(statement, s.Let) and not statement.local.changed and is_known(statement.value, found):
            found.add(statement.local)
    return found


def is_known(term: t.Term, known: set[t.Local]) -> bool:
    return not term.dynamic and term.free <= known


def _options_at_once(rules: Rules) -> set[str]:
    blocks = [one.body for one in all_statements(rules) if isinstance(one, s.AtOnce)]
    blocks += [node.body for block in blocks for node in reached(rules, block)]
    choices = (one for block in blocks for one in s.statements_in(block) if isinstance(one, s.Choice))
    return {option.name for choice in choices for option in rules.options_of(choice)}


def plan_memory(rules: Rules) -> MemoryPlan:
    plan = MemoryPlan(at_once=_options_at_once(rules))
    for _, option in choices_of(rules):
        plan.tallies[Tally(option.name)] = True
        argument = tallied_argument(rules, option)
        if argument and (kind := tallied_kind(rules, argument.entry.type)):
            tally = Tally(option.name, kind.name)
            is_too_large = option.name in plan.at_once and len(kind.items) > _MOST_ITEMS_TALLIED_IN_PUBLIC_AT_ONCE
            plan.tallies[tally] = plan.tallies.get(tally, True) and not (argument.secret or is_too_large)
    hidden = (hidden_pile_of_a_seat(rules, state) for state in rules.player.state.values())
    plan.out_of_sight = list(dict.fromkeys(kind.name for kind in hidden if kind))
    for statement in all_statements(rules):
        if (hint := hint_in(rules, statement)) and isinstance(hint.source, t.StateOf):
            pile = hint.source.field
            plan.hinted[pile.name] = pile.type.kind.name
            plan.slots = max(plan.slots, min(pile.size or _MOST_SLOTS, _MOST_SLOTS))
        elif isinstance(statement, s.Show) and (kind := shown_kind(rules, statement)) and kind.name not in plan.shown:
            plan.shown.append(kind.name)
    return plan


def changes(statement: s.Statement, state: str) -> list[t.StateOf]:
    """The places of this piece of state that the statement writes."""
    written = footprint(statement).writes
    return [place for place in written if isinstance(place, t.StateOf) and place.field.name == state]
