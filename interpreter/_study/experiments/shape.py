"""The shape of a game between good players, and how much of its result the deal decides."""

import threading
import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from ..._agents.specs import BotSpec
from ..._api import Game, machine_of, rules_of
from ..._base.diagnostics import RulesError
from ..._base.rng import derive
from ..._machine.batch import Tally, win_unit
from .. import statistics
from ..running.batch import BatchResult
from ..running.native_table import native_table
from ..running.sums import Key, Sums, moments_of
from ..statistics import Estimate, Moments
from .rounds import rounds_of

_MOST_ROUNDS_SHOWN = 100
Columns = dict[Key, list[int]]


@dataclass
class Length:
    rounds: int
    share: float


@dataclass
class RoundScore:
    """The mean of all the players after a round, and of those who went on to win."""

    round: int
    score: float
    winner: float


@dataclass
class WinnersAndOthers:
    """The mean of a term of the score, or of a measure, at the end. `others` is None if nobody lost."""

    name: str
    winners: float
    others: float | None


@dataclass
class Shape:
    """`leader_wins` is of the games that had one leader at half time."""

    games: int
    rounds: float
    rounds_range: list[int]
    lengths: list[Length]
    scores: list[RoundScore]
    games_with_a_leader: int
    leader_wins: Estimate
    score_terms: list[WinnersAndOthers]
    measures: list[WinnersAndOthers]


@dataclass
class Luck:
    share: Estimate


class Shapes(NamedTuple):
    """Each deal is played by one bot in every seat, and again by the next bot."""

    games: list[Game]
    bots: tuple[BotSpec, ...]
    seed: int
    size: int
    longest: int

    def play(self, games: range, native: bool) -> BatchResult:
        began, game, columns = time.perf_counter(), self.games[0], defaultdict[Key, list[int]](list)
        table, program = native_table(game, self.bots, threading.get_ident()), machine_of(game).program
        assert table
        tally, unit = Tally(program), win_unit(game.players)
        for index in games:
            seed, results = derive(self.seed, index), []
            with suppress(RulesError):  # the levels report it
                for turn in (1, 0):
                    seats = [self.bots[(index + turn) % len(self.bots)]] * game.players
                    if memory := table.play(seed, seats, tally, self.longest):
                        won = program.by_seat(memory, program.layout.wins)
                        results.append([unit * wins // max(1, sum(won)) for wins in won])
                if len(results) == 2:
                    _follow(game, seed, table.moves, columns)
                    for seat, (one, other) in enumerate(zip(*results, strict=True)):
                        columns["wins", seat] += one, other
                    columns["deal", "both"].append(sum(one * other for one, other in zip(*results, strict=True)))
        return BatchResult(games, [Sums(len(games), moments_of(columns))], [], time.perf_counter() - began)


def _follow(game: Game, seed: int, moves: Sequence[int], columns: Columns) -> None:
    rounds = rounds_of(game)
    machine, queries = rounds.machine, rounds.machine.program.queries
    run, by_round, at_half = machine.start((seed, False)), list[list[int]](), list[int]()

    def scores() -> list[int]:
        with suppress(RulesError):  # some scores can be worked out only at the end
            return machine.by_seat(queries.score, run.values()) if queries.score else []
        return []

    for at, move in enumerate(moves):
        while len(by_round) < rounds.now(run) - 1:
            by_round.append(scores())
        if at == len(moves) // 2:
            at_half = scores()
        run.answer(move)
    by_round.append(scores())
    won = machine.program.by_seat(run.values(), machine.program.layout.wins)
    columns["length", len(by_round)].append(1)
    for name in (*rounds.terms, *rounds.measures):
        for value, wins in zip(machine.by_seat(queries.measures[name], run.values()), won, strict=True):
            columns["winners" if wins else "others", name].append(value)
    for number, own in enumerate(by_round[:_MOST_ROUNDS_SHOWN], 1):
        columns["score", number] += own
        columns["winner's score", number] += [score for score, wins in zip(own, won, strict=False) if wins]
    teams = machine.by_seat(queries.team, run.values()) if queries.team else list(range(game.players))
    sign = -1 if rules_of(game).outcome.lowest_wins else 1
    totals = [sign * sum(score for score, own in zip(at_half, teams, strict=False) if own == team) for team in teams]
    leaders = [seat for seat in range(game.players) if totals[seat] == max(totals)]
    if len({teams[seat] for seat in leaders}) == 1 < len(set(teams)):
        columns["half", "won"].append(won[leaders[0]])


def shape_of(game: Game, sums: Sums) -> Shape | None:
    found = sums.moments
    lengths = sorted((int(who), moments.games) for (what, who), moments in found.items() if what == "length")
    if not lengths:
        return None
    each = [rounds for rounds, games in lengths for _ in range(games)]
    half, rounds = found.get(("half", "won"), Moments()), rounds_of(game)

    def mean(what: str, who: int | str) -> float:
        return statistics.mean(found.get((what, who), Moments())).value

    def at_the_end(measure: str, label: str, sign: int) -> WinnersAndOthers:
        others = sign * mean("others", measure) + 0.0 if ("others", measure) in found else None
        return WinnersAndOthers(label, sign * mean("winners", measure) + 0.0, others)

    return Shape(
        games=len(each),
        rounds=sum(each) / len(each),
        rounds_range=[each[len(each) // 20], each[len(each) * 19 // 20]],
        lengths=[Length(count, games / len(each)) for count, games in lengths],
        scores=[
            RoundScore(number, mean("score", number), mean("winner's score", number))
            for number in range(1, each[len(each) * 9 // 10] + 1)
            if found.get(("winner's score", number), Moments()).games
        ],
        games_with_a_leader=half.games,
        leader_wins=statistics.wilson_interval(half.total, half.games),
        score_terms=[at_the_end(name, term.label, term.sign) for name, term in rounds.terms.items()],
        measures=[at_the_end(name, name, 1) for name in rounds.measures],
    )


def share_of_the_deal(game: Game, sums: Sums) -> Luck | None:
    """Of the variance of who wins, apart from what the seats decide: the correlation of two games of one deal."""
    wins = [sums.moments.get(("wins", seat), Moments()) for seat in range(game.players)]
    both = statistics.mean(sums.moments.get(("deal", "both"), Moments()))
    if both.low is None or both.high is None or not any(stop.drawn for stop in machine_of(game).program.yield_points):
        return None
    by_seat = sum((one.total / one.games) ** 2 for one in wins)
    if (spread := sum(one.squares / one.games for one in wins) - by_seat) < 1e-9:
        return None
    value, low, high = (max(0.0, min((end - by_seat) / spread, 1.0)) for end in (both.value, both.low, both.high))
    return Luck(Estimate(value, low, high))
