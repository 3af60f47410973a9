"""How often each place of a board is chosen, for each option that names one."""

from dataclasses import dataclass

from .catalogue import Catalogue
from .counterfactual import MADE
from .paired_play import TrialSums


@dataclass
class Place:
    name: str
    x: float
    y: float
    times: float


@dataclass
class HeatMap:
    option: str
    kind: str
    places: list[Place]


def heat_maps(catalogue: Catalogue, tried: TrialSums) -> list[HeatMap]:
    maps: dict[tuple[str, str], HeatMap] = {}
    for number, one in enumerate(catalogue.all):
        topology = one.kind.topology if one.kind and one.role is None else None
        if one.kind and topology and topology.positions:
            given = catalogue.rules.display.positions if topology.shape in ("graph", "track") else {}
            x, y = given.get(one.item, topology.positions[one.kind.index[one.item]])
            own = maps.setdefault((one.option, one.kind.name), HeatMap(one.option, one.kind.name, []))
            own.places.append(Place(one.item, x, y, tried.a_game(MADE, number)))
    return [one for one in maps.values() if any(place.times for place in one.places)]
