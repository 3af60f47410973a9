"""Decides, before any code is written, what is called and what is written out where it is used.

Writing out lets constants fold, so it is done wherever it adds little. The rest is called, and so is every long list
of powers, which keeps the size of the code in step with the size of the rules.

The numbers of moves are public, through the adapters, and they follow from the bounds of what *steers* a choice: the
ends of a range of numbers, and the conditions that can fold an option away. So a routine is compiled once for each set
of bounds of its steering arguments, and a function in a steering term is written out.
"""

from collections import Counter
from collections.abc import Iterator, Sized
from typing import NamedTuple

from ..._model import statements as s
from ..._model import terms as t
from ..._model.reach import reached
from ..._model.rules import Rules
from ..._model.statements import Effect, Option, Routine, Statement
from ..._model.terms import Function, Local, Term
from ..._model.types import INT, SetType, Type


class Budget(NamedTuple):
    """How much a routine or a function may add, in terms and statements, by being written out at all its uses; and
    how many powers of one sort are gone through one by one."""

    routine: int = 300
    function: int = 600
    powers: int = 16


BUDGET = Budget()
_A_CALL = 4


class _Steering(NamedTuple):
    asks: bool
    locals: frozenset[Local]


class Plan:
    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.budget = BUDGET
        self._uses: Counter[Routine | Function] = Counter()
        self._weights: dict[Routine | Function, int] = {}
        self._steering: dict[Routine, _Steering] = {}
        self._steering_statements: set[int] = set()
        self._makes_ranges: dict[Function, bool] = {}
        self._runs_phases: dict[Routine, bool] = {}
        self._searches: dict[Function, bool] = {}
        self._count_uses()
        self._steering_of(rules.play)

    def is_long(self, powers: Sized) -> bool:
        return len(powers) > self.budget.powers

    def is_called(self, subject: Routine | Function) -> bool:
        if isinstance(subject, Routine) and subject.is_recursive:
            return True
        if isinstance(subject, Function):
            types = [subject.body.type, *(param.type for param in subject.params)]
            if not all(map(fits_a_word, types)):
                return False
        allowed = self.budget.function if isinstance(subject, Function) else self.budget.routine
        return (self._uses[subject] - 1) * self._weight(subject) > allowed

    def _count_uses(self) -> None:
        rules, seen = self.rules, set[Routine | Function]()

        def in_term(whole: Term) -> None:
            for term in t.walk(whole):
                if isinstance(term, t.Call):
                    self._uses[term.function] += 1
                    if term.function not in seen:
                        seen.add(term.function)
                        for inner in (term.function.body, *(modifier.term for modifier in term.function.modifiers)):
                            in_term(inner)

        def in_routine(routine: Routine) -> None:
            self._uses[routine] += 1
            if routine not in seen:
                seen.add(routine)
                for effect in (*routine.before, *routine.after):
                    in_routine(effect.routine)
                for statement in self._statements(routine.body):
                    for term in self._terms(statement):
                        in_term(term)
                    for other in self._started(statement):
                        in_routine(other)

        in_routine(rules.play)
        outcome = rules.outcome
        others = [outcome.score, outcome.wins, outcome.team, outcome.payoff, *outcome.ties]
        others += [modifier.term for modifiers in rules.modifiers.values() for modifier in modifiers]
        for term in filter(None, others):
            in_term(term)
        # A query is code of its own, so its uses are not added to the game's.
        in_game, self._uses, seen = self._uses, Counter(), set()
        valued = [term for strategy in rules.strategies.values() for _, term in strategy.values.values()]
        for term in dict.fromkeys([*valued, *rules.invariants.values(), *rules.measures.values()]):
            in_term(term)
        self._uses |= in_game

    def _statements(self, block: s.Block) -> Iterator[Statement]:
        """With those inside them, and those of the options that powers add."""
        for statement in s.statements_in(block):
            yield statement
            if isinstance(statement, s.Choice):
                for option in self.rules.added_options.get(statement.name, []):
                    yield from self._statements(option.body)

    def _started(self, statement: Statement) -> list[Routine]:
        return [routine for group in self._groups_started(statement) for routine in group]

    def _groups_started(self, statement: Statement) -> list[list[Routine]]:
        lists: list[list[Effect]] = []
        if isinstance(statement, s.Run):
            return [[statement.routine]]
        if isinstance(statement, s.Trigger):
            lists = [self.rules.effects_of(statement)]
        elif isinstance(statement, s.Choice):
            lists = [hooks for option in self.rules.options_of(statement) for hooks in (option.before, option.after)]
        return [[effect.routine for effect in effects] for effects in lists]

    def _terms(self, statement: Statement) -> list[Term]:
        """Those of the statement itself, and not of the blocks inside it."""
        added = self.rules.added_options.get(statement.name, []) if isinstance(statement, s.Choice) else []
        return [*s.terms_of(statement), *(term for option in added for term in s.terms_of_option(option))]

    def _weight(self, subject: Routine | Function) -> int:
        """Its size, with all that is written out inside it."""
        if subject not in self._weights:
            if isinstance(subject, Function):
                weight = self._weight_of_term(subject.body) + self._weight_of_modifiers(subject.modifiers)
            else:
                groups = [[effect.routine for effect in hooks] for hooks in (subject.before, subject.after)]
                weight = 0
                for statement in self._statements(subject.body):
                    weight += 1 + sum(map(self._weight_of_term, self._terms(statement)))
                    groups += self._groups_started(statement)
                for group in groups:
                    is_long = len(group) > self.budget.powers
                    weight += 10 * _A_CALL if is_long else sum(map(self._weight_at_a_use, group))
            self._weights[subject] = weight
        return self._weights[subject]

    def _weight_at_a_use(self, subject: Routine | Function) -> int:
        return _A_CALL if self.is_called(subject) else self._weight(subject)

    def _weight_of_modifiers(self, modifiers: list[t.Modifier]) -> int:
        if self.is_long(modifiers):
            return 10 * _A_CALL
        return sum(2 * _A_CALL + self._weight_of_term(modifier.term) for modifier in modifiers)

    def _weight_of_term(self, whole: Term) -> int:
        weight = 0
        for term in t.walk(whole):
            if isinstance(term, t.Call):
                weight += self._weight_at_a_use(term.function)
            elif isinstance(term, t.ModifiedParam):
                weight += self._weight_of_modifiers(term.modifiers)
            weight += 1
        return weight

    def runs_phases(self, routine: Routine) -> bool:
        if routine not in self._runs_phases:
            started = reached(self.rules, [s.Run(routine.span, routine)])
            routines = [other for other in started if isinstance(other, Routine)]
            if any(other.role == "phase" for other in routines):
                self._runs_phases[routine] = True
            else:
                self._runs_phases |= dict.fromkeys(routines, False)
        return self._runs_phases[routine]

    def makes_ranges(self, function: Function) -> bool:
        if function not in self._makes_ranges:
            self._makes_ranges[function] = self._has_range(function.body)
        return self._makes_ranges[function]

    def searches(self, function: Function) -> bool:
        """Such a function is written out, so that one search can serve many calls."""
        if function not in self._searches:
            self._searches[function] = any(
                isinstance(term, t.BuiltIn)
                and term.name in ("distance", "group")
                or isinstance(term, t.Call)
                and self.searches(term.function)
                for term in t.walk(function.body)
            )
        return self._searches[function]

    def _has_range(self, whole: Term) -> bool:
        """The bounds of a range also decide how long a list of its numbers can be."""
        return any(
            isinstance(term, t.Between)
            and bool(term.free)
            or isinstance(term, t.Call)
            and self.makes_ranges(term.function)
            for term in t.walk(whole)
        )

    def steers(self, statement: Statement) -> bool:
        return id(statement) in self._steering_statements

    def asks(self, routine: Routine) -> bool:
        return self._steering_of(routine).asks

    def steering_arguments(self, routine: Routine) -> list[bool]:
        steering = self._steering_of(routine).locals
        return [param in steering for param in routine.params]

    def _steering_of(self, routine: Routine) -> _Steering:
        if routine not in self._steering:
            self._steering[routine] = _Steering(True, frozenset())  # for as long as it may call itself
            found: set[Local] = set()
            hooks_ask = [self.asks(effect.routine) for effect in (*routine.before, *routine.after)]
            self._steering[routine] = _Steering(
                self._look_back(routine.body, found) or any(hooks_ask), frozenset(found)
            )
        return self._steering[routine]

    def _look_back(self, block: s.Block, found: set[Local]) -> bool:
        """Gathers the steering locals, from the last statement to the first, and tells whether the block asks."""
        block_asks = False
        for statement in reversed(block):
            asks, steering = self._steering_terms(statement, found)
            block_asks = block_asks or asks
            for term in self._terms(statement):
                is_only_counted = isinstance(statement, s.For | s.Draw) and isinstance(term, t.Between)
                if not is_only_counted and self._has_range(term):
                    steering.append(term)
            if steering:
                self._steering_statements.add(id(statement))
                found.update(local for term in steering for local in term.free)
        return block_asks

    def _steering_terms(self, statement: Statement, found: set[Local]) -> tuple[bool, list[Term]]:
        terms = self._terms(statement)
        match statement:
            case s.Choice():
                self._look_back(statement.otherwise or [], found)
                options = self.rules.options_of(statement)
                steering = [term for option in options for term in self._steering_of_option(option, found)]
                is_personal = statement.each in found or any(option.owner for option in options)
                return True, [*steering, statement.chooser] if is_personal else steering
            case s.Run() | s.Trigger():
                started = self._started(statement)
                given = statement.args if isinstance(statement, s.Run) else [statement.owner, *statement.args]
                flags = [self.steering_arguments(routine) for routine in started]
                steering = [term for at, term in enumerate(given) if any(True in own[at : at + 1] for own in flags)]
                asks = any(map(self.asks, started))
                return asks, [*steering, statement.item] if asks and isinstance(statement, s.Trigger) else steering
            case s.If() | s.For() | s.While() | s.AtOnce():
                asks = any([self._look_back(inner, found) for inner in s.blocks_in(statement)])  # noqa: C419
                return asks, terms if asks or isinstance(statement, s.For) and statement.local in found else []
            case s.Let() | s.Draw():
                return False, terms if statement.local in found else []
            case _:
                return False, []

    def _steering_of_option(self, option: Option, found: set[Local]) -> list[Term]:
        self._look_back(option.body, found)
        steering = [option.guard]
        for argument in option.arguments:
            is_plain_pick = argument is option.arguments[-1] and argument.entry.type != INT and not argument.several
            if not is_plain_pick:
                steering += filter(None, (argument.source, argument.condition, argument.several))
        return [term for term in steering if not t.is_true(term)]


def fits_a_word(type_: Type) -> bool:
    """Whether a function can take or give a value of this type in a register."""
    return type_.is_scalar or isinstance(type_, SetType) and len(type_.kind.items) < 63
