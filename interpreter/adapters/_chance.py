"""The outcomes of draws as OpenSpiel's chance actions."""

from .._machine.run import Run
from .._model.types import Type, required
from .._program.moves import Move, outcome
from .._program.program import Program, YieldPoint
from .._program.trip_counts import codes_with_trips

_MOST_DRAWS = 1_000_000_000
"""OpenSpiel adds the length of the game to this, in 32 bits."""


class ChanceActions:
    """Each item, and each number within known bounds, has a fixed action that means nothing else.

    Any other number goes by its position among the outcomes of its draw. Those actions come last.
    """

    def __init__(self, program: Program) -> None:
        most_outcomes = program.rules.limits["legal_moves"]
        draws = [yield_point for yield_point in program.yield_points if yield_point.drawn]
        self._values: dict[Type, range] = {}
        """For each type, the values that have a fixed action."""
        for yield_point in draws:
            type_ = _drawn(yield_point)
            known = self._values.get(type_, yield_point.outcomes)
            joined = range(min(known.start, yield_point.outcomes.start), max(known.stop, yield_point.outcomes.stop))
            if type_.item_kind:
                self._values[type_] = range(len(type_.kind.items))
            elif len(joined) <= most_outcomes:
                self._values[type_] = joined
        self._first_actions: dict[Type, int] = {}
        self._fixed_count = 0
        for type_, values in self._values.items():
            self._first_actions[type_] = self._fixed_count
            self._fixed_count += len(values)
        positional = [
            min(most_outcomes, len(yield_point.outcomes))
            for yield_point in draws
            if not self._has_fixed_actions(yield_point)
        ]
        self.count = self._fixed_count + max(positional, default=0)

    def _has_fixed_actions(self, yield_point: YieldPoint) -> bool:
        type_ = _drawn(yield_point)
        values = self._values.get(type_)
        if values is None:
            return False
        return bool(type_.item_kind) or (
            values.start <= yield_point.outcomes.start and yield_point.outcomes.stop <= values.stop
        )

    def at(self, run: Run) -> dict[int, Move]:
        """In the order of the run's `chances`."""
        if not run.is_at_draw:
            return {}
        weights = run.weights()
        if not self._has_fixed_actions(run.yield_point):
            return dict(enumerate(weights, self._fixed_count))
        type_ = _drawn(run.yield_point)
        offset = self._first_actions[type_] - self._values[type_].start
        return {offset + value: move for move, (value, _) in weights.items()}

    def fixed_outcome(self, action: int) -> Move | None:
        for type_, values in self._values.items():
            position = action - self._first_actions[type_]
            if 0 <= position < len(values):
                return outcome(type_, values[position])
        return None


def most_draws(program: Program) -> int:
    """An upper bound for one game, from the trip counts of the loops around each draw."""
    trips = [count for _, count in codes_with_trips(program.blocks)]
    total = sum(trips[block] for number, block in program.blocks.offers.items() if program.yield_points[number].drawn)
    return min(total, _MOST_DRAWS)


def _drawn(yield_point: YieldPoint) -> Type:
    assert yield_point.drawn
    return required(yield_point.drawn)
