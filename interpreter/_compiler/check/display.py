"""Checks the `display` section."""

from dataclasses import replace

from ..._base.wording import a
from ..._model.rules import Display
from ..._model.types import BOOL, INT
from ..._source.read.nodes import Mapping, Sequence, as_mapping, scalars
from . import display_texts
from .names import Names
from .pictures import pictures

_FURTHEST_POSITION = 200
_LONGEST_SYMBOL = 8
"""In code points, of which one emoji may take several."""


def check_display(names: Names) -> Display:
    rules = names.rules
    things = [
        *(option.name for option in rules.options),
        *(name.rpartition(".")[2] for name in rules.routines),
        *(choice.name for choice in names.choices if choice.name),
        *(field.name for field in rules.state),
        *(name for kind in rules.kinds.values() for name in kind.fields),
        *rules.player.index,
        *rules.functions,
        *rules.params,
        "score",
    ]
    places = [name for kind in rules.kinds.values() if kind.topology for name in kind.index]
    wanted = {"colors": ("item or seat", list(names.items)), "positions": ("place", places)}
    wanted["hide"] = ("piece of state", [field.name for field in rules.state])
    wanted["symbols"] = ("item, field or piece of state", [*names.items, *things])
    wanted["faces"] = ("kind", list(rules.kinds))
    wanted["pictures"] = ("item or kind", [*names.items, *rules.kinds])
    wanted["now"] = wanted["faces"]
    piles = [name for name, field in rules.player.state.items() if field.type.is_collection]
    wanted["capacity"] = ("pile that each seat has", piles)
    moves = [option.name for option in rules.options]
    wanted["sentences"] = ("move", moves)
    wanted["questions"] = ("choice or move", [*moves, *(choice.name for choice in names.choices if choice.name)])
    wanted["reasons"] = ("function", list(rules.functions))
    for section, node in (display := names.document.mapping("display")):
        if section.text in ("guide", "counters", "notices"):  # their keys are the designer's own words
            continue
        noun, known = wanted.get(section.text, ("move, phase, choice, piece of state or seat", things))
        is_known = set(known)
        for key, _ in (entries := as_mapping(node)):
            is_seat = key.text[:1] == "p" and key.text[1:].isdigit()
            if key.text not in is_known and key.span in names.report.inherited:
                entries.pop(key.text)
                names_left = Sequence([name for name, _ in entries], node.span)
                display.put(section, entries if isinstance(node, Mapping) else names_left)
            elif key.text not in is_known and not is_seat:
                message = f"`{key.text}` is not {a(noun)}"
                names.report.unknown(
                    "unknown-name",
                    key.span,
                    key.text,
                    message,
                    known=known,
                    hint="An item has its own `label` and `doc`.",
                )
    faces = _faces(names, display.mapping("faces"))
    files = pictures(names, display.mapping("pictures"))
    written = _as_written(display)
    result = replace(
        written,
        help={key: display_texts.with_parameters(rules, text) for key, text in written.help.items()},
        faces=faces,
        pictures=files,
        sentences=display_texts.sentences(names, display.mapping("sentences")),
        questions=display_texts.questions(names, display.mapping("questions")),
        counters=display_texts.about_the_player(names, display.mapping("counters"), INT),
        notices=display_texts.about_the_player(names, display.mapping("notices"), BOOL),
        capacity=display_texts.capacities(names, display.mapping("capacity")),
        now=display_texts.present_values(names, display.mapping("now")),
    )
    for key, value in display.mapping("symbols"):
        if len(result.symbols[key.text]) > _LONGEST_SYMBOL:
            hint = "Write one sign, such as ★, or up to three letters."
            names.report.error("bad-value", value.span, "this is too long for a symbol", hint)
    return result


def _faces(names: Names, faces: Mapping) -> dict[str, dict[str, list[str]]]:
    found: dict[str, dict[str, list[str]]] = {}
    for key, face in faces:
        known = names.rules.kinds[key.text].as_written.fields if key.text in names.rules.kinds else None
        for place, fields in as_mapping(face) if known is not None else ():
            for name in scalars(fields):
                if name.text in (known or ()):
                    found.setdefault(key.text, {}).setdefault(place.text, []).append(name.text)
                elif name.span not in names.report.inherited:
                    message = f"{a(key.text)} has no field `{name.text}`"
                    names.report.unknown("unknown-name", name.span, name.text, message, known or ())
    return found


def _as_written(display: Mapping) -> Display:
    labels, help_, colors, symbols, reasons, guide = (
        {key.text: section.text(key.text) for key, _ in section}
        for section in map(display.mapping, ("labels", "help", "colors", "symbols", "reasons", "guide"))
    )
    positions = {}
    for place, pair in display.mapping("positions"):
        numbers = [max(-_FURTHEST_POSITION, min(part.number or 0, _FURTHEST_POSITION)) for part in scalars(pair)]
        if len(numbers) == 2:
            positions[place.text] = (float(numbers[0]), float(numbers[1]))
    hidden = frozenset(name.text for name in scalars(display.get("hide")))
    return Display(
        labels,
        help=help_,
        colors=colors,
        positions=positions,
        hidden=hidden,
        symbols=symbols,
        reasons=reasons,
        guide=guide,
    )
