"""What the seats of one game can know."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary, proxy

from .._base.chance import Stream
from .._base.diagnostics import refuse
from .._machine.log import Resumed
from .._machine.machine import Machine
from .._machine.run import Run
from .._program import code as ir
from .._program.secrets import Secrets
from .sight import WAITING, Sight
from .witness import Witness, Witnesses

if TYPE_CHECKING:
    from .samples.sampler import Replayer, Sampler


class Worlds(NamedTuple):
    """Memories to look ahead in, which make their own draws. Unless `are_real`, some are the nearest, or missing."""

    memories: list[list[int]]
    are_real: bool


class Knowledge:
    """Each part is worked out when it is first needed."""

    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self._samplers: WeakKeyDictionary[Witness, Sampler] = WeakKeyDictionary()

    @cached_property
    def sight(self) -> Sight:
        return Sight(self.machine)

    @cached_property
    def secrets(self) -> Secrets:
        return Secrets(self.machine.program)

    @cached_property
    def witnesses(self) -> Witnesses:
        return Witnesses(self.sight, self.secrets)

    @cached_property
    def has_secrets(self) -> bool:
        is_ever_apart = any(stop.apart for stop in self.machine.program.stops)
        return bool(self.sight.secret_fields) or is_ever_apart or self.secrets.outlive_a_stop

    @cached_property
    def _replayer(self) -> Replayer:
        from .samples.sampler import Replayer  # most commands take no sample

        return Replayer(self.sight, self.witnesses)

    @contextmanager
    def sampler(self, run: Run, viewer: int) -> Iterator[Sampler]:
        """Meanwhile nobody else has it."""
        with self.witnesses.of(viewer, run.log) as witness:
            if witness not in self._samplers:
                self._samplers[witness] = self._replayer.sampler(proxy(witness))
            yield self._samplers[witness]

    def sample(self, run: Run, seat: int, seed: int) -> tuple[Run, bool]:
        """And whether it is a real game, and not only the nearest."""
        stream = Stream(seed)
        with self.sampler(run, seat) as sampler:
            found, is_from_the_start = sampler.samples(stream), not sampler.witness.beginning
        if not found:
            span = self.machine.program.rules.play.span if run.over else run.stop.span
            hint = "Too few of the hidden draws lead here. `show` what the seats could work out, or make it public."
            raise refuse("no-sample", span, "no game was found that fits what the seat has seen", hint)
        memory, answers = found[0]
        memory[ir.RANDOM], memory[ir.MANUAL] = stream.seed(), int(run.memory[ir.MANUAL])
        has_a_past = is_from_the_start and answers is not None
        origin = Resumed(memory, past=answers) if has_a_past else Resumed(memory, seat, self._known(run, seat))
        return self.machine.start(origin), answers is not None

    def worlds(self, run: Run, viewer: int, stream: Stream, count: int, changes: int) -> Worlds:
        """For a search: several samples, that are quicker to find than `sample`'s and more alike.

        `changes` are the tries at changing one into the next, for all of them together.
        """
        if self.has_secrets or self.secrets.guarded_questions:
            with self.sampler(run, viewer) as sampler:
                found = sampler.samples(stream, count, changes)
            memories = [sample.memory for sample in found]
            are_real = len(found) == count and all(sample.answers is not None for sample in found)
        else:
            memories, are_real = [run.values()[:]], True
        for memory in memories:
            memory[ir.RANDOM], memory[ir.MANUAL] = stream.seed(), 0
        return Worlds(memories, are_real)

    def history(self, run: Run, seat: int) -> str:
        if run.over:
            now = f"over: scores {run.result.scores}, ranks {run.result.ranks}"
        else:
            turn = self.sight.turn(run.memory, seat)
            who = {ir.CHANCE: "a draw", WAITING: "the others, at once"}.get(turn, f"p{turn + 1}")
            now = " ".join([f"next: {who}", *self.sight.phase(run.memory)])
        return "\n".join([f"seat: p{seat + 1}", *self._known(run, seat), now])

    def _known(self, run: Run, seat: int) -> tuple[str, ...]:
        with self.witnesses.of(seat, run.log) as witness:
            return tuple(witness.known())
