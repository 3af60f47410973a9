"""Follows a real game in the augmented one, by playing its answers again."""

from collections.abc import Sequence

from ..._base.diagnostics import UsageError
from ..._machine.log import Log, Origin, Resumed, answers_since
from ..._machine.run import Run
from ..._program import code as ir
from .augmented import AugmentedGame


class Mirror:
    """It keeps the last game, so that following one from move to move takes only the new answers."""

    def __init__(self, game: AugmentedGame, native: bool) -> None:
        self._game = game
        self._native = native
        self._log: Log | None = None
        self._run: Run | None = None

    def state_of(self, real: Run) -> Sequence[int]:
        """In the engine's own form."""
        if self._game.machine is self._game.original:
            return self.in_engine_form(real.values())
        start, answers = answers_since(real.log, self._log)
        run = self._run if start is self._log and self._run else self._start(start[1])
        self._log = self._run = None  # in case of Ctrl-C
        for answer in answers:
            run.answer(answer)
        self._log, self._run = real.log, run
        return self.in_engine_form(run.values())

    def state_after(self, steps: Sequence[int]) -> Sequence[int]:
        """Of the game that has these draws and moves."""
        return self.in_engine_form(self._played(steps).values())

    def in_engine_form(self, values: list[int]) -> Sequence[int]:
        return self._game.machine.native.load(values) if self._native else values

    def _played(self, steps: Sequence[int]) -> Run:
        run = self._game.machine.start((0, True), self._native)
        for step in steps:
            run.answer(step)
        return run

    def _start(self, origin: Origin) -> Run:
        if not isinstance(origin, Resumed):
            return self._game.machine.start(origin, self._native)
        if origin.past is None:
            raise UsageError("This bot counts what has happened, and this state has no `steps`.")
        memory = self._played(origin.past).values()[:]
        for cell in (ir.RANDOM, ir.MANUAL):
            memory[cell] = origin.memory[cell]
        return self._game.machine.start(Resumed(memory), self._native)
