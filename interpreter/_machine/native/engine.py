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
from ..._base.rng import MASK
from ..._program import code as ir
from ..._program.program import Program
from ..batch import MoveMasks, Tally, Totals, win_unit
from ..python.engine import PythonEngine
from ..status import FAILED
from .functions import NativeFunctions
from .linker import Linker, filled
from .text import OFFERS, ModuleConstants, Symbol, address_of

Memory: TypeAlias = "array[int]"
ILLEGAL = FAILED + 1
_MOST_GAMES_PER_CALL = 50_000
"""Keeps the totals within 64 bits."""
_SECONDS_PER_CALL = 0.02
_SECONDS_WORTH_NOGIL = 0.002
"""A shorter batch keeps the GIL: getting it back from a busy thread takes longer than a few games do."""


class _Query(NamedTuple):
    function: Any
    address: int
    code: ir.Code
    """Kept alive, so that no other object gets its `id`."""


def self_test() -> None:
    """Raises an exception if this llvmlite cannot make machine code."""
    Linker(1).add(Symbol("@nothing", "", ""))


def _constant_array(type_: str, rows: Sequence[str]) -> str:
    return f"[{', '.join(f'{type_} {row}' for row in rows)}]" if rows else "zeroinitializer"


def _segment_of(functions: NativeFunctions) -> tuple[str, Symbol]:
    """The body of `@segment_of`, and the symbol that it needs."""
    segments = functions.segments()
    if all(segment is segments[0] for segment in segments.values()):
        return f"ret ptr {segments[0].name}", segments[0]
    names = [segments.get(entry, segments[0]).name for entry in range(max(segments) + 1)]
    needs = list(segments.values())
    table = functions.constants.table("segments", "ptr", lambda: names, needs)
    lines = [
        f"%inside = call i64 @llvm.umin.i64(i64 %entry, i64 {len(names) - 1})",
        f"%cell = getelementptr ptr, ptr {table.name}, i64 %inside",
        "%segment = load ptr, ptr %cell",
        "ret ptr %segment",
    ]
    return "\n".join(lines), table


def _runtime(program: Program, functions: NativeFunctions) -> Symbol:
    tally = Tally(program)
    layout = program.layout
    slots = [_constant_array("i64", [str(cell) for cell in row]) for row in tally.slots]
    segment_of, segments = _segment_of(functions)
    text = filled(
        "runtime.ll",
        **{name: getattr(ir, name) for name in ("YIELD_POINT", "SEAT", "ANSWER", "MANUAL", "RANDOM")},
        FAILED=FAILED,
        ILLEGAL=ILLEGAL,
        SEGMENT_OF=segment_of,
        FIRST_LISTING_ENTRY=functions.first_yield_entry,
        FIRST_RESUMING_ENTRY=functions.first_yield_entry + 1,
        SIGNATURE_COUNT=max(1, len(slots)),
        SLOTS=_constant_array("[5 x i64]", slots),
        SLOT_COUNT=len(tally.names),
        YIELD_POINT_COUNT=len(program.yield_points),
        SECRET_YIELD_POINTS=_constant_array(
            "i8", [str(int(yield_point.secret)) for yield_point in program.yield_points]
        ),
        PLAYERS=program.players,
        UNIT=win_unit(program.players),
        WINS=layout.wins.address,
        SCORES=layout.scores.address,
        BYTES=8 * layout.size,
    )
    return Symbol("@runtime", "", text, [segments])


class NativeEngine:
    """`step` and `moves` take a memory's address, and runtime.ll describes them.

    Those two hold the GIL throughout, and share one context. For everything else each thread has its own.
    """

    def __init__(self, program: Program, python_engine: Callable[[], PythonEngine]) -> None:
        self.program = program
        self.python_engine = python_engine
        last_mask = max(program.rules.limits["legal_moves"], limits.LIST_LENGTH.ceiling or 0) + 1
        self._functions = NativeFunctions(program.blocks, ModuleConstants(first_scratch=OFFERS + 2 * (last_mask + 1)))
        self._linker = linker = Linker(last_mask)
        with limits.deep_stack():
            linker.add(_runtime(program, self._functions))
        self.first_memory = self.load(program.memory)
        self._thread_local = threading.local()
        shared = self.new_context()
        self.step, self.moves = (linker.built_in(name, address_of(shared), shared) for name in ("step", "moves"))
        self._begin = linker.function("begin", c_void_p, c_void_p)
        self._resume = linker.function("resume", c_void_p, c_void_p, c_int64)
        self._copy_masks = linker.function("copy_masks", c_void_p, c_void_p, c_void_p, c_int64)
        play = (c_void_p, c_void_p, c_uint64, c_void_p, c_void_p, c_void_p)
        self._play = linker.function("play", *play)
        batch = (c_void_p, c_void_p, c_void_p, c_uint64, c_int64, c_int64, c_void_p, c_void_p)
        self._playouts = linker.function("playouts", *batch)
        self._nogil_playouts = linker.function("nogil_playouts", *batch)
        self._compiling = threading.Lock()
        self._queries: dict[int, _Query] = {}
        self._policies: dict[tuple[int, ...], Memory] = {}

    def new_context(self) -> Memory:
        return array("q", [0]) * self._functions.constants.context_size

    def _context(self) -> int:
        """The address of this thread's context.

        It grows if a query that was compiled since needs more scratch space.
        """
        if len(getattr(self._thread_local, "context", ())) < self._functions.constants.context_size:
            self._thread_local.context = self.new_context()
        return address_of(self._thread_local.context)

    def begin(self, memory: Memory) -> int:
        """Runs to the first yield point. Returns 0, or FAILED."""
        return int(self._begin(address_of(memory), self._context()))

    def list_moves_again(self, memory: Memory) -> int:
        """Runs from the block that lists the current yield point's legal moves. Returns the number of masks."""
        return int(self._copy_masks(address_of(memory), self._context(), address_of(memory), 0))

    def resume(self, memory: Memory, answer: int) -> int:
        """Runs to the next yield point. Returns the seat to move, or FAILED."""
        return int(self._resume(address_of(memory), self._context(), answer))

    def load(self, values: Sequence[int]) -> Memory:
        return self.program.layout.packed(values)

    def dump(self, memory: Memory) -> list[int]:
        values = memory.tolist()
        for address, words in self.program.layout.wide:
            cell = int.from_bytes(memory[address : address + words], "little")
            values[address : address + words] = [cell] + [0] * (words - 1)
        return values

    def move_masks(self, memory: Memory, capacity: int = 64) -> MoveMasks:
        cells = array("Q", bytes(16 * capacity))
        if (count := self._copy_masks(address_of(memory), self._context(), address_of(cells), capacity)) > capacity:
            return self.move_masks(memory, count)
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
        """Runs a query. Returns its result, or FAILED."""
        return int(self._query(code).function(address_of(memory), self._context(), argument))

    def pointers(self, policies: Sequence[ir.Code | None]) -> int:
        """The address of an array with a strategy's function pointer, or null, for each seat."""
        key = tuple(map(id, policies))
        if key not in self._policies:
            self._policies.setdefault(key, array("q", [self._query(code).address if code else 0 for code in policies]))
        return address_of(self._policies[key])

    def play(self, memory: Memory, seed: int, policies: Sequence[ir.Code | None], tally: Tally | None = None) -> None:
        before = memory[:]
        pointers = self.pointers(policies)
        buffers = (address_of(tally.flags), address_of(tally.order)) if tally else (None, None)
        if self._play(address_of(memory), self._context(), seed & MASK, pointers, *buffers) == FAILED:
            self.python_engine().play(self.dump(before), seed, policies)
            engines_disagree()

    def playouts(self, start: Memory, seed: int, games: range, policies: Sequence[ir.Code | None]) -> Totals:
        players = self.program.players
        work = start[:]
        pointers = self.pointers(policies)
        overall = [0] * (2 * players)
        first = games.start
        size = 16
        taken = 0.0
        addresses = address_of(start), address_of(work), self._context()
        while first < games.stop:
            end = min(games.stop, first + size)
            totals = array("q", bytes(16 * players))
            began = time.perf_counter()
            run = self._nogil_playouts if taken > _SECONDS_WORTH_NOGIL else self._playouts
            failed = run(*addresses, seed & MASK, first, end, pointers, address_of(totals))
            if failed >= 0:
                self.python_engine().playouts(self.dump(start), seed, range(failed, failed + 1), policies)
                engines_disagree()
            overall = [old + new for old, new in zip(overall, totals, strict=True)]
            first = end
            if (taken := time.perf_counter() - began) < _SECONDS_PER_CALL / 2:
                size = min(2 * size, _MOST_GAMES_PER_CALL)
        return Totals(overall[:players], overall[players:])


def engines_disagree() -> NoReturn:
    raise AssertionError("a check failed on the native engine and passed on the Python engine")
