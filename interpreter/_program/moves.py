"""Moves as text, and the table that turns the engines' numbers into them."""

from itertools import compress
from typing import Any, NamedTuple

from .._base.wording import closest, listed
from .._model.types import Type, required
from .evaluate import members
from .program import Program
from .values import describe

_MOST_CACHED = 20_000
_ONES = bytes(byte == ord("1") for byte in range(256))
HIDDEN = "?"


class Move(str):
    """A move or the outcome of a draw. It is its own text, such as `trade wood stone 2` or `chance 6`."""

    __slots__ = ()

    @property
    def name(self) -> str:
        """The option's name, or "chance"."""
        return self.partition(" ")[0]

    @property
    def arguments(self) -> tuple[str, ...]:
        """The words after the name."""
        return tuple(self.split(" ")[1:])


Argument = tuple[Type, int]


class Told(NamedTuple):
    """A move as one seat observes it. An argument that is hidden from the seat is None."""

    name: str
    arguments: tuple[Argument | None, ...]

    @property
    def words(self) -> list[str]:
        return [self.name, *(describe(*argument) if argument else HIDDEN for argument in self.arguments)]

    def matches(self, whole: "Told") -> bool:
        """Whether this could be an observation of the complete move `whole`."""
        if (self.name, len(self.arguments)) != (whole.name, len(whole.arguments)):
            return False
        return all(known in (None, real) for known, real in zip(self.arguments, whole.arguments, strict=True))


def outcome(drawn: Type, value: int) -> Move:
    return Move(f"chance {describe(drawn, value)}")


class MoveTable(dict[Any, list[Move]]):
    """Maps a legal-move mask to its moves. Each `Move` is made when it is first needed, and then cached."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.by_number: dict[int, Move] = {}
        self.numbers: dict[str, int] = {}
        """The number that a text had when it was last made. Two options of one name can share a text."""
        self.outcomes: dict[tuple[Type, str], int] = {}
        """The value of each outcome that has been drawn."""
        self._consecutive: dict[int, tuple[Move, ...]] = {}

    def move(self, number: int) -> Move:
        if number not in self.by_number:
            if len(self.by_number) > 10 * _MOST_CACHED:
                for remembered in (self, self._consecutive, self.by_number, self.numbers):
                    remembered.clear()
            self.by_number[number] = move = Move(" ".join(self.told(number).words))
            self.numbers[move] = number
        return self.by_number[number]

    def outcome(self, drawn: Type, value: int) -> Move:
        if len(self.outcomes) > _MOST_CACHED:
            self.outcomes.clear()
        self.outcomes[drawn, (move := outcome(drawn, value))] = value
        return move

    def told(self, number: int, in_full: bool = True) -> Told:
        signature = self.program.signature_of(number)
        pairs = zip(signature.domains, signature.arguments(number), strict=True)
        arguments = ((required(one.type), value) if in_full or not one.secret else None for one, value in pairs)
        return Told(signature.name, tuple(arguments))

    def __missing__(self, mask: tuple[int, int]) -> list[Move]:
        first, bits = mask
        if bits < 1 << 12 or bits.bit_count() <= 3:
            if len(self) > _MOST_CACHED:
                self.clear()
            self[mask] = moves = [self.move(first + member) for member in members(bits)]
            return moves
        # There are too many large sets to remember, so each selects from the consecutive moves that it could hold.
        consecutive = self._consecutive.get(first, ())
        if bits >> len(consecutive):
            if len(self._consecutive) > _MOST_CACHED // 100:
                self._consecutive.clear()
            consecutive = self._consecutive[first] = tuple(
                self.move(first + member) for member in range(bits.bit_length())
            )
        return [*compress(consecutive, bin(bits).encode().translate(_ONES)[::-1])]


def why_not(text: str, who: str, legal: list[Move]) -> str:
    """The message for an illegal move. It suggests the closest legal one."""
    name = text.partition(" ")[0]
    alike = [move for move in legal if move.name == name]
    guess = closest(text, legal)
    names = list(dict.fromkeys(move.name for move in legal))
    others = [other for other in names if other != name]
    choices = f"The legal moves are: {listed(legal, 'or', 20)}."
    if len(legal) > 20 and alike and others:
        choices = f"The legal moves are: {listed(alike, 'or', 20)}; and those that start with {listed(others, 'or')}."
    return f"`{text}` is not legal {who}. {f'Did you mean `{guess}`? ' if guess else ''}{choices}"
