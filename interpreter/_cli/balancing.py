"""`balance`."""

from argparse import Namespace
from contextlib import suppress

from .._api import Game
from .._base import output
from .._base.cores import local_cores
from .._base.termination import tidying_when_terminated
from .._machine.machine import check_engine
from .._tools.balance import report, tables, variants
from .._tools.balance.bench import USUAL_SECONDS, Bench, Effort
from .._tools.balance.goals import goal
from .._tools.balance.results import Results
from .._tools.balance.study import SHARES, Balance
from .._tools.lab import markup
from .._tools.lab.summary import Data
from .._tools.terminal.screen import say, say_lines, say_strongly, say_wrapped
from .common import Contender, checked_rules, contenders_of, emit
from .failures import failure_data, say_failures
from .main import INTERRUPTED
from .progress import progress
from .studying import say_table

_MOST_ITEMS_IN_BRIEF = 12


def effort_of(options: Namespace, studies: int = 1) -> Effort:
    check_engine("native")
    seconds = options.seconds or USUAL_SECONDS * studies
    return Effort(options.games, seconds, options.jobs or local_cores(), options.cluster)


def balance(options: Namespace) -> int:
    contenders, seed = contenders_of(options), 1 if options.seed is None else options.seed
    sources = [checked_rules(options, one.name, **one.params) for one in contenders]
    players = max(source.rules.players[0] for source in sources) if options.players is None else options.players
    effort, games = effort_of(options, len(sources)), [Game(source, players, "native") for source in sources]
    goals = [goal(text, games, "--require") for text in options.require]
    if options.html:
        output.check(options.html, options.overwrite)
        markup.require_charts()
    studies, interrupted = list[Balance](), True
    with tidying_when_terminated(), progress() as watcher, suppress(KeyboardInterrupt):
        bench = Bench(effort, SHARES * len(games), watcher)
        time = f"{effort.games:,} games" if effort.games else f"about {effort.seconds:.0f} seconds"
        watcher.tell(f"This takes {time}. Ctrl-C stops, and reports what is known. First answers:")
        if goals and not effort.games:
            watcher.tell("charon: Without --games, a run cannot be repeated, so --require may pass and fail by turns.")
        for contender, game in zip(contenders, games, strict=True):
            if len(games) > 1:
                watcher.tell(f"{contender.label}:")
            studies.append(Balance(game, seed, bench))
            studies[-1].run()
        interrupted = False
    data: Data = _results(contenders, studies) | {"seed": seed, "interrupted": interrupted}
    data |= {"games": bench.games, "seconds": round(bench.seconds, 1)}
    data["requirements"] = [
        one.judged(variants.strong_level(own), own["items"], f" in {own['label']}" if "label" in own else "")
        for one in goals
        for own in data.get("variants", [data])
    ]
    failed = [(one, failure) for one, study in zip(contenders, studies, strict=False) for failure in study.failures]
    data["failures"] = [failure_data(options, one, players, failure) for one, failure in failed]
    if options.format == "text":  # first, so that a file that cannot be written does not cost the results
        _print(data, effort)
        say_failures((failure.mistake for _, failure in failed), data["failures"])
    if options.html:
        output.write_text(options.html, report.page(data), options.overwrite)
    if options.format == "json":
        emit(data)
    return INTERRUPTED if interrupted else int(bool(failed) or not all(one["holds"] for one in data["requirements"]))


def _results(contenders: list[Contender], studies: list[Balance]) -> Data:
    """With variants, the findings compare them, and all else at the top is the first game's."""
    each = [Results(study).data() for study in studies]
    if len(contenders) == 1:
        return each[0]
    each = [data | {"label": one.label} for one, data in zip(contenders, each, strict=False)]
    findings = variants.compare([study.game for study in studies], each)
    return {key: value for key, value in each[0].items() if key != "label"} | {"findings": findings, "variants": each}


def _print(data: Data, effort: Effort) -> None:
    say_strongly(f"{data['name']}: {tables.heading(data)}")
    say()
    for text in (*tables.warnings(data), *(finding["text"] for finding in data["findings"])):
        say_wrapped(f"- {text}")
    for variant in data.get("variants", ()):
        say()
        say_strongly(variant["label"])
        say_lines(variant.get("rule_changes", ()), 2)
        for finding in variant["findings"]:
            say_wrapped(f"- {finding['text']}")
    if "variants" not in data:
        _print_tables(data)
    holding = dict.fromkeys(one["rule"] for one in data["requirements"])
    broken = {one["rule"] for one in data["requirements"] if not one["holds"]}
    say_lines(f"Required, and holds: {rule}" for rule in holding if rule not in broken)
    if not effort.games and not data["interrupted"]:
        about = round(data["games"], 2 - len(str(data["games"])))
        say(f"\nFor a run of this size that can be repeated, give --games {about}.")


def _print_tables(data: Data) -> None:
    for title, levels in tables.by_level(data):
        say_table(tables.level_table(title, levels))
    if data["actions"]:
        say_table(tables.action_table(data["actions"]))
    for kind, items in tables.item_groups(data).items():
        table, ends = tables.item_table(kind, items), _MOST_ITEMS_IN_BRIEF // 2
        judged = 1 + sum(row["worth"] is not None for row in items)
        if judged - 1 > _MOST_ITEMS_IN_BRIEF + 1:
            gap = ["...", *[""] * (len(table.rows[0]) - 1)]
            say_table(table._replace(rows=[*table.rows[: 1 + ends], gap, *table.rows[judged - ends : judged]]))
            say(f"All {len(items)} are in the --html report and in --format json.")
        elif judged > 1:
            say_table(table._replace(rows=table.rows[:judged]))
