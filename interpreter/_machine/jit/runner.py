"""Calls compiled kernels. A dataclass is passed as a row of words, with its virtual table before it."""

import ctypes
import struct
import threading
from array import array
from collections.abc import Callable
from dataclasses import is_dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from ..native.text import Symbol, address_of
from . import intrinsics
from .compiler import Module, field_types, parameter_hints, virtual_methods
from .native_simulator import NativeSimulator, call_game
from .simulator import Simulator

_COMPILING = threading.Lock()
_first_byte = ctypes.c_char.from_buffer


class _Entry(NamedTuple):
    address: int
    parameters: int
    linker: object
    """It keeps the code alive."""


@cache
def _compile(record: type, name: str) -> _Entry:
    """Kernels reach a game through addresses, so one compilation serves every game."""
    from ..native.linker import Linker  # `simulate` imports this file, and must work without llvmlite

    given = {value for value in vars(intrinsics).values() if callable(value)} | {call_game}
    module = Module({Simulator: NativeSimulator}, given)
    method = getattr(record, name)
    types = tuple(map(module.type_of, [record, *parameter_hints(method)]))
    symbol, _ = module.function(method, types, is_entry=True)
    prelude = (Path(__file__).parent / "intrinsics.ll").read_text(encoding="utf-8")
    linker = Linker(1)
    linker.add(Symbol(symbol, "", "\n".join([prelude, *module.definitions])))
    return _Entry(linker.address(symbol), len(types), linker)


def _entry(record: type, name: str) -> _Entry:
    with _COMPILING:
        return _compile(record, name)


@cache
def _function(record: type, name: str, nogil: bool) -> Any:
    entry = _entry(record, name)
    maker = ctypes.CFUNCTYPE if nogil else ctypes.PYFUNCTYPE
    return maker(ctypes.c_int64, *[ctypes.c_int64] * entry.parameters)(entry.address)


@cache
def _virtual_table(record: type) -> list[int]:
    names = [] if record is NativeSimulator else virtual_methods(record)
    return [_entry(record, name).address for name in reversed(names)]


class _Row(NamedTuple):
    owner: Any
    words: "array[int]"
    start: int
    """Where the fields begin."""


class CompiledKernels:
    """Runs the kernels of one dataclass as machine code, which reads and changes its fields as Python would."""

    def __init__(self, record: Any) -> None:
        self._record = record
        self._type: Any = type(record)
        self._rows: dict[int, _Row] = {}

    def run(self, method: Callable[..., object], *args: int, nogil: bool = False) -> int:
        """With `nogil` other threads run meanwhile, and it hears no Ctrl-C."""
        function = _function(self._type, method.__name__, nogil)
        result = int(function(self._marshal(), *args))
        for owner, words, start in self._rows.values():
            if isinstance(owner, list):
                continue
            for at, (name, declared) in enumerate(field_types(owner.__class__).items(), start):
                if declared is int:
                    setattr(owner, name, words[at])
                elif declared is float:
                    setattr(owner, name, struct.unpack("<f", struct.pack("<I", words[at]))[0])
        return result

    def bound(self, method: Callable[..., int]) -> Callable[..., int]:
        """Far quicker to call than `run`, since it reads the fields only now. An argument may be any flat array."""
        return partial(self._call, _function(self._type, method.__name__, False), self._marshal())

    def prepared(self, method: Callable[..., object]) -> Callable[..., int]:
        """As `bound`, for whole numbers only. Other threads run meanwhile."""
        return partial(_function(self._type, method.__name__, True), self._marshal())

    def _call(self, function: Callable[..., int], *args: Any) -> int:
        return function(*[arg if type(arg) is int else ctypes.addressof(_first_byte(arg)) for arg in args])

    def _marshal(self) -> int:
        """Writes the rows of the record and of all that it holds. A row stays where it was, for `bound`."""
        earlier, self._rows = self._rows, {}
        return self._word(self._record, earlier)

    def _word(self, value: Any, earlier: dict[int, _Row]) -> int:
        if isinstance(value, int):
            return value
        if not (isinstance(value, list) or is_dataclass(value)):
            return address_of(value)
        if id(value) not in self._rows:
            if isinstance(value, list):
                table, words = [], [self._word(entry, earlier) for entry in value]
            else:
                record: Any = type(value)
                table = _virtual_table(record)
                words = [
                    self._field(getattr(value, name), declared, earlier)
                    for name, declared in field_types(record).items()
                ]
            row = _Row(value, array("q", table + words), len(table))
            if (old := earlier.get(id(value))) and len(old.words) == len(row.words):
                old.words[:] = row.words
                row = old
            self._rows[id(value)] = row
        row = self._rows[id(value)]
        return address_of(row.words) + 8 * row.start

    def _field(self, value: Any, declared: object, earlier: dict[int, _Row]) -> int:
        if declared is float:
            return int(struct.unpack("<I", struct.pack("<f", value))[0])
        return self._word(value, earlier)
