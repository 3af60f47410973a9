"""`charon replay`."""

import sys
from argparse import Namespace
from itertools import takewhile

from ..._agents.specs import HUMAN, BotSpec
from ..._api import knowledge_of, source_of
from ..._base import inputs, output
from ..._base.diagnostics import refuse
from ..._base.source import start_of
from ..._base.wording import printable
from ..._match.match import Match, is_draw
from ..._match.record import Record, fingerprint, read_record
from ..._match.recorder import as_rule_test
from ..._source.merge.files import find
from ..._ui.terminal import screen
from ..matches import print_outcome, recorded_game, title_of, viewer_of, warn_if_rules_differ


def _refuse_another_result(record: Record, match: Match, has_named_rules: bool) -> None:
    now = "; ".join(match.result_lines()) or "the game is not over"
    last = (record.spans or [start_of("the record")])[-1]
    if fingerprint(source_of(match.game)) == record.fingerprint:
        message = f"the record's result does not follow from its steps: {now}"
        raise refuse("record", last, message, "Use the record as it was saved.")
    if not has_named_rules:
        then = "; ".join(record.result_lines)
        message = f"the game ended with {then}, but its rules have changed, and now give: {now}"
        hint = f"Name the old rules with `--rules FILE`, or add `--to {len(record.steps)}` to see it under the new."
        raise refuse("record", last, message, hint)


def main(options: Namespace) -> int:
    record = read_record(options.record, find(options.rules) if options.rules else None)
    inputs.add(options.record)
    game = recorded_game(record, options)
    warn_if_rules_differ(record, game)
    if options.as_test:
        output.check(options.as_test, options.overwrite)
    viewer = viewer_of(options, game)
    # The bots are named in the result, but never made: a record is data, and runs no code.
    match = Match(game, record.seed, [BotSpec(HUMAN)] * game.players)
    match.seats = [BotSpec(name) for name in record.seats]
    narrator = screen.Narrator(match, viewer)
    prints_log = options.format == "text" and not (options.quiet or options.as_test)
    if prints_log:
        screen.say_strongly(title_of(match))
        match.on_step = lambda _: None if match.is_at_draw else narrator.catch_up()
    match.replay_record(record, options.to)
    if viewer is not None and knowledge_of(game).has_secrets:  # a secret may decide whether a draw is due
        match.replay(takewhile(is_draw, record.steps[len(match.steps) :]))
    if prints_log:
        narrator.catch_up()
    if options.to is None and record.result_lines and match.result_lines() != record.result_lines:
        _refuse_another_result(record, match, has_named_rules=bool(options.rules))
    if options.as_test:
        text = as_rule_test(record, match, f"the game recorded in {options.record.name}", options.as_test.parent)
        output.write_text(options.as_test, text, options.overwrite)
        print(printable(f"Wrote {options.as_test}."), file=sys.stderr)
        options.quiet = True
    return print_outcome(options, match, viewer)
