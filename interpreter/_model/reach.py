"""What a routine, an option or a term can lead to."""

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from .._base.source import Span
from . import terms as t
from .rules import Rules
from .statements import Block, Choice, Option, Routine, Run, Trigger, statements_in, terms_in, terms_of_option
from .terms import Term
from .types import Kind


class Event(NamedTuple):
    """Stands between a `trigger` and all the effects that it can start, so that those are listed once."""

    kind: Kind
    name: str


Node: TypeAlias = Routine | Option | Event
Link: TypeAlias = tuple[Span, Node]


def links(rules: Rules, node: Node) -> list[Link]:
    if isinstance(node, Event):
        return [(effect.routine.span, effect.routine) for effect in rules.events.get(node, [])]
    return _hooks(node) + started_by(rules, node.body)


def _hooks(node: Routine | Option) -> list[Link]:
    return [(effect.routine.span, effect.routine) for effect in (*node.before, *node.after)]


def started_by(rules: Rules, block: Block) -> list[Link]:
    found: list[Link] = []
    for statement in statements_in(block):
        if isinstance(statement, Run):
            found.append((statement.span, statement.routine))
        elif isinstance(statement, Trigger) and isinstance(statement.item, t.Const):
            found += [(statement.span, effect.routine) for effect in rules.effects_of(statement)]
        elif isinstance(statement, Trigger):
            found.append((statement.span, Event(statement.item.type.kind, statement.event)))
        elif isinstance(statement, Choice):
            found += [link for option in statement.options for link in _hooks(option)]
            found += [(statement.span, option) for option in rules.added_options.get(statement.name, [])]
    return found


def reached(rules: Rules, block: Block) -> list[Routine | Option]:
    """All that the statements can start, however far."""
    found: dict[Node, None] = {}
    waiting = started_by(rules, block)
    while waiting:
        if (node := waiting.pop()[1]) not in found:
            found[node] = None
            waiting += links(rules, node)
    return [node for node in found if not isinstance(node, Event)]


def terms_reached(rules: Rules, block: Block) -> Iterator[Term]:
    """Those of all that the statements can start, and those that tell for whom an effect among that works."""
    for node in reached(rules, block):
        yield from terms_in(node.body)
        yield from terms_of_option(node) if isinstance(node, Option) else ()
        kinds = dict.fromkeys(effect.holding.kind for effect in (*node.before, *node.after))
        yield from (rules.held_by[kind].term for kind in kinds if kind in rules.held_by)
