"""A study's data as tables of text, for the terminal and the report alike."""

from collections.abc import Iterator
from typing import NamedTuple

from ..._base.wording import counted, listed
from .comparison import number
from .summary import Data

_MOST_ITEMS_IN_BRIEF = 8


class Table(NamedTuple):
    title: str
    rows: list[list[str]]


def _cells(row: Data, key: str, is_rate: bool, signed: bool = False) -> list[str]:
    def text(value: float) -> str:
        return "+" * (signed and value > 0) + number(value, is_rate)

    low, high = row[f"{key}_interval"]
    return [text(row[key]), "" if low is None else f"{text(low)} to {text(high)}"]


def win_sections(data: Data) -> Iterator[tuple[str, list[Data]]]:
    for section, title in (("bots", "Bots"), ("sides", "Sides"), ("seats", "Seats"), ("turn_order", "Turn order")):
        if (
            section == "seats"
            or len(data.get(section, ())) > 1
            and (section != "turn_order" or data["places_in_turn_order"])
        ):
            yield title, data[section]


def win_table(title: str, rows: list[Data]) -> Table:
    if "mean_score" not in rows[0]:
        return Table(
            title, [["", "wins", "95% interval"], *([row["name"], *_cells(row, "win_rate", True)] for row in rows)]
        )
    body = [[row["name"], *_cells(row, "win_rate", True), *_cells(row, "mean_score", False)] for row in rows]
    return Table(title, [["", "wins", "95% interval", "mean score", "95% interval"], *body])


def figure_table(data: Data) -> Table:
    return Table(
        "The game",
        [
            ["", "value", "95% interval"],
            *([row["label"], *_cells(row, "value", row["is_rate"])] for row in data["figures"]),
        ],
    )


def give_or_take(row: Data, key: str, is_rate: bool = True) -> str:
    """The wider half of the interval stands for both."""
    reach = max((abs(end - row[key]) for end in row[f"{key}_interval"] if end is not None), default=None)
    return number(row[key], is_rate) + ("" if reach is None else f" ±{number(reach, is_rate).rstrip('%')}")


def option_table(title: str, options: list[Data]) -> Table:
    rows = [["", "seats offered it", "of those, chose it", "takers win", "times a seat"]]
    for row in options:
        name = f"{row['option']} {row['item']}" if row["item"] else row["option"]
        chosen = give_or_take(row, "chosen_rate") if row["offered"] else ""
        taken = [give_or_take(row, "win_rate"), give_or_take(row, "times", False)] if row["chosen"] else ["", ""]
        rows.append([name, give_or_take(row, "offered_rate"), chosen, *taken])
    return Table(title, rows)


def brief_options(data: Data) -> list[Data]:
    """Every option, and its items where they are few."""
    counts = {
        row["option"]: sum(other["option"] == row["option"] for other in data["options"])
        for row in data["options"]
        if not row["item"]
    }
    return [row for row in data["options"] if not row["item"] or counts[row["option"]] <= _MOST_ITEMS_IN_BRIEF + 1]


def difference_table(variant: Data, base: str) -> Table:
    rows = [["", "base", "variant", "difference", "95% interval", "real"]]
    for row in variant["differences"]:
        values = [number(row[key], row["is_rate"]) for key in ("base", "value")]
        rows.append(
            [row["label"], *values, *_cells(row, "difference", row["is_rate"], signed=True), "yes" * row["is_real"]]
        )
    return Table(f"{variant['label']}, against {base}", rows)


def heading(data: Data) -> str:
    first = data["variants"][0] if "variants" in data else data
    bots = ", ".join(bot["name"] for bot in first["bots"])
    games = counted(first["games"], "game") + " each" * ("variants" in data)
    return f"{counted(first['players'], 'player')} ({bots}), {games}, seed {data['seed']}"


def warnings(data: Data) -> list[str]:
    failed = sum(variant["failed_games"] for variant in data.get("variants", [data]))
    lines = ["Stopped early: these figures cover the games finished so far."] * data["interrupted"]
    if failed and "variants" in data:
        counts = listed(f"{one['failed_games']:,} in {one['label']}" for one in data["variants"] if one["failed_games"])
        same = counted(data["variants"][0]["games"], "game")
        lines.append(
            f"Games hit a mistake in the rules: {counts}. All figures cover the same {same}, in which none did."
        )
    elif failed:
        lines.append(f"{failed:,} games hit a mistake in the rules, and are left out of the figures.")
    return lines + broken(data["requirements"])


def broken(requirements: list[Data]) -> list[str]:
    return [
        f"Required, and broken: {one['rule']} ({'; '.join(one['breaches'])})."
        for one in requirements
        if not one["holds"]
    ]
