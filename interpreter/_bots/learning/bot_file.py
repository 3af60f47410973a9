"""A learned bot as data: a `.bot` file, which is JSON."""

import json
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeAlias

from ..._base.diagnostics import UsageError
from ..._machine.kernel import LANES
from ..ending import Reward
from .network import LARGEST_WEIGHT

FORMAT = 1
OUTPUT = "(output)"
_MOST_BYTES = 256 << 20
Weights: TypeAlias = dict[str, dict[str, list[int]]]
"""By the name of the network, and then of the feature."""


@dataclass(frozen=True, eq=False)
class BotFile:
    game: str
    players: int
    games: int
    sharpness: int
    reward: Reward
    weights: Weights

    def text(self) -> str:
        """A line for each feature."""
        head = {"charon_bot": FORMAT, "game": self.game, "players": self.players, "games": self.games}
        head |= {"sharpness": self.sharpness, "reward": self.reward._asdict()}
        networks = (
            f"{json.dumps(network)}: {{\n" + ",\n".join(_line(*pair) for pair in features.items()) + "\n}"
            for network, features in self.weights.items()
        )
        return json.dumps(head)[:-1] + ', "weights": {\n' + ",\n".join(networks) + "\n}}\n"


def _line(name: str, lanes: list[int]) -> str:
    return f" {json.dumps(name)}: {json.dumps(lanes, separators=(',', ':'))}"


def bytes_of(file: str) -> bytes:
    path = Path(file).expanduser()
    try:
        if path.exists() and (not path.is_file() or path.stat().st_size > _MOST_BYTES):
            raise UsageError(f"{file} is no bot: a bot is a plain file of at most {_MOST_BYTES >> 20} MB.")
        return path.read_bytes()
    except OSError as error:
        hint = f"`charon learn GAME --output {file}` makes one."
        raise UsageError(f"The bot's file {file} cannot be read: {error.strerror}. {hint}") from None


@lru_cache(maxsize=16)
def parsed(file: str, content: bytes) -> BotFile:
    def broken(why: str, place: str = "") -> UsageError:
        return UsageError(f"{file}{place}: {why}. Restore the file, or make it again with `charon learn`.")

    def number(owner: Any, key: str, least: int, most: int) -> int:
        value = owner.get(key) if isinstance(owner, dict) else None
        if type(value) is not int or not least <= value <= most:
            raise broken(f"`{key}` must be a whole number from {least:,} to {most:,}")
        return value

    try:
        data = json.loads(content)
    except json.JSONDecodeError as error:
        raise broken("this is not a bot's file, or it is cut short", f":{error.lineno}:{error.colno}") from None
    except (ValueError, RecursionError):
        raise broken("this is not a bot's file") from None
    if not isinstance(data, dict) or "charon_bot" not in data:
        raise broken("this is not a bot's file, since it has no `charon_bot`")
    if number(data, "charon_bot", 1, 1 << 20) > FORMAT:
        raise UsageError(f"{file} was written by a later release, in format {data['charon_bot']}. Upgrade charon.")
    weights, reward = data.get("weights"), data.get("reward")
    if not isinstance(weights, dict) or not all(isinstance(features, dict) for features in weights.values()):
        raise broken("`weights` must have the features of each network")
    for network, features in weights.items():
        for name, lanes in features.items():
            is_a_row = isinstance(lanes, list) and len(lanes) == LANES and set(map(type, lanes)) == {int}
            if not is_a_row or max(map(abs, lanes)) > LARGEST_WEIGHT:
                raise broken(f"{name!r} of {network!r} must be {LANES} whole numbers within ±{LARGEST_WEIGHT:,}")
    return BotFile(
        str(data.get("game", "")),
        number(data, "players", 1, 1_000),
        number(data, "games", 0, 1 << 60),
        number(data, "sharpness", 1, 64),
        Reward(
            number(reward, "usual", -(1 << 34), 1 << 34),
            number(reward, "per_point", 0, 1 << 26),
            number(reward, "per_win", 0, 1 << 16),
        ),
        weights,
    )
