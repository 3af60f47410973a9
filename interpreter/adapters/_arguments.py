"""Checks of the arguments that several adapters take."""

import math
from numbers import Real
from operator import index
from typing import Any

from .._base.diagnostics import UsageError


def whole_number(name: str, value: Any, least: int | None = None) -> int:
    try:
        if not isinstance(value, bool) and (least is None or index(value) >= least):
            return index(value)
    except TypeError:
        pass
    raise UsageError(f"`{name}` is a whole number{'' if least is None else f', {least} or more'}, not {value!r}.")


def checked_max_moves(value: Any) -> int | None:
    return None if value is None else whole_number("max_moves", value, least=1)


def checked_illegal_reward(value: Any) -> float | None:
    if value is None:
        return None
    if not (isinstance(value, Real) and math.isfinite(value)):
        raise UsageError(f"`illegal_reward` is a number, not {value!r}.")
    return float(value)
