"""Rules with a player count and parameters, ready to play."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any

from .._base import extras
from .._base.chance import MASK
from .._base.diagnostics import UsageError
from .._base.wording import listed
from .._check.terms import Term
from .._check.types import BOOL
from .._engine.batch import Totals
from .._engine.python import PythonEngine, Query, compile_query
from .._ir import code as ir
from .._ir.secrets import Secrets
from .._lower.lowerer import lowered
from .._merge.files import Files, find
from .checked import Checked, checked, checker_of
from .dealing import Dealer
from .moves import MoveTable
from .sight import Sight, Viewer
from .state import State
from .witness import Log, Origin, Resumed, Witness, witness_of

if TYPE_CHECKING:
    from .._engine.native import NativeEngine
    from .native_state import NativeState

ENGINES = ("python", "native")
_OLDEST_LLVMLITE = (0, 45)
_SECONDS_TO_COMPILE, _SECONDS_AN_OPERATION = 0.15, 0.000_05
"""About what the native engine costs before its first game. It is compiled once Python would take longer."""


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

    `players` is the game's least count unless given. `params` overrides parameters, and `variants` are applied in
    order. `engine` is "python" or "native"; left out, each job gets the one that finishes sooner. `allow` names
    further folders that includes may reach.

    Raises `RulesError` if the rules are wrong, and `UsageError` if the request is.
    """
    others = [variants] if isinstance(variants, str | os.PathLike) else variants
    return Game(checked(find(rules), map(find, others), params, Files(allow)), players, engine)


def fresh_seed() -> int:
    return int.from_bytes(os.urandom(4), "little") % 1_000_000_000


@cache
def _native_fault() -> str:
    """Why the native engine cannot run here, if it cannot. Another package may have left any llvmlite."""
    try:
        import llvmlite

        if tuple(map(int, re.findall(r"\d+", llvmlite.__version__)[:2])) < _OLDEST_LLVMLITE:
            return f"it is version {llvmlite.__version__}, older than {'.'.join(map(str, _OLDEST_LLVMLITE))}"
        from .._engine.native import try_out

        try_out()
    except Exception as error:  # a broken library fails in any way it likes
        return " ".join(str(error).split()).rstrip(".") or type(error).__name__
    return ""


class Game:
    """A game's rules for one player count, from `load`.

    `name` is its title, `players` the player count, and `params` the value of every parameter.
    """

    def __init__(
        self,
        source: Checked,
        players: int | None = None,
        engine: str | None = None,
        explaining: bool = False,
    ) -> None:
        self._source, self._rules = source, source.rules
        counts = self._rules.players
        if players is not None and (isinstance(players, bool) or players not in counts):
            noun = "player" if counts == range(1, 2) else "players"
            raise UsageError(f"{self._rules.name} is for {listed(counts, 'or', 32)} {noun}, not {players!r}.")
        if engine not in (None, *ENGINES):
            raise UsageError(f"There is no engine `{engine}`. The engines are {listed(ENGINES)}.")
        if engine == "native":
            extras.require("native", "The native engine", "llvmlite")
            if fault := _native_fault():
                raise UsageError(
                    f"The native engine cannot use the llvmlite that is installed: {fault}. The Python engine plays "
                    f"the same games, and the `native` extra has an llvmlite that fits. {extras.how_to_add('native')}"
                )
        self.name: str = self._rules.name
        self.players: int = counts[0] if players is None else int(players)
        self.params: dict[str, int | bool] = {
            name: bool(param.values[self.players]) if param.type == BOOL else param.values[self.players]
            for name, param in self._rules.params.items()
        }
        self._engine = engine
        self._lowerer = lowered(self._rules, self.players, explaining)
        self._program = self._lowerer.program
        self._compile_time = _SECONDS_TO_COMPILE + _SECONDS_AN_OPERATION * self._lowerer.size
        self._time_in_python = 0.0
        self._moves = MoveTable(self._program)
        self._resumes: dict[int, Any] = {}
        self._witnesses: dict[Viewer, Witness] = {}
        self._measures: dict[Term, Query] = {}
        self._strategies: dict[str, ir.Code] = {}

    def start(self, seed: int | None = None, manual_chance: bool = False) -> State:
        """A new game. The same seed and moves give the same game; without a seed, one is picked.

        With `manual_chance` the game stops at each draw, for you to apply one of its `chances()`.
        """
        if seed is None:
            seed = fresh_seed()
        elif not isinstance(seed, int):
            if not hasattr(seed, "__index__"):
                raise UsageError(f"A seed is a whole number, not {seed!r}.")
            seed = int(seed)
        return self._begin((seed & MASK, bool(manual_chance)))

    def _begin(self, origin: Origin, native: bool = False) -> State:
        if isinstance(origin, Resumed):
            return self._resume(origin)
        state: State
        if native or self._engine == "native":
            state = compiled = self._blank_native.copy()
            memory = compiled._memory
            memory[ir.RANDOM], memory[ir.MANUAL] = origin[0] - (origin[0] >> 63 << 64), origin[1]
            if compiled._engine.advance(compiled._address, -1):
                self._replay(origin, [])
        else:
            state = State()
            state._memory = memory = self._first_memory(*origin)
            state._offers = self._python.start(memory)
        return self._seated(state, origin, memory[ir.SEAT])

    def _resume(self, origin: Resumed, native: bool = False) -> State:
        state: State = self._blank_native.copy() if native or self._engine == "native" else State()
        state._take(origin.memory[:])
        if type(state) is State:
            state._offers = self._python.offers(state._memory)
        return self._seated(state, origin, origin.memory[ir.SEAT])

    def _seated(self, state: State, origin: Origin, seat: int) -> State:
        state.game, state._log = self, (None, origin)
        state.player, state.over = seat if seat >= 0 else None, seat == ir.OVER
        return state

    def _first_memory(self, seed: int, manual: bool) -> list[int]:
        memory = self._program.memory[:]
        memory[ir.RANDOM], memory[ir.MANUAL] = seed, int(manual)
        return memory

    def _replay(self, origin: Origin, answers: Iterable[int]) -> list[int]:
        if isinstance(origin, Resumed):
            memory = origin.memory[:]
        else:
            self._python.start(memory := self._first_memory(*origin))
        for answer in answers:
            self._python.resume(memory, answer)
        return memory

    @cached_property
    def _python(self) -> PythonEngine:
        return PythonEngine(self._program)

    @cached_property
    def _traced(self) -> PythonEngine:
        assert self._secrets  # working it out marks the notes that a secret guards
        return PythonEngine(self._program, traced=True)

    @cached_property
    def _native(self) -> NativeEngine:
        from .._engine.native import NativeEngine

        return NativeEngine(self._program, lambda: self._python)

    @cached_property
    def _blank_native(self) -> NativeState:
        from .native_state import NativeState

        state = NativeState()
        state.game, state.over, state.player, state._log, state._engine = self, False, None, (None, None), self._native
        state._take(self._program.memory)
        return state

    @cached_property
    def _sight(self) -> Sight:
        return Sight(self._lowerer)

    @cached_property
    def _secrets(self) -> Secrets:
        return Secrets(self._program.blocks)

    @cached_property
    def _has_secrets(self) -> bool:
        return bool(self._sight.secret_fields) or any(at.secrets for at in self._secrets.at_stop.values())

    @cached_property
    def _dealer(self) -> Dealer:
        return Dealer(self._sight)

    @cached_property
    def _invariants(self) -> list[Query]:
        hint = "Mend the rule that broke it, or the invariant."
        return [
            compile_query(self._lowerer.assertion(term, "invariant", f"the invariant `{name}` is broken", hint))
            for name, term in self._rules.invariants.items()
        ]

    def _check_invariants(self, memory: list[int]) -> None:
        for invariant in self._invariants:
            invariant(memory, 0)

    def _measure(self, term: Term) -> Query:
        """A number about each `player`, for any state."""
        if term not in self._measures:
            self._measures[term] = compile_query(self._lowerer.measure(term))
        return self._measures[term]

    def _strategy(self, name: str) -> ir.Code:
        if name not in self._strategies:
            self._strategies[name] = self._lowerer.strategy(self._rules.strategies[name])
        return self._strategies[name]

    def _witness(self, viewer: Viewer, log: Log) -> Witness:
        """The caller has it alone until it gives it back with `_remember`."""
        return witness_of(self, viewer, log, self._witnesses.pop(viewer, None))

    def _remember(self, witness: Witness) -> None:
        self._witnesses[witness.viewer] = witness

    def _goes_native(self, seconds_ahead: float = 0.0) -> bool:
        """Whether to use the native engine for work that would take Python this long."""
        if self._engine or "_native" in self.__dict__:
            return self._engine != "python"
        return self._time_in_python + seconds_ahead > self._compile_time and not _native_fault()

    def _playouts(
        self, memory: list[int], seed: int, n: int, policies: Sequence[ir.Code | None], expected: int = 0
    ) -> Totals:
        totals, done, each = Totals([0] * self.players, [0] * self.players), 0, 0.0
        while done < n:
            if self._goes_native(each * (max(n, expected) - done)):
                games = range(done, n)
                more = self._native.playouts(self._native.load(memory), seed, games, policies)
            else:
                games, engine, began = range(done, min(n, 2 * done + 1)), self._python, time.perf_counter()
                more = engine.playouts(memory, seed, games, policies)
                each = (time.perf_counter() - began) / len(games)
                self._time_in_python += each * len(games)
            for sums, part in zip(totals, more, strict=True):
                sums[:] = [old + new for old, new in zip(sums, part, strict=True)]
            done = games.stop
        return totals

    def __reduce__(self) -> tuple[Any, ...]:
        return _restored, (self._rules.document, self._source.params, self.players, self._engine)

    def __deepcopy__(self, memo: object) -> Game:
        return self

    def __repr__(self) -> str:
        return f"<Game {self.name}, {self.players} players>"


def _restored(document: Any, params: dict[str, object], players: int, engine: str | None) -> Game:
    return Game(Checked(checker_of(document, params).rules, params), players, engine)
