"""The outcomes of draws as small numbers."""

from .._machine.run import Run
from .._model.types import Type, required
from .._program.moves import Move, outcome
from .._program.program import Program, Stop


class Outcomes:
    """If they are `apart`, each item, and each number within known ends, has an action that means nothing else.

    Otherwise an item goes by its place in its kind. Any other number goes by its place among those that can come.
    """

    def __init__(self, program: Program, apart: bool) -> None:
        most, draws = program.rules.limits["legal_moves"], [stop for stop in program.stops if stop.drawn]
        values: dict[Type, range] = {}
        for stop in draws:
            type_ = _drawn(stop)
            known = values.get(type_, stop.outcomes)
            joined = range(min(known.start, stop.outcomes.start), max(known.stop, stop.outcomes.stop))
            if type_.item_kind:
                values[type_] = range(len(type_.kind.items))
            elif apart and len(joined) <= most:
                values[type_] = joined
        self._apart, self._values = apart, values
        self._firsts: dict[Type, int] = {}
        self._first_by_place = 0
        for type_, own in values.items():
            self._firsts[type_] = self._first_by_place
            self._first_by_place += len(own) if apart else 0
        by_place = [min(most, len(stop.outcomes)) if apart else most for stop in draws if not self._has_own(stop)]
        self.count = max([self._first_by_place + max(by_place, default=0), *map(len, values.values())])

    def _has_own(self, stop: Stop) -> bool:
        own = self._values.get(type_ := _drawn(stop))
        if own is None:
            return False
        return bool(type_.item_kind) or own.start <= stop.outcomes.start and stop.outcomes.stop <= own.stop

    def at(self, run: Run) -> dict[int, Move]:
        """In the order of the run's `chances`."""
        if not run.is_at_draw:
            return {}
        weights, type_ = run.weights(), _drawn(run.stop)
        if not self._has_own(run.stop):
            return dict(enumerate(weights, self._first_by_place))
        return {self._firsts[type_] + value - self._values[type_].start: move for move, (value, _) in weights.items()}

    def meaning(self, action: int) -> Move | None:
        """If it is the same at every draw."""
        for type_, own in self._values.items() if self._apart else ():
            if 0 <= action - self._firsts[type_] < len(own):
                return outcome(type_, own[action - self._firsts[type_]])
        return None


def _drawn(stop: Stop) -> Type:
    assert stop.drawn
    return required(stop.drawn)
