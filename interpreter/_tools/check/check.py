"""`charon check`: every mistake in some files and folders, each once."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from ..._api import (
    Game,
    machine_of,
)
from ..._base.diagnostics import Diagnostic, Report, RulesError, UsageError, diagnostic
from ..._base.shell import command_line
from ..._base.source import start_of
from ..._compiler.checked import Checked, examine
from ..._source.merge.files import YAML_SUFFIXES, Files, shown
from .blame import in_own_files
from .finding import games_near, named, role, yaml_files
from .playing import copies_lost_in_play, mistakes_in_play

USUAL_GAMES = 2
_WORK_OF_A_QUICK_LOOK, _WORK_IN_A_SMALL_GAME, _CELLS_OF_A_SMALL_GAME = 3_000, 12_000, 300
"""For `peeking` in one game, in steps replayed and answers weighed. A small game's steps are quick."""


@dataclass
class Request:
    """What to check a game with, besides its file."""

    variants: Sequence[Path] = ()
    params: dict[str, object] = field(default_factory=dict)
    allowed: Sequence[Path] = ()
    players: int | None = None
    games: int = USUAL_GAMES
    seed: int = 1

    @property
    def is_quick(self) -> bool:
        return self.games <= USUAL_GAMES

    def command(self, path: Path, players: int, subcommand: str, seed: int) -> str:
        words = ["charon", subcommand, shown(path), "--players", str(players), "--seed", str(seed)]
        words += [word for variant in self.variants for word in ("--with", shown(variant))]
        words += [word for name, value in self.params.items() for word in ("--set", f"{name}={value}")]
        words += [word for folder in self.allowed for word in ("--allow", shown(folder))]
        return command_line(words + ["--games", str(1 if self.is_quick else USUAL_GAMES + 1)] * (subcommand == "check"))


def check_game(path: Path, request: Request, files: Files) -> list[Diagnostic]:
    checker, found, is_sound = examine(path, request.variants, request.params, files)
    if not (checker and is_sound):
        return found
    mistakes: list[Diagnostic] = []
    rules = replace(checker.rules, strategies={})  # no check plays them, and they can take long to lower
    for players in checker.rules.players if request.players is None else [request.players]:
        try:
            game = Game(Checked(rules, checker.document, request.params), players, "python")
        except RulesError as error:
            return error.diagnostics + found
        seeds = range(request.seed, request.seed + request.games)
        is_looked_at = players in (rules.players[0], rules.players[-1], request.players)
        is_small = machine_of(game).program.layout.size <= _CELLS_OF_A_SMALL_GAME
        work = _WORK_IN_A_SMALL_GAME if is_small else _WORK_OF_A_QUICK_LOOK
        allowance = work * is_looked_at if request.is_quick else math.inf
        mistakes += mistakes_in_play(game, seeds, partial(request.command, path, players), allowance)
        if any(mistake.code in ("endless-loop", "endless-game") for mistake in mistakes):
            break  # finding it again for each player count would take as long each time
    if checker.rules.risky and request.games and not mistakes:
        watchful = Checked(replace(rules, fails_at_risks=True), checker.document, request.params)
        mistakes += copies_lost_in_play(Game(watchful, players, "python"), request.seed, request.games)
    return mistakes + found


class Check:
    def __init__(self, names: Sequence[str], request: Request) -> None:
        self.request = request
        self.report = Report()
        self.games: list[tuple[list[Diagnostic], Files]] = []
        self.read: set[Path] = set()
        self.checked: list[Path] = []
        files, self.folders = named(names)
        found = [path for folder in self.folders for path in yaml_files(folder)]
        roles = {
            path: role(path) if path.suffix.lower() not in (".csv", ".tsv", ".xlsx") else "part"
            for path in files + found
        }
        for path, kind in roles.items():
            if kind == "game" or kind == "other" and path in files:
                self.game(path)
            elif kind == "tests":
                self.tests(path)
        for path in files:
            if roles[path] == "part":
                self.part(path)
        for path in found:
            if roles[path] == "part" and path.resolve() not in self.read and not self.report.error_count:
                self.orphan(path)
        if not self.checked:
            raise UsageError(
                f"There is no rule file in {', '.join(names)}. A game is a .yaml with `players` or `extends`."
            )

    def files(self) -> Files:
        return Files([*self.folders, *self.request.allowed], confined=True)

    def annotations(self) -> list[Diagnostic]:
        """The report, with each mistake in a bundled file moved to every variant that causes it."""
        moved: dict[tuple[str, int, int, str], dict[tuple[str, int], Diagnostic]] = {}
        for diagnostics, files in self.games:
            for found, own in zip(diagnostics, in_own_files(diagnostics, files), strict=True):
                places = moved.setdefault((found.file, found.line, found.column, found.code), {})
                places.setdefault((own.file, own.line), own)
        annotations: list[Diagnostic] = []
        for found in self.report.diagnostics:
            places = moved.get((found.file, found.line, found.column, found.code), {})
            annotations += places.values() or [found]
        return annotations

    def game(self, path: Path) -> None:
        if path.resolve() not in self.checked:
            self.checked.append(path.resolve())
            found = check_game(path, self.request, files := self.files())
            self.report.absorb(RulesError(found))
            self.games.append((found, files))
            self.read.update(files.read)

    def tests(self, path: Path) -> None:
        from .rule_tests import read_tests

        self.checked.append(path.resolve())
        try:
            read_tests(path, self.files())
        except RulesError as error:
            self.report.absorb(error)

    def part(self, path: Path) -> None:
        """A file that is meant to be included is checked through the games beside or above it that include it."""
        for other in games_near(path):
            examine(other, (), {}, files := self.files())
            if path.resolve() in files.read:
                self.game(other)
        if path.resolve() not in self.read:
            if path.suffix.lower() not in YAML_SUFFIXES:
                raise UsageError(f"No game beside or above {path} reads it. Name the game's rule file.")
            self.game(path)

    def orphan(self, path: Path) -> None:
        if b"format:" in path.read_bytes()[:2000]:
            hint = "`include` it in a game; or, if it is a game, give it `players` and `play`."
            self.checked.append(path.resolve())
            self.report.add(
                diagnostic("unused", start_of(shown(path)), "no game includes this file", hint, severity="warning")
            )
