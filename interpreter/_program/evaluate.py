"""An interpreter for IR that reads no state. The compiler uses it to evaluate constants and to fill tables."""

from collections.abc import Iterable
from itertools import count

from .code import Assign, Break, Call, Clear, Code, Copy, Fail, If, Loop, Store
from .expr import SEMANTICS, Area, Expr, Var


class EvaluationFailed(Exception):
    def __init__(self, statement: Fail, values: list[object]) -> None:
        self.diagnostic = statement.explain(values)


class OutOfFuel(Exception):
    pass


def members(bits: int) -> list[int]:
    """The indices of the bits that are set, in rising order."""
    return [index for index, digit in enumerate(bin(bits)[:1:-1]) if digit == "1"]


class ConstantEvaluator:
    def __init__(self, fuel: int) -> None:
        self.fuel = fuel
        self.variables: dict[Expr, int] = {}
        self.areas: dict[Area, list[int]] = {}

    def cells(self, area: Area) -> list[int]:
        if area not in self.areas:
            self.areas[area] = list(area.values) if area.values is not None else [0] * area.size
        return self.areas[area]

    def value(self, expr: Expr) -> int:
        if expr.op == "const":
            return expr.lo
        if isinstance(expr, Var):
            return self.variables[expr]
        if expr.area:
            return (expr.area.values or self.cells(expr.area))[self.value(expr.args[0])]
        return int(SEMANTICS[expr.op](*[self.value(arg) for arg in expr.args]))

    def raw_value(self, expr: Expr) -> object:
        """An expression's value for a message. Unlike `value`, it takes `cells`, and variables that were never set."""
        if expr.op == "cells" and expr.area:
            start = self.value(expr.args[0])
            return self.cells(expr.area)[start : start + expr.args[1].lo]
        return self.variables.get(expr, 0) if isinstance(expr, Var) else self.value(expr)

    def run(self, code: Code) -> Loop | None:
        """Runs the code. Returns the loop that a `Break` exits, if one does."""
        self.fuel -= len(code) + 1
        if self.fuel < 0:
            raise OutOfFuel
        for statement in code:
            if isinstance(statement, Fail):
                raise EvaluationFailed(statement, [self.raw_value(expr) for expr in statement.exprs])
            values = [self.value(expr) for expr in statement.exprs]
            exited = None
            match statement:
                case Assign():
                    self.variables[statement.var] = values[0]
                case If():
                    exited = self.run(statement.blocks[0 if values[0] else 1])
                case Loop():
                    exited = self.loop(statement, values)
                case Break():
                    exited = statement.loop
                case Store():
                    self.cells(statement.area)[values[0]] = values[1]
                case Clear():
                    self.areas.pop(statement.area, None)
                case Copy():
                    start, source, length = values
                    copied = self.cells(statement.source)[source : source + length]
                    self.cells(statement.area)[start : start + length] = copied
                case Call():
                    self.call(statement, values)
            if exited:
                return exited
        return None

    def call(self, call: Call, values: list[int]) -> None:
        """Runs a function, whose only `Return` is its last statement."""
        *body, last = call.callee.cases[values[0]]
        self.variables.update(zip(call.callee.params, values[1:], strict=True))
        self.run(body)
        assert call.var
        self.variables[call.var] = self.value(last.exprs[0])

    def loop(self, loop: Loop, values: list[int]) -> Loop | None:
        iterations: Iterable[int]
        match loop.over:
            case "once":
                iterations = range(1)
            case "ever":
                iterations = count()
            case "range":
                iterations = range(values[0], values[1] + 1)
            case "bits":
                iterations = members(values[0])
        for value in iterations:
            if loop.var:
                self.variables[loop.var] = value
            if exited := self.run(loop.blocks[0]):
                return None if exited is loop else exited
        return None
