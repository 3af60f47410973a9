"""IR expressions as Python text. Brackets stand only where they are needed, since Python parses them slowly."""

from typing import Any

from ..._program.expr import Area, Expr, Var

CHOICE, OR, AND, NOT, COMPARISON, EITHER, BOTH, SHIFT, SUM, PRODUCT, SIGNED, ATOM = range(12)
"""Python's precedence levels, the lowest first."""
_FORMS: dict[str, tuple[int, str, tuple[int, ...]]] = {
    "add": (SUM, "{0} + {1}", (SUM, PRODUCT)),
    "sub": (SUM, "{0} - {1}", (SUM, PRODUCT)),
    "mul": (PRODUCT, "{0} * {1}", (PRODUCT, SIGNED)),
    "div": (PRODUCT, "{0} // {1}", (PRODUCT, SIGNED)),
    "mod": (PRODUCT, "{0} % {1}", (PRODUCT, SIGNED)),
    "eq": (COMPARISON, "{0} == {1}", (EITHER, EITHER)),
    "ne": (COMPARISON, "{0} != {1}", (EITHER, EITHER)),
    "lt": (COMPARISON, "{0} < {1}", (EITHER, EITHER)),
    "le": (COMPARISON, "{0} <= {1}", (EITHER, EITHER)),
    "and": (AND, "{0} and {1}", (AND, AND)),
    "or": (OR, "{0} or {1}", (OR, OR)),
    "not": (NOT, "not {0}", (NOT,)),
    "both": (BOTH, "{0} & {1}", (BOTH, SHIFT)),
    "either": (EITHER, "{0} | {1}", (EITHER, BOTH)),
    "except": (BOTH, "{0} & ~{1}", (BOTH, SIGNED)),
    "bit": (SHIFT, "1 << {0}", (SUM,)),
    "has": (BOTH, "{0} >> {1} & 1", (SHIFT, SUM)),
    "size": (ATOM, "{0}.bit_count()", (ATOM,)),
    "highest": (SUM, "{0}.bit_length() - 1", (ATOM,)),
    "nth": (ATOM, "nth({0}, {1})", (CHOICE, CHOICE)),
    "offered": (ATOM, "o", ()),
    "argument": (ATOM, "argument", ()),
}
"""For each operation: its precedence, its text, and the precedence that each argument needs."""


class PythonExpressions:
    def __init__(self, globals_: dict[str, Any]) -> None:
        self.globals = globals_
        self._names: dict[object, str] = {}
        self._temporaries = 0
        self.variables: set[int] = set()
        """The addresses of the variables in the state that the code has mentioned."""

    def name(self, thing: object, letter: str) -> str:
        return self._names.get(thing) or self._names.setdefault(thing, f"{letter}{len(self._names)}")

    def shared(self, thing: object, value: object) -> str:
        """Puts a value into the generated code's globals, and returns its name there."""
        self.globals[name := self.name(thing, "g")] = value
        return name

    def temporary(self) -> str:
        self._temporaries += 1
        return f"t{self._temporaries}"

    def variable(self, var: Var) -> str:
        if var.address is None:
            return self.name(var, "v")
        self.variables.add(var.address)
        return f"m[{var.address}]"

    def cells(self, area: Area, index: Expr) -> tuple[str, str]:
        """The list that holds the area, and the index of one cell in it."""
        if area.address is not None:
            if index.is_const:
                return "m", str(index.lo * area.words + area.address)
            return "m", self.expr((index if area.words == 1 else index * area.words) + area.address)
        return self.name(area, "a") if area.values is None else self.shared(area, area.values), self.expr(index)

    def slice_of(self, area: Area, start: Expr, count: Expr) -> str:
        cells, first = self.cells(area, start)
        return f"{cells}[{first}:{self.cells(area, start + count)[1]}]"

    def expr(self, expr: Expr, needed: int = CHOICE) -> str:
        """The expression's text, in brackets if its precedence is lower than `needed`."""
        op = expr.op
        args = expr.args
        if op == "const":
            return f"({expr.lo})" if needed == ATOM else str(expr.lo)
        if isinstance(expr, Var):
            return self.variable(expr)
        if expr.area:
            return (
                self.slice_of(expr.area, *args) if op == "cells" else "{}[{}]".format(*self.cells(expr.area, args[0]))
            )
        if op in ("same", "public"):
            return self.expr(args[0], needed)
        precedence, text = self._operation(op, args)
        return text if precedence >= needed else f"({text})"

    def _operation(self, op: str, args: tuple[Expr, ...]) -> tuple[int, str]:
        if op == "choose":
            return CHOICE, f"{self.expr(args[1], OR)} if {self.test(args[0], OR)} else {self.expr(args[2])}"
        if op == "lowest":
            first, again = self._twice(args[0])
            return SUM, f"({first} & -{again}).bit_length() - 1"
        if op == "above":
            first, again = self._twice(args[1] + 1)
            return SHIFT, f"{self.expr(args[0], SHIFT)} >> {first} << {again}"
        if op == "shift":
            by = args[1].lo
            return BOTH, f"{self.expr(args[0], SHIFT)} {'<<' if by > 0 else '>>'} {abs(by)} & {args[2].lo}"
        if op in ("min", "max"):
            (one, one_again), (other, other_again) = map(self._twice, args)
            return CHOICE, f"{one_again} if {one} {'<' if op == 'min' else '>'} {other} else {other_again}"
        precedence, form, needs = _FORMS[op]
        parts = list(map(self.expr, args, needs))
        if op in ("bit", "has") and args[-1].lo < 0:
            parts[-1] = f"max({parts[-1]}, 0)"
        if op in ("div", "mod") and args[1].lo <= 0 <= args[1].hi:
            parts[1] = f"({parts[1]} or 1)"
        return precedence, form.format(*parts)

    def _twice(self, expr: Expr) -> tuple[str, str]:
        """The text for a value's first use, which may assign it to a temporary, and the text for later uses."""
        text = self.expr(expr)
        return (text, text) if text.isalnum() else (f"({(name := self.temporary())} := {text})", name)

    def test(self, expr: Expr, needed: int = CHOICE) -> str:
        """The text of an expression of which only the truth matters."""
        op = expr.op
        args = expr.args
        if op in ("and", "or"):
            precedence, form, needs = _FORMS[op]
            text = form.format(*map(self.test, args, needs))
        elif op == "ne" and _is(args[1], 0):
            return self.expr(args[0], needed)
        elif op == "eq" and _is(args[1], 0) or op == "lt" and args[0].lo == 0 and _is(args[1], 1):
            precedence = NOT
            text = f"not {self.expr(args[0], NOT)}"
        else:
            return self.expr(expr, needed)
        return text if precedence >= needed else f"({text})"


def _is(expr: Expr, number: int) -> bool:
    return expr.is_const and expr.lo == number
