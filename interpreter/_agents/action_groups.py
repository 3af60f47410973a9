"""Groups the moves by what they are about: their option, their item, and one more argument."""

import math
from array import array
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from .._machine.jit.intrinsics import Cells
from .._model.types import INT, Kind
from .._program.program import Program, Signature
from .memory.plan import Tally, tallied_kind

OPTION, ITEM, DETAIL, ASPECTS = range(4)
NO_GROUP = -1
_START, _DIVISOR, _SIZE, _SKIPPED, _LENGTH, _ENTRY = range(6)
_MOST_DETAILS = 200
_MOST_NUMBERS = 24


@dataclass
class ActionGroups:
    """For each signature and aspect, `table` has an `Aspect`, whose groups lie in `groups`. The methods are kernels."""

    firsts: Cells
    table: Cells
    groups: Cells
    signatures: int

    def signature_of(self, move: int) -> int:
        low = 0
        high = self.signatures
        while high - low > 1:
            middle = low + high >> 1
            if self.firsts[middle] <= move:
                low = middle
            else:
                high = middle
        return low

    def of(self, move: int, aspect: int) -> int:
        return self.in_signature(self.signature_of(move), move, aspect)

    def in_signature(self, signature: int, move: int, aspect: int) -> int:
        at = _ENTRY * (ASPECTS * signature + aspect)
        size = self.table[at + _SIZE]
        if size == 1:
            return self.groups[self.table[at]]
        digit = (move - self.firsts[signature]) // self.table[at + _DIVISOR] % size
        position = digit - self.table[at + _SKIPPED]
        if position < 0 or position >= self.table[at + _LENGTH]:
            return NO_GROUP
        return self.groups[self.table[at] + position]

    def contains(self, group: int, move: int) -> bool:
        signature = self.signature_of(move)
        return self.in_signature(signature, move, OPTION) == group or self.in_signature(signature, move, ITEM) == group

    def keep(self, moves: Cells, count: int, group: int, are_inside: bool) -> int:
        """Leaves only the moves in the group, or only the others. Gives their count; if that is 0, all stay."""
        kept = 0
        for at in range(count):
            if self.contains(group, moves[at]) == are_inside:
                moves[kept] = moves[at]
                kept += 1
        return kept


class Aspect(NamedTuple):
    """One argument of a signature, of `size` values. `groups` are those of its values from the `skipped`th on."""

    groups: list[int]
    divisor: int = 1
    size: int = 1
    skipped: int = 0


def action_groups_from(firsts: list[int], aspects: list[list[Aspect]]) -> ActionGroups:
    table, groups = array("q"), array("q")
    for own in aspects:
        for aspect in own:
            table.extend((len(groups), aspect.divisor, aspect.size, aspect.skipped, len(aspect.groups)))
            groups.extend(aspect.groups)
    return ActionGroups(array("q", firsts), table, groups, len(firsts))


class ActionGroup(NamedTuple):
    """All the moves of an option, or those that name one item or number. `kind` is set if the item has a tally."""

    option: str
    word: str = ""
    kind: str = ""
    aspect: int = OPTION

    @property
    def name(self) -> str:
        """As a `.bot` file has it."""
        return " ".join([self.option, *(["_"] if self.aspect == DETAIL else []), self.word]).strip()

    @property
    def tally(self) -> Tally | None:
        return None if self.aspect == DETAIL else Tally(self.option, self.kind)


class MoveGrouping:
    """The groups of one game, numbered."""

    def __init__(self, program: Program) -> None:
        self._rules = program.rules
        self.numbers: dict[ActionGroup, int] = {}
        aspects = [self._aspects(signature) for signature in program.signatures]
        self.all = list(self.numbers)
        self.kernel = action_groups_from([signature.first for signature in program.signatures], aspects)

    def _number(self, group: ActionGroup) -> int:
        return self.numbers.setdefault(group, len(self.numbers))

    def _aspects(self, signature: Signature) -> list[Aspect]:
        domains = signature.domains
        first_item = next((at for at, domain in enumerate(domains) if domain.type.item_kind), None)
        item = first_item if first_item is not None and tallied_kind(self._rules, domains[first_item].type) else None
        detail = next((at for at in range(len(domains)) if at != item), None)
        option = Aspect([self._number(ActionGroup(signature.name))])
        return [option, self._aspect(signature, item, ITEM), self._aspect(signature, detail, DETAIL)]

    def _aspect(self, signature: Signature, position: int | None, aspect: int) -> Aspect:
        if position is None:
            return Aspect([NO_GROUP])
        domain = signature.domains[position]
        divisor = math.prod(later.size for later in signature.domains[position + 1 :])
        if domain.type == INT:
            numbers = range(max(domain.lo, 0), min(domain.lo + domain.size, _MOST_NUMBERS))
            groups = [self._number(ActionGroup(signature.name, str(number), "", DETAIL)) for number in numbers]
            return Aspect(groups or [NO_GROUP], divisor, domain.size, numbers.start - domain.lo)
        kind = domain.type.kind
        if aspect == DETAIL and (kind.tiling or domain.size > _MOST_DETAILS):
            return Aspect([NO_GROUP])
        kind_name = kind.as_written.name if aspect == ITEM else ""
        names = [written_name(kind, item) for item in range(len(kind.items) if kind.designs else domain.size)]
        return Aspect(
            [self._number(ActionGroup(signature.name, name, kind_name, aspect)) for name in names], divisor, domain.size
        )


def written_name(kind: Kind, item: int) -> str:
    """The copies of a piece go by the name of their design."""
    design = kind.fields["design"].values[item] if kind.designs else item
    assert isinstance(design, int)
    return kind.as_written.items[design].name


move_grouping = lru_cache(maxsize=16)(MoveGrouping)
