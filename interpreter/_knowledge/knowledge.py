"""What the seats of one game can know."""

from functools import cached_property

from .._base.chance import Stream
from .._machine.log import Resumed, answers_since
from .._machine.machine import Machine
from .._machine.run import Run
from .._program.secrets import Secrets
from .dealing import Dealer
from .sampling import Sampler
from .sight import Sight
from .witness import Witnesses, is_amid_an_answer


class Knowledge:
    """Each part is worked out when it is first needed."""

    def __init__(self, machine: Machine) -> None:
        self.machine = machine

    @cached_property
    def sight(self) -> Sight:
        return Sight(self.machine)

    @cached_property
    def secrets(self) -> Secrets:
        return Secrets(self.machine.program)

    @cached_property
    def dealer(self) -> Dealer:
        return Dealer(self.sight)

    @cached_property
    def witnesses(self) -> Witnesses:
        return Witnesses(self.sight, self.secrets)

    @cached_property
    def has_secrets(self) -> bool:
        return bool(self.sight.secret_fields) or self.secrets.outlive_a_stop

    def sampler(self, run: Run, seat: int) -> Sampler:
        if run.player != seat and is_amid_an_answer(self.machine.program, run.memory):
            run = self._before_the_answer(run)
        return Sampler(self.witnesses, self.dealer, run, seat)

    def _before_the_answer(self, run: Run) -> Run:
        """The other seats cannot tell that it has begun."""
        (_, origin), answers = answers_since(run.log, None)
        again = self.machine.start(origin)
        before = again.copy()
        for answer in answers:
            if not is_amid_an_answer(self.machine.program, again.memory):
                before = again.copy()
            again.answer(answer)
        return before

    def sample(self, run: Run, seat: int, seed: int) -> Run:
        memory = self.sampler(run, seat).sample(Stream(seed))
        return self.machine.start(Resumed(memory, seat, self._known(run, seat)))

    def history(self, run: Run, seat: int) -> str:
        if run.over:
            now = f"over: scores {run.result.scores}, ranks {run.result.ranks}"
        else:
            who = "a draw" if run.player is None else f"p{run.player + 1}"
            now = " ".join([f"next: {who}", *self.sight.phase(run.memory)])
        return "\n".join([f"seat: p{seat + 1}", *self._known(run, seat), now])

    def _known(self, run: Run, seat: int) -> tuple[str, ...]:
        with self.witnesses.of(seat, run.log) as witness:
            return tuple(witness.known())
