"""The native engine: machine code through llvmlite. Its memory is an array of 64-bit words.

A failed check only says that it failed. The same step is then run on the Python engine, which says why.
"""

import ctypes
import time
from array import array
from collections.abc import Callable, Sequence
from ctypes import c_int64, c_uint64, c_void_p, py_object
from functools import cache
from pathlib import Path
from string import Template
from typing import Any, NoReturn, TypeAlias

import llvmlite.binding as llvm

from .._base import limits
from .._base.chance import MASK
from .._ir import code as ir
from .._lower.program import Program
from .batch import Offers, Tally, Totals, win_unit
from .llvm_source import FAILED, Function
from .python import PythonEngine

Memory: TypeAlias = "array[int]"
ILLEGAL = FAILED + 1
_PYTHON_CALLS = (
    "PyErr_CheckSignals",
    "PyList_New",
    "PyList_Append",
    "PyLong_FromLongLong",
    "PyDict_GetItem",
    "Py_DecRef",
    "PyLong_AsVoidPtr",
    "PyLong_AsLongLong",
    "PyErr_Occurred",
)
_METH_FASTCALL = 0x80
_MOST_GAMES_A_CALL = 50_000
"""Keeps the totals within 64 bits."""
_SECONDS_A_CALL = 0.02
"""Other threads wait this long."""


@cache
def _features() -> str:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    for name in _PYTHON_CALLS:
        llvm.add_symbol(name, ctypes.cast(getattr(ctypes.pythonapi, name), c_void_p).value)
    try:
        return str(llvm.get_host_cpu_features().flatten())
    except RuntimeError:
        return ""


def _runtime(name: str, **values: object) -> str:
    return Template((Path(__file__).parent / name).read_text(encoding="utf-8")).substitute(values)


class _MethodDef(ctypes.Structure):
    _fields_ = (("name", ctypes.c_char_p), ("function", c_void_p), ("flags", ctypes.c_int), ("doc", ctypes.c_char_p))


class _Module:
    def __init__(self, text: str) -> None:
        nth = "nth_by_deposit" if "+bmi2" in _features() else "nth_by_loop"
        machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(
            cpu=llvm.get_host_cpu_name(), features=_features(), opt=2, jit=True
        )
        self._context = llvm.create_context()
        module = llvm.parse_assembly(_runtime("arithmetic.ll", NTH=nth) + text, self._context)
        module.triple, module.data_layout = llvm.get_process_triple(), str(machine.target_data)
        builder = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=1))
        passes = llvm.create_new_module_pass_manager()
        for name in ("always_inliner", "global_dead_code_eliminate", "sroa", "instruction_combine", "simplify_cfg"):
            getattr(passes, f"add_{name}_pass")()
        passes.run(module, builder)
        self._engine = llvm.create_mcjit_compiler(module, machine)
        self._engine.finalize_object()

    def __del__(self) -> None:
        if engine := getattr(self, "_engine", None):
            engine.close()  # before the context that its module lives in

    def address(self, name: str) -> int:
        return int(self._engine.get_global_value_address(name))

    def function(self, name: str, *arguments: Any) -> Any:
        return ctypes.PYFUNCTYPE(c_int64, *arguments)(self._engine.get_function_address(name))

    def built_in(self, name: str) -> Any:
        """The function keeps its definition and this module alive, as its `self`."""
        definition = _MethodDef(b"native", self.address(name), _METH_FASTCALL, None)
        create = ctypes.PYFUNCTYPE(py_object, c_void_p, py_object, c_void_p)(("PyCFunction_NewEx", ctypes.pythonapi))
        return create(ctypes.addressof(definition), (definition, self), None)


def try_out() -> None:
    """Raises whatever keeps this llvmlite from making machine code."""
    _Module("")


def _constant_array(type_: str, rows: Sequence[str]) -> str:
    return f"[{', '.join(f'{type_} {row}' for row in rows)}]" if rows else "zeroinitializer"


def program_text(program: Program) -> str:
    tally, layout = Tally(program), program.layout
    offers = max(layout.rules.limits["legal_moves"], limits.LIST_LENGTH.ceiling or 0) + 1
    slots = [_constant_array("i64", [str(cell) for cell in row]) for row in tally.slots]
    with limits.deep_stack():
        rules = Function().program(program.blocks)
    return rules + _runtime(
        "runtime.ll",
        **{name: getattr(ir, name) for name in ("STOP", "SEAT", "ANSWER", "MANUAL", "RANDOM")},
        FAILED=FAILED,
        ILLEGAL=ILLEGAL,
        OFFERS=offers + 1,
        LAST_OFFER=offers,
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


class NativeEngine:
    """`step`, `moves`, `advance` and `resume` take a memory's address, and are described in runtime.ll."""

    def __init__(self, program: Program, explainer: Callable[[], PythonEngine]) -> None:
        self.program = program
        self._explainer = explainer
        self._module = module = _Module(program_text(program))
        self.step, self.moves = module.built_in("step"), module.built_in("moves")
        self.advance, self.resume = (module.function(name, c_void_p, c_int64) for name in ("advance", "resume"))
        self._copy_offers = module.function("copy_offers", c_void_p, c_void_p, c_int64)
        self._play = module.function("play", c_void_p, c_uint64, c_void_p, c_void_p, c_void_p)
        self._playouts = module.function("playouts", c_void_p, c_void_p, c_uint64, c_int64, c_int64, c_void_p, c_void_p)
        self._queries: dict[int, tuple[Any, ir.Code, _Module]] = {}
        self._policies: dict[tuple[int, ...], Memory] = {}

    def load(self, values: list[int]) -> Memory:
        values = values[:]
        for address, words in self.program.layout.wide:
            cell = values[address].to_bytes(8 * words, "little")
            values[address : address + words] = array("q", cell)
        return array("q", values)

    def dump(self, memory: Memory) -> list[int]:
        values = memory.tolist()
        for address, words in self.program.layout.wide:
            cell = int.from_bytes(memory[address : address + words], "little")
            values[address : address + words] = [cell] + [0] * (words - 1)
        return values

    def offers(self, memory: Memory, room: int = 16) -> Offers:
        cells = array("Q", bytes(16 * room))
        if (count := self._copy_offers(memory.buffer_info()[0], cells.buffer_info()[0], room)) > room:
            return self.offers(memory, count)
        del cells[2 * count :]
        return [(first - (first >> 63 << 64), bits) for first, bits in zip(cells[::2], cells[1::2], strict=True)]

    def query(self, code: ir.Code) -> Any:
        if id(code) not in self._queries:
            with limits.deep_stack():
                module = _Module(Function().query(code))
            self._queries[id(code)] = (module.function("query", c_void_p, c_int64), code, module)
        return self._queries[id(code)][0]

    def policies(self, policies: Sequence[ir.Code | None]) -> int:
        """The address of a function pointer, or null, for each seat."""
        key = tuple(map(id, policies))
        if key not in self._policies:
            addresses = [ctypes.cast(self.query(code), c_void_p).value if code else 0 for code in policies]
            self._policies[key] = array("q", [address or 0 for address in addresses])
        return self._policies[key].buffer_info()[0]

    def play(self, memory: Memory, seed: int, policies: Sequence[ir.Code | None], tally: Tally | None = None) -> None:
        before = memory[:]
        buffers = (tally.flags.buffer_info()[0], tally.order.buffer_info()[0]) if tally else (None, None)
        if self._play(memory.buffer_info()[0], seed & MASK, self.policies(policies), *buffers) == FAILED:
            self._explainer().play(self.dump(before), seed, policies)
            disagree()

    def playouts(self, start: Memory, seed: int, games: range, policies: Sequence[ir.Code | None]) -> Totals:
        players, work, pointers = self.program.players, start[:], self.policies(policies)
        sums, first, size = [0] * (2 * players), games.start, 16
        while first < games.stop:
            end, totals, began = min(games.stop, first + size), array("q", bytes(16 * players)), time.perf_counter()
            addresses = start.buffer_info()[0], work.buffer_info()[0]
            failed = self._playouts(*addresses, seed & MASK, first, end, pointers, totals.buffer_info()[0])
            if failed >= 0:
                self._explainer().playouts(self.dump(start), seed, range(failed, failed + 1), policies)
                disagree()
            sums, first = [old + new for old, new in zip(sums, totals, strict=True)], end
            if time.perf_counter() - began < _SECONDS_A_CALL / 2:
                size = min(2 * size, _MOST_GAMES_A_CALL)
        return Totals(sums[:players], sums[players:])


def disagree() -> NoReturn:
    raise AssertionError("a check failed on the native engine and passed on the Python engine")
