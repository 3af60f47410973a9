"""The memory layout: where each piece of state lies in the flat array of integers."""

from array import array
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from .._base import limits
from .._base.diagnostics import too_big
from .._base.source import Span
from .._model.rules import Rules
from .._model.terms import Call, Local, ModifiedParam, StateOf, Term, TimesSeen, Would, walk
from .._model.types import NO_ITEM, BagType, BoolType, Field, ItemType, ListType, SetType, Tiling, Type
from .._model.visibility import is_public
from .code import HEADER_SIZE, RANDOM
from .expr import Area, words_for

_MOST_INDEXED_VALUES = 64
DECISIONS_REMEMBERED = 200
CHECKSUM_BUCKETS = 1_021


class Slot(NamedTuple):
    """Where one piece of state lies. Each holder has `stride` cells of `area`.

    `by_value` is an inverted index: for each value from `none` on, the set of holders that have it. With it, the set
    of every c for which `c.mark == p` is one load.
    """

    area: Area
    stride: int
    by_value: Area | None


class Packing(NamedTuple):
    """How `times_seen` packs a value: for each of `holders`, `entries` digits in `base`, offset
    by `lo`, several to a word.
    """

    holders: int
    entries: int
    lo: int
    base: int

    @property
    def digits_per_word(self) -> int:
        return 60 // self.base.bit_length()

    @property
    def words(self) -> int:
        return -(-self.holders * self.entries // self.digits_per_word)


class MapAreas(NamedTuple):
    """Indexes that make queries on a growing map quick. They all follow from the tiles that are laid.

    `by_point` is a hash table of the places in use, each as its index plus 1. For each empty place, `asked` masks
    the sides that have a neighbour, and `wanted` has the patterns that fit there. Regions are disjoint sets: each
    part has a `leader`, and a leader has its region's `members` and the number of its `open_ends` ends.
    """

    used: Area
    by_point: Area
    wanted: Area
    asked: Area
    leader: Area
    members: Area
    open_ends: Area


class AtOnceAreas(NamedTuple):
    """The state of `at once` blocks. `seat` is 0 outside a block, or else 1 more than the seat that is taking its turn.

    For each piece of state that can change, `rows` has a copy as the block began and a copy as each seat left it.
    `draws` counts each seat's draws, and `branch` is the random substream of the latest draw.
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
        seats = len(rules.player.items)
        span = rules.play.span
        self.scores, self.ranks, self.wins, self.payoffs = (self.allocate(Area(seats), span) for _ in range(4))
        self.slots = {field: self._slot(field) for field in (*rules.state, *rules.bookkeeping)}
        tilings = dict.fromkeys(kind.tiling for kind in rules.kinds.values() if kind.tiling)
        self.maps = {tiling: self._map(tiling) for tiling in tilings}
        self.rings = {term: self._ring(term) for term in rules.position_histories}
        """A ring buffer for each `times_seen`.

        It holds the number of decisions seen; a row of words for each recent decision, with a checksum first; and
        last, a hash table that counts those checksums.
        """
        self.at_once = self._at_once_areas() if rules.has_at_once else None
        self.chain = self.allocate(Area(rules.limits["chain"] + 2), span) if rules.has_recursion else None
        """The return stack of recursive routines: its depth, and then each return address."""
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

    def default_capacity(self, element: Type) -> int:
        """The default capacity of a list: every copy of every item."""
        if not isinstance(element, ItemType):
            return self.rules.limits["list_length"]
        return min(sum(max(1, item.copies) for item in element.kind.items), limits.LIST_LENGTH.ceiling or 0)

    def _slot(self, field: Field) -> Slot:
        type_ = field.type
        holders = field.holders
        secret = not is_public(field)
        stride = 1
        words = 1
        index = None
        if isinstance(type_, BagType):
            stride += len(type_.kind.items)
        elif isinstance(type_, ListType):
            stride += field.size or self.default_capacity(type_.element)
        else:
            words = words_for(self.bounds(type_)[1])
        is_of_items = field.holder not in (None, self.rules.player) and isinstance(type_, ItemType | BoolType)
        if is_of_items and not field.each and (values := self.bounds(type_)[1] + 2) <= _MOST_INDEXED_VALUES:
            index = self.allocate(Area(values, words_for((1 << holders) - 1), secret=secret), field.span)
        return Slot(self.allocate(Area(holders * stride, words, secret=secret), field.span), stride, index)

    def _map(self, tiling: Tiling) -> MapAreas:
        places = len(tiling.places.items)
        parts = len(tiling.parts.items) if tiling.parts else 0
        sizes = (1, 2 * places, places, places, parts)
        areas = [*map(Area, sizes), Area(parts, words_for((1 << parts) - 1)), Area(parts)]
        return MapAreas(*(self.allocate(area, tiling.places.span) for area in areas))

    def packing(self, local: Local | None, term: Term) -> Packing:
        """The packing of one part of a `times_seen`."""
        type_ = term.type
        entries = 1
        (lo, hi) = self.bounds(term.type)
        if isinstance(type_, SetType | BagType):
            entries = len(type_.kind.items)
            lo = 0
            hi = 1 if isinstance(type_, SetType) else hi
        elif isinstance(type_, ListType):
            declared_capacity = self.slots[term.field].stride - 1 if isinstance(term, StateOf) else 0
            entries = 1 + (declared_capacity or self.default_capacity(type_.element))
            (lo, hi) = self.bounds(type_.element)
            hi = max(hi, entries)
        return Packing(len(local.type.kind.items) if local else 1, entries, lo, hi - lo + 1)

    def _ring(self, term: TimesSeen) -> Area:
        words = 1 + sum(self.packing(*part).words for part in term.parts)
        inner = [one for _, part in term.parts for one in walk(part)]
        fields = [one.field for one in inner if isinstance(one, StateOf)]
        fields += self.rules.state if any(isinstance(one, Call | ModifiedParam | Would) for one in inner) else []
        secret = any(not is_public(field) for field in fields)
        return self.allocate(Area(1 + DECISIONS_REMEMBERED * words + CHECKSUM_BUCKETS, secret=secret), term.span)

    def _at_once_areas(self) -> AtOnceAreas:
        seats = len(self.rules.player.items)
        span = self.rules.play.span
        rows = {}
        for field in self.rules.changed_at_once:
            area = self.slots[field].area
            rows[field] = self.allocate(Area(area.size * (seats + 1), area.words), field.span)
        seat, branch, draws = (self.allocate(Area(size), span) for size in (1, 1, seats))
        return AtOnceAreas(seat, branch, draws, rows)

    def seat_apart(self, memory: Sequence[int]) -> int | None:
        """The seat that is taking its turn in an `at once` block, if any."""
        seat = memory[self.at_once.seat.address or 0] if self.at_once else 0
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
        address = self.address(field, holder)
        (_, stride, index) = self.slots[field]
        yield from range(address, address + stride)
        if index and index.address:
            yield from range(index.address, index.address + index.size * index.words)

    def is_kept_waiting(self, memory: Sequence[int], seat: int | None) -> bool:
        """Whether another seat is taking its turn in an `at once` block, so that this one must not see the changes."""
        return bool(self.at_once) and seat is not None and self.seat_apart(memory) not in (None, seat)

    def as_left_by(self, memory: list[int], seat: int | None) -> list[int]:
        """The memory with only this seat's changes from an open `at once` block. Seat -1 has made none."""
        if not (self.at_once and seat is not None and self.is_kept_waiting(memory, seat)):
            return memory
        own = memory[:]
        for field, rows in self.at_once.rows.items():
            start, size = self.address(field, 0), self.slots[field].area.size * rows.words
            row = (rows.address or 0) + (seat + 1) * size
            own[start : start + size] = memory[row : row + size]
        return own

    def share_changes(self, before: Sequence[int], memory: list[int]) -> None:
        """Copies a change that a rule test made during an `at once` block into every seat's saved row."""
        for field, rows in self.at_once.rows.items() if self.at_once and self.seat_apart(memory) is not None else ():
            start, size = self.address(field, 0), self.slots[field].area.size * rows.words
            stride = self.slots[field].stride * rows.words
            for at in range(0, size, stride):
                if (cells := memory[start + at : start + at + stride]) != before[start + at : start + at + stride]:
                    for row in range(rows.address or 0, (rows.address or 0) + rows.size * rows.words, size):
                        memory[row + at : row + at + stride] = cells

    def read(self, memory: Sequence[int], field: Field, holder: int, seat: int | None = None) -> Any:
        """An integer, or the cells of a bag or a list. With a seat, it reads the memory `as_left_by` that seat."""
        address = self.address(field, holder)
        (area, stride, _) = self.slots[field]
        if self.at_once and seat is not None and field in self.at_once.rows and self.is_kept_waiting(memory, seat):
            address += (
                (self.at_once.rows[field].address or 0) + (seat + 1) * area.size * area.words - (area.address or 0)
            )
        return (
            memory[address : address + stride] if isinstance(field.type, BagType | ListType) else int(memory[address])
        )

    def write(self, memory: list[int], field: Field, holder: int, value: int | Sequence[int]) -> None:
        """`value` is an integer, or the entries of a collection."""
        address = self.address(field, holder)
        (_, stride, index) = self.slots[field]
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
