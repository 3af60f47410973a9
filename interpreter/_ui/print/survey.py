"""Plays seeded random games, and keeps what lay on the table at each decision and what each draw offered."""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias, TypeVar

from ..._api import Game, machine_of
from ..._base.diagnostics import RulesError
from ..._base.rng import derive
from ..._base.source import Span
from ..._machine.batch import any_of
from ..._machine.run import Run
from ..._model.types import NO_ITEM, Field, ItemType, Type
from ..._program.program import Program
from ..._program.values import amounts
from .model import Quantity

_LEAST_GAMES, _MOST_GAMES = 3, 40
_STEPS_IN_ALL, _STEPS_A_GAME = 8_000, 5_000
_MARGIN = 1.5
SPARES = 2

Contents: TypeAlias = Mapping[int, Mapping[int, int]]
"""Of one piece of state, by holder: how often it has each item or number. What is empty, none, 0 or false is absent."""
Sample: TypeAlias = Mapping[Field, Contents]
_Key = TypeVar("_Key", bound=Hashable)


class Peak(NamedTuple):
    """How many were out at once: in the game that came to the most, and in the one that came to the fewest."""

    most: int = 0
    least: int = 0

    @property
    def is_steady(self) -> bool:
        return self.most == self.least > 0

    def quantity(self, declared: int = 0, limit: int | None = None) -> Quantity:
        """Enough for a game: as many as are `declared` if those do, and else a margin over what varies."""
        if self.most <= declared and declared:
            return Quantity(declared)
        if self.is_steady:
            return Quantity(self.most)
        wanted = math.ceil(_MARGIN * self.most) + SPARES
        return Quantity(limit) if limit is not None and limit <= wanted else Quantity(wanted, is_estimate=True)


class Draw(NamedTuple):
    """A draw, a roll or one step of a shuffle. `outcomes` has each value with its weight."""

    span: Span
    type: Type
    outcomes: tuple[tuple[int, int], ...]


@dataclass
class Trial:
    """One game. `samples` are its start, each decision and its end, and `draws` what was drawn after each of those."""

    samples: list[Sample] = field(default_factory=list)
    draws: list[list[Draw]] = field(default_factory=list)
    is_over: bool = False


class Survey:
    def __init__(self, game: Game, seed: int) -> None:
        self._machine = machine_of(game)
        self.trials: list[Trial] = []
        self.set_up: dict[tuple[Field, int], Mapping[int, int]] = {}
        """What each pile had when it was first seen with something in it, before any decision."""
        self.failure = ""
        """The mistake in the rules, if any, on which the games stopped."""
        steps = 0
        while len(self.trials) < _LEAST_GAMES or (len(self.trials) < _MOST_GAMES and steps < _STEPS_IN_ALL):
            self.trials.append(trial := Trial())
            try:
                steps += self._play(trial, derive(seed, len(self.trials)))
            except RulesError as error:
                self.failure = error.diagnostics[0].message
                if error.diagnostics[0].code in ("endless-loop", "endless-game", "limit"):
                    break  # the next game would take as long to get there
                steps += len(trial.samples)
        self.draws = Counter(draw for trial in self.trials for draws in trial.draws for draw in draws)

    def _play(self, trial: Trial, seed: int) -> int:
        """Gives the number of steps."""
        program = self._machine.program
        reader = _StateReader(program)
        streams = [derive(seed, seat) for seat in range(program.players)]
        luck = [seed]

        def take_sample(memory: Sequence[int]) -> None:
            trial.samples.append(reader.read(memory))
            trial.draws.append([])

        take_sample(program.memory)
        self._note_set_up(trial.samples[0])
        run = self._machine.start((seed, True))
        for step in range(_STEPS_A_GAME):
            if len(self.trials) == 1 and len(trial.samples) == 1:
                self._note_set_up(reader.read(run.values()))
            if run.is_at_draw:
                trial.draws[-1].append(_draw_at(run))
                run.answer(run.drawn_number(luck))
                continue
            take_sample(run.values())
            if run.player is None:
                trial.is_over = True
                return step + 1
            run.answer(any_of(run.move_masks(), streams, run.player))
        return _STEPS_A_GAME

    def _note_set_up(self, sample: Sample) -> None:
        for state, contents in sample.items():
            for holder, entries in contents.items() if state.type.is_collection else ():
                self.set_up.setdefault((state, holder), entries)

    def peaks(self, fields: Iterable[Field], count: Callable[..., Iterable[tuple[_Key, int]]]) -> dict[_Key, Peak]:
        """`count` is given the contents of each of the fields, and says how many of what those need."""
        fields, by_game = list(fields), []
        for trial in self.trials:
            most: dict[_Key, int] = {}
            for contents in _changes(trial.samples, fields):
                totals = Counter[_Key]()
                for key, number in count(*contents):
                    totals[key] += number
                most |= {key: total for key, total in totals.items() if total > most.get(key, 0)}
            by_game.append(most)
        found = {}
        for key in dict.fromkeys(key for most in by_game for key in most):
            numbers = {most.get(key, 0) for most in by_game}
            found[key] = Peak(max(numbers), min(numbers))
        return found

    def entry_peaks(self, fields: Iterable[Field]) -> dict[int, Peak]:
        """For each item or number, in all of the fields together."""
        return self.peaks(
            fields, lambda *all_: (pair for contents in all_ for own in contents.values() for pair in own.items())
        )

    def states(self, *fields: Field) -> Iterator[list[Contents]]:
        """The contents of the fields, whenever one of them had changed."""
        return (contents for trial in self.trials for contents in _changes(trial.samples, fields))

    def at_the_start(self, state: Field) -> Contents:
        """At the first decision, if that is the same in every game; and else before the set-up."""
        firsts = [trial.samples[1][state] for trial in self.trials if len(trial.samples) > 2]
        is_always_so = firsts and all(contents == firsts[0] for contents in firsts)
        return firsts[0] if is_always_so else self.trials[0].samples[0][state]

    def is_fixed_at_set_up(self, state: Field) -> bool:
        """Whether it has a value at the first decision, which never changes."""
        played = [trial.samples[1:] for trial in self.trials]
        return all(
            len(samples) > 1 and samples[0][state] and len(list(_changes(samples, [state]))) == 1 for samples in played
        )

    def is_set_only_at_the_end(self, state: Field) -> bool:
        played = [trial.samples for trial in self.trials if trial.is_over and len(trial.samples) > 2]
        is_used_in_play = any(sample[state] for samples in played for sample in samples[:-1])
        return not is_used_in_play and any(samples[-1][state] for samples in played)


def _changes(samples: Iterable[Sample], fields: Sequence[Field]) -> Iterator[list[Contents]]:
    before: list[Contents] | None = None
    for sample in samples:
        contents = [sample[state] for state in fields]
        if contents != before:
            yield contents
        before = contents


def _draw_at(run: Run) -> Draw:
    weights = Counter[int]()
    for value, weight in run.move_masks():
        weights[value] += weight
    assert run.yield_point.drawn
    return Draw(run.yield_point.span, run.yield_point.drawn, tuple(sorted(weights.items())))


class _StateReader:
    """Decodes only what has changed since the last memory, since a board can have thousands of places."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._fields = [state for state in program.rules.state if not state.generated]
        self._cells: dict[Field, Sequence[int]] = {}
        self._sample: dict[Field, Contents] = {state: {} for state in self._fields}

    def read(self, memory: Sequence[int]) -> Sample:
        layout = self._program.layout
        self._sample = dict(self._sample)
        for state in self._fields:
            start = layout.address(state, 0)
            width = layout.address(state, 1) - start
            cells = list(memory[start : start + state.holders * width])
            before = self._cells.get(state)
            if cells == before:
                continue
            changed = {at // width for at, cell in enumerate(cells) if not before or cell != before[at]}
            contents = {holder: own for holder, own in self._sample[state].items() if holder not in changed}
            for holder in changed:
                is_in_play = not state.holder or self._program.in_play[state.holder] >> holder & 1
                if is_in_play and (entries := _entries(state.type, layout.read(memory, state, holder))):
                    contents[holder] = entries
            self._cells[state] = cells
            self._sample[state] = contents
        return self._sample


def _entries(type_: Type, value: Any) -> Mapping[int, int]:
    if type_.is_collection:
        return amounts(type_, value)
    blank = NO_ITEM if isinstance(type_, ItemType) else 0
    return {} if value == blank else {value: 1}
