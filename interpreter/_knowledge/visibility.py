"""What one seat sees of a memory. Views and histories read the state through here."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

from .._machine.machine import Machine
from .._model.statements import Routine
from .._model.types import NO_ITEM, BagType, BoolType, Field, ItemType, ListType, RangeType, SetType, Type
from .._model.visibility import is_conditional, is_public, may_see
from .._program import code as ir
from .._program.evaluate import members
from .._program.layout import Layout
from .._program.taint import TaintAnalysis
from .._program.values import amounts, describe, entries


@dataclass(frozen=True)
class Hidden:
    """A value that a seat may not see.

    The seat knows its size: a collection's length, or 0 or 1 for an optional item.
    """

    count: int | None


StateRef: TypeAlias = tuple[Field, int]
"""A piece of state, and its holder."""
Seen: TypeAlias = int | tuple[int, ...] | Hidden
Viewer: TypeAlias = int | None
"""A seat; None sees everything, and ONLOOKER only what every seat sees."""
ONLOOKER = -1
WAITING = -3
"""Stands for the seat to move, for a viewer who waits while others take their turns in an `at once` block."""


def size_of(type_: Type, value: Any) -> int | None:
    if type_.is_collection:
        return int(value.bit_count() if isinstance(type_, SetType) else value[0])
    return int(value != NO_ITEM) if type_.optional else None


class WatchedMemory(list[int]):
    """A memory that records which of its cells are read."""

    def __init__(self, memory: Sequence[int]) -> None:
        super().__init__(memory)
        self.read: set[int] = set()

    def __getitem__(self, at: Any) -> Any:
        self.read.update(range(*at.indices(len(self))) if isinstance(at, slice) else (at,))
        return super().__getitem__(at)

    def has_read(self, layout: Layout, field: Field, holder: int) -> bool:
        return not self.read.isdisjoint(layout.cells(field, holder))


class Visibility:
    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.program = program = machine.program
        self.rules = program.rules
        self.holders = {f: members(program.in_play[f.holder]) if f.holder else [0] for f in self.rules.state}
        self.secret_fields = [field for field in self.holders if not is_public(field)]
        self.conditional_refs = list(self.places([f for f in self.secret_fields if is_conditional(f)]))

    @cached_property
    def taint(self) -> TaintAnalysis:
        return TaintAnalysis(self.program)

    def is_in_play(self, field: Field, holder: int) -> bool:
        return not field.holder or bool(self.program.in_play[field.holder] >> holder & 1)

    def places(self, fields: list[Field] | None = None) -> Iterator[StateRef]:
        return (
            (field, holder) for field in (self.holders if fields is None else fields) for holder in self.holders[field]
        )

    def table(self, memory: list[int], viewer: Viewer) -> list[int]:
        """The memory without what other seats have done in an `at once` block that is still open."""
        return self.program.layout.as_left_by(memory, viewer)

    def turn(self, memory: Sequence[int], viewer: Viewer) -> int:
        """The seat to move, or else CHANCE, OVER or WAITING."""
        seat = memory[ir.SEAT]
        return WAITING if seat >= 0 and self.program.layout.is_kept_waiting(memory, viewer) else seat

    def sees(self, memory: list[int], viewer: Viewer, field: Field, holder: int) -> bool:
        if viewer is None or is_public(field):
            return True
        if viewer == ONLOOKER:
            return all(self.sees(memory, seat, field, holder) for seat in range(self.program.players))
        if (fixed := may_see(field, is_owner=holder // field.places_an_owner == viewer)) is not None:
            return fixed
        condition = self.program.queries.visibility[field]
        return bool(self.machine.ask(condition, self.table(memory, viewer), holder * self.program.players + viewer))

    def read(self, memory: list[int], viewer: Viewer, field: Field, holder: int) -> Seen:
        value = self.program.layout.read(memory, field, holder, viewer)
        if not self.sees(memory, viewer, field, holder):
            return Hidden(size_of(field.type, value))
        return frozen(field.type, value)

    def reads_the_unseen(self, memory: list[int], viewer: Viewer, work: Callable[[list[int]], object]) -> bool:
        """Whether `work` reads state that is hidden from the viewer. If not, its result cannot depend on that state."""
        work(watched := WatchedMemory(self.table(memory, viewer)))
        read = (ref for ref in self.places(self.secret_fields) if watched.has_read(self.program.layout, *ref))
        return any(not self.sees(memory, viewer, *ref) for ref in read)

    def phase(self, memory: Sequence[int], with_secrets: bool = False) -> list[str]:
        """The phases and steps that are running."""
        within = self.program.within(memory) if memory[ir.SEAT] != ir.OVER else []
        return _phase_names(within) if with_secrets else self.public_phases(within)

    def public_phases(self, running: Sequence[Routine]) -> list[str]:
        """The names of the phases and steps among these, less those that a secret may have chosen."""
        if not _phase_names(running):  # which saves the taint analysis
            return []
        return _phase_names([routine for routine in running if routine not in self.taint.guarded_routines])

    def view(self, memory: list[int], viewer: Viewer) -> dict[str, Any]:
        game: dict[str, Any] = {}
        players: list[dict[str, Any]] = [{} for _ in range(self.program.players)]
        items: dict[str, dict[str, dict[str, Any]]] = {}
        for field, holder in self.places():
            kind = field.owner
            (owner, each) = divmod(holder, field.places_an_owner)
            into = game
            if kind is self.rules.player:
                into = players[owner]
            elif kind:
                into = items.setdefault(kind.name, {}).setdefault(kind.items[owner].name, {})
            value = as_json(field.type, self.read(memory, viewer, field, holder))
            if field.each:
                into.setdefault(field.name, {})[field.each.items[each].name] = value
            else:
                into[field.name] = value
        seat = self.turn(memory, viewer)
        head = {
            "player": seat if seat >= 0 else None,
            "over": seat == ir.OVER,
            "phase": self.phase(memory, viewer is None),
        }
        return head | {"game": game, "players": players, "items": items}


def _phase_names(running: Sequence[Routine]) -> list[str]:
    """The names of the phases and steps. Effects are left out, since their owners may be secret."""
    return [routine.name.rpartition(".")[2] for routine in running if routine.role in ("phase", "step")]


def frozen(type_: Type, raw_value: Any) -> int | tuple[int, ...]:
    """A raw value in a form that can be kept and compared. A list loses the stale cells past its end."""
    if isinstance(type_, ListType | RangeType):
        return tuple(raw_value[: raw_value[0] + 1])
    return tuple(raw_value) if isinstance(type_, BagType) else int(raw_value)


def as_json(type_: Type, seen: Seen) -> Any:
    if isinstance(seen, Hidden):
        return {"hidden": True} | ({} if seen.count is None else {"count": seen.count})
    if isinstance(type_, BagType):
        return {type_.kind.items[item].name: count for item, count in amounts(type_, seen).items()}
    if type_.is_collection:
        return [as_json(type_.element, entry) for entry in entries(type_, seen)]
    if isinstance(type_, ItemType):
        return None if seen == NO_ITEM else describe(type_, seen)
    return bool(seen) if isinstance(type_, BoolType) else seen
