"""Which pairs of items may work together: one writes or starts what the other reads or answers."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import combinations, product
from typing import NamedTuple

from ..._agents.action_groups import written_name
from ..._agents.memory.plan import all_statements
from ..._model import statements as s
from ..._model import terms as t
from ..._model.footprint import footprint, terms_of_option
from ..._model.rules import Rules
from ..._model.types import Kind

_MOST_NAMED_TOGETHER = 4
_FOR_A_CYCLE = 2.0


class Item(NamedTuple):
    """As the rule file names it."""

    kind: Kind
    name: str


@dataclass
class Powers:
    """`triggers` are the routines, moves and events that it answers, and `modifies` the parameters and functions."""

    blocks: list[s.Block] = field(default_factory=list)
    terms: list[t.Term] = field(default_factory=list)
    triggers: set[object] = field(default_factory=set)
    modifies: set[object] = field(default_factory=set)
    options: list[s.Option] = field(default_factory=list)


def powers_by_item(rules: Rules) -> dict[Item, Powers]:
    found = defaultdict[Item, Powers](Powers)

    def of(holding: t.Holding) -> Powers:
        return found[Item(holding.kind.as_written, written_name(*holding))]

    hooked: list[s.Routine | s.Option] = [rules.play, *rules.routines.values(), *rules.options]
    answers: list[tuple[object, s.Effect]] = [(one, effect) for one in hooked for effect in (*one.before, *one.after)]
    answers += [(event, effect) for (_, event), effects in rules.events.items() for effect in effects]
    for trigger, effect in answers:
        of(effect.holding).blocks.append(effect.routine.body)
        of(effect.holding).triggers.add(trigger)
    modified: list[tuple[object, list[t.Modifier]]] = [*rules.modifiers.items()]
    modified += [(function, function.modifiers) for function in rules.functions.values()]
    for subject, modifiers in modified:
        for modifier in modifiers:
            of(modifier.holding).terms.append(modifier.term)
            of(modifier.holding).modifies.add(subject)
    for option in rules.options:
        if option.holding:
            of(option.holding).blocks.append(option.body)
            of(option.holding).terms += terms_of_option(option)
            of(option.holding).options.append(option)
    return dict(found)


def items_named_in(terms: Iterable[t.Term]) -> set[Item]:
    constants = (part for term in terms for part in t.walk(term) if isinstance(part, t.Const))
    return {
        Item(kind.as_written, written_name(kind, one.value))
        for one in constants
        if (kind := one.type.item_kind) and one.value >= 0
    }


def things_named(kind: Kind, item: int) -> Iterator[tuple[Kind, int]]:
    """By its fields."""
    for own in kind.fields.values():
        other, value = own.type.item_kind, own.values[item]
        if other and not own.generated and isinstance(value, int) and value >= 0:
            yield other, value


class _Resources:
    """What an item gives and what it uses: state, other items, routines and events."""

    def __init__(self, item: Item, powers: Powers) -> None:
        self.gives: set[object] = {item, *powers.modifies, *powers.options}
        named = things_named(item.kind, item.kind.index[item.name])
        self.gives.update(Item(kind.as_written, written_name(kind, number)) for kind, number in named)
        self.uses: set[object] = set(powers.triggers)
        self._entered: set[object] = set()
        for block in powers.blocks:
            self._follow(block)
        for term in powers.terms:
            self._read(term)

    def _follow(self, block: s.Block) -> None:
        for statement in s.statements_in(block):
            effects = footprint(statement)
            self.gives.update(term.field for term in effects.writes if isinstance(term, t.StateOf))
            if effects.writes or effects.calls:  # it may give the goods that it names
                self.gives.update(items_named_in(effects.reads))
            for term in effects.reads:
                if term not in effects.writes or isinstance(statement, s.Transfer) and term is statement.source:
                    self._read(term)
            if isinstance(statement, s.Trigger):
                self.gives.add(statement.event)
            elif isinstance(statement, s.Invoke) and statement.routine not in self._entered:
                self._entered.add(statement.routine)
                self.gives.add(statement.routine)
                self._follow(statement.routine.body)

    def _read(self, whole: t.Term) -> None:
        self.uses.update(items_named_in([whole]))
        for term in t.walk(whole):
            if isinstance(term, t.StateOf):
                self.uses.add(term.field)
            elif isinstance(term, t.ModifiedParam):
                self.uses.add(term.param)
            elif isinstance(term, t.Call) and term.function not in self._entered:
                self._entered.add(term.function)
                self.uses.add(term.function)
                self._read(term.function.body)


def suppliers(rules: Rules, items: Collection[Item], users: Collection[Item]) -> set[Item]:
    """Those of the items that may give some good which one of the users needs."""
    powers = powers_by_item(rules)
    used = (_Resources(user, powers.get(user, Powers())).uses for user in users)
    goods = {resource for own in used for resource in own if isinstance(resource, Item)}
    return {item for item in items if goods & (_Resources(item, powers.get(item, Powers())).gives - {item})}


def likely_pairs(rules: Rules, items: Collection[Item]) -> list[tuple[Item, Item]]:
    """The likeliest first. A resource that few items share counts most, as do items that feed each other."""
    powers, order = powers_by_item(rules), {item: at for at, item in enumerate(items)}
    givers, users = defaultdict[object, list[Item]](list), defaultdict[object, list[Item]](list)
    for item in items:
        resources = _Resources(item, powers.get(item, Powers()))
        for resource in resources.gives:
            givers[resource].append(item)
        for resource in resources.uses:
            users[resource].append(item)
    weights = defaultdict[tuple[Item, Item], list[float]](list)
    for resource, own in givers.items():
        for pair in product(own, users[resource]):
            weights[pair].append(1 / math.sqrt(len(own) * len(users[resource])))
    # An exact sum, since the resources come in no fixed order.
    feeds = {pair: math.fsum(own) for pair, own in weights.items()}
    scores = Counter[tuple[Item, Item]]()
    for one, other in feeds:
        if one != other:
            forth, back = feeds[one, other], feeds.get((other, one), 0)
            pair = (one, other) if order[one] < order[other] else (other, one)
            scores[pair] = round(1000 * (forth + back + _FOR_A_CYCLE * math.sqrt(forth * back)))
    for named in _named_together(rules):
        for pair in combinations(sorted(named & order.keys(), key=order.__getitem__), 2):
            scores[pair] += 1000
    return sorted(scores, key=lambda pair: (-scores[pair], order[pair[0]], order[pair[1]]))


def _named_together(rules: Rules) -> Iterator[set[Item]]:
    """The few items that one condition or one formula names."""
    terms = [term for statement in all_statements(rules) for term in footprint(statement).reads]
    terms += [function.body for function in rules.functions.values()]
    terms += filter(None, (rules.outcome.score, rules.outcome.wins))
    parts = (part for term in terms for part in t.walk(term) if isinstance(part, t.And | t.Arithmetic | t.BuiltIn))
    distinct = {frozenset(items_named_in([part])) for part in parts}
    yield from (set(named) for named in distinct if len(named) <= _MOST_NAMED_TOGETHER)
