"""`tune`."""

from argparse import Namespace
from contextlib import suppress

from .._api import Game, rules_of, source_of
from .._base import output
from .._base.diagnostics import UsageError
from .._base.shell import command_line
from .._base.termination import tidying_when_terminated
from .._base.wording import suggest
from .._compiler.checked import checked
from .._compiler.item_fields import item_field, names_a_field
from .._model.types import INT
from .._source.merge.files import Files, find, name_from
from .._tools.balance.bench import Bench
from .._tools.balance.goals import goal
from .._tools.balance.search import Space
from .._tools.balance.tune import SHARES, Tuning
from .._tools.lab.summary import Data
from .._tools.terminal.screen import say, say_wrapped
from .._tools.variants.variant_of import variant_text
from .balancing import effort_of
from .common import checked_rules, emit, range_in
from .main import INTERRUPTED
from .progress import progress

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


def tune(options: Namespace) -> int:
    def game_with(values: dict[str, int]) -> Game:
        return Game(checked_rules(options, options.game, **values), options.players, "native")

    effort, ranges, game = effort_of(options), _ranges(options.vary), game_with({})
    if options.output.suffix not in (".yaml", ".yml"):
        raise UsageError(f"A variant's file ends in .yaml, as in `--output {options.output.stem or 'tuned'}.yaml`.")
    space = Space(list(ranges.values()), tuple(_present_value(game, name) for name in ranges))
    for name, values in ranges.items():  # a value that the rules refuse is met now, and not minutes later
        for end in (values[0], values[-1]):
            game_with({name: end})
    goals, seed = [goal(text, [game], "--goal") for text in options.goal], 1 if options.seed is None else options.seed
    output.check(options.output, options.overwrite)
    interrupted = True
    with tidying_when_terminated(), progress() as watcher, suppress(KeyboardInterrupt):
        tuning = Tuning(list(ranges), space, goals, game_with, seed, Bench(effort, SHARES, watcher))
        tuning.run()
        interrupted = False
    if not (answer := tuning.answer()):
        raise KeyboardInterrupt
    point, found = answer
    judged = [one.judged(found.level, found.items) for one in goals]
    is_confirmed = point in tuning.confirmed
    data: Data = {"values": found.values, "met": is_confirmed and all(one["holds"] for one in judged), "goals": judged}
    data |= {"text": tuning.verdict(point, found, interrupted), "output": str(options.output), "seed": seed}
    data |= {"games": tuning.bench.games, "seconds": round(tuning.bench.seconds, 1), "interrupted": interrupted}
    if options.format == "text":  # first, so that a file that cannot be written does not cost the results
        say_wrapped(data["text"], hanging=0)
    changes = {name: value for name, value, old in zip(ranges, point, space.origin, strict=True) if value != old}
    output.write_text(options.output, _variant(options, game_with(changes), changes), options.overwrite)
    emit(data) if options.format == "json" else _say_what_next(options, game, data)
    return INTERRUPTED if interrupted else int(not data["met"])


def _variant(options: Namespace, tuned: Game, changes: dict[str, int]) -> str:
    """It takes in --set and --with, so that it is the game that was measured."""
    path = find(options.game)
    base, source = checked(path, files=Files(options.allow)), source_of(tuned)
    for name, param in source.rules.params.items():
        if len(set((table := base.rules.params.get(name, param).values).values())) > 1 and name in changes:
            param.values = table | {tuned.players: changes[name]}  # the other player counts were not measured
    name = name_from(options.output.parent, path)
    return variant_text(base, name, source, list(source.params), f"{base.rules.name}, tuned")


def _say_what_next(options: Namespace, game: Game, data: Data) -> None:
    words = ["charon", "balance", options.game, str(options.output), "--players", str(game.players)]
    say(f"Wrote {options.output}{'' if data['met'] else ', with those values'}.")
    say(f"To see what else it changes: {command_line(words)}")
