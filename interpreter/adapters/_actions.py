"""The discrete action space: an action for each move that the rules do not exclude in every state.

An engine's own move numbers leave room for any number in a move, which would make masks far too long.
"""

import math
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from .._base import limits
from .._base.diagnostics import IllegalMove, UsageError
from .._compiler.lower.possible_moves import PossibleMoves
from .._model.statements import Option
from .._model.types import INT, Type, required
from .._program.intervals import IntervalAnalysis
from .._program.moves import Move, MoveTable
from .._program.program import Domain, Program, Signature

_DEFAULT_LARGEST = 100
_DEFAULT_LARGEST_IF_MANY = 30
"""For an option that would otherwise have more than `_MANY` combinations of arguments."""
_MANY = 1_000
_MOST_ACTIONS = 10_000_000

_OptionKey = tuple[str, tuple[Type, ...]]
"""An option's name, and the types of its arguments. Its moves get the same actions wherever they are offered."""
_Arguments = tuple[int, ...]


class ActionRange(NamedTuple):
    """The `length` moves from the engine's `number` on have the actions from `action` on."""

    number: int
    length: int
    action: int

    @property
    def end_action(self) -> int:
        return self.action + self.length


class Actions:
    """Maps the engine's move numbers to actions, and actions to moves.

    `capped` names the options in which `largest_number` cuts a range short. Their legal moves may have no action.
    """

    def __init__(self, table: MoveTable, ranges: Iterable[ActionRange], capped: set[str]) -> None:
        self._table = table
        self.capped = capped
        self.ranges = sorted(ranges)
        self.count = max((one.end_action for one in self.ranges), default=1)
        self._first_numbers = [one.number for one in self.ranges]
        # Several moves can share an action, and any one of them gives its text.
        self._by_action: list[ActionRange] = []
        for one in sorted(self.ranges, key=lambda one: one.action):
            if not self._by_action or one.end_action > self._by_action[-1].end_action:
                self._by_action.append(one)
        self._first_actions = [one.action for one in self._by_action]

    def move(self, action: int) -> Move:
        if not (self.ranges and 0 <= action < self.count):
            raise IllegalMove(f"There is no action {action}. The actions are 0 to {self.count - 1}.")
        found = self._by_action[bisect_right(self._first_actions, action) - 1]
        return self._table.move(found.number + action - found.action)

    def action(self, number: int) -> int | None:
        """None for a move that is beyond `largest_number`."""
        at = bisect_right(self._first_numbers, number) - 1
        if at < 0:
            return None
        found = self.ranges[at]
        offset = number - found.number
        return found.action + offset if offset < found.length else None


def action_space(table: MoveTable, ranges: IntervalAnalysis, largest: int | None) -> Actions:
    program = table.program
    signatures: dict[_OptionKey, list[Signature]] = {}
    for signature in program.signatures:
        key = _key(signature.name, (domain.type for domain in signature.domains))
        signatures.setdefault(key, []).append(signature)
    options: dict[_OptionKey, list[Option]] = {}
    for option in program.rules.options:
        key = _key(option.name, (argument.entry.type for argument in option.arguments))
        options.setdefault(key, []).append(option)

    action_ranges: list[ActionRange] = []
    count = 0
    with limits.deep_stack():
        enumerator = _MoveEnumerator(program, ranges, largest)
        for key, group in signatures.items():
            moves = {signature: enumerator.moves(signature, options[key]) for signature in group}
            distinct = sorted(set().union(*moves.values()))
            actions = {arguments: action for action, arguments in enumerate(distinct, count)}
            count += len(actions)
            for signature, own in moves.items():
                pairs = ((_move_number(signature, arguments), actions[arguments]) for arguments in sorted(own))
                action_ranges += _merged(pairs)
    return Actions(table, action_ranges, enumerator.capped)


class _MoveEnumerator:
    def __init__(self, program: Program, ranges: IntervalAnalysis, largest: int | None) -> None:
        self._game_name = program.rules.name
        self._possible = PossibleMoves(program, ranges)
        self._largest = largest
        self.capped: set[str] = set()

    def moves(self, signature: Signature, options: list[Option]) -> set[_Arguments]:
        moves: set[_Arguments] = set()
        for option in options:
            moves.update(self._possible.moves(option, self._argument_values(signature, option)))
        return moves

    def _argument_values(self, signature: Signature, option: Option) -> list[range]:
        whole = [
            self._possible.numbers(argument, domain) if domain.type == INT else _all_values(domain)
            for argument, domain in zip(option.arguments, signature.domains, strict=True)
        ]
        if self._largest is not None:
            allowed = _capped(signature, whole, self._largest)
        else:
            allowed = _capped(signature, whole, _DEFAULT_LARGEST)
            if _combinations(allowed) > _MANY:
                allowed = _capped(signature, whole, _DEFAULT_LARGEST_IF_MANY)
        if (count := _combinations(allowed)) > _MOST_ACTIONS:
            raise UsageError(
                f"{self._game_name} would need {count:,} actions. Split its moves, or lower `largest_number`."
            )
        if allowed != whole:
            self.capped.add(option.name)
        return allowed


def _key(name: str, types: Iterable[Type]) -> _OptionKey:
    return name, tuple(map(required, types))


def _capped(signature: Signature, whole: list[range], largest: int) -> list[range]:
    """A long range of numbers is cut to those from `-largest` to `largest`. A short one stays whole."""
    allowed = []
    for domain, values in zip(signature.domains, whole, strict=True):
        if domain.type == INT and len(values) > max(_MANY, 2 * largest) + 1:
            start = max(values.start, -largest)
            stop = min(values.stop, largest + 1)
            values = range(start, max(start + 1, stop))
        allowed.append(values)
    return allowed


def _all_values(domain: Domain) -> range:
    return range(domain.lo, domain.lo + domain.size)


def _combinations(values: Sequence[range]) -> int:
    return math.prod(map(len, values))


def _move_number(signature: Signature, arguments: _Arguments) -> int:
    number = 0
    for domain, value in zip(signature.domains, arguments, strict=True):
        number = number * domain.size + value - domain.lo
    return signature.first + number


def _merged(pairs: Iterable[tuple[int, int]]) -> list[ActionRange]:
    """Run-length encodes pairs of a move's number and its action."""
    ranges: list[ActionRange] = []
    for number, action in pairs:
        last = ranges[-1] if ranges else None
        if last and number == last.number + last.length and action == last.end_action:
            ranges[-1] = last._replace(length=last.length + 1)
        else:
            ranges.append(ActionRange(number, 1, action))
    return ranges
