"""A number that a seat does not know, and Python code that can run on such numbers."""

from typing import Any, NoReturn

from ...._machine.python.source import PythonEmitter
from ...._program import code as ir


class Uncertain(Exception):
    """What happens next depends on an unknown number."""


class UnknownCaller(Uncertain):
    """A procedure has run to its end, and the place that it returns to is unknown."""


class Unknown:
    """`offset` is what has been added to it since it was the `origin`. It is known to differ from `is_not`.

    If it stands for a hidden set, `size` is the number of members, which every seat knows.
    """

    __slots__ = ("is_not", "offset", "origin", "size")

    def __init__(self, is_not: int | None = None, size: int | None = None) -> None:
        self.is_not = is_not
        self.size = size
        self.origin = self
        self.offset = 0

    def __add__(self, other: object) -> "Unknown":
        result = Unknown()
        if isinstance(other, int):
            result.origin = self.origin
            result.offset = self.offset + other
        return result

    __radd__ = __add__

    def __sub__(self, other: object) -> "Unknown":
        return self + -other if isinstance(other, int) else Unknown()

    def __eq__(self, other: object) -> Any:
        return False if isinstance(other, int) and other == self.is_not else Unknown()

    def __ne__(self, other: object) -> Any:
        return True if isinstance(other, int) and other == self.is_not else Unknown()

    def __bool__(self) -> bool:
        if self.is_not != 0:
            raise Uncertain
        return True

    def bit_count(self) -> "int | Unknown":
        return Unknown() if self.size is None else self.size

    def _masked(self, other: object) -> "int | Unknown":
        return 0 if isinstance(other, int) and not other else Unknown()

    def _unknown(self, *_: object) -> "Unknown":
        return Unknown()

    def _refuse(self) -> NoReturn:
        raise Uncertain

    __mul__ = __rmul__ = __and__ = __rand__ = _masked
    __rsub__ = __floordiv__ = __rfloordiv__ = __mod__ = __rmod__ = __neg__ = __invert__ = _unknown
    __or__ = __ror__ = __xor__ = __rxor__ = __lshift__ = __rlshift__ = __rshift__ = __rrshift__ = _unknown
    __lt__ = __le__ = __gt__ = __ge__ = bit_length = _unknown
    __index__ = __int__ = __hash__ = _refuse


class Inert(Unknown):
    """A hidden set of cards, on the assumption that none of them acts: each test for a member fails."""

    __slots__ = ()

    def _masked(self, other: object) -> "int | Unknown":
        return Unknown() if not isinstance(other, int) else 0 if other >= 0 else self

    def _joined(self, other: object) -> "int | Unknown":
        return other if isinstance(other, int) else Unknown()

    def _shifted(self, other: object) -> "int | Unknown":
        return 0 if isinstance(other, int) else Unknown()

    __and__: Any = _masked
    __rand__: Any = _masked
    __or__: Any = _joined
    __ror__: Any = _joined
    __rshift__: Any = _shifted


def difference(before: Any, after: Any) -> int | None:
    """By how much a cell has grown, if that is known."""
    if isinstance(before, Unknown) and isinstance(after, Unknown):
        return after.offset - before.offset if after.origin is before.origin else None
    return None if isinstance(before, Unknown) or isinstance(after, Unknown) else int(after - before)


def _return_address(block: int | Unknown) -> int:
    if isinstance(block, Unknown):
        raise UnknownCaller
    return block


class MaskedEmitter(PythonEmitter):
    """A run-time check on an unknown number passes, since the rules are taken not to fail."""

    def simple(self, statement: ir.Statement) -> str:
        if isinstance(statement, ir.GoBack):
            return f"return blocks[{self.shared(_return_address, _return_address)}({self.expr(statement.exprs[0])})]"
        return super().simple(statement)

    def branch(self, statement: ir.If, depth: int) -> None:
        then, otherwise = statement.blocks
        test = statement.exprs[0]
        if otherwise or test.is_const or not (then and isinstance(then[0], ir.Fail)):
            super().branch(statement, depth)
            return
        self.write(depth, f"try: fails = bool({self.test(test)})")
        self.write(depth, f"except {self.shared(Uncertain, Uncertain)}: fails = False")
        self.write(depth, "if fails:")
        self.block(then, depth + 1)
