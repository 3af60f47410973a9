"""`charon play`."""

import os
from argparse import Namespace
from contextlib import ExitStack

from ..._agents.specs import bot_specs
from ..._api import source_of
from ..._base import inputs, output
from ..._base.diagnostics import UsageError
from ..._base.shell import command_line
from ..._match.match import Match, one_person_against_bots
from ..._match.record import fingerprint, read_record
from ..._match.recorder import Recorder, resume_in_place
from ..._source.merge.files import find
from ..matches import new_match, recorded_game, warn_if_rules_differ


def main(options: Namespace) -> int:
    from ..._ui.terminal.terminal import Terminal

    if not options.resume:
        if not options.game:
            raise UsageError("Name a game, as in `charon play charon`, or a record, with --resume.")
        match, record = new_match(options, one_person_against_bots, people=True)
        recorder = Recorder(options.record, record, match, options.overwrite) if options.record else None
        Terminal(match, record, recorder).play()
        return 0
    if options.set or options.variants or options.players is not None or options.seed is not None:
        raise UsageError("A record brings its own players, seed, parameters and variants. Leave those flags out.")
    with ExitStack() as stack:
        is_in_place = not options.record or inputs.are_one_file(options.record, options.resume)
        if is_in_place and os.path.isfile(options.resume):
            stack.enter_context(output.reserving(options.resume))
        recorder = _resumed(options, is_in_place)
        Terminal(recorder.match, recorder.record, recorder).play()
    return 0


def _resumed(options: Namespace, is_in_place: bool) -> Recorder:
    record = read_record(options.resume, find(options.game) if options.game else None)
    if not options.bots and any(".py" in name for name in record.seats):  # a record is data, and never runs code
        flag = command_line(["--bots", ",".join(record.seats)])
        raise UsageError(f"This game has a bot of your own. To run it, name it again: {flag}")
    game = recorded_game(record, options)
    match = Match(game, record.seed, bot_specs(options.bots or record.seats, game, people=True))
    present = fingerprint(source_of(game))
    is_over_or_hosted = bool(record.result_lines) or record.annotations.take_backs is not None
    if is_in_place and (is_over_or_hosted or present == record.fingerprint):
        hint = "To go on under the new rules, in a copy, add --record FILE. For a new game, leave --resume out."
        resume_in_place(options.resume, record, match, hint)
        return Recorder(options.resume, record, match, is_update=True)
    warn_if_rules_differ(record, game)
    match.replay_record(record)
    record.fingerprint = present
    # In place, this moves the record of the old rules aside.
    return Recorder(options.record or options.resume, record, match, overwrite=options.overwrite or is_in_place)
