"""Runs one program, on whichever engine suits the job."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING

from .._base import extras
from .._base.chance import derive
from .._base.diagnostics import UsageError
from .._base.wording import listed
from .._program import code as ir
from .._program.fingerprint import fingerprint
from .._program.keys import Keys
from .._program.liveness import Liveness
from .._program.moves import Move, MoveTable
from .._program.program import Program
from .batch import Totals
from .log import Origin, Resumed, answers_since
from .native import prospects
from .play import Play, PythonPlay, Questions
from .python.engine import PythonEngine
from .python.run import PythonRun
from .run import Run

if TYPE_CHECKING:
    from .native.engine import NativeEngine

ENGINES = ("python", "native")
Policies = Sequence[ir.Code | None]
"""For each seat a strategy, or None for random moves."""


def check_engine(engine: str | None) -> None:
    if engine not in (None, *ENGINES):
        raise UsageError(f"There is no engine `{engine}`. The engines are {listed(ENGINES)}.")
    if engine == "native":
        extras.require("native", "The native engine", "llvmlite")
        if fault := prospects.fault():
            raise UsageError(
                f"The native engine cannot use the llvmlite that is installed: {fault}. The Python engine plays "
                f"the same games, and the `native` extra has an llvmlite that fits. {extras.how_to_add('native')}"
            )


class Machine:
    """With no `engine` named, it starts in Python, and compiles once Python would take longer than compiling does."""

    def __init__(self, program: Program, engine: str | None) -> None:
        self.program = program
        self.engine = engine
        self.moves = MoveTable(program)
        self.seconds_in_python = 0.0
        """Spent on work that the native engine could have done."""

    @cached_property
    def python(self) -> PythonEngine:
        return PythonEngine(self.program)

    @cached_property
    def native(self) -> NativeEngine:
        from .native.engine import NativeEngine

        return NativeEngine(self.program, lambda: self.python)

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(self.program)

    @cached_property
    def keys(self) -> Keys:
        return Keys(Liveness(self.program))

    @cached_property
    def seconds_to_compile(self) -> float:
        return prospects.seconds_to_compile(self.program.blocks)

    @cached_property
    def _native_run(self) -> Callable[[Origin], Run]:
        from .native.run import NativeRun

        return partial(NativeRun, self.native, self.moves)

    def goes_native(self, seconds_ahead: float = 0.0) -> bool:
        """Whether to use the native engine for work that would take Python this long."""
        if self.engine or "native" in self.__dict__:
            return self.engine != "python"
        seconds = self.seconds_in_python + seconds_ahead
        return seconds > prospects.LEAST_SECONDS and seconds > self.seconds_to_compile and not prospects.fault()

    def start(self, origin: Origin, native: bool = False) -> Run:
        if native or self.engine == "native":
            return self._native_run(origin)
        return PythonRun(self.python, self.moves, origin)

    def kernel_play(self, questions: Questions, room: int, native: bool) -> Play:
        if not native:
            return PythonPlay(self.python, questions, room)
        from .native.play import NativePlay

        return NativePlay.of(self.native, questions, room)

    def steps(self, run: Run) -> list[Move]:
        return [step for _, step in self.answers(run)]

    def answers(self, run: Run) -> list[tuple[int, Move]]:
        """The game is played again, stopping at each draw, since its log has only what it was given."""
        (_, origin), given = answers_since(run.log, None)
        if not isinstance(origin, Resumed):
            (seed, is_manual), past = origin, tuple[int, ...]()
        elif origin.past is None:
            raise UsageError("This state has no `steps`: it is only the nearest to a sample, and was not played.")
        else:
            seed, is_manual, past = origin.memory[ir.RANDOM], bool(origin.memory[ir.MANUAL]), origin.past
        again, stream, answers = self.start((seed, True)), [seed], list[tuple[int, Move]]()

        def take(answer: int) -> None:
            answers.append((answer, again.move(answer)))
            again.answer(answer)

        def draw() -> None:
            while again.is_at_draw and not is_manual:
                take(again.drawn_number(stream))

        for answer in past:
            take(answer)
        draw()
        for answer in given:
            take(answer)
            draw()
        return answers

    def ask(self, query: ir.Code, memory: list[int], argument: int = 0) -> int:
        return self.python.query(query)(memory, argument)

    def by_seat(self, query: ir.Code, memory: list[int]) -> list[int]:
        return [self.ask(query, memory, seat) for seat in range(self.program.players)]

    def check_invariants(self, memory: list[int]) -> None:
        for invariant in self.program.queries.invariants:
            self.ask(invariant, memory)

    def playouts(self, run: Run, n: int, seed: int, policies: Policies) -> Totals:
        if not run.is_at_draw:
            return run.own_playouts(n, seed, policies) or self._playouts(run.values(), seed, n, policies, n)
        totals = Totals.of_none(self.program.players)
        for index in range(n):
            other, stream = run.copy(), [derive(seed, index)]
            while other.is_at_draw:
                other.apply(other.draw(stream))
            totals.add(self._playouts(other.values(), stream[0], 1, policies, n))
        return totals

    def _playouts(self, memory: list[int], seed: int, n: int, policies: Policies, expected: int) -> Totals:
        totals, done, each = Totals.of_none(self.program.players), 0, 0.0
        while done < n:
            if self.goes_native(each * (expected - done)):
                games = range(done, n)
                totals.add(self.native.playouts(self.native.load(memory), seed, games, policies))
            else:
                games, engine, began = range(done, min(n, 2 * done + 1)), self.python, time.perf_counter()
                totals.add(engine.playouts(memory, seed, games, policies))
                each = (time.perf_counter() - began) / len(games)
                self.seconds_in_python += each * len(games)
            done = games.stop
        return totals


def bound_kernel(record: object, method: Callable[..., int], native: bool) -> Callable[..., int]:
    """For a kernel that is called often, of a record whose fields stay as they are."""
    if not native:
        return method
    from .native.play import Compiled

    return Compiled(record).bound(method)


def runner_of(record: object, native: bool) -> Callable[..., int]:
    """Takes a kernel of the record, and its arguments."""
    if not native:
        return lambda method, *args: method(*args)
    from .native.play import Compiled

    return Compiled(record).run
