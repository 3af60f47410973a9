"""Compiles kernels: see `kernel.py`. A name has the type of its first value, and a dataclass is a row of words."""

import ast
import inspect
import struct
import textwrap
from collections.abc import Callable, Mapping
from dataclasses import fields
from functools import cache, partial
from typing import Any, NamedTuple, get_type_hints

from .. import kernel
from .text import Constants, Text


class _Type(NamedTuple):
    """`of` is what an array holds, and `record` the class of a dataclass."""

    name: str
    llvm: str
    of: "_Type | None" = None
    record: type | None = None


INT, FLOAT = _Type("int", "i64"), _Type("float", "float")
_LANES, _FLOAT_LANES = _Type("lanes", "<16 x i32>"), _Type("floatlanes", "<16 x float>")
_BYTE = _Type("byte", "i8")
_DECLARED: dict[object, _Type] = {
    int: INT,
    bool: INT,
    float: FLOAT,
    kernel.Cells: _Type("cells", "ptr", INT),
    kernel.Floats: _Type("floats", "ptr", FLOAT),
    kernel.Flags: _Type("flags", "ptr", _BYTE),
    kernel.Rows: _Type("rows", "ptr", _LANES),
    kernel.FloatRows: _Type("floatrows", "ptr", _FLOAT_LANES),
}
_WIDENING = (INT, FLOAT, _LANES, _FLOAT_LANES)
_GIVEN = {"where_positive": _FLOAT_LANES, "root": _FLOAT_LANES, "float_positive_dot": FLOAT}
"""By the functions of kernels.ll that give no whole number."""
_OPERATIONS = {
    ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "div", ast.BitAnd: "and", ast.BitOr: "or",
    ast.BitXor: "xor", ast.LShift: "shl", ast.RShift: "ashr", ast.FloorDiv: "floor_div", ast.Mod: "floor_mod",
}  # fmt: skip
_LONGEST_INLINED = 120
_RELATIONS = {ast.Eq: "eq", ast.NotEq: "ne", ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge"}


class _Value(NamedTuple):
    text: str
    type: _Type


@cache
def field_types(record: Any) -> dict[str, Any]:
    hints = get_type_hints(record, include_extras=True)
    return {field.name: hints[field.name] for field in fields(record)}


class Module:
    """`stand_ins` has the class to compile for each that is abstract, and `given` the functions of kernels.ll."""

    def __init__(self, stand_ins: Mapping[type, type], given: set[object]) -> None:
        self.stand_ins = stand_ins
        self.given = given
        self.definitions: list[str] = []
        self._compiled: dict[object, tuple[str, _Type]] = {}

    def type_of(self, declared: Any) -> _Type:
        if declared in _DECLARED:
            return _DECLARED[declared]
        record = self.stand_ins.get(declared, declared)
        return _Type(record.__name__, "ptr", record=record)

    def function(
        self, function: Callable[..., Any], types: tuple[_Type, ...], is_entry: bool = False
    ) -> tuple[str, _Type]:
        """Its name, and what it gives."""
        name = ".".join([f"@{function.__name__}", *(type_.name for type_ in types)])
        if function in self.given:
            return name, _GIVEN.get(function.__name__, INT)
        if (function, types) not in self._compiled:
            tree = ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]
            assert isinstance(tree, ast.FunctionDef)
            body = _Function(self, function.__globals__)
            self.definitions.append(body.define(name, tree, types, is_entry))
            self._compiled[function, types] = name, body.gives or INT
        return self._compiled[function, types]


class _Function:
    def __init__(self, module: Module, names: Mapping[str, Any]) -> None:
        self.module = module
        self.names = names
        self.text = Text(Constants(0))
        self.gives: _Type | None = None
        self._homes: dict[str, _Value] = {}
        self._loops: list[tuple[str, str]] = []

    def define(self, name: str, tree: ast.FunctionDef, types: tuple[_Type, ...], is_entry: bool) -> str:
        params = [_Value(f"%given{at}", type_) for at, type_ in enumerate(types)]
        for arg, param in zip(tree.args.args, params, strict=True):
            self._assign(ast.Name(arg.arg), param)
        self._block(tree.body)
        gives, listed = (self.gives or INT).llvm, ", ".join(f"{param.type.llvm} {param.text}" for param in params)
        homes = [f"{home.text} = alloca {home.type.llvm}" for home in self._homes.values()]
        inlined = "alwaysinline" if len(self.text.lines) < _LONGEST_INLINED and not is_entry else "noinline"
        head = f"define {'' if is_entry else 'private'} {gives} {name}({listed}) {inlined} nounwind {{"
        return "\n".join([head, *homes, *self.text.lines, f"ret {gives} zeroinitializer", "}"])

    def _block(self, statements: list[ast.stmt]) -> None:
        text = self.text
        for statement in statements:
            match statement:
                case ast.Assign(targets=[ast.Tuple(elts=targets)], value=ast.Tuple(elts=values)):
                    for target, value in zip(targets, list(map(self._value, values)), strict=True):
                        self._assign(target, value)
                case ast.Assign(targets=[target]):
                    self._assign(target, self._value(statement.value))
                case ast.AugAssign():
                    self._assign(
                        statement.target, self._value(ast.BinOp(statement.target, statement.op, statement.value))
                    )
                case ast.If():
                    self._branch(
                        statement.test, partial(self._block, statement.body), partial(self._block, statement.orelse)
                    )
                case ast.While():
                    self._loop(partial(self._test, statement.test), statement.body)
                case ast.For(target=ast.Name(id=name), iter=ast.Call(func=ast.Name(id="range"), args=args)):
                    self._count(name, list(map(self._value, args)), statement.body)
                case ast.Break() | ast.Continue():
                    text.jump(f"br label %{self._loops[-1][isinstance(statement, ast.Break)]}")
                case ast.Return():
                    result = self._value(statement.value or ast.Constant(0))
                    self.gives = self.gives or result.type
                    text.jump(f"ret {self.gives.llvm} {self._as(result, self.gives)}")
                case ast.Expr(value=ast.Constant()):
                    pass
                case ast.Expr():
                    self._value(statement.value)
                case _:
                    raise TypeError(f"a kernel cannot have `{ast.unparse(statement)}`")

    def _branch(self, test: ast.expr, then: Callable[[], object], otherwise: Callable[[], object]) -> None:
        text, holds = self.text, self._test(test)
        yes, no, rest = text.fresh(), text.fresh(), text.fresh()
        text.jump(f"br i1 {holds}, label %{yes}, label %{no}", yes)
        for write, following in ((then, no), (otherwise, rest)):
            write()
            text.jump(f"br label %{rest}", following)

    def _loop(self, goes_on: Callable[[], str], body: list[ast.stmt]) -> None:
        text = self.text
        head, inside, rest = text.fresh(), text.fresh(), text.fresh()
        text.jump(f"br label %{head}", head)
        text.jump(f"br i1 {goes_on()}, label %{inside}, label %{rest}", inside)
        self._loops.append((head, rest))
        self._block(body)
        self._loops.pop()
        text.jump(f"br label %{head}", rest)

    def _count(self, name: str, args: list[_Value], body: list[ast.stmt]) -> None:
        """The step, if there is one, is above 0."""
        first, end, step = [*([_Value("0", INT)] if len(args) == 1 else []), *args, _Value("1", INT)][:3]
        self._assign(counter := ast.Name(self.text.fresh() + " "), first)

        def goes_on() -> str:
            self._assign(ast.Name(name), now := self._value(counter))
            self._assign(counter, _Value(self.text.do(f"add i64 {now.text}, {step.text}"), INT))
            return self.text.do(f"icmp slt i64 {now.text}, {end.text}")

        self._loop(goes_on, body)

    def _place(self, node: ast.expr) -> _Value:
        """Its address, and the type that it holds."""
        match node:
            case ast.Name():
                return self._homes[node.id]
            case ast.Subscript():
                array, index = self._value(node.value), self._value(node.slice)
                assert array.type.of
                return _Value(
                    self.text.do(f"getelementptr {array.type.of.llvm}, ptr {array.text}, i64 {index.text}"),
                    array.type.of,
                )
            case ast.Attribute():
                owner = self._value(node.value)
                assert owner.type.record
                declared = field_types(owner.type.record)
                return _Value(
                    self.text.word(owner.text, list(declared).index(node.attr)),
                    self.module.type_of(declared[node.attr]),
                )
        raise TypeError(f"a kernel cannot have `{ast.unparse(node)}`")

    def _assign(self, target: ast.expr, value: _Value) -> None:
        if isinstance(target, ast.Name) and target.id not in self._homes:
            self._homes[target.id] = _Value(f"%{self.text.fresh()}", value.type)
        place = self._place(target)
        stored = f"{place.type.llvm} {self._as(value, place.type)}"
        self.text.lines.append(f"store {stored}, ptr {place.text}, align {1 if place.type == _BYTE else 4}")

    def _as(self, value: _Value, type_: _Type) -> str:
        if value.type == type_:
            return value.text
        if (value.type, type_) == (INT, _BYTE):
            return self.text.cast(value.text, 64, 8)
        if _WIDENING.index(type_) < _WIDENING.index(value.type):
            raise TypeError(f"a kernel cannot use a {value.type.name} as a {type_.name}")
        if type_ == FLOAT:
            return self.text.do(f"sitofp i64 {value.text} to float")
        lane = (
            f"float {self._as(value, FLOAT)}" if type_ == _FLOAT_LANES else f"i32 {self.text.cast(value.text, 64, 32)}"
        )
        one = self.text.do(f"insertelement {type_.llvm} poison, {lane}, i64 0")
        return self.text.do(f"shufflevector {type_.llvm} {one}, {type_.llvm} poison, <16 x i32> zeroinitializer")

    def _alike(self, left: ast.expr, right: ast.expr) -> tuple[_Type, str, str]:
        values = self._value(left), self._value(right)
        type_ = max((value.type for value in values), key=_WIDENING.index)
        return type_, self._as(values[0], type_), self._as(values[1], type_)

    def _test(self, node: ast.expr) -> str:
        return self.text.do(f"icmp ne i64 {self._value(node).text}, 0")

    def _value(self, node: ast.expr) -> _Value:
        text = self.text
        match node:
            case ast.Constant(value=float() as number):
                exact = struct.unpack("<f", struct.pack("<f", number))[0]
                return _Value(f"0x{struct.pack('>d', exact).hex()}", FLOAT)
            case ast.Constant(value=int() as number):
                return _Value(str(int(number)), INT)
            case ast.Name() if node.id not in self._homes:
                return self._value(ast.Constant(self.names[node.id]))
            case ast.BinOp():
                (type_, a, b), name = self._alike(node.left, node.right), _OPERATIONS[type(node.op)]
                if name.startswith("floor"):
                    return _Value(text.do(f"call i64 @{name}(i64 {a}, i64 {b})"), INT)
                return _Value(text.do(f"{'f' * ('float' in type_.name)}{name} {type_.llvm} {a}, {b}"), type_)
            case ast.UnaryOp(op=ast.USub()):
                return self._value(ast.BinOp(ast.Constant(0), ast.Sub(), node.operand))
            case ast.UnaryOp(op=ast.Not()):
                return self._value(ast.Compare(node.operand, [ast.Eq()], [ast.Constant(0)]))
            case ast.Compare(ops=[relation], comparators=[right]):
                (type_, a, b), name = self._alike(node.left, right), _RELATIONS[type(relation)]
                how = f"fcmp o{name}" if type_ == FLOAT else f"icmp {'s' * (name not in ('eq', 'ne'))}{name}"
                return _Value(text.cast(text.do(f"{how} {type_.llvm} {a}, {b}"), 1, 64), INT)
            case ast.BoolOp(values=[first, *others]):
                rest = ast.BoolOp(node.op, others) if others[1:] else others[0]
                sides = (rest, ast.Constant(0)) if isinstance(node.op, ast.And) else (ast.Constant(1), rest)
                return self._value(ast.IfExp(first, *sides))
            case ast.IfExp():
                result = ast.Name(text.fresh() + " ")
                self._branch(
                    node.test,
                    *(partial(self._block, [ast.Assign([result], side)]) for side in (node.body, node.orelse)),
                )
                return self._value(result)
            case ast.Call():
                return self._call(node)
        place = self._place(node)
        if place.type == _BYTE:
            return _Value(text.cast(text.do(f"load i8, ptr {place.text}"), 8, 64), INT)
        return _Value(text.do(f"load {place.type.llvm}, ptr {place.text}, align 4"), place.type)

    def _call(self, node: ast.Call) -> _Value:
        if isinstance(node.func, ast.Name) and node.func.id in ("min", "max"):
            (type_, a, b), name = self._alike(*node.args), node.func.id
            how = f"s{name}.i64" if type_ == INT else f"{name}num.{'f32' if type_ == FLOAT else 'v16f32'}"
            return _Value(self.text.do(f"call {type_.llvm} @llvm.{how}({type_.llvm} {a}, {type_.llvm} {b})"), type_)
        if isinstance(node.func, ast.Attribute):
            args = [self._value(node.func.value), *map(self._value, node.args)]
            function = getattr(args[0].type.record, node.func.attr)
        else:
            assert isinstance(node.func, ast.Name)
            function, args = self.names[node.func.id], list(map(self._value, node.args))
        name, gives = self.module.function(function, tuple(arg.type for arg in args))
        listed = ", ".join(f"{arg.type.llvm} {arg.text}" for arg in args)
        return _Value(self.text.do(f"call {gives.llvm} {name}({listed})"), gives)
