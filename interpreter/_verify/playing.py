"""Finds mistakes by playing a few random games."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from .._base.chance import Stream, derive
from .._base.diagnostics import Diagnostic, RulesError, refuse
from .._base.wording import listed
from .._engine.batch import any_of, numbers_in
from .._ir import code as ir
from .._play.game import Game
from .._play.state import State
from .._play.witness import Moved, Shown

_LOOKS_AT_A_CHOICE, _SAMPLES_A_LOOK, _PATIENCE = 4, 2, 2_000


def mistakes_in_play(game: Game, seeds: range, command: Callable[[str, int], str]) -> list[Diagnostic]:
    """The first mistake met. `command` gives the command line, for a subcommand and a seed, that repeats it."""
    for seed in seeds:
        try:
            _play(game, seed)
        except RulesError as error:
            return [
                replace(found, hint=f"{found.hint}\nTo repeat it: {command('check' if found.code == 'peeking' else 'run', seed)}")
                for found in error.diagnostics
            ]
    return []


def _play(game: Game, seed: int) -> None:
    """The same game as `charon run` plays with this seed."""
    state, streams = game.start(seed), [derive(seed, seat) for seat in range(game.players)]
    looks: Counter[int] = Counter()
    while True:
        game._check_invariants(state._values())
        if state.player is None:
            return
        looks[stop := state._memory[ir.STOP]] += 1
        if game._at_stop[stop].offers_read_secrets and (looks[stop] <= _LOOKS_AT_A_CHOICE or looks[stop].bit_count() == 1):
            _refuse_peeking(state, state.player, Stream(seed + looks[stop]))
        state._answer(any_of(state._offered(), streams, state.player))


def _refuse_peeking(state: State, seat: int, stream: Stream) -> None:
    """Legal moves that change with what the seat cannot see would tell it something."""
    game, legal = state.game, set(numbers_in(state._offered()))
    for _ in range(_SAMPLES_A_LOOK):
        try:
            other = set(numbers_in(game._python.offers(state.observe(seat)._sampler().sample(stream, same_moves=False, patience=_PATIENCE))))
        except RulesError:  # no sample, and so no evidence
            return
        if other != legal and not _was_shown_something(state, seat):
            moves = [f"`{game._moves.move(number)}`" for number in sorted(other ^ legal)]
            message = (
                f"p{seat + 1}'s legal moves depend on what p{seat + 1} cannot see: "
                f"whether {listed(moves, 'or', 3)} is legal changes with it"
            )
            hint = "Use only what the player sees, or let them see it first, with `show` or `seen_by`."
            raise refuse("peeking", game._program.stops[state._memory[ir.STOP]].span, message, hint)


def _was_shown_something(state: State, seat: int) -> bool:
    """Since another seat last moved. A sample forgets what was shown, so it would be no evidence."""
    for event in reversed(state.game._witness(seat, state._log).events):
        if isinstance(event, Shown) or isinstance(event, Moved) and event.seat != seat:
            return isinstance(event, Shown)
    return False
