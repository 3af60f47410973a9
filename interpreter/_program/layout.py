"""Where each piece of state lies in the flat array of integers."""

from array import array
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from .._base import limits
from .._base.diagnostics import too_big
from .._base.source import Span
from .._model.rules import Rules
from .._model.types import NO_ITEM, BagType, BoolType, Field, ItemType, ListType, SetType, Type
from .code import HEADER_SIZE, RANDOM
from .expr import Area, words_for

_MOST_INDEXED_VALUES = 64


class Slot(NamedTuple):
    """Each holder has `stride` cells of `area`.

    `by_value` has, for each value from `none` on, the set of holders that have it. It makes `c.mark == p`, asked of
    every c, one load.
    """

    area: Area
    stride: int
    by_value: Area | None


class Layout:
    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.size = HEADER_SIZE
        self.wide: list[tuple[int, int]] = [(RANDOM, 2)]
        """The address and the words of every cell that takes more than one."""
        seats, span = len(rules.player.items), rules.play.span
        self.scores, self.ranks, self.wins, self.payoffs = (self.allocate(Area(seats), span) for _ in range(4))
        self.slots = {field: self._slot(field) for field in rules.state}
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
        type_, holders, secret = field.type, len(field.holder.items) if field.holder else 1, field.secrecy != "everyone"
        stride, words, index = 1, 1, None
        if isinstance(type_, BagType):
            stride += len(type_.kind.items)
        elif isinstance(type_, ListType):
            stride += field.size or self.room_for(type_.element)
        else:
            words = words_for(self.bounds(type_)[1])
        is_of_items = field.holder not in (None, self.rules.player) and isinstance(type_, ItemType | BoolType)
        if is_of_items and (values := self.bounds(type_)[1] + 2) <= _MOST_INDEXED_VALUES:
            index = self.allocate(Area(values, words_for((1 << holders) - 1), secret=secret), field.span)
        return Slot(self.allocate(Area(holders * stride, words, secret=secret), field.span), stride, index)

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

    def read(self, memory: Sequence[int], field: Field, holder: int) -> Any:
        """An integer, or the cells of a bag or a list."""
        address, stride = self.address(field, holder), self.slots[field].stride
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
