"""The items and the options that stand out."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from statistics import median

from ..._base.wording import listed
from .. import statistics
from ..experiments.counterfactual import GAIN, LEAD, MADE, OFFERED, TAKEN, WINS
from ..experiments.evidence import Evidence
from ..experiments.interactions import Item, suppliers
from ..experiments.regression import DEVIATION_A_MEDIAN, FEW, OUTLYING, OUTLYING_AMONG_FEW
from ..experiments.roles import Role
from ..experiments.worth import FEWEST_GAMES, LEAST_GAIN, Worth
from ..fields import HIDDEN
from ..wording import percent, signed, with_range
from .finding import Context, Finding, Standing, note

STRONG, WEAK = "strong", "weak"
_HARDLY_EVER, _NEARLY_ALWAYS = 0.02, 0.85
_LEAST_GAP = 0.12
"""In the bots' reward. It is some 4 or 5 points of the chance of winning in a game for two."""
_FAR_ABOVE_OTHER_SPECIALISTS = 0.4
_FAR_ABOVE_EVEN = 0.2


def _does(worth: Worth) -> str:
    """In games that are always won, such as those for one player, the points tell."""
    if worth.wins.error or worth.wins.value:
        return f"changes one's chance of winning by {signed(worth.wins.value)}"
    return f"changes one's points by {worth.lead.value:+.1f}"


def _peers(worth: Worth) -> str:
    marks = {"price": worth.subject.price, "tier": worth.subject.tier}
    alike = [word for word, value in marks.items() if value is not None]
    return f"others with its job at its {listed(alike)}" if alike else "others with its job"


def least_gap(worth: Worth) -> float:
    """Items always differ. One stands out only if it lies far outside its peers' range."""
    bots_concur = worth.taken_rate > _NEARLY_ALWAYS if worth.gap > 0 else worth.taken_rate < _HARDLY_EVER
    deviations = OUTLYING_AMONG_FEW if len(worth.peers) <= FEW or bots_concur else OUTLYING
    return max(_LEAST_GAP, deviations * math.hypot(worth.usual[GAIN].spread, worth.gap_error))


def outliers(worths: list[Worth], allowance: float) -> list[Worth]:
    """Each gap is beyond doubt, large, and there for nearly every bot."""
    judged, found = [one for one in worths if one.usual], []
    p_values = [statistics.p_value(one.gap, one.gap_error**2 + 1e-12) for one in judged]
    for worth in (judged[at] for at in sorted(statistics.holm(p_values, allowance))):
        wins_agree = (worth.wins.value - worth.usual[WINS].value) * worth.gap >= 0
        # What is too strong beats the best other move, and not just its peers.
        is_large = abs(worth.gap) > least_gap(worth) and (worth.gap < 0 or worth.gain.value > LEAST_GAIN)
        if is_large and wins_agree and worth.bots_agree(worth.usual[GAIN].value, worth.gap):
            found.append(worth)
    return found


def _pays_a_specialist(evidence: Evidence, worth: Worth) -> bool:
    """Or an item that differs from it only in name does."""
    alike = (one for one in evidence.worths if one.subject.likeness == worth.subject.likeness)
    specialties = (own for one in alike if (own := evidence.specialties.get(one.number)))
    return any(own.use_rate >= 0.5 and own.gain.value > max(LEAST_GAIN, 2 * own.gain.error) for own in specialties)


def _untried(evidence: Evidence) -> list[Worth]:
    return [one for one in evidence.worths if one.gain.games < FEWEST_GAMES and one.subject.does_something]


def _serves_the_untried(evidence: Evidence, worth: Worth) -> bool:
    """Its worth is unknown if it supplies something of its kind that the bots never came to."""

    def item(one: Worth) -> Item:
        assert one.subject.kind
        return Item(one.subject.kind.as_written, one.subject.item)

    users = [item(one) for one in _untried(evidence) if one.subject.kind is worth.subject.kind]
    return bool(users and suppliers(evidence.catalogue.rules, [item(worth)], users))


@dataclass
class OddItem(Finding):
    """Too strong or too weak for its job, by paired play. It is not weak if it pays a player who is committed to it."""

    verdict: str = field(default="", metadata=HIDDEN)
    worth: Worth | None = field(default=None, metadata=HIDDEN)

    share_of_the_allowance = 3

    @classmethod
    def find(cls, context: Context) -> Iterator[Finding]:
        evidence = context.evidence
        odd = [one for one in outliers(evidence.worths, context.allowance) if not _is_a_lone_blank(evidence, one)]
        for worth in odd:
            if worth.gap < 0 and _pays_a_specialist(evidence, worth):
                text = f"{worth.subject.item} does little for the bots, but pays a plan that is committed to it."
                yield note(text, 10)
            elif worth.gap > 0 or not _serves_the_untried(evidence, worth):
                yield cls._by_paired_play(worth)
        yield from (cls._by_its_specialist(evidence, one) for one in _specialists_cards(evidence) if one not in odd)
        judged = [one for one in evidence.worths if one.usual]
        for kind in dict.fromkeys(one.subject.kind for one in judged):
            own = [one for one in judged if one.subject.kind is kind]
            if kind and not any(one in odd or _is_a_lone_blank(evidence, one) for one in own):
                noise = median(one.wins.error for one in own)
                text = f"In the bots' games, no {kind.name} of {len(own)} stands out from the others with its job."
                yield note(text + f" A gap under about {4 * noise:.0%} could go unseen." * (noise > 0.002), 11)

    @classmethod
    def _by_paired_play(cls, worth: Worth) -> "OddItem":
        subject, gap = worth.subject, worth.gap_in_wins
        assert subject.kind and gap
        verdict = STRONG if worth.gap > 0 else WEAK
        price = "" if subject.price is None else f", or too {'cheap' if verdict == STRONG else 'dear'}"
        act = "keeping it" if subject.role == Role.GIVES_UP else f"`{subject.move}`"
        text = f"The {subject.kind.name} {subject.item} is too {verdict}{price}: {act} {_does(worth)}"
        if worth.wins.error or worth.wins.value:
            text += f", against {signed(worth.usual[WINS].value)} for {_peers(worth)}."
        else:
            text += f", against {worth.usual[LEAD].value:+.1f} for {_peers(worth)}."
        weight = 28 + min(40, (30 if verdict == STRONG else 10) * abs(worth.gap))
        return cls("items", text, Standing.ESTABLISHED, weight, verdict, worth)

    @classmethod
    def _by_its_specialist(cls, evidence: Evidence, worth: Worth) -> "OddItem":
        subject, wins = worth.subject, evidence.specialists_wins[worth.number].share()
        assert subject.kind
        text = (
            f"The {subject.kind.name} {subject.item} is too strong when it is used well: a plan that is committed to it"
        )
        text += f" wins {with_range(wins)} against the best bot, where {percent(evidence.even)} is even."
        return cls("items", text, Standing.ESTABLISHED, 50, STRONG, worth)


def _specialists_cards(evidence: Evidence) -> Iterator[Worth]:
    """The items whose specialists gain far more than the others do, and beat the best bot."""
    gains = [one.gain.value for one in evidence.specialties.values()]
    for worth in evidence.worths:
        if wins := evidence.specialists_wins.get(worth.number):
            usual = median(gains)
            spread = DEVIATION_A_MEDIAN * median(abs(gain - usual) for gain in gains)
            gap = evidence.specialties[worth.number].gain.value - usual
            is_far = gap > max(_FAR_ABOVE_OTHER_SPECIALISTS, OUTLYING * spread)
            is_combined = any(worth.number in one.trial.subjects for one in evidence.combinations)
            if is_far and not is_combined and wins.value - 2 * wins.error > evidence.even + _FAR_ABOVE_EVEN:
                yield worth


def _is_a_lone_blank(evidence: Evidence, worth: Worth) -> bool:
    """It does nothing, where three in four of its kind do something, and it was not seen to help."""
    if not (worth.subject.is_blank and worth.subject.job) or worth.gain.value > 2 * worth.gain.error:
        return False
    kin = [one.subject for one in evidence.worths if one.subject.kind is worth.subject.kind]
    return 4 * sum(one.has_powers or one.has_gifts for one in kin) >= 3 * len(kin)


class BlankItem(OddItem):
    share_of_the_allowance = 0
    needs_trusted_bots = False

    @classmethod
    def find(cls, context: Context) -> Iterator[Finding]:
        for worth in context.evidence.worths:
            if (kind := worth.subject.kind) and _is_a_lone_blank(context.evidence, worth):
                text = f"The {kind.name} {worth.subject.item} is too weak: it has no power, and no rule names it."
                yield cls("items", text, Standing.ESTABLISHED, 27, WEAK, worth)


class UselessMove(OddItem):
    """The bots were made to take it, so what they overlook is told from what is no good.

    An option that a player is sometimes left with, such as a penalty, is meant to be bad. A card may need more
    skill than a plan has, so it is judged only against its peers.
    """

    share_of_the_allowance = 1

    @classmethod
    def find(cls, context: Context) -> Iterator[Finding]:
        evidence, tried = context.evidence, context.evidence.tried
        odd = outliers(evidence.worths, statistics.ALPHA)
        for worth in evidence.worths if tried else ():
            assert tried
            subject, number = worth.subject, worth.number
            if subject.kind:
                is_open = not subject.is_acquired and worth not in odd and _was_given_up(evidence, worth)
            else:
                is_forced = tried.count(MADE, number) > tried.count(TAKEN, number)
                is_open = not is_forced and subject.move not in evidence.catalogue.idle
            is_shunned = max(tried.taken_rate(number, bot) for bot in tried.bots) < _HARDLY_EVER
            is_harmful = worth.gain.value < -LEAST_GAIN and worth.bots_agree(0, -1)
            is_sure = worth.gain.games >= FEWEST_GAMES and worth.gain.p_value < context.allowance / len(evidence.worths)
            if is_open and is_shunned and is_harmful and is_sure:
                who = "no bot, nor a plan that began committed to it," if subject.kind else "no bot"
                text = f"`{subject.move}` is of no use: {who} chooses it, and to make that move {_does(worth)}."
                yield cls("useless", text, Standing.ESTABLISHED, 26, WEAK, worth)


def _was_given_up(evidence: Evidence, worth: Worth) -> bool:
    """By its own specialist, and it is the worst of its peers."""
    own = evidence.specialties.get(worth.number)
    if not own or not worth.usual or _is_a_lone_blank(evidence, worth) or _pays_a_specialist(evidence, worth):
        return False
    is_the_worst = worth.gap < -_LEAST_GAP and worth.gap == min(one.gap for one in worth.peers)
    return own.use_rate < 0.5 and is_the_worst and not _serves_the_untried(evidence, worth)


class NeverTried(Finding):
    @classmethod
    def find(cls, context: Context) -> Iterator[Finding]:
        evidence, catalogue, tried = context.evidence, context.evidence.catalogue, context.evidence.tried
        items = _untried(evidence)
        if never := [one.subject.item for one in items if not one.gain.games]:
            yield note(
                f"Never tried, since the bots' games did not offer them: {listed(never)}.", 8, Standing.UNSETTLED
            )
        if seldom := [one.subject.item for one in items if one.gain.games]:
            yield note(f"Tried too seldom to be judged: {listed(seldom, most=8)}.", 7, Standing.UNSETTLED)
        options = [at for at, one in enumerate(catalogue.all) if not one.kind and one.option not in catalogue.idle]
        unseen = [at for at in options if tried and not tried.count(OFFERED, at) + tried.count(MADE, at)]
        if names := [f"`{catalogue.all[at].option}`" for at in unseen]:
            yield note(f"Never on offer in the bots' games: {listed(names, most=8)}.", 6, Standing.UNSETTLED)


def verdicts(findings: list[Finding]) -> dict[int, str]:
    """By subject."""
    return {one.worth.number: one.verdict for one in findings if isinstance(one, OddItem) and one.worth}
