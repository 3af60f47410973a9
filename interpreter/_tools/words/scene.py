"""The table at one moment, as a viewer sees it: what both the text and the page are drawn from."""

from typing import NamedTuple

from ..._api import (
    Game,
    knowledge_of,
    machine_of,
    rules_of,
)
from ..._knowledge.sight import Seen, Viewer
from ..._model.types import Field, Kind
from ..._program.evaluate import members

Holdings = list[tuple[Field, Seen]]


class Placed(NamedTuple):
    item: int
    x: float
    y: float
    holdings: Holdings


class Scene:
    def __init__(self, game: Game, memory: list[int], viewer: Viewer) -> None:
        self.game = game
        self.rules = rules_of(game)
        self.held: dict[Kind | None, dict[int, Holdings]] = {}
        for field, holder in knowledge_of(game).sight.places(
            [field for field in self.rules.state if self.rules.is_displayed(field)]
        ):
            seen = knowledge_of(game).sight.read(memory, viewer, field, holder)
            self.held.setdefault(field.holder, {}).setdefault(holder, []).append((field, seen))

    def holdings(self, kind: Kind | None, holder: int = 0) -> Holdings:
        return self.held.get(kind, {}).get(holder, [])

    def in_play(self, kind: Kind) -> list[int]:
        return members(machine_of(self.game).program.in_play[kind])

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
        given = self.rules.display.positions if kind.topology.shape in ("graph", "track") else {}
        places = []
        for item in self.in_play(kind):
            x, y = given.get(kind.items[item].name, kind.topology.positions[item])
            places.append(Placed(item, x, y, self.holdings(kind, item)))
        return places
