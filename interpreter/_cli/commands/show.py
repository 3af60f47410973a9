"""`charon show` prints the merged rules, their parameters or their IR."""

from argparse import Namespace

from ..._api import Game, machine_of
from ..._authoring.variants.show import as_yaml, flat, merged, param_rows
from ..._program.listing import listing
from ..._ui.render.text.words import columns
from ..._ui.terminal.screen import say_lines
from ..common import checked_rules, emit


def main(options: Namespace) -> int:
    source = checked_rules(options, options.game)
    rules = source.rules
    params = source.params
    if options.ir:
        text = listing(machine_of(Game(source, options.players, "python")).program)
        if options.format == "json":
            emit({"ir": text})
        else:
            say_lines(text.splitlines())
    elif options.format == "json":
        emit({"params": param_rows(rules)} if options.params else merged(source, list(params)))
    elif options.params:
        rows = [
            [row["name"], flat(row["value"]), row["takes"].removeprefix("a whole number of "), row["doc"]]
            for row in param_rows(rules)
        ]
        say_lines(
            columns([["parameter", "value", "takes", "meaning"], *rows], left=4)
            if rows
            else ["The game has no parameters."]
        )
    else:
        print(as_yaml(merged(source, list(params))), end="")
    return 0
