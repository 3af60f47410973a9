"""Inlining heuristics: decides, before any code is written, what is called and what is inlined.

Inlining lets constants fold, so it is done wherever it adds little code. The rest is called, and so is every long
list of powers, which keeps the size of the code in proportion to the size of the rules.

A routine whose moves have a number, as `bid(n in 1..most)` has, is specialised for the bounds of its arguments. That
keeps its move numbers, and so the adapters' action space, as few as if it had been inlined.
"""

from collections import Counter
from collections.abc import Iterator, Sized
from typing import NamedTuple

from ..._model import statements as s
from ..._model import terms as t
from ..._model.deeds import can_stop
from ..._model.footprint import footprint, terms_of_option
from ..._model.reach import reached
from ..._model.rules import Rules
from ..._model.statements import Effect, Routine, Statement
from ..._model.terms import Function, Term
from ..._model.types import INT, SetType, Type


class InliningBudget(NamedTuple):
    """How many terms and statements a routine or a function may add by being inlined at all its uses.

    `powers` is the length of the longest list of powers that is unrolled.
    """

    routine: int = 300
    function: int = 600
    powers: int = 16


BUDGET = InliningBudget()
INLINE_EVERYTHING = InliningBudget(routine=1 << 60, function=1 << 60, powers=1 << 60)
_CALL_SIZE = 4


class InliningPlan:
    def __init__(self, rules: Rules, budget: InliningBudget | None = None) -> None:
        self.rules = rules
        self.budget = budget or BUDGET
        self._uses: Counter[Routine | Function] = Counter()
        self._sizes: dict[Routine | Function, int] = {}
        self._has_numeric_moves: dict[Routine, bool] = {}
        self._makes_ranges: dict[Function, bool] = {}
        self._runs_phases: dict[Routine, bool] = {}
        self._searches: dict[Function, bool] = {}
        self._can_stop: dict[Routine, bool] = {}
        self._count_uses()

    def is_long(self, powers: Sized) -> bool:
        return len(powers) > self.budget.powers

    def can_stop(self, routine: Routine) -> bool:
        """Whether it is a procedure that a `need` can stop. Its last result then says whether one did."""
        if routine not in self._can_stop:
            self._can_stop[routine] = routine.role == "procedure" and can_stop(routine.body)
        return self._can_stop[routine]

    def is_called(self, subject: Routine | Function) -> bool:
        if isinstance(subject, Routine) and subject.is_recursive:
            return True
        if isinstance(subject, Function):
            types = [subject.body.type, *(param.type for param in subject.params)]
            if not all(map(fits_a_word, types)):
                return False
        allowed = self.budget.function if isinstance(subject, Function) else self.budget.routine
        return (self._uses[subject] - 1) * self._size(subject) > allowed

    def _count_uses(self) -> None:
        rules = self.rules
        seen: set[Routine | Function] = set()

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
                for other in routine.prologue_and_epilogue:
                    in_routine(other)
                for statement in self._statements(routine.body):
                    for term in self._terms(statement):
                        in_term(term)
                    for other in self._callees(statement):
                        in_routine(other)

        in_routine(rules.play)
        outcome = rules.outcome
        others = [outcome.score, outcome.wins, outcome.team, outcome.payoff, *outcome.ties]
        others += [modifier.term for modifiers in rules.modifiers.values() for modifier in modifiers]
        for term in filter(None, others):
            in_term(term)
        # A query is code of its own, so its uses are not added to the game's.
        in_game = self._uses
        self._uses = Counter()
        seen = set()
        valued = [term for strategy in rules.strategies.values() for _, term in strategy.values.values()]
        for term in dict.fromkeys([*valued, *rules.invariants.values(), *rules.measures.values()]):
            in_term(term)
        self._uses |= in_game

    def _statements(self, block: s.Block) -> Iterator[Statement]:
        """The block's statements, with nested ones and those of the options that powers add."""
        for statement in s.statements_in(block):
            yield statement
            if isinstance(statement, s.Choice):
                for option in self.rules.added_options.get(statement.name, []):
                    yield from self._statements(option.body)

    def _callees(self, statement: Statement) -> list[Routine]:
        return [routine for group in self._callee_groups(statement) for routine in group]

    def _callee_groups(self, statement: Statement) -> list[list[Routine]]:
        lists: list[list[Effect]] = []
        if isinstance(statement, s.Invoke):
            return [[statement.routine]]
        if isinstance(statement, s.Trigger):
            lists = [self.rules.effects_of(statement)]
        elif isinstance(statement, s.Choice):
            lists = [hooks for option in self.rules.options_of(statement) for hooks in (option.before, option.after)]
        return [[effect.routine for effect in effects] for effects in lists]

    def _terms(self, statement: Statement) -> list[Term]:
        """The terms of the statement itself, and not of the blocks inside it."""
        added = self.rules.added_options.get(statement.name, []) if isinstance(statement, s.Choice) else []
        return [*footprint(statement).reads, *(term for option in added for term in terms_of_option(option))]

    def _size(self, subject: Routine | Function) -> int:
        """The size of a routine or a function, with all that is inlined into it."""
        if subject not in self._sizes:
            if isinstance(subject, Function):
                size = self._size_of_term(subject.body) + self._size_of_modifiers(subject.modifiers)
            else:
                groups = [[effect.routine for effect in hooks] for hooks in (subject.before, subject.after)]
                groups.append(subject.prologue_and_epilogue)
                size = 0
                for statement in self._statements(subject.body):
                    size += 1 + sum(map(self._size_of_term, self._terms(statement)))
                    groups += self._callee_groups(statement)
                for group in groups:
                    is_long = len(group) > self.budget.powers
                    size += 10 * _CALL_SIZE if is_long else sum(map(self._size_at_a_use, group))
            self._sizes[subject] = size
        return self._sizes[subject]

    def _size_at_a_use(self, subject: Routine | Function) -> int:
        return _CALL_SIZE if self.is_called(subject) else self._size(subject)

    def _size_of_modifiers(self, modifiers: list[t.Modifier]) -> int:
        if self.is_long(modifiers):
            return 10 * _CALL_SIZE
        return sum(2 * _CALL_SIZE + self._size_of_term(modifier.term) for modifier in modifiers)

    def _size_of_term(self, whole: Term) -> int:
        size = 0
        for term in t.walk(whole):
            if isinstance(term, t.Call):
                size += self._size_at_a_use(term.function)
            elif isinstance(term, t.ModifiedParam):
                size += self._size_of_modifiers(term.modifiers)
            size += 1
        return size

    def runs_phases(self, routine: Routine) -> bool:
        if routine not in self._runs_phases:
            started = reached(self.rules, [s.Invoke(routine.span, routine)])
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
        """Whether the function searches a graph. It is then inlined, so that its calls can share one search."""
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
        """Whether the term has a range that depends on a local. Its bounds decide the capacity of a list of it."""
        return any(
            isinstance(term, t.Between)
            and bool(term.free)
            or isinstance(term, t.Call)
            and self.makes_ranges(term.function)
            for term in t.walk(whole)
        )

    def has_numeric_moves(self, routine: Routine) -> bool:
        """Whether the routine, or any that it calls, has a move with a numeric argument."""
        if routine not in self._has_numeric_moves:
            nodes = reached(self.rules, [s.Invoke(routine.span, routine)])
            choices = (one for node in nodes for one in s.statements_in(node.body) if isinstance(one, s.Choice))
            options = (option for choice in choices for option in self.rules.options_of(choice))
            self._has_numeric_moves[routine] = any(
                one.entry.type == INT for option in options for one in option.arguments
            )
        return self._has_numeric_moves[routine]


def fits_a_word(type_: Type) -> bool:
    """Whether a function can take or give a value of this type in a register."""
    return type_.is_scalar or isinstance(type_, SetType) and len(type_.kind.items) < 63
