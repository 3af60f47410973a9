"""Lowers a trial, which finds out whether statements can be done. `_model/deeds.py` says what that takes."""

from ..._model import statements as s
from ..._model.deeds import ends_a_trial, requirement
from ..._program import expr as x
from .statements import StatementLowerer


class TrialLowerer(StatementLowerer):
    def block(self, block: s.Block) -> None:
        end = next((at for at, statement in enumerate(block, 1) if ends_a_trial(statement)), len(block))
        super().block(block[:end])

    def _statement(self, statement: s.Statement) -> None:
        assert self.flow.give_up
        if condition := requirement(statement):
            self.b.branch(x.not_(self.scope.scalar(condition)), self.flow.give_up)
        if ends_a_trial(statement):
            self.b.leave(self.flow.game)
        else:
            super()._statement(statement)
