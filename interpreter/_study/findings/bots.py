"""Whether the bots are good enough to answer."""

from collections.abc import Iterator

from ..._agents.search.solver import is_deterministic
from ..._api import rules_of
from ..._base.wording import counted, listed
from .. import statistics
from ..experiments.evidence import Evidence
from ..experiments.levels import Level
from ..experiments.population import Challenge
from ..experiments.summary import FigureRow
from ..statistics import FEWEST_GAMES_FOR_A_FINDING
from ..wording import number, percent, with_range
from .finding import Context, Finding, Standing, note

FEWEST_BOTS = 3
_MATERIAL = 0.05
"""A difference between two bots' shares of the wins that is worth a word."""
_EASILY = 0.22
_SURE = 0.01


def _is_ahead(challenge: Challenge, by: float, sign: int = 1) -> bool:
    is_sure = statistics.p_value(challenge.lead, challenge.win_rate.error**2) < _SURE
    return challenge.games >= FEWEST_GAMES_FOR_A_FINDING and sign * challenge.lead >= by and is_sure


def showing(level: Level) -> FigureRow:
    """Where all play on one side, a level is as good as its games: by the wins, or else by the score."""
    return level.figure("won") or level.figures[0]


def strength(evidence: Evidence, level: Level) -> tuple[float, float]:
    """For putting the lesser levels in order."""
    outcome = rules_of(evidence.game).outcome
    sign = -1 if outcome.lowest_wins else 1
    if challenge := next((one for one in evidence.challenges if one.name == level.name), None):
        return challenge.win_rate.value, sign * challenge.mean_score
    if evidence.has_one_side:
        return (1 if outcome.wins else sign) * showing(level).value.value, sign * level.figures[0].value.value
    return level.name != "random", 0


def _plays_better(evidence: Evidence, one: Level, other: Level) -> bool:
    better, worse = showing(one).value, showing(other).value
    gap = strength(evidence, one)[0] - strength(evidence, other)[0]
    least = _MATERIAL * (1 if showing(one).is_rate else abs(better.value))
    return gap > least and statistics.p_value(gap, better.error**2 + worse.error**2 + 1e-12) < _SURE


def better_than_the_bots(evidence: Evidence) -> list[str]:
    if not evidence.has_one_side:
        return [one.name for one in evidence.challenges if _is_ahead(one, _MATERIAL)]
    best = evidence.longer or evidence.learned
    return [level.name for level in evidence.lesser if best and _plays_better(evidence, level, best)]


def is_still_improving(evidence: Evidence) -> bool:
    if former := evidence.former_best:
        return _is_ahead(former, max(_MATERIAL, former.even / 5), sign=-1)
    longer = evidence.longer
    return bool(longer and evidence.has_one_side and all(_plays_better(evidence, longer, bot) for bot in evidence.bots))


def doubt(evidence: Evidence) -> str:
    """Why the bots cannot be relied on. It is empty if they can."""
    if len(evidence.bots) < FEWEST_BOTS or not evidence.longer:
        return "the study stopped before they had all learned"
    if min(bot.games for bot in evidence.bots) < FEWEST_GAMES_FOR_A_FINDING:
        return "they finished too few games"
    if better := better_than_the_bots(evidence):
        return f"they are weaker than {listed(f'`{name}`' for name in better)}"
    if evidence.has_one_side:
        return ""
    if not evidence.rival:
        return "the study stopped before a rival had tested them"
    if _is_ahead(evidence.rival, _EASILY):
        return "a rival that practised against the best of them beats it easily"
    if any(way.wins.value - 2 * way.wins.error > evidence.even + _EASILY for way in evidence.ways):
        return "a simple plan beats the best of them easily"
    return ""


class WeakBots(Finding):
    needs_trusted_bots = False

    @classmethod
    def find(cls, context: Context) -> Iterator[Finding]:
        evidence = context.evidence
        if reason := doubt(evidence):
            text = f"The bots are not good enough to judge this game: {reason}. A longer study may help."
            yield cls("bots", text, Standing.UNSETTLED, 60 if is_deterministic(evidence.game) else 1000)
        elif is_still_improving(evidence):
            yield cls("bots", "The bots were still improving. A longer study may show more.", Standing.UNSETTLED, 20)


class Exploit(Finding):
    @classmethod
    def find(cls, context: Context) -> Iterator[Finding]:
        if rival := context.evidence.rival:
            text = f"A rival that practised {counted(rival.games_learned or 0, 'game')} against the best bot"
            yield note(f"{text} wins {with_range(rival.win_rate)}, where {percent(rival.even)} is even.", 5)


class SkillAndLuck(Finding):
    @classmethod
    def find(cls, context: Context) -> Iterator[Finding]:
        evidence = context.evidence
        if challenges := sorted(evidence.challenges, key=lambda one: one.win_rate.value):
            shares = listed(f"`{one.name}` {percent(one.win_rate.value)}" for one in challenges)
            text = f"Skill: in one seat against the best bot, where {percent(challenges[-1].even)} is even"
            yield cls("luck", f"{text}, the others win: {shares}.", Standing.ESTABLISHED, 4)
        elif evidence.has_one_side and (learned := evidence.learned):
            levels = [*sorted(evidence.lesser, key=lambda level: strength(evidence, level)), learned]
            is_rate = showing(learned).is_rate
            shares = ", ".join(f"{level.name} {number(showing(level).value.value, is_rate)}" for level in levels)
            text = f"Skill: {'the games won' if is_rate else 'the mean score'}, by level: {shares}."
            yield cls("luck", text, Standing.ESTABLISHED, 40)
        if evidence.luck:
            text = f"Luck: the deal and the draws decide {with_range(evidence.luck.share)} of who wins"
            yield cls("luck", f"{text}, when different bots play the same deal.", Standing.ESTABLISHED, 3)
