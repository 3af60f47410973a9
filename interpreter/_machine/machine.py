"""Runs one program, on whichever engine suits the job."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING

from .._base import extras
from .._base.diagnostics import UsageError
from .._base.rng import derive
from .._base.wording import listed
from .._program import code as ir
from .._program.fingerprint import fingerprint
from .._program.liveness import Liveness
from .._program.moves import Move, MoveTable
from .._program.position_hash import PositionHasher
from .._program.program import Program
from .batch import Totals
from .jit.simulator import PythonSimulator, Simulator, SimulatorQueries
from .log import Origin, Resumed, answers_since
from .native import availability, cost_model
from .python.engine import PythonEngine
from .python.run import PythonRun
from .run import Run

if TYPE_CHECKING:
    from .native.engine import NativeEngine

ENGINES = ("python", "native")
Policies = Sequence[ir.Code | None]
"""For each seat, a strategy's query, or None for random moves."""


def check_engine(engine: str | None) -> None:
    if engine not in (None, *ENGINES):
        raise UsageError(f"There is no engine `{engine}`. The engines are {listed(ENGINES)}.")
    if engine == "native":
        extras.require("native", "The native engine", "llvmlite")
        if fault := availability.why_unavailable():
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
        """The time spent on work that the native engine could have done."""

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
    def keys(self) -> PositionHasher:
        return PositionHasher(Liveness(self.program))

    @cached_property
    def seconds_to_compile(self) -> float:
        return cost_model.seconds_to_compile(self.program.blocks)

    @cached_property
    def _native_run(self) -> Callable[[Origin], Run]:
        from .native.run import NativeRun

        return partial(NativeRun, self.native, self.moves)

    def goes_native(self, seconds_ahead: float = 0.0) -> bool:
        """Whether to use the native engine for work that would take Python this long."""
        if self.engine or "native" in self.__dict__:
            return self.engine != "python"
        seconds = self.seconds_in_python + seconds_ahead
        return (
            seconds > cost_model.LEAST_SECONDS
            and seconds > self.seconds_to_compile
            and not availability.why_unavailable()
        )

    def start(self, origin: Origin, native: bool = False) -> Run:
        if native or self.engine == "native":
            return self._native_run(origin)
        return PythonRun(self.python, self.moves, origin)

    def simulator(self, queries: SimulatorQueries, capacity: int, native: bool) -> Simulator:
        if not native:
            return PythonSimulator(self.python, queries, capacity)
        from .jit.native_simulator import NativeSimulator

        return NativeSimulator.of(self.native, queries, capacity)

    def steps(self, run: Run) -> list[Move]:
        return [step for _, step in self.answers(run)]

    def answers(self, run: Run) -> list[tuple[int, Move]]:
        """Every move and draw so far, as a number and as text.

        It replays the game, since a log leaves out automatic draws.
        """
        (_, origin), given = answers_since(run.log, None)
        if not isinstance(origin, Resumed):
            (seed, is_manual) = origin
            past = tuple[int, ...]()
        elif origin.past is None:
            raise UsageError("This state has no `steps`: it is only the nearest to a sample, and was not played.")
        else:
            seed = origin.memory[ir.RANDOM]
            is_manual = bool(origin.memory[ir.MANUAL])
            past = origin.past
        again = self.start((seed, True))
        stream = [seed]
        answers: list[tuple[int, Move]] = []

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
        """Runs a query on the Python engine."""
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
            other = run.copy()
            stream = [derive(seed, index)]
            while other.is_at_draw:
                other.apply(other.draw(stream))
            totals.add(self._playouts(other.values(), stream[0], 1, policies, n))
        return totals

    def _playouts(self, memory: list[int], seed: int, n: int, policies: Policies, expected: int) -> Totals:
        totals = Totals.of_none(self.program.players)
        done = 0
        seconds_per_game = 0.0
        while done < n:
            if self.goes_native(seconds_per_game * (expected - done)):
                games = range(done, n)
                totals.add(self.native.playouts(self.native.load(memory), seed, games, policies))
            else:
                games = range(done, min(n, 2 * done + 1))
                engine = self.python
                began = time.perf_counter()
                totals.add(engine.playouts(memory, seed, games, policies))
                seconds_per_game = (time.perf_counter() - began) / len(games)
                self.seconds_in_python += seconds_per_game * len(games)
            done = games.stop
        return totals


def bound_kernel(record: object, method: Callable[..., int], native: bool) -> Callable[..., int]:
    """A kernel that is quick to call often. The record's fields must not change afterwards."""
    if not native:
        return method
    from .jit.runner import CompiledKernels

    return CompiledKernels(record).bound(method)


def runner_of(record: object, native: bool) -> Callable[..., int]:
    """A function that takes one of the record's kernels and its arguments, and runs it on the chosen engine."""
    if not native:
        return lambda method, *args: method(*args)
    from .jit.runner import CompiledKernels

    return CompiledKernels(record).run
