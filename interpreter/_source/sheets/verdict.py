"""How sure we are of what a row or a column is."""

from enum import IntEnum
from typing import NamedTuple


class Certainty(IntEnum):
    """Reading a sheet acts only on what is `SURE`, and stops at the rest. `new` also writes down what is `LIKELY`."""

    POSSIBLE = 1
    LIKELY = 2
    SURE = 3


class Verdict(NamedTuple):
    """Why a row may be no item. `reason` goes on from "this row", as in "looks like a title"."""

    reason: str
    certainty: Certainty
