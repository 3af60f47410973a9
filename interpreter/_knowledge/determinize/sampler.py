"""Samples for one seat. Each is a function of the seat's history and a seed: the caches here never change a sample."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from ..._base import limits
from ..._base.rng import RandomStream, derive
from ..._machine.log import Resumed, first_memory
from ..._machine.machine import Machine
from ..._machine.result import result_in
from ..._program import code as ir
from ..._program.moves import Told
from ..history import HistoryCache, HistoryTracker
from ..visibility import Visibility
from .approximate import approximate_sample
from .constraints import Constraints, Goal
from .instrument import InstrumentedProgram
from .local_search import LocalSearch
from .mcmc import MarkovChain
from .provenance import Provenance, ProvenanceTracker
from .replay import FULL_PROGRESS, Replay

_SHARED_SEARCHES = 16
MOST_LINES_FOR_A_FRESH_SEARCH = 24
_SEARCHES_TRIED = 3
_SEARCHES_BEFORE_AN_ERROR = 8
_SEARCHES_PER_BATCH = 2


class Determinization(NamedTuple):
    """`answers` lead from the start of the game to the memory. An approximate sample has none."""

    memory: list[int]
    answers: tuple[int, ...] | None


class SamplerFactory:
    """What the samplers of one game share: its instrumented program, which chooses an engine for itself."""

    def __init__(self, visibility: Visibility, histories: HistoryCache) -> None:
        self.visibility = visibility
        self.histories = histories

    @cached_property
    def instrumented(self) -> InstrumentedProgram:
        with limits.deep_stack():
            return InstrumentedProgram(self.visibility.program)

    @cached_property
    def machine(self) -> Machine:
        return Machine(self.instrumented.program, self.visibility.machine.engine)

    def sampler(self, tracker: HistoryTracker) -> Sampler:
        return Sampler(self, tracker)


class Sampler:
    """Samples from the history that a `HistoryTracker` has, and keeps its searches as that history grows."""

    def __init__(self, factory: SamplerFactory, tracker: HistoryTracker) -> None:
        assert tracker.viewer is not None
        self._factory = factory
        self.tracker = tracker
        opening = {ref: tracker.differ.initial(ref) for ref in factory.visibility.places()}
        self._constraints = Constraints(factory.instrumented, tracker.viewer, opening)
        self._replay = self._new_replay()
        self._searches: dict[int, LocalSearch] = {}

    def _new_replay(self) -> Replay:
        factory = self._factory
        start = first_memory(factory.visibility.program, self.tracker.beginning or (0, True))
        native = factory.machine.goes_native()
        return Replay(
            factory.visibility,
            factory.instrumented,
            factory.machine,
            native=native,
            constraints=self._constraints,
            start=start,
        )

    @contextmanager
    def _timed(self) -> Iterator[None]:
        machine = self._factory.machine
        if machine.goes_native() != self._replay.native:
            self._replay = self._new_replay()
            self._searches = {}
        self._constraints.catch_up(self.tracker.events)
        began = time.perf_counter()
        yield
        machine.seconds_in_python += time.perf_counter() - began

    def _now(self) -> Goal:
        """The goal at the end of the history."""
        memory = self.tracker.memory
        visibility = self._factory.visibility
        goal = Goal(
            self._constraints.end, visibility.turn(memory, self._constraints.viewer), tuple(visibility.phase(memory))
        )
        if goal.seat != ir.OVER:
            return goal
        result = result_in(visibility.program, memory)
        return goal._replace(standing=(*result.scores, *result.ranks))

    def _legal(self) -> frozenset[Told] | None:
        tracker = self.tracker
        return self._replay.entities.moves_in(tracker.move_masks) if tracker.memory[ir.SEAT] == tracker.viewer else None

    def _new_search(self) -> LocalSearch:
        replay = self._replay
        replay.set_goal(self._now())
        trajectory = replay.empty_trajectory(has_begun=isinstance(self.tracker.beginning, Resumed))
        provenance = Provenance(replay.visibility, self._constraints.viewer)
        return LocalSearch(ProvenanceTracker(replay, self._factory.histories.engine, provenance), trajectory)

    def _search(self, number: int) -> LocalSearch:
        """Brings a numbered search up to date.

        It is out of the cache meanwhile, so Ctrl-C leaves no broken one there.
        """
        search = self._searches.pop(number, None) or self._new_search()
        now = self._now()
        is_a_stage = now.seat == self._constraints.viewer
        stages = [*self._constraints.stages, now] if is_a_stage else self._constraints.stages
        for goal in stages:
            if goal.end > search.end:
                self._replay.set_goal(goal)
                search.extend(RandomStream(derive(number, goal.end)))
        if number < _SHARED_SEARCHES:
            self._searches[number] = search
        self._replay.set_goal(now)
        if not is_a_stage:
            search = search.copy()
            search.extend(RandomStream(derive(~number, now.end)))
        return search

    def _best_search(self, number: int, most_searches: int = _SEARCHES_TRIED) -> LocalSearch:
        """The first of a few searches that succeeds, or else the one that got furthest."""
        searches = [self._search(number)]
        while searches[-1].divergence and len(searches) < most_searches:
            searches.append(self._search((number + len(searches)) % _SHARED_SEARCHES))
        return max(searches, key=lambda search: search.divergence.progress if search.divergence else FULL_PROGRESS)

    def _search_number(self, shared: int, stream: RandomStream) -> int:
        """Which search to use. A long history takes long to match, so there the seeds share a few cached searches."""
        is_short = len(self._constraints.lines) <= MOST_LINES_FOR_A_FRESH_SEARCH
        return _SHARED_SEARCHES + (stream.seed() >> 2) if is_short else shared

    def real_sample(self, stream: RandomStream) -> Determinization | None:
        """One sample, after a full burn-in."""
        with self._timed():
            search = self._best_search(
                self._search_number(stream.below(_SHARED_SEARCHES), stream), _SEARCHES_BEFORE_AN_ERROR
            )
            found = [] if search.divergence else self._from(search, 1, None, stream)
        return found[0] if found and found[0].answers is not None else None

    def samples(self, stream: RandomStream, count: int, changes: int) -> list[Determinization]:
        """Samples for a bot, with about `changes` steps of the chain in all. Some may be approximate or missing."""
        found: list[Determinization] = []
        searches = min(count, _SEARCHES_PER_BATCH)
        with self._timed():
            for index in range(searches):
                search = self._best_search(self._search_number(index, stream))
                found += self._from(search, len(range(index, count, searches)), changes // count, stream)
        return found

    def _from(
        self, search: LocalSearch, count: int, changes: int | None, stream: RandomStream
    ) -> list[Determinization]:
        replay = self._replay
        legal = self._legal()
        found: list[Determinization] = []
        chain = self._chain(search)
        while len(found) < count and not search.divergence:
            trajectory = chain.run(chain.burn_in if changes is None else min(changes, chain.burn_in), stream)
            if legal is None or replay.goal.legal or replay.legal_at_the_end(trajectory) == legal:
                found.append(Determinization(replay.memory_at(trajectory, trajectory.steps), trajectory.answers))
                continue
            # The rules let the seat peek: its moves tell it more than its history does.
            replay.set_goal(replay.goal._replace(legal=legal))
            search = search.copy()
            search.trajectory = trajectory
            search.extend(stream)
            chain = self._chain(search)
        for _ in range(len(found), count):
            if search.divergence and (
                memory := approximate_sample(replay, search.trajectory, search.divergence, stream)
            ):
                found.append(Determinization(memory, None))
        return found

    def _chain(self, search: LocalSearch) -> MarkovChain:
        provenance = search.tracker.provenance
        return MarkovChain(self._replay, search.trajectory, provenance.tokens(), provenance.loose)

    @property
    def work(self) -> int:
        return self._replay.work

    def other_decision(
        self, answers: list[int], changes: int, most_work: float, stream: RandomStream
    ) -> tuple[int, ...] | None:
        """A counterexample for `peeking`: the answers of a game with the same history, but
        another decision for the seat.

        `answers` are those of the true game.
        """
        with self._timed():
            replay = self._replay
            search = self._new_search()
            decision = replay.decision(self.tracker.memory, self.tracker.move_masks)
            true = replay.played(search.trajectory, answers)
            if not true or true.divergence:
                return None
            provenance = search.tracker.advance_to(true.trajectory, true.trajectory.steps)
            chain = MarkovChain(replay, true.trajectory, provenance.tokens(), provenance.loose)
            limit = replay.work + most_work
            for tried in takewhile(lambda _: replay.work < limit, range(changes)):
                if tried < changes // 2:  # a single change makes the clearest example
                    chain.trajectory = true.trajectory
                if chain.change(stream, is_fair=False) and replay.decision_at_the_end(chain.trajectory) != decision:
                    return chain.trajectory.answers
        return None
