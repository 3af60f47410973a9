"""Finds mistakes by playing a few random games."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any

from ..._api import (
    Game,
    knowledge_of,
    machine_of,
)
from ..._base.chance import MASK, Stream, derive
from ..._base.diagnostics import Diagnostic, RulesError, refuse
from ..._base.wording import listed
from ..._knowledge.knowledge import Knowledge
from ..._knowledge.sight import Sight
from ..._knowledge.witness import Moved, Shown
from ..._machine.batch import any_of, numbers_in
from ..._machine.run import Run
from ..._program import code as ir

_SAMPLES_A_LOOK, _PATIENCE = 3, 2_000
_GAMES_FOR_A_RARE_LOSS, _CELLS_FOR_A_RARE_LOSS = 50, 150_000


def mistakes_in_play(game: Game, seeds: range, command: Callable[[str, int], str]) -> list[Diagnostic]:
    """The first mistake met. `command` gives the command line, for a subcommand and a seed, that repeats it."""
    offers_read = cache(lambda stop: knowledge_of(game).secrets.offers_read(stop))
    for seed in seeds:
        try:
            _play(game, seed, offers_read)
        except RulesError as error:
            return [
                replace(
                    found,
                    hint=f"{found.hint}\nTo repeat it: {command('check' if found.code == 'peeking' else 'run', seed)}",
                )
                for found in error.diagnostics
            ]
    return []


def copies_lost_in_play(game: Game, seed: int, games: int) -> list[Diagnostic]:
    """Two copies meet only in some games, so it plays more of them than the other checks do, unless they are large."""
    more = max(1, min(_GAMES_FOR_A_RARE_LOSS, _CELLS_FOR_A_RARE_LOSS // machine_of(game).program.layout.size))
    try:
        for other in range(seed, seed + more * games):
            game.start(other).playouts(1, other)
    except RulesError as error:
        return [found for found in error.diagnostics if found.code == "lost-copies"]
    return []


def _play(game: Game, seed: int, offers_read: Callable[[int], str | None]) -> None:
    """The game that `charon run` plays with this seed. Each choice is looked at the 1st, 2nd, 4th... time it comes."""
    machine, streams = machine_of(game), [derive(seed, seat) for seat in range(game.players)]
    run, looks = machine.start((seed & MASK, False)), Counter[tuple[int, ...]]()
    while True:
        machine.check_invariants(run.values())
        if run.player is None:
            return
        looks[position := machine.program.position(run.memory)] += 1
        if looks[position].bit_count() == 1 and (secrets := offers_read(run.memory[ir.STOP])):
            _refuse_peeking(knowledge_of(game), run, run.player, secrets == "locals", Stream(seed + looks[position]))
        run.answer(any_of(run.offered(), streams, run.player))


def _refuse_peeking(knowledge: Knowledge, run: Run, seat: int, in_locals: bool, stream: Stream) -> None:
    """Legal moves that change with what the seat cannot see would tell it something."""
    if not (in_locals or _offers_read_the_unseen(knowledge.sight, run.values(), seat)):
        return
    dealer, legal = knowledge.dealer, set(run.legal_numbers())
    blank, supplies = dealer.forgotten(run.values(), seat)
    for _ in range(_SAMPLES_A_LOOK):
        try:
            if in_locals:
                memory = knowledge.sampler(run, seat).sample(stream, same_moves=False, patience=_PATIENCE)
            else:
                memory = dealer.filled(blank, dealer.deal(supplies, stream))
            other = set(numbers_in(knowledge.machine.python.offers(memory)))
        except RulesError as error:
            if error.diagnostics[0].code != "no-legal-move":  # there is no sample, and so no evidence
                return
            other = set()
        if other != legal and not _was_shown_something(knowledge, run, seat):
            moves = [f"`{run.table.move(number)}`" for number in sorted(other ^ legal)]
            message = (
                f"p{seat + 1}'s legal moves depend on what p{seat + 1} cannot see: "
                f"whether {listed(moves, 'or', 3)} is legal changes with it"
            )
            hint = "Use only what the player sees, or let them see it first, with `show` or `seen_by`."
            raise refuse("peeking", run.stop.span, message, hint)


class _Watched(list[int]):
    """A memory that notes which of its cells are read."""

    read: set[int]

    def __getitem__(self, at: Any) -> Any:
        self.read.update(range(*at.indices(len(self))) if isinstance(at, slice) else (at,))
        return super().__getitem__(at)


def _offers_read_the_unseen(sight: Sight, memory: list[int], seat: int) -> bool:
    """Most read only the seat's own secrets, and then no sample could have other moves."""
    watched = _Watched(memory)
    watched.read = set()
    sight.machine.python.offers(watched)
    return any(
        not sight.sees(memory, seat, *place) and not watched.read.isdisjoint(sight.program.layout.cells(*place))
        for place in sight.places(sight.secret_fields)
    )


def _was_shown_something(knowledge: Knowledge, run: Run, seat: int) -> bool:
    """Since another seat last moved. A sample forgets what was shown, so it would be no evidence."""
    with knowledge.witnesses.of(seat, run.log) as witness:
        for event in reversed(witness.events):
            if isinstance(event, Shown) or isinstance(event, Moved) and event.seat != seat:
                return isinstance(event, Shown)
    return False
