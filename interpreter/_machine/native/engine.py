"""The native engine: machine code through llvmlite. Its memory is an array of 64-bit words.

A failed check only says that it failed. The same step is then run on the Python engine, which says why.
"""

import threading
import time
from array import array
from collections.abc import Callable, Sequence
from ctypes import c_int64, c_uint64, c_void_p
from typing import Any, NamedTuple, NoReturn, TypeAlias

from ..._base import limits
from ..._base.chance import MASK
from ..._program import code as ir
from ..._program.program import Program
from ..batch import Offers, Tally, Totals, win_unit
from ..kernel import FAILED
from ..python.engine import PythonEngine
from .functions import Functions
from .linker import Linker, filled
from .text import OFFERS, Constants, Symbol

Memory: TypeAlias = "array[int]"
ILLEGAL = FAILED + 1
_MOST_GAMES_A_CALL = 50_000
"""Keeps the totals within 64 bits."""
_SECONDS_A_CALL = 0.02
_SECONDS_WORTH_UNLOCKING = 0.002
"""Getting Python's lock back from a busy thread takes longer than a few games do."""


class _Query(NamedTuple):
    function: Any
    address: int
    code: ir.Code
    """Kept, so that its `id` stays its own."""


def try_out() -> None:
    """Raises whatever keeps this llvmlite from making machine code."""
    Linker(1).add(Symbol("@nothing", "", ""))


def address_of(cells: Memory) -> int:
    return cells.buffer_info()[0]


def _constant_array(type_: str, rows: Sequence[str]) -> str:
    return f"[{', '.join(f'{type_} {row}' for row in rows)}]" if rows else "zeroinitializer"


def _part_of(functions: Functions) -> tuple[str, Symbol]:
    """The body of `@part_of`, and what it needs."""
    parts = functions.parts()
    if all(part is parts[0] for part in parts.values()):
        return f"ret ptr {parts[0].name}", parts[0]
    names, needs = [parts.get(entry, parts[0]).name for entry in range(max(parts) + 1)], list(parts.values())
    table = functions.constants.table("parts", "ptr", lambda: names, needs)
    lines = [
        f"%inside = call i64 @llvm.umin.i64(i64 %entry, i64 {len(names) - 1})",
        f"%cell = getelementptr ptr, ptr {table.name}, i64 %inside",
        "%part = load ptr, ptr %cell",
        "ret ptr %part",
    ]
    return "\n".join(lines), table


def _runtime(program: Program, functions: Functions) -> Symbol:
    tally, layout = Tally(program), program.layout
    slots = [_constant_array("i64", [str(cell) for cell in row]) for row in tally.slots]
    part_of, parts = _part_of(functions)
    text = filled(
        "runtime.ll",
        **{name: getattr(ir, name) for name in ("STOP", "SEAT", "ANSWER", "MANUAL", "RANDOM")},
        FAILED=FAILED,
        ILLEGAL=ILLEGAL,
        PART_OF=part_of,
        OFFERING=functions.first_stop,
        RESUMING=functions.first_stop + 1,
        SIGNATURE_COUNT=max(1, len(slots)),
        SLOTS=_constant_array("[5 x i64]", slots),
        SLOT_COUNT=len(tally.names),
        STOP_COUNT=len(program.stops),
        SECRET_STOPS=_constant_array("i8", [str(int(stop.secret)) for stop in program.stops]),
        PLAYERS=program.players,
        UNIT=win_unit(program.players),
        WINS=layout.wins.address,
        SCORES=layout.scores.address,
        BYTES=8 * layout.size,
    )
    return Symbol("@runtime", "", text, [parts])


class NativeEngine:
    """`step` and `moves` take a memory's address, and are described in runtime.ll.

    Those two hold Python's lock throughout, and share one context. For all else each thread has its own.
    """

    def __init__(self, program: Program, explainer: Callable[[], PythonEngine]) -> None:
        self.program = program
        self.explainer = explainer
        last_offer = max(program.rules.limits["legal_moves"], limits.LIST_LENGTH.ceiling or 0) + 1
        self._functions = Functions(program.blocks, Constants(first_scratch=OFFERS + 2 * (last_offer + 1)))
        self._linker = linker = Linker(last_offer)
        with limits.deep_stack():
            linker.add(_runtime(program, self._functions))
        self.first_memory = self.load(program.memory)
        self._own = threading.local()
        shared = self.new_context()
        self.step, self.moves = (linker.built_in(name, address_of(shared), shared) for name in ("step", "moves"))
        self._begin = linker.function("begin", c_void_p, c_void_p)
        self._resume = linker.function("resume", c_void_p, c_void_p, c_int64)
        self._copy_offers = linker.function("copy_offers", c_void_p, c_void_p, c_void_p, c_int64)
        self._play = linker.function("play", c_void_p, c_void_p, c_uint64, c_void_p, c_void_p, c_void_p)
        batch = (c_void_p, c_void_p, c_void_p, c_uint64, c_int64, c_int64, c_void_p, c_void_p)
        self._playouts = linker.function("playouts", *batch)
        self._unlocked_playouts = linker.function("unlocked_playouts", *batch)
        self._compiling = threading.Lock()
        self._queries: dict[int, _Query] = {}
        self._policies: dict[tuple[int, ...], Memory] = {}

    def new_context(self) -> Memory:
        return array("q", [0]) * self._functions.constants.context_size

    def _context(self) -> int:
        """The address of this thread's. A query that was compiled since the last call may need a larger one."""
        if len(getattr(self._own, "context", ())) < self._functions.constants.context_size:
            self._own.context = self.new_context()
        return address_of(self._own.context)

    def begin(self, memory: Memory) -> int:
        """Gives 0, or FAILED."""
        return int(self._begin(address_of(memory), self._context()))

    def offer_again(self, memory: Memory) -> int:
        """Runs from where the present stop makes its offers, and gives how many there are."""
        return int(self._copy_offers(address_of(memory), self._context(), address_of(memory), 0))

    def resume(self, memory: Memory, answer: int) -> int:
        """Gives the seat to move, or FAILED."""
        return int(self._resume(address_of(memory), self._context(), answer))

    def load(self, values: Sequence[int]) -> Memory:
        return self.program.layout.packed(values)

    def dump(self, memory: Memory) -> list[int]:
        values = memory.tolist()
        for address, words in self.program.layout.wide:
            cell = int.from_bytes(memory[address : address + words], "little")
            values[address : address + words] = [cell] + [0] * (words - 1)
        return values

    def offers(self, memory: Memory, room: int = 64) -> Offers:
        cells = array("Q", bytes(16 * room))
        if (count := self._copy_offers(address_of(memory), self._context(), address_of(cells), room)) > room:
            return self.offers(memory, count)
        firsts = array("q", cells.tobytes())[: 2 * count : 2]
        return list(zip(firsts, cells[1::2], strict=False))

    def _query(self, code: ir.Code) -> _Query:
        if id(code) not in self._queries:
            with self._compiling, limits.deep_stack():
                self._linker.add(symbol := self._functions.query(code))
                function = self._linker.function(symbol.name, c_void_p, c_void_p, c_int64)
                self._queries[id(code)] = _Query(function, self._linker.address(symbol.name), code)
        return self._queries[id(code)]

    def entry(self, name: str) -> int:
        """The address of a function of runtime.ll."""
        return self._linker.address(name)

    def query_address(self, code: ir.Code) -> int:
        return self._query(code).address

    def ask(self, code: ir.Code, memory: Memory, argument: int) -> int:
        """Gives the query's answer, or FAILED."""
        return int(self._query(code).function(address_of(memory), self._context(), argument))

    def pointers(self, policies: Sequence[ir.Code | None]) -> int:
        """The address of a function pointer, or null, for each seat."""
        key = tuple(map(id, policies))
        if key not in self._policies:
            self._policies.setdefault(key, array("q", [self._query(code).address if code else 0 for code in policies]))
        return address_of(self._policies[key])

    def play(self, memory: Memory, seed: int, policies: Sequence[ir.Code | None], tally: Tally | None = None) -> None:
        before, pointers = memory[:], self.pointers(policies)
        buffers = (address_of(tally.flags), address_of(tally.order)) if tally else (None, None)
        if self._play(address_of(memory), self._context(), seed & MASK, pointers, *buffers) == FAILED:
            self.explainer().play(self.dump(before), seed, policies)
            disagree()

    def playouts(self, start: Memory, seed: int, games: range, policies: Sequence[ir.Code | None]) -> Totals:
        players, work, pointers = self.program.players, start[:], self.pointers(policies)
        sums, first, size, taken = [0] * (2 * players), games.start, 16, 0.0
        addresses = address_of(start), address_of(work), self._context()
        while first < games.stop:
            end, totals, began = min(games.stop, first + size), array("q", bytes(16 * players)), time.perf_counter()
            run = self._unlocked_playouts if taken > _SECONDS_WORTH_UNLOCKING else self._playouts
            failed = run(*addresses, seed & MASK, first, end, pointers, address_of(totals))
            if failed >= 0:
                self.explainer().playouts(self.dump(start), seed, range(failed, failed + 1), policies)
                disagree()
            sums, first = [old + new for old, new in zip(sums, totals, strict=True)], end
            if (taken := time.perf_counter() - began) < _SECONDS_A_CALL / 2:
                size = min(2 * size, _MOST_GAMES_A_CALL)
        return Totals(sums[:players], sums[players:])


def disagree() -> NoReturn:
    raise AssertionError("a check failed on the native engine and passed on the Python engine")
