"""Variants against the first game, each with bots that have learned it."""

from collections.abc import Iterator

from ..._api import Game, rules_of, source_of
from ..._base.wording import listed
from ..lab import statistics
from ..lab.comparison import number
from ..lab.summary import Data, compared, percent, subject
from ..variants.diff import differences
from .levels import STRONG, error_of
from .move_findings import signed
from .worth import FALSE_FINDINGS

_LEAST_CHANGE, _MOST_ITEMS_TOLD = 0.02, 8


def strong_level(data: Data) -> Data | None:
    return next((level for level in data["levels"] if "bots" in level and level["name"] == STRONG), None)


def compare(games: list[Game], variants: list[Data]) -> list[Data]:
    """Gives the findings, and adds to each variant its `rule_changes`."""
    findings = []
    for game, variant in list(zip(games, variants, strict=False))[1:]:
        found = differences(source_of(games[0]), source_of(game))
        variant["rule_changes"] = [one.text for one in found]
        edited = {tuple(path[1:4:2]) for one in found if (path := one.path.split("."))[2:3] == ["items"]}
        changes = list(_changes(variants[0], variant))
        items = list(_items(variants[0], variant, _with_those_that_name_them(game, edited)))
        text = "; ".join(changes) or "the seats and the length are as before, as far as the strong bots can show"
        findings += [{"topic": "changed_item", "text": f"With {variant['label']}, {one}"} for one in items]
        findings.append({"topic": "difference" if changes else "note", "text": f"With {variant['label']}: {text}."})
    return findings


def _with_those_that_name_them(game: Game, edited: set[tuple[str, ...]]) -> set[tuple[str, ...]]:
    """A card changes too when the thing that one of its fields names does."""
    found = set(edited)
    for name, kind in rules_of(game).kinds.items():
        for field in kind.as_written.fields.values():
            if (other := field.type.item_kind) and not field.generated:
                for item, value in zip(kind.as_written.items, field.numbers, strict=True):
                    if value >= 0 and (other.name, other.items[value].name) in edited:
                        found.add((name, item.name))
    return found


def _differ(old: Data, new: Data, key: str, least: float) -> bool:
    """The intervals take in the bots' disagreement, so a change must be greater than that."""
    gap, variance = new[key] - old[key], error_of(old, key) ** 2 + error_of(new, key) ** 2
    return abs(gap) >= least and statistics.p_value(gap, variance + 1e-12) < FALSE_FINDINGS


def _changes(base: Data, variant: Data) -> Iterator[str]:
    if not ((old := strong_level(base)) and (new := strong_level(variant))):
        return
    for section, rows in compared(new).items():
        before = {row["name"]: row for row in old[section]}
        for row in rows[:1] if len(new[section]) == 2 else rows:
            if (was := before.get(row["name"])) and _differ(was, row, "win_rate", _LEAST_CHANGE):
                who = subject(section, row["name"])
                yield f"{who[0].lower()}{who[1:]} wins {percent(row['win_rate'])}, and won {percent(was['win_rate'])}"
    before = {row["name"]: row for row in old["figures"]}
    for row in new["figures"]:
        was = before.get(row["name"])
        if was and _differ(was, row, "value", _LEAST_CHANGE * (1 if row["is_rate"] else abs(was["value"])) + 1e-9):
            values = (number(one["value"], row["is_rate"]) for one in (was, row))
            yield f"{row['label']} {'up' if row['value'] > was['value'] else 'down'} from {' to '.join(values)}"


def _fares(row: Data | None) -> str:
    if not row or row["worth"] is None:
        return "not judged"
    verdict = f"too {row['verdict']}" if row["verdict"] else "not out of line"
    return f"{verdict} ({signed(row['worth'])} against its peers; {' to '.join(map(signed, row['worth_interval']))})"


def _items(base: Data, variant: Data, edited: set[tuple[str, ...]]) -> Iterator[str]:
    """Those that were edited, and those whose verdict has changed by more than noise."""
    old, new = ({(row["kind"], row["name"]): row for row in one["items"]} for one in (base, variant))
    told = [key for key in {**old, **new} if key in edited]
    for key in (key for key in new if key in old and key not in edited):
        is_judged = old[key]["worth"] is not None and new[key]["worth"] is not None
        if old[key]["verdict"] != new[key]["verdict"] and is_judged and _differ(old[key], new[key], "worth", 0):
            told.append(key)
    for key in told[:_MOST_ITEMS_TOLD]:
        yield f"{key[1]} is now {_fares(new.get(key))}. It was {_fares(old.get(key))}."
    if more := told[_MOST_ITEMS_TOLD:]:
        yield f"these have changed too, and are in the tables: {listed(name for _, name in more)}."
