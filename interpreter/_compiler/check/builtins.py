"""The built-in functions. This table feeds the checker, completion and the manual; lowering has a case for each."""

from typing import NamedTuple


class BuiltInSpec(NamedTuple):
    """Each form is a signature, `argument types -> result`.

    `T` is one type throughout a form, `K` a kind, `P` a kind of place, `C` a collection of T, and `key` stands for
    `x in C by key`. An argument `_` is checked by the function's own method.
    """

    forms: tuple[str, ...]
    usage: str
    doc: str


def _entry(forms: str, usage: str, doc: str) -> BuiltInSpec:
    return BuiltInSpec(tuple(forms.split("; ")), usage, doc)


BUILT_INS = {
    "count": _entry("C -> int", "count(things)", "How many there are, copies included."),
    "sum": _entry("ints -> int", "sum(numbers)", "The total; 0 for no numbers."),
    "min": _entry(
        "numbers -> int", "min(a, b, ...)", "The least. Each argument is a number or a collection of numbers."
    ),
    "max": _entry("numbers -> int", "max(a, b, ...)", "The greatest. Write `max(0, numbers)` if there may be none."),
    "abs": _entry("int -> int", "abs(n)", "The number without its sign."),
    "any": _entry("C -> bool", "any(things)", "Whether there is one. Of conditions: whether one holds."),
    "all": _entry("bools -> bool", "all(conditions)", "Whether every one holds."),
    "first": _entry(
        "C -> T?; C int -> list",
        "first(things), first(things, n)",
        "The first, or `none`; or the first n. A pile's top is first.",
    ),
    "last": _entry("C -> T?", "last(things)", "The last, or `none`."),
    "reversed": _entry("C -> list", "reversed(things)", "A list of them, last first."),
    "distinct": _entry("K -> set", "distinct(items)", "A set with one of each."),
    "copies": _entry("K -> bag", "copies(items)", "A bag with every declared copy of each."),
    "position": _entry(
        "item -> int; T C -> int",
        "position(item), position(x, things)",
        "Its place in its kind, or among the things, from 1; 0 if it is not there.",
    ),
    "next": _entry(
        "item -> T; item int -> T",
        "next(item), next(item, n)",
        "The item in play one or n further on in its kind, going round. For a player: the next seat.",
    ),
    "starting_with": _entry(
        "T C -> list", "starting_with(x, things)", "A list of the things that starts at x and goes round."
    ),
    "sorted": _entry("key -> list", "sorted(x in things by key)", "A list, lowest key first. Equals keep their order."),
    "best": _entry("key -> T?", "best(x in things by key)", "The first with the highest key, or `none`."),
    "sole_best": _entry(
        "key -> T?", "sole_best(x in things by key)", "The one with the highest key, or `none` on a tie."
    ),
    "shortfall": _entry(
        "_ _ -> int",
        "shortfall(cost, x in things by items)",
        "How many items of the cost are left unpaid at best, if each x pays any one of its items.",
    ),
    "descending": _entry(
        "ints -> descending",
        "descending(numbers)",
        "A key that compares the highest numbers, then the next highest, and so on.",
    ),
    "step": _entry("P direction -> T?", "step(place, direction)", "The next place that way, or `none`."),
    "offset": _entry(
        "P int int -> T?",
        "offset(place, columns, rows)",
        "The place on a grid whose `column` and `row` are so much greater, or `none`.",
    ),
    "around": _entry("P -> set", "around(place)", "The places one step away in any direction, diagonals too."),
    "ray": _entry(
        "P direction -> list", "ray(place, direction)", "The places that way, nearest first, up to the edge."
    ),
    "line": _entry(
        "P places -> int",
        "line(place, places)",
        "The length of the longest straight run of the places through this one.",
    ),
    "group": _entry(
        "P ways -> set",
        "group(place, places), group(place, links)",
        "Those of the places that connect to this one through each other; or all that the links lead to from it.",
    ),
    "distance": _entry(
        "P P -> int; P P ways -> int",
        "distance(a, b), distance(a, b, places), distance(a, b, links)",
        "The fewest steps between neighbours, only onto these places or along these links; with no way, the number of "
        "places.",
    ),
    "longest_path": _entry(
        "_ -> int; _ _ -> int",
        "longest_path(links), longest_path(x in links by length, places)",
        "The longest way that uses no link twice. With places, it may end anywhere, but pass only through those.",
    ),
    "fits": _entry(
        "_ _ -> bool; _ _ _ -> bool",
        "fits(tile, place, turn)",
        "Whether the place is open, and the turned tile matches each tile next to it.",
    ),
    "region": _entry("part -> set", "region(part)", "The parts of tiles that are joined to this one, and itself."),
    "is_closed": _entry("part -> bool", "is_closed(part)", "Whether its region reaches no empty place."),
    "would": _entry(
        "_ _ -> bool", "would(procedure(...), condition)", "Whether it would hold after the procedure. Nothing changes."
    ),
    "times_seen": _entry(
        "values -> int",
        "times_seen(a, b, ...)",
        "1, and 1 more for each of the last 200 decisions at which these values were as they are now.",
    ),
}
