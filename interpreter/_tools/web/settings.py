"""The parameters, and the fields of one item, as the page's forms show them."""

from typing import Any

from ..._api import Game, rules_of
from ..._base.diagnostics import UsageError
from ..._compiler.item_fields import names_a_field
from ..._model.types import BOOL, INT, BagType
from ..._program.values import describe
from ..variants.show import param_rows


def parameters(game: Game, given: dict[str, object]) -> list[dict[str, Any]]:
    """With each item's field that has been set."""
    rows = [
        row | {"value": game.params[row["name"]], "is_set": row["name"] in given} for row in param_rows(rules_of(game))
    ]
    return rows + [
        {"name": name, "doc": "", "value": value, "is_set": True}
        for name, value in given.items()
        if names_a_field(name)
    ]


def item_form(game: Game, kind_name: object, name: object) -> dict[str, Any]:
    """A bag has a row for each thing that it can hold. Sets and lists are edited in the rules."""
    kind = found.as_written if (found := rules_of(game).kinds.get(str(kind_name))) else None
    if not kind or (item := kind.index.get(str(name))) is None:
        raise UsageError("The rules have no such item.")
    rows: list[dict[str, Any]] = []
    for field in (field for field in kind.fields.values() if not field.generated and field not in kind.parts):
        path, value = f"{kind_name}.{name}.{field.name}", field.values[item]
        if isinstance(field.type, BagType) and isinstance(value, tuple) and field.type.element.item_kind:
            entries = enumerate(field.type.kind.index)
            rows += [
                {"name": f"{path}.{one}", "label": f"{field.name}: {one}", "value": value.count(at)}
                for at, one in entries
            ]
        elif field.type in (INT, BOOL):
            rows.append({"name": path, "label": field.name, "value": bool(value) if field.type == BOOL else value})
        elif field.type.item_kind:
            choices = ["none"] * field.type.optional + list(field.type.kind.index)
            rows.append({"name": path, "label": field.name, "value": describe(field.type, value), "choices": choices})
    source, line, _ = kind.items[item].span.position
    return {"title": str(name), "fields": rows, "file": source.name, "line": line}
