"""Moves as text, and the table that turns the engines' numbers into them."""

from typing import Any

from .._base.wording import closest, listed
from .._check.types import Type
from .._engine.batch import Offers
from .._ir.evaluate import members
from .._lower.program import Program
from .._lower.values import describe

_MOST_REMEMBERED = 20_000
HIDDEN = "?"


class Move(str):
    """A move or the outcome of a draw. It is its own text, such as `swap blue black 2` or `chance blue`."""

    __slots__ = ()

    @property
    def name(self) -> str:
        """The option's name, or "chance"."""
        return self.partition(" ")[0]

    @property
    def arguments(self) -> tuple[str, ...]:
        """The words after the name."""
        return tuple(self.split(" ")[1:])


def outcome(drawn: Type, value: int) -> Move:
    return Move(f"chance {describe(drawn, value)}")


class MoveTable(dict[Any, list[Move]]):
    """Gives the moves of an offer. A move object is made when it is first asked for."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.by_number: dict[int, Move] = {}
        self.numbers: dict[str, int] = {}
        """The number that a text had when it was last made. Two options of one name can share a text."""
        self._bytes: dict[int, list[list[Any]]] = {}

    def move(self, number: int) -> Move:
        if number not in self.by_number:
            if len(self.by_number) > 10 * _MOST_REMEMBERED:
                self.by_number.clear()
                self.numbers.clear()
            self.by_number[number] = move = Move(self.text(number, in_full=True))
            self.numbers[move] = number
        return self.by_number[number]

    def text(self, number: int, in_full: bool) -> str:
        signature = self.program.signature_of(number)
        pairs = zip(signature.domains, signature.arguments(number), strict=True)
        words = (describe(domain.type, value) if in_full or not domain.secret else HIDDEN for domain, value in pairs)
        return " ".join([signature.name, *words])

    def __missing__(self, offer: tuple[int, int]) -> list[Move]:
        first, bits = offer
        if bits.bit_count() <= 3 or bits < 1 << 12:
            if len(self) > _MOST_REMEMBERED:
                self.clear()
            self[offer] = moves = [self.move(first + member) for member in members(bits)]
            return moves
        # There are too many large sets to remember, so they are put together a byte at a time.
        data = bits.to_bytes(bits.bit_length() + 7 >> 3, "little")
        if len(tables := self._bytes.get(first, [])) < len(data):
            if len(self._bytes) > _MOST_REMEMBERED // 100:
                self._bytes.clear()
            tables = self._bytes[first] = tables + [[None] * 256 for _ in range(len(data) - len(tables))]
        moves = []
        try:
            for table, byte in zip(tables, data):  # noqa: B905  (a keyword here would cost a fifth of the time)
                moves += table[byte]
        except TypeError:
            for at, byte in enumerate(data):
                tables[at][byte] = tables[at][byte] or [self.move(first + 8 * at + member) for member in members(byte)]
            return self[offer]
        return moves

    def of(self, offers: Offers) -> list[Move]:
        return [move for offer in offers for move in self[offer]]


def why_not(text: str, who: str, legal: list[Move]) -> str:
    """The message for an illegal move: the nearest legal ones come first."""
    name = text.partition(" ")[0]
    alike = [move for move in legal if move.name == name]
    guess = closest(text, legal)
    names = list(dict.fromkeys(move.name for move in legal))
    others = [other for other in names if other != name]
    choices = f"The legal moves are: {listed(legal, 'or', 20)}."
    if len(legal) > 20 and alike and others:
        choices = f"The legal moves are: {listed(alike, 'or', 20)}; and those that start with {listed(others, 'or')}."
    return f"`{text}` is not legal {who}. {f'Did you mean `{guess}`? ' if guess else ''}{choices}"
