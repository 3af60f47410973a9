"""Plays a range of a study's games. Game i depends on the study's seed and on i alone."""

import math
import threading
import time
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations
from typing import Any, NamedTuple

from ..._agents.bot import policy_of
from ..._agents.specs import BotSpec
from ..._api import Game, Observation, State, machine_of, rules_of, was_only_near
from ..._base.diagnostics import RulesError
from ..._base.rng import RandomStream, derive
from ..._machine.batch import Tally, any_of, most_valued, win_unit
from ..._program import code as ir
from .native_table import native_table
from .sums import FailedGame, Key, Sums, UsageCounter, moments_of

MOST_GAMES_A_BATCH = 1_000
_MOST_ORDERS = 720
_FIRST_GAMES_CHECKED, _ONE_GAME_CHECKED_IN = 30, 211
"""For invariants. The second is a prime, so that the checked games go through all seatings."""


class Study(NamedTuple):
    """`games` are the variants to compare, all for the same player count; `seats` are the bots of game 0.

    With more bots than seats it is a round robin. Learned bots give up a game that has more than `longest` moves.
    """

    games: list[Game]
    seats: list[BotSpec]
    seed: int
    size: int
    keeps_rows: bool = False
    longest: int | None = None

    @property
    def players(self) -> int:
        return self.games[0].players

    @property
    def is_round_robin(self) -> bool:
        return len(self.seats) > self.players

    def seating(self, index: int) -> list[BotSpec]:
        """The bots move round one seat a game. Then they take another order; in a round robin, the next group sits."""
        seats, (group, shift) = self.seats, divmod(index, self.players)
        if self.is_round_robin:
            groups, stream = _groups(len(seats), self.players), RandomStream(derive(self.seed, -1 - group))
            waiting = [seats[at] for at in groups[group % len(groups)]]
            seats = [stream.take(waiting) for _ in range(self.players)]
        else:
            orders = _circular_orders(self.players, has_teams=bool(rules_of(self.games[0]).outcome.team))
            seats = [seats[at] for at in orders[group % len(orders)]]
        return seats[shift:] + seats[:shift]

    def play(self, games: range, native: bool) -> "BatchResult":
        return play_batch(self, games, native)


@lru_cache(maxsize=2)
def _groups(bots: int, players: int) -> list[tuple[int, ...]]:
    """Shuffled, so that a part of the list is fair to all."""
    waiting, stream = list(combinations(range(bots), players)), RandomStream(0)
    return [stream.take(waiting) for _ in range(len(waiting))]


@lru_cache(maxsize=4)
def _circular_orders(players: int, has_teams: bool) -> list[tuple[int, ...]]:
    """Ways to sit round a table, so that each bot follows each other as often. Each is followed by its mirror image.

    With teams there are only those two, which keep partners together.
    """
    order, stream = tuple(range(players)), RandomStream(0)
    wanted = min(math.factorial(players - 1), 2 if has_teams else _MOST_ORDERS)
    orders: dict[tuple[int, ...], None] = {}
    while len(orders) < wanted:
        orders[order] = orders[(0, *order[:0:-1])] = None
        waiting = list(range(1, players))
        order = (0, *(stream.take(waiting) for _ in range(players - 1)))
    return list(orders)


class BatchResult(NamedTuple):
    games: range
    sums: list[Sums]
    rows: list[list[Any]]
    seconds: float
    broken_invariant: FailedGame | None = None
    """Only some games are checked for that, so after one the figures of all are in doubt."""


def play_batch(study: Study, games: range, native: bool) -> BatchResult:
    """A game counts only if it comes to its end in every variant, so that all the figures cover the same games."""
    began = time.perf_counter()
    tables = [_Table(game, study, native) for game in study.games]
    rows = []
    for index in games:
        seed, seats, results = derive(study.seed, index), study.seating(index), []
        for variant, table in enumerate(tables):
            try:
                values = table.play(seed, seats)
                if values and (index < _FIRST_GAMES_CHECKED or index % _ONE_GAME_CHECKED_IN == 0):
                    table.check_invariants(seed, seats)
            except RulesError as error:
                failure = FailedGame(index, variant, seed, tuple(seat.name for seat in seats), error.diagnostics[0])
                if failure.mistake.code == "invariant":
                    return BatchResult(games, [], [], time.perf_counter() - began, failure)
                table.fail(failure)
                values = {}
            results.append(values)
            if study.keeps_rows:
                rows.append([variant, index, seed, [seat.name for seat in seats], values and table.row(values)])
        for variant, table in enumerate(tables if all(results) else ()):
            table.count(results[variant], results[0] if variant else {})
    return BatchResult(games, [table.finished() for table in tables], rows, time.perf_counter() - began)


class _Table:
    def __init__(self, game: Game, study: Study, native: bool) -> None:
        self.game, self.longest = game, study.longest
        self.machine = machine_of(game)
        self.native = self.machine.goes_native(float("inf") if native else 0)
        bots = tuple(dict.fromkeys(study.seats))
        self.quick = native_table(game, bots, threading.get_ident()) if self.native else None
        self.tally = Tally(self.machine.program)
        self.unit = win_unit(game.players)
        self.usage = UsageCounter(len(self.tally.names), self.unit)
        self.sums = Sums()
        self.columns: dict[Key, list[int]] = defaultdict(list)
        self.paired: dict[Key, list[int]] = defaultdict(list)
        self.ranks: list[int] = []
        self.won: list[int] = []
        self.moves: Sequence[int] | None = None
        """Those of the last game, unless strategies and random bots played it, which keep none."""

    def play(self, seed: int, seats: list[BotSpec]) -> dict[Key, int]:
        """Gives nothing for a game that was given up."""
        game, tally, queries = self.game, self.tally, self.machine.program.queries
        if self.quick and not all(seat.is_policy for seat in seats):
            memory = self.quick.play(seed, seats, tally, self.longest)
            self.sums.given_up += not memory
            self.moves = self.quick.moves
            return self.values(memory, seats) if memory else {}
        tally.clear()
        run = self.machine.start((seed, False), self.native)
        if all(seat.is_policy for seat in seats):
            run.play_out(seed, [policy_of(game, seat.name) for seat in seats], tally)
            self.moves = None
        else:
            self.moves = made = list[int]()
            bots = [entrant.make(derive(seed, seat)) for seat, entrant in enumerate(seats)]
            while (seat := run.player) is not None:
                number = run.number_of(bots[seat].choose(seen := Observation(State(game, run.copy()), seat)))
                self.sums.bot_moves += 1
                self.sums.only_near += was_only_near(seen)
                tally.decision(run.memory[ir.YIELD_POINT], seat, run.legal_numbers(), number)
                run.answer(number)
                made.append(number)
        return self.values(run.values() if queries.measures or queries.team else run.memory, seats)

    def check_invariants(self, seed: int, seats: list[BotSpec]) -> None:
        """Plays the last game again, move by move. Raises RulesError at the first invariant that it breaks."""
        if not self.machine.program.queries.invariants:
            return
        run = self.machine.start((seed, False), self.native)
        streams = [derive(seed, seat) for seat in range(len(seats))]
        made = iter(self.moves or ())
        self.machine.check_invariants(run.values())
        while (seat := run.player) is not None:
            if self.moves is not None:
                run.answer(next(made))
            elif strategy := policy_of(self.game, seats[seat].name):
                run.answer(most_valued(run.move_masks(), run.valuer(strategy), streams, seat))
            else:
                run.answer(any_of(run.move_masks(), streams, seat))
            self.machine.check_invariants(run.values())

    def values(self, memory: Any, seats: list[BotSpec]) -> dict[Key, int]:
        """Wins are in units that can be shared exactly. A `lead` is a win less the mean win, times the players."""
        program, players, layout = self.machine.program, self.game.players, self.machine.program.layout
        scores, self.ranks, won = (program.by_seat(memory, area) for area in (layout.scores, layout.ranks, layout.wins))
        values: dict[Key, int] = defaultdict(int)
        for name, measure in program.queries.measures.items():
            values["measure", name] = sum(self.machine.by_seat(measure, memory))
        winners, places, self.won = sum(won), list(self.tally.order), won
        # Where most is decided at once, a seat may decide in the open only by some rare power, which is no turn.
        if not all(places[:players]) and any(stop.apart for stop in self.machine.program.yield_points):
            places = [1] * players
        order = sorted(range(players), key=lambda seat: places[seat] or players + 1)
        total, share = self.unit * bool(winners), self.unit // (winners or 1)
        for position, seat in enumerate(order):
            wins = won[seat] * share
            for group, who in (("seat", seat), ("order", position), ("bot", seats[seat].name)):
                values[f"{group} wins", who] += wins
                values[f"{group} score", who] += scores[seat]
                values[f"{group} lead", who] += wins * players - total
        values["game", "score"] = sum(scores)
        values["game", "won"] = int(winners > 0)
        values["game", "moves"] = memory[ir.MOVES]
        values["game", "reordered"] = int(order != sorted(order))
        if program.queries.team:
            return values | self.between_teams(self.machine.by_seat(program.queries.team, memory), scores)
        best = sorted(range(players), key=self.ranks.__getitem__)
        values["game", "margin"] = abs(scores[best[0]] - scores[best[min(1, players - 1)]])
        values["game", "ties"] = int(winners > 1)
        if program.rules.outcome.wins:
            values["winners", sum(wins << seat for seat, wins in enumerate(won))] = 1
        return values

    def between_teams(self, teams: list[int], scores: list[int]) -> dict[Key, int]:
        seats = {team: [seat for seat, own in enumerate(teams) if own == team] for team in teams}
        ranked = sorted(seats.values(), key=lambda team: min(self.ranks[seat] for seat in team))
        best, second = (sum(scores[seat] for seat in ranked[min(at, len(ranked) - 1)]) for at in (0, 1))
        winners = [team for team in seats if any(self.won[seat] for seat in seats[team])]
        values: dict[Key, int] = {("game", "margin"): abs(best - second), ("game", "ties"): int(len(winners) > 1)}
        for team, members in seats.items():
            values["team wins", team] = self.unit // len(winners) if team in winners else 0
            values["team seats", team] = sum(1 << seat for seat in members)
        return values

    def count(self, values: dict[Key, int], first: dict[Key, int]) -> None:
        self.sums.games += 1
        self.usage.game(self.tally.flags, self.won)
        for key, value in values.items():
            self.columns[key].append(value)
            if key in first:
                self.paired[key].append(value - first[key])

    def fail(self, failure: FailedGame) -> None:
        self.sums.add(Sums(failed=1, failures=[failure]))

    def row(self, values: dict[Key, int]) -> dict[str, Any]:
        row: dict[str, Any] = {"moves": values["game", "moves"]}
        for seat in range(self.game.players):
            parts = {
                "score": values["seat score", seat],
                "rank": self.ranks[seat],
                "win": values["seat wins", seat] / self.unit,
            }
            row |= {
                f"p{seat + 1}_{name}": value
                for name, value in (parts | {"order": self.tally.order[seat] or ""}).items()
            }
        return row | {
            f"mean_{name}": values["measure", name] / self.game.players for name in rules_of(self.game).measures
        }

    def finished(self) -> Sums:
        self.sums.moments, self.sums.paired, self.sums.usage = (
            moments_of(self.columns),
            moments_of(self.paired),
            self.usage.usage(),
        )
        return self.sums
