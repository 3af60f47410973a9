"""How a game goes: its length, its end, and where the winners' points come from."""

from collections.abc import Iterator

from ..._base.wording import counted, listed
from .. import statistics
from ..experiments.evidence import Evidence
from ..statistics import FEWEST_GAMES_FOR_A_FINDING, Estimate
from ..wording import percent, with_range
from .finding import Context, Finding, Standing

_RUNAWAY = 0.7
"""Of the way from an even share to all the wins."""
_MANY_DRAWS = 0.1
_MOST_TERMS_TOLD = 3


def unfinished_rate(evidence: Evidence) -> Estimate:
    unfinished = sum(bot.unfinished for bot in evidence.bots)
    return statistics.wilson_interval(unfinished, unfinished + sum(bot.games for bot in evidence.bots))


def drawn_rate(evidence: Evidence) -> float:
    if evidence.has_one_side or not (learned := evidence.learned):
        return 0
    won, ties = learned.figure("won"), learned.figure("ties")
    return 1 - won.value.value if won else ties.value.value if ties else 0


class Stalemates(Finding):
    needs_trusted_bots = False

    @classmethod
    def find(cls, context: Context) -> Iterator[Finding]:
        evidence = context.evidence
        if share := unfinished_rate(evidence).value:
            text = f"Stalemates: {percent(share)} of the bots' games had not ended after {evidence.longest:,} moves"
            yield cls("stalemate", f"{text}, and are left out.", Standing.ESTABLISHED, 5 + 400 * share)


class Draws(Finding):
    @classmethod
    def find(cls, context: Context) -> Iterator[Finding]:
        if (share := drawn_rate(context.evidence)) > _MANY_DRAWS:
            text = f"{percent(share)} of the bots' games end with no single winner."
            yield cls("stalemate", text, Standing.ESTABLISHED, 5 + 20 * share)


class RunawayLeader(Finding):
    @classmethod
    def find(cls, context: Context) -> Iterator[Finding]:
        if not (shape := context.evidence.shape):
            return
        low, high = shape.rounds_range
        spread = f"{shape.rounds:.1f} rounds, and nine in ten from {low} to {high}"
        length = f"A game lasts {counted(low, 'round') if low == high else spread}."
        leader = f"The leader at half time wins {with_range(shape.leader_wins)}."
        even = context.evidence.even
        if shape.games_with_a_leader < FEWEST_GAMES_FOR_A_FINDING:
            yield cls("shape", length, Standing.ESTABLISHED, 2)
        elif (shape.leader_wins.low or 0) > even + _RUNAWAY * (1 - even):
            yield cls("leader", f"The game is decided early. {leader} {length}", Standing.ESTABLISHED, 25)
        else:
            yield cls("shape", f"{length} {leader}", Standing.ESTABLISHED, 2)


class SourceOfPoints(Finding):
    @classmethod
    def find(cls, context: Context) -> Iterator[Finding]:
        terms = context.evidence.shape.score_terms if context.evidence.shape else []
        gaps = {one.name: one.winners - one.others for one in terms if one.others is not None}
        largest = sorted(gaps, key=lambda name: -abs(gaps[name]))[:_MOST_TERMS_TOLD]
        if told := [f"`{name}` ({gaps[name]:+.1f})" for name in largest if abs(gaps[name]) >= 0.05]:
            text = f"The winners' points differ from the others' most in {listed(told)}."
            yield cls("shape", text, Standing.ESTABLISHED, 15)
