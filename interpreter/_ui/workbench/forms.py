"""The parameters, as the page's form shows them."""

from typing import Any

from ..._api import Game, rules_of
from ..._authoring.variants.show import param_rows
from ..._compiler.item_fields import names_a_field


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
