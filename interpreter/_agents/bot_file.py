"""A `.bot` file: an agent as JSON, with its weights by the names of their features. The manual has the format."""

import json
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from .._base.diagnostics import UsageError
from .._machine.jit.intrinsics import VECTOR_WIDTH
from .network import LARGEST_WEIGHT
from .parameter_layout import NamedWeights
from .plan import LARGEST_PRIORITY, WEIGHTS
from .reward import Reward

FORMAT = 2
MOST_UNITS = 1024
MOST_EVALUATIONS = 10_000_000
_MOST_BYTES = 256 << 20


class StoredPlan(NamedTuple):
    length: int
    priorities: dict[str, list[int]]


class StoredPolicy(NamedTuple):
    units: int
    inverse_temperature: int
    weights: NamedWeights


class StoredValue(NamedTuple):
    units: int
    per_point: int
    per_win: int
    evaluations: int
    tolerance: int
    weights: NamedWeights


@dataclass(frozen=True, eq=False)
class BotFile:
    game: str
    players: int
    games: int
    reward: Reward
    member: str = "policy"
    """Its name in the league."""
    plan: StoredPlan | None = None
    policy: StoredPolicy | None = None
    value: StoredValue | None = None
    training: dict[str, Any] = field(default_factory=dict)
    """The configuration that it was learned under."""
    remembers: bool = True
    """A bot of format 1 does not."""

    def text(self) -> str:
        assert self.remembers
        data = {"charon_bot": FORMAT, "game": self.game, "players": self.players, "games": self.games}
        data |= {"member": self.member, "training": self.training, "reward": self.reward._asdict()}
        parts = {"plan": self.plan, "policy": self.policy, "value": self.value}
        data |= {name: part._asdict() for name, part in parts.items() if part}
        return _in_lines(data) + "\n"


class PickledFormat1(BotFile):
    """A bot of format 1 was pickled with the network's fields as its own."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "sharpness" in state:
            policy = StoredPolicy(VECTOR_WIDTH, state["sharpness"], state["weights"])
            head = state["game"], state["players"], state["games"], state["reward"]
            state = vars(BotFile(*head, policy=policy, remembers=False))
        vars(self).update(state)


def _in_lines(value: Any) -> str:
    """JSON with a line for each feature."""
    if isinstance(value, dict) and any(isinstance(entry, dict | list) for entry in value.values()):
        return "{\n" + ",\n".join(f"{json.dumps(key)}: {_in_lines(entry)}" for key, entry in value.items()) + "\n}"
    return json.dumps(value, separators=(",", ":"))


def read_bot_bytes(file: str) -> bytes:
    path = Path(file).expanduser()
    try:
        if path.exists() and (not path.is_file() or path.stat().st_size > _MOST_BYTES):
            raise UsageError(f"{file} is no bot: a bot is a plain file of at most {_MOST_BYTES >> 20} MB.")
        return path.read_bytes()
    except OSError as error:
        hint = f"`charon learn GAME --output {file}` makes one."
        raise UsageError(f"The bot's file {file} cannot be read: {error.strerror}. {hint}") from None


@lru_cache(maxsize=16)
def parse_bot(file: str, content: bytes) -> BotFile:
    reader = _Reader(file)
    try:
        data = json.loads(content)
    except json.JSONDecodeError as error:
        raise reader.broken("this is not a bot's file, or it is cut short", f":{error.lineno}:{error.colno}") from None
    except (ValueError, RecursionError):
        raise reader.broken("this is not a bot's file") from None
    if not isinstance(data, dict) or "charon_bot" not in data:
        raise reader.broken("this is not a bot's file, since it has no `charon_bot`")
    version = reader.number(data, "charon_bot", 1, 1 << 20)
    if version > FORMAT:
        raise UsageError(f"{file} was written by a later release, in format {version}. Upgrade charon.")
    return reader.format_1(data) if version == 1 else reader.format_2(data)


class _Reader:
    def __init__(self, file: str) -> None:
        self.file = file

    def broken(self, why: str, place: str = "") -> UsageError:
        return UsageError(f"{self.file}{place}: {why}. Restore the file, or make it again with `charon learn`.")

    def format_1(self, data: dict[str, Any]) -> BotFile:
        weights = self._weights(data, VECTOR_WIDTH)
        policy = StoredPolicy(VECTOR_WIDTH, self.number(data, "sharpness", 1, 64), weights)
        return replace(self._head(data), policy=policy, remembers=False)

    def format_2(self, data: dict[str, Any]) -> BotFile:
        if not any(part in data for part in ("plan", "policy", "value")):
            raise self.broken("it must have a `plan`, a `policy` or a `value`")
        return replace(
            self._head(data),
            member=str(data.get("member", "")),
            training=data["training"] if isinstance(data.get("training"), dict) else {},
            plan=self._plan(data["plan"]) if "plan" in data else None,
            policy=self._policy(data["policy"]) if "policy" in data else None,
            value=self._value(data["value"]) if "value" in data else None,
        )

    def number(self, owner: Any, key: str, least: int, most: int) -> int:
        value = owner.get(key) if isinstance(owner, dict) else None
        if type(value) is not int or not least <= value <= most:
            raise self.broken(f"`{key}` must be a whole number from {least:,} to {most:,}")
        return value

    def _head(self, data: dict[str, Any]) -> BotFile:
        reward = data.get("reward")
        return BotFile(
            str(data.get("game", "")),
            self.number(data, "players", 1, 1_000),
            self.number(data, "games", 0, 1 << 60),
            Reward(
                self.number(reward, "usual", -(1 << 34), 1 << 34),
                self.number(reward, "per_point", 0, 1 << 26),
                self.number(reward, "per_win", 0, 1 << 16),
            ),
        )

    def _plan(self, plan: Any) -> StoredPlan:
        length, priorities = self.number(plan, "length", 1, 1 << 30), plan.get("priorities")
        if not isinstance(priorities, dict):
            raise self.broken("`priorities` must have the weights of each group of moves")
        for name, row in priorities.items():
            self._check_row(repr(name), row, WEIGHTS, LARGEST_PRIORITY)
        return StoredPlan(length, priorities)

    def _policy(self, policy: Any) -> StoredPolicy:
        units = self._units(policy)
        return StoredPolicy(units, self.number(policy, "inverse_temperature", 1, 64), self._weights(policy, units))

    def _value(self, value: Any) -> StoredValue:
        units = self._units(value)
        return StoredValue(
            units,
            self.number(value, "per_point", 0, 1 << 26),
            self.number(value, "per_win", 0, 1 << 16),
            self.number(value, "evaluations", 0, MOST_EVALUATIONS),
            self.number(value, "tolerance", 0, 1 << 16),
            self._weights(value, units),
        )

    def _units(self, network: Any) -> int:
        units = self.number(network, "units", VECTOR_WIDTH, MOST_UNITS)
        if units % VECTOR_WIDTH:
            raise self.broken(f"`units` must be a multiple of {VECTOR_WIDTH}")
        return units

    def _weights(self, owner: dict[str, Any], units: int) -> NamedWeights:
        weights = owner.get("weights")
        if not isinstance(weights, dict) or not all(isinstance(features, dict) for features in weights.values()):
            raise self.broken("`weights` must have the features of each network")
        for network, features in weights.items():
            for name, row in features.items():
                self._check_row(f"{name!r} of {network!r}", row, units, LARGEST_WEIGHT)
        return weights

    def _check_row(self, what: str, row: Any, count: int, largest: int) -> None:
        is_a_row = isinstance(row, list) and len(row) == count and set(map(type, row)) == {int}
        if not is_a_row or max(map(abs, row)) > largest:
            raise self.broken(f"{what} must be {count} whole numbers within ±{largest:,}")
