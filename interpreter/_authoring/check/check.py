"""`charon check`: every mistake in some files and folders, each once."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from ..._api import Game
from ..._base.diagnostics import Diagnostic, Report, RulesError, UsageError, diagnostic
from ..._base.shell import command_line
from ..._base.source import start_of
from ..._base.verdict import CachedVerdict
from ..._compiler.checked import Checked, examine
from ..._knowledge.random_testing import USUAL_GAMES
from ..._serialize import rules_as_text
from ..._source.merge.files import YAML_SUFFIXES, Files, shown
from ..._source.read.sheets import SUFFIXES
from .blame import in_own_files
from .finding import games_near, named, role, yaml_files
from .playing import mistakes_in_play, rare_mistakes


@dataclass
class Request:
    """The options that a game is checked with."""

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
        if subcommand == "check":
            words += ["--games", str(1 if self.is_quick else USUAL_GAMES + 1)]
        return command_line(words)


def check_game(path: Path, request: Request, files: Files) -> list[Diagnostic]:
    checker, found, is_sound = examine(path, request.variants, request.params, files)
    if not (checker and is_sound):
        return found
    settings = repr((request.players, request.games, request.seed))
    verdict = CachedVerdict("check", rules_as_text(checker.document, request.params), settings)
    if verdict.has_passed:
        return found
    mistakes: list[Diagnostic] = []
    rules = replace(checker.rules, strategies={})  # no check plays them, and they can take long to lower
    # A search for `peeking` with no budget can take minutes in Python.
    engine = "python" if request.is_quick else None
    for players in checker.rules.players if request.players is None else [request.players]:
        try:
            game = Game(Checked(rules, checker.document, request.params), players, engine)
        except RulesError as error:
            return error.diagnostics + found
        seeds = range(request.seed, request.seed + request.games)
        tests_peeking = players in (rules.players[0], rules.players[-1], request.players)
        budget: float | None = math.inf
        if request.is_quick:
            budget = None if tests_peeking else 0
        mistakes += mistakes_in_play(game, seeds, partial(request.command, path, players), budget)
        if any(
            mistake.code in ("endless-loop", "endless-game") or "(`steps`)" in mistake.message for mistake in mistakes
        ):
            break  # finding it again for each player count would take as long each time
    if (rules.may_lose_copies or rules.may_go_stale) and request.games and not mistakes:
        mistakes += rare_mistakes(game, request.seed, request.games)
    if not mistakes:
        verdict.record_pass()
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
        roles = {path: role(path) if path.suffix.lower() not in SUFFIXES else "part" for path in files + found}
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
                locations = moved.setdefault((found.file, found.line, found.column, found.code), {})
                locations.setdefault((own.file, own.line), own)
        annotations: list[Diagnostic] = []
        for found in self.report.diagnostics:
            locations = moved.get((found.file, found.line, found.column, found.code), {})
            annotations += locations.values() or [found]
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
        """Checks a file that is meant to be included, through the games beside or above it that include it."""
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
