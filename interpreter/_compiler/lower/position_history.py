"""Lowers `times_seen`.

At each decision its values are packed into a few words, without loss, and kept in a ring buffer.
"""

from ..._base.diagnostics import refuse
from ..._model import terms as t
from ..._model.terms import Local, Term
from ..._model.types import SetType
from ..._program import code as ir
from ..._program import expr as x
from ..._program.expr import Area, Expr
from ..._program.layout import CHECKSUM_BUCKETS, DECISIONS_REMEMBERED, Packing
from ..._program.values import Bag, List, Value
from .constants import ConstantFolder
from .scope import Environment

_LARGEST_WORD = (1 << 60) - 1
_CHECKSUMS = 1 << 58


def _word(area: Area, index: Expr | int) -> Expr:
    return x.load(area, index, 0, _LARGEST_WORD)


def _bucket_of(ring: Area, checksum: Expr) -> Expr:
    return checksum % CHECKSUM_BUCKETS + (ring.size - CHECKSUM_BUCKETS)


class PositionHistory:
    def __init__(self, scope: Environment, constants: ConstantFolder) -> None:
        self.scope = scope
        self.constants = constants
        self.b = scope.b
        self.layout = scope.containers.layout

    def remember(self) -> None:
        b = self.b
        for term, ring in self.layout.rings.items():
            now = self._packed(term)
            seen = b.hold(x.load(ring, 0, 0, 2 * DECISIONS_REMEMBERED - 1))
            row = b.hold(seen % DECISIONS_REMEMBERED * now.size + 1)
            for checksum, change in ((_word(ring, row), x.ZERO - x.le(DECISIONS_REMEMBERED, seen)), (_word(now, 0), 1)):
                bucket = b.hold(_bucket_of(ring, checksum))
                b.store(ring, bucket, _word(ring, bucket) + change)
            b.emit(ir.Copy(ring, row, now, x.ZERO, x.const(now.size)))
            # Once the ring is full, the count stays in its second round.
            b.store(ring, 0, x.choose(x.lt(seen + 1, 2 * DECISIONS_REMEMBERED), seen + 1, DECISIONS_REMEMBERED))

    def times_seen(self, term: t.TimesSeen) -> Value:
        if term not in self.layout.rings:
            hint = "Put it in a function of the rules, and use that."
            raise refuse("not-constant", term.span, "the game does not remember these values", hint)
        b = self.b
        ring = self.layout.rings[term]
        now = self._packed(term)
        times = b.variable(1, 1, DECISIONS_REMEMBERED + 1)
        checksum = b.hold(_word(now, 0))

        def compare(row: Expr) -> None:
            with b.once() as alike:
                b.count(
                    0,
                    x.const(now.size - 1),
                    lambda at: b.leave(alike, x.ne(_word(ring, row * now.size + at + 1), _word(now, at))),
                )
                b.assign(times, times + 1)

        rows = x.least(x.load(ring, 0, 0, 2 * DECISIONS_REMEMBERED - 1), x.const(DECISIONS_REMEMBERED))
        suspects = b.variable(0, 0, DECISIONS_REMEMBERED)

        def suspect(row: Expr) -> None:
            b.assign(suspects, suspects + x.eq(_word(ring, row * now.size + 1), checksum))

        b.branch(x.ne(_word(ring, _bucket_of(ring, checksum)), 0), lambda: b.count(0, rows - 1, suspect))
        b.branch(x.ne(suspects, 0), lambda: b.count(0, rows - 1, compare))
        return times

    def _packed(self, term: t.TimesSeen) -> Area:
        packings = [self.layout.packing(*part) for part in term.parts]
        words = self.scope.containers.area(1 + sum(packing.words for packing in packings))
        first = 1
        self.b.emit(ir.Clear(words, words.size))
        for (local, part), packing in zip(term.parts, packings, strict=True):
            self._pack(words, first, local, part, packing)
            first += packing.words
        # Positions that differ often begin alike, and the checksum tells them apart at once.
        checksum = self.b.variable(0, 0, _CHECKSUMS - 1)
        self.b.count(
            1, x.const(first - 1), lambda at: self.b.assign(checksum, (checksum * 5 + _word(words, at)) % _CHECKSUMS)
        )
        self.b.store(words, 0, checksum)
        return words

    def _pack(self, words: Area, first: int, local: Local | None, part: Term, packing: Packing) -> None:
        b = self.b

        def put(number: Expr, digit: Expr) -> None:
            at = b.hold(number // packing.digits_per_word + first)
            b.store(
                words, at, x.load(words, at, 0, _LARGEST_WORD // packing.base) * packing.base + (digit - packing.lo)
            )

        def of_holder(holder: Expr) -> None:
            with self.scope.binding([(local, holder)] if local else []):
                value = self.scope.shared(part)
            if isinstance(value, List):
                message = f"`times_seen` remembers at most {packing.entries - 1} entries of this list"
                b.fail_if(x.le(packing.entries, value.length), "limit", message, "Keep it as state, with a `size`.")
            last = x.const(packing.entries - 1)
            if part.type.is_scalar and isinstance(value, Expr):
                put(holder, b.limited(value))
            else:
                b.count(0, last, lambda at: put(holder * packing.entries + at, self._digit(part, value, at)))

        def fill(word: Expr) -> None:
            assert local
            packed = b.variable(0, 0, _LARGEST_WORD)
            size = packing.digits_per_word

            def append(holder: Expr) -> None:
                with self.scope.binding([(local, holder)]):
                    digit = b.limited(self.scope.scalar(part)) - packing.lo
                b.assign(packed, x.within(packed, 0, _LARGEST_WORD // packing.base) * packing.base + digit)

            b.count(word * size, x.least(word * size + (size - 1), x.const(packing.holders - 1)), append, size)
            b.store(words, word + first, packed)

        if local and part.type.is_scalar and self.constants.in_play(local.type.kind).bit_count() == packing.holders:
            b.count(0, x.const(packing.words - 1), fill)
        elif not local and isinstance(part.type, SetType) and packing.entries <= x.MOST_SHIFTED:
            bits = self.scope.held(part)
            size = packing.digits_per_word
            for word in range(packing.words):
                b.store(words, first + word, x.shifted(bits, -word * size, (1 << size) - 1))
        elif local:
            b.members(x.const(self.constants.in_play(local.type.kind)), of_holder)
        else:
            of_holder(x.ZERO)

    def _digit(self, part: Term, value: Value, at: Expr) -> Expr:
        if isinstance(value, Bag):
            return value.amount(at)
        if isinstance(value, List):
            digit = self.b.variable(value.length, min(value.lo, 0), max(value.hi, value.capacity))
            is_there = x.le(at, value.length)
            entry = value.entry(x.within(at, 1, max(1, value.capacity)))
            self.b.branch(
                x.lt(0, at),
                lambda: self.b.branch(is_there, lambda: self.b.assign(digit, entry), lambda: self.b.assign(digit, 0)),
            )
            return digit
        assert isinstance(value, Expr) and isinstance(part.type, SetType)
        return x.has(value, at)
