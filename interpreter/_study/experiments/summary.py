"""From the sums of a match to its figures."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

from ..._api import Game, machine_of, rules_of
from ..._machine.batch import Tally, win_unit
from .. import statistics
from ..fields import OPTIONAL
from ..running.batch import Study
from ..running.sums import Key, Sums
from ..statistics import Estimate, Moments
from ..wording import ordinal, upper_first
from .fairness import places_in_turn_order, sides

Section: TypeAlias = Literal["bots", "sides", "seats", "turn_order"]
GROUPS: dict[Section, str] = {"bots": "bot", "seats": "seat", "turn_order": "order"}
"""As the sums name them."""
NOUNS: dict[Section, str] = {"bots": "bot", "sides": "side", "seats": "seat", "turn_order": "place in the turn order"}


class Figure(NamedTuple):
    """`scale` turns a game's whole number into the figure's unit."""

    key: Key
    label: str
    scale: int
    is_rate: bool


@dataclass
class WinRow:
    """Of a bot, a seat, a place in the turn order, or a side."""

    name: str
    win_rate: Estimate
    mean_score: Estimate | None = field(default=None, metadata=OPTIONAL)
    seats: list[str] | None = field(default=None, metadata=OPTIONAL)


@dataclass
class FigureRow:
    name: str
    label: str
    is_rate: bool
    value: Estimate


@dataclass
class OptionRow:
    """Counted once a seat and game, but for `times`."""

    option: str
    item: str | None
    offered: int
    chosen: int
    offered_rate: Estimate
    chosen_rate: Estimate
    times: Estimate
    win_rate: Estimate


@dataclass
class Shares:
    """Who wins, and how a game goes."""

    name: str
    players: int
    games: int
    seats: list[WinRow]
    turn_order: list[WinRow]
    sides: list[WinRow]
    turn_order_varies: bool
    places_in_turn_order: int
    figures: list[FigureRow]

    def rows(self, section: Section) -> list[WinRow]:
        return {"sides": self.sides, "seats": self.seats, "turn_order": self.turn_order}.get(section, [])

    def row(self, section: Section, name: str) -> WinRow | None:
        return next((row for row in self.rows(section) if row.name == name), None)

    def figure(self, name: str) -> FigureRow | None:
        return next((row for row in self.figures if row.name == name), None)

    def even(self, section: Section) -> float:
        """The share of each row if none had an advantage. Some games may have no winner."""
        won = sum(row.win_rate.value for row in self.seats)
        return won / (len(self.sides) if section == "sides" else self.players)

    def compared(self) -> dict[Section, list[WinRow]]:
        """The rows that it is fair to hold against each other."""
        found: dict[Section, list[WinRow]] = {"sides": self.sides if len(self.sides) > 1 else []}
        if self.players > 1 and not any(side.seats for side in self.sides):
            found["seats"] = self.seats
            found["turn_order"] = self.turn_order[: self.places_in_turn_order]
        return {section: rows for section, rows in found.items() if rows}


@dataclass
class Summary(Shares):
    failed_games: int
    bots: list[WinRow]
    options: list[OptionRow]
    never_used: list[str]
    moves_without_a_sample: int

    def rows(self, section: Section) -> list[WinRow]:
        return self.bots if section == "bots" else super().rows(section)


def subject(section: Section, name: str) -> str:
    """The start of a sentence about a row."""
    if section == "sides":
        return upper_first(name) if name.startswith("team ") else f"The side of {name}"
    return {"bots": "The bot {}", "seats": "Seat {}", "turn_order": "The player who moves {}"}[section].format(name)


def members(study: Study, section: Section) -> list[tuple[int | str, str, int]]:
    """Each one's key, its name, and how many seats it fills."""
    if section == "bots":
        return [(name, name, count) for name, count in Counter(seat.name for seat in study.seats).items()]
    return [(at, f"p{at + 1}" if section == "seats" else ordinal(at + 1), 1) for at in range(study.players)]


def whole_game_figures(game: Game) -> dict[str, Figure]:
    rules = rules_of(game)
    figures = {
        "score": Figure(("game", "score"), "mean score", game.players, False),
        "margin": Figure(("game", "margin"), "winning margin", 1, False),
        "ties": Figure(("game", "ties"), "games with a shared win", 1, True),
        "moves": Figure(("game", "moves"), "moves in a game", 1, False),
    }
    if rules.outcome.wins:
        figures["won"] = Figure(("game", "won"), "games that someone won", 1, True)
    for name in rules.measures:
        figures[f"measure:{name}"] = Figure(("measure", name), name, game.players, False)
    return figures


def estimate(sums: Sums, figure: Figure) -> Estimate:
    moments = sums.moments.get(figure.key, Moments())
    if figure.is_rate:
        return statistics.wilson_interval(moments.total / figure.scale, moments.games)
    return statistics.mean(moments, figure.scale)


def summarise(study: Study, game: Game, sums: Sums) -> Summary:
    unit = win_unit(game.players)

    def rows(section: Section) -> list[WinRow]:
        return [
            WinRow(
                name,
                win_rate=estimate(sums, Figure((f"{GROUPS[section]} wins", key), "", unit * seats, True)),
                mean_score=estimate(sums, Figure((f"{GROUPS[section]} score", key), "", seats, False)),
            )
            for key, name, seats in members(study, section)
        ]

    order_varies = bool(sums.moments.get(("game", "reordered"), Moments()).total)
    options = _options(game, sums)
    return Summary(
        game.name,
        game.players,
        sums.games,
        seats=rows("seats"),
        turn_order=rows("turn_order"),
        sides=[
            WinRow(
                side.name,
                statistics.wilson_interval(side.wins.total / unit, side.wins.games),
                seats=[f"p{seat + 1}" for seat in side.seats],
            )
            for side in sides(game, sums)
        ],
        turn_order_varies=order_varies,
        places_in_turn_order=places_in_turn_order(game) if order_varies else 0,
        figures=[
            FigureRow(name, figure.label, figure.is_rate, estimate(sums, figure))
            for name, figure in whole_game_figures(game).items()
        ],
        failed_games=sums.failed,
        bots=rows("bots"),
        options=options,
        never_used=_never_used(game, options),
        moves_without_a_sample=sums.only_near,
    )


def _options(game: Game, sums: Sums) -> list[OptionRow]:
    """Every option, and each item that was on offer. The seats of a game count as one, which errs on the wide side."""
    unit, players, rows = win_unit(game.players), game.players, []
    names = Tally(machine_of(game).program).names
    for (option, _, item), column in zip(names, zip(*sums.usage.columns, strict=True), strict=False):
        offered, chosen, wins, chosen_squared, product, wins_squared, times, times_squared = column
        if item and not offered:
            continue
        row = OptionRow(
            option,
            item or None,
            offered,
            chosen,
            offered_rate=statistics.wilson_interval(offered / players, sums.games),
            chosen_rate=statistics.wilson_interval(chosen / players, offered / players),
            times=statistics.mean(Moments(sums.games, times, times_squared), players),
            win_rate=statistics.clustered_rate(
                chosen, wins / unit, chosen_squared, product / unit, wins_squared / unit**2
            ),
        )
        rows.append(row)
    return rows


def _never_used(game: Game, options: list[OptionRow]) -> list[str]:
    """The options first."""
    unused = [f"{row.option} {row.item or ''}".strip() for row in options if not row.chosen]
    tallied = {row.option for row in options}
    unused += [name for name in dict.fromkeys(option.name for option in rules_of(game).options) if name not in tallied]
    return sorted(unused, key=lambda name: " " in name)
