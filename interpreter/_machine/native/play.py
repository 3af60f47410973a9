"""`Play` on the native engine, and the calling of compiled kernels."""

import ctypes
import struct
import threading
from array import array
from collections.abc import Callable, Sequence
from dataclasses import dataclass, is_dataclass
from functools import cache, partial
from typing import Any, get_type_hints

from ..._program.code import MANUAL, RANDOM, SEAT
from .. import kernel
from ..kernel import FAILED, Cells, cells, copy_cells, lowest_bit
from ..play import CONTEXT, Play, Questions
from .engine import Memory, NativeEngine, address_of
from .kernels import Module, field_types
from .linker import Linker, filled
from .text import OFFER_COUNT, OFFERS, Symbol

_COMPILING = threading.Lock()
_GAME_FUNCTION = ctypes.PYFUNCTYPE(ctypes.c_int64, *[ctypes.c_int64] * 6)
_first_byte = ctypes.c_char.from_buffer
_BEGIN, _OFFER, _RESUME, _PLAY, _FIRST_QUESTION = range(5)


def call_game(address: int, memory: Any, context: Any, one: int, other: int) -> int:
    """A function that takes fewer arguments does not mind the rest."""
    return int(_GAME_FUNCTION(address)(address_of(memory), address_of(context), one, other, 0, 0))


@dataclass
class NativePlay(Play):
    memory: Cells
    sight: Cells
    context: Cells
    worlds: Cells
    functions: Cells
    policies: int
    size: int

    @classmethod
    def of(cls, engine: NativeEngine, questions: Questions, room: int) -> "NativePlay":
        functions = [*map(engine.entry, ("begin", "reoffer", "resume", "play"))]
        functions += [engine.query_address(code) if code else 0 for code in questions]
        size, policies = engine.program.layout.size, engine.pointers([questions.worth] * engine.program.players)
        return cls(
            cells(size), cells(size + room), engine.new_context(), cells(0), array("q", functions), policies, size
        )

    def take(self, worlds: Sequence[Sequence[int]]) -> None:
        self.worlds = array("q")
        for world in worlds:
            self.worlds.extend(world)

    def start(self, world: int, seed: int) -> None:
        copy_cells(self.memory, 0, self.worlds, world * self.size, self.size)
        self.memory[RANDOM], self.memory[MANUAL] = seed, 0

    def _stop(self, function: int, argument: int) -> int:
        status = call_game(self.functions[function], self.memory, self.context, argument, self.policies)
        return FAILED if status == FAILED else self.memory[SEAT]

    def begin(self) -> int:
        return self._stop(_BEGIN, 0)

    def offer(self) -> int:
        return self._stop(_OFFER, 0)

    def list_moves(self, moves: Cells) -> int:
        count = 0
        for at in range(OFFERS, OFFERS + 2 * self.context[OFFER_COUNT], 2):
            bits = self.context[at + 1]
            while bits:
                moves[count] = self.context[at] + lowest_bit(bits)
                bits &= bits - 1
                count += 1
        return count

    def make(self, move: int) -> int:
        return self._stop(_RESUME, move)

    def play_out(self, seed: int) -> int:
        return self._stop(_PLAY, seed)

    def ask(self, question: int, argument: int) -> int:
        memory = self.sight if question >= CONTEXT else self.memory
        return call_game(self.functions[_FIRST_QUESTION + question], memory, self.context, argument, 0)

    def look(self) -> None:
        copy_cells(self.sight, 0, self.memory, 0, self.size)


@cache
def _compiled(record: Any, name: str, lets_go: bool) -> tuple[Any, Linker]:
    """Kernels reach a game through addresses, so one compilation serves every game."""
    given = {value for value in vars(kernel).values() if callable(value)} | {call_game}
    module, linker = Module({Play: NativePlay}, given), Linker(1)
    hints = get_type_hints(method := getattr(record, name), include_extras=True)
    types = tuple(map(module.type_of, [record, *(hint for param, hint in hints.items() if param != "return")]))
    symbol, _ = module.function(method, types, is_entry=True)
    linker.add(Symbol(symbol, "", "\n".join([filled("kernels.ll"), *module.definitions])))
    maker = ctypes.CFUNCTYPE if lets_go else ctypes.PYFUNCTYPE
    return maker(ctypes.c_int64, *[ctypes.c_int64] * len(types))(linker.address(symbol)), linker


class Compiled:
    """Runs the kernels of one dataclass as machine code, which reads and changes its fields as Python would."""

    def __init__(self, record: Any) -> None:
        self._record = record
        self._rows: dict[int, tuple[Any, Memory]] = {}

    def run(self, method: Callable[..., object], *args: int, lets_go: bool = False) -> int:
        """If it `lets_go` of Python's lock, other threads run meanwhile, and it hears no Ctrl-C."""
        with _COMPILING:
            function, _ = _compiled(self._record.__class__, method.__name__, lets_go)
        result = int(function(self._written(self._record), *args))
        for record, row in self._rows.values():
            for word, (name, declared) in zip(row, field_types(record.__class__).items(), strict=True):
                if declared in (int, float):
                    setattr(record, name, word if declared is int else struct.unpack("<f", struct.pack("<I", word))[0])
        return result

    def bound(self, method: Callable[..., int]) -> Callable[..., int]:
        """Far quicker to call than `run`, since it reads the fields only now. An argument may be any flat array."""
        with _COMPILING:
            function, _ = _compiled(self._record.__class__, method.__name__, False)
        return partial(self._call, function, self._written(self._record))

    def _call(self, function: Callable[..., int], *args: Any) -> int:
        return function(*[arg if type(arg) is int else ctypes.addressof(_first_byte(arg)) for arg in args])

    def _written(self, record: Any) -> int:
        """The address of its row."""
        types = field_types(record.__class__)
        if id(record) not in self._rows:
            self._rows[id(record)] = record, cells(len(types))
        row = self._rows[id(record)][1]
        for at, (name, declared) in enumerate(types.items()):
            value = getattr(record, name)
            if declared is float:
                row[at] = struct.unpack("<I", struct.pack("<f", value))[0]
            else:
                row[at] = (
                    value
                    if isinstance(value, int)
                    else self._written(value)
                    if is_dataclass(value)
                    else address_of(value)
                )
        return address_of(row)
