"""From sums to the figures and findings of one variant, as data that every output is made from."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from ..._api import (
    Game,
    machine_of,
    rules_of,
)
from ..._base.wording import listed
from ..._machine.batch import Tally, win_unit
from . import statistics
from .batch import Study
from .statistics import FEWEST_GAMES_FOR_A_FINDING, Estimate
from .sums import Key, Moments, Sums

Data = dict[str, Any]
GROUPS = {"bot": "bots", "seat": "seats", "order": "turn_order"}


class Figure(NamedTuple):
    """`scale` turns a game's whole number into the figure's unit."""

    key: Key
    label: str
    scale: int
    is_rate: bool


def ordinal(number: int) -> str:
    return f"{number}{'th' if 10 < number < 14 else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"


def members(study: Study, group: str) -> list[tuple[int | str, str, int]]:
    """Each one's key, its name, and how many seats it fills."""
    if group == "bot":
        return [(name, name, count) for name, count in Counter(seat.name for seat in study.seats).items()]
    return [(at, f"p{at + 1}" if group == "seat" else ordinal(at + 1), 1) for at in range(len(study.seats))]


def whole_game_figures(game: Game) -> dict[str, Figure]:
    outcome = rules_of(game).outcome
    figures = [
        Figure(("game", "score"), "mean score", game.players, False),
        Figure(("game", "margin"), "winning margin", 1, False),
        Figure(("game", "ties"), "games with a shared win", 1, True),
        Figure(("game", "moves"), "moves in a game", 1, False),
        *[Figure(("game", "won"), "games that someone won", 1, True)] * bool(outcome.wins),
        *(Figure(("measure", name), name, game.players, False) for name in rules_of(game).measures),
    ]
    return {f"{'measure:' * (figure.key[0] == 'measure')}{figure.key[1]}": figure for figure in figures}


def estimate(sums: Sums, figure: Figure) -> Estimate:
    moments = sums.moments.get(figure.key, Moments())
    return (
        statistics.rate(moments.total / figure.scale, moments.games)
        if figure.is_rate
        else statistics.mean(moments, figure.scale)
    )


def with_interval(name: str, found: Estimate) -> Data:
    return {name: found.value, f"{name}_interval": [found.low, found.high]}


def percent(share: float) -> str:
    return f"{100 * share:.1f}%"


def summarise(study: Study, game: Game, sums: Sums) -> Data:
    unit = win_unit(game.players)
    data: Data = {"name": game.name, "players": game.players, "games": sums.games, "failed_games": sums.failed}
    for group, section in GROUPS.items():
        data[section] = [
            {"name": name}
            | with_interval("win_rate", estimate(sums, Figure((f"{group} wins", key), "", unit * seats, True)))
            | with_interval("mean_score", estimate(sums, Figure((f"{group} score", key), "", seats, False)))
            for key, name, seats in members(study, group)
        ]
    data["turn_order_varies"] = bool(sums.moments.get(("game", "reordered"), Moments()).total)
    data["figures"] = [
        {"name": name, "label": figure.label, "is_rate": figure.is_rate}
        | with_interval("value", estimate(sums, figure))
        for name, figure in whole_game_figures(game).items()
    ]
    data["options"], data["never_used"] = _options(game, sums)
    data["moves_without_a_sample"] = sums.only_near
    data["findings"] = [*_doubts(sums), *_findings(study, sums, data)]
    return data


def _doubts(sums: Sums) -> Iterator[Data]:
    if sums.only_near:
        yield {
            "topic": "samples",
            "text": f"For {sums.only_near:,} of {sums.bot_moves:,} moves ({percent(sums.only_near / sums.bot_moves)}), "
            "a bot found no game that fits all that its seat had seen, and made do with the nearest, or with none. "
            "It may have played those badly: `charon explain no-sample` says what helps.",
        }


def _options(game: Game, sums: Sums) -> tuple[list[Data], list[str]]:
    """Counted once a seat and game. An item is unused if it was on offer and never chosen."""
    unit, seats, rows, unused = win_unit(game.players), sums.games * game.players, [], []
    for (option, _, item), column in zip(
        Tally(machine_of(game).program).names, zip(*sums.usage.columns, strict=True), strict=False
    ):
        offered, chosen, wins, chosen_squared, product, wins_squared, times, times_squared = column
        if offered or not item:
            fared = statistics.clustered_rate(
                chosen, wins / unit, chosen_squared, product / unit, wins_squared / unit**2
            )
            rows.append(
                {"option": option, "item": item or None, "offered": offered, "chosen": chosen}
                | with_interval("offered_rate", statistics.rate(offered / game.players, seats / game.players))
                | with_interval("chosen_rate", _chosen_rate(game, offered, chosen))
                | with_interval("times", statistics.mean(Moments(sums.games, times, times_squared), game.players))
                | with_interval("win_rate", fared)
            )
            unused += [f"{option} {item}".strip()] * (not chosen)
    tallied = {row["option"] for row in rows}
    unused += [name for name in dict.fromkeys(option.name for option in rules_of(game).options) if name not in tallied]
    return rows, sorted(unused, key=lambda name: " " in name)


def _chosen_rate(game: Game, offered: int, chosen: int) -> Estimate:
    """The seats of a game are counted as one, which errs on the wide side."""
    return statistics.rate(chosen / game.players, offered / game.players)


def _findings(study: Study, sums: Sums, data: Data) -> Iterator[Data]:
    """A seat, a position or a bot is tested against an even share of the wins."""
    players, games = len(study.seats), sums.games
    if games < FEWEST_GAMES_FOR_A_FINDING:
        yield {"topic": "note", "text": f"Findings need at least {FEWEST_GAMES_FOR_A_FINDING} games."}
        return
    spread = sum(sums.moments["seat lead", seat].squares for seat in range(players)) / players
    tests: list[tuple[str, Data, int, float]] = []
    for group, section in GROUPS.items():
        if len(data[section]) > 1 and (group != "order" or data["turn_order_varies"]):
            for (key, _, seats), row in zip(members(study, group), data[section], strict=True):
                lead = sums.moments[f"{group} lead", key]
                variance = max(spread * seats * (players - seats) / (players - 1), lead.squares - lead.total**2 / games)
                if len(data[section]) > 2 or lead.total >= 0:  # of two, one's lead is the other's lag
                    tests.append((group, row, lead.total, statistics.p_value(lead.total, variance)))
    real, even = (
        statistics.surviving([test[3] for test in tests]),
        sums.moments["game", "won"].total / (games * players),
    )
    subjects = {"bot": "The bot {}", "seat": "Seat {}", "order": "The player who moves {}"}
    for group, row, lead_total, _ in (tests[at] for at in sorted(real)):
        low, high = map(percent, row["win_rate_interval"])
        text = f"{subjects[group].format(row['name'])} wins {'more' if lead_total > 0 else 'less'} than an even share"
        yield {
            "topic": GROUPS[group],
            "text": f"{text}: {percent(row['win_rate'])} ({low} to {high}) against {percent(even)}.",
        }
    nouns = {"bot": "bot", "seat": "seat", "order": "place in the turn order"}
    if quiet := [
        nouns[g]
        for g in GROUPS
        if any(t[0] == g for t in tests) and not any(tests[at][0] == g for at in real) and spread
    ]:
        yield {"topic": "note", "text": f"No {listed(quiet, 'or')} has an advantage that {games:,} games can show."}
    for figure in data["figures"]:
        if figure["name"] == "won":
            yield {"topic": "note", "text": f"The game is won {percent(figure['value'])} of the time."}
    if data["never_used"]:
        yield {"topic": "never_used", "text": f"Never chosen: {listed(data['never_used'], most=8)}."}
