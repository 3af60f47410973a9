"""How the seats fare between copies of one bot, and between those of several that learned apart."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace

from ..fields import OPTIONAL
from ..statistics import AcrossBots, Estimate
from .summary import FigureRow, Section, Shares, WinRow

LEARNED, NOVICE, LONGER = "learned", "novice learner", "best, learned for longer"


@dataclass
class Level(Shares):
    """`bots` has each bot's own figures, if the level is their mean."""

    unfinished: int
    bots: "list[Level] | None" = field(default=None, metadata=OPTIONAL)

    @classmethod
    def of(cls, name: str, shares: Shares, unfinished: int) -> "Level":
        own = {one.name: getattr(shares, one.name) for one in fields(Shares)}
        own["name"] = name
        return cls(**own, unfinished=unfinished)

    def lead(self, section: Section, name: str) -> AcrossBots | None:
        """How far a row's wins lie above an even share."""
        leads = []
        for bot in self.bots or [self]:
            if bot.games and (row := bot.row(section, name)):
                leads.append(_shifted(row.win_rate, -bot.even(section)))
        return AcrossBots.of(leads) if leads else None


def _shifted(share: Estimate, by: float) -> Estimate:
    assert share.low is not None and share.high is not None
    return Estimate(share.value + by, share.low + by, share.high + by)


def pooled(name: str, bots: list[Level]) -> Level:
    """The mean of the bots. Its intervals allow for the spread between them."""
    playing = [bot for bot in bots if bot.games] or bots

    def rows(section: Section) -> list[WinRow]:
        by_name = ([bot.row(section, first.name) for bot in playing] for first in playing[0].rows(section))
        return [_pooled_row([row for row in own if row]) for own in by_name if all(own)]

    return Level(
        name,
        bots[0].players,
        games=sum(bot.games for bot in bots),
        seats=rows("seats"),
        turn_order=rows("turn_order"),
        sides=rows("sides"),
        turn_order_varies=any(bot.turn_order_varies for bot in bots),
        places_in_turn_order=max(bot.places_in_turn_order for bot in bots),
        figures=[_pooled_figure(own) for own in zip(*(bot.figures for bot in playing), strict=True)],
        unfinished=sum(bot.unfinished for bot in bots),
        bots=bots,
    )


def _pooled_row(rows: Sequence[WinRow]) -> WinRow:
    scores = [row.mean_score for row in rows if row.mean_score]
    return replace(
        rows[0],
        win_rate=AcrossBots.of([row.win_rate for row in rows]).estimate(is_rate=True),
        mean_score=AcrossBots.of(scores).estimate(is_rate=False) if scores else None,
    )


def _pooled_figure(rows: Sequence[FigureRow]) -> FigureRow:
    return replace(rows[0], value=AcrossBots.of([row.value for row in rows]).estimate(rows[0].is_rate))
