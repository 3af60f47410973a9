"""The least and the greatest payoff that a game can give. One that is truncated gives 0."""

from functools import lru_cache

from .._base.diagnostics import RulesError
from .._machine.machine import Machine
from .._program import expr as x
from .._program.intervals import IntervalAnalysis
from ._encoding import Encoding

_MOST_NODES = 20_000
_MOST_DEPTH = 40


def utility_bounds(encoding: Encoding) -> tuple[float, float]:
    return _bounds(encoding.machine, is_capped=bool(encoding.actions.capped))


@lru_cache(maxsize=16)
def _bounds(machine: Machine, is_capped: bool) -> tuple[float, float]:
    program = machine.program
    outcome = program.rules.outcome
    if not outcome.payoff:
        is_zero_sum = not outcome.wins and program.players > 1
        least = -1 / (program.players - 1) if is_zero_sum else -1.0
        return least, 1.0
    payoffs = _every_payoff(machine)
    if not payoffs:
        largest = program.rules.limits["integer"]
        payoffs = {0, *IntervalAnalysis(program).of(x.load(program.layout.payoffs, 0, -largest, largest))}
    elif is_capped:
        payoffs.add(0)
    return float(min(payoffs)), float(max(payoffs))


def _every_payoff(machine: Machine) -> set[float] | None:
    """By depth-first search of the game tree. None if the tree is too large, or some game in it does not end."""
    payoffs: set[float] = set()
    nodes = 0
    try:
        stack = [(machine.start((0, True)), 0)]
        while stack:
            run, depth = stack.pop()
            if run.over:
                payoffs.update(run.result.payoffs)
            answers = [value for value, _ in run.move_masks()] if run.is_at_draw else run.legal_numbers()
            nodes += len(answers)
            if nodes > _MOST_NODES or depth > _MOST_DEPTH:
                return None
            for answer in answers:
                child = run.copy()
                child.answer(answer)
                stack.append((child, depth + 1))
    except RulesError:
        return None
    return payoffs
