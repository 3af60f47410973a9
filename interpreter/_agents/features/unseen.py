"""Card counting: the items that a seat has not seen anywhere, and how they rank against one that it holds."""

from functools import partial

from ..._model.types import Field, ItemType, Kind, SetType, entry_type
from ..._model.visibility import is_public
from ..._program import expr as x
from ..._program.expr import Expr, Var
from ..memory.plan import is_memory
from .masking import each_holder
from .values import ValueFeatures, own_fields, small_kind

_MOST_ITEMS = 60


class UnseenItems:
    """For each kind whose items are all different, and lie in hidden piles."""

    def __init__(self, values: ValueFeatures) -> None:
        self.values = values
        self.writer = values.writer
        self._registers: dict[Kind, int] = {}
        hidden = (field for field in values.rules.state if not is_public(field) and not is_memory(field))
        for kind in dict.fromkeys(entry_type(field.type).item_kind for field in hidden):
            is_countable = kind and len(kind.items) <= _MOST_ITEMS and all(item.copies == 1 for item in kind.items)
            if kind and is_countable and (register := self.writer.new_register()):
                self._registers[kind] = register

    def counts(self, kind: Kind) -> bool:
        return kind in self._registers

    def _unseen(self, kind: Kind) -> Expr:
        return x.load(self.writer.area, self._registers[kind], 0, (1 << len(kind.items)) - 1)

    def write_of_position(self) -> None:
        """The secrets must be blank by now, so that every pile and tally holds only what the seat has seen."""
        values = self.values
        for kind, register in self._registers.items():
            unseen = values.b.variable(values.expressions.constants.in_play(kind), 0, (1 << len(kind.items)) - 1)
            for field in values.rules.state:
                if entry_type(field.type).item_kind is kind and (field.type.is_collection or field.type.optional):
                    each_holder(values.expressions, field, partial(self._strike_out, unseen, field))
            values.b.store(self.writer.area, register, unseen)
            values.in_full(f"unseen {kind.name}", SetType(kind.type), self._unseen(kind))

    def _strike_out(self, unseen: Var, field: Field, holder: Expr) -> None:
        values = self.values
        value = values.read(field, holder)
        if isinstance(value, Expr):
            values.b.assign(unseen, x.without(unseen, value if field.type.is_collection else x.at_most_one(value)))
        else:
            values.each(value, field.type, lambda item, _: values.b.assign(unseen, x.without(unseen, x.bit(item))))

    def write_of_item(self, kind: Kind, item: Expr) -> None:
        if kind not in self._registers:
            return
        containers = self.values.containers
        peers: dict[str, Expr] = {"": self._unseen(kind)}
        for field in own_fields(kind):
            if isinstance(field.type, ItemType) and small_kind(field.type):
                numbers = field.numbers
                alike = [sum(1 << at for at, other in enumerate(numbers) if other == own) for own in numbers]
                peers[f" of its {field.name}"] = self._unseen(kind) & containers.look_up(containers.table(alike), item)
        for name, others in peers.items():
            above = self.values.b.hold(x.size(x.above(others, item)))
            self.writer.number(f"unseen above it{name}", above)
            self.writer.number(f"unseen below it{name}", x.size(others) - above)
            self.writer.number(f"none unseen above it{name}", x.eq(above, 0))
            self.writer.number(f"none unseen below it{name}", x.eq(x.size(others), above))
