"""`tune`."""

from argparse import Namespace
from contextlib import suppress

from ..._api import Game, playable, rules_of, source_of
from ..._authoring.variants.variant_of import variant_text
from ..._base import output
from ..._base.diagnostics import UsageError
from ..._base.shell import command_line
from ..._base.termination import tidying_when_terminated
from ..._base.wording import suggest
from ..._compiler.checked import checked
from ..._compiler.item_fields import item_field, names_a_field
from ..._model.types import INT
from ..._source.merge.files import Files, find, name_from
from ..._study.parameter_search import Space
from ..._study.report.as_json import as_json
from ..._study.requirements import of_a_study
from ..._study.results import TuneReport
from ..._study.running.budget import Budget
from ..._study.tune import Tuning
from ..._ui.terminal.screen import say, say_wrapped
from ..common import checked_rules, emit, range_in
from ..main import INTERRUPTED
from ..progress import progress
from .balance import effort_of

_MOST_VARIED = 8


def _ranges(texts: list[str]) -> dict[str, range]:
    ranges: dict[str, range] = {}
    for text in texts:
        name, _, ends = text.partition("=")
        if not (values := range_in(ends)) or len(values) < 2:
            raise UsageError(f"--vary takes a name and a rising range, as in `--vary {name.strip() or 'rounds'}=3..6`.")
        if name.strip() in ranges:
            raise UsageError(f"--vary names `{name.strip()}` twice.")
        ranges[name.strip()] = values
    if len(ranges) > _MOST_VARIED:
        raise UsageError(f"--vary can be given at most {_MOST_VARIED} times.")
    return ranges


def _present_value(game: Game, name: str) -> int:
    rules = rules_of(game)
    if names_a_field(name):
        if (field := item_field(rules, name)).type == INT:
            return field.number()
    elif not (param := rules.params.get(name)):
        hint = suggest(name, rules.params, "For an item's field, write ITEM.FIELD.")
        raise UsageError(f"The game has no parameter `{name}`. {hint}")
    elif param.type == INT:
        return param.values[game.players]
    raise UsageError(f"--vary takes whole numbers, and `{name}` is not one. Try `charon balance --sweep {name}=A,B`.")


def main(options: Namespace) -> int:
    def game_with(values: dict[str, int]) -> Game:
        return playable(checked_rules(options, options.game, **values), options.players, "native", with_invariants=True)

    effort, ranges, game = effort_of(options), _ranges(options.vary), game_with({})
    if options.output.suffix not in (".yaml", ".yml"):
        raise UsageError(f"A variant's file ends in .yaml, as in `--output {options.output.stem or 'tuned'}.yaml`.")
    space = Space(list(ranges.values()), tuple(_present_value(game, name) for name in ranges))
    for name, values in ranges.items():  # a value that the rules refuse is met now, and not minutes later
        for end in (values[0], values[-1]):
            game_with({name: end})
    goals = [of_a_study(text, [game], "--goal") for text in options.goal]
    seed = 1 if options.seed is None else options.seed
    output.check(options.output, options.overwrite)
    interrupted = True
    with tidying_when_terminated(), progress() as watcher, suppress(KeyboardInterrupt):
        tuning = Tuning(list(ranges), space, goals, game_with, seed, Budget(effort, watcher))
        tuning.run()
        interrupted = False
    if not (answer := tuning.answer()):
        raise KeyboardInterrupt
    point, found = answer
    verdicts = [one.by_the_estimate(found.measured) for one in goals]
    report = TuneReport(
        found.values,
        met=point in tuning.confirmed and all(one.holds for one in verdicts),
        goals=verdicts,
        text=tuning.verdict(point, found, interrupted),
        output=str(options.output),
        seed=seed,
        games=round(tuning.budget.games),
        seconds=round(tuning.budget.seconds, 1),
        interrupted=interrupted,
    )
    if options.format == "text":  # first, so that a file that cannot be written does not cost the results
        say_wrapped(report.text, hanging=0)
    changes = {name: value for name, value, old in zip(ranges, point, space.origin, strict=True) if value != old}
    output.write_text(options.output, _variant(options, game_with(changes), changes), options.overwrite)
    emit(as_json(report)) if options.format == "json" else _say_what_next(options, game, report)
    return INTERRUPTED if interrupted else int(not report.met)


def _variant(options: Namespace, tuned: Game, changes: dict[str, int]) -> str:
    """It takes in --set and --with, so that it is the game that was measured."""
    path = find(options.game)
    base, source = checked(path, files=Files(options.allow)), source_of(tuned)
    for name, param in source.rules.params.items():
        if len(set((table := base.rules.params.get(name, param).values).values())) > 1 and name in changes:
            param.values = table | {tuned.players: changes[name]}  # the other player counts were not measured
    name = name_from(options.output.parent, path)
    return variant_text(base, name, source, list(source.params), f"{base.rules.name}, tuned")


def _say_what_next(options: Namespace, game: Game, report: TuneReport) -> None:
    words = ["charon", "balance", options.game, str(options.output), "--players", str(game.players)]
    say(f"Wrote {options.output}{'' if report.met else ', with those values'}.")
    say(f"To see what else it changes: {command_line(words)}")
