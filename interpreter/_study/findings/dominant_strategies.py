"""The lines of play that break a game: a plan that beats all the rest, a combination, and a loop."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from ..._base.wording import counted, listed
from .. import statistics
from ..experiments.combinations import FINALISTS, LEAST_SYNERGY, Combination
from ..experiments.evidence import Evidence
from ..experiments.loops import REPEATS, Loop
from ..fields import HIDDEN
from ..wording import lower_first, percent, with_range
from .bots import better_than_the_bots
from .finding import Context, Finding, Standing, note

LOSES_WITHOUT = 0.6
"""A plan dominates if a player who does without its move wins less than this part of an even share."""
_KEEPS_UP = 0.75
"""A line matters only if it wins this part of an even share against the best bot."""
_BEATS = 1.2
"""It must win this part, where to keep up with that bot shows too little."""
_BEATEN = 0.42
_MORE_THAN_EITHER = 0.15


class DominantPlan(Finding):
    """It keeps up with the best bot and beats the other ways, and nobody does well without its most telling move."""

    share_of_the_allowance = 1
    needs_trusted_bots = False

    @classmethod
    def find(cls, context: Context) -> Iterator[Finding]:
        evidence, ways = context.evidence, context.evidence.ways
        if (restriction := evidence.restriction) and cls._dominates(context):
            way, move = ways[restriction.way], evidence.catalogue.all[restriction.subject].move
            text = f"One plan beats all the rest: {lower_first(way.words)}. The best player found without `{move}` wins"
            text += f" {with_range(restriction.wins.share())} against it, where {percent(evidence.even)} is even."
            yield cls("plan", text, Standing.ESTABLISHED, 200)
        elif context.is_trusted and sum(way.wins.value >= _KEEPS_UP * evidence.even for way in ways) > 1:
            yield note("There is more than one way to win, and none beats all the rest.", 16)

    @staticmethod
    def _dominates(context: Context) -> bool:
        evidence, restriction = context.evidence, context.evidence.restriction
        assert restriction
        way, without = evidence.ways[restriction.way], restriction.wins
        is_good = way.wins.value >= (_KEEPS_UP if context.is_trusted else _BEATS) * evidence.even
        beats_the_rest = all(edge.share >= 1 - _BEATEN for at, edge in enumerate(way.against) if at != restriction.way)
        is_sure = statistics.p_value(evidence.even - without.value, without.error**2 + 1e-12) < context.allowance
        return is_good and beats_the_rest and is_sure and without.value < LOSES_WITHOUT * evidence.even


@dataclass
class StrongPair(Finding):
    combination: Combination | None = field(default=None, metadata=HIDDEN)

    share_of_the_allowance = 2
    needs_trusted_bots = False

    @classmethod
    def find(cls, context: Context) -> Iterator[Finding]:
        evidence = context.evidence
        found = [one for one in evidence.combinations if cls._holds(context, one)]
        for combination in found:
            weight = 100 + 100 * combination.samples[0].wins.value
            yield cls("combo", _pair_words(evidence, combination), Standing.ESTABLISHED, weight, combination)
        if evidence.pairs_tried and context.is_trusted and not found:
            yield note(f"No strong combination was found among {counted(evidence.pairs_tried, 'likely pair')}.", 9)

    @staticmethod
    def _holds(context: Context, combination: Combination) -> bool:
        evidence, synergy = context.evidence, combination.trial.synergy
        together, *others = combination.samples
        if synergy.value < LEAST_SYNERGY or synergy.p_value > context.allowance / FINALISTS:
            return False
        if evidence.has_one_side:
            return all(together.above(other).value >= LEAST_SYNERGY for other in others)
        is_good = together.wins.value >= (_BEATS if better_than_the_bots(evidence) else _KEEPS_UP) * evidence.even
        return is_good and together.wins.value - max(other.wins.value for other in others) >= _MORE_THAN_EITHER


def _pair_words(evidence: Evidence, combination: Combination) -> str:
    first, second = (evidence.catalogue.all[at].item for at in combination.trial.subjects)
    who = "is dealt both" if combination.trial.arms[0].terms.dealt else "takes both"
    if evidence.has_one_side:
        both, one, other, neither = (f"{sample.score:.1f}" for sample in combination.samples)
        result = f"scores {both}"
    else:
        _, one, other, neither = (percent(sample.wins.value) for sample in combination.samples)
        result = f"wins {with_range(combination.samples[0].wins.share())} against the best bot"
        if combination.samples[0].wins.value < _BEATS * evidence.even:
            result += ", and so keeps up with it"
    text = f"{first} and {second} are worth far more together than apart. A player who {who} {result}"
    return f"{text}; with only {first} {one}, with only {second} {other}, and with neither {neither}."


@dataclass
class EndlessLoop(Finding):
    loop: Loop | None = field(default=None, metadata=HIDDEN)

    needs_trusted_bots = False

    @classmethod
    def find(cls, context: Context) -> Iterator[Finding]:
        for loop in context.evidence.loops:
            moves = ", then ".join(f"`{move}`" for move in loop.moves)
            gains = listed(f"{count} to {name}" for name, count in loop.gains.items())
            text = f"A loop makes something from nothing: {moves}. Each time adds {gains}, and costs nothing."
            yield cls("loop", f"{text} It was played {REPEATS} times in a row.", Standing.PROVED, 300, loop)
