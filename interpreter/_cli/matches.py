"""What `run`, `play`, `replay` and `host` share."""

import sys
from argparse import Namespace
from collections.abc import Callable
from dataclasses import asdict

from .._agents.specs import bot_specs
from .._api import Game, knowledge_of, playable, run_of, source_of
from .._base.diagnostics import UsageError
from .._base.rng import fresh_seed
from .._base.wording import counted
from .._compiler.checked import checked
from .._match.match import Match
from .._match.record import Record, fingerprint
from .._source.merge.files import Files, find
from .._ui.render.text.scene import now_words
from .._ui.terminal import screen
from .common import checked_rules, emit, player_count, settings, variants


def new_match(options: Namespace, default_seats: Callable[[Game], list[str]], people: bool) -> tuple[Match, Record]:
    """`default_seats` names the players if `--bots` does not."""
    game = playable(checked_rules(options, options.game), player_count(options), options.engine)
    seats = bot_specs(options.bots or default_seats(game), game, people)
    match = Match(game, fresh_seed() if options.seed is None else options.seed, seats)
    record = Record(
        rules=find(options.game),
        variants=variants(options),
        fingerprint=fingerprint(source_of(game)),
        players=game.players,
        seed=match.seed,
        params=settings(options),
        seats=match.seat_names,
    )
    return match, record


def viewer_of(options: Namespace, game: Game) -> int | None:
    seats = [f"p{seat + 1}" for seat in range(game.players)]
    if options.seat not in (None, *seats):
        raise UsageError(f"There is no seat `{options.seat}`. The seats are {', '.join(seats)}.")
    return seats.index(options.seat) if options.seat else None


def title_of(match: Match) -> str:
    return f"{match.game.name}, {counted(match.game.players, 'player')}, seed {match.seed}"


def print_outcome(options: Namespace, match: Match, viewer: int | None) -> int:
    state = match.state
    if options.format == "json":
        result = asdict(state.result) if state.over else {"scores": None, "ranks": None, "wins": None, "payoffs": None}
        view = state.snapshot() if viewer is None else state.view(viewer)
        emit(result | {"seed": match.seed, "bots": match.seat_names, "view": view})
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


def recorded_game(record: Record, options: Namespace) -> Game:
    source = checked(record.rules, record.variants, record.params, Files(options.allow))
    return Game(source, record.players, options.engine)


def warn_if_rules_differ(record: Record, game: Game) -> None:
    if fingerprint(source_of(game)) != record.fingerprint:
        print("charon: These rules differ from those that the game was recorded with.", file=sys.stderr)
