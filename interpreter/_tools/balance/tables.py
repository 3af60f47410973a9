"""A balance study's data as tables of text, for the terminal and the report alike."""

from collections.abc import Iterator

from ..._base.wording import counted
from ..lab import tables
from ..lab.summary import Data, percent
from ..lab.tables import Table
from .levels import with_range
from .move_findings import signed


def heading(data: Data) -> str:
    return f"{counted(data['players'], 'player')}, {counted(data['games'], 'game')} in all, seed {data['seed']}"


def warnings(data: Data) -> list[str]:
    lines = ["Stopped early: these answers cover the work finished so far."] * data["interrupted"]
    lines += ["Some games hit a mistake in the rules, and are left out of the figures."] * bool(data["failures"])
    return lines + tables.broken(data["requirements"])


def by_level(data: Data) -> Iterator[tuple[str, list[tuple[str, list[Data]]]]]:
    """For the sides, the seats and the turn order: each level's rows. Where all are on one side, there are none."""
    levels = [(one["name"], dict(tables.win_sections(one))) for one in data["levels"] if one["games"]]
    if levels and data["players"] > 1 and all(len(one["sides"]) != 1 for one in data["levels"]):
        for title in ("Sides", "Turn order", "Seats"):
            if title in levels[-1][1]:
                yield title, [(name, own[title]) for name, own in levels if title in own]


def level_table(title: str, levels: list[tuple[str, list[Data]]]) -> Table:
    names = [row["name"] for row in levels[-1][1]]
    rows = [["", *names]]
    for level, own in levels:
        shares = {row["name"]: tables.give_or_take(row, "win_rate") for row in own}
        rows.append([level, *(shares.get(name, "") for name in names)])
    return Table(f"{title}: wins", rows)


def _signed_range(row: Data, key: str) -> list[str]:
    if row[key] is None:
        return ["", ""]
    return [signed(row[key]), " to ".join(map(signed, row[f"{key}_interval"]))]


def item_groups(data: Data) -> dict[str, list[Data]]:
    """By kind, the best first."""
    groups: dict[str, list[Data]] = {}
    for row in sorted(data["items"], key=lambda row: (row["worth"] is None, -(row["worth"] or row["effect"]))):
        groups.setdefault(row["kind"], []).append(row)
    return dict(sorted(groups.items(), key=lambda pair: -len(pair[1])))


def item_table(kind: str, items: list[Data]) -> Table:
    marks = [key for key in ("price", "tier") if any(row[key] is not None for row in items)]
    rows = [["", *marks, "chosen", "effect", "against peers", "95% interval", "verdict"]]
    for row in items:
        own = ["" if row[key] is None else str(row[key]) for key in marks]
        chosen = 1 - row["chosen_rate"] if row["is_kept"] else row["chosen_rate"]
        figures = percent(chosen), signed(row["effect"]), *_signed_range(row, "worth")
        rows.append([row["name"], *own, *figures, row["verdict"] or ""])
    return Table(kind, rows)


def action_table(actions: list[Data]) -> Table:
    rows = [[row["name"], percent(row["chosen_rate"]), *_signed_range(row, "effect")] for row in actions]
    return Table("Actions", [["", "chosen", "effect", "95% interval"], *rows])


def skill_table(skill: list[Data]) -> Table:
    rows = [[row["name"], with_range(row), percent(row["best_win_rate"])] for row in skill]
    return Table("Against the best bot", [["", "wins", "each of the best wins"], *rows])
