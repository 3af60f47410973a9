"""Digests of seeded games and of unpickled objects, in the form in which `data/released/pins.json` has them."""

import hashlib
import json
from pathlib import Path

import charon

FOLDER = Path(__file__).parents[1] / "data" / "released"
SEEDS = (1, 2**63 + 5)


def digest(data):
    return hashlib.sha256(json.dumps(data).encode()).hexdigest()[:16]


def pick(things, turn):
    """A spread of choices that needs no random generator, whose numbers could change with Python."""
    return things[(turn * 2654435761 >> 7) % len(things)]


def step(state, turn):
    choices = state.legal_moves() or [outcome for outcome, _ in state.chances()]
    state.apply(move := pick(choices, turn))
    return [choices, move]


def played_out(state):
    steps, views = [], []
    while not state.over:
        if len(steps) % 7 == 0:
            views.append([state.snapshot(), *(state.view(seat) for seat in range(state.game.players))])
        steps.append(step(state, len(steps)))
    result = state.result
    return {"scores": result.scores, "ranks": result.ranks, "moves": digest(steps), "views": digest(views)}


def seeded_games(game):
    return {
        "seeded": [played_out(game.start(seed)) for seed in SEEDS],
        "manual": played_out(game.start(1, manual_chance=True)),
        "playouts": game.start(3).playouts(3, seed=4).mean_scores,
    }


def without_views(games):
    """For rules that combine a kind with `player`: the release also showed the items of seats that were not in play."""
    return [[{**one, "views": None} for one in (*games["seeded"], games["manual"])], games["playouts"]]


def unpickled(thing):
    """What is left to see of a game, a state or an observation."""
    if isinstance(thing, charon.Game):
        return {"params": thing.params, **played_out(thing.start(1))}
    if isinstance(thing, charon.Observation):
        return {"view": digest(thing.view()), "moves": thing.legal_moves()}
    return played_out(thing)
