"""The document of `simulate` and `compare`."""

from collections import Counter
from collections.abc import Iterator
from functools import partial

from ..._base.wording import counted, listed
from ..experiments import summary
from ..experiments.comparison import Difference
from ..experiments.summary import OptionRow, Shares, Summary, WinRow
from ..results import MatchReport
from ..wording import give_or_take, in_two_cells, number
from . import charts
from .document import Block, Bullets, Chart, Document, InTerminal, Lines, Note, OnPage, Section, Table, broken, holding

TITLES: dict[summary.Section, str] = {"bots": "Bots", "sides": "Sides", "seats": "Seats", "turn_order": "Turn order"}
_MOST_ITEMS_IN_BRIEF = 8
_MOST_BARS = 60
_METHOD = (
    "Every interval is a 95% interval. A difference is called real only if it survives Holm's correction for the "
    "number of comparisons, so a fair game gets a false finding in at most 1 report of 20. The bots move round one "
    "seat a game, and a shared win is split. Turn order is the order of the seats' first open decisions. An option "
    "or an item counts once a seat and game; that its takers win need not mean that it made them win. The figures "
    "describe these bots, and people may play differently."
)


def match_document(report: MatchReport) -> Document:
    first = report.summaries[0]
    bots, games = ", ".join(bot.name for bot in first.bots), counted(first.games, "game")
    heading = f"{counted(first.players, 'player')} ({bots}), {games}{' each' if report.variants else ''}"
    blocks = [
        Section("Findings", [Bullets([one.text for one in report.findings])], is_lead=True),
        *(_comparison(report) if report.variants else _match(first)),
        holding(report.requirements),
        OnPage([Note(_METHOD)]),
    ]
    return Document(first.name, f"{heading}, seed {report.seed}", _warnings(report), blocks, report.failures)


def _warnings(report: MatchReport) -> list[str]:
    lines = ["Stopped early: these figures cover the games finished so far."] if report.interrupted else []
    if failed := [one for one in report.variants or () if one.summary.failed_games]:
        counts = listed(f"{one.summary.failed_games:,} in {one.label}" for one in failed)
        same = counted(report.summaries[0].games, "game")
        lines.append(
            f"Games hit a mistake in the rules: {counts}. All figures cover the same {same}, in which none did."
        )
    elif report.summary and report.summary.failed_games:
        lines.append(
            f"{report.summary.failed_games:,} games hit a mistake in the rules, and are left out of the figures."
        )
    return lines + broken(report.requirements)


def sections_of(shares: Shares) -> list[summary.Section]:
    """Those that have something to compare, and the seats."""
    return [
        section
        for section in TITLES
        if section == "seats"
        or len(shares.rows(section)) > 1
        and (section != "turn_order" or shares.places_in_turn_order)
    ]


def win_chart(section: summary.Section, shares: dict[str, Shares], even: float) -> Chart:
    series = [
        charts.Series(name, {row.name: row.win_rate for row in one.rows(section)})
        for name, one in shares.items()
        if section in sections_of(one)
    ]
    return Chart(partial(charts.wins, series, even))


def _match(own: Summary) -> Iterator[Block]:
    if not own.games:
        return
    for section in sections_of(own):
        chart = win_chart(section, {"": own}, own.even(section))
        yield Section(TITLES[section], [chart, _win_table(TITLES[section], own.rows(section))])
    rows = [[row.label, *in_two_cells(row.value, partial(number, is_rate=row.is_rate))] for row in own.figures]
    yield Section("The game", [Table("The game", [["", "value", "95% interval"], *rows])])
    counts = Counter(row.option for row in own.options)
    brief = [row for row in own.options if not row.item or counts[row.option] <= _MOST_ITEMS_IN_BRIEF + 1]
    more = [Note("Long lists of items are in the --html report and in --format json.")]
    yield InTerminal([_option_table("Moves", brief), *(more if len(brief) < len(own.options) else ())])
    if own.options:
        yield OnPage([Section("What gets chosen", list(_options(own.options)))])


def _win_table(title: str, rows: list[WinRow]) -> Table:
    head, body = ["", "wins", "95% interval"], [[row.name, *in_two_cells(row.win_rate)] for row in rows]
    if rows[0].mean_score:
        head += "mean score", "95% interval"
        for cells, row in zip(body, rows, strict=True):
            cells += in_two_cells(row.mean_score, partial(number, is_rate=False))
    return Table(title, [head, *body])


def _option_table(title: str, options: list[OptionRow]) -> Table:
    rows = [["", "seats offered it", "of those, chose it", "takers win", "times a seat"]]
    for row in options:
        chosen = give_or_take(row.chosen_rate) if row.offered else ""
        taken = [give_or_take(row.win_rate), give_or_take(row.times, is_rate=False)] if row.chosen else ["", ""]
        rows.append([f"{row.option} {row.item or ''}".strip(), give_or_take(row.offered_rate), chosen, *taken])
    return Table(title, rows)


def _options(options: list[OptionRow]) -> Iterator[Block]:
    whole = [row for row in options if not row.item]
    yield _option_table("", whole)
    for option in whole:
        if not (items := [row for row in options if row.item and row.option == option.option]):
            continue
        is_routine = all(row.chosen_rate.value > 0.9 for row in items)
        values = {row.item or "": row.times if is_routine else row.chosen_rate for row in items}
        shown = dict(sorted(values.items(), key=lambda pair: -pair[1].value)[:_MOST_BARS])
        title = "times a seat and game" if is_routine else "chosen, when on offer"
        chart = (
            [Chart(partial(charts.bars, [charts.Series("", shown)], title, not is_routine))] if option.chosen else []
        )
        yield Section(option.option, [*chart, OnPage([_option_table("", items)], f"All {len(items)} in figures")])


def _comparison(report: MatchReport) -> Iterator[Block]:
    assert report.variants
    base, *others = report.variants
    for variant in others:
        changes = Lines([f"  {line}" for line in variant.rule_changes or ["The rules are the same."]])
        table = _difference_table(variant.differences or [])
        yield Section(f"{variant.label}, against {base.label}", [changes, table], has_a_heading=True)
    shares: dict[str, Shares] = {one.label or "": one.summary for one in report.variants}
    for section in sections_of(base.summary):
        yield OnPage([Section(TITLES[section], [win_chart(section, shares, base.summary.even(section))])])
    for variant in report.variants:
        yield OnPage([Section(f"Findings in {variant.label}", [Bullets([one.text for one in variant.findings])])])


def _difference_table(differences: list[Difference]) -> Table:
    def with_a_sign(value: float, is_rate: bool) -> str:
        return ("+" if value > 0 else "") + number(value, is_rate)

    rows = [["", "base", "variant", "difference", "95% interval", "real"]]
    for row in differences:
        values = [number(value, row.is_rate) for value in (row.base, row.value)]
        difference = in_two_cells(row.difference, partial(with_a_sign, is_rate=row.is_rate))
        rows.append([row.label, *values, *difference, "yes" if row.is_real else ""])
    return Table("", rows)
