"""Turns LLVM's text into machine code, a small module at a time: Python hears Ctrl-C only between two of them."""

import ctypes
from collections.abc import Iterable, Iterator
from ctypes import c_int64, c_void_p, py_object
from functools import cache
from pathlib import Path
from string import Template
from typing import Any

import llvmlite.binding as llvm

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


def filled(name: str, **values: object) -> str:
    """One of the files of LLVM's text beside this one, with its `$WORDS` filled in."""
    template = Template((Path(__file__).parent / name).read_text(encoding="utf-8"))
    return template.substitute(values, OFFER_COUNT=OFFER_COUNT, FUEL=FUEL, OFFERS=OFFERS)


class _MethodDef(ctypes.Structure):
    _fields_ = (("name", ctypes.c_char_p), ("function", c_void_p), ("flags", ctypes.c_int), ("doc", ctypes.c_char_p))


class Linker:
    def __init__(self, last_offer: int) -> None:
        nth = "nth_by_deposit" if "+bmi2" in _features() else "nth_by_loop"
        self._prelude = filled("arithmetic.ll", NTH=nth) + filled("sets.ll", LAST_OFFER=last_offer)
        self._machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(
            cpu=llvm.get_host_cpu_name(), features=_features(), opt=2, jit=True
        )
        self._context = llvm.create_context()
        self._engine = llvm.create_mcjit_compiler(self._parsed(""), self._machine)
        self._compiled: set[str] = set()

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
                group, size = [], 0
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
        module.triple, module.data_layout = llvm.get_process_triple(), str(self._machine.target_data)
        return module

    def _compile(self, group: list[Symbol]) -> None:
        declared = {need.name: need.declaration for one in group for need in one.needs if need.name in self._compiled}
        module = self._parsed("\n".join([self._prelude, *declared.values(), *(one.definition for one in group)]))
        passes = llvm.create_new_module_pass_manager()
        for name in _PASSES:
            getattr(passes, f"add_{name}_pass")()
        passes.run(module, llvm.create_pass_builder(self._machine, llvm.create_pipeline_tuning_options(speed_level=1)))
        self._engine.add_module(module)
        self._engine.finalize_object()
        self._engine.remove_module(module)  # the machine code stays
        module.close()
        self._compiled.update(symbol.name for symbol in group)

    def address(self, name: str) -> int:
        return int(self._engine.get_function_address(name.removeprefix("@")))

    def function(self, name: str, *arguments: Any) -> Any:
        return ctypes.PYFUNCTYPE(c_int64, *arguments)(self.address(name))

    def built_in(self, name: str, context: int, kept: object) -> Any:
        """The function's `self` is the address of a context. It keeps its definition, this code and `kept` alive."""
        definition = _MethodDef(b"native", self.address(name), _METH_FASTCALL, None)
        create = ctypes.PYFUNCTYPE(py_object, c_void_p, py_object, py_object)(("PyCFunction_NewEx", ctypes.pythonapi))
        return create(ctypes.addressof(definition), context, (definition, self, kept))
