"""What it takes for statements to be possible. `may`, `try` and the limits find that out in a *trial*.

A trial runs the statements up to their first draw or decision. It fails at a `need` that does not hold, and at a
statement that lacks what it takes.
"""

from collections.abc import Iterator
from functools import reduce

from .._base import limits
from .._base.diagnostics import too_big
from .._base.source import Span
from . import statements as s
from . import terms as t
from .statements import Block, Effect, Option, Routine, Statement
from .terms import Local, Term
from .types import BOOL, INT, BagType, ListType


def check_trial_depth(depth: int, span: Span) -> None:
    """A trial has each inner deed twice, as a trial and as itself, so its size doubles with each level."""
    if depth > limits.TRIAL_DEPTH.value:
        hint = "Put them one after another, with `if did` between. Those in the procedures that they call count too."
        raise too_big(limits.TRIAL_DEPTH, span, "this", hint)


def can_stop(block: Block) -> bool:
    """Whether a `need` in the block, or in a procedure that it calls, can leave it."""
    pending = list(block)
    seen: set[Routine] = set()
    while pending:
        match statement := pending.pop():
            case s.Need():
                return True
            case s.Invoke(routine=routine) if routine.role == "procedure" and routine not in seen:
                seen.add(routine)
                pending += routine.body
            case s.Attempt() | s.AtOnce():
                pass
            case _:
                pending += [inner for one in s.blocks_in(statement) for inner in one]
    return False


def requirement(statement: Statement) -> Term | None:
    """The condition without which the statement would be an error, for lack of things or of a legal move."""
    match statement:
        case s.Transfer(source=source, what=what, number=None) if source and what is not source:
            return t.Not(BOOL, what.span, _any(t.Without(what.type, what.span, what, source)))
        case s.Transfer(source=source, what=what, number=number) if source and number:
            return t.Compare(BOOL, what.span, amount_of(what, source), number, ">=")
        case s.Draw():
            return _any(statement.source)
        case s.Choice(each=None, otherwise=None, name="") if statement.options:
            tests = map(_is_open, statement.options)
            return reduce(lambda left, right: t.Or(BOOL, statement.span, left, right), tests)
    return None


def amount_of(entry: Term, things: Term) -> Term:
    """How many times the entry is among the things."""
    span = entry.span
    if isinstance(things.type, BagType):
        return t.Amount(INT, span, things, entry)
    local = Local("", things.type.element, span)
    is_same = t.Compare(BOOL, span, t.read(local), entry, "==")
    return count_of(_those(local, things, is_same))


def count_of(things: Term) -> Term:
    return t.BuiltIn(INT, things.span, (things,), "count")


def _those(local: Local, things: Term, condition: Term) -> Term:
    if t.is_true(condition):
        return things
    type_ = things.type if things.type.element.item_kind else ListType(things.type.element)
    return t.Each(type_, things.span, local, things, condition, t.read(local))


def _any(things: Term) -> Term:
    if things.type.element == BOOL:  # of conditions, `any` asks whether one holds
        return t.Compare(BOOL, things.span, count_of(things), t.Const(INT, things.span, 0), ">")
    return t.BuiltIn(BOOL, things.span, (things,), "any")


def _is_open(option: Option) -> Term:
    """Whether the option has a legal move."""
    test = option.guard
    for argument in reversed(option.arguments):
        if argument.several:
            found = count_of(_those(argument.entry, argument.source, argument.condition))
            is_some = t.Compare(BOOL, option.span, argument.several, t.Const(INT, option.span, 0), ">")
            return _both(test, _both(is_some, t.Compare(BOOL, option.span, found, argument.several, ">=")))
        test = _any(_those(argument.entry, argument.source, _both(argument.condition, test)))
    return test


def _both(left: Term, right: Term) -> Term:
    if t.is_true(left) or t.is_true(right):
        return right if t.is_true(left) else left
    return t.And(BOOL, left.span, left, right)


def ends_a_trial(statement: Statement) -> bool:
    """Whether a trial goes no further than this statement's requirement."""
    if isinstance(statement, s.Invoke):
        return statement.routine.is_recursive or statement.routine.role != "procedure"
    return isinstance(statement, s.Choice | s.Draw | s.Shuffle | s.Trigger | s.AtOnce | s.Lay)


def hooks_in_a_trial(routine: Routine) -> list[Effect]:
    """The hooks that change or replace the routine, as a discount does. A trial leaves out the others."""
    return [effect for effect in routine.before if effect.routine.alters_action and not effect.routine.is_recursive]


def tried(block: Block, seen: set[Routine] | None = None) -> Iterator[Statement]:
    """The statements that a trial of the block can come to."""
    seen = set() if seen is None else seen
    for statement in block:
        yield statement
        if ends_a_trial(statement):
            return
        for inner in s.blocks_in(statement):
            yield from tried(inner, seen)
        if isinstance(statement, s.Invoke) and statement.routine not in seen:
            seen.add(statement.routine)
            for routine in (*(effect.routine for effect in hooks_in_a_trial(statement.routine)), statement.routine):
                yield from tried(routine.body, seen)


def worth_trying(block: Block) -> Block:
    """The start of the block, up to the last statement at which a trial can fail."""
    end = 0
    for at, statement in enumerate(block, 1):
        if any(isinstance(one, s.Need) or requirement(one) for one in tried([statement])):
            end = at
        if ends_a_trial(statement):
            break
    return block[:end]
