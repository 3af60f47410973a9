"""Opens the environments that 0.1.0 pickled with encoding 2."""

from typing import Any

from . import _encoding
from ._episode import Episode, EpisodeConfig


class _NoLargestNumber:
    """Those pickles hold a `largest_number` that was left out as an object, which now unpickles as None."""

    def __new__(cls, value: int) -> None:  # type: ignore[misc]
        return None


def register() -> None:
    vars(_encoding)["_LeftOut"] = _NoLargestNumber


def migrated(attributes: dict[str, Any]) -> dict[str, Any]:
    """The attributes of a Gymnasium or PettingZoo environment, which then had no `Episode`."""
    if "_config" in attributes:
        return attributes
    config = EpisodeConfig(attributes.pop("_max_moves"), strict=attributes.pop("_is_strict", False))
    state = attributes.pop("_state", None)
    attributes["_config"] = config
    attributes["_episode"] = Episode(attributes["_encoding"], config, state) if state else None
    attributes.pop("_moves", None)
    if "_is_cut_off" in attributes:
        attributes["_is_truncated"] = attributes.pop("_is_cut_off")
    return attributes
