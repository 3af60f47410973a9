"""Paths and regions on generated maps, against NetworkX."""

import random
from itertools import combinations, product

import networkx as nx
import pytest
from support import THOROUGH, checking, game_of

SEEDS = range(4 * THOROUGH)
SIDES = {
    "square": [(0, -1), (1, 0), (0, 1), (-1, 0)],
    "hex": [(1, -1), (2, 0), (1, 1), (-1, 1), (-2, 0), (-1, -1)],
}


def both_engines(text):
    return checking(game_of(text)), game_of(text, engine="native")


def longest_trail(links, barred):
    """The heaviest set of links that can be walked in one go. A barred place is a place of its own for each link."""

    def is_one_way(chosen):
        graph = nx.MultiGraph([tuple((end, at) if end in barred else end for end in link[:2]) for at, link in chosen])
        return nx.has_eulerian_path(graph)

    subsets = (chosen for size in range(1, len(links) + 1) for chosen in combinations(enumerate(links), size))
    weighed = sorted(((sum(link[2] for _, link in chosen), chosen) for chosen in subsets), reverse=True)
    return next((weight for weight, chosen in weighed if is_one_way(chosen)), 0)


@pytest.mark.parametrize("seed", SEEDS)
def test_paths_along_links(seed):
    stream = random.Random(seed)
    # The towns that are used lie across a machine word's edge, and so do the links.
    count, used = [(7, range(7)), (300, range(60, 67))][seed % 2]
    links = [(*stream.sample(used, 2), stream.randrange(6)) for _ in range(70 if seed % 4 > 1 else 12)]
    rows = ", ".join(f"r{at}: {{a: t{a}, b: t{b}, length: {n}}}" for at, (a, b, n) in enumerate(links))
    text = f"""
        kinds:
          town: {{items: [{", ".join(f"t{at}" for at in range(count))}]}}
          route: {{links: town, fields: {{a: town, b: town, length: int}}, items: {{{rows}}}}}
        state:
          game: {{own: set of route, barred: set of town, free: int, blocked: int, near: set of town,
                 steps: list of int}}
        play: |
          repeat 10:
            roll r from route
            add r to own
            roll t from [{", ".join(f"t{at}" for at in used)}]
            barred = [t] + first(barred, 1)
            free = longest_path(x in own by x.length)
            blocked = longest_path(x in own by x.length, town - barred)
            near = group(t{used[0]}, own)
            steps = [distance(x, t{used[1]}, own) for x in town where x >= t{used[0]} and x <= t{used[-1]}]
            p1 chooses:
              go_on
        result: {{score: 0}}
    """
    games = both_engines(text)
    for play in range(4):
        states = [game.start(play) for game in games]
        while not states[0].over:
            table = states[0].snapshot()["game"]
            assert table == states[1].snapshot()["game"]
            own, barred = [links[int(name[1:])] for name in table["own"]], {int(name[1:]) for name in table["barred"]}
            (graph := nx.MultiGraph([link[:2] for link in own])).add_nodes_from(used)
            lengths = nx.single_source_shortest_path_length(graph, used[1])
            assert (table["free"], table["blocked"]) == (longest_trail(own, set()), longest_trail(own, barred))
            assert {int(name[1:]) for name in table["near"]} == nx.node_connected_component(graph, used[0])
            assert table["steps"] == [lengths.get(town, count) for town in used]
            for state in states:
                state.apply("go_on")


class Map:
    """Tiles at points, each with its design and its turn."""

    def __init__(self, designs, sides, width):
        self.designs, self.sides, self.width, self.laid = designs, sides, width, {}

    def along(self, tile, turn, side):
        """The parts along a side, clockwise, each with its terrain."""
        terrains, rim = self.designs[tile.rpartition("_")[0]]
        first = (side - turn) % len(self.sides) * self.width
        return [((tile, part), terrains[part]) for part in rim[first : first + self.width]]

    def meetings(self, point, tile, turn):
        """For each stretch of the rim: our part, and the one that it faces or None."""
        for side, (dx, dy) in enumerate(self.sides):
            other = self.laid.get((point[0] + dx, point[1] + dy))
            theirs = self.along(*other, side + len(self.sides) // 2)[::-1] if other else [None] * self.width
            yield from zip(self.along(tile, turn, side), theirs, strict=True)

    def open_points(self):
        return {(x + dx, y + dy) for x, y in self.laid for dx, dy in self.sides} - set(self.laid) or {(0, 0)}

    def fits(self, point, tile, turn):
        return all(theirs is None or ours[1] == theirs[1] for ours, theirs in self.meetings(point, tile, turn))

    def regions(self):
        """For each part of a laid tile: the size of its region, and whether that is closed."""
        graph, loose = nx.Graph(), set()
        for point, (tile, turn) in self.laid.items():
            graph.add_nodes_from((tile, part) for part in range(len(self.designs[tile.rpartition("_")[0]][0])))
            for ours, theirs in self.meetings(point, tile, turn):
                graph.add_edges_from([(ours[0], theirs[0])] if theirs else [])
                loose |= set() if theirs else {ours[0]}
        regions = nx.connected_components(graph)
        return {part: (len(region), loose.isdisjoint(region)) for region in regions for part in region}


@pytest.mark.parametrize("seed", SEEDS)
def test_regions_of_laid_tiles(seed):
    stream, shape = random.Random(seed), list(SIDES)[seed % 2]
    sides, width, designs = SIDES[shape], [2, 1, 1, 1][seed % 4], {}
    for number in range(6):
        terrains = [stream.choice("aab") for _ in range(stream.randint(2, 4))]
        designs[f"d{number}"] = terrains, [stream.randrange(len(terrains)) for _ in range(len(sides) * width)]
    rows = (
        f"{name}: {{copies: 5, parts: {parts}, rim: {[n + 1 for n in rim]}}}" for name, (parts, rim) in designs.items()
    )
    text = f"""
        kinds:
          terrain: {{items: [a, b]}}
          tile: {{pieces: true, fields: {{parts: list of terrain, rim: list of int}}, items: {{{", ".join(rows)}}}}}
        board: {{cell: {{tiles: {{of: tile, shape: {shape}}}}}, part: {{parts: {{of: cell}}}}}}
        state:
          game: {{pile: {{type: set of tile, start: tile}}, drawn: optional tile}}
          part: {{size: int, closed: bool}}
          cell: {{near: int}}
        play: |
          while any(pile):
            draw drawn from pile
            p1 chooses:
              put(c in cell, r in 0..{len(sides) - 1} where fits(drawn, c, r)): lay drawn on c turned r
              pass
            for x in part: x.size = count(region(x)); x.closed = is_closed(x)
            for c in cell: c.near = count(k in around(c) where k.tile != none)
        result: {{score: 0}}
    """
    states, table, closed = [game.start(seed) for game in both_engines(text)], Map(designs, sides, width), 0
    around = sides if shape == "hex" else [(dx, dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1) if dx or dy]
    while not states[0].over:
        view = states[0].snapshot()
        assert view == states[1].snapshot()
        tile, cells = view["game"]["drawn"], view["items"]["cell"]
        points = {(cell["column"], cell["row"]): name for name, cell in cells.items() if cell["is_open"]}
        assert set(points) == table.open_points()
        for (x, y), name in points.items():
            assert cells[name]["near"] == sum((x + dx, y + dy) in table.laid for dx, dy in around)
        fitting = [(point, turn) for point in points for turn in range(len(sides)) if table.fits(point, tile, turn)]
        assert {*states[0].legal_moves()} == {"pass", *(f"put {points[point]} {turn}" for point, turn in fitting)}
        for (laid, part), expected in table.regions().items():
            own = [state for name, state in view["items"]["part"].items() if name.startswith(f"{laid}_")]
            assert (own[part]["size"], own[part]["closed"]) == expected
            closed += expected[1] and expected[0] > 1
        # Staying near the middle closes regions.
        point, turn = min(fitting, key=lambda way: abs(way[0][0]) + abs(way[0][1]) + stream.random(), default=(0, 0))
        table.laid |= {point: (tile, turn)} if fitting else {}
        for state in states:
            state.apply(f"put {points[point]} {turn}" if fitting else "pass")
    assert len(table.laid) > 15 and (closed or seed)


@pytest.mark.parametrize("engine", ["python", "native"])
def test_shortfall_is_what_the_best_matching_leaves(engine):
    sets = [names for size in (1, 2, 3) for names in combinations("abcd", size)]
    rows = ", ".join(f"{''.join(names)}_maker: {{makes: [{', '.join(names)}]}}" for names in sets)
    text = f"""
        kinds:
          good: {{items: [a, b, c, d]}}
          maker: {{fields: {{makes: set of good}}, items: {{{rows}}}}}
        state: {{game: {{cost: {{type: list of good, size: 6}}, own: list of maker}}}}
        play: |
          roll n from 0..6
          repeat n: roll g from good; add g to cost
          repeat 4: roll m from maker; add m to own
        result: {{score: "shortfall(cost, x in own by x.makes)"}}
    """
    game = checking(game_of(text, engine=engine))
    for seed in range(200):
        table = (state := game.start(seed)).snapshot()["game"]
        pairs = product(enumerate(table["cost"]), enumerate(table["own"], 10))
        graph = nx.Graph((unit, maker) for (unit, good), (maker, name) in pairs if good in name.partition("_")[0])
        assert state.result.scores[0] == len(table["cost"]) - len(nx.max_weight_matching(graph))
