"""Steps a second through the adapters, each with its observation and its mask. The actions are drawn at random."""

import random
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyspiel
from calls import elsewhere, released_package
from measuring import Work, finish, heading, rates, report

import charon
from charon.adapters import batch

SIZE = 256
_PETTINGZOO = """
import random, sys, charon
from charon.adapters import pettingzoo
settings = {"encoding": int(sys.argv[3])} if sys.argv[3:] else {}
env, choice = pettingzoo.env(charon.load(sys.argv[1], int(sys.argv[2])), **settings), random.Random(1).choice
env.reset(seed=1)
print(charon.__file__, flush=True)
for line in sys.stdin:
    for _ in range(int(line)):
        seen, _, terminated, truncated, _ = env.last()
        if terminated or truncated:
            env.reset()
            seen = env.last()[0]
        env.step(choice(seen["action_mask"].nonzero()[0]))
    print(flush=True)
"""


def batched(name: str, players: int) -> Work:
    """Does `SIZE` steps at a time."""
    envs, stream = batch.env(charon.load(name, players), SIZE, 1), np.random.default_rng(1)
    seen = envs.reset()

    def work(n: int) -> None:
        nonlocal seen
        for _ in range(n):
            seen = envs.step((stream.random(seen.masks.shape, np.float32) + seen.masks).argmax(axis=1))

    return work


def their_steps(name: str, form: Callable[[list[float]], object] | None = None) -> Work:
    """With the observation tensor or, where there is none, the information state's. Draws do not count as steps."""
    game, choice = pyspiel.load_game(name), random.Random(1).choice
    has_observation = game.get_type().provides_observation_tensor
    tensor = pyspiel.State.observation_tensor if has_observation else pyspiel.State.information_state_tensor
    state = game.new_initial_state()

    def work(n: int) -> None:
        nonlocal state
        for _ in range(n):
            if state.is_terminal():
                state = game.new_initial_state()
            while state.is_chance_node():
                state.apply_action(choice(state.legal_actions()))
            observation, mask = tensor(state), state.legal_actions_mask()
            if form:
                form(observation)
                form(mask)
            state.apply_action(choice(state.legal_actions()))

    return work


def row(title: str, ours: float, theirs: float, least: float | None) -> None:
    report([title, f"{ours:,.0f}", f"{theirs:,.0f}", f"{ours / theirs:.1f}×"], ours / theirs, least)


def main(folder: Path) -> None:
    heading("steps", "ours, a second", "OpenSpiel from Python", "ratio")
    for name, players in (("connect_four", 2), ("hearts", 4)):
        ours, as_lists, as_arrays = rates(batched(name, players), their_steps(name), their_steps(name, np.array))
        row(f"{name}, a batch of {SIZE}", SIZE * ours, as_lists, 20)
        row("the same, with OpenSpiel's lists made into arrays", SIZE * ours, as_arrays, None)

    heading("steps", "now, a second", "the released PettingZoo adapter", "ratio")
    package = released_package(folder)
    for name, players, is_aimed_at in (("charon", 4, True), ("hearts", 4, False), ("connect_four", 2, False)):
        with (
            elsewhere(_PETTINGZOO, name, players, package=package) as released,
            elsewhere(_PETTINGZOO, name, players) as first,
            elsewhere(_PETTINGZOO, name, players, 2) as second,
        ):
            then, many, *singles = rates(released, batched(name, players), first, second)
        row(f"{name} for {players}, a batch of {SIZE}", SIZE * many, then, 50 if is_aimed_at else None)
        for encoding, now in enumerate(singles, 1):
            row(f"{name} for {players}, PettingZoo, encoding {encoding}", now, then, 5 if is_aimed_at else None)
    finish()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
