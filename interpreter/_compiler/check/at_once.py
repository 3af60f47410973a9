"""Refuses whatever would make the outcome of an `at once` block depend on who goes first."""

from collections.abc import Sequence
from typing import assert_never

from ..._base.diagnostics import Report
from ..._base.source import Span
from ..._model import statements as s
from ..._model import terms as t
from ..._model.footprint import locals_of, terms_in
from ..._model.reach import pickers
from ..._model.rules import Rules
from ..._model.statements import AtOnce, Block, Effect, Option, Routine
from ..._model.terms import Local, Term
from ..._model.types import ListType

_Own = frozenset[Local]
"""The locals that are known to stand for the seat whose turn it is."""
_WHAT_IS_ALLOWED = (
    "Inside it a seat may change its own state freely. Elsewhere it may only use `+=` and `-=`, and add to a set or a "
    "bag. Do the rest before or after the block."
)


def check_at_once(rules: Rules, blocks: list[AtOnce], report: Report) -> None:
    for block in blocks:
        rules.has_at_once = True
        _Conflicts(rules, block, report).check()


class _Conflicts:
    def __init__(self, rules: Rules, whole: AtOnce, report: Report) -> None:
        self.rules = rules
        self.whole = whole
        self.report = report
        self._seen: set[tuple[Routine | Option, _Own]] = set()
        self._outer = {local for term in terms_in(whole.body) for local in term.free} - locals_of(whole.body)

    def check(self) -> None:
        for statement in s.statements_in(self.whole.body):
            if isinstance(statement, s.Return):
                self._refuse(statement.span, "one seat would leave the block for all", "Use `if`, or a procedure.")
        self._block(self.whole.body, frozenset([self.whole.local]))

    def _refuse(self, span: Span, message: str, hint: str = _WHAT_IS_ALLOWED) -> None:
        self.report.error("conflict", span, message, hint, [(self.whole.span, "this is done at once")])

    def _block(self, block: Block, own: _Own) -> None:
        for statement in block:
            if isinstance(statement, s.Let) and _is_own(statement.value, own) and not statement.local.changed:
                own |= {statement.local}
            self._statement(statement, own)

    def _statement(self, statement: s.Statement, own: _Own) -> None:
        span = statement.span
        match statement:
            case s.Assign(place=lvalue, value=value):
                adds = isinstance(value, t.Arithmetic) and value.left is lvalue and isinstance(lvalue, t.StateOf)
                self._change(lvalue, own, f"two seats could change `{lvalue.span.text}` at the same time", adds)
            case s.Transfer(source=source, target=target):
                if source:
                    self._change(source, own, f"two seats could take the same thing from `{source.span.text}`")
                if target:
                    message = f"two seats could add to the list `{target.span.text}`, and neither would be first"
                    self._change(target, own, message, adds=not isinstance(target.type, ListType))
            case s.Draw(takes=True):
                self._change(statement.source, own, f"two seats could draw from `{statement.source.span.text}`")
            case s.Shuffle():
                self._change(statement.place, own, f"two seats could shuffle `{statement.place.span.text}`")
            case s.Lay():
                self._refuse(span, "two seats could lay a tile on the same place")
            case s.Show() if not (statement.audience and _is_own(statement.audience, own)):
                self._refuse(span, "the others see nothing until the block ends", "Show it to them after the block.")
            case s.Leave(whole_game=True):
                self._refuse(span, "one seat would end the game for all", "End it after the block.")
            case s.AtOnce():
                self._refuse(span, "this is inside another `at once`", "Put it after that one.")
            case s.If():
                self._block(statement.then, own | _known_from(statement.condition, own))
                self._block(statement.otherwise, own)
            case s.For() | s.While() | s.Attempt():
                self._block(statement.body, own)
            case s.Invoke() if statement.routine.role != "procedure":
                hint = "Make it a procedure that takes the player."
                self._refuse(span, f"the seats cannot each be in `{statement.routine.name}` on their own", hint)
            case s.Invoke():
                self._routine(statement.routine, [_is_own(arg, own) for arg in statement.args])
            case s.Trigger():
                for effect in self.rules.effects_of(statement):
                    self._routine(effect.routine, [_is_own(arg, own) for arg in (statement.owner, *statement.args)])
            case s.Choice():
                self._choice(statement, own)
            case s.Let() | s.Draw() | s.Show() | s.Leave() | s.Return() | s.Need():
                pass
            case _:
                assert_never(statement)

    def _change(self, lvalue: Term, own: _Own, message: str, adds: bool = False) -> None:
        root = lvalue.left if isinstance(lvalue, t.Amount | t.Entry) else lvalue
        if isinstance(root, t.Read) and root.local in self._outer:
            self._refuse(lvalue.span, message, "Keep it in the player's state, or name it inside the block.")
        if not isinstance(root, t.StateOf):
            return
        owner = root.holder.left if isinstance(root.holder, t.Pair) else root.holder
        if not (adds or root.field.owner is self.rules.player and owner and _is_own(owner, own)):
            self._refuse(lvalue.span, message)
        elif root.field not in self.rules.changed_at_once:
            self.rules.changed_at_once.append(root.field)

    def _routine(self, routine: Routine, are_own: Sequence[bool]) -> None:
        own = frozenset(param for param, is_own in zip(routine.params, are_own, strict=False) if is_own)
        if (routine, own) in self._seen:
            return
        self._seen.add((routine, own))
        self._effects([*routine.before, *routine.after], are_own)
        for other in routine.prologue_and_epilogue:
            self._routine(other, [])
        changed = {at - 1 for effect in routine.before for at, one in enumerate(effect.routine.params) if one.changed}
        kept = (param for at, param in enumerate(routine.params) if at not in changed and not param.changed)
        self._block(routine.body, own.intersection(kept))

    def _effects(self, effects: list[Effect], are_own: Sequence[bool]) -> None:
        for picker in pickers(self.rules, effects):
            self._routine(picker, [])
        for effect in effects:
            self._routine(effect.routine, [False, *are_own])

    def _choice(self, choice: s.Choice, own: _Own) -> None:
        if choice.each or not _is_own(choice.chooser, own):
            hint = "Inside it, only the seat whose turn it is can choose. Ask the others after the block."
            self._refuse(choice.chooser.span, "another seat could be asked while it is busy with its own turn", hint)
            return
        for option in self.rules.options_of(choice):
            inner = frozenset([option.owner]) if option.owner else own
            if (option, inner) not in self._seen:
                self._seen.add((option, inner))
                self._effects([*option.before, *option.after], [True])
                self._block(option.body, inner)
        self._block(choice.otherwise or [], own)


def _local(term: Term) -> Local | None:
    term = term.inner if isinstance(term, t.Widen | t.Unwrap) else term
    return term.local if isinstance(term, t.Read) else None


def _is_own(term: Term, own: _Own) -> bool:
    return _local(term) in own


def _known_from(condition: Term, own: _Own) -> set[Local]:
    """The locals that a condition proves to be the seat too, as `mover == owner` does."""
    tests = (part for part in t.conjuncts(condition) if isinstance(part, t.Compare) and part.relation == "==")
    pairs = ([_local(test.left), _local(test.right)] for test in tests)
    return {local for pair in pairs if not own.isdisjoint(pair) for local in pair if local and not local.changed}
