"""Python source that proves, as it runs, what lowering has claimed: every value is inside its `lo..hi`.

Those bounds drop checks and size the native engine's words, so a wrong one is a wrong game. It is slow, and for tests.
"""

from ..._program import code as ir
from ..._program.expr import Area, Expr, Var
from .expressions import CHOICE
from .source import Source


class OutOfBounds(AssertionError):
    pass


def _inside(value: int, lo: int, hi: int, what: str) -> int:
    if not lo <= value <= hi:
        raise OutOfBounds(f"{what} is {value}, outside {lo}..{hi}")
    return value


class CheckingSource(Source):
    _is_telling = False

    def _checked(self, text: str, lo: int, hi: int, what: str) -> str:
        return text if self._is_telling else f"{self.shared(_inside, _inside)}({text}, {lo}, {hi}, {what!r})"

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

    def stretch(self, area: Area, start: Expr, count: Expr) -> str:
        (cells, first), (_, end) = super().cells(area, start), super().cells(area, start + count)
        lo = area.address or 0
        first, end = (self._checked(text, lo, lo + area.size * area.words, "a stretch") for text in (first, end))
        return f"{cells}[{first}:{end}]"

    def told(self, statement: ir.Fail | ir.Note) -> str:
        """A message may well be about a value that is out of bounds."""
        self._is_telling = True
        text = super().told(statement)
        self._is_telling = False
        return text

    def walked_cells(self, loop: ir.Loop) -> None:
        """Each cell is to be loaded, and so checked."""
