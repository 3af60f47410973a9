"""`learn`."""

import sys
from argparse import Namespace
from pathlib import Path
from typing import Any

from ..._agents.bot_file import parse_bot, read_bot_bytes
from ..._agents.league.league import USUAL_SECONDS, LeagueConfig, LeagueResult, Round, Standing, learn
from ..._agents.memory.augmented import augmented
from ..._agents.registry import is_a_bot_file
from ..._agents.reward import has_one_side
from ..._agents.stored_agent import agent_in
from ..._agents.training.config import TrainConfig
from ..._api import Game, machine_of, playable
from ..._base import inputs, output
from ..._base.cores import local_cores
from ..._base.diagnostics import UsageError
from ..._base.shell import command_line
from ..._base.wording import counted, printable
from ..._study.statistics import Z_95
from ..._ui.terminal.screen import say_wrapped
from ..common import checked_rules, emit, rule_flags
from ..main import INTERRUPTED


def main(options: Namespace) -> int:
    if not is_a_bot_file(str(options.output)):
        raise UsageError(f"A bot's file ends in .bot, as in `--output {options.output.stem or 'strong'}.bot`.")
    game = playable(checked_rules(options, options.game), options.players, "native", with_invariants=True)
    start = parse_bot(options.start, read_bot_bytes(options.start)) if options.start else None
    if options.start and not inputs.are_one_file(Path(options.start), options.output):
        inputs.add(Path(options.start))
    output.check(options.output, options.overwrite)
    config = LeagueConfig(
        options.games,
        options.seconds or USUAL_SECONDS,
        options.jobs or local_cores(),
        options.cluster,
        TrainConfig(seed=1 if options.seed is None else options.seed),
        agent_in(start, augmented(game, True)) if start else None,
    )
    _tell(f"Learning {game.name} for {counted(game.players, 'player')}. Ctrl-C stops, and keeps the best bot so far.")
    result = learn(game, config, lambda round_: _tell(_progress(game, round_)))
    output.write_text(options.output, result.bot_file(start.games if start else 0).text(), options.overwrite)
    if options.format == "json":
        emit(_as_json(options, result))
    else:
        _sum_up(options, game, result)
    return INTERRUPTED if result.was_interrupted else 0


def _tell(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def _progress(game: Game, round_: Round) -> str:
    leader, *others = round_.standings
    if has_one_side(machine_of(game).program):
        parts = [f"{one.member} {one.score:.1f}" for one in others]
        text = f"{leader.member} leads with a score of {leader.score:.1f}" + (f": {', '.join(parts)}" if parts else "")
    else:
        parts = [f"{1 - one.against_leader.share:.0%} against {one.member}" for one in others]
        if round_.against_former:
            parts.append(f"{round_.against_former.share:.0%} against the last leader")
        text = f"{leader.member} leads: {', '.join(parts)}"
    return f"{round_.games:>11,} games {round_.seconds:4.0f} s  {text}"


def _standing(standing: Standing) -> dict[str, Any]:
    share, error = standing.against_leader
    return {
        "member": standing.member,
        "games": standing.games,
        "mean_score": standing.score,
        "against_leader": share,
        "against_leader_interval": [max(0, share - Z_95 * error), min(1, share + Z_95 * error)],
        "share_of_next_round": standing.share,
    }


def _as_json(options: Namespace, result: LeagueResult) -> dict[str, Any]:
    tests = [
        {
            "games": one.games,
            "seconds": one.seconds,
            "played": one.played,
            "standings": [*map(_standing, one.standings)],
        }
        for one in result.rounds
    ]
    return {
        "champion": result.champion.name,
        "games": result.games,
        "seconds": round(result.seconds, 2),
        "unfinished": result.unfinished,
        "output": str(options.output),
        "seed": result.config.training.seed,
        "interrupted": result.was_interrupted,
        "tests": tests,
    }


def _sum_up(options: Namespace, game: Game, result: LeagueResult) -> None:
    say_wrapped(f"{options.output} has learned from {counted(result.games, 'game')}, in {result.seconds:.0f} seconds.")
    if result.unfinished:
        say_wrapped(
            f"{result.unfinished:,} of them met a mistake in the rules or went on too long, and nobody won those. "
            "`charon simulate` with this bot shows any mistake that it still meets."
        )
    words = ["charon", "simulate", options.game, "--players", str(game.players), "--bots", str(options.output)]
    words += rule_flags(options)
    print(printable(f"Try it: {command_line(words)}"))
