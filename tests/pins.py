"""What a release gives through its public names. Run as a script on a release, it writes `released/`."""

import gzip
import hashlib
import json
import pickle
import sys
from pathlib import Path

import charon
from charon.adapters import openspiel, pettingzoo

FOLDER = Path(__file__).parent / "released"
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


def through_pettingzoo(game):
    env = pettingzoo.env(game, max_moves=60)
    env.reset(seed=5)
    actions, observations = [], []
    for turn, _ in enumerate(env.agent_iter()):
        seen, _, terminated, truncated, _ = env.last()
        observations.append(seen["observation"].astype(int).tolist())
        legal = seen["action_mask"].nonzero()[0].tolist()
        actions.append([[action, env.move(action)] for action in legal])
        env.step(None if terminated or truncated else pick(legal, turn))
    shape = [int(env.action_space("player_0").n), len(observations[0])]
    return {"shape": shape, "actions": digest(actions), "observations": digest(observations)}


def through_openspiel(game):
    spiel = openspiel.game(game)
    state, actions, observations = spiel.new_initial_state(), [], []
    while not state.is_terminal() and len(actions) < 120:
        legal = state.legal_actions()
        actions.append([[action, state.action_to_string(action)] for action in legal])
        if not state.is_chance_node():
            observations.append([int(value) for value in state.observation_tensor()])
        state.apply_action(pick(legal, len(actions)))
    shape = [spiel.num_distinct_actions(), spiel.max_chance_outcomes(), spiel.observation_tensor_size()]
    return {"shape": shape, "actions": digest(actions), "observations": digest(observations)}


def adapters(game):
    return {"pettingzoo": through_pettingzoo(game), "openspiel": through_openspiel(game)}


def unpickled(thing):
    """What is left to see of a game, a state or an observation."""
    if isinstance(thing, charon.Game):
        return {"params": thing.params, **played_out(thing.start(1))}
    if isinstance(thing, charon.Observation):
        return {"view": digest(thing.view()), "moves": thing.legal_moves()}
    return played_out(thing)


def _things_to_pickle():
    def after(name, steps, players=None, engine="python", manual_chance=False, **more):
        state = charon.load(name, players, engine=engine, **more).start(9, manual_chance)
        for turn in range(steps):
            step(state, turn)
        return state

    yield "game", charon.load("charon", 3, {"rounds": 2}, variants=["charon_powers"])
    yield "game_with_a_sheet", charon.load("charon_red")
    yield "state", after("charon", 70, 4)
    yield "state_native", after("market_town", 30, 3, "native")
    yield "state_manual", after("hearts", 60, manual_chance=True)
    yield "state_between_secret_bids", after("goofspiel", 5)
    yield "state_with_pieces", after("wildfire", 9)
    yield "sample", after("hearts", 20).observe(1).sample(3)
    yield "observation", after("leduc_poker", 1).observe(1)


def write(names):
    pinned = {"games": {}, "pickles": {}}
    for name in names:
        for players in range(1, 8):
            try:
                game = charon.load(name, players, engine="python")
            except charon.UsageError:
                continue
            pinned["games"][f"{name} {players}"] = seeded_games(game) | adapters(game)
    for name, thing in _things_to_pickle():
        data = pickle.dumps(thing)
        (FOLDER / f"{name}.pickle.gz").write_bytes(gzip.compress(data, mtime=0))
        pinned["pickles"][name] = unpickled(pickle.loads(data))
    parts = (
        f'"{section}": {{\n' + ",\n".join(f'"{key}": {json.dumps(value)}' for key, value in pins.items()) + "\n}"
        for section, pins in pinned.items()
    )
    (FOLDER / "pins.json").write_text("{" + ",\n".join(parts) + "}\n")


if __name__ == "__main__":
    write(sys.argv[1:])
