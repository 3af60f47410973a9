"""Loops that make something from nothing: a few moves that one seat can repeat without end, each time with a gain."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from ..._agents.action_groups import written_name
from ..._api import Game, State, machine_of, rules_of
from ..._base.diagnostics import RulesError
from ..._machine.run import Run
from .examples import Example, example_of

REPEATS = 200
_LONGEST_LOOP = 4
_TRIES_FOR_A_LOOP = 3
_REPEATS_SHOWN = 3
_MOST_STEPS_READ = 3_000


class Loop(NamedTuple):
    """`items` are those that add its moves. `gains` has what one turn of it adds to the seat's own state, by name."""

    moves: list[str]
    items: list[str]
    gains: dict[str, int]
    example: Example


def find_loops(game: Game, games: Iterable[Sequence[int]]) -> list[Loop]:
    """In games given as the numbers of their moves and draws. It keeps one loop for each set of options."""
    tries, found = Counter[tuple[int, ...]](), dict[frozenset[str], Loop]()
    for steps in games:
        with suppress(RulesError):  # the matches report it
            for run, at, cycle in _cycles(game, steps[:_MOST_STEPS_READ]):
                if tries[cycle] < _TRIES_FOR_A_LOOP:
                    tries[cycle] += 1
                    if loop := _loop(game, run, steps[:at], cycle):
                        found.setdefault(frozenset(move.split()[0] for move in loop.moves), loop)
    return [loop for options, loop in found.items() if not any(other < options for other in found)]


def _cycles(game: Game, steps: Sequence[int]) -> Iterator[tuple[Run, int, tuple[int, ...]]]:
    """Wherever the seat to move could start its last few moves again."""
    run, own = machine_of(game).start((0, True), True), list[int]()
    for at, step in enumerate(steps, 1):
        seat = run.player
        run.answer(step)
        own = [*own[1 - _LONGEST_LOOP :], step] if seat is not None and run.player == seat else []
        legal = run.legal_numbers() if own else []
        for start in reversed(range(len(own))):
            if own[start] in legal:
                yield run, at, tuple(own[start:])


def _loop(game: Game, start: Run, steps: Sequence[int], cycle: tuple[int, ...]) -> Loop | None:
    seat, run, moves = start.player, start.copy(), [str(start.move(number)) for number in cycle]
    assert seat is not None
    try:
        for repeat in range(REPEATS):
            if repeat == REPEATS - 1:
                before, points = _holdings(game, run, seat), _points(game, run, seat)
            for number in cycle:
                if run.player != seat or number not in run.legal_numbers():
                    return None
                run.answer(number)
    except RulesError:
        return None
    after = _holdings(game, run, seat)
    changes = {name: change for name in before | after if (change := after[name] - before[name])}
    if not changes or min(changes.values()) < 0 or _points(game, run, seat) < points:
        return None
    options = {move.split()[0] for move in moves}
    holdings = [option.holding for option in rules_of(game).options if option.name in options]
    items = list(dict.fromkeys(written_name(*holding) for holding in holdings if holding))
    return Loop(moves, items, changes, example_of(game, 0, [*steps, *cycle * _REPEATS_SHOWN], len(steps)))


def _points(game: Game, run: Run, seat: int) -> int:
    """More is better. They tell a growing debt from a gain."""
    machine = machine_of(game)
    if score := machine.program.queries.score:
        with suppress(RulesError):  # some scores can be worked out only at the end
            return machine.ask(score, run.values(), seat) * (-1 if rules_of(game).outcome.lowest_wins else 1)
    return 0


def _holdings(game: Game, run: Run, seat: int) -> Counter[str]:
    """The seat's numbers, and the entries of its bags."""
    found = Counter[str]()
    for name, value in State(game, run.copy()).snapshot()["players"][seat].items():
        if isinstance(value, dict):
            found.update({entry: count for entry, count in value.items() if type(count) is int})
        elif type(value) is int:
            found[name] = value
    return found
