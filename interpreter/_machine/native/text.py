"""A builder for LLVM's assembly text. Like the generated Python, that has no text from a rule file.

Every function takes the memory `%m` and the context `%c`. It writes to nothing else, so threads can share code.
"""

from array import array
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from ..._base.rng import signed
from ..._program.expr import WORDS_PER_CHUNK, Area, Var, words_for
from ..status import FAILED

# The words of a context. After the move masks comes scratch space, for what is too large for the stack.
OFFER_COUNT = 0
FUEL = 1
OFFERS = 2

_LARGEST_STACK_AREA = 64
_STACK_CELLS = 2_048


def address_of(cells: "array[Any]") -> int:
    return cells.buffer_info()[0]


class Symbol(NamedTuple):
    """A function or a constant. One module holds its `definition`, and any other that needs it its `declaration`."""

    name: str
    declaration: str
    definition: str
    needs: Sequence["Symbol"] = ()


class ModuleConstants:
    """What the functions of one program share: its tables, and the scratch space of a context."""

    def __init__(self, first_scratch: int) -> None:
        self.context_size = first_scratch
        self._tables: dict[object, Symbol] = {}

    def table(self, key: object, type_: str, entries: Callable[[], list[str]], needs: Sequence[Symbol] = ()) -> Symbol:
        if key not in self._tables:
            name = f"@table{len(self._tables)}"
            cells = entries()
            array = f"constant [{len(cells)} x {type_}]"
            listed = ", ".join(f"{type_} {cell}" for cell in cells)
            self._tables[key] = Symbol(name, f"{name} = external {array}", f"{name} = {array} [{listed}]", needs)
        return self._tables[key]

    def numbers(self, key: object, values: Sequence[int], words: int = 1) -> Symbol:
        def entries() -> list[str]:
            cells = (value >> 64 * word & (1 << 64) - 1 for value in values for word in range(words))
            return [str(signed(cell)) for cell in cells]

        return self.table(key, "i64", entries)

    def scratch(self, cells: int) -> int:
        self.context_size += cells
        return self.context_size - cells


class FunctionBody:
    """The body of one function."""

    def __init__(self, constants: ModuleConstants) -> None:
        self.constants = constants
        self.lines: list[str] = []
        self._entry: list[str] = []
        self._needs: dict[str, Symbol] = {}
        self._storage: dict[Var | Area, str] = {}
        self._count = 0
        self._stack_cells = 0

    def function(self, name: str, params: Sequence[str]) -> Symbol:
        head = f"i64 {name}({', '.join(['ptr noalias %m', 'ptr noalias %c', *(f'i64 {param}' for param in params)])})"
        body = [*self._entry, *self.lines, "br label %failed", "failed:", f"ret i64 {FAILED}"]
        definition = "\n".join([f"define {head} noinline nounwind {{", *body, "}"])
        return Symbol(name, f"declare {head}", definition, list(self._needs.values()))

    def use(self, symbol: Symbol) -> str:
        self._needs[symbol.name] = symbol
        return symbol.name

    def fresh(self) -> str:
        self._count += 1
        return f"n{self._count}"

    def do(self, instruction: str) -> str:
        self.lines.append(f"%{(name := self.fresh())} = {instruction}")
        return f"%{name}"

    def store(self, type_: str, value: str, pointer: str) -> None:
        self.lines.append(f"store {type_} {value}, ptr {pointer}, align 8")

    def load(self, type_: str, pointer: str) -> str:
        return self.do(f"load {type_}, ptr {pointer}, align 8")

    def jump(self, instruction: str, then: str | None = None) -> None:
        self.lines += [instruction, f"{then or self.fresh()}:"]

    def fail_if(self, test: str) -> None:
        self.jump(f"br i1 {test}, label %failed, label %{(rest := self.fresh())}", rest)

    def cast(self, value: str, width: int, wanted: int) -> str:
        if width == wanted:
            return value
        return self.do(f"{'zext' if width < wanted else 'trunc'} i{width} {value} to i{wanted}")

    def at_most(self, value: str, most: int | str) -> str:
        return self.do(f"call i64 @llvm.umin.i64(i64 {value}, i64 {most})")

    def word(self, pointer: str, index: int | str) -> str:
        return self.do(f"getelementptr inbounds i64, ptr {pointer}, i64 {index}")

    def slot(self, width: int) -> str:
        self._entry += [f"%{(name := self.fresh())} = alloca i{width}", f"store i{width} 0, ptr %{name}"]
        return f"%{name}"

    def allocate(self, cells: int) -> str:
        name = self.fresh()
        if cells <= _LARGEST_STACK_AREA and self._stack_cells < _STACK_CELLS:
            self._stack_cells += cells
            self._entry.append(f"%{name} = alloca [{max(1, cells)} x i64]")
        else:
            self._entry.append(f"%{name} = getelementptr inbounds i64, ptr %c, i64 {self.constants.scratch(cells)}")
        return f"%{name}"

    def storage(self, local: Var | Area) -> str:
        """A pointer to a variable's or an area's storage."""
        if local.address is not None:
            return self.word("%m", local.address)
        if local not in self._storage:
            self._storage[local] = self._new_storage(local)
        return self._storage[local]

    def _new_storage(self, local: Var | Area) -> str:
        if isinstance(local, Var):
            words = words_for(local.hi)
            return self.allocate(words) if words > WORDS_PER_CHUNK else self.slot(64 * words)
        if local.values is None:
            return self.allocate(local.size * local.words)
        return self.use(self.constants.numbers(local, local.values or [0], local.words))

    def cell(self, area: Area, index: str) -> str:
        """A pointer to a cell.

        Lowering has checked the index, and clamping it keeps a compiler bug from other memory.
        """
        index = self.at_most(index, max(0, area.size - 1))
        return self.do(f"getelementptr inbounds [{area.words} x i64], ptr {self.storage(area)}, i64 {index}")
