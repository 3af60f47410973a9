"""Where each piece of state lies in the flat array of integers."""

from array import array
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from .._base import limits
from .._base.diagnostics import too_big
from .._base.source import Span
from .._model.rules import Rules
from .._model.terms import Call, Local, ModifiedParam, StateOf, Term, TimesSeen, Would, walk
from .._model.types import NO_ITEM, BagType, BoolType, Field, ItemType, ListType, SetType, Tiling, Type
from .code import HEADER_SIZE, RANDOM
from .expr import Area, words_for

_MOST_INDEXED_VALUES = 64
DECISIONS_REMEMBERED, TALLIES_OF_A_RING = 200, 1_021


class Slot(NamedTuple):
    """Each holder has `stride` cells of `area`.

    `by_value` has, for each value from `none` on, the set of holders that have it. It makes `c.mark == p`, asked of
    every c, one load.
    """

    area: Area
    stride: int
    by_value: Area | None


class Packing(NamedTuple):
    """A value, for each of `holders`, as `entries` digits from `lo` on in this `base`, several to a word."""

    holders: int
    entries: int
    lo: int
    base: int

    @property
    def digits_a_word(self) -> int:
        return 60 // self.base.bit_length()

    @property
    def words(self) -> int:
        return -(-self.holders * self.entries // self.digits_a_word)


class MapAreas(NamedTuple):
    """What makes questions about a growing map quick. All of it follows from the tiles that are laid.

    `by_point` is a hash table of the places in use, each as its index plus 1. For each place, `wanted` has the sides
    that its neighbours ask for, and `asked` which those are. Each part has a `leader`, which stands for its region and
    keeps its `members` and the number of its `loose` ends.
    """

    used: Area
    by_point: Area
    wanted: Area
    asked: Area
    leader: Area
    members: Area
    loose: Area


class Apart(NamedTuple):
    """For `at once`. `seat` is 0 outside a block, or else 1 more than the seat whose changes the state now shows.

    `rows` has, for each piece of state that can change, a copy as the block began and one as each seat left it.
    `draws` counts each seat's draws, and `branch` is the branch of the game's stream that the latest came from.
    """

    seat: Area
    branch: Area
    draws: Area
    rows: dict[Field, Area]


class Layout:
    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.size = HEADER_SIZE
        self.wide: list[tuple[int, int]] = [(RANDOM, 2)]
        """The address and the words of every cell that takes more than one."""
        seats, span = len(rules.player.items), rules.play.span
        self.scores, self.ranks, self.wins, self.payoffs = (self.allocate(Area(seats), span) for _ in range(4))
        self.slots = {field: self._slot(field) for field in rules.state}
        tilings = dict.fromkeys(kind.tiling for kind in rules.kinds.values() if kind.tiling)
        self.maps = {tiling: self._map(tiling) for tiling in tilings}
        self.rings = {term: self._ring(term) for term in rules.repetitions}
        """How many decisions it has seen; a row of words for each of the latest, a checksum first; and last, how many
        of those checksums leave each remainder."""
        self.apart = self._apart() if rules.has_at_once else None
        self.chain = self.allocate(Area(rules.limits["chain"] + 2), span) if rules.has_chains else None
        """How many chained routines are running, and then where each goes back to."""
        self.frames_start = self.size

    def allocate(self, area: Area, span: Span) -> Area:
        area.address = self.size
        self.size += area.size * area.words
        if self.size > limits.STATE_SIZE.value:
            raise too_big(
                limits.STATE_SIZE, span, "the state", "Use sets rather than bags or lists, or give lists a `size`."
            )
        if area.words > 1:
            self.wide += [(address, area.words) for address in range(area.address, self.size, area.words)]
        return area

    def bounds(self, type_: Type) -> tuple[int, int]:
        """The least and the greatest integer that stands for a value of a type."""
        match type_:
            case ItemType():
                return NO_ITEM if type_.optional else 0, len(type_.kind.items) - 1
            case SetType():
                return 0, (1 << len(type_.kind.items)) - 1
            case BoolType():
                return 0, 1
            case _:
                return -self.rules.limits["integer"], self.rules.limits["integer"]

    def room_for(self, element: Type) -> int:
        """The entries that a list holds unless it says otherwise: every copy of every item."""
        if not isinstance(element, ItemType):
            return self.rules.limits["list_length"]
        return min(sum(max(1, item.copies) for item in element.kind.items), limits.LIST_LENGTH.ceiling or 0)

    def _slot(self, field: Field) -> Slot:
        type_, holders, secret = field.type, field.holders, field.secrecy != "everyone"
        stride, words, index = 1, 1, None
        if isinstance(type_, BagType):
            stride += len(type_.kind.items)
        elif isinstance(type_, ListType):
            stride += field.size or self.room_for(type_.element)
        else:
            words = words_for(self.bounds(type_)[1])
        is_of_items = field.holder not in (None, self.rules.player) and isinstance(type_, ItemType | BoolType)
        if is_of_items and not field.each and (values := self.bounds(type_)[1] + 2) <= _MOST_INDEXED_VALUES:
            index = self.allocate(Area(values, words_for((1 << holders) - 1), secret=secret), field.span)
        return Slot(self.allocate(Area(holders * stride, words, secret=secret), field.span), stride, index)

    def _map(self, tiling: Tiling) -> MapAreas:
        places, parts = len(tiling.places.items), len(tiling.parts.items) if tiling.parts else 0
        sizes = (1, 2 * places, places, places, parts)
        areas = [*map(Area, sizes), Area(parts, words_for((1 << parts) - 1)), Area(parts)]
        return MapAreas(*(self.allocate(area, tiling.places.span) for area in areas))

    def packing(self, local: Local | None, term: Term) -> Packing:
        """Of one part of a `times_seen`."""
        type_, entries, (lo, hi) = term.type, 1, self.bounds(term.type)
        if isinstance(type_, SetType | BagType):
            entries, lo, hi = len(type_.kind.items), 0, 1 if isinstance(type_, SetType) else hi
        elif isinstance(type_, ListType):
            own_room = self.slots[term.field].stride - 1 if isinstance(term, StateOf) else 0
            entries, (lo, hi) = 1 + (own_room or self.room_for(type_.element)), self.bounds(type_.element)
            hi = max(hi, entries)
        return Packing(len(local.type.kind.items) if local else 1, entries, lo, hi - lo + 1)

    def _ring(self, term: TimesSeen) -> Area:
        words = 1 + sum(self.packing(*part).words for part in term.parts)
        inner = [one for _, part in term.parts for one in walk(part)]
        fields = [one.field for one in inner if isinstance(one, StateOf)]
        fields += self.rules.state if any(isinstance(one, Call | ModifiedParam | Would) for one in inner) else []
        secret = any(field.secrecy != "everyone" for field in fields)
        return self.allocate(Area(1 + DECISIONS_REMEMBERED * words + TALLIES_OF_A_RING, secret=secret), term.span)

    def _apart(self) -> Apart:
        seats, span, rows = len(self.rules.player.items), self.rules.play.span, {}
        for field in self.rules.changed_at_once:
            area = self.slots[field].area
            rows[field] = self.allocate(Area(area.size * (seats + 1), area.words), field.span)
        seat, branch, draws = (self.allocate(Area(size), span) for size in (1, 1, seats))
        return Apart(seat, branch, draws, rows)

    def seat_apart(self, memory: Sequence[int]) -> int | None:
        """The seat whose own turn of an `at once` block is running."""
        seat = memory[self.apart.seat.address or 0] if self.apart else 0
        return seat - 1 if seat else None

    def packed(self, memory: Sequence[int]) -> "array[int]":
        """The Python engine's memory as 64-bit words, with each wide cell spread over its own."""
        values = list(memory)
        for address, words in self.wide:
            values[address : address + words] = array("q", values[address].to_bytes(8 * words, "little"))
        return array("q", values)

    def address(self, field: Field, holder: int) -> int:
        area, stride, _ = self.slots[field]
        return (area.address or 0) + holder * stride * area.words

    def cells(self, field: Field, holder: int) -> Iterator[int]:
        """Every address that depends on the holder's value."""
        address, (_, stride, index) = self.address(field, holder), self.slots[field]
        yield from range(address, address + stride)
        if index and index.address:
            yield from range(index.address, index.address + index.size * index.words)

    def is_kept_waiting(self, memory: Sequence[int], seat: int | None) -> bool:
        """Whether the state shows the turn that another seat takes `at once` with this one."""
        return bool(self.apart) and seat is not None and self.seat_apart(memory) not in (None, seat)

    def as_left_by(self, memory: list[int], seat: int | None) -> list[int]:
        """The memory with only this seat's part of an `at once` block done. Seat -1 has no part in it."""
        if not (self.apart and seat is not None and self.is_kept_waiting(memory, seat)):
            return memory
        own = memory[:]
        for field, rows in self.apart.rows.items():
            start, size = self.address(field, 0), self.slots[field].area.size * rows.words
            row = (rows.address or 0) + (seat + 1) * size
            own[start : start + size] = memory[row : row + size]
        return own

    def share_changes(self, before: Sequence[int], memory: list[int]) -> None:
        """Makes what was changed from outside, amid an `at once` block, count for every seat."""
        for field, rows in self.apart.rows.items() if self.apart and self.seat_apart(memory) is not None else ():
            start, size = self.address(field, 0), self.slots[field].area.size * rows.words
            stride = self.slots[field].stride * rows.words
            for at in range(0, size, stride):
                if (cells := memory[start + at : start + at + stride]) != before[start + at : start + at + stride]:
                    for row in range(rows.address or 0, (rows.address or 0) + rows.size * rows.words, size):
                        memory[row + at : row + at + stride] = cells

    def read(self, memory: Sequence[int], field: Field, holder: int, seat: int | None = None) -> Any:
        """An integer, or the cells of a bag or a list. With a seat, it is `as_left_by` that."""
        address, (area, stride, _) = self.address(field, holder), self.slots[field]
        if self.apart and seat is not None and field in self.apart.rows and self.is_kept_waiting(memory, seat):
            address += (self.apart.rows[field].address or 0) + (seat + 1) * area.size * area.words - (area.address or 0)
        return (
            memory[address : address + stride] if isinstance(field.type, BagType | ListType) else int(memory[address])
        )

    def write(self, memory: list[int], field: Field, holder: int, value: int | Sequence[int]) -> None:
        """`value` is an integer, or the entries of a collection."""
        address, (_, stride, index) = self.address(field, holder), self.slots[field]
        if isinstance(value, int):
            if index and index.address:
                memory[index.address + (memory[address] + 1) * index.words] &= ~(1 << holder)
                memory[index.address + (value + 1) * index.words] |= 1 << holder
            memory[address] = value
        elif isinstance(field.type, SetType):
            memory[address] = sum(1 << item for item in set(value))
        elif isinstance(field.type, ListType):
            memory[address : address + stride] = [len(value), *value] + [0] * (stride - 1 - len(value))
        else:
            memory[address : address + stride] = [len(value)] + [0] * (stride - 1)
            for item in value:
                memory[address + 1 + item] += 1
