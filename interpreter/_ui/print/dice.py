"""The dice that the rules roll, and how to roll each with ordinary ones."""

import math
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import TypeAlias

from ..._base.wording import told_apart
from ..._model import statements as s
from ..._model import terms as t
from ..._model.types import INT, Field, Type
from ..render.svg.looks import RANKS
from ..render.text.words import value_words
from .decks import face_words
from .model import Die, LeftOut
from .roles import Analysis, Role, is_named

ORDINARY_SIDES = (6, 4, 8, 10, 12, 20, 100)
"""The commonest first. A hundred sides are two ten-sided dice."""
_MOST_DICE_A_ROLL, _MOST_OF_A_DIE = 12, 20

_Faces: TypeAlias = tuple[Type, tuple[tuple[int, int], ...]]


def dice(game: Analysis) -> tuple[list[Die], list[LeftOut]]:
    names: dict[_Faces, str] = {}
    left_out: dict[str, LeftOut] = {}
    for roll in game.flow.rolls:
        found = _faces_rolled(game, roll)
        if not found or len(found) > _MOST_DICE_A_ROLL or max(_sides(one) for _, one in found) > max(ORDINARY_SIDES):
            noun = kind.name if (kind := roll.local.type.item_kind) else "number"
            why = (
                f"line {roll.span.position.line} picks one at random, in a way that no one die does: "
                "number the choices, and roll for one"
            )
            left_out.setdefault(noun, LeftOut(f"random {noun}", why))
            continue
        for faces in found:
            names.setdefault(faces, _name(roll))
    found_dice = [_die(game, faces, name) for faces, name in zip(names, told_apart(names.values()), strict=True)]
    return found_dice, list(left_out.values())


def _sides(outcomes: tuple[tuple[int, int], ...]) -> int:
    return sum(weight for _, weight in outcomes)


def _name(roll: s.Draw) -> str:
    return kind.name if (kind := roll.local.type.item_kind) else roll.local.name


def _faces_rolled(game: Analysis, roll: s.Draw) -> list[_Faces]:
    """Those of each die that the statement rolls. There are none if it picks among things on the table."""
    source, kind = roll.source, roll.local.type.item_kind
    rolled = [(draw.type, draw.outcomes) for draw in game.survey.draws if draw.span == roll.span]
    is_of_the_table = source.dynamic or any(local.type.is_collection for local in source.free)
    if rolled:
        has_own_faces = kind and game.roles.get(kind) is Role.DIE_FACE or isinstance(source, t.FieldOf)
        return [] if is_of_the_table and not has_own_faces else rolled
    # No trial game came to it.
    while isinstance(source, t.Convert):
        source = source.inner
    if isinstance(source, t.Whole) and kind:
        return [(kind.type, tuple((item, 1) for item in game.items(kind)))]
    values: list[int | None] = []
    if isinstance(source, t.Between):
        first, last = t.fixed_number(source.left), t.fixed_number(source.right)
        values = [] if first is None or last is None else list(range(first, last + 1)[: max(ORDINARY_SIDES) + 1])
    elif isinstance(source, t.ListOf):
        values = [t.fixed_number(term) for term in source.args]
    weights = Counter(value for value in values if value is not None)
    return [(roll.local.type, tuple(sorted(weights.items())))] if values and None not in values else []


def _die(game: Analysis, faces: _Faces, name: str) -> Die:
    type_, outcomes = faces
    texts = [(_face_text(game, type_, value), weight) for value, weight in outcomes]
    is_ordinary = texts == [(str(number), 1) for number in range(1, len(texts) + 1)] and len(texts) in ORDINARY_SIDES
    if is_ordinary:
        return Die(f"d{len(texts)}", f"d{len(texts)}", _count(game, faces), texts, is_ordinary=True)
    label = game.rules.label(name)
    return Die(name, label if is_named(name, "die", "dice") else f"{label} die", _count(game, faces), texts, False)


def _face_text(game: Analysis, type_: Type, value: int) -> str:
    if not (kind := type_.item_kind):
        return value_words(type_, value)
    item = kind.items[value]
    if "number" in kind.fields and kind.fields["number"].type == INT and len(kind.fields) == 1 and not item.label:
        return str(kind.fields["number"].values[value])
    if RANKS.get(item.name, "").isdigit() and not (item.label or game.faces.has_faces(kind)):
        return RANKS[item.name]
    face = game.faces.of(kind, value)
    title = f"{face['symbol']} {game.looks.label(kind, value)}".strip()
    return "\n".join(filter(None, [title, face_words(face)]))


def _count(game: Analysis, faces: _Faces) -> int:
    """As many as are usually rolled together, or as lie on the table at once."""
    together = Counter(
        len(list(run))
        for trial in game.survey.trials
        for draws in trial.draws
        for rolled, run in groupby(draws, key=lambda draw: (draw.type, draw.outcomes))
        if rolled == faces
    )
    count = together.most_common(1)[0][0] if together else 1
    kind = faces[0].item_kind
    if kind and game.roles.get(kind) is Role.DIE_FACE or faces[0] == INT:
        kept = [field for field in game.fields_of(faces[0]) if kind or holds_dice(game, field)]
        count = max(count, game.peak_in_all(kept).most)
    return min(count, _MOST_OF_A_DIE)


def holds_dice(game: Analysis, state: Field) -> bool:
    """Whether it is a list of numbers that are dice as they fell."""
    is_rolled = any(roll.local.type == INT for roll in game.flow.rolls)
    return is_rolled and state.type.is_collection and is_named(state.name, "die", "dice", "roll", "rolls", "rolled")


def stand_in(die: Die) -> int:
    """The sides of the ordinary die to roll for it: one that needs no second roll, if there is one."""
    shares = die.sides // math.gcd(*(share for _, share in die.faces))
    fitting = [sides for sides in ORDINARY_SIDES if sides >= shares]
    return next((sides for sides in fitting if sides % shares == 0), min(fitting))


def die_table(die: Die) -> Iterator[tuple[str, str]]:
    """What each roll of its `stand_in` means."""
    sides, unit = stand_in(die), math.gcd(*(share for _, share in die.faces))
    each = sides // (die.sides // unit)
    rows = [(text, share // unit * each) for text, share in die.faces]
    rows.append(("roll again", sides - sum(count for _, count in rows)))
    first = 1
    for text, count in rows:
        if count:
            yield str(first) if count == 1 else f"{first}–{first + count - 1}", text
        first += count
