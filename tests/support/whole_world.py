"""The table at which the oracle of a generated game plays: its state, its board, and the record of what must happen."""

import random
from collections import Counter
from fractions import Fraction
from typing import NamedTuple

PREFIXES = {"card": "c", "tool": "t", "player": "p", "spot": "spot_"}


class Break(Exception):
    pass


class Return(Exception):
    """Its argument is what the procedure gives."""


class Instead(Exception):
    pass


class EndGame(Exception):
    pass


class Step(NamedTuple):
    """A decision or a draw. `offers` gives each move a probability, or None if a player picks it."""

    player: int | None
    phase: list
    offers: dict
    trace: int
    move: str


class Board:
    """Places are numbers from 0. `ways` gives each direction's map from a place to the next."""

    def __init__(self, stream):
        self.shape, self.ways, self.lines = stream.choice(["grid", "track", "graph"]), {}, []
        self.names = [f"spot_{at + 1}" for at in range(6)]
        getattr(self, f"_{self.shape}")(stream)

    def _grid(self, stream):
        columns, rows = stream.randint(3, 4), stream.randint(2, 3)
        places = [(column, row) for row in range(rows) for column in range(columns)]
        self.names = [f"{'ABCD'[column]}{row + 1}" for column, row in places]
        self.text = f"grid: {{columns: {columns}, rows: {rows}}}"

        def way(right, down):
            moved = [(column + right, row + down) for column, row in places]
            return {at: places.index(place) for at, place in enumerate(moved) if place in places}

        self.ways = {"east": way(1, 0), "west": way(-1, 0), "south": way(0, 1), "north": way(0, -1)}
        self.links = {link for way in self.ways.values() for link in way.items()}
        self.ways |= {"south_east": way(1, 1), "north_west": way(-1, -1)}
        self.ways |= {"north_east": way(1, -1), "south_west": way(-1, 1)}
        names = list(self.ways)
        self.lines = list(zip(names[::2], names[1::2], strict=True))

    def _track(self, _):
        self.text = "track: {length: 6}"
        self.ways = {"forward": {at: at + 1 for at in range(5)}, "back": {at + 1: at for at in range(5)}}
        self.links = {link for way in self.ways.values() for link in way.items()}
        self.lines = [("forward", "back")]

    def _graph(self, stream):
        later = [[other for other in range(at + 1, 6) if stream.random() < 0.3] for at in range(6)]
        rows = (f"{self.names[at]}: [{', '.join(self.names[other] for other in later[at])}]" for at in range(6))
        self.text = f"graph: {{{', '.join(rows)}}}"
        self.links = {link for at in range(6) for other in later[at] for link in ((at, other), (other, at))}

    def ray(self, place, way):
        following = self.ways[way].get(place)
        return [] if following is None else [following, *self.ray(following, way)]

    def line(self, place, places):
        def run(way):
            return next(at for at, other in enumerate([*self.ray(place, way), None]) if other not in places)

        return max(1 + run(way) + run(back) for way, back in self.lines)

    def distances(self, place, places):
        """To each of the places that can be reached through the others."""
        found, edge, steps = {}, {place}, 0
        while edge:
            found |= dict.fromkeys(edge, steps)
            edge, steps = {to for at, to in self.links if at in edge and to in places and to not in found}, steps + 1
        return found

    def distance(self, place, other, places=None):
        return self.distances(place, range(len(self.names)) if places is None else places).get(other, len(self.names))


class Setting:
    """What is fixed before play. Items and players are numbers from 0."""

    def __init__(self, stream):
        self.players, self.cards = stream.randint(2, 3), stream.choice([5, 70, 300])
        self.tools = stream.choice([3, stream.randint(10, 40)])
        self.board = Board(stream)
        # Most cards that are named lie on either side of a machine word's edge.
        edges = {0, 1, 2, 63, 64, 255, 256, self.cards - 2, self.cards - 1}
        self.named = {
            "card": sorted(at for at in edges if at < self.cards),
            "tool": range(self.tools),
            "player": range(self.players),
            "spot": range(len(self.board.names)),
        }

    def word(self, type_, value):
        if type_ == "int":
            return str(value)
        if type_ == "spot":
            return self.board.names[value]
        return f"{PREFIXES[type_]}{value + (type_ == 'player')}"

    def weight(self, card):
        return card * 7 % 11 - 2

    def sort(self, card):
        return card % self.tools


class World:
    """State goes by its name, or by its name and its holder. Every collection is a list that is never changed."""

    def __init__(self, setting, start, seed):
        self.setting, self.board, self.state = setting, setting.board, dict(start)
        self.stream = random.Random(seed)
        self.phase, self.steps, self.reached = [], [], set()

    def __getitem__(self, key):
        return self.state[key]

    def __setitem__(self, key, value):
        self.state[key] = value

    def mark(self, number):
        """The trace depends on the order of the marks, so whatever runs too early, or twice, shows."""
        self["trace"] = (self["trace"] * 31 + number) % 9973

    def ask(self, player, groups):
        """Takes a group first, so that an option with many moves does not crowd out the others."""
        move = self.stream.choice(self.stream.choice([group for group in groups if group]))
        offers = {move: None for group in groups for move in group}
        self.steps.append(Step(player, list(self.phase), offers, self["trace"], move))
        return move

    def draw(self, type_, entries):
        def move(entry):
            return f"chance {self.setting.word(type_, entry)}"

        offers = {move(entry): Fraction(count, len(entries)) for entry, count in Counter(entries).items()}
        drawn = self.stream.choice([entries[-1], self.stream.choice(entries), self.stream.choice(entries)])
        self.steps.append(Step(None, list(self.phase), offers, self["trace"], move(drawn)))
        return drawn
