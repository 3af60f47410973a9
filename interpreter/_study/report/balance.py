"""The document of `balance`: the answers on one screen, and on a page a chart and the figures for each."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from ..._base.shell import command_line
from ..._base.wording import counted
from ..experiments.shape import Shape, WinnersAndOthers
from ..experiments.summary import Shares
from ..experiments.worth import FEWEST_GAMES, ItemRow
from ..findings.finding import Finding, Standing
from ..results import BalanceReport, BalanceResult, Line
from ..wording import give_or_take, in_two_cells, percent, signed, with_range
from . import charts
from .document import (
    Block,
    Bullets,
    Chart,
    Document,
    InTerminal,
    Lines,
    Note,
    OnPage,
    Replay,
    Section,
    Table,
    broken,
    holding,
)
from .matches import TITLES, sections_of, win_chart

_MOST_WARNINGS_IN_BRIEF = 12
_METHOD = (
    "Five bots learn the game apart, plans commit themselves to each item and to likely pairs, and a rival practises "
    "against the best bot. An answer is proved by search; or established, if it holds across the bots and as they get "
    "stronger, and nothing beats them easily; or else unsettled. Intervals are 95% intervals that allow for the spread "
    "between the bots. A fair game gets a false finding in at most 1 report of 20. People may find more."
)
_WORTH = (
    "A position is played on twice with the same draws: once taking the item, and once making the best other move. "
    "The effect is the difference in that player's chance of winning. An item is marked only if it lies far from "
    "the others that do the same job, at its price and tier. Items of one price stand side by side."
)


def balance_document(report: BalanceReport) -> Document:
    first = report.first
    heading = f"{counted(first.players, 'player')}, {counted(report.games, 'game')} in all, seed {report.seed}"
    warnings = ["Stopped early: these answers cover the work finished so far."] if report.interrupted else []
    if report.failures:
        warnings.append("Some games hit a mistake in the rules, and are left out of the figures.")
    if report.variants:
        blocks: list[Block] = [Section("Answers", [Bullets(list(map(_told, report.findings)))], is_lead=True)]
        for at, variant in enumerate(report.variants):
            changes = Lines([f"  {line}" for line in variant.rule_changes or ["The rules are the same."] * bool(at)])
            details = OnPage(list(_details(variant)), "Its charts and figures")
            blocks.append(Section(variant.label or "", [changes, *_answers(variant), details], has_a_heading=True))
    else:
        blocks = [*_answers(first), OnPage(list(_details(first)))]
    blocks += holding(report.requirements), OnPage([Note(_METHOD)])
    return Document(first.name, heading, warnings + broken(report.requirements), blocks, report.failures)


def _told(finding: Finding) -> str:
    return (
        f"{finding.text} [{finding.standing}]"
        if finding.is_a_warning or finding.standing == Standing.PROVED
        else finding.text
    )


def _answers(result: BalanceResult) -> Iterator[Block]:
    """What calls for no change comes last."""
    urgent = [_told(one) for one in result.findings if one.is_a_warning or one.topic == "bots" and result.doubt]
    calm = [text for text in map(_told, result.findings) if text not in urgent]
    brief = urgent[:_MOST_WARNINGS_IN_BRIEF]
    if len(urgent) > len(brief):
        brief.append(f"{len(urgent) - len(brief)} more are in the --html report and in --format json.")
    quiet = ["Nothing was established that calls for a change."] if not urgent else []
    yield Section("Answers", [InTerminal([Bullets(brief or quiet)]), OnPage([Bullets(urgent or quiet)])], is_lead=True)
    if result.suggestions:
        texts = [
            one.text + (f" Try: `{command_line(['--set', one.set])}`" if one.set else "") for one in result.suggestions
        ]
        yield Section("What to change", [Bullets(texts)], has_a_heading=True)
    if plans := [one for one in result.plans if one.standing != Standing.UNSETTLED]:
        blocks = [block for one in plans for block in _line(one, plan_words(one, result))]
        yield Section("Ways to win", [*blocks, *_cross_table(plans)], has_a_heading=True)
    if result.combos:
        yield OnPage([Section("Combinations", [block for one in result.combos for block in _line(one, one.text)])])
    if kept := [one for one in (*result.combos, *plans) if one.record]:
        yield InTerminal([Section("Games to watch", [Lines(list(map(_watch, kept)))], has_a_heading=True)])
    if calm:
        yield Section("Also", [Bullets(calm, is_minor=True)], has_a_heading=True)


def plan_words(line: Line, result: BalanceResult) -> str:
    has_rivals = line.win_rate and result.skill
    wins = f" It wins {percent(line.win_rate.value)} against the best bot." if has_rivals and line.win_rate else ""
    return f"{line.name}: {line.text}{wins}"


def _line(line: Line, text: str) -> list[Block]:
    return [Bullets([text]), *([Replay(line.example, line.record)] if line.example else ())]


def _watch(line: Line) -> str:
    return f"  {command_line(['charon', 'replay', line.record or '', '--to', str(line.move)])}"


def _cross_table(plans: list[Line]) -> list[Block]:
    if len(plans) < 2:
        return []
    rows = [
        [one.name, *("" if at == own else f"{share:.0%}" for at, share in enumerate(one.against or ()))]
        for own, one in enumerate(plans)
    ]
    return [Table("wins against", [["", *(one.name for one in plans)], *rows])]


def _details(result: BalanceResult) -> Iterator[Block]:
    """If the bots are not good enough, only the figures that show it. Others would invite a change to the game."""
    if result.skill:
        series = [charts.Series("", {one.name: one.win_rate for one in result.skill})]
        rows = [[one.name, with_range(one.win_rate), percent(one.best_win_rate)] for one in result.skill]
        table = Table("", [["", "wins", "each of the best wins"], *rows])
        note = Note("Each takes one seat, and the best learned bot takes the others.")
        chart = Chart(partial(charts.wins, series, result.skill[-1].even))
        skill = [Section("Against the best bot", [note, chart, OnPage([table], "In figures")])]
    else:
        skill = []
    if not result.doubt or result.advantage.standing == Standing.ESTABLISHED:
        yield from _seats(result)
    if not result.doubt:
        yield from _worth(result)
        yield from _shape(result.shape.shape) if result.shape else ()
        if boards := [Section(one.option, [Chart(partial(charts.heat_map, one.places))]) for one in result.boards]:
            yield Section("Where the bots play", boards)
    yield from skill


def _seats(result: BalanceResult) -> Iterator[Block]:
    levels: dict[str, Shares] = {one.name: one for one in (*result.levels, *result.ladder) if one.games}
    if not levels or result.players == 1 or any(len(one.sides) == 1 for one in levels.values()):
        return
    top = list(levels.values())[-1]
    for section in sections_of(top):
        names = [row.name for row in top.rows(section)]
        rows = [
            [name, *(give_or_take(row.win_rate) if (row := level.row(section, who)) else "" for who in names)]
            for name, level in levels.items()
        ]
        figures = OnPage([Table("wins", [["", *names], *rows])], "In figures")
        chart = win_chart(section, levels, top.even(section))
        yield Section(f"{TITLES[section]}, from the weakest bots to the strongest", [chart, figures])


def _worth(result: BalanceResult) -> Iterator[Block]:
    by_kind, blocks = defaultdict[str, list[ItemRow]](list), list[Block]()
    for row in sorted(result.items, key=lambda row: (row.worth is None, -(row.worth or row.effect).value)):
        by_kind[row.kind].append(row)
    for kind, items in sorted(by_kind.items(), key=lambda pair: -len(pair[1])):
        measured = [row for row in items if row.games >= FEWEST_GAMES]
        chart = [Chart(partial(charts.worth, measured))] if measured else []
        blocks.append(Section(kind, [*chart, OnPage([_item_table(items)], f"All {len(items)} in figures")]))
    if rows := [[row.name, percent(row.chosen_rate), *in_two_cells(row.effect, signed)] for row in result.actions]:
        blocks.append(Section("Actions", [Table("", [["", "chosen", "effect", "95% interval"], *rows])]))
    if blocks:
        yield Section("What each move is worth", [Note(_WORTH), *blocks])


def _item_table(items: list[ItemRow]) -> Table:
    rows = [["", "price", "tier", "chosen", "effect", "against peers", "95% interval", "verdict"]]
    for row in items:
        marks = ["" if mark is None else str(mark) for mark in (row.price, row.tier)]
        chosen = percent(1 - row.chosen_rate if row.is_kept else row.chosen_rate)
        figures = [chosen, signed(row.effect.value)] if row.games else ["never tried", ""]
        rows.append([row.name, *marks, *figures, *in_two_cells(row.worth, signed), row.verdict or ""])
    used = [at for at in range(len(rows[0])) if any(row[at] for row in rows[1:])]
    return Table("", [[row[at] for at in used] for row in rows])


def _shape(shape: Shape) -> Iterator[Block]:
    groups = {"terms of the score": shape.score_terms, "measures": shape.measures}
    if tables := [_at_the_end(title, rows) for title, rows in groups.items() if rows]:
        yield Section("Where the winners' points came from", tables)
    blocks = []
    if len(shape.scores) > 1 and any(row.score for row in shape.scores[:-1]):
        blocks.append(Chart(partial(charts.scores, shape.scores)))
    if len(shape.lengths) > 1:
        blocks.append(Chart(partial(charts.lengths, shape.lengths)))
    if blocks:
        yield Section("The shape of a game", blocks)


def _at_the_end(title: str, rows: list[WinnersAndOthers]) -> Table:
    body = [[row.name, f"{row.winners:.1f}", "" if row.others is None else f"{row.others:.1f}"] for row in rows]
    return Table(title, [["", "winners", "the others"], *body])
