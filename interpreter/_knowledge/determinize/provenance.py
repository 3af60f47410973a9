"""Provenance: tracks each hidden entity from the answers that named it to the state that holds it now.

This only suggests which answers to change. A replay judges each change, so a wrong guess here costs only time.
"""

from __future__ import annotations

import dataclasses
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from ..._base.diagnostics import RulesError
from ..._machine.batch import MoveMasks
from ..._machine.python.engine import PythonEngine
from ..._model.types import NO_ITEM, Field, ListType, SetType, Type, entry_type
from ..._model.visibility import is_public
from ..._program import code as ir
from ..._program import trace_events
from ..._program.evaluate import members
from ..._program.values import entries
from ..diff import Change, ObservationDiffer, Shown
from ..visibility import StateRef, Visibility, WatchedMemory
from .entities import Entity
from .registers import PICKS_PER_LINE
from .replay import STEPS_PER_SNAPSHOT, Divergence, Replay, Trajectory

_MOST_LOOSE = 120
_MOST_STEPS = 3


class Token(NamedTuple):
    """One tracked entity. `steps` are the last few answers that named it, such as a deal and then a secret pass.

    A token with no steps is known to the seat. `answer` is the last of those answers. A token `is_bare` until the
    game has taken its entity out of some collection.
    """

    entity: Entity
    steps: tuple[int, ...]
    answer: int = 0
    is_bare: bool = False


def entities_of(type_: Type, value: Any) -> list[Entity]:
    kind = entry_type(type_).item_kind
    if type_.is_collection:
        return [(kind, entry) for entry in entries(type_, value)]
    return [] if kind and value == NO_ITEM else [(kind, value)]


def _differences(type_: Type, before: Any, after: Any) -> tuple[list[int], list[int]]:
    """What a set or a bag has lost, and gained."""
    if isinstance(type_, SetType):
        return members(before & ~after), members(after & ~before)
    changes = [
        (item, new - old) for item, (old, new) in enumerate(zip(before[1:], after[1:], strict=True)) if old != new
    ]
    lost, gained = ([item for item, more in changes for _ in range(min(sign * more, _MOST_LOOSE))] for sign in (-1, 1))
    return lost, gained


def _is_in_order(type_: Type) -> bool:
    return isinstance(type_, ListType) or not type_.is_collection


class Provenance:
    """Where the tokens are before `step`.

    A list has a token for each entry, and a set or a bag only those with steps.
    """

    def __init__(self, visibility: Visibility, viewer: int) -> None:
        self.visibility = visibility
        self.viewer = viewer
        self.step = 0
        self.held: dict[StateRef, tuple[Token, ...]] = {}
        self.loose: list[Token] = []
        """The tokens that no state holds, the latest last: they are being moved, or in a local, or gone."""
        self.moved: list[Token] = []
        """The tokens that the last step moved."""
        self._opening: dict[StateRef, tuple[Token, ...]] | None = None
        """`held` as it was when an `at once` block began, which is what each seat reads of the others."""
        self._memory: list[int] = []
        self._before: list[int] = []

    def copy(self) -> Provenance:
        other = Provenance(self.visibility, self.viewer)
        other.step = self.step
        other.held = dict(self.held)
        other.loose = self.loose[:]
        return other

    def tokens(self, refs: list[StateRef] | None = None) -> list[Token]:
        chosen = self.held if refs is None else refs
        return [token for ref in chosen for token in self.held.get(ref, ()) if token.steps]

    def reconcile(self, memory: list[int]) -> bool:
        """Drops the tokens that are visible, or not where the memory has them. Returns whether none was misplaced."""
        is_right = True
        for (field, holder), tokens in list(self.held.items()):
            owner = holder // field.places_an_owner if field.owner is self.visibility.rules.player else None
            there = entities_of(field.type, self.visibility.program.layout.read(memory, field, holder, owner))
            ours = [token.entity for token in tokens]
            if self.visibility.sees(memory, self.viewer, field, holder):
                del self.held[field, holder]
            elif ours != there if _is_in_order(field.type) else Counter(ours) - Counter(there):
                self.loose += [token for token in self.held.pop((field, holder)) if token.steps]
                is_right = False
        return is_right

    def attach(self, memory: list[int]) -> None:
        self._memory = memory
        self._before = list(memory)

    def before_step(self, answer: int, named: list[Entity] | None) -> None:
        """Makes tokens for the entities that an answer names. A secret move that names none gets one too."""
        self.loose = [token for token in self.loose if token.steps]
        if len(self.loose) > 2 * _MOST_LOOSE and not named:  # a shuffle needs all of its draws
            del self.loose[:-_MOST_LOOSE]
        entities = [] if named is None else named or [(None, NO_ITEM)]
        self.moved = [Token(entity, (self.step,), answer, is_bare=True) for entity in entities]
        self.loose += self.moved
        self.step += 1

    def on_trace(self, trace: ir.Trace, values: list[Any]) -> None:
        if not isinstance(trace.topic, trace_events.Changes):
            return
        field = trace.topic.field
        holder = values[0]
        layout = self.visibility.program.layout
        is_at_once = layout.seat_apart(self._memory) is not None
        if not is_at_once:
            self._opening = None
        elif self._opening is None:
            self._opening = dict(self.held)
        if is_public(field) and not self.loose:
            return
        after = layout.read(self._memory, field, holder)
        if self.visibility.sees(self._memory, self.viewer, field, holder):
            self._reveal(field.type, after, self.held.pop((field, holder), ()))
        else:
            self._change(trace.topic, values, layout.read(self._before, field, holder), after)
        address = layout.address(field, holder)
        cells = slice(address, address + layout.slots[field].stride)
        self._before[cells] = self._memory[cells]

    def _reveal(self, type_: Type, value: Any, held: tuple[Token, ...]) -> None:
        self.moved += held
        kind = entry_type(type_).item_kind
        if any(token.entity[0] is kind for token in self.loose):
            there = set(entities_of(type_, value))
            self.moved += [token for token in self.loose if token.entity in there]
            self.loose = [token for token in self.loose if token.entity not in there]

    def _change(self, change: trace_events.Changes, holders: list[int], before: Any, after: Any) -> None:
        type_ = change.field.type
        ref = (change.field, holders[0])
        tokens = list(self.held.get(ref, ()))
        if isinstance(change.how, Field) and self._opening is not None and holders[0] != holders[1]:
            self.held[ref] = self._opening.get((change.how, holders[1]), ())
        elif change.how == "at once" and tokens:
            return
        elif isinstance(change.how, Field):
            self.held[ref] = self.held.get((change.how, holders[1]), ())
            self.loose += tokens
        elif change.how == "from a local" or not type_.is_collection:
            taken = [self._take(entity) for entity in entities_of(type_, after)[::-1]][::-1]
            self.held[ref] = tuple(token for token in taken if token.steps or _is_in_order(type_))
            self.loose += tokens
        elif isinstance(type_, ListType):
            tokens = tokens or [Token(entity, ()) for entity in entities_of(type_, before)]
            self.held[ref] = self._in_a_list(tokens, entities_of(type_, after), change.how == "shuffled")
        else:
            self.held[ref] = self._in_a_set_or_bag(type_, tokens, before, after)
        if not self.held[ref]:
            del self.held[ref]

    def _in_a_list(self, tokens: list[Token], after: list[Entity], is_shuffle: bool) -> tuple[Token, ...]:
        def alike(ours: list[Token], theirs: list[Entity]) -> int:
            pairs = enumerate(zip(ours, theirs, strict=False))
            return next((at for at, (token, entity) in pairs if token.entity != entity), min(len(ours), len(theirs)))

        # Of equal entries, a list loses the top one and gains the bottom one.
        if is_shuffle:
            top = bottom = 0
        elif len(after) < len(tokens):
            bottom = alike(tokens[::-1], after[::-1])
            top = alike(tokens, after[: len(after) - bottom])
        else:
            top = alike(tokens, after)
            bottom = alike(tokens[top:][::-1], after[::-1])
        for token in tokens[top : len(tokens) - bottom]:
            self._drop(token)
        gained = [self._take(entity) for entity in reversed(after[top : len(after) - bottom])]
        return (*tokens[:top], *reversed(gained), *tokens[len(tokens) - bottom :])

    def _in_a_set_or_bag(self, type_: Type, tokens: list[Token], before: Any, after: Any) -> tuple[Token, ...]:
        lost, gained = _differences(type_, before, after)
        for item in lost:
            # Of equal items, one that the seat knows of leaves first, since the others can still be anything.
            alike = [token for token in tokens if token.entity[1] == item]
            if len(alike) > (0 if isinstance(type_, SetType) else after[1 + item]):
                tokens.remove(alike[0])
                self._drop(alike[0])
            else:
                self._drop(Token((type_.kind, item), ()))
        taken = (self._take((type_.kind, item)) for item in gained)
        return (*tokens, *(token for token in taken if token.steps))

    def _drop(self, token: Token) -> None:
        for at in reversed(range(len(self.loose))):
            if (bare := self.loose[at]).is_bare and bare.entity == token.entity:
                token = self.loose[at] = Token(token.entity, (token.steps + bare.steps)[-_MOST_STEPS:], bare.answer)
                break
        else:
            self.loose.append(token)
        self.moved.append(token)

    def _take(self, entity: Entity) -> Token:
        for at in reversed(range(len(self.loose))):
            if self.loose[at].entity == entity:
                return self.loose.pop(at)._replace(is_bare=False)
        return Token(entity, ())


class DivergenceContext(NamedTuple):
    """What happened in the step that diverged.

    `lines` are what the seat saw of that step, from the divergence on. `moved` has the tokens that the step moved or
    named, and `everywhere` all the tokens, the latest last. `read` finds the tokens that the step read. `move_masks`
    are the legal moves of the decision at which it ended.
    """

    lines: list[Change | Shown]
    moved: list[Token]
    everywhere: list[Token]
    read: Callable[[], list[Token]]
    move_masks: MoveMasks


@dataclasses.dataclass
class ProvenanceTracker:
    """Keeps a `Provenance` up to date with a trajectory that is being edited. `engine` must be a traced one."""

    replay: Replay
    engine: PythonEngine
    provenance: Provenance
    _snapshots: list[Provenance] = dataclasses.field(default_factory=list)
    """A copy for every `STEPS_PER_SNAPSHOT` steps."""
    _trajectory: Trajectory | None = None
    """The trajectory that the provenance was last updated for."""

    def copy(self) -> ProvenanceTracker:
        return dataclasses.replace(self, provenance=self.provenance.copy(), _snapshots=self._snapshots[:])

    def go_back(self, step: int) -> None:
        del self._snapshots[step // STEPS_PER_SNAPSHOT + 1 :]
        self.provenance = (
            self._snapshots.pop().copy()
            if self._snapshots
            else Provenance(self.replay.visibility, self.provenance.viewer)
        )

    def advance_to(self, trajectory: Trajectory, step: int) -> Provenance:
        """The provenance before a step.

        After an edit, other items mostly take the same paths, so a replay is seldom needed.
        """
        replay = self.replay
        changed = self._first_change(trajectory)
        if self.provenance.step > step or not self._asks_the_same(trajectory):
            self.go_back(min(step, changed))
        memory = self._renamed(trajectory)
        if not self.provenance.reconcile(memory) and changed < self.provenance.step:
            self.go_back(changed)
            self.provenance.reconcile(memory := self._renamed(trajectory))
        provenance = self.provenance
        self._trajectory = trajectory
        provenance.attach(memory)
        while provenance.step < step:
            if provenance.step == len(self._snapshots) * STEPS_PER_SNAPSHOT:
                self._snapshots.append(provenance.copy())
            answer = trajectory.answer(provenance.step)
            provenance.before_step(answer, replay.hidden_entities(trajectory, provenance.step))
            self.engine.resume(memory, answer, provenance.on_trace)
        return provenance

    def _first_change(self, trajectory: Trajectory) -> int:
        pairs = zip(self._trajectory.answers if self._trajectory else (), trajectory.answers, strict=False)
        return next((step for step, (old, new) in enumerate(pairs) if old != new), self.provenance.step)

    def _asks_the_same(self, trajectory: Trajectory) -> bool:
        return not self._trajectory or self._trajectory.requests(self.provenance.step) == trajectory.requests(
            self.provenance.step
        )

    def _renamed(self, trajectory: Trajectory) -> list[int]:
        """Updates each token to the entity that its last answer now names.

        Returns the memory at the provenance's step.
        """

        def renamed(token: Token) -> Token:
            if not token.steps or trajectory.answer(token.steps[-1]) == token.answer:
                return token
            named = self.replay.hidden_entities(trajectory, token.steps[-1]) or []
            alike = [entity for entity in named if entity[0] is token.entity[0]]
            entity = token.entity if token.entity in alike or not alike else alike[0]
            return token._replace(entity=entity, answer=trajectory.answer(token.steps[-1]))

        provenance = self.provenance
        provenance.held = {ref: tuple(map(renamed, tokens)) for ref, tokens in provenance.held.items()}
        provenance.loose = list(map(renamed, provenance.loose))
        return self.replay.memory_at(trajectory, provenance.step)

    def context(self, trajectory: Trajectory, divergence: Divergence) -> DivergenceContext:
        replay = self.replay
        visibility = self.replay.visibility
        # A decision that should not come up is the fault of the step before.
        step = divergence.step if divergence.is_after or divergence.move else max(0, divergence.step - 1)
        is_played = step < divergence.steps_played
        before = self.advance_to(trajectory, step)
        provenance = before.copy()
        start = replay.memory_at(trajectory, step)
        memory = start[:]
        differ = ObservationDiffer(visibility, provenance.viewer, memory)
        lines: list[Change | Shown] = []

        def on_trace(trace: ir.Trace, values: list[Any]) -> None:
            provenance.on_trace(trace, values)
            if isinstance(event := trace.topic, trace_events.Changes):
                differ.touch(event.field, values[0])
                return
            lines.extend(differ.changes())
            if isinstance(event, trace_events.Shows) and (shown := differ.shown(None, event.type, *values)):
                lines.append(shown)

        def read() -> list[Token]:
            watched = WatchedMemory(start)
            engine = visibility.machine.python
            with suppress(RulesError):
                if is_played:
                    engine.resume(watched, trajectory.answer(step))
                else:
                    engine.offers(watched)
            refs = [ref for ref in before.held | provenance.held if watched.has_read(visibility.program.layout, *ref)]
            return provenance.tokens(refs) + before.tokens(refs)

        masks: MoveMasks = ()
        with suppress(RulesError):
            if is_played:
                provenance.attach(memory)
                provenance.before_step(trajectory.answer(step), replay.hidden_entities(trajectory, step))
                masks = self.engine.resume(memory, trajectory.answer(step), on_trace)
                lines += differ.changes()
                del lines[: self._lines_that_matched(trajectory, step, divergence)]
            else:
                masks = visibility.machine.python.offers(memory)
        moved, loose = ([token for token in tokens if token.steps] for tokens in (provenance.moved, provenance.loose))
        return DivergenceContext(lines, moved, provenance.tokens() + loose, read, masks if memory[ir.SEAT] >= 0 else ())

    def _lines_that_matched(self, trajectory: Trajectory, step: int, divergence: Divergence) -> int:
        constraints = self.replay.constraints
        first, last = (
            constraints.index_at(when // PICKS_PER_LINE) for when in (trajectory.when(step), divergence.when)
        )
        return sum(isinstance(line, Change | Shown) for line in constraints.lines[first:last])
