"""The control-flow context of the code being written: its routines and loops, and the yield points so far."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from ..._model.statements import Routine
from ..._model.types import Type
from ..._program import code as ir
from ..._program.builder import Action, Builder
from ..._program.expr import Var
from ..._program.program import YieldPoint
from .containers import LValue


class Exit(NamedTuple):
    """What a `return` does: it sets `value` or `cancelled`, if there is one, and then calls `leave`."""

    leave: Action
    value: LValue | None = None
    cancelled: Var | None = None


class Flow:
    def __init__(self, builder: Builder) -> None:
        self.b = builder
        self.game = ir.Loop("once")
        """The block round the whole game. To leave it is to end the game."""
        self.within: tuple[Routine, ...] = ()
        """The inlined routines that are running, since the start of the current frame."""
        self.is_called_in_a_phase = False
        self.is_at_once = False
        """Whether this is one seat's turn in an `at once` block."""
        self.breaks: list[Action] = []
        self.returns: list[Exit] = []
        self.stop: Action | None = None
        """What a `need` that fails does. None where that is an error."""
        self.give_up: Action | None = None
        """Set in a trial, which only finds out if some statements can be done. It ends that with a no."""
        self.openings: dict[int, Action] = {}
        """What to write at the start of a block, by the block's `id`."""
        self.yield_points: list[YieldPoint] = []

    @property
    def is_in_a_phase(self) -> bool:
        return self.is_called_in_a_phase or any(routine.role == "phase" for routine in self.within)

    @contextmanager
    def stopping(self, stop: Action | None) -> Iterator[None]:
        outer = self.stop
        self.stop = stop
        try:
            yield
        finally:
            self.stop = outer

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """A block that a `need` leaves."""
        with self.b.once() as whole, self.stopping(lambda: self.b.leave(whole)):
            yield

    def new_yield_point(self, yield_point: YieldPoint) -> int:
        self.yield_points.append(yield_point)
        self.b.emit(ir.BeginYield(len(self.yield_points) - 1))
        return len(self.yield_points) - 1

    def new_draw(self, drawn: Type, outcomes: range) -> int:
        return self.new_yield_point(
            YieldPoint(self.b.span, self.within, drawn=drawn, apart=self.is_at_once, outcomes=outcomes)
        )
