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
from ..._model.types import Kind
from . import statistics
from .batch import Study
from .fairness import places_in_turn_order, sides
from .statistics import FEWEST_GAMES_FOR_A_FINDING, Estimate
from .sums import Key, Moments, Sums

Data = dict[str, Any]
GROUPS = {"bot": "bots", "seat": "seats", "order": "turn_order"}

POINTER = {"topic": "note", "text": "Better players may fare differently: `charon balance` finds what holds for them."}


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
    return [(at, f"p{at + 1}" if group == "seat" else ordinal(at + 1), 1) for at in range(study.players)]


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
    data["places_in_turn_order"] = places_in_turn_order(game) if data["turn_order_varies"] else 0
    data["sides"] = [
        {"name": side.name, "seats": [f"p{seat + 1}" for seat in side.seats]}
        | with_interval("win_rate", statistics.rate(side.wins.total / unit, side.wins.games))
        for side in sides(game, sums)
    ]
    data["figures"] = [
        {"name": name, "label": figure.label, "is_rate": figure.is_rate}
        | with_interval("value", estimate(sums, figure))
        for name, figure in whole_game_figures(game).items()
    ]
    data["options"], data["never_used"] = _options(game, sums)
    data["moves_without_a_sample"] = sums.only_near
    data["findings"] = [*_doubts(sums), *_findings(study, game, sums, data)]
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


def compared(data: Data) -> dict[str, list[Data]]:
    """By section, the rows that it is fair to hold against each other. Each gets the share that would be `even`."""
    won, found = sum(row["win_rate"] for row in data["seats"]), {}
    if len(data["sides"]) > 1:
        found["sides"] = [row | {"even": won / len(data["sides"])} for row in data["sides"]]
    if data["players"] > 1 and not any(side["seats"] for side in data["sides"]):
        for section, count in (("seats", data["players"]), ("turn_order", data["places_in_turn_order"])):
            found[section] = [row | {"even": won / data["players"]} for row in data[section][:count]]
    return {section: rows for section, rows in found.items() if rows}


def subject(section: str, name: str) -> str:
    forms = {
        "bots": "The bot {}",
        "seats": "Seat {}",
        "turn_order": "The player who moves {}",
        "sides": "The side of {}",
    }
    return (
        name[0].upper() + name[1:] if name.startswith("team ") and section == "sides" else forms[section].format(name)
    )


def between(study: Study) -> str:
    """All that a study finds is true of its bots, and perhaps of no others."""
    return f"between {listed(f'`{name}`' for name in dict.fromkeys(seat.name for seat in study.seats))} bots"


def _lead(study: Study, game: Game, sums: Sums, section: str, at: int) -> tuple[float, float]:
    """How far its wins lie above an even share, and the variance of that if nothing is going on."""
    players, unit = study.players, win_unit(study.players)
    if section == "sides":
        found, won = sides(game, sums), sums.moments["game", "won"].total / sums.games
        wins, even = found[at].wins, 1 / len(found)
        return wins.total / unit - even * won * wins.games, even * (1 - even) * won * wins.games
    group = next(group for group in GROUPS if GROUPS[group] == section)
    key, _, seats = members(study, group)[at]
    lead = sums.moments.get((f"{group} lead", key), Moments())
    spread = sum(sums.moments["seat lead", seat].squares for seat in range(players)) / players * lead.games / sums.games
    usual = spread * seats * (players - seats) / max(1, players - 1)
    return lead.total, max(usual, lead.squares - lead.total**2 / max(1, lead.games))


def _findings(study: Study, game: Game, sums: Sums, data: Data) -> Iterator[Data]:
    """A bot, a seat, a side or a place in the turn order is tested against an even share of the wins."""
    if sums.games < FEWEST_GAMES_FOR_A_FINDING:
        yield {"topic": "note", "text": f"Findings need at least {FEWEST_GAMES_FOR_A_FINDING} games."}
        return
    even = sums.moments["game", "won"].total / (sums.games * study.players)
    sections = {"bots": [row | {"even": even} for row in data["bots"]]} if len(data["bots"]) > 1 else {}
    tests: list[tuple[str, Data, float, float]] = []
    for section, rows in (sections | compared(data)).items():
        for at, row in enumerate(rows):
            lead, variance = _lead(study, game, sums, section, at)
            if variance and (len(data[section]) > 2 or lead >= 0):  # of two, one's lead is the other's lag
                tests.append((section, row, lead, statistics.p_value(lead, variance)))
    real, bots = statistics.surviving([test[3] for test in tests]), between(study)
    for section, row, lead, _ in (tests[at] for at in sorted(real)):
        low, high = map(percent, row["win_rate_interval"])
        text = f"{subject(section, row['name'])} wins {'more' if lead > 0 else 'less'} than an even share"
        text += f": {percent(row['win_rate'])} ({low} to {high}) against {percent(row['even'])}"
        yield {"topic": section, "text": f"{text}." if section == "bots" else f"{text}, {bots}."}
    nouns = {"bots": "bot", "sides": "side", "seats": "seat", "turn_order": "place in the turn order"}
    if quiet := {test[0]: None for test in tests if test[0] not in {tests[at][0] for at in real}}:
        text = f"No {listed(map(nouns.get, quiet), 'or')} has an advantage that {sums.games:,} games can show"
        yield {"topic": "note", "text": f"{text}, {bots}."}
    for figure in data["figures"]:
        if figure["name"] == "won":
            yield {"topic": "note", "text": f"The game is won {percent(figure['value'])} of the time, {bots}."}
    if unused := _never_chosen(game, data["never_used"]):
        yield {"topic": "never_used", "text": f"Never chosen: {listed(unused, most=8)}, {bots}."}
    yield POINTER


def _never_chosen(game: Game, unused: list[str]) -> list[str]:
    """Without the places of a board, of which any bot passes many by, and the items of a move that is named itself."""
    kinds, slots = rules_of(game).kinds, Tally(machine_of(game).program).names
    places = {f"{option} {item}" for option, kind, item in slots if kind in kinds and is_a_board(kinds[kind])}
    return [name for name in unused if " " not in name or name not in places and name.split()[0] not in unused]


def is_a_board(kind: Kind) -> bool:
    return bool(kind.tiling or kind.topology and not kind.ends)
