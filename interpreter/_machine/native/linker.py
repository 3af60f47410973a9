"""Compiles LLVM's text to machine code, a small module at a time, since Python handles Ctrl-C only between modules.

Each module's object code is cached on disk, under its text and the toolchain, so a game is compiled only once.
"""

import ctypes
from collections.abc import Iterable, Iterator
from ctypes import c_int64, c_void_p, py_object
from functools import cache
from pathlib import Path
from string import Template
from typing import Any

import llvmlite
import llvmlite.binding as llvm

from ..._base.cache import Cache, cache_key
from .text import FUEL, OFFER_COUNT, OFFERS, Symbol

_PYTHON_CALLS = (
    "PyErr_CheckSignals",
    "PyErr_Occurred",
    "PyEval_SaveThread",
    "PyEval_RestoreThread",
    "PyGILState_Ensure",
    "PyGILState_Release",
    "PyList_New",
    "PyList_Append",
    "PyLong_FromLongLong",
    "PyDict_GetItem",
    "Py_DecRef",
    "PyLong_AsVoidPtr",
    "PyLong_AsLongLong",
)
_METH_FASTCALL = 0x80
_PASSES = ("always_inliner", "global_dead_code_eliminate", "sroa", "instruction_combine", "simplify_cfg")
_SPEED_LEVEL = 1
_CODE_LEVEL = 2
_MODULE_SIZE = 100_000
"""In characters: about a fifth of a second's work."""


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


@cache
def _toolchain() -> str:
    """All that machine code depends on, besides its text."""
    compiler = llvmlite.__version__, llvm.llvm_version_info, _PASSES, _SPEED_LEVEL, _CODE_LEVEL
    processor = llvm.get_process_triple(), llvm.get_host_cpu_name(), _features()
    return repr((compiler, processor))


def filled(name: str, **values: object) -> str:
    """One of the files of LLVM's text beside this one, with its `$WORDS` filled in."""
    template = Template((Path(__file__).parent / name).read_text(encoding="utf-8"))
    return template.substitute(values, MASK_COUNT=OFFER_COUNT, FUEL=FUEL, MASKS=OFFERS)


class _MethodDef(ctypes.Structure):
    _fields_ = (("name", ctypes.c_char_p), ("function", c_void_p), ("flags", ctypes.c_int), ("doc", ctypes.c_char_p))


class Linker:
    def __init__(self, last_mask: int) -> None:
        nth = "nth_by_deposit" if "+bmi2" in _features() else "nth_by_loop"
        self._prelude = filled("arithmetic.ll", NTH=nth) + filled("sets.ll", LAST_MASK=last_mask)
        self._machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(
            cpu=llvm.get_host_cpu_name(), features=_features(), opt=_CODE_LEVEL, jit=True
        )
        self._context = llvm.create_context()
        self._engine = llvm.create_mcjit_compiler(self._parsed(""), self._machine)
        self._compiled: set[str] = set()
        self._cache = Cache("machine-code")
        self._object_files: list[bytes] = []
        """Kept alive, since LLVM does not copy them."""

    def __del__(self) -> None:
        if engine := getattr(self, "_engine", None):
            engine.close()  # before the context that its modules live in

    def add(self, symbol: Symbol) -> None:
        """Compiles a symbol and all that it needs."""
        group: list[Symbol] = []
        size = 0
        for needed in self._in_order([symbol], set(self._compiled)):
            if group and size + len(needed.definition) > _MODULE_SIZE:
                self._compile(group)
                group = []
                size = 0
            group.append(needed)
            size += len(needed.definition)
        self._compile(group)

    def _in_order(self, symbols: Iterable[Symbol], seen: set[str]) -> Iterator[Symbol]:
        for symbol in symbols:
            if symbol.name not in seen:
                seen.add(symbol.name)
                yield from self._in_order(symbol.needs, seen)
                yield symbol

    def _parsed(self, text: str) -> Any:
        module = llvm.parse_assembly(text, self._context)
        module.triple = llvm.get_process_triple()
        module.data_layout = str(self._machine.target_data)
        return module

    def _compile(self, group: list[Symbol]) -> None:
        declared = {need.name: need.declaration for one in group for need in one.needs if need.name in self._compiled}
        text = "\n".join([self._prelude, *declared.values(), *(one.definition for one in group)])
        key = cache_key(_toolchain(), text)
        code = self._cache.get(key)
        if code is None:
            code = self._object_code(text)
            self._cache.put(key, code)
        self._engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        self._engine.finalize_object()
        self._object_files.append(code)
        self._compiled.update(symbol.name for symbol in group)

    def _object_code(self, text: str) -> bytes:
        module = self._parsed(text)
        passes = llvm.create_new_module_pass_manager()
        for name in _PASSES:
            getattr(passes, f"add_{name}_pass")()
        tuning = llvm.create_pipeline_tuning_options(speed_level=_SPEED_LEVEL)
        passes.run(module, llvm.create_pass_builder(self._machine, tuning))
        code: bytes = self._machine.emit_object(module)
        module.close()
        return code

    def address(self, name: str) -> int:
        return int(self._engine.get_function_address(name.removeprefix("@")))

    def function(self, name: str, *arguments: Any) -> Any:
        return ctypes.PYFUNCTYPE(c_int64, *arguments)(self.address(name))

    def built_in(self, name: str, context: int, kept: object) -> Any:
        """Wraps a native function as a Python built-in, whose `self` is a context's address. It keeps `kept` alive."""
        definition = _MethodDef(b"native", self.address(name), _METH_FASTCALL, None)
        create = ctypes.PYFUNCTYPE(py_object, c_void_p, py_object, py_object)(("PyCFunction_NewEx", ctypes.pythonapi))
        return create(ctypes.addressof(definition), context, (definition, self, kept))
