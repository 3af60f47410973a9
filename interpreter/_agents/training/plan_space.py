"""The directions in which evolution strategies move a plan.

Each weight has one of its own. Others move all the items of an option at once, in proportion to a field, such as their
cost. So "buy dear cards, and points late" is two steps away, however many cards there are.
"""

import statistics
from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from ..._machine.jit.intrinsics import Cells, Floats, whole
from ..._model.types import BOOL, INT
from ..._program.program import Program
from ..action_groups import ITEM, OPTION, ActionGroup, move_grouping
from ..network import LOGIT_SCALE
from ..plan import BASE, EACH_TIME, IF_LATE, WEIGHTS

_SCALE_OF_A_COUNT = {ITEM: 0.5, OPTION: 0.15}
"""A count multiplies its weight, and an option's count soon grows large."""
_SCALE_OF_A_FIELD = 0.7
_FEWEST_ITEMS = 4
_MOST_FIELDS = 8


@dataclass
class PlanSpace:
    """A sparse matrix from `size` coordinates to the priorities. The first coordinates are the weights' own.

    A coordinate matters only in a game that offers its entry in `groups`.
    """

    rows: Cells
    columns: Cells
    coefficients: Floats
    groups: Cells
    entries: int
    priorities: int
    size: int

    def write_priorities(self, priorities: Cells, point: Floats) -> None:
        """A kernel."""
        for at in range(self.priorities):
            priorities[at] = 0
        for at in range(self.entries):
            priorities[self.rows[at]] += whole(point[self.columns[at]] * self.coefficients[at] * LOGIT_SCALE)

    def point_of(self, priorities: Sequence[int]) -> "array[float]":
        own = [priority / LOGIT_SCALE / self.coefficients[at] for at, priority in enumerate(priorities)]
        return array("f", own + [0] * (self.size - len(own)))


@lru_cache(maxsize=16)
def plan_space(program: Program) -> PlanSpace:
    grouping = move_grouping(program)
    directions: list[tuple[int, dict[int, float]]] = []
    for number, group in enumerate(grouping.all):
        for weight in range(WEIGHTS):
            scale = _SCALE_OF_A_COUNT.get(group.aspect, 1) if weight == EACH_TIME else 1
            directions.append((number, {WEIGHTS * number + weight: scale}))
    for option, by_group in _fields_of_items(program):
        for weight in (BASE, IF_LATE):
            column = {WEIGHTS * number + weight: value * _SCALE_OF_A_FIELD for number, value in by_group.items()}
            directions.append((grouping.numbers[ActionGroup(option)], column))
    entries = [(row, at, value) for at, (_, column) in enumerate(directions) for row, value in column.items()]
    rows, columns, coefficients = zip(*entries, strict=True)
    return PlanSpace(
        array("q", rows),
        array("q", columns),
        array("f", coefficients),
        groups=array("q", [group for group, _ in directions]),
        entries=len(entries),
        priorities=WEIGHTS * len(grouping.all),
        size=len(directions),
    )


def _fields_of_items(program: Program) -> Iterator[tuple[str, dict[int, float]]]:
    """For each option and each number on its items: the items' groups, each with its value in standard deviations."""
    by_option: dict[tuple[str, str], dict[str, int]] = {}
    for number, group in enumerate(move_grouping(program).all):
        if group.aspect == ITEM:
            by_option.setdefault((group.option, group.kind), {})[group.word] = number
    for (option, kind_name), numbers in by_option.items():
        kind = program.rules.kinds[kind_name]
        fields = [field for field in kind.fields.values() if field.type in (INT, BOOL)]
        for field in fields[:_MOST_FIELDS] if len(numbers) >= _FEWEST_ITEMS else ():
            values = {number: field.numbers[kind.index[item]] for item, number in numbers.items()}
            usual, spread = statistics.median(values.values()), statistics.pstdev(values.values())
            if spread:
                yield option, {number: (value - usual) / spread for number, value in values.items() if value != usual}
