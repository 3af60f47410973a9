"""What the seats of one game can know."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary, proxy

from .._base.diagnostics import refuse
from .._base.rng import RandomStream
from .._machine.log import Resumed
from .._machine.machine import Machine
from .._machine.run import Run
from .._program import code as ir
from .._program.taint import TaintAnalysis
from .history import HistoryCache, HistoryTracker
from .visibility import WAITING, Visibility

if TYPE_CHECKING:
    from .determinize.sampler import Sampler, SamplerFactory


class Determinizations(NamedTuple):
    """Memories to search in, with random streams of their own. Unless `are_real`, some are approximate or missing."""

    memories: list[list[int]]
    are_real: bool
    steps: list[tuple[int, ...] | None]
    """The draws and moves that lead to each real one. Where there are no secrets this is empty."""


class Knowledge:
    """The views, histories and samples of one game. Each part is built when it is first needed."""

    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self._samplers: WeakKeyDictionary[HistoryTracker, Sampler] = WeakKeyDictionary()

    @cached_property
    def visibility(self) -> Visibility:
        return Visibility(self.machine)

    @property
    def taint(self) -> TaintAnalysis:
        return self.visibility.taint

    @cached_property
    def histories(self) -> HistoryCache:
        return HistoryCache(self.visibility, self.taint)

    @cached_property
    def has_secrets(self) -> bool:
        has_at_once = any(yield_point.apart for yield_point in self.machine.program.yield_points)
        return bool(self.visibility.secret_fields) or has_at_once or self.taint.is_live_at_a_yield

    @cached_property
    def _sampler_factory(self) -> SamplerFactory:
        from .determinize.sampler import SamplerFactory  # most commands take no sample

        return SamplerFactory(self.visibility, self.histories)

    @contextmanager
    def sampler(self, run: Run, viewer: int) -> Iterator[Sampler]:
        """Lends the viewer's sampler for this game. No other thread gets it meanwhile."""
        with self.histories.of(viewer, run.log) as tracker:
            if tracker not in self._samplers:
                self._samplers[tracker] = self._sampler_factory.sampler(proxy(tracker))
            yield self._samplers[tracker]

    def sample(self, run: Run, seat: int, seed: int) -> Run:
        """A real game with the seat's history. Raises RulesError if none is found."""
        stream = RandomStream(seed)
        with self.sampler(run, seat) as sampler:
            found = sampler.real_sample(stream)
            is_from_the_start = not sampler.tracker.beginning
        if found is None:
            span = self.machine.program.rules.play.span if run.over else run.yield_point.span
            hint = "Too few of the hidden draws lead here. `show` what the seats could work out, or make it public."
            raise refuse("no-sample", span, "no game was found that fits what the seat has seen", hint)
        memory, answers = found
        memory[ir.RANDOM] = stream.seed()
        memory[ir.MANUAL] = int(run.memory[ir.MANUAL])
        origin = Resumed(memory, past=answers) if is_from_the_start else Resumed(memory, seat, self._known(run, seat))
        return self.machine.start(origin)

    def determinizations(
        self, run: Run, viewer: int, stream: RandomStream, count: int, changes: int
    ) -> Determinizations:
        """Several samples for a search. They are quicker to find than those of `sample`, and more correlated.

        `changes` is the number of Markov chain steps for all of them together.
        """
        if self.has_secrets or self.taint.guarded_questions:
            with self.sampler(run, viewer) as sampler:
                found = sampler.samples(stream, count, changes)
            memories = [sample.memory for sample in found]
            steps = [sample.answers for sample in found]
            are_real = len(found) == count and None not in steps
        else:
            memories = [run.values()[:]]
            are_real = True
            steps = []
        for memory in memories:
            memory[ir.RANDOM] = stream.seed()
            memory[ir.MANUAL] = 0
        return Determinizations(memories, are_real, steps)

    def history(self, run: Run, seat: int) -> str:
        if run.over:
            now = f"over: scores {run.result.scores}, ranks {run.result.ranks}"
        else:
            turn = self.visibility.turn(run.memory, seat)
            who = {ir.CHANCE: "a draw", WAITING: "the others, at once"}.get(turn, f"p{turn + 1}")
            now = " ".join([f"next: {who}", *self.visibility.phase(run.memory)])
        return "\n".join([f"seat: p{seat + 1}", *self._known(run, seat), now])

    def _known(self, run: Run, seat: int) -> tuple[str, ...]:
        with self.histories.of(seat, run.log) as tracker:
            return tuple(tracker.known())
