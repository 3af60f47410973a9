"""Between which piles the rules ever carry a thing. A log needs that where it sees only one end of a transfer."""

from collections import defaultdict
from functools import lru_cache
from typing import TypeAlias

from ...._model import statements as s
from ...._model import terms as t
from ...._model.reach import reached
from ...._model.rules import Rules
from ...._model.terms import Local, Term
from ...._model.types import Field

Transfers: TypeAlias = frozenset[tuple[Field, Field]]
_Holder: TypeAlias = Field | Local


@lru_cache(maxsize=8)
def possible_transfers(rules: Rules) -> Transfers:
    """A thing may pass through any number of local names on its way."""
    sources: dict[_Holder, set[_Holder]] = defaultdict(set)
    for node in reached(rules, [s.Invoke(rules.play.span, rules.play)]):
        for statement in s.statements_in(node.body):
            for target, value in _assignments(statement):
                if target and (source := _holder(value)):
                    sources[target].add(source)
    possible: set[tuple[Field, Field]] = set()
    for target in [holder for holder in sources if isinstance(holder, Field)]:
        waiting = list(sources[target])
        seen = set(sources[target])
        for source in waiting:
            if isinstance(source, Field):
                possible.add((source, target))
            else:
                waiting += sources[source] - seen
                seen |= sources[source]
    return frozenset(possible)


def _assignments(statement: s.Statement) -> list[tuple[_Holder | None, Term]]:
    """Each place that gets a thing, and where the thing comes from."""
    match statement:
        case s.Draw() | s.For():
            return [(statement.local, statement.source)]
        case s.Let():
            return [(statement.local, statement.value)]
        case s.Assign():
            return [(_holder(statement.place), statement.value)]
        case s.Transfer(target=target) if target:
            return [(_holder(target), statement.source or statement.what)]
        case s.Transfer(source=source) if source and isinstance(statement.what, t.Read):
            return [(statement.what.local, source)]
        case s.Invoke():
            returned = [(statement.local, one.value) for one in statement.routine.returns if one.value]
            return [*zip(statement.routine.params, statement.args, strict=True), *returned]
    return []


def _holder(term: Term) -> _Holder | None:
    while isinstance(term, t.Widen | t.Unwrap | t.Convert):
        term = term.inner
    return t.place_of(term)
