"""Steps a second through the adapters, each with its observation and its mask. The actions are drawn at random."""

import random
from collections.abc import Callable

import numpy as np
import pyspiel
from measuring import Work, finish, heading, rates, report

import charon
from charon.adapters import batch, pettingzoo

SIZE = 256


def batched(name: str, players: int) -> Work:
    """Does `SIZE` steps at a time."""
    envs, stream = batch.env(charon.load(name, players), SIZE, 1), np.random.default_rng(1)
    seen = envs.reset()

    def work(n: int) -> None:
        nonlocal seen
        for _ in range(n):
            seen = envs.step((stream.random(seen.masks.shape, np.float32) + seen.masks).argmax(axis=1))

    return work


def through_pettingzoo(name: str, players: int) -> Work:
    env = pettingzoo.env(charon.load(name, players))
    env.reset(seed=1)
    choice = random.Random(1).choice

    def work(n: int) -> None:
        for _ in range(n):
            seen, _, terminated, truncated, _ = env.last()
            if terminated or truncated:
                env.reset()
                seen = env.last()[0]
            env.step(choice(seen["action_mask"].nonzero()[0]))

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


def main() -> None:
    heading("steps", "ours, a second", "OpenSpiel from Python", "ratio")
    for name, players in (("connect_four", 2), ("hearts", 4)):
        ours, as_lists, as_arrays = rates(batched(name, players), their_steps(name), their_steps(name, np.array))
        row(f"{name}, a batch of {SIZE}", SIZE * ours, as_lists, 20)
        row("the same, with OpenSpiel's lists made into arrays", SIZE * ours, as_arrays, None)

    heading("steps", f"in a batch of {SIZE}, a second", "through PettingZoo", "ratio")
    for name, players in (("charon", 4), ("hearts", 4), ("connect_four", 2)):
        batches, single_steps = rates(batched(name, players), through_pettingzoo(name, players))
        row(f"{name} for {players}", SIZE * batches, single_steps, None)
    finish()


if __name__ == "__main__":
    main()
