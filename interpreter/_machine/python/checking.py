"""Generates Python that asserts, as it runs, what lowering has claimed: that every value is within its `lo..hi`.

Those bounds remove checks and size the native engine's words, so a wrong one gives a wrong game. This is slow, and
only tests use it.
"""

from ..._program import code as ir
from ..._program.expr import Area, Expr, Var
from .expressions import CHOICE
from .source import PythonEmitter


class OutOfBounds(AssertionError):
    pass


def _inside(value: int, lo: int, hi: int, what: str) -> int:
    if not lo <= value <= hi:
        raise OutOfBounds(f"{what} is {value}, outside {lo}..{hi}")
    return value


class BoundsCheckingEmitter(PythonEmitter):
    _is_in_a_message = False

    def _checked(self, text: str, lo: int, hi: int, what: str) -> str:
        return text if self._is_in_a_message else f"{self.shared(_inside, _inside)}({text}, {lo}, {hi}, {what!r})"

    def expr(self, expr: Expr, needed: int = CHOICE) -> str:
        text = super().expr(expr, needed)
        if expr.op in ("const", "offered"):
            return text
        return self._checked(text, expr.lo, expr.hi, f"the result of `{expr.op}`")

    def assignment(self, var: Var, value: str) -> str:
        return super().assignment(var, self._checked(value, var.lo, var.hi, "what a variable is given"))

    def cells(self, area: Area, index: Expr) -> tuple[str, str]:
        cells, text = super().cells(area, index)
        first = area.address or 0
        return cells, self._checked(text, first, first + (area.size - 1) * area.words, "an index")

    def slice_of(self, area: Area, start: Expr, count: Expr) -> str:
        (cells, first) = super().cells(area, start)
        (_, end) = super().cells(area, start + count)
        lo = area.address or 0
        first, end = (self._checked(text, lo, lo + area.size * area.words, "a stretch") for text in (first, end))
        return f"{cells}[{first}:{end}]"

    def statement_and_values(self, statement: ir.Fail | ir.Trace) -> str:
        """A failure's values are not checked, since its message may be about one that is out of bounds."""
        self._is_in_a_message = True
        text = super().statement_and_values(statement)
        self._is_in_a_message = False
        return text

    def loop_over_slice(self, loop: ir.Loop) -> None:
        """Turns that optimisation off, so that each cell is loaded and checked."""
