"""Who is compared with whom: seats or sides, and the places in the turn order that mean something."""

from collections import Counter
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from ..._api import Game, machine_of, rules_of
from ..._base.diagnostics import RulesError
from ..._base.rng import RandomStream, derive
from ..._base.wording import listed
from ..._machine.batch import win_unit
from ..._program.values import describe
from ..running.sums import Sums
from ..statistics import Moments

_DEALS, _MOST_CHANGED, _MOST_MOVES = 24, 2, 600


class Side(NamedTuple):
    """`wins` are in `win_unit`s. A side has `seats` only if they are the same in every game."""

    name: str
    seats: list[int]
    wins: Moments


def sides(game: Game, sums: Sums) -> list[Side]:
    """The teams; or else the seats that always win together. Empty if each seat plays for itself."""
    found = _teams(game, sums) if rules_of(game).outcome.team else _winning_together(game, sums)
    return [] if all(len(side.seats) == 1 for side in found) else found


def may_have_sides(game: Game) -> bool:
    """False if the rules have no teams, or random games show that no two seats always win together."""
    machine, outcome = machine_of(game), rules_of(game).outcome
    if outcome.team or not outcome.wins:
        return bool(outcome.team)
    wins: list[list[float]] = []
    for seed in range(_DEALS):
        with suppress(RulesError):
            run, stream = machine.start((seed, False)), RandomStream(seed)
            while run.player is not None:
                run.answer(stream.pick(run.legal_numbers()))
            wins.append(run.result.wins)
        by_seat = {tuple(bool(shares[seat]) for shares in wins) for seat in range(game.players)}
        if len(by_seat) == game.players:
            return False
    return True


def _named(seats: list[int]) -> str:
    return listed(f"p{seat + 1}" for seat in seats)


def _teams(game: Game, sums: Sums) -> list[Side]:
    found, term = [], rules_of(game).outcome.team
    assert term
    for team in sorted(int(who) for what, who in sums.moments if what == "team wins"):
        games, total, squares = sums.moments["team seats", team]
        is_fixed = games == sums.games and games * squares == total * total
        seats = [seat for seat in range(game.players) if is_fixed and total // games >> seat & 1]
        found.append(
            Side(
                _named(seats) if seats else f"team {describe(term.type, team)}", seats, sums.moments["team wins", team]
            )
        )
    return sorted(found, key=lambda side: side.seats)


def _winning_together(game: Game, sums: Sums) -> list[Side]:
    endings = {int(who): moments.games for (what, who), moments in sums.moments.items() if what == "winners"}
    groups: dict[object, list[int]] = {}
    for seat in range(game.players):
        pattern = tuple(winners for winners in endings if winners >> seat & 1)
        groups.setdefault(pattern or seat, []).append(seat)
    # Where nobody else has won yet, those who never did may well be the other side.
    if len(endings) == 1 and (losers := [key for key in groups if isinstance(key, int)]):
        groups[()] = [seat for key in losers for seat in groups.pop(key)]
    unit, found = win_unit(game.players), []
    for seats in groups.values() if endings else ():
        shares = Counter[int]()
        for winners, games in endings.items():
            if winners >> seats[0] & 1:
                shares[unit // sum(winners >> other[0] & 1 for other in groups.values())] += games
        total, squares = (sum(share**power * games for share, games in shares.items()) for power in (1, 2))
        found.append(Side(_named(seats), seats, Moments(sums.games, total, squares)))
    return found


@lru_cache(maxsize=16)
def places_in_turn_order(game: Game) -> int:
    """How many of the first places the rules or chance give out. The rest follow from what the players choose.

    To move first is then no cause of winning, but a sign of how one has played. Each deal is played twice to tell.
    """
    changed = [0] * game.players
    for deal in range(_DEALS):
        one, other = (_order(game, deal, RandomStream(derive(deal, at))) for at in (0, 1))
        for place in range(game.players):
            changed[place] += one[: place + 1] != other[: place + 1]
    return sum(count <= _MOST_CHANGED for count in changed)


def _order(game: Game, seed: int, stream: RandomStream) -> list[int]:
    order: dict[int, None] = {}
    with suppress(RulesError):
        run = machine_of(game).start((seed, False))
        for _ in range(_MOST_MOVES):
            if run.player is None or len(order) == game.players:
                break
            if not run.yield_point.secret:
                order[run.player] = None
            run.answer(stream.pick(run.legal_numbers()))
    return [*order, *(seat for seat in range(game.players) if seat not in order)]
