"""The least and the greatest payoff that a game can give."""

from .._base.diagnostics import RulesError
from .._machine.machine import Machine
from .._program import expr as x
from .._program.ranges import Ranges

_MOST_STEPS, _DEEPEST = 20_000, 40


def utility_bounds(machine: Machine) -> tuple[float, float]:
    program = machine.program
    outcome, largest = program.rules.outcome, program.rules.limits["integer"]
    if not outcome.payoff:
        return -1.0 if outcome.wins or program.players == 1 else -1 / (program.players - 1), 1.0
    payoffs = _every_payoff(machine) or Ranges(program).of(x.load(program.layout.payoffs, 0, -largest, largest))
    return float(min(payoffs)), float(max(payoffs))


def _every_payoff(machine: Machine) -> set[float] | None:
    """Of a game that is small enough to play in every way."""
    payoffs, steps = set[float](), 0
    try:
        waiting = [(machine.start((0, True)), 0)]
        while waiting:
            run, depth = waiting.pop()
            payoffs.update(run.result.payoffs if run.over else ())
            answers = [value for value, _ in run.offered()] if run.is_at_draw else run.legal_numbers()
            if (steps := steps + len(answers)) > _MOST_STEPS or depth > _DEEPEST:
                return None
            for answer in answers:
                (following := run.copy()).answer(answer)
                waiting.append((following, depth + 1))
    except RulesError:
        return None
    return payoffs
