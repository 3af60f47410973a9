"""The one configuration of the trainers. A `.bot` file keeps it."""

from typing import NamedTuple


class TrainConfig(NamedTuple):
    seed: int = 0

    policy_units: int = 16
    """Hidden units, in multiples of 16."""
    policy_rate: float = 0.12
    policy_lambda: float = 0.9
    """Of the λ-return from which the advantage is taken."""
    decisions_a_step: int = 1_500
    entropy_a_game: float = 0.06
    """The bonus for entropy, in rewards. Where a few moves decide the game, too little sends self-play in circles."""
    least_entropy: float = 0.005
    """For each decision, at the start of a run. It falls to 0, since in a long game it would outweigh the result."""

    value_units: int = 32
    value_rate: float = 0.003
    value_lambda: float = 0.7
    steps_averaged: int = 12
    minibatch: int = 128
    training_evaluations: int = 30
    """The size of the search in self-play. With draws it looks one move ahead, and more games teach it more."""
    playing_evaluations: int = 10_000
    epsilon: float = 0.1
    """The share of random moves at the start of a run."""

    plan_noise: float = 1.0
    """In logits."""
    plan_rate: float = 0.7
    plan_decay: float = 0.015
    plan_keep: float = 0.7
    plan_population: int = 8
    plan_steps: int = 10
    plan_pairs: int = 24
    """The pairs of games in a step."""
