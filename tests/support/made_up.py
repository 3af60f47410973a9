"""Made-up measurements whose truth is known, for the findings of `balance`."""

import random

from charon._study.experiments.evidence import Evidence
from charon._study.experiments.levels import Level
from charon._study.experiments.population import Challenge
from charon._study.experiments.summary import FigureRow, WinRow
from charon._study.findings.balance import findings_in
from charon._study.statistics import wilson_interval


def level(shares, name="bot", games=2_000, ties=0.0, unfinished=0):
    seats = [WinRow(f"p{at}", wilson_interval(share * games, games)) for at, share in enumerate(shares, 1)]
    figures = [FigureRow("ties", "games with a shared win", True, wilson_interval(ties * games, games))]
    return Level(name, len(shares), games, seats, [], [], False, 0, figures, unfinished)


def challenge(name, share, even=0.5, games=2_000):
    return Challenge(name, wilson_interval(share * games, games), 0, games, even, 1 - share, games_learned=1_000)


def evidence_of(game, bots, longer=None):
    """Of bots that nothing beats, with these shares of the seats."""
    even = 1 / game.players
    return Evidence(
        game,
        longest=1_000,
        bots=[level(shares) for shares in bots],
        longer=level(longer or bots[0], "longer"),
        challenges=[challenge("random", even / 5, even)],
        former_best=challenge("before", even, even),
        rival=challenge("rival", even, even),
    )


def scattered(stream, players, scatter, games=2_000):
    """One bot's shares of a fair game. Each seat's true share lies about `scatter` from an even one."""
    noise = [stream.gauss(0, scatter * (players / (players - 1)) ** 0.5) for _ in range(players)]
    shares = [max(0.001, 1 / players + one - sum(noise) / players) for one in noise]
    winners = stream.choices(range(players), shares, k=games)
    return [winners.count(seat) / games for seat in range(players)]


def false_findings_and_coverage(game, scatter, runs, seed):
    """The share of fair runs with a finding about a seat, and the share of the intervals that hold the truth."""
    stream, false, covered = random.Random(seed), 0, 0
    for _ in range(runs):
        bots = [scattered(stream, game.players, scatter) for _ in range(5)]
        evidence = evidence_of(game, bots)  # the longer-trained bot keeps the first one's bias, which is the worst case
        false += any(finding.topic == "seats" for finding in findings_in(evidence))
        covered += sum(row.win_rate.low <= 1 / game.players <= row.win_rate.high for row in evidence.learned.seats)
    return false / runs, covered / (runs * game.players)
