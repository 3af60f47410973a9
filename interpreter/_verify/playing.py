"""Finds mistakes by playing a few random games."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any

from .._base.chance import Stream, derive
from .._base.diagnostics import Diagnostic, RulesError, refuse
from .._base.wording import listed
from .._engine.batch import any_of, numbers_in
from .._ir import code as ir
from .._play.game import Game
from .._play.state import State
from .._play.witness import Moved, Shown

_SAMPLES_A_LOOK, _PATIENCE = 3, 2_000
_GAMES_FOR_A_RARE_LOSS = 50


def mistakes_in_play(game: Game, seeds: range, command: Callable[[str, int], str]) -> list[Diagnostic]:
    """The first mistake met. `command` gives the command line, for a subcommand and a seed, that repeats it."""
    offers_read = cache(lambda stop: game._secrets.offers_read(stop))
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
    """Two copies meet only in some games, so this plays more of them than the other checks do."""
    try:
        for other in range(seed, seed + _GAMES_FOR_A_RARE_LOSS * games):
            game.start(other).playouts(1, other)
    except RulesError as error:
        return [found for found in error.diagnostics if found.code == "lost-copies"]
    return []


def _play(game: Game, seed: int, offers_read: Callable[[int], str | None]) -> None:
    """The game that `charon run` plays with this seed. Each choice is looked at the 1st, 2nd, 4th... time it comes."""
    state, streams = game.start(seed), [derive(seed, seat) for seat in range(game.players)]
    looks: Counter[int] = Counter()
    while True:
        game._check_invariants(state._values())
        if state.player is None:
            return
        looks[stop := state._memory[ir.STOP]] += 1
        if looks[stop].bit_count() == 1 and (secrets := offers_read(stop)):
            _refuse_peeking(state, state.player, secrets == "locals", Stream(seed + looks[stop]))
        state._answer(any_of(state._offered(), streams, state.player))


def _refuse_peeking(state: State, seat: int, in_locals: bool, stream: Stream) -> None:
    """Legal moves that change with what the seat cannot see would tell it something."""
    if not (in_locals or _offers_read_the_unseen(state, seat)):
        return
    game, legal = state.game, set(numbers_in(state._offered()))
    blank, supplies = game._dealer.forgotten(state._values(), seat)
    for _ in range(_SAMPLES_A_LOOK):
        try:
            if in_locals:
                memory = state.observe(seat)._sampler().sample(stream, same_moves=False, patience=_PATIENCE)
            else:
                memory = game._dealer.filled(blank, game._dealer.deal(supplies, stream))
            other = set(numbers_in(game._python.offers(memory)))
        except RulesError as error:
            if error.diagnostics[0].code != "no-legal-move":  # there is no sample, and so no evidence
                return
            other = set()
        if other != legal and not _was_shown_something(state, seat):
            moves = [f"`{game._moves.move(number)}`" for number in sorted(other ^ legal)]
            message = (
                f"p{seat + 1}'s legal moves depend on what p{seat + 1} cannot see: "
                f"whether {listed(moves, 'or', 3)} is legal changes with it"
            )
            hint = "Use only what the player sees, or let them see it first, with `show` or `seen_by`."
            raise refuse("peeking", state._stop.span, message, hint)


class _Watched(list[int]):
    """A memory that notes which of its cells are read."""

    read: set[int]

    def __getitem__(self, at: Any) -> Any:
        self.read.update(range(*at.indices(len(self))) if isinstance(at, slice) else (at,))
        return super().__getitem__(at)


def _offers_read_the_unseen(state: State, seat: int) -> bool:
    """Most read only the seat's own secrets, and then no sample could have other moves."""
    sight, memory = state.game._sight, state._values()
    watched = _Watched(memory)
    watched.read = set()
    state.game._python.offers(watched)
    return any(
        not sight.sees(memory, seat, *place) and not watched.read.isdisjoint(sight.program.layout.cells(*place))
        for place in sight.places(sight.secret_fields)
    )


def _was_shown_something(state: State, seat: int) -> bool:
    """Since another seat last moved. A sample forgets what was shown, so it would be no evidence."""
    for event in reversed(state.game._witness(seat, state._log).events):
        if isinstance(event, Shown) or isinstance(event, Moved) and event.seat != seat:
            return isinstance(event, Shown)
    return False
