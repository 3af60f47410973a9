"""A variant against the first game, each with bots that have learned it."""

from collections.abc import Iterator

from ..._api import Game, rules_of, source_of
from ..._authoring.variants.diff import differences
from ..._base.wording import listed
from .. import statistics
from ..experiments.evidence import Evidence
from ..experiments.levels import Level
from ..experiments.summary import subject
from ..experiments.worth import ItemRow
from ..statistics import Estimate
from ..wording import lower_first, percent, proved_result, signed
from .bots import doubt
from .finding import NOTE, Finding, Standing
from .matches import change_words

_LEAST_CHANGE, _MOST_ITEMS_TOLD = 0.02, 8
_SURE = 0.01


def variant_findings(
    label: str, base: Evidence, variant: Evidence, old_items: list[ItemRow], new_items: list[ItemRow]
) -> Iterator[Finding]:
    if base.solution and variant.solution:
        was, now = (proved_result(one.winner) for one in (base.solution, variant.solution))
        text = f"With {label}, and perfect play, {now}" + (", as before." if was == now else f". Before, {was}.")
        yield Finding(NOTE if was == now else "difference", text, Standing.PROVED)
    elif reason := doubt(base) or doubt(variant):
        text = f"With {label}: not settled, since the bots are not good enough: {reason}."
        yield Finding(NOTE, text, Standing.UNSETTLED)
    elif (old := base.learned) and (new := variant.learned):
        for text in _items(old_items, new_items, _edited(base.game, variant.game)):
            yield Finding("changed_item", f"With {label}, {text}", Standing.ESTABLISHED)
        changes = list(_changes(old, new))
        text = "; ".join(changes) or "the seats and the length are as before, as far as the bots can show"
        yield Finding("difference" if changes else NOTE, f"With {label}: {text}.", Standing.ESTABLISHED)


def _edited(base: Game, game: Game) -> set[tuple[str, ...]]:
    """By kind and name. A card changes too when the thing that one of its fields names does."""
    paths = [one.path.split(".") for one in differences(source_of(base), source_of(game))]
    edited = {tuple(path[1:4:2]) for path in paths if path[2:3] == ["items"]}
    found = set(edited)
    for name, kind in rules_of(game).kinds.items():
        for field in kind.as_written.fields.values():
            if (other := field.type.item_kind) and not field.generated:
                for item, value in zip(kind.as_written.items, field.numbers, strict=True):
                    if value >= 0 and (other.name, other.items[value].name) in edited:
                        found.add((name, item.name))
    return found


def _differ(old: Estimate, new: Estimate, least: float) -> bool:
    """The intervals allow for the spread between the bots."""
    gap = new.value - old.value
    return abs(gap) >= least and statistics.p_value(gap, old.error**2 + new.error**2 + 1e-12) < _SURE


def _changes(old: Level, new: Level) -> Iterator[str]:
    for section, rows in new.compared().items():
        for row in rows[:1] if len(new.rows(section)) == 2 else rows:
            if (was := old.row(section, row.name)) and _differ(was.win_rate, row.win_rate, _LEAST_CHANGE):
                who = lower_first(subject(section, row.name))
                yield f"{who} wins {percent(row.win_rate.value)}, and won {percent(was.win_rate.value)}"
    for figure in new.figures:
        if before := old.figure(figure.name):
            least = _LEAST_CHANGE * (1 if figure.is_rate else abs(before.value.value)) + 1e-9
            if _differ(before.value, figure.value, least):
                yield change_words(figure.label, before.value.value, figure.value.value, figure.is_rate)


def _fares(row: ItemRow | None) -> str:
    if not row or not row.worth:
        return "not judged"
    verdict = f"too {row.verdict}" if row.verdict else "not out of line"
    value, low, high = (signed(one or 0) for one in row.worth)
    return f"{verdict} ({value} against its peers; {low} to {high})"


def _items(old_items: list[ItemRow], new_items: list[ItemRow], edited: set[tuple[str, ...]]) -> Iterator[str]:
    """Those that were edited, and those whose verdict has changed by more than noise."""
    old, new = ({(row.kind, row.name): row for row in rows} for rows in (old_items, new_items))
    told = [key for key in old | new if key in edited]
    for key in (key for key in new if key in old and key not in edited):
        was, now = old[key].worth, new[key].worth
        if old[key].verdict != new[key].verdict and was and now and _differ(was, now, 0):
            told.append(key)
    for key in told[:_MOST_ITEMS_TOLD]:
        yield f"{key[1]} is now {_fares(new.get(key))}. It was {_fares(old.get(key))}."
    if more := told[_MOST_ITEMS_TOLD:]:
        yield f"these have changed too, and are in the tables: {listed(name for _, name in more)}."
