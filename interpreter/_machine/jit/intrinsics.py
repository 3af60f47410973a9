"""The types and the functions that a kernel may use. `intrinsics.ll` has the same functions as LLVM IR.

A kernel has only assignments, `if`, `while`, `for ... in range`, and calls of other kernels and of the functions here.
It cannot call itself. A field whose declared class is abstract, or a list of such, is called through a virtual table.
A whole number must stay within 64 bits, an index must not be negative, and compiled floats have 32 bits.
"""

import hashlib
import math
import struct
from array import array
from collections.abc import MutableSequence, Sequence
from typing import Annotated, TypeAlias

from ..._base import rng

VECTOR_WIDTH = 16
Cells: TypeAlias = MutableSequence[int]
Floats: TypeAlias = MutableSequence[float]
Flags: TypeAlias = Annotated[MutableSequence[int], "flags"]
"""A byte each."""
Rows: TypeAlias = Annotated[MutableSequence[int], "rows"]
"""Each entry is a SIMD vector of 16 numbers of 32 bits, added and scaled together. In Python it is one integer."""
FloatRows: TypeAlias = Annotated[MutableSequence[float], "rows"]
"""The same with fractions. Python takes them for a single number, so only compiled code has all the lanes."""
_ROW = struct.Struct(f"<{VECTOR_WIDTH}i")
_SIGNS = sum(1 << 32 * lane + 31 for lane in range(VECTOR_WIDTH))


def cells(count: int) -> "array[int]":
    return array("q", bytes(8 * count))


def floats(count: int) -> "array[float]":
    return array("f", bytes(4 * count))


def rows(numbers: Sequence[int], is_native: bool) -> Rows:
    if is_native:
        return array("i", numbers)
    packed = (_ROW.pack(*numbers[at : at + VECTOR_WIDTH]) for at in range(0, len(numbers), VECTOR_WIDTH))
    return [(int.from_bytes(row, "little") ^ _SIGNS) - _SIGNS for row in packed]


def _lanes(row: int) -> tuple[int, ...]:
    return _ROW.unpack((row + _SIGNS ^ _SIGNS).to_bytes(_ROW.size, "little"))


def positive_dot(one: int, other: int) -> int:
    """The sum of the products of two rows' lanes, where those of the first are above 0."""
    return sum(a * b for a, b in zip(_lanes(one), _lanes(other), strict=True) if a > 0)


def float_positive_dot(one: float, other: float) -> float:
    return max(one, 0) * other


def where_positive(test: float, value: float) -> float:
    return value if test > 0 else 0


def root(value: float) -> float:
    return math.sqrt(value)


def whole(value: float) -> int:
    return int(value)


def whole_root(value: int) -> int:
    """For less than 2**52."""
    return math.isqrt(value)


def bit_length(value: int) -> int:
    return value.bit_length()


def bit_count(value: int) -> int:
    return value.bit_count()


def lowest_bit(value: int) -> int:
    return (value & -value).bit_length() - 1


def below(stream: Cells, bound: int) -> int:
    """As `chance.below`, from a stream that is kept with a sign."""
    state = [stream[0] & rng.MASK]
    number = rng.below(state, 0, bound)
    stream[0] = rng.signed(state[0])
    return number


def next_seed(stream: Cells) -> int:
    """The upper 63 bits of what `Stream.seed` gives."""
    return below(stream, 1 << 63)


def derive(seed: int, index: int) -> int:
    """It has 63 bits."""
    return rng.derive(seed, index) >> 1


def derive_stream(seed: int, index: int) -> int:
    """All 64 bits of `rng.derive`, as a stream is kept."""
    return rng.signed(rng.derive(seed & rng.MASK, index))


def copy_cells(target: Cells, start: int, source: Cells, source_start: int, count: int) -> None:
    if type(target) is type(source):
        target[start : start + count] = source[source_start : source_start + count]
        return
    for offset in range(count):
        target[start + offset] = source[source_start + offset]


def one_hot_of_two(target: Floats, start: int, source: Cells, source_start: int) -> None:
    """Writes two flags for each of four items: whether it is 0, and whether it is 1."""
    for offset in range(8):
        target[start + offset] = source[source_start + offset // 2] == offset % 2


def hash_cells(source: Cells, start: int, count: int, seed: int) -> int:
    """A hash of 63 bits. Its value differs between the engines, so only whether two are equal may matter."""
    text = repr((seed, [int(cell) for cell in source[start : start + count]]))
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest()) >> 1
