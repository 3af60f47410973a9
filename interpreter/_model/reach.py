"""The call graph: which routines and options a block can start."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeAlias, assert_never

from .._base.source import Span
from . import statements as s
from . import terms as t
from .footprint import terms_in, terms_of_option
from .rules import Rules
from .statements import Block, Effect, Option, Routine, statements_in
from .terms import Term
from .types import BOOL, NO_ITEM, Kind
from .visibility import is_public


class Event(NamedTuple):
    """A node between a `trigger` and all the effects that it can start, so that their edges are listed once."""

    kind: Kind
    name: str


Node: TypeAlias = Routine | Option | Event
CallEdge: TypeAlias = tuple[Span, Node]
"""Where a call stands, and what it calls."""


def call_edges(rules: Rules, node: Node) -> list[CallEdge]:
    if isinstance(node, Event):
        return [(effect.routine.span, effect.routine) for effect in rules.events.get(node, [])]
    return _hooks(rules, node) + calls_in(rules, node.body)


def _hooks(rules: Rules, node: Routine | Option) -> list[CallEdge]:
    routines = [effect.routine for effect in (*node.before, *node.after)]
    routines += [*pickers(rules, node.before), *pickers(rules, node.after)]
    routines += node.prologue_and_epilogue if isinstance(node, Routine) else []
    return [(routine.span, routine) for routine in routines]


def pickers(rules: Rules, effects: list[Effect]) -> list[Routine]:
    """The routines that may ask in which order these effects run."""
    orders = (rules.effect_orders.get(kind) for kind in dict.fromkeys(effect.holding.kind for effect in effects))
    return [order.picker for order in orders if order and order.picker]


def calls_in(rules: Rules, block: Block) -> list[CallEdge]:
    """The edges that leave a block."""
    found: list[CallEdge] = []
    for statement in statements_in(block):
        match statement:
            case s.Invoke():
                found.append((statement.span, statement.routine))
            case s.Trigger(item=t.Const()):
                found += [(statement.span, effect.routine) for effect in rules.effects_of(statement)]
            case s.Trigger():
                found.append((statement.span, Event(statement.item.type.kind, statement.event)))
            case s.Choice():
                found += [edge for option in statement.options for edge in _hooks(rules, option)]
                found += [(statement.span, option) for option in rules.added_options.get(statement.name, [])]
            case s.Let() | s.Assign() | s.If() | s.For() | s.While() | s.Leave() | s.Return() | s.AtOnce():
                pass
            case s.Transfer() | s.Draw() | s.Shuffle() | s.Show() | s.Lay() | s.Need() | s.Attempt():
                pass
            case _:
                assert_never(statement)
    return found


def reached(rules: Rules, block: Block) -> list[Routine | Option]:
    """Every routine and option that the block can start, directly or through others."""
    found: dict[Node, None] = {}
    worklist = calls_in(rules, block)
    while worklist:
        if (node := worklist.pop()[1]) not in found:
            found[node] = None
            worklist += call_edges(rules, node)
    return [node for node in found if not isinstance(node, Event)]


def reachable_terms(rules: Rules, block: Block) -> Iterator[Term]:
    """The terms that those routines and options read, with the `held_by` terms of their hooks."""
    for node in reached(rules, block):
        yield from terms_in(node.body)
        yield from terms_of_option(node) if isinstance(node, Option) else ()
        kinds = dict.fromkeys(effect.holding.kind for effect in (*node.before, *node.after))
        yield from _terms_of_holding(rules, kinds)
        yield from (rules.effect_orders[kind].players for kind in kinds if kind in rules.effect_orders)


def _terms_of_holding(rules: Rules, kinds: Iterable[Kind]) -> list[Term]:
    """The terms that say whose powers the items of these kinds have, and for whom."""
    return [table[kind].term for kind in kinds for table in (rules.held_by, rules.like) if kind in table]


def reads_a_secret(rules: Rules, terms: Iterable[Term]) -> bool:
    """Whether one of the terms may read what some seat cannot see."""
    pending = list(terms)
    seen: set[Term] = set()
    while pending:
        if (term := pending.pop()) in seen or not term.dynamic:
            continue
        seen.add(term)
        if isinstance(term, t.StateOf) and (term.field.is_bookkeeping or not is_public(term.field)):
            return True
        pending += (only_size_of(term) or term).children
        modifiers = term.modifiers if isinstance(term, t.ModifiedParam) else []
        if isinstance(term, t.Call):
            modifiers = term.function.modifiers
            pending.append(term.function.body)
        elif isinstance(term, t.Would):
            pending += reachable_terms(rules, list(term.block))
        pending += terms_of_modifiers(rules, modifiers)
    return False


def terms_of_modifiers(rules: Rules, modifiers: list[t.Modifier]) -> list[Term]:
    """The modifiers' terms, with those that say who holds their items."""
    kinds = dict.fromkeys(modifier.holding.kind for modifier in modifiers)
    return [*(modifier.term for modifier in modifiers), *_terms_of_holding(rules, kinds)]


def only_size_of(term: Term) -> Term | None:
    """The piece of state, if the term reads only what every seat sees of it: its size, or whether it is `none`."""
    match term:
        case t.BuiltIn(name="count", args=(t.StateOf() as state,)):
            return state
        case t.BuiltIn(name="any", args=(t.StateOf() as state,)) if state.type.element != BOOL:
            return state
        case t.Compare(relation="==" | "!=", left=t.StateOf() as state, right=t.Const(value=value)):
            return state if state.type.optional and value == NO_ITEM else None
    return None
