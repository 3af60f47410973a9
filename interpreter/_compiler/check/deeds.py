"""Deeds, which are done only if they can be: `try`, `may` and the limits, with `need` and `did`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from ..._base.source import Span
from ..._model import statements as s
from ..._model import terms as t
from ..._model.deeds import (
    amount_of,
    check_trial_depth,
    ends_a_trial,
    hooks_in_a_trial,
    requirement,
    tried,
    worth_trying,
)
from ..._model.footprint import footprint, locals_of, terms_in
from ..._model.reach import reads_a_secret
from ..._model.statements import Argument, Attempt, Block, Option, Statement
from ..._model.terms import Local, Term, read
from ..._model.types import BOOL, INT, BagType, ListType, SetType
from ..._source.parse.syntax import Syntax
from .names import Scope
from .periods import Periods


class Deeds:
    def __init__(self, periods: Periods) -> None:
        self.periods = periods
        self.expressions = periods.expressions
        self.names = periods.names
        self.rules = periods.rules
        self._found: list[Attempt] = []
        """The deeds in the statement that is being checked, but for those inside another."""
        self._depth = 0
        self._deeds: dict[int, Statement] = {}
        """The statement of each deed, by its `id`."""
        self._questions: list[tuple[Option, t.Can, set[Local]]] = []
        """For each `may`: its `decline`, its trial, and the locals that its being asked gives away in any case."""

    @contextmanager
    def apart(self) -> Iterator[list[Attempt]]:
        """Collects the deeds that are checked meanwhile. No `did` outside tells of them."""
        outer = self._found
        self._found = []
        try:
            yield self._found
        finally:
            self._found = outer

    @contextmanager
    def _deeper(self, span: Span) -> Iterator[None]:
        self._depth += 1
        try:
            check_trial_depth(self._depth, span)
            yield
        finally:
            self._depth -= 1

    def sequence(self, nodes: list[Syntax], scope: Scope, check: Callable[[Syntax], Block]) -> Block:
        """Checks a block. After a statement with deeds in it, `did` says whether one of them was done."""
        block: Block = []
        outcomes = []
        for node in nodes:
            with self.apart() as attempts:
                statements = check(node)
            if attempts and "did" not in self.names.declared:
                self._found += attempts
                outcomes.append((len(block), self.names.bind(scope, "did", BOOL, node.span), attempts))
            block += statements
        for at, flag, attempts in reversed(outcomes):
            if any(flag in term.free for term in terms_in(block[at:])):
                block.insert(at, _declare(flag, attempts))
        return block

    def need(self, node: Syntax, scope: Scope) -> Block:
        return [s.Need(node.span, self.expressions.typed(node.children[0], scope, BOOL))]

    def try_(self, node: Syntax, scope: Scope) -> Block:
        trial, attempt = self._deed(node, scope)
        return self._noted(s.If(node.span, trial, [attempt], []))

    def may(self, node: Syntax, scope: Scope) -> Block:
        span = node.span
        chooser = self.expressions.typed(node.children[0], scope, self.rules.player.type)
        trial, attempt = self._deed(node, scope)
        arguments = []
        known = {chooser.local} if isinstance(chooser, t.Read) else set()
        if scope.power and (item := scope.power.item):  # the move names the item, for people and bots to tell apart
            local = Local(item.type.kind.name, item.type, span)
            only = t.ListOf(SetType(item.type), span, (item,))
            arguments.append(Argument(local, local, only, t.true(span), secret=False, several=None))
            known |= {scope.power.owner, *item.free}
        accept = Option("accept", span, arguments, trial, [attempt])
        decline = Option("decline", span, [], t.true(span), [])
        self.rules.options += [accept, decline]
        self._questions.append((decline, trial, known))
        return self._noted(s.Choice(span, chooser, None, name="", options=[accept, decline], otherwise=[]))

    def limit(self, node: Syntax, scope: Scope) -> Block:
        *times, name, whose, _ = node.children
        span = node.span
        power = scope.power
        most = self.expressions.typed(times[0], scope, INT) if times else t.Const(INT, span, 1)
        player = read(power.owner) if power else None
        if whose:
            player = self.expressions.typed(whose, scope, self.rules.player.type)
        elif power and power.item and (copies := self._copies_held(power.item, power.owner)):
            most = t.Arithmetic(INT, span, most, copies, "*")
        is_once = isinstance(most, t.Const) and most.value == 1
        counter = self.periods.counter(span, power.item if power else None, player, is_flag=is_once)
        if period := self.periods.period(name):
            self.periods.restart(counter, period)
        # The use is counted first, in case the deed sets itself off again.
        trial, attempt = self._deed(node, scope, if_nothing_is_done=[counter.down()])
        test = t.And(BOOL, span, counter.is_below(most), trial)
        return self._noted(s.If(span, test, [counter.up(), attempt], []))

    def _copies_held(self, item: Term, owner: Local) -> Term | None:
        """How many times the owner has the item's powers, if that can be more than once. Each copy has its own uses."""
        span = item.span
        kind = item.type.kind
        self.names.require(kind, span)
        held_by = self.rules.held_by.get(kind)
        if not (held_by and isinstance(held_by.term.type, ListType | BagType)):
            return None
        copies = t.LetIn(INT, span, held_by.subject, item, amount_of(read(owner), held_by.term))
        return t.BuiltIn(INT, span, (t.Const(INT, span, 1), copies), "max")

    def _deed(self, node: Syntax, scope: Scope, if_nothing_is_done: Block | None = None) -> tuple[t.Can, Attempt]:
        span = node.span
        with self.apart() as inner, self._deeper(span):
            body = self.periods.block(node.children[-1], scope)
        needs: Block = []
        while len(body) == 1 and isinstance(only := body[0], s.If) and not (only.otherwise or id(only) in self._deeds):
            needs.append(s.Need(only.span, only.condition))
            body = only.then
        if inner and all(map(self._is_a_deed_or_its_sequel, body)):
            flag = Local("", BOOL, span)
            nothing = [*(if_nothing_is_done or []), s.Need(span, t.Const(BOOL, span, 0))]
            body = [_declare(flag, inner), *body, s.If(span, read(flag), [], nothing)]
        body = needs + body
        self.rules.has_speculation = True
        self._found.append(attempt := Attempt(span, body, []))
        return t.Can(BOOL, span, body, terms_in(body), locals_of(body), condition=t.true(span)), attempt

    def _is_a_deed_or_its_sequel(self, statement: Statement) -> bool:
        match statement:
            case s.Let(local=Local(name="did")) | s.If(condition=t.Read(local=Local(name="did")), otherwise=[]):
                return True
            case s.For(body=body) if body:
                return all(map(self._is_a_deed_or_its_sequel, body))
        return id(statement) in self._deeds

    def _noted(self, deed: Statement) -> Block:
        self._deeds[id(deed)] = deed
        return [deed]

    def opening_test(self, block: Block) -> Term | None:
        """If the block starts with a `try` or a limit, the test of whether that can be done."""
        for statement in block:
            if not (isinstance(statement, s.Let) and statement.local.name == "did"):
                return statement.condition if isinstance(statement, s.If) and id(statement) in self._deeds else None
        return None

    def drop_needless_questions(self) -> None:
        """A player is not asked about a deed that cannot be done, unless not asking could give a secret away."""
        if self.names.report.error_count:
            return
        for decline, trial, known in self._questions:
            block = worth_trying(list(trial.block))
            terms = list(self._weighed(block))
            declared = {local for one in tried(block) for local in _brought_in(one)}
            named = {local for term in terms for local in term.free} - declared - known
            if not (named or reads_a_secret(self.rules, terms)):
                decline.guard = trial

    def _weighed(self, block: Block) -> Iterator[Term]:
        """The terms that a trial of the block works out."""
        for statement in tried(block):
            yield from filter(None, [requirement(statement)])
            # The trial of an inner `try` weighs only its block, which comes next.
            is_a_try = isinstance(statement, s.If) and isinstance(statement.condition, t.Can)
            if not (ends_a_trial(statement) or is_a_try):
                yield from footprint(statement).reads
            for effect in hooks_in_a_trial(statement.routine) if isinstance(statement, s.Invoke) else ():
                if held_by := self.rules.held_by.get(effect.holding.kind):
                    item = t.Const(held_by.subject.type, statement.span, effect.holding.item)
                    yield t.LetIn(held_by.term.type, statement.span, held_by.subject, item, held_by.term)


def _brought_in(statement: Statement) -> list[Local | None]:
    """The locals that a statement of a trial gives values to."""
    if not isinstance(statement, s.Invoke):
        return [footprint(statement).binds]
    routines = [statement.routine, *(effect.routine for effect in statement.routine.before)]
    return [statement.local, *(local for routine in routines for local in (*routine.params, routine.subject))]


def _declare(flag: Local, attempts: list[Attempt]) -> Statement:
    """Declares a local that says whether one of the deeds was done."""
    span = flag.span
    flag.changed = True
    for attempt in attempts:
        attempt.done.append(flag)
    return s.Let(span, flag, t.Const(BOOL, span, 0))


def before_each_exit(block: Block, last: Statement, in_loop: bool = False) -> Block:
    """A copy of the block in which `last` runs before each `return` or `break` that leaves it."""
    result: Block = []
    for statement in block:
        if isinstance(statement, s.Return) or isinstance(statement, s.Leave) and not in_loop:
            result.append(last)
        is_inside = in_loop or isinstance(statement, s.For | s.While)
        result.append(s.with_blocks(statement, partial(before_each_exit, last=last, in_loop=is_inside)))
    return result
