"""Where in the game the code being written stands: in which routines and loops, and after which stops."""

from typing import NamedTuple

from ..._model.statements import Routine
from ..._model.types import Type
from ..._program import code as ir
from ..._program.builder import Action, Builder
from ..._program.expr import Var
from ..._program.program import Stop
from .containers import Place


class Exit(NamedTuple):
    """What a `return` does: it sets these, if there are any, and leaves."""

    leave: Action
    value: Place | None = None
    cancelled: Var | None = None


class Flow:
    def __init__(self, builder: Builder) -> None:
        self.b = builder
        self.game = ir.Loop("once")
        """Leaving it ends the game."""
        self.within: tuple[Routine, ...] = ()
        """What is running, since the start of the present frame."""
        self.is_called_in_a_phase = False
        self.is_apart = False
        """Whether this is one seat's own turn of an `at once` block."""
        self.breaks: list[Action] = []
        self.returns: list[Exit] = []
        self.openings: dict[int, Action] = {}
        """What to write at the start of a block, by its `id`."""
        self.stops: list[Stop] = []

    @property
    def is_in_a_phase(self) -> bool:
        return self.is_called_in_a_phase or any(routine.role == "phase" for routine in self.within)

    def new_stop(self, stop: Stop) -> int:
        self.stops.append(stop)
        self.b.emit(ir.Mark(len(self.stops) - 1))
        return len(self.stops) - 1

    def new_draw(self, drawn: Type, outcomes: range) -> int:
        return self.new_stop(Stop(self.b.span, self.within, drawn=drawn, apart=self.is_apart, outcomes=outcomes))
