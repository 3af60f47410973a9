"""Sets of more than one chunk. They stay in memory, so the size of the code does not grow with the size of a set."""

from collections.abc import Callable
from typing import NamedTuple

from ..._program.expr import MOST_SHIFTED, WORDS_IN_A_CHUNK, Expr, Var, words_for
from .text import Text

_Reader = Callable[[str, int], str]
"""Writes the code that gives so many words of a set, from a word's number on. One word is an i64, and more a vector."""
_CHUNK_BITS = 64 * WORDS_IN_A_CHUNK
_AT_ONCE = MOST_SHIFTED // 64
"""A set of so many words needs no loop, which lets it stay in registers."""


class Words(NamedTuple):
    pointer: str
    size: int

    def __str__(self) -> str:
        return f"ptr {self.pointer}, i64 {self.size}"


def is_wide(expr: Expr) -> bool:
    return _words(expr) > WORDS_IN_A_CHUNK


def _words(expr: Expr) -> int:
    return expr.area.words if expr.area else words_for(expr.hi)


def _type(lanes: int, entry: str = "i64") -> str:
    return entry if lanes == 1 else f"<{lanes} x {entry}>"


_WHOLE = _type(_AT_ONCE)


class WideSets:
    """`value` writes the code for what is not wide, as an integer of so many bits."""

    def __init__(self, text: Text, value: Callable[[Expr, int], str]) -> None:
        self.text = text
        self.value = value
        self._spare: dict[int, str] = {}

    def first_chunk(self, expr: Expr) -> tuple[str, int]:
        """All of a narrow set that is made from wide ones, and its width."""
        chunk = self._made(expr)("0", WORDS_IN_A_CHUNK)
        return self.text.do(f"bitcast {_type(WORDS_IN_A_CHUNK)} {chunk} to i{_CHUNK_BITS}"), _CHUNK_BITS

    def has(self, bits: Expr, index: str) -> str:
        do, read = self.text.do, self._reader(bits)
        word = read(self.text.at_most(do(f"lshr i64 {index}, 6"), _words(bits) - 1), 1)
        low = do(f"trunc i64 {do(f'lshr i64 {word}, ' + do(f'and i64 {index}, 63'))} to i1")
        return do(f"and i1 {low}, {do(f'icmp ult i64 {index}, {64 * _words(bits)}')}")

    def differ(self, one: Expr, other: Expr) -> str:
        if max(_words(one), _words(other)) == _AT_ONCE:
            do, left, right = self.text.do, self._reader(one)("0", _AT_ONCE), self._reader(other)("0", _AT_ONCE)
            any_bit = do(
                f"call i64 @llvm.vector.reduce.or.v{_AT_ONCE}i64({_WHOLE} {do(f'xor {_WHOLE} {left}, {right}')})"
            )
            return do(f"icmp ne i64 {any_bit}, 0")
        if other.hi == 0:
            words = self.in_memory(one)
        else:
            read = self._joined("xor", self._reader(one), self._reader(other))
            words = self._written(read, self._spare_words(max(_words(one), _words(other))))
        return self.text.do(f"call i1 @wide_any({words})")

    def in_memory(self, expr: Expr) -> Words:
        """To be used at once: the next set may take its place."""
        return self._home(expr) or self._written(self._reader(expr), self._spare_words(_words(expr)))

    def copy_of(self, expr: Expr) -> Words:
        return self._written(self._reader(expr), Words(self.text.room(_words(expr)), _words(expr)))

    def assign(self, target: Words, value: Expr, is_target: Callable[[Expr], bool]) -> None:
        if value.op in ("either", "except") and value.args[1].op == "bit" and is_target(value.args[0]):
            word, mask = self._place_of(value.args[1])
            pointer = self.text.word(target.pointer, self.text.at_most(word, target.size - 1))
            inside = self.text.do(f"icmp ult i64 {word}, {target.size}")
            mask = self.text.do(f"select i1 {inside}, i64 {mask}, i64 0")
            changed = self._joined(value.op, lambda *_: self.text.load("i64", pointer), lambda *_: mask)
            self.text.store("i64", changed(word, 1), pointer)
        else:
            self._written(self._reader(value), target)

    def _spare_words(self, size: int) -> Words:
        if size not in self._spare:
            self._spare[size] = self.text.room(size)
        return Words(self._spare[size], size)

    def _written(self, read: _Reader, target: Words) -> Words:
        text = self.text
        if target.size == _AT_ONCE:
            text.store(_WHOLE, read("0", _AT_ONCE), target.pointer)
            return target
        before, head, rest, following = (text.fresh() for _ in range(4))
        text.jump(f"br label %{before}", before)
        text.jump(f"br label %{head}", head)
        at = text.do(f"phi i64 [0, %{before}], [%{following}, %{head}]")
        text.store(_type(WORDS_IN_A_CHUNK), read(at, WORDS_IN_A_CHUNK), text.word(target.pointer, at))
        text.lines.append(f"%{following} = add i64 {at}, {WORDS_IN_A_CHUNK}")
        more = text.do(f"icmp ult i64 %{following}, {target.size}")
        text.jump(f"br i1 {more}, label %{head}, label %{rest}", rest)
        return target

    def _home(self, expr: Expr) -> Words | None:
        text = self.text
        if expr.is_const:
            return Words(text.use(text.constants.numbers(expr.lo, [expr.lo], _words(expr))), _words(expr))
        if isinstance(expr, Var):
            return Words(text.home(expr), _words(expr))
        return Words(text.cell(expr.area, self.value(expr.args[0], 64)), expr.area.words) if expr.area else None

    def _reader(self, expr: Expr) -> _Reader:
        """What does not depend on the word's number is worked out here, once."""
        if expr.hi == 0:
            return lambda at, lanes: "zeroinitializer"
        if expr.op == "bit":
            return self._made(expr)
        if not is_wide(expr):
            self.text.store(f"i{_CHUNK_BITS}", self.value(expr, _CHUNK_BITS), slot := self.text.slot(_CHUNK_BITS))
            return self._loaded(Words(slot, WORDS_IN_A_CHUNK))
        home = self._home(expr)
        return self._loaded(home) if home else self._made(expr)

    def _loaded(self, words: Words) -> _Reader:
        def read(at: str, lanes: int) -> str:
            text, type_ = self.text, _type(lanes)
            if lanes > words.size:
                return self._slid(text.load(_type(words.size), words.pointer), words.size, 0)
            found = text.load(type_, text.word(words.pointer, text.at_most(at, words.size - lanes)))
            inside = text.do(f"icmp ult i64 {at}, {words.size}")
            return text.do(f"select i1 {inside}, {type_} {found}, {type_} zeroinitializer")

        return read

    def _made(self, expr: Expr) -> _Reader:
        op, args, do = expr.op, expr.args, self.text.do
        if op in ("same", "public"):
            return self._reader(args[0])
        if op == "bit":
            return self._at_word(*self._place_of(expr), later="0")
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
        do, whole, (words, rest) = self.text.do, self._reader(bits)("0", _AT_ONCE), divmod(by, 64)
        moved = do(f"shl {_WHOLE} {self._slid(whole, _AT_ONCE, words)}, {self._spread(str(rest), _AT_ONCE)}")
        if rest:
            lower = self._slid(whole, _AT_ONCE, words + 1)
            carried = do(f"lshr {_WHOLE} {lower}, {self._spread(str(64 - rest), _AT_ONCE)}")
            moved = do(f"or {_WHOLE} {moved}, {carried}")

        def read(at: str, lanes: int) -> str:
            if lanes == _AT_ONCE:
                return moved
            self.text.store(_WHOLE, moved, room := self.text.room(_AT_ONCE))
            return self._loaded(Words(room, _AT_ONCE))(at, lanes)

        return read

    def _slid(self, vector: str, size: int, words: int) -> str:
        """The words moved up, among empty ones."""
        sources = (at - words if 0 <= at - words < size else size for at in range(_AT_ONCE))
        order, type_ = ", ".join(f"i32 {source}" for source in sources), _type(size)
        return self.text.do(
            f"shufflevector {type_} {vector}, {type_} zeroinitializer, {_type(_AT_ONCE, 'i32')} <{order}>"
        )

    def _joined(self, op: str, one: _Reader, other: _Reader) -> _Reader:
        instruction = {"both": "and", "except": "and", "either": "or", "xor": "xor"}[op]

        def read(at: str, lanes: int) -> str:
            left, right = one(at, lanes), other(at, lanes)
            if op == "except":
                right = self.text.do(f"xor {_type(lanes)} {right}, {self._spread('-1', lanes)}")
            return self.text.do(f"{instruction} {_type(lanes)} {left}, {right}")

        return read

    def _place_of(self, bit: Expr) -> tuple[str, str]:
        """The number of the bit's word, and the bit within it."""
        do = self.text.do
        index = do(f"call i64 @llvm.smax.i64(i64 {self.value(bit.args[0], 64)}, i64 0)")
        return do(f"lshr i64 {index}, 6"), do(f"shl i64 1, {do(f'and i64 {index}, 63')}")

    def _at_word(self, word: str, bits: str, later: str) -> _Reader:
        """The set whose words are empty before this one."""

        def read(at: str, lanes: int) -> str:
            do, type_, truth = self.text.do, _type(lanes), _type(lanes, "i1")
            steps = "0" if lanes == 1 else f"<{', '.join(f'i64 {lane}' for lane in range(lanes))}>"
            wanted = self._spread(do(f"sub i64 {word}, {at}"), lanes)
            is_later, is_it = (do(f"icmp {relation} {type_} {steps}, {wanted}") for relation in ("sgt", "eq"))
            others = do(f"select {truth} {is_later}, {type_} {self._spread(later, lanes)}, {type_} zeroinitializer")
            return do(f"select {truth} {is_it}, {type_} {self._spread(bits, lanes)}, {type_} {others}")

        return read

    def _spread(self, word: str, lanes: int) -> str:
        if lanes == 1:
            return word
        type_ = _type(lanes)
        first = self.text.do(f"insertelement {type_} poison, i64 {word}, i64 0")
        return self.text.do(f"shufflevector {type_} {first}, {type_} poison, {_type(lanes, 'i32')} zeroinitializer")
