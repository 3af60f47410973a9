"""The boards, empty, as they are before the first move."""

from ..._api import machine_of
from ..._model.types import BOOL
from ..render.svg.shapes import UNIT, Shape, size_of
from ..render.svg.table import TableDrawing
from ..render.text.scene import Scene
from .decks import TILE_WIDTH
from .model import TOKEN_SIDE, Board, LeftOut, Size
from .roles import Analysis, Role

_PLACE, _PLACE_WITH_PILES, _PLACE_WITH_SITES, _UNIT_OF_A_ROUTE_MAP = 25, 40, 64, 46
_LONGEST_SIDE = 1_000


def boards(game: Analysis, card_size: Size) -> tuple[list[Board], list[LeftOut]]:
    scene = Scene(game.game, list(machine_of(game.game).program.memory), None)
    scene.held = {}
    for own in scene.own_boards.values():
        for places in own.values():
            places |= {place: [] for place in places}
    table = TableDrawing(scene)

    widths = {kind.name: float(_PLACE_WITH_SITES) for kind, sites in scene.boards if sites}
    widths |= {routes.places.name: _UNIT_OF_A_ROUTE_MAP for routes in table.routes}
    for state in game.shown:
        place = state.each or state.holder
        if place and place.topology and not (state.type.item_kind or state.type == BOOL):
            widths.setdefault(place.name, _PLACE_WITH_PILES)
    to_scale = _places_for_cards_and_tiles(game, card_size)
    widths |= {name: max(width, widths.get(name, 0)) for name, width in to_scale.items()}

    drawings: list[tuple[Shape | None, str]] = [(one, "") for one in table.shared_boards()]
    for seat in range(game.game.players):
        drawings += [(one, f" of {game.looks.label(game.rules.player, seat)}") for one in table.own_boards(seat)]
    growing = [tiling.places.name for tiling in scene.maps]
    found = []
    left_out = dict.fromkeys(growing, "this map grows as its tiles are laid, so it needs no board")
    for drawing, whose in drawings:
        if not drawing or (name := drawing[1]["aria-label"]) in growing:
            continue
        across, down = (side / UNIT for side in size_of(drawing))
        width = min(widths.get(name, _PLACE), _LONGEST_SIDE / max(across, down))
        kind = game.rules.kinds[name]
        if width < TOKEN_SIDE and kind.topology and kind.topology.columns:
            left_out[name] = (
                f"a board of {kind.topology.columns} by {kind.topology.rows} places with room for the tokens "
                "would be over a metre across: use squared paper"
            )
            continue
        label = f"The {game.rules.label(name)} board{whose}"
        found.append(Board(name, label, drawing, Size(across * width, down * width), width, name in to_scale))
    return found, [LeftOut(name, why) for name, why in left_out.items()]


def _places_for_cards_and_tiles(game: Analysis, card_size: Size) -> dict[str, float]:
    """By board: how wide a place has to be for what lies on it."""
    widths: dict[str, float] = {}
    for role, width in ((Role.TILE, TILE_WIDTH), (Role.CARD, max(card_size))):
        widths |= {grid.name: width for kind in game.kinds(role) if (grid := game.grid_under(kind))}
    return widths
