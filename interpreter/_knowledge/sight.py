"""What one seat sees of a memory. Everything that reaches a bot, a page or an adapter is read through here."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from .._machine.machine import Machine
from .._model.types import NO_ITEM, BagType, BoolType, Field, ItemType, ListType, RangeType, SetType, Type
from .._program import code as ir
from .._program.evaluate import members
from .._program.layout import Layout
from .._program.values import amounts, describe, entries


@dataclass(frozen=True)
class Hidden:
    """Of what it may not see, a seat knows the size: of a collection, or 0 or 1 for what may be `none`."""

    count: int | None


Place: TypeAlias = tuple[Field, int]
"""A piece of state, and its holder."""
Seen: TypeAlias = int | tuple[int, ...] | Hidden
Viewer: TypeAlias = int | None
"""A seat; None sees everything, and ONLOOKER only what every seat sees."""
ONLOOKER = -1
WAITING = -3
"""Who is to move, as far as a seat knows while others take their turns of an `at once` block."""


def size_of(type_: Type, value: Any) -> int | None:
    if type_.is_collection:
        return int(value.bit_count() if isinstance(type_, SetType) else value[0])
    return int(value != NO_ITEM) if type_.optional else None


class Watched(list[int]):
    """A memory that notes which of its cells are read."""

    def __init__(self, memory: Sequence[int]) -> None:
        super().__init__(memory)
        self.read: set[int] = set()

    def __getitem__(self, at: Any) -> Any:
        self.read.update(range(*at.indices(len(self))) if isinstance(at, slice) else (at,))
        return super().__getitem__(at)

    def has_read(self, layout: Layout, field: Field, holder: int) -> bool:
        return not self.read.isdisjoint(layout.cells(field, holder))


class Sight:
    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.program = program = machine.program
        self.rules = program.rules
        self.holders = {f: members(program.in_play[f.holder]) if f.holder else [0] for f in self.rules.state}
        self.secret_fields = [field for field in self.holders if field.secrecy != "everyone"]
        self.conditional_places = list(self.places([f for f in self.secret_fields if f.secrecy == "condition"]))

    def is_in_play(self, field: Field, holder: int) -> bool:
        return not field.holder or bool(self.program.in_play[field.holder] >> holder & 1)

    def places(self, fields: list[Field] | None = None) -> Iterator[Place]:
        return (
            (field, holder) for field in (self.holders if fields is None else fields) for holder in self.holders[field]
        )

    def table(self, memory: list[int], viewer: Viewer) -> list[int]:
        """Without what other seats have done in an `at once` block that is still open."""
        return self.program.layout.as_left_by(memory, viewer)

    def turn(self, memory: Sequence[int], viewer: Viewer) -> int:
        """The seat to move, or else CHANCE, OVER or WAITING."""
        seat = memory[ir.SEAT]
        return WAITING if seat >= 0 and self.program.layout.is_kept_waiting(memory, viewer) else seat

    def sees(self, memory: list[int], viewer: Viewer, field: Field, holder: int) -> bool:
        if viewer is None or field.secrecy == "everyone":
            return True
        if viewer == ONLOOKER:
            return all(self.sees(memory, seat, field, holder) for seat in range(self.program.players))
        if field.secrecy != "condition":
            return field.secrecy == "owner" and holder // field.places_an_owner == viewer
        condition = self.program.queries.visibility[field]
        return bool(self.machine.ask(condition, self.table(memory, viewer), holder * self.program.players + viewer))

    def read(self, memory: list[int], viewer: Viewer, field: Field, holder: int) -> Seen:
        value = self.program.layout.read(memory, field, holder, viewer)
        if not self.sees(memory, viewer, field, holder):
            return Hidden(size_of(field.type, value))
        return frozen(field.type, value)

    def reads_the_unseen(self, memory: list[int], viewer: Viewer, work: Callable[[list[int]], object]) -> bool:
        """If it does not, the work comes out the same in every game that looks like this one."""
        work(watched := Watched(self.table(memory, viewer)))
        read = (place for place in self.places(self.secret_fields) if watched.has_read(self.program.layout, *place))
        return any(not self.sees(memory, viewer, *place) for place in read)

    def phase(self, memory: Sequence[int]) -> list[str]:
        """The phases and steps that are running. Effects are left out: whose they are may be a secret."""
        within = self.program.within(memory) if memory[ir.SEAT] != ir.OVER else []
        return [routine.name.rpartition(".")[2] for routine in within if routine.role in ("phase", "step")]

    def view(self, memory: list[int], viewer: Viewer) -> dict[str, Any]:
        game: dict[str, Any] = {}
        players: list[dict[str, Any]] = [{} for _ in range(self.program.players)]
        items: dict[str, dict[str, dict[str, Any]]] = {}
        for field, holder in self.places():
            kind, (owner, each), into = field.owner, divmod(holder, field.places_an_owner), game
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
        head = {"player": seat if seat >= 0 else None, "over": seat == ir.OVER, "phase": self.phase(memory)}
        return head | {"game": game, "players": players, "items": items}


def frozen(type_: Type, carried: Any) -> int | tuple[int, ...]:
    """A value that can be kept and compared: a list loses the stale cells past its end."""
    if isinstance(type_, ListType | RangeType):
        return tuple(carried[: carried[0] + 1])
    return tuple(carried) if isinstance(type_, BagType) else int(carried)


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
