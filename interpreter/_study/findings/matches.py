"""The findings of `simulate` and `compare`. They are true of the bots that played, and perhaps of no others."""

from collections.abc import Iterator

from ..._api import Game, machine_of, rules_of
from ..._base.wording import listed
from ..._machine.batch import Tally, win_unit
from .. import statistics
from ..experiments.catalogue import is_a_board
from ..experiments.comparison import Difference
from ..experiments.fairness import sides
from ..experiments.summary import GROUPS, NOUNS, Section, Summary, WinRow, members, subject
from ..running.batch import Study
from ..running.sums import Sums
from ..statistics import FEWEST_GAMES_FOR_A_FINDING, Moments
from ..wording import number, percent, with_range
from .finding import NOTE, Finding

POINTER = Finding(NOTE, "Better players may fare differently: `charon balance` finds what holds for them.")


def _between(study: Study) -> str:
    return f"between {listed(f'`{name}`' for name in dict.fromkeys(seat.name for seat in study.seats))} bots"


def match_findings(study: Study, game: Game, sums: Sums, summary: Summary) -> Iterator[Finding]:
    if sums.only_near:
        yield Finding(
            "samples",
            f"For {sums.only_near:,} of {sums.bot_moves:,} moves ({percent(sums.only_near / sums.bot_moves)}), "
            "a bot found no game that fits all that its seat had seen, and made do with the nearest, or with none. "
            "It may have played those badly: `charon explain no-sample` says what helps.",
        )
    if sums.games < FEWEST_GAMES_FOR_A_FINDING:
        yield Finding(NOTE, f"Findings need at least {FEWEST_GAMES_FOR_A_FINDING} games.")
        return
    yield from _uneven_shares(study, game, sums, summary)
    if won := summary.figure("won"):
        yield Finding(NOTE, f"The game is won {percent(won.value.value)} of the time, {_between(study)}.")
    if unused := _never_chosen(game, summary.never_used):
        yield Finding("never_used", f"Never chosen: {listed(unused, most=8)}, {_between(study)}.")
    yield POINTER


def _uneven_shares(study: Study, game: Game, sums: Sums, summary: Summary) -> Iterator[Finding]:
    """A bot, a seat, a side or a place in the turn order is tested against an even share of the wins."""
    sections: dict[Section, list[WinRow]] = {"bots": summary.bots} if len(summary.bots) > 1 else {}
    tests, p_values = list[tuple[Section, WinRow, float]](), []
    for section, rows in (sections | summary.compared()).items():
        for at, row in enumerate(rows):
            lead, variance = _lead(study, game, sums, section, at)
            if variance and (len(summary.rows(section)) > 2 or lead >= 0):  # of two, one's lead is the other's lag
                tests.append((section, row, lead))
                p_values.append(statistics.p_value(lead, variance))
    real = [tests[at] for at in sorted(statistics.holm(p_values))]
    for section, row, lead in real:
        text = f"{subject(section, row.name)} wins {'more' if lead > 0 else 'less'} than an even share"
        text += f": {with_range(row.win_rate)} against {percent(summary.even(section))}"
        yield Finding(section, f"{text}." if section == "bots" else f"{text}, {_between(study)}.")
    named = {section for section, _, _ in real}
    if quiet := dict.fromkeys(NOUNS[section] for section, _, _ in tests if section not in named):
        text = f"No {listed(quiet, 'or')} has an advantage that {sums.games:,} games can show"
        yield Finding(NOTE, f"{text}, {_between(study)}.")


def _lead(study: Study, game: Game, sums: Sums, section: Section, at: int) -> tuple[float, float]:
    """How far its wins lie above an even share, and the variance of that if nothing is going on."""
    players, unit = study.players, win_unit(study.players)
    if section == "sides":
        found, won = sides(game, sums), sums.moments["game", "won"].total / sums.games
        wins, even = found[at].wins, 1 / len(found)
        return wins.total / unit - even * won * wins.games, even * (1 - even) * won * wins.games
    key, _, seats = members(study, section)[at]
    lead = sums.moments.get((f"{GROUPS[section]} lead", key), Moments())
    spread = sum(sums.moments["seat lead", seat].squares for seat in range(players)) / players * lead.games / sums.games
    usual = spread * seats * (players - seats) / max(1, players - 1)
    return lead.total, max(usual, lead.squares - lead.total**2 / max(1, lead.games))


def _never_chosen(game: Game, unused: list[str]) -> list[str]:
    """Without the places of a board, of which any bot passes many by, and the items of a move that is named itself."""
    kinds, slots = rules_of(game).kinds, Tally(machine_of(game).program).names
    places = {f"{option} {item}" for option, kind, item in slots if kind in kinds and is_a_board(kinds[kind])}
    return [name for name in unused if " " not in name or name not in places and name.split()[0] not in unused]


def difference_finding(study: Study, label: str, games: int, differences: list[Difference]) -> Finding:
    changes = [change_words(row.label, row.base, row.value, row.is_rate) for row in differences if row.is_real]
    text = "; ".join(changes) or f"no difference that {games:,} games can show"
    return Finding("difference" if changes else NOTE, f"With {label}: {text}, {_between(study)}.")


def change_words(label: str, before: float, after: float, is_rate: bool) -> str:
    return f"{label} {'up' if after > before else 'down'} from {number(before, is_rate)} to {number(after, is_rate)}"
