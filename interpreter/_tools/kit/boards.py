"""The boards, empty, as they are before the first move."""

from collections.abc import Iterator
from typing import NamedTuple

from ..._api import Game, machine_of
from ..table.picture import Picture
from ..table.shapes import UNIT, Shape, size_of
from ..words.scene import Scene

_MILLIMETRES_A_PLACE, _FOR_A_PLACE_WITH_SITES, _FOR_A_MAP_OF_ROUTES = 25, 58, 46
_LARGEST_SIDE = 1_000


class Board(NamedTuple):
    """In millimetres."""

    name: str
    drawing: Shape
    width: float
    height: float


def boards(game: Game) -> Iterator[Board]:
    """A map that grows has no board, nor has a grid too great for a table."""
    scene = Scene(game, list(machine_of(game).program.memory), None)
    scene.held = {}
    for own in scene.own_boards.values():
        for places in own.values():
            places |= {place: [] for place in places}
    picture, growing = Picture(scene), {tiling.places.name for tiling in scene.maps}
    scales = {kind.name: _FOR_A_PLACE_WITH_SITES for kind, sites in scene.boards if sites}
    scales |= {routes.places.name: _FOR_A_MAP_OF_ROUTES for routes in picture.routes}
    drawings = [(one, "") for one in picture.shared_boards()]
    drawings += [(one, f" of p{seat + 1}") for seat in range(game.players) for one in picture.own_boards(seat)]
    for drawing, whose in drawings:
        if drawing and (name := drawing[1]["aria-label"]) not in growing:
            width, height = (side * scales.get(name, _MILLIMETRES_A_PLACE) / UNIT for side in size_of(drawing))
            shrink = min(1.0, _LARGEST_SIDE / max(width, height))
            if shrink == 1 or name in scales:
                yield Board(f"The {name} board{whose}", drawing, width * shrink, height * shrink)
