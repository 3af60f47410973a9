"""Whether a seat, a side or a place in the turn order has an advantage."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from statistics import fmean
from typing import NamedTuple

from ..._agents.search.solver import Solution, is_deterministic
from ..._base.wording import listed
from .. import statistics
from ..experiments.levels import NOVICE, Level
from ..experiments.summary import NOUNS, Section, WinRow, subject
from ..fields import HIDDEN
from ..statistics import FEWEST_GAMES_FOR_A_FINDING, Z_95, AcrossBots, Estimate
from ..wording import lower_first, percent, with_range
from .bots import is_still_improving
from .finding import NOTE, Context, Finding, Standing

LEAST_LEAD = 0.02
"""A smaller distance from an even share is not worth a designer's time."""
_NEARLY_EVEN = 0.06
_LEAST_ON_THE_LADDER = 0.1
_MATERIAL = 0.05


class Claim(NamedTuple):
    """That a row does not win an even share."""

    section: Section
    row: WinRow
    lead: AcrossBots


def claims(level: Level) -> list[Claim]:
    found = []
    for section, rows in level.compared().items():
        if len(level.rows(section)) == 2:  # one's lead is the other's lag
            rows = [max(rows, key=lambda row: row.win_rate.value)]
        found += [Claim(section, row, lead) for row in rows if (lead := level.lead(section, row.name))]
    return found


def significant(tested: list[Claim], allowance: float) -> list[Claim]:
    kept = statistics.holm([claim.lead.p_value for claim in tested], allowance)
    return [claim for at, claim in enumerate(tested) if at in kept and abs(claim.lead.value) >= LEAST_LEAD]


def _lead_at(level: Level, claim: Claim) -> float:
    """In the direction of the claim."""
    lead = level.lead(claim.section, claim.row.name)
    return (lead.value if claim.lead.value > 0 else -lead.value) if lead else 0


def _by_level(levels: list[Level], claim: Claim) -> str:
    rows = ((level.name, level.row(claim.section, claim.row.name)) for level in levels if level.games)
    return ", ".join(f"{name} {percent(row.win_rate.value)}" for name, row in rows if row)


@dataclass
class SeatAdvantage(Finding):
    """By proof where the search can, and else by the trend as the players get stronger.

    `seat` is the one that is favoured, if any. `claim` is None for a proof, and where nothing was found.
    """

    seat: str | None = field(default=None, metadata=HIDDEN)
    claim: Claim | None = field(default=None, metadata=HIDDEN)

    share_of_the_allowance = 12
    needs_trusted_bots = False

    @classmethod
    def find(cls, context: Context) -> Iterator[Finding]:
        evidence, learned = context.evidence, context.evidence.learned
        if solution := evidence.solution:
            proof = f"A search of {solution.positions:,} positions proves it."
            if solution.winner is None:
                yield cls("seats", f"With perfect play, neither seat can force a win. {proof}", Standing.PROVED, 70)
            else:
                seat = f"p{solution.winner + 1}"
                yield cls("seats", f"With perfect play, {seat} always wins. {proof}", Standing.PROVED, 900, seat)
        elif learned and not evidence.has_one_side and claims(learned):
            if is_deterministic(evidence.game):
                yield cls._by_the_ladder(context, learned)
            elif context.is_trusted:
                yield from cls._by_the_bots(context, learned)

    @classmethod
    def _stated(cls, claim: Claim, level: Level, levels: list[Level]) -> "SeatAdvantage":
        section, row, lead = claim
        text = f"{subject(section, row.name)} wins {'more' if lead.value > 0 else 'less'} than an even share: "
        text += f"{with_range(row.win_rate)} against {percent(level.even(section))}."
        seats = {"seats": [row.name], "sides": row.seats or []}.get(section, [])
        seat = seats[0] if seats and lead.value > 0 else None
        weight = 30 + 300 * abs(lead.value)
        return cls(section, f"{text} By level: {_by_level(levels, claim)}.", Standing.ESTABLISHED, weight, seat, claim)

    @classmethod
    def _by_the_bots(cls, context: Context, learned: Level) -> Iterator[Finding]:
        """A lead must not fade when the best bot learns for longer."""
        evidence, tested = context.evidence, claims(learned)
        assert evidence.longer
        levels, told = [*evidence.lesser, learned, evidence.longer], set[Section]()
        for claim in sorted(significant(tested, context.allowance), key=lambda one: -one.lead.value):
            if _lead_at(evidence.longer, claim) >= abs(claim.lead.value) / 2:
                yield cls._stated(claim, learned, levels)
                told.add(claim.section)
        if not (rest := [claim for claim in tested if claim.section not in told]):
            return
        nouns = listed(dict.fromkeys(NOUNS[claim.section] for claim in rest), "or")
        intervals = [claim.lead.estimate(is_rate=False) for claim in rest]
        reach = max(abs(one.value) + Z_95 * one.error for one in intervals)
        if reach <= _NEARLY_EVEN and is_still_improving(evidence):
            text = f"No {nouns} has a large advantage between these bots, but better players may find one."
            yield cls(NOTE, text, Standing.UNSETTLED, 14)
        elif reach <= _NEARLY_EVEN:
            text = f"No {nouns} has a large advantage: each is within {percent(reach)} of an even share."
            yield cls(NOTE, text, Standing.ESTABLISHED, 12)
        else:
            text = (
                f"Whether a {nouns} has an advantage is not settled: the bots differ too much, or played too few games."
            )
            yield cls(NOTE, text, Standing.UNSETTLED, 14)

    @classmethod
    def _by_the_ladder(cls, context: Context, learned: Level) -> Finding:
        """With no chance, bots repeat their own blunders. Only a lead that holds as they search deeper counts."""
        ladder = context.evidence.ladder
        if len(ladder) > 1:
            tested = [claim._replace(lead=_over_the_ladder(ladder, claim)) for claim in claims(ladder[-1])]
            for claim in significant(tested, context.allowance):
                leads = [_lead_at(level, claim) for level in (learned, *ladder)]
                if min(leads) > 0 and leads[-1] >= max(_LEAST_ON_THE_LADDER, leads[0] - _MATERIAL):
                    return cls._stated(claim, ladder[-1], [learned, *ladder])
        text = "Who wins with good play is not settled: there is no proof, and deeper searches show no clear trend."
        return cls(NOTE, text, Standing.UNSETTLED, 65)


def _over_the_ladder(ladder: list[Level], claim: Claim) -> AcrossBots:
    """Each bot's mean lead over the rungs is one observation."""
    means = []
    for rungs in zip(*(level.bots or [] for level in ladder), strict=True):
        leads = [lead for rung in rungs if (lead := rung.lead(claim.section, claim.row.name))]
        if leads:
            value = fmean(lead.value for lead in leads)
            reach = Z_95 * sum(lead.error**2 for lead in leads) ** 0.5 / len(leads)
            means.append(Estimate(value, value - reach, value + reach))
    return AcrossBots.of(means)


def advantage(findings: list[Finding]) -> tuple[str | None, Standing]:
    """The favoured seat, and how far that answer can be relied on."""
    own = [one for one in findings if isinstance(one, SeatAdvantage)]
    if favoured := next((one for one in own if one.seat), None):
        return favoured.seat, favoured.standing or Standing.UNSETTLED
    about_seats = [one for one in own if one.topic != "turn_order"]
    is_unclear = not about_seats or any(one.claim for one in about_seats)
    return None, Standing.UNSETTLED if is_unclear else about_seats[0].standing or Standing.UNSETTLED


class AnswerChangesWithSkill(Finding):
    """For each section, the first row about which some lesser level would mislead."""

    share_of_the_allowance = 1

    @classmethod
    def find(cls, context: Context) -> Iterator[Finding]:
        evidence, learned = context.evidence, context.evidence.learned
        assert learned
        others = [one for one in evidence.lesser if one.games >= FEWEST_GAMES_FOR_A_FINDING and one.name != NOVICE]
        if solution := evidence.solution:
            yield from cls._against_the_proof(others, solution, context.allowance)
            return
        tested, told = claims(learned), set[Section]()
        bar = context.allowance / max(1, len(tested) * len(others))
        for claim in () if is_deterministic(evidence.game) else tested:
            differing = [level for level in others if _differs(level, claim, bar)]
            if differing and claim.section not in told:
                told.add(claim.section)
                rows = ((level.name, level.row(claim.section, claim.row.name)) for level in differing)
                shares = listed(f"{percent(row.win_rate.value)} between `{name}` bots" for name, row in rows if row)
                text = (
                    f"The answer changes with the players: {lower_first(subject(claim.section, claim.row.name))} wins"
                )
                text += f" {shares}, but {with_range(claim.row.win_rate)} between the learned bots."
                yield cls(NOTE, text, Standing.ESTABLISHED, 13)

    @classmethod
    def _against_the_proof(cls, levels: list[Level], solution: Solution, allowance: float) -> Iterator[Finding]:
        """A level misleads if it favours a seat that perfect play does not."""
        for level in levels:
            for claim in significant(claims(level), allowance / len(levels)):
                is_misleading = claim.section == "seats" and level.seats.index(claim.row) != solution.winner
                if is_misleading and claim.lead.value >= _MATERIAL:
                    text = f"The answer changes with the players: {claim.row.name} wins"
                    text += f" {percent(claim.row.win_rate.value)} between `{level.name}` bots."
                    yield cls(NOTE, text, Standing.ESTABLISHED, 13)


def _differs(level: Level, claim: Claim, bar: float) -> bool:
    if not (own := level.lead(claim.section, claim.row.name)):
        return False
    gap = own.value - claim.lead.value
    difference = AcrossBots(gap, (own.error**2 + claim.lead.error**2) ** 0.5, claim.lead.freedom)
    return abs(gap) >= _MATERIAL and difference.p_value < bar
