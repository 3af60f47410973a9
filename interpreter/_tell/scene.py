"""The table at one moment, as a viewer sees it: what both the text and the page are drawn from."""

from typing import NamedTuple

from .._check.types import Field, Kind
from .._ir.evaluate import members
from .._play.game import Game
from .._play.sight import Seen, Viewer

Holdings = list[tuple[Field, Seen]]


class Placed(NamedTuple):
    item: int
    x: float
    y: float
    holdings: Holdings


class Scene:
    def __init__(self, game: Game, memory: list[int], viewer: Viewer) -> None:
        self.game = game
        self.rules = game._rules
        self.held: dict[Kind | None, dict[int, Holdings]] = {}
        for field, holder in game._sight.places(
            [field for field in self.rules.state if self.rules.is_displayed(field)]
        ):
            seen = game._sight.read(memory, viewer, field, holder)
            self.held.setdefault(field.holder, {}).setdefault(holder, []).append((field, seen))

    def holdings(self, kind: Kind | None, holder: int = 0) -> Holdings:
        return self.held.get(kind, {}).get(holder, [])

    def in_play(self, kind: Kind) -> list[int]:
        return members(self.game._lowerer.in_play(kind))

    @property
    def boards(self) -> list[tuple[Kind, list[Kind]]]:
        """Each board, with the kinds of sites that lie on it."""
        kinds = [kind for kind in self.rules.kinds.values() if kind.topology]
        bases = {kind: kind.topology.base for kind in kinds if kind.topology}
        return [(kind, [other for other in kinds if bases[other] is kind]) for kind in kinds if not bases[kind]]

    @property
    def others(self) -> list[Kind]:
        """The kinds that have state and lie on no board."""
        return [kind for kind in self.held if kind and kind is not self.rules.player and not kind.topology]

    def places(self, kind: Kind) -> list[Placed]:
        assert kind.topology
        given = (
            self.rules.document.mapping("display").mapping("positions")
            if kind.topology.shape in ("graph", "track")
            else None
        )
        places = []
        for item in self.in_play(kind):
            x, y = kind.topology.positions[item]
            if given and (pair := getattr(given.get(kind.items[item].name), "items", None)):
                x, y = (float(max(-200, min(part.number, 200))) for part in pair)
            places.append(Placed(item, x, y, self.holdings(kind, item)))
        return places
