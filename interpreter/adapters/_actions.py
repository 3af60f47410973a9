"""Moves as small numbers. An engine leaves room for any number in a move, which would make masks far too long."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from typing import NamedTuple

from .._base import limits
from .._base.diagnostics import IllegalMove, UsageError
from .._compiler.lower.possible import Possible
from .._model.statements import Option
from .._model.types import INT, Type, required
from .._program.moves import Move, MoveTable
from .._program.program import Domain, Program, Signature
from .._program.ranges import Ranges

USUAL_LARGEST = 100
_LARGEST_WHEN_CROWDED, _CROWD = 30, 1_000
_MOST_ACTIONS = 10_000_000
_Form = tuple[str, tuple[Type, ...]]
"""An option's name, and the types of its arguments. Its moves get the same actions wherever they are offered."""
_Arguments = tuple[int, ...]


class Stretch(NamedTuple):
    """The engine's moves from `number` on have the actions from `action` on."""

    number: int
    length: int
    action: int


class Actions:
    def __init__(self, table: MoveTable, stretches: Iterable[Stretch]) -> None:
        self._table = table
        self.stretches = sorted(stretches)
        self.count = max((one.action + one.length for one in self.stretches), default=1)
        self._by_action: list[Stretch] = []
        for one in sorted(self.stretches, key=lambda one: one.action):
            if not self._by_action or one.action + one.length > self._by_action[-1].action + self._by_action[-1].length:
                self._by_action.append(one)
        self._firsts = [one.action for one in self._by_action]

    def move(self, action: int) -> Move:
        if not (self._firsts and 0 <= action < self.count):
            raise IllegalMove(f"There is no action {action}. The actions are 0 to {self.count - 1}.")
        number, _, first = self._by_action[bisect_right(self._firsts, action) - 1]
        return self._table.move(number + action - first)

    def action(self, number: int) -> int:
        at = bisect_right(self.stretches, number, key=lambda one: one.number) - 1
        if at < 0 or number >= self.stretches[at].number + self.stretches[at].length:
            raise self.too_large(number)
        return self.stretches[at].action + number - self.stretches[at].number

    def too_large(self, number: int) -> UsageError:
        return UsageError(f"`{self._table.move(number)}` has no action number. Raise `largest_number`.")


def every_combination(program: Program, largest: int) -> Iterator[Stretch]:
    """The first encoding: an action for each combination of arguments, whether or not it can ever be legal."""
    allowed = [_with_ends(one, list(map(_whole, one.domains)), largest, 0) for one in program.signatures]
    _refuse_too_many(program, allowed)
    action = 0
    for signature, ranges in zip(program.signatures, allowed, strict=True):
        cut = [at for at, domain in enumerate(signature.domains) if len(ranges[at]) < domain.size]
        leading, rest = ranges[: max(cut, default=0)], ranges[max(cut, default=0) :]
        length = math.prod(map(len, rest))
        for values in product(*leading):
            yield Stretch(_number(signature, (*values, *(one.start for one in rest))), length, action)
            action += length


def possible_moves(program: Program, ranges: Ranges, largest: int | None) -> list[Stretch]:
    """The second: an action for each move that the rules do not rule out."""
    forms: dict[_Form, list[Signature]] = {}
    options: dict[_Form, list[Option]] = {}
    for signature in program.signatures:
        forms.setdefault(_form(signature.name, (domain.type for domain in signature.domains)), []).append(signature)
    for option in program.rules.options:
        options.setdefault(_form(option.name, (one.entry.type for one in option.arguments)), []).append(option)
    stretches: list[Stretch] = []
    count = 0
    with limits.deep_stack():
        possible = Possible(program, ranges)
        for form, signatures in forms.items():
            moves = {one: _moves(program, possible, one, options[form], largest) for one in signatures}
            actions = {arguments: count + at for at, arguments in enumerate(sorted(set().union(*moves.values())))}
            count += len(actions)
            for signature, own in moves.items():
                stretches += _joined((_number(signature, arguments), actions[arguments]) for arguments in sorted(own))
    return stretches


def _form(name: str, types: Iterable[Type]) -> _Form:
    return name, tuple(map(required, types))


def _moves(
    program: Program, possible: Possible, signature: Signature, options: list[Option], largest: int | None
) -> set[_Arguments]:
    moves: set[_Arguments] = set()
    for option in options:
        pairs = zip(option.arguments, signature.domains, strict=True)
        whole = [possible.numbers(one, domain) if domain.type == INT else _whole(domain) for one, domain in pairs]
        allowed = _with_ends(signature, whole, USUAL_LARGEST if largest is None else largest, _CROWD)
        if largest is None and math.prod(map(len, allowed)) > _CROWD:
            allowed = _with_ends(signature, whole, _LARGEST_WHEN_CROWDED, _CROWD)
        _refuse_too_many(program, [allowed])
        moves.update(possible.moves(option, allowed))
    return moves


def _with_ends(signature: Signature, whole: list[range], largest: int, span: int) -> list[range]:
    """Numbers are cut off at the largest, unless they lie within the span."""
    allowed = []
    for domain, values in zip(signature.domains, whole, strict=True):
        if domain.type == INT and len(values) > max(span, 2 * largest) + 1:
            lo = max(values.start, -largest)
            values = range(lo, max(lo + 1, min(values.stop, largest + 1)))
        allowed.append(values)
    return allowed


def _whole(domain: Domain) -> range:
    return range(domain.lo, domain.lo + domain.size)


def _refuse_too_many(program: Program, allowed: Iterable[Sequence[range]]) -> None:
    if (count := sum(math.prod(map(len, ranges)) for ranges in allowed)) > _MOST_ACTIONS:
        name = program.rules.name
        raise UsageError(f"{name} would need {count:,} actions. Split its moves, or lower `largest_number`.")


def _number(signature: Signature, arguments: _Arguments) -> int:
    number = 0
    for domain, value in zip(signature.domains, arguments, strict=True):
        number = number * domain.size + value - domain.lo
    return signature.first + number


def _joined(pairs: Iterable[tuple[int, int]]) -> list[Stretch]:
    stretches: list[Stretch] = []
    for number, action in pairs:
        if stretches and number - stretches[-1].number == action - stretches[-1].action == stretches[-1].length:
            stretches[-1] = stretches[-1]._replace(length=stretches[-1].length + 1)
        else:
            stretches.append(Stretch(number, 1, action))
    return stretches
