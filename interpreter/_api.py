"""The Python API. It is thin: `Machine` plays, and `Knowledge` says what a seat knows.

The functions at the end are how the project's own bots and tools reach those two. They are not public.
"""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any, Self
from weakref import WeakValueDictionary

from . import _serialize
from ._base.diagnostics import RulesError, UsageError
from ._base.rng import MASK, RandomStream, fresh_seed
from ._base.verdict import CachedVerdict
from ._base.wording import listed
from ._compiler.checked import Checked, Scenario, checked
from ._compiler.lower.game import lower
from ._compiler.scenario import with_scenario
from ._knowledge.knowledge import Determinizations, Knowledge
from ._knowledge.random_testing import RandomTester
from ._machine.batch import win_unit
from ._machine.machine import Machine, check_engine
from ._machine.native import availability
from ._machine.result import Playouts, Result
from ._machine.run import Run
from ._model.rules import Rules
from ._model.types import BOOL
from ._program.moves import Move
from ._program.shown import shows_in
from ._source.merge.files import Files, find

_new = object.__new__


def load(
    rules: str | os.PathLike[str],
    players: int | None = None,
    params: Mapping[str, int | bool] | None = None,
    *,
    variants: Iterable[str | os.PathLike[str]] = (),
    engine: str | None = None,
    allow: Iterable[str | os.PathLike[str]] = (),
) -> Game:
    """Reads and checks a rule file, or a bundled game by its name.

    `players` is the game's least count unless given. `params` overrides parameters, and items' fields by names such
    as "ITEM.FIELD". `variants` are applied in order.

    `engine` is "python" or "native"; left out, each job gets the one that finishes sooner. `allow` names
    further folders that includes may reach.

    It plays two random games, to find what would otherwise go unnoticed, such as legal moves that give a secret away.
    Raises `RulesError` if the rules are wrong, and `UsageError` if the request is.
    """
    others = [variants] if isinstance(variants, str | os.PathLike) else variants
    game = playable(checked(find(rules), map(find, others), params, Files(allow)), players, engine)
    game._compiled.is_as_written = True
    return game


class _Compiled:
    """The costly part of a game. The games that a process unpickles from the same data share one."""

    def __init__(self, source: Checked, machine: Machine) -> None:
        self.source = source
        self.machine = machine
        self.knowledge = Knowledge(machine)
        self.is_as_written = False
        """Whether its pickle would compile to the same program. It would not if a tool has adjusted the rules."""
        self.with_scenario = lru_cache(maxsize=16)(self._with_scenario)

    def _with_scenario(self, scenario: Scenario) -> _Compiled:
        source = with_scenario(self.source, scenario)
        return _Compiled(source, Machine(lower(source.rules, self.machine.program.players), self.machine.engine))

    @cached_property
    def adapted(self) -> Game:
        """The game as the adapters play it. It is cached, since bots keep what they have compiled for each game."""
        program = self.machine.program
        engine = self.machine.engine or ("python" if availability.why_unavailable() else "native")
        if shows_in(program.blocks.code, program.blocks.functions):
            program = lower(self.source.rules, program.players, keeps_shown=True)
        is_the_same = program is self.machine.program and engine == self.machine.engine
        return _AdaptedGame(self, self if is_the_same else _Compiled(self.source, Machine(program, engine)))

    @cached_property
    def text(self) -> str:
        return _serialize.rules_as_text(self.source.document, self.source.params, self.source.scenario)


_IN_USE: WeakValueDictionary[tuple[str, int, str | None], _Compiled] = WeakValueDictionary()
_LATELY_USED: deque[_Compiled] = deque(maxlen=16)
"""Keeps compiled games alive for a worker that drops each state before it gets the next."""


class Game:
    """A game's rules for one player count, from `load`.

    `name` is its title, `players` the player count, and `params` the value of every parameter.
    """

    def __init__(
        self, source: Checked, players: int | None = None, engine: str | None = None, explaining: bool = False
    ) -> None:
        rules = source.rules
        counts = source.rules.players
        if players is not None and (isinstance(players, bool) or players not in counts):
            noun = "player" if counts == range(1, 2) else "players"
            raise UsageError(f"{rules.name} is for {listed(counts, 'or', 32)} {noun}, not {players!r}.")
        check_engine(engine)
        count = counts[0] if players is None else int(players)
        self._take(_Compiled(source, Machine(lower(rules, count, explaining), engine)))

    def _take(self, compiled: _Compiled) -> None:
        rules = compiled.source.rules
        self.name: str = rules.name
        self.players: int = compiled.machine.program.players
        self.params: dict[str, int | bool] = {
            name: bool(param.values[self.players]) if param.type == BOOL else param.values[self.players]
            for name, param in rules.params.items()
        }
        self._compiled = compiled
        self._machine = compiled.machine
        self._knowledge = compiled.knowledge

    def start(
        self, seed: int | None = None, manual_chance: bool = False, *, given: str = "", run: Iterable[str] = ()
    ) -> State:
        """A new game. The same seed and moves give the same game; without a seed, one is picked.

        With `manual_chance` the game stops at each draw, for you to apply one of its `chances()`.

        As in a rule test, `given` has statements that set the table, and `run` the phases or steps to play after
        them, in place of the rules' own `play`. The state's `game` is then one that starts in that way.
        """
        if given or run:
            return _game_of(self._compiled.with_scenario(_scenario(given, run))).start(seed, manual_chance)
        if not isinstance(seed, int):
            seed = fresh_seed() if seed is None else _whole_number(seed)
        return State(self, self._machine.start((seed & MASK, bool(manual_chance))))

    def __reduce__(self) -> tuple[Any, ...]:
        key = self._compiled.text, self._machine.program.players, self._machine.engine
        if self._compiled.is_as_written:  # states that are sent to workers tend to come back
            _IN_USE.setdefault(key, self._compiled)
        return _unpickle_game, (_serialize.VERSION, *key)

    def __copy__(self) -> Game:
        return _game_of(self._compiled)

    def __deepcopy__(self, memo: object) -> Game:
        return self

    def __repr__(self) -> str:
        return f"<Game {self.name}, {self.players} players>"


class _AdaptedGame(Game):
    def __init__(self, original: _Compiled, own: _Compiled) -> None:
        self._original = original
        self._take(own)

    def __reduce__(self) -> tuple[Any, ...]:
        return adapted, (_game_of(self._original),)


class State:
    """A game in progress, from `Game.start`.

    `player` is the seat to move, from 0, or None at a draw and at the end. `over` says whether the game has ended.
    """

    __slots__ = ("_run", "game", "over", "player")

    def __init__(self, game: Game, run: Run) -> None:
        self._run = run
        self.game: Game = game
        self.over: bool = run.over
        self.player: int | None = run.player

    def legal_moves(self) -> list[Move]:
        """The moves of the seat to move, in a fixed order. There are none at a draw and at the end."""
        return self._run.legal_moves()

    def chances(self) -> list[tuple[Move, Fraction]]:
        """At a draw, each outcome with its exact probability; otherwise nothing."""
        return self._run.chances()

    def apply(self, move: str) -> None:
        """Makes a move or settles a draw, given as a `Move` or its text. `IllegalMove` changes nothing."""
        run = self._run
        run.apply(move)
        self.player = run.player
        self.over = run.over

    def copy(self) -> Self:
        """An independent state. It has the same random stream, so it meets the same draws."""
        other = _new(self.__class__)  # a search copies often, and this is quicker than `__init__`
        other._run = self._run.copy()
        other.game = self.game
        other.over = self.over
        other.player = self.player
        return other

    @property
    def steps(self) -> list[Move]:
        """Every move and draw so far, secret ones too. Applied under `manual_chance`, they give this state again."""
        return self.game._machine.steps(self._run)

    def key(self) -> bytes:
        """For a transposition table: the same for two states of a game that are at the same position.

        That is the declared state, the pending question and answers, and the local names that can still be read. What
        the seats know and the random stream do not count. Both engines give the same key, but two releases may not.
        """
        return self.game._machine.keys.of(self._run.values())

    def view(self, seat: int) -> dict[str, Any]:
        """What a seat sees, ready for JSON: `seat`, `player`, `over`, `phase`, `game`, `players` and `items`.

        What it may not see is `{"hidden": true, "count": n}`.
        """
        return {"seat": self._seat(seat)} | self.game._knowledge.visibility.view(self._run.values(), seat)

    def snapshot(self) -> dict[str, Any]:
        """Like a view, with nothing hidden."""
        return self.game._knowledge.visibility.view(self._run.values(), None)

    def observe(self, seat: int) -> Observation:
        """What a seat knows now."""
        return Observation(self.copy(), self._seat(seat))

    def _seat(self, seat: int) -> int:
        if seat not in range(self.game.players):
            raise UsageError(f"There is no seat {seat!r}. The seats are 0 to {self.game.players - 1}.")
        return int(seat)

    @property
    def result(self) -> Result:
        """How the game ended. Raises `UsageError` while it goes on."""
        if not self.over:
            raise UsageError("The game has no result yet: check `state.over` first.")
        return self._run.result

    def playouts(self, n: int, seed: int) -> Playouts:
        """Plays `n` games on from here, with uniformly random moves and fresh draws. The state is unchanged."""
        if not isinstance(n, int) or n < 1:
            raise UsageError(f"`n` is the number of games, 1 or more, not {n!r}.")
        wins, scores = self.game._machine.playouts(self._run, n, seed, [None] * self.game.players)
        return Playouts(n, [won / (n * win_unit(self.game.players)) for won in wins], [score / n for score in scores])

    def __copy__(self) -> Self:
        return self.copy()

    def __deepcopy__(self, memo: object) -> Self:
        return self.copy()

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle_state, (_serialize.VERSION, self.game, _serialize.run_as_data(self.game._machine, self._run))

    def __repr__(self) -> str:
        return f"<State of {self.game.name}: {self._run.now()}>"


class Observation:
    """What one seat knows at one moment. It does not change when the game goes on.

    `seat` is the seat, from 0, and `game` the rules being played.
    """

    __slots__ = ("_state", "_was_only_near", "game", "seat")

    def __init__(self, state: State, seat: int) -> None:
        self._state = state
        self._was_only_near = False
        self.game: Game = state.game
        self.seat = seat

    def view(self) -> dict[str, Any]:
        """The table as the seat sees it: see `State.view`."""
        return self._state.view(self.seat)

    def legal_moves(self) -> list[Move]:
        """The seat's moves, or none when it is not to move."""
        return self._state.legal_moves() if self._state.player == self.seat else []

    @property
    def history(self) -> str:
        """Everything that the seat has seen happen. It is equal for two games that the seat cannot tell apart."""
        return self.game._knowledge.history(self._state._run, self.seat)

    def sample(self, seed: int) -> State:
        """A game that the rules could have played, with the same history. It depends on that and the seed alone.

        Raises `RulesError` if the search finds none.
        """
        return State(self.game, self.game._knowledge.sample(self._state._run, self.seat, _whole_number(seed)))

    def __reduce__(self) -> tuple[Any, ...]:
        """What is pickled or copied is a sample, so that no secret travels with it."""
        return _unpickle_observation, (_serialize.VERSION, self.sample(0), self.seat)

    def __repr__(self) -> str:
        return f"<Observation of {self.game.name} by p{self.seat + 1}>"


def _whole_number(seed: Any) -> int:
    if not hasattr(seed, "__index__"):
        raise UsageError(f"A seed is a whole number, not {seed!r}.")
    return int(seed)


def _scenario(given: str, run: Iterable[str]) -> Scenario:
    names = tuple(run) if isinstance(run, Iterable) and not isinstance(run, str) else (run,)
    if not all(isinstance(text, str) for text in (given, *names)):
        raise UsageError('`given` is a text, and `run` a list of names, as in `given="p1.coins = 3", run=["trade"]`.')
    return Scenario(given, names)


def _unpickle_game(version: int, *data: Any) -> Game:
    """Pickles name this function and the next two as members of `charon`, so they are there for good."""
    _serialize.check_version(version, "game")
    return shared_game(*data)


def _unpickle_state(version: int, *data: Any) -> State:
    _serialize.check_version(version, "state")
    game, played = data
    return State(game, _serialize.run_from(game._machine, played))


def _unpickle_observation(version: int, *data: Any) -> Observation:
    _serialize.check_version(version, "observation")
    return Observation(*data)


def _game_of(compiled: _Compiled) -> Game:
    """A new `Game` for shared compiled code. Callers cannot share one, since its public attributes can be changed."""
    game = object.__new__(Game)
    game._take(compiled)
    return game


def playable(source: Checked, players: int | None, engine: str | None, with_invariants: bool = False) -> Game:
    """A game for people or bots to play. Raises RulesError if random testing finds a leak or a misread line."""
    game = Game(source, players, engine)
    verdict = CachedVerdict("random testing", stored_rules(game), str(game.players), str(with_invariants))
    if verdict.has_passed:
        return game
    # Two games are not worth compiling for.
    knowledge = Knowledge(Machine(game._machine.program, "python")) if engine == "native" else game._knowledge
    RandomTester(knowledge).refuse_wrong_games(with_invariants)
    verdict.record_pass()
    return game


def shared_game(text: str, players: int, engine: str | None) -> Game:
    """The game of some stored rules. They are compiled unless the process has them already."""
    if (compiled := _IN_USE.get((text, players, engine))) is None:
        try:
            compiled = Game(_serialize.rules_from(text), players, engine)._compiled
        except RulesError as error:
            raise UsageError(
                f"The rules of this pickled game fail a check of this release:\n{error}\n{_serialize.CORRECTIONS}"
            ) from error
        compiled.text = text
        _IN_USE[text, players, engine] = compiled
    if compiled not in _LATELY_USED:
        _LATELY_USED.append(compiled)
    return _game_of(compiled)


def adapted(game: Game) -> Game:
    """The same game as the adapters play it: natively unless it is told not to, and keeping what each seat is shown."""
    return game if isinstance(game, _AdaptedGame) else game._compiled.adapted


def stored_rules(game: Game) -> str:
    """The rules as the text that `shared_game` takes."""
    return game._compiled.text


def source_of(game: Game) -> Checked:
    return game._compiled.source


def rules_of(game: Game) -> Rules:
    return game._compiled.source.rules


def machine_of(game: Game) -> Machine:
    return game._machine


def knowledge_of(game: Game) -> Knowledge:
    return game._knowledge


def run_of(state: State) -> Run:
    """The state's run, only to be read. Make moves through the state, which caches `player` and `over`."""
    return state._run


def determinizations_of(seen: Observation, stream: RandomStream, count: int, changes: int) -> Determinizations:
    """See `Knowledge.determinizations`."""
    found = seen.game._knowledge.determinizations(seen._state._run, seen.seat, stream, count, changes)
    seen._was_only_near |= not found.are_real
    return found


def was_only_near(seen: Observation) -> bool:
    """Whether any determinization of it was only approximate."""
    return seen._was_only_near


def run_behind(seen: Observation) -> Run:
    """The true game, with its secrets.

    It is only for code that the checker has shown to read no more than its seat sees.
    """
    return seen._state._run
