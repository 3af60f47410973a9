"""The lines at which an effect is seen to do something. An effect that comes to none of them is left out of the log."""

from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from .._base.source import Span
from .._model import statements as s
from .._model.statements import Routine, statements_in
from .._program.taint import TaintAnalysis
from .._program.trace_events import LineRuns


class Opening(NamedTuple):
    acting: set[Span]
    asking: set[Span]
    """Its choices, which count only if the game stops at them."""


class Openings:
    def __init__(self, taint: TaintAnalysis) -> None:
        self._taint = taint
        self._found: dict[tuple[Routine, bool], Opening] = {}

    @cached_property
    def _secret_lines(self) -> set[Span]:
        return {trace.topic.span for trace in self._taint.guarded_events if isinstance(trace.topic, LineRuns)}

    def of(self, effect: Routine, sees_all: bool) -> Opening:
        if (effect, sees_all) not in self._found:
            lines = list(statements_in(effect.body))
            acting = {one.span for one in lines if not _only_steers(one)}
            acting -= {one.span for one in lines if isinstance(one, s.Attempt)}  # a limit counts before it acts
            if not sees_all:  # whether the log names the effect must not give a secret away
                acting |= {one.span for one, after in pairwise(lines) if after.span in self._secret_lines}
            self._found[effect, sees_all] = Opening(acting, {one.span for one in lines if isinstance(one, s.Choice)})
        return self._found[effect, sees_all]


def _only_steers(statement: s.Statement) -> bool:
    if isinstance(statement, s.Return):
        return not statement.cancels
    return isinstance(statement, s.If | s.For | s.While | s.Let | s.Need | s.Attempt | s.Choice | s.Leave)
