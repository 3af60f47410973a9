"""`charon run`."""

from argparse import Namespace
from dataclasses import replace

from ..._base.diagnostics import RulesError
from ..._match.recorder import Recorder
from ..._ui.terminal import screen
from ..matches import new_match, print_outcome, title_of, viewer_of


def main(options: Namespace) -> int:
    match, record = new_match(options, lambda game: ["random"], people=False)
    viewer = viewer_of(options, match.game)
    prints_log = options.format == "text" and not options.quiet
    recorder = Recorder(options.record, record, match, options.overwrite) if options.record else None
    narrator = screen.Narrator(match, viewer)
    if prints_log:
        screen.say_strongly(title_of(match))
    try:
        match.let_bots_play(narrator.catch_up if prints_log else lambda: None)
    except RulesError as error:
        raise RulesError(
            replace(found, hint=f"{found.hint}\nThe seed was {match.seed}.") for found in error.diagnostics
        ) from None
    finally:
        if recorder:
            recorder.close()
    return print_outcome(options, match, viewer)
