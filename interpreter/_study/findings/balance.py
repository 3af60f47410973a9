"""The findings of `balance`. They share one allowance, so a fair game gets a false one in at most 1 run of 20."""

from ..experiments.evidence import Evidence
from ..statistics import ALPHA
from . import bots, dominant_strategies, dynamics, items, seats
from .finding import Context, Finding

FINDINGS: tuple[type[Finding], ...] = (
    bots.WeakBots,
    dominant_strategies.EndlessLoop,
    dominant_strategies.DominantPlan,
    dominant_strategies.StrongPair,
    seats.SeatAdvantage,
    seats.AnswerChangesWithSkill,
    items.OddItem,
    items.BlankItem,
    items.UselessMove,
    items.NeverTried,
    dynamics.SourceOfPoints,
    dynamics.RunawayLeader,
    dynamics.Stalemates,
    dynamics.Draws,
    bots.Exploit,
    bots.SkillAndLuck,
)


def allowance_of(kind: type[Finding]) -> float:
    return ALPHA * kind.share_of_the_allowance / sum(one.share_of_the_allowance for one in FINDINGS)


def findings_in(evidence: Evidence) -> list[Finding]:
    """The most important first."""
    is_trusted, found = not bots.doubt(evidence), list[Finding]()
    for kind in FINDINGS:
        if is_trusted or not kind.needs_trusted_bots:
            found += kind.find(Context(evidence, allowance_of(kind), is_trusted))
    return sorted(found, key=lambda finding: -finding.weight)
