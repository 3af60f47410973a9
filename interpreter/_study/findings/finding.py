"""The base of all findings."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from typing import ClassVar, NamedTuple

from ..experiments.evidence import Evidence
from ..fields import HIDDEN, OPTIONAL

NOTE = "note"
"""The topic of what calls for no change."""


class Standing(StrEnum):
    PROVED = "proved"
    ESTABLISHED = "established"
    UNSETTLED = "unsettled"


class Context(NamedTuple):
    """`allowance` is the chance of a false finding that this class may spend.

    `is_trusted` says that nothing was seen to beat the bots easily.
    """

    evidence: Evidence
    allowance: float
    is_trusted: bool


@dataclass
class Finding:
    """The greater its weight, the earlier it is told. Those of a match between given bots have no standing."""

    topic: str
    text: str
    standing: Standing | None = field(default=None, metadata=OPTIONAL)
    weight: float = field(default=0, metadata=HIDDEN)

    share_of_the_allowance: ClassVar[int] = 0
    """Against those of the other classes. It is 0 for one that makes no statistical test."""
    needs_trusted_bots: ClassVar[bool] = True

    @classmethod
    def find(cls, context: Context) -> Iterator["Finding"]:
        raise NotImplementedError

    @property
    def is_a_warning(self) -> bool:
        return self.topic not in (NOTE, "luck", "shape") and self.standing != Standing.UNSETTLED


def note(text: str, weight: float, standing: Standing = Standing.ESTABLISHED) -> Finding:
    return Finding(NOTE, text, standing, weight)
