"""The names under `display`, and what it says about them."""

from ..._base.wording import a
from ..._model.rules import Display
from ..._source.read.nodes import Mapping, Sequence, as_mapping, scalars
from .names import Names

_FURTHEST_POSITION = 200


def check_display(names: Names) -> Display:
    rules = names.rules
    things = [
        *(option.name for option in rules.options),
        *(name.rpartition(".")[2] for name in rules.routines),
        *(choice.name for choice in names.choices if choice.name),
        *(field.name for field in rules.state),
        *(name for kind in rules.kinds.values() for name in kind.fields),
        *rules.player.index,
    ]
    places = [name for kind in rules.kinds.values() if kind.topology for name in kind.index]
    wanted = {"colors": ("item or seat", list(names.items)), "positions": ("place", places)}
    wanted["hide"] = ("piece of state", [field.name for field in rules.state])
    for section, node in (display := names.document.mapping("display")):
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
                    "unknown-name", key.span, key.text, message, known, "An item has its own `label` and `doc`."
                )
    return _as_written(display)


def _as_written(display: Mapping) -> Display:
    labels, help_, colors = (
        {key.text: section.text(key.text) for key, _ in section}
        for section in map(display.mapping, ("labels", "help", "colors"))
    )
    positions = {}
    for place, pair in display.mapping("positions"):
        numbers = [max(-_FURTHEST_POSITION, min(part.number or 0, _FURTHEST_POSITION)) for part in scalars(pair)]
        if len(numbers) == 2:
            positions[place.text] = (float(numbers[0]), float(numbers[1]))
    return Display(labels, help_, colors, positions, frozenset(name.text for name in scalars(display.get("hide"))))
