"""`run`, `play`, `replay` and `serve`."""

import sys
from argparse import Namespace
from dataclasses import asdict, replace
from itertools import takewhile
from pathlib import Path

from .._api import (
    Game,
    knowledge_of,
    run_of,
    source_of,
)
from .._base import extras, inputs, output
from .._base.chance import fresh_seed
from .._base.diagnostics import RulesError, UsageError, refuse
from .._base.shell import command_line
from .._base.wording import counted, printable
from .._bots.named import usual_opponent
from .._bots.own import HUMAN, Entrant, entrants
from .._compiler.checked import checked
from .._source.merge.files import Files, find
from .._tools.terminal import screen
from .._tools.terminal.match import Match
from .._tools.terminal.record import Record, fingerprint, read_record
from .._tools.terminal.recorder import Recorder, as_rule_test
from .._tools.words.scene import now_words
from .common import checked_rules, emit, player_count, settings, variants


def _new_match(options: Namespace, people: bool) -> tuple[Match, Record]:
    game = Game(checked_rules(options, options.game), player_count(options), options.engine)
    usual = [HUMAN] + [usual_opponent(game)] * (game.players - 1) if people else ["random"]
    seats, seed = entrants(options.bots or usual, game, people), fresh_seed() if options.seed is None else options.seed
    names = [seat.name for seat in seats]
    record = Record(
        find(options.game),
        variants(options),
        fingerprint(source_of(game)),
        game.players,
        seed,
        settings(options),
        names,
    )
    return Match(game, seed, seats), record


def _viewer(options: Namespace, game: Game) -> int | None:
    seats = [f"p{seat + 1}" for seat in range(game.players)]
    if options.seat not in (None, *seats):
        raise UsageError(f"There is no seat `{options.seat}`. The seats are {', '.join(seats)}.")
    return seats.index(options.seat) if options.seat else None


def _title(match: Match) -> str:
    return f"{match.game.name}, {match.game.players} player{'s' * (match.game.players > 1)}, seed {match.seed}"


def _finish(options: Namespace, match: Match, viewer: int | None) -> int:
    state = match.state
    if options.format == "json":
        result = asdict(state.result) if state.over else {"scores": None, "ranks": None, "wins": None, "payoffs": None}
        view = state.snapshot() if viewer is None else state.view(viewer)
        emit(result | {"seed": match.seed, "bots": [seat.name for seat in match.seats], "view": view})
        return 0
    if not options.quiet:
        screen.say_table(match, viewer)
        screen.say()
    if state.over:
        screen.say_result(match)
    elif viewer is None or not knowledge_of(match.game).has_secrets:
        screen.say(f"After {len(match.steps)} steps, {run_of(state).now()}.")
    else:  # the draws are not counted out to a seat
        screen.say(f"After {counted(match.moves_seen(viewer), 'move')}, {now_words(state, viewer)}.")
    screen.say(f"Seed {match.seed}.")
    return 0


def run(options: Namespace) -> int:
    match, record = _new_match(options, people=False)
    viewer, is_told = _viewer(options, match.game), options.format == "text" and not options.quiet
    if options.record:
        Recorder(options.record, record, match, options.overwrite)
    narrator = screen.Narrator(match, viewer)
    if is_told:
        screen.say_strongly(_title(match))
    try:
        match.let_bots_play(narrator.catch_up if is_told else lambda: None)
    except RulesError as error:
        raise RulesError(
            replace(found, hint=f"{found.hint}\nThe seed was {match.seed}.") for found in error.diagnostics
        ) from None
    return _finish(options, match, viewer)


def _recorded_game(record: Record, options: Namespace) -> Game:
    game = Game(
        checked(record.rules, record.variants, record.params, Files(options.allow)), record.players, options.engine
    )
    if fingerprint(source_of(game)) != record.fingerprint:
        print("charon: These rules differ from those that the game was recorded with.", file=sys.stderr)
    return game


def replay(options: Namespace) -> int:
    record = read_record(options.record, find(options.rules) if options.rules else None)
    inputs.add(options.record)
    game = _recorded_game(record, options)
    if options.as_test:
        output.check(options.as_test, options.overwrite)
    match, viewer = Match(game, record.seed, [Entrant(HUMAN)] * game.players), _viewer(options, game)
    match.seats = [Entrant(name) for name in record.bots]
    narrator, is_told = (
        screen.Narrator(match, viewer),
        options.format == "text" and not (options.quiet or options.as_test),
    )
    if is_told:
        screen.say_strongly(_title(match))
        match.on_step = lambda _: None if match.is_at_draw else narrator.catch_up()
    match.follow_record(record, options.to)
    if viewer is not None and knowledge_of(game).has_secrets:  # a secret may decide whether a draw is due
        match.follow(takewhile(lambda step: step.startswith("chance "), record.steps[len(match.steps) :]))
    if is_told:
        narrator.catch_up()
    if (
        options.to is None
        and record.ending
        and match.ending() != record.ending
        and fingerprint(source_of(game)) == record.fingerprint
    ):
        now = "; ".join(match.ending()) or "the game is not over"
        raise refuse(
            "record",
            record.spans[-1],
            f"the record's result does not follow from its steps: {now}",
            "Use the record as it was saved.",
        )
    if options.as_test:
        text = as_rule_test(record, match, f"the game recorded in {options.record.name}", options.as_test.parent)
        output.write_text(options.as_test, text, options.overwrite)
        print(printable(f"Wrote {options.as_test}."), file=sys.stderr)
        options.quiet = True
    return _finish(options, match, viewer)


def play(options: Namespace) -> int:
    from .._tools.terminal.terminal import Terminal

    if not options.resume:
        if not options.game:
            raise UsageError("Name a game, as in `charon play charon`, or a record, with --resume.")
        match, record = _new_match(options, people=True)
        Terminal(
            match, record, Recorder(options.record, record, match, options.overwrite) if options.record else None
        ).play()
        return 0
    if options.set or options.variants or options.players is not None or options.seed is not None:
        raise UsageError("A record brings its own players, seed, parameters and variants. Leave those flags out.")
    record = read_record(options.resume, find(options.game) if options.game else None)
    if not options.bots and any(".py" in name for name in record.bots):  # a record is data, and never runs code
        flag = command_line(["--bots", ",".join(record.bots)])
        raise UsageError(f"This game has a bot of your own. To run it, name it again: {flag}")
    game = _recorded_game(record, options)
    match = Match(game, record.seed, entrants(options.bots or record.bots, game, people=True))
    match.follow_record(record)
    record.bots, record.fingerprint = [seat.name for seat in match.seats], fingerprint(source_of(game))
    Terminal(
        match,
        record,
        Recorder(options.record or options.resume, record, match, options.overwrite or not options.record),
    ).play()
    return 0


def serve(options: Namespace) -> int:
    extras.require("serve", "charon serve", "starlette", "uvicorn", "django_ace", "plotly")
    from .._tools.check.finding import game_in
    from .._tools.web.rulebook import Setup
    from .._tools.web.server import serve as run_server

    record = Path(options.game) if options.game.endswith(".record") else None
    setup = Setup(
        read_record(record).rules if record else game_in(options.game),
        variants(options),
        options.allow,
        options.engine,
        player_count(options),
        options.seed,
        options.bots,
        settings(options),
        record,
    )
    return run_server(setup, options.port, opens_browser=not options.no_browser)
