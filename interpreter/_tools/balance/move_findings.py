"""What paired play says, in sentences: the items that stand out, the moves that go unused, and the ways to win."""

from collections.abc import Iterator
from itertools import combinations

from ..._base.wording import listed
from ..lab import statistics
from ..lab.summary import percent
from .catalogue import Catalogue
from .forks import LEAD, MADE, OFFERED, RIVALS, WINS
from .levels import Finding
from .roles import Role
from .trials import Tried
from .worth import FALSE_FINDINGS, FEWEST_GAMES, LEAST_GAIN, Worth, as_row

_HARDLY_EVER, _NEARLY_ALWAYS = 0.03, 0.8
_MOST_TOLD_IN_FULL = 12


def signed(share: float) -> str:
    return f"{round(100 * share, 1) + 0.0:+.1f}%"


def _does(worth: Worth) -> str:
    """In games that are always won, such as those for one player, the points tell."""
    if worth.wins.error or worth.wins.value:
        return f"changes one's chance of winning by {signed(worth.wins.value)}"
    return f"changes one's points by {worth.lead.value:+.1f}"


def peers_of(worth: Worth) -> str:
    alike = [
        word for word, value in (("price", worth.subject.price), ("tier", worth.subject.tier)) if value is not None
    ]
    return f"the trend at its {listed(alike)}" if alike else "the others"


def item_findings(worths: list[Worth], doubt: str) -> Iterator[Finding]:
    """`doubt` opens each, if the bots are not to be trusted."""
    items = [one for one in worths if one.subject.kind]
    odd = sorted((one for one in items if one.verdict), key=lambda one: -abs(one.gap))
    for worth in odd[:_MOST_TOLD_IN_FULL]:
        subject, row = worth.subject, as_row(worth)
        assert subject.kind
        price = "" if subject.price is None else f", or too {'cheap' if worth.verdict == 'strong' else 'dear'}"
        act = "keeping it" if subject.role == Role.GIVES_UP else f"`{subject.move}`"
        text = (
            f"{doubt or 'The'} {subject.kind.name} {subject.item} is too {worth.verdict}{price}: {act} {_does(worth)}"
        )
        if worth.wins.error or worth.wins.value:
            low, high = map(signed, row["worth_interval"])
            text += f", against {signed(worth.usual[WINS].value)} for {peers_of(worth)}"
            text += f" (a gap of {signed(row['worth'])}; {low} to {high})."
        else:
            text += f", against {worth.usual[LEAD].value:+.1f} for {peers_of(worth)}."
        yield Finding(28 + min(40, 30 * abs(worth.gap)), "items", text)
    for verdict in ("strong", "weak"):
        if more := [one.subject.item for one in odd[_MOST_TOLD_IN_FULL:] if one.verdict == verdict]:
            yield Finding(27, "items", f"Also too {verdict}: {listed(more, most=30)}.")
    judged = [one for one in items if one.usual]
    for kind in dict.fromkeys(one.subject.kind for one in judged if one.subject.kind):
        own = [one for one in judged if one.subject.kind is kind]
        if kind and (kind.fields or len(own) > 8) and not any(one.verdict for one in own):
            noise = sorted(one.wins.error for one in own)[len(own) // 2]
            text = f"No {kind.name} of {len(own)} stands out from {peers_of(own[0])}."
            yield Finding(11, "note", text + f" A gap under about {4 * noise:.0%} could go unseen." * (noise > 0.002))
    if unjudged := [one.subject.item for one in items if one.gain.games < FEWEST_GAMES]:
        yield Finding(6, "note", f"On offer too seldom in this run to be judged: {listed(unjudged, most=6)}.")


def _is_sure(worth: Worth, among: int) -> bool:
    is_large = worth.gain.games >= FEWEST_GAMES and abs(worth.gain.value) >= LEAST_GAIN / 2
    return is_large and statistics.p_value(worth.gain.value, worth.gain.error**2 + 1e-12) < FALSE_FINDINGS / among


def unused_findings(catalogue: Catalogue, tried: Tried, worths: list[Worth]) -> Iterator[Finding]:
    """The bots were made to take each of these, so what they overlook is told from what is no good."""
    for worth in worths:
        subject = worth.subject
        rates = [tried.taken_rate(worth.number, bot) for bot in tried.bots]
        if min(rates) > _HARDLY_EVER or subject.move in catalogue.idle or subject.role == Role.GIVES_UP:
            continue
        is_sure = _is_sure(worth, len(worths))
        if is_sure and worth.gain.value > 0 and worth.wins.value >= 2 * worth.wins.error and worth.taken_rate < 0.5:
            text = f"The bots overlook `{subject.move}`: it is chosen at {percent(worth.taken_rate)} of its chances,"
            yield Finding(24, "overlooked", f"{text} yet it {_does(worth)}. People may do better with it.")
        elif subject.kind or max(rates) > _HARDLY_EVER or worth.gain.games < FEWEST_GAMES:
            continue
        elif is_sure and worth.all_agree(0, -1):
            text = f"`{subject.move}` is of no use: even the bot that was made to practise it hardly ever chooses it,"
            yield Finding(26, "useless", f"{text} and to make that move {_does(worth)}.")
        else:
            text = f"`{subject.move}` is hardly ever chosen, but to make that move does no harm that this run can show."
            yield Finding(9, "note", text)
    unseen = (at for at, one in enumerate(catalogue.all) if not one.kind and one.option not in catalogue.idle)
    if never := [
        f"`{catalogue.all[at].option}`" for at in unseen if not tried.count(OFFERED, at) + tried.count(MADE, at)
    ]:
        yield Finding(7, "note", f"Never on offer in these bots' games: {listed(never, most=8)}.")


def greatest_differences(catalogue: Catalogue, tried: Tried, one: int, other: int) -> list[tuple[str, float, float]]:
    """The moves that one bot makes far more often than the other, with how often each does in a game."""
    found = []
    for number, subject in enumerate(catalogue.all):
        more, less = (tried.a_game(MADE, number, bot) / catalogue.players for bot in (one, other))
        if subject.role is not None and more - less > 0.5 and more > 3 * less and subject.move not in catalogue.idle:
            found.append((subject.move, more, less))
    return sorted(found, key=lambda row: row[2] - row[1])


def plan_findings(catalogue: Catalogue, tried: Tried, worths: list[Worth], are_matched: bool) -> Iterator[Finding]:
    """A plan dominates if, of several moves that are there turn after turn, every bot does best to repeat one."""
    for worth in sorted(worths, key=lambda one: -one.gain.value):
        number, subject = worth.number, worth.subject
        is_a_habit = all(tried.taken_rate(number, bot) >= _NEARLY_ALWAYS for bot in tried.bots)
        is_a_choice = tried.count(RIVALS, number) >= 1.9 * tried.count(OFFERED, number)
        share = tried.count(OFFERED, number) / max(tried.count(OFFERED, at) for at in range(len(catalogue.all)))
        has_items = not subject.kind and any(one.option == subject.option and one.kind for one in catalogue.all)
        is_plain = subject.role != Role.GIVES_UP and not has_items and subject.move not in catalogue.idle
        if (
            is_plain
            and is_a_habit
            and is_a_choice
            and share > 0.5
            and _is_sure(worth, len(worths))
            and worth.all_agree(0, 1)
        ):
            text = f"One plan dominates: every strong bot chooses `{subject.move}` at nearly every chance"
            yield Finding(35, "plan", f"{text} ({percent(worth.taken_rate)}), and each time it {_does(worth)}.")
            return
    differences = [
        row for pair in combinations(tried.bots, 2) for one, other in (pair, pair[::-1])
        for row in greatest_differences(catalogue, tried, one, other)
    ]  # fmt: skip
    if differences and are_matched:
        move, more, less = max(differences, key=lambda row: row[1] - row[2])
        text = f"There is more than one way to win: one strong bot chooses `{move}` {more:.1f} times a game and another"
        yield Finding(10, "note", f"{text} {less:.1f} times, and they are about evenly matched.")
    else:
        yield Finding(8, "note", "No plan of repeating one move dominates.")
