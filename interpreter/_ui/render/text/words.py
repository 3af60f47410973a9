"""Values, places and tables as a player reads them."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from ...._base.wording import display_width
from ...._knowledge.visibility import Hidden, Seen
from ...._model.rules import Rules
from ...._model.types import NO_ITEM, BagType, BoolType, Field, IntType, ItemType, Kind, SetType, Type
from ...._program.values import amounts, describe, entries
from .sorts import designs_of


def item_words(kind: Kind, item: int, by_design: bool = False) -> str:
    """With `by_design`, the copies of a piece go by one name."""
    if by_design and kind.designs:
        return item_words(kind.designs, designs_of(kind)[item])
    return kind.items[item].label or kind.items[item].name


def named_item_words(rules: Rules, name: str) -> str:
    """The label of the item of this name, unless two kinds have one."""
    kinds = {kind.as_written for kind in rules.kinds.values() if name in kind.as_written.index}
    return item_words(kind := kinds.pop(), kind.index[name]) if len(kinds) == 1 else name


def plain_words(text: str) -> str:
    """Names as they are spoken: `crossing_C2_D3` is `crossing C2–D3`."""
    return re.sub(r"(?<=[A-Z]\d)_(?=[A-Z]+\d)|(?<=[A-Z]\d\d)_(?=[A-Z]+\d)", "–", text).replace("_", " ")


def seat_words(rules: Rules, seat: int) -> str:
    return rules.label(f"p{seat + 1}")


def value_words(type_: Type, value: Seen, by_design: bool = False) -> str:
    if isinstance(value, Hidden):
        if value.count == 0:
            return "none"
        return "hidden" if value.count is None or type_.optional else f"{value.count} hidden"
    if isinstance(type_, BagType):
        return amount_words(type_.element, amounts(type_, value), by_design=by_design)
    if type_.is_collection:
        return ", ".join(value_words(type_.element, entry, by_design) for entry in entries(type_, value)) or "none"
    if isinstance(type_, ItemType) and isinstance(value, int) and value != NO_ITEM:
        return item_words(type_.kind, value, by_design)
    return ("yes" if value else "no") if isinstance(type_, BoolType) else describe(type_, value)


def amount_words(element: Type, counts: Mapping[int, int], always_count: bool = True, by_design: bool = False) -> str:
    counts_one = isinstance(element, ItemType) and always_count
    names = Counter[str]()
    for entry, count in counts.items():
        names[value_words(element, entry, by_design)] += count
    parts = []
    for name, count in names.items():
        if count == 1 and not counts_one:
            parts.append(name)
        else:
            parts.append(f"{count} {name}" if element.item_kind else f"{count} × {name}")
    return ", ".join(parts) or "none"


def is_blank(type_: Type, value: Seen) -> bool:
    """Whether there is nothing to show: none, no, or an empty collection."""
    if isinstance(value, Hidden):
        return value.count == 0
    if type_.is_collection:
        return not amounts(type_, value)
    return value == NO_ITEM if isinstance(type_, ItemType) else isinstance(type_, BoolType) and not value


def holder_words(rules: Rules, field: Field, holder: int, by_design: bool = False) -> str:
    kind = field.owner
    owner = holder // field.places_an_owner
    if kind is rules.player:
        return seat_words(rules, owner)
    return item_words(kind, owner, by_design) if kind else ""


def state_words(rules: Rules, field: Field, holder: int, by_design: bool = False) -> str:
    owner = holder_words(rules, field, holder, by_design)
    name = rules.label(field.own_name(holder))
    return f"{owner}'s {name}" if owner else name


def facts(kind: Kind, item: int) -> list[tuple[Field, Seen]]:
    """An item's constant fields that are worth showing."""
    found: list[tuple[Field, Seen]] = []
    for field in kind.fields.values():
        value: Seen = field.values[item]
        if isinstance(value, tuple):
            counts = Counter(value)
            cells = (
                [counts[at] for at in range(len(field.type.kind.items))] if isinstance(field.type, BagType) else value
            )
            value = sum(1 << entry for entry in value) if isinstance(field.type, SetType) else (len(value), *cells)
        if not (field.generated or is_blank(field.type, value)):
            found.append((field, value))
    return found


def item_summary(rules: Rules, kind_name: str, name: str) -> str:
    kind = rules.kinds.get(kind_name, rules.direction)
    item = kind.index[name]
    parts = [kind.items[item].label]
    for field, value in facts(kind, item):
        if isinstance(field.type, ItemType) and isinstance(value, int):
            details = _numbers_and_doc(rules, field.type.kind.name, value) if field.type.kind is not kind else ""
            parts.append(details or f"{rules.label(field.name)} {value_words(field.type, value)}")
        elif value and isinstance(field.type, BoolType):
            parts.append(rules.label(field.name))
        elif value:
            parts.append(f"{rules.label(field.name)} {value_words(field.type, value)}")
    return "; ".join(part for part in (*parts, kind.items[item].doc) if part)


def _numbers_and_doc(rules: Rules, kind_name: str, item: int) -> str:
    """Of an item that is a field of another."""
    kind = rules.kinds[kind_name]
    numbers = [
        f"{rules.label(field.name)} {value}" for field, value in facts(kind, item) if isinstance(field.type, IntType)
    ]
    return "; ".join(part for part in (*numbers, kind.items[item].doc) if part)


def columns(rows: Sequence[Sequence[str]], left: int = 1) -> list[str]:
    """A table. The first `left` columns are flush left, and the others flush right."""
    widths = [max(map(display_width, column)) for column in zip(*rows, strict=True)]

    def cell(text: str, at: int) -> str:
        padding = " " * (widths[at] - display_width(text))
        return text + padding if at < left else padding + text

    return ["  ".join(cell(text, at) for at, text in enumerate(row)).rstrip() for row in rows]
