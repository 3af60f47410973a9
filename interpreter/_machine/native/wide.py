"""Bit sets of more than one chunk, as vectors.

They stay in memory, so the code does not grow with the size of a set.
"""

from collections.abc import Callable
from typing import NamedTuple

from ..._program.expr import MOST_SHIFTED, WORDS_PER_CHUNK, Expr, Var, words_for
from .text import FunctionBody

_Reader = Callable[[str, int], str]
"""Takes a word's index and a count, and writes code that reads those words: one as an i64, and more as a vector."""
_CHUNK_BITS = 64 * WORDS_PER_CHUNK
_REGISTER_WORDS = MOST_SHIFTED // 64
"""A set of so many words needs no loop, which lets it stay in registers."""


class Words(NamedTuple):
    pointer: str
    size: int

    def __str__(self) -> str:
        return f"ptr {self.pointer}, i64 {self.size}"


def is_wide(expr: Expr) -> bool:
    return _words(expr) > WORDS_PER_CHUNK


def _words(expr: Expr) -> int:
    return expr.area.words if expr.area else words_for(expr.hi)


def _type(lanes: int, entry: str = "i64") -> str:
    return entry if lanes == 1 else f"<{lanes} x {entry}>"


_WHOLE = _type(_REGISTER_WORDS)


class WideSets:
    """`value` is a function that writes the code for a narrow value, as an integer of the given width."""

    def __init__(self, llvm: FunctionBody, value: Callable[[Expr, int], str]) -> None:
        self.llvm = llvm
        self.value = value
        self._spare: dict[int, str] = {}

    def first_chunk(self, expr: Expr) -> tuple[str, int]:
        """The value and the width of a narrow set that is computed from wide ones."""
        chunk = self._made(expr)("0", WORDS_PER_CHUNK)
        return self.llvm.do(f"bitcast {_type(WORDS_PER_CHUNK)} {chunk} to i{_CHUNK_BITS}"), _CHUNK_BITS

    def has(self, bits: Expr, index: str) -> str:
        do = self.llvm.do
        read = self._reader(bits)
        word = read(self.llvm.at_most(do(f"lshr i64 {index}, 6"), _words(bits) - 1), 1)
        low = do(f"trunc i64 {do(f'lshr i64 {word}, ' + do(f'and i64 {index}, 63'))} to i1")
        return do(f"and i1 {low}, {do(f'icmp ult i64 {index}, {64 * _words(bits)}')}")

    def differ(self, one: Expr, other: Expr) -> str:
        if max(_words(one), _words(other)) == _REGISTER_WORDS:
            do = self.llvm.do
            left = self._reader(one)("0", _REGISTER_WORDS)
            right = self._reader(other)("0", _REGISTER_WORDS)
            any_bit = do(
                f"call i64 @llvm.vector.reduce.or.v{_REGISTER_WORDS}i64({_WHOLE} {do(f'xor {_WHOLE} {left}, {right}')})"
            )
            return do(f"icmp ne i64 {any_bit}, 0")
        if other.hi == 0:
            words = self.in_memory(one)
        else:
            read = self._joined("xor", self._reader(one), self._reader(other))
            words = self._written(read, self._spare_words(max(_words(one), _words(other))))
        return self.llvm.do(f"call i1 @wide_any({words})")

    def in_memory(self, expr: Expr) -> Words:
        """The set's words in memory. Use them at once, since the next set may overwrite them."""
        return self._storage(expr) or self._written(self._reader(expr), self._spare_words(_words(expr)))

    def copy_of(self, expr: Expr) -> Words:
        return self._written(self._reader(expr), Words(self.llvm.allocate(_words(expr)), _words(expr)))

    def assign(self, target: Words, value: Expr, is_target: Callable[[Expr], bool]) -> None:
        if value.op in ("either", "except") and value.args[1].op == "bit" and is_target(value.args[0]):
            word, mask = self._word_and_bit(value.args[1])
            pointer = self.llvm.word(target.pointer, self.llvm.at_most(word, target.size - 1))
            inside = self.llvm.do(f"icmp ult i64 {word}, {target.size}")
            mask = self.llvm.do(f"select i1 {inside}, i64 {mask}, i64 0")
            changed = self._joined(value.op, lambda *_: self.llvm.load("i64", pointer), lambda *_: mask)
            self.llvm.store("i64", changed(word, 1), pointer)
        else:
            self._written(self._reader(value), target)

    def _spare_words(self, size: int) -> Words:
        if size not in self._spare:
            self._spare[size] = self.llvm.allocate(size)
        return Words(self._spare[size], size)

    def _written(self, read: _Reader, target: Words) -> Words:
        llvm = self.llvm
        if target.size == _REGISTER_WORDS:
            llvm.store(_WHOLE, read("0", _REGISTER_WORDS), target.pointer)
            return target
        before, head, rest, following = (llvm.fresh() for _ in range(4))
        llvm.jump(f"br label %{before}", before)
        llvm.jump(f"br label %{head}", head)
        at = llvm.do(f"phi i64 [0, %{before}], [%{following}, %{head}]")
        llvm.store(_type(WORDS_PER_CHUNK), read(at, WORDS_PER_CHUNK), llvm.word(target.pointer, at))
        llvm.lines.append(f"%{following} = add i64 {at}, {WORDS_PER_CHUNK}")
        more = llvm.do(f"icmp ult i64 %{following}, {target.size}")
        llvm.jump(f"br i1 {more}, label %{head}, label %{rest}", rest)
        return target

    def _storage(self, expr: Expr) -> Words | None:
        llvm = self.llvm
        if expr.is_const:
            return Words(llvm.use(llvm.constants.numbers(expr.lo, [expr.lo], _words(expr))), _words(expr))
        if isinstance(expr, Var):
            return Words(llvm.storage(expr), _words(expr))
        return Words(llvm.cell(expr.area, self.value(expr.args[0], 64)), expr.area.words) if expr.area else None

    def _reader(self, expr: Expr) -> _Reader:
        """A reader for the set. What does not depend on the word's index is computed here, once."""
        if expr.hi == 0:
            return lambda at, lanes: "zeroinitializer"
        if expr.op == "bit":
            return self._made(expr)
        if not is_wide(expr):
            self.llvm.store(f"i{_CHUNK_BITS}", self.value(expr, _CHUNK_BITS), slot := self.llvm.slot(_CHUNK_BITS))
            return self._loaded(Words(slot, WORDS_PER_CHUNK))
        storage = self._storage(expr)
        return self._loaded(storage) if storage else self._made(expr)

    def _loaded(self, words: Words) -> _Reader:
        def read(at: str, lanes: int) -> str:
            llvm = self.llvm
            type_ = _type(lanes)
            if lanes > words.size:
                return self._shift_words(llvm.load(_type(words.size), words.pointer), words.size, 0)
            found = llvm.load(type_, llvm.word(words.pointer, llvm.at_most(at, words.size - lanes)))
            inside = llvm.do(f"icmp ult i64 {at}, {words.size}")
            return llvm.do(f"select i1 {inside}, {type_} {found}, {type_} zeroinitializer")

        return read

    def _made(self, expr: Expr) -> _Reader:
        op = expr.op
        args = expr.args
        do = self.llvm.do
        if op in ("same", "public"):
            return self._reader(args[0])
        if op == "bit":
            return self._at_word(*self._word_and_bit(expr), later="0")
        if op == "shift":
            return self._joined("both", self._shifted(args[0], args[1].lo), self._reader(args[2]))
        if op == "above":
            first = self.value(args[1] + 1, 64)
            from_first = do(f"shl i64 -1, {do(f'and i64 {first}, 63')}")
            return self._joined(
                "both", self._reader(args[0]), self._at_word(do(f"lshr i64 {first}, 6"), from_first, "-1")
            )
        if op == "choose":
            test = do(f"icmp ne i64 {self.value(args[0], 64)}, 0")
            then, otherwise = self._reader(args[1]), self._reader(args[2])
            return lambda at, n: do(f"select i1 {test}, {_type(n)} {then(at, n)}, {_type(n)} {otherwise(at, n)}")
        return self._joined(op, self._reader(args[0]), self._reader(args[1]))

    def _shifted(self, bits: Expr, by: int) -> _Reader:
        do = self.llvm.do
        whole = self._reader(bits)("0", _REGISTER_WORDS)
        (words, rest) = divmod(by, 64)
        upper = self._shift_words(whole, _REGISTER_WORDS, words)
        moved = do(f"shl {_WHOLE} {upper}, {self._splat(str(rest), _REGISTER_WORDS)}")
        if rest:
            lower = self._shift_words(whole, _REGISTER_WORDS, words + 1)
            carried = do(f"lshr {_WHOLE} {lower}, {self._splat(str(64 - rest), _REGISTER_WORDS)}")
            moved = do(f"or {_WHOLE} {moved}, {carried}")

        def read(at: str, lanes: int) -> str:
            if lanes == _REGISTER_WORDS:
                return moved
            self.llvm.store(_WHOLE, moved, buffer := self.llvm.allocate(_REGISTER_WORDS))
            return self._loaded(Words(buffer, _REGISTER_WORDS))(at, lanes)

        return read

    def _shift_words(self, vector: str, size: int, words: int) -> str:
        """The vector shifted up by whole words, with zeros shifted in."""
        sources = (at - words if 0 <= at - words < size else size for at in range(_REGISTER_WORDS))
        order = ", ".join(f"i32 {source}" for source in sources)
        type_ = _type(size)
        return self.llvm.do(
            f"shufflevector {type_} {vector}, {type_} zeroinitializer, {_type(_REGISTER_WORDS, 'i32')} <{order}>"
        )

    def _joined(self, op: str, one: _Reader, other: _Reader) -> _Reader:
        instruction = {"both": "and", "except": "and", "either": "or", "xor": "xor"}[op]

        def read(at: str, lanes: int) -> str:
            left, right = one(at, lanes), other(at, lanes)
            if op == "except":
                right = self.llvm.do(f"xor {_type(lanes)} {right}, {self._splat('-1', lanes)}")
            return self.llvm.do(f"{instruction} {_type(lanes)} {left}, {right}")

        return read

    def _word_and_bit(self, bit: Expr) -> tuple[str, str]:
        """The index of the bit's word, and the bit within it."""
        do = self.llvm.do
        index = do(f"call i64 @llvm.smax.i64(i64 {self.value(bit.args[0], 64)}, i64 0)")
        return do(f"lshr i64 {index}, 6"), do(f"shl i64 1, {do(f'and i64 {index}, 63')}")

    def _at_word(self, word: str, bits: str, later: str) -> _Reader:
        """A reader for the set that has `bits` in one word, zeros before it, and `later` in each word after it."""

        def read(at: str, lanes: int) -> str:
            do = self.llvm.do
            type_ = _type(lanes)
            truth = _type(lanes, "i1")
            steps = "0" if lanes == 1 else f"<{', '.join(f'i64 {lane}' for lane in range(lanes))}>"
            wanted = self._splat(do(f"sub i64 {word}, {at}"), lanes)
            is_later, is_it = (do(f"icmp {relation} {type_} {steps}, {wanted}") for relation in ("sgt", "eq"))
            others = do(f"select {truth} {is_later}, {type_} {self._splat(later, lanes)}, {type_} zeroinitializer")
            return do(f"select {truth} {is_it}, {type_} {self._splat(bits, lanes)}, {type_} {others}")

        return read

    def _splat(self, word: str, lanes: int) -> str:
        if lanes == 1:
            return word
        type_ = _type(lanes)
        first = self.llvm.do(f"insertelement {type_} poison, i64 {word}, i64 0")
        return self.llvm.do(f"shufflevector {type_} {first}, {type_} poison, {_type(lanes, 'i32')} zeroinitializer")
