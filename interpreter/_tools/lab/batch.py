"""Plays a range of a study's games. Game i depends on the study's seed and on i alone."""

import pickle
import time
from collections import defaultdict
from functools import lru_cache
from typing import Any, NamedTuple

from ..._api import (
    Game,
    Observation,
    State,
    machine_of,
    rules_of,
    was_only_near,
)
from ..._base.chance import derive
from ..._base.diagnostics import RulesError
from ..._bots.bot import policy_of
from ..._bots.own import Entrant
from ..._machine.batch import Tally, win_unit
from ..._program import code as ir
from .sums import Failure, Key, Sums, UsageCounter, moments_of

MOST_GAMES_A_BATCH = 1_000


class Study(NamedTuple):
    """`games` are the variants to compare, all for the same player count; `seats` are the bots of game 0."""

    games: list[Game]
    seats: list[Entrant]
    seed: int
    size: int
    keeps_rows: bool = False

    def seating(self, index: int) -> list[Entrant]:
        """The bots move round one seat a game."""
        shift = index % len(self.seats)
        return self.seats[shift:] + self.seats[:shift]


class Batch(NamedTuple):
    games: range
    sums: list[Sums]
    rows: list[list[Any]]
    seconds: float


@lru_cache(maxsize=2)
def unpacked(packed: bytes) -> Study:
    """A worker checks and compiles the rules once, however many batches it plays."""
    study: Study = pickle.loads(packed)
    return study


def play_packed(packed: bytes, first: int, end: int, native: bool) -> Batch:
    return play_batch(unpacked(packed), range(first, end), native)


def play_batch(study: Study, games: range, native: bool) -> Batch:
    began = time.perf_counter()
    tables = [_Table(game, native) for game in study.games]
    rows = []
    for index in games:
        seed, seats, first = derive(study.seed, index), study.seating(index), None
        for variant, table in enumerate(tables):
            try:
                values = table.play(seed, seats)
            except RulesError as error:
                table.fail(Failure(index, variant, seed, tuple(seat.name for seat in seats), error.diagnostics[0]))
                values = {}
            first = values if first is None else first
            table.count(values, first if variant else {})
            if study.keeps_rows:
                rows.append([variant, index, seed, [seat.name for seat in seats], values and table.row(values)])
    return Batch(games, [table.finished() for table in tables], rows, time.perf_counter() - began)


class _Table:
    def __init__(self, game: Game, native: bool) -> None:
        self.game = game
        self.machine = machine_of(game)
        self.native = self.machine.goes_native(float("inf") if native else 0)
        self.tally = Tally(self.machine.program)
        self.unit = win_unit(game.players)
        self.usage = UsageCounter(len(self.tally.names), self.unit)
        self.sums = Sums()
        self.columns: dict[Key, list[int]] = defaultdict(list)
        self.paired: dict[Key, list[int]] = defaultdict(list)
        self.ranks: list[int] = []

    def play(self, seed: int, seats: list[Entrant]) -> dict[Key, int]:
        game, tally = self.game, self.tally
        tally.clear()
        run = self.machine.start((seed, False), self.native)
        if all(seat.is_policy for seat in seats):
            run.play_out(seed, [policy_of(game, seat.name) for seat in seats], tally)
        else:
            bots = [entrant.make(derive(seed, seat)) for seat, entrant in enumerate(seats)]
            while (seat := run.player) is not None:
                number = run.number_of(bots[seat].choose(seen := Observation(State(game, run.copy()), seat)))
                self.sums.bot_moves += 1
                self.sums.only_near += was_only_near(seen)
                tally.decision(run.memory[ir.STOP], seat, run.legal_numbers(), number)
                run.answer(number)
        return self.values(run.values() if self.machine.program.queries.measures else run.memory, seats)

    def values(self, memory: Any, seats: list[Entrant]) -> dict[Key, int]:
        """Wins are in units that can be shared exactly. A `lead` is a win less the mean win, times the players."""
        program, players, layout = self.machine.program, self.game.players, self.machine.program.layout
        scores, self.ranks, won = (program.by_seat(memory, area) for area in (layout.scores, layout.ranks, layout.wins))
        values: dict[Key, int] = defaultdict(int)
        for name, measure in program.queries.measures.items():
            values["measure", name] = sum(self.machine.by_seat(measure, memory))
        winners, places = sum(won), list(self.tally.order)
        # Where most is decided at once, a seat may decide in the open only by some rare power, which is no turn.
        if not all(places[:players]) and any(stop.apart for stop in self.machine.program.stops):
            places = [1] * players
        order = sorted(range(players), key=lambda seat: places[seat] or players + 1)
        total, share = self.unit * bool(winners), self.unit // (winners or 1)
        for position, seat in enumerate(order):
            wins = won[seat] * share
            for group, who in (("seat", seat), ("order", position), ("bot", seats[seat].name)):
                values[f"{group} wins", who] += wins
                values[f"{group} score", who] += scores[seat]
                values[f"{group} lead", who] += wins * players - total
        best = sorted(range(players), key=self.ranks.__getitem__)
        values["game", "score"] = sum(scores)
        values["game", "margin"] = abs(scores[best[0]] - scores[best[min(1, players - 1)]])
        values["game", "ties"] = int(winners > 1)
        values["game", "won"] = int(winners > 0)
        values["game", "moves"] = memory[ir.MOVES]
        values["game", "reordered"] = int(order != sorted(order))
        self.usage.game(self.tally.flags, won)
        return values

    def count(self, values: dict[Key, int], first: dict[Key, int]) -> None:
        self.sums.games += bool(values)
        for key, value in values.items():
            self.columns[key].append(value)
            if key in first:
                self.paired[key].append(value - first[key])

    def fail(self, failure: Failure) -> None:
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
