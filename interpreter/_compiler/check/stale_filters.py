"""Finds loops such as `for p in players where not p.out`, in which one turn can knock a later player out.

The condition is tested once, before the first turn. That is plainly meant in a loop without decisions, as when captured
stones are taken off together. Where players take turns, a designer may expect it to be tested at each turn, so play
stops if an entry no longer fits when its turn comes.
"""

from collections.abc import Iterator

from ..._base.diagnostics import Diagnostic, diagnostic
from ..._model import statements as s
from ..._model import terms as t
from ..._model.footprint import footprint
from ..._model.reach import reached
from ..._model.rules import Rules
from ..._model.terms import Local, Term
from ..._model.types import Field


def stale_filter(loop: s.For, entry: str) -> Diagnostic:
    """The diagnostic. `entry` is the one that no longer meets the condition."""
    things = filter_of(loop)
    assert things
    name = loop.local.name
    source = things.source.span.text
    condition = things.condition.span.text
    message = f"`{entry}` gets a turn, though `{condition}` no longer holds: `where` was settled when the loop began"
    hint = (
        f"To pass over those that no longer fit, write `for {name} in {source}:` and, inside it, `if {condition}:`.\n"
        f"To keep all that fitted at the start, write `for {name} in [{name} in {source} where {condition}]:`."
    )
    return diagnostic("stale-filter", things.condition.span, message, hint)


def filter_of(loop: s.For) -> t.Each | None:
    """The loop's own `where`. A filter in brackets does not count: it has a local of its own."""
    things = t.as_filter(loop.source)
    return things if things and things.local is loop.local else None


def find_stale_filters(rules: Rules, blocks: list[s.Block]) -> None:
    for block in blocks:
        for loop in s.statements_in(block):
            if isinstance(loop, s.For) and _may_go_stale(rules, loop):
                rules.may_go_stale.add(loop.span)


def _may_go_stale(rules: Rules, loop: s.For) -> bool:
    things = filter_of(loop)
    if not (things and things.condition.dynamic):
        return False
    bodies = [loop.body, *(node.body for node in reached(rules, loop.body))]
    statements = [statement for body in bodies for statement in s.statements_in(body)]
    if not any(footprint(statement).asks for statement in statements):
        return False
    # In a routine the entry has another name, so any change there counts. The check in play is exact.
    read = _state_read(things.condition)
    return any(field in read for statement in statements for field in _changed_for_others(statement, loop.local))


def _state_read(condition: Term) -> set[Field]:
    found: set[Field] = set()
    pending = [condition]
    seen: set[t.Function] = set()
    while pending:
        for term in t.walk(pending.pop()):
            if isinstance(term, t.StateOf):
                found.add(term.field)
            elif isinstance(term, t.Call) and term.function not in seen:
                seen.add(term.function)
                pending.append(term.function.body)
    return found


def _changed_for_others(statement: s.Statement, entry: Local) -> Iterator[Field]:
    """The state that the statement may change for other entries than the loop's current one."""
    if isinstance(statement, s.Transfer) and t.is_local(statement.what, entry):
        return
    for lvalue in footprint(statement).writes:
        if isinstance(lvalue, t.StateOf):
            holder = lvalue.holder.left if isinstance(lvalue.holder, t.Pair) else lvalue.holder
            if not (holder and t.is_local(holder, entry)):
                yield lvalue.field
