"""“Play again”: the next game of an evening, with the same people at the same links, under the rules as now saved."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

from ..._agents.specs import HUMAN, bot_specs
from ..._api import Game, source_of
from ..._authoring.variants.show import as_yaml, merged
from ..._base import output
from ..._base.diagnostics import RulesError, UsageError
from ..._base.rng import fresh_seed
from ..._compiler.checked import checked
from ..._match.annotations import EarlierGame
from ..._match.match import Match
from ..._match.record import Record, fingerprint, read_record
from .hosted_match import HostedMatch

RulesReader = Callable[[Record], Game]
"""Reads a record's rules from their files, as the command line allows."""


def play_again(hosted: HostedMatch, read_rules: RulesReader) -> None:
    try:
        game = read_rules(hosted.record)
    except RulesError as error:
        found = error.diagnostics[0]
        where = f"{Path(found.file).name}, line {found.line}"
        raise UsageError(f"No new game was started. {where}: {found.message}. {found.hint}") from None
    present = fingerprint(source_of(game))
    has_changed = present != hosted.record.fingerprint
    ended = hosted.current_record()
    match = Match(game, fresh_seed(), bot_specs(next_seats(ended), game, people=True))
    carry_over(hosted.path, ended, hosted.verdict(), match)
    if has_changed:
        _keep_the_old_rules(hosted, match.annotations.earlier)
    hosted.begin(replace(hosted.record, fingerprint=present, seed=match.seed), match)
    hosted.announce("A new game has begun, with changed rules." if has_changed else "A new game has begun.")


def next_seats(ended: Record) -> list[str]:
    """Whoever resigned gets their seat back."""
    resigned = {one.seat for one in ended.annotations.resignations}
    return [HUMAN if seat in resigned else name for seat, name in enumerate(ended.seats)]


def carry_over(path: Path, ended: Record, verdict: str, match: Match) -> None:
    """Copies the game that has ended to a file of its own, and gives the new match its names."""
    annotations = ended.annotations
    kept = _free_name(path, "game", ".record", first=len(annotations.earlier) + 1)
    output.write_text(kept, replace(ended, annotations=replace(annotations, earlier=[])).text(path.parent))
    match.annotations.names = {seat: name for seat, name in annotations.names.items() if seat < match.game.players}
    match.annotations.earlier = [*annotations.earlier, EarlierGame(kept.name, verdict)]


def _free_name(record: Path, word: str, suffix: str, first: int = 1) -> Path:
    names = (record.with_name(f"{record.stem}-{word}-{number}{suffix}") for number in count(first))
    return next(name for name in names if not name.exists())


def _keep_the_old_rules(hosted: HostedMatch, games: list[EarlierGame]) -> None:
    """The rule file no longer gives the games that were played by it, so their records get a copy of what it was."""
    source = source_of(hosted.match.game)
    document = merged(source, list(source.params))
    (document.get("display") or {}).pop("pictures", None)  # their paths start at the rule file's folder
    rules = _free_name(hosted.path, "rules", ".yaml")
    output.write_text(rules, as_yaml(document))
    own_fingerprint = fingerprint(checked(rules))
    for path in (hosted.path.with_name(Path(game.file).name) for game in games):
        with suppress(UsageError, RulesError), output.reserving(path):  # the host may have moved it away
            record = read_record(path)
            if record.fingerprint == hosted.record.fingerprint:
                record = replace(record, rules=rules, variants=[], params={}, fingerprint=own_fingerprint)
                output.update_record(path, record.text(path.parent))
