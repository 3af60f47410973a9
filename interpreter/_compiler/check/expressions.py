"""Resolves and type-checks expressions."""

from collections.abc import Callable
from dataclasses import replace
from typing import get_args

from ..._base import limits
from ..._base.source import Span
from ..._base.wording import a, counted, listed
from ..._model import terms as t
from ..._model.footprint import locals_of, terms_in
from ..._model.statements import Block, Routine
from ..._model.terms import Function, Local, Term, error_term, read, true
from ..._model.types import (
    BOOL,
    EMPTY,
    ERROR,
    INT,
    NO_ITEM,
    NONE,
    RANGE,
    BagType,
    DescendingType,
    Field,
    ItemType,
    Kind,
    ListType,
    RangeType,
    SetType,
    TupleType,
    Type,
    collection,
    required,
)
from ..._source.parse.syntax import Syntax
from ..._source.read.nodes import Scalar
from .built_in_calls import BuiltInCalls
from .builtins import BUILT_INS
from .conversions import coerce, common_type, mismatch, ranking_key, storage_type, unwrapped
from .names import BUILT_IN_NAMES, Names, Scope
from .returns import value_of_statements

_OPERATORS: dict[str, t.Operator] = {sign: sign for sign in get_args(t.Operator)}
_RELATIONS: dict[str, t.Relation] = {sign: sign for sign in get_args(t.Relation)}
_SCOPED_NAMES = {
    "owner": "`owner` is known in an item's powers and in a player's state.",
    "self": "`self` is known in a kind's `in_play`, `held_by`, state and powers.",
    "player": "`player` is known under `result` and `measures`. All the players are `players`.",
    "value": "`value` is known under `modifies`.",
    "mover": "`mover` is known in an effect before or after a move.",
    "did": "`did` is known after a statement with `may`, `try`, `once per` or `up to`.",
    "me": "`me` is known under `strategies`.",
}


class ExpressionChecker:
    def __init__(self, names: Names) -> None:
        self.names = names
        self.rules = names.rules
        self.report = names.report
        self._indexed: Span | None = None
        """The span of the expression before the `[` that is being checked."""
        self.built_ins = BuiltInCalls(self, names)
        self._checks: dict[str, Callable[[Syntax, Scope, Type | None], Term]] = {
            "broken": self._broken,
            "NUMBER": self._number,
            "TRUE": self._true,
            "FALSE": self._false,
            "NONE": self._none,
            "NAME": self._name,
            "field": self._field,
            "index": self._index,
            "conditional": self._conditional,
            "and": self._and,
            "or": self._and,
            "not": self._not,
            "compare": self._compare,
            "in": self._in,
            "not_in": self._in,
            "range": self._range,
            "arithmetic": self._arithmetic,
            "negative": self._negative,
            "parentheses": self._parentheses,
            "brackets": self._brackets,
            "comprehension": self._comprehension,
            "selection": self._selection,
            "ranking": self._ranking,
            "call": self._call,
        }
        """The method for each rule of the grammar."""

    def text(self, text: Scalar, scope: Scope, wanted: Type | None = None) -> Term:
        """Checks an expression that fills a YAML value, with any statements before it."""
        node = self.names.parser.expression(text)
        scope = Scope(scope)
        self.names.scopes.append((text.span, scope))
        if node.rule == "doing":
            term = self._function_body(node, scope)
            return coerce(term, wanted, self.report) if wanted else term
        *lets, last = node.children
        bound = [self.let(let, scope) for let in lets if let.rule == "let"]
        term = self.typed(last, scope, wanted) if wanted else self.check(last, scope)
        for local, value in reversed(bound):
            term = t.LetIn(term.type, term.span, local, value, term)
        return term

    def _function_body(self, node: Syntax, scope: Scope) -> Term:
        block, last = node.children
        if not self.names.block:
            self.report.error("syntax", node.span, "only a single value can stand here", "Write it on one line.")
            return error_term(node.span)
        scope.routine = routine = Routine("", "function", node.span)
        lines = [*block.children, *([Syntax("return", last.span, [last])] if last else [])]
        routine.body = self.names.block(Syntax("block", node.span, lines), scope)
        return value_of_statements(routine, self.report)

    def speculation(self, block: Block, condition: Term, span: Span) -> Term:
        """The term that runs a block speculatively, and then tests a condition."""
        self.names.speculations.append(
            speculation := t.Would(
                BOOL, span, block, args=(*terms_in(block), condition), declared=locals_of(block), condition=condition
            )
        )
        return speculation

    def let(self, node: Syntax, scope: Scope) -> tuple[Local, Term]:
        name, declared, source = node.children
        if declared:
            value = self.typed(source, scope, type_ := self.names.type(declared.span))
        else:
            value = self.check(source, scope)
            value = coerce(value, type_ := storage_type(value.type), self.report)
            if type_ in (NONE, EMPTY):
                example = "optional player" if type_ == NONE else "set of card"
                hint = f"Name its type, as in `let {name.text}: {example} = {source.span.text}`."
                self.report.error("wrong-type", name.span, f"what `{name.text}` will hold is not clear", hint)
                type_ = ERROR
            elif isinstance(type_, TupleType | DescendingType):
                type_ = mismatch(value, "a single value or a collection", self.report).type
        if name.text in scope.names or name.text in self.rules.game_state or name.text in self.rules.params:
            hint = f"To change it, write `{name.text} = ...` without `let`. Otherwise use another name."
            self.report.error("duplicate", name.span, f"there is already a `{name.text}` here", hint)
        return self.names.bind(scope, name.text, type_, name.span, changeable=True), value

    def check(self, node: Syntax, scope: Scope, expected: Type | None = None) -> Term:
        """Checks an expression. `expected` is a hint: it decides between items of different kinds that share a name."""
        return self._checks[node.rule](node, scope, expected)

    def typed(self, node: Syntax, scope: Scope, wanted: Type) -> Term:
        """Checks an expression, and converts it to the wanted type."""
        return coerce(self.check(node, scope, wanted), wanted, self.report)

    def collection(self, node: Syntax, scope: Scope, expected: Type | None = None) -> Term:
        term = self.check(node, scope, expected)
        hint = f"To count up to it, write `1..{term.span.text}`." if term.type == INT else ""
        return term if term.type.is_collection else mismatch(term, "a collection", self.report, hint)

    def binding(self, parts: list[Syntax], scope: Scope) -> tuple[Local, Term, Term]:
        """Checks `name in source where condition`, and adds the name to the scope."""
        name, source, condition = parts
        things = self.collection(source, scope)
        local = self.names.bind(scope, name.text, things.type.element if things.type != ERROR else ERROR, name.span)
        return local, things, self.typed(condition, scope, BOOL) if condition else true(name.span)

    def selected(self, local: Local, source: Term, condition: Term, span: Span) -> Term:
        if t.is_true(condition):
            return source
        return t.Each(storage_type(source.type), span, local, source, condition, element=read(local))

    def item(self, kind: Kind, name: str, span: Span) -> Term:
        item = kind.items[kind.index[name]]
        if kind.designs and not any(kind.copies(players)[kind.index[name]] for players in self.rules.players):
            hint = "Give it a copy, or name another piece."
            self.report.error("not-there", span, f"there is no `{name}`: its design has no copies", hint)
        self.names.used.add((kind, kind.index[name]))
        self.names.refer(span, item.span, f"{kind.name} {name}", item.doc or item.label)
        return t.Const(kind.type, span, kind.index[name])

    def _broken(self, node: Syntax, scope: Scope, expected: Type | None) -> Term:
        return error_term(node.span)

    def _number(self, node: Syntax, scope: Scope, expected: Type | None) -> Term:
        most = self.rules.limits["integer"]
        if len(node.text) > 18 or int(node.text) > most:
            message = f"this number is {limits.over(limits.INTEGER, most)}"
            self.report.error("limit", node.span, message, limits.how_to_raise(limits.INTEGER, most))
            return error_term(node.span)
        return t.Const(INT, node.span, int(node.text))

    def _true(self, node: Syntax, scope: Scope, expected: Type | None) -> Term:
        return true(node.span)

    def _false(self, node: Syntax, scope: Scope, expected: Type | None) -> Term:
        return t.Const(BOOL, node.span, 0)

    def _none(self, node: Syntax, scope: Scope, expected: Type | None) -> Term:
        return t.Const(NONE, node.span, NO_ITEM)

    def _name(self, node: Syntax, scope: Scope, expected: Type | None) -> Term:
        name = node.text
        span = node.span
        rules = self.rules
        if known := scope.names.get(name):
            self.names.refer(span, known.span, f"{name}: {known.type}")
            return replace(known, span=span)
        kinds = self.names.items.get(name, [])
        expected_kind = expected.item_kind if expected else None
        field = rules.game_state.get(name)
        if expected_kind in kinds and expected_kind and not (field and field.type.item_kind is expected_kind):
            return self.item(expected_kind, name, span)
        if field:
            return self._read_field(field, span, span, None)
        if param := rules.params.get(name):
            self.names.used.add(param)
            self.names.refer(span, param.span, f"parameter {name}: {param.type}", param.doc)
            return t.ParamValue(param.type, span, param)
        if name in rules.functions:
            return self._function(rules.functions[name], node, [], span, scope)
        if name == "player_count":
            return t.PlayerCount(INT, span)
        if name != "player" and (kind := rules.player if name == "players" else rules.kinds.get(name)):
            self.names.used.add(kind)
            self.names.refer(span, kind.span, f"{name}: set of {kind.name}", kind.doc)
            return t.Whole(collection(SetType, kind.type), span)
        if len(kinds) == 1:
            return self.item(kinds[0], name, span)
        if kinds:
            hint = f"Write {listed((f'`{kind.name}.{name}`' for kind in kinds), 'or')}."
            self.report.error("ambiguous-name", span, f"`{name}` is an item of {len(kinds)} kinds", hint)
            return error_term(span)
        self._unknown_name(node, scope, expected_kind)
        return error_term(span)

    def _unknown_name(self, node: Syntax, scope: Scope, expected: Kind | None) -> None:
        name = node.text
        hint = _SCOPED_NAMES.get(name, "")
        for kind in self.rules.kinds.values():
            if name in kind.state or name in kind.fields:
                near = next((local for local, term in scope.names.items() if term.type.item_kind is kind), "x")
                hint = f"It belongs to {a(kind.name)}: say which, as in `{near}.{name}`."
        if name in self.rules.routines:
            hint = f"It is {a(self.rules.routines[name].role)}, and has no value."
        elif name in BUILT_INS:
            hint = f"It is a function: write `{BUILT_INS[name].usage}`."
        known = [
            *scope.names,
            *(expected.index if expected else ()),
            *self.names.declared,
            *BUILT_IN_NAMES,
            *self.names.items,
        ]
        otherwise = hint or "Declare it under `params`, `state` or `functions`, or with `let`."
        known = [] if hint else [*known, "true", "false", "none"]
        self.report.unknown(
            "unknown-name", node.span, name, f"nothing is called `{name}` here", known=known, hint=otherwise
        )

    def _read_field(self, field: Field, name: Span, span: Span, holder: Term | None) -> Term:
        self.names.used.add(field)
        self.names.refer(name, field.span, f"{field.name}: {field.type}", field.doc)
        if field.each and span != self._indexed:
            hint = f"Say which, as in `{span.text}[{field.each.items[0].name}]`."
            self.report.error("wrong-type", span, f"there is a `{field.name}` for each {field.each.name}", hint)
            return error_term(span)
        if holder and field.holder and field.holder.fields.get(field.name) is field:
            return t.FieldOf(field.type, span, field, holder)
        return t.StateOf(field.type, span, field, holder)

    def _field(self, node: Syntax, scope: Scope, expected: Type | None) -> Term:
        subject, name = node.children
        is_free = subject.rule == "NAME" and subject.text not in scope.names and subject.text != "player"
        if is_free and (named := self.rules.kinds.get(subject.text)):
            if name.text in named.index:
                return self.item(named, name.text, node.span)
            message = f"no {named.name} is called `{name.text}`"
            hint = f"`{named.name}` is the whole kind. Take one, as in `for x in {named.name}:`."
            if named.designs and name.text in named.designs.index:
                hint = f"Each copy is a piece with a number, such as `{name.text}_1`."
            self.report.unknown("unknown-name", name.span, name.text, message, known=named.index, hint=hint)
            return error_term(node.span)
        holder = unwrapped(self.check(subject, scope))
        if not isinstance(holder.type, ItemType):
            hint = f"Go through them, as in `[x.{name.text} for x in {holder.span.text}]`."
            return mismatch(holder, "an item or a player", self.report, hint if holder.type.is_collection else "")
        kind = holder.type.kind
        if field := kind.state.get(name.text) or kind.fields.get(name.text):
            return self._read_field(field, name.span, node.span, holder)
        params = self.rules.params if kind is self.rules.player else {}
        if param := params.get(name.text):
            self.names.used |= {param, (param, "of a player")}
            self.names.require(param, name.span)
            self.names.refer(name.span, param.span, f"parameter {param.name}: {param.type}", param.doc)
            return t.ModifiedParam(param.type, node.span, param, holder, self.rules.modifiers.setdefault(param, []))
        known = [*kind.state, *kind.fields, *params]
        hint = "" if known else f"Declare it under `state: {kind.name}:`."
        self.report.unknown(
            "unknown-name", name.span, name.text, f"{a(kind.name)} has no `{name.text}`", known=known, hint=hint
        )
        return error_term(node.span)

    def _index(self, node: Syntax, scope: Scope, expected: Type | None) -> Term:
        outer = self._indexed
        self._indexed = node.children[0].span
        things = self.check(node.children[0], scope)
        self._indexed = outer
        if isinstance(things, t.StateOf) and (each := things.field.each) and not isinstance(things.holder, t.Pair):
            assert things.field.holder
            owner = things.holder or t.Const(INT, node.span, 0)
            index = self.typed(node.children[1], scope, each.type)
            return t.StateOf(
                things.type, node.span, things.field, t.Pair(things.field.holder.type, node.span, owner, index)
            )
        if isinstance(things.type, BagType):
            return t.Amount(INT, node.span, things, self.typed(node.children[1], scope, things.type.element))
        if isinstance(things.type, ListType):
            return t.Entry(things.type.element, node.span, things, self.typed(node.children[1], scope, INT))
        hint = "To ask whether a set holds something, write `x in things`." if isinstance(things.type, SetType) else ""
        return mismatch(things, "a bag or a list", self.report, hint)

    def _pair(self, left: Syntax, right: Syntax, scope: Scope, expected: Type | None) -> tuple[Term, Term]:
        """Checks two operands. The one that may need the other's type is checked last."""
        if self._may_be_item(left, scope):
            second = self.check(right, scope, expected)
            return self.check(left, scope, second.type), second
        first = self.check(left, scope, expected)
        return first, self.check(right, scope, first.type)

    def _may_be_item(self, node: Syntax, scope: Scope) -> bool:
        return node.rule == "NAME" and node.text not in scope.names and node.text not in self.rules.game_state

    def _unify(self, first: Term, second: Term) -> tuple[Term, Term]:
        type_ = common_type(first.type, second.type) or first.type
        return coerce(first, type_, self.report), coerce(second, type_, self.report)

    def _conditional(self, node: Syntax, scope: Scope, expected: Type | None) -> Term:
        then, condition, otherwise = node.children
        first, second = self._unify(*self._pair(then, otherwise, scope, expected))
        if isinstance(first.type, DescendingType):
            return mismatch(first, "a single value or a collection", self.report)
        type_ = storage_type(first.type) if second.type != ERROR else ERROR
        first, second = coerce(first, type_, self.report), coerce(second, type_, self.report)
        test = self.typed(condition, scope, BOOL)
        return first if type_ in (NONE, EMPTY) else t.Choose(type_, node.span, test, first, second)

    def _and(self, node: Syntax, scope: Scope, expected: Type | None) -> Term:
        left, right = (self.typed(child, scope, BOOL) for child in node.children)
        return (t.And if node.rule == "and" else t.Or)(BOOL, node.span, left, right)

    def _not(self, node: Syntax, scope: Scope, expected: Type | None) -> Term:
        return t.Not(BOOL, node.span, self.typed(node.children[0], scope, BOOL))

    def _compare(self, node: Syntax, scope: Scope, expected: Type | None) -> Term:
        left, sign, right = node.children
        first, second = self._pair(left, right, scope, None)
        if sign.text not in ("==", "!="):
            first, second = ranking_key(first, self.report), ranking_key(second, self.report)
        elif first.type in (NONE, EMPTY) and second.type == first.type:
            return mismatch(first, "something to compare", self.report)
        if isinstance(first.type, RangeType):
            first = coerce(first, storage_type(RANGE), self.report)
        shapes = {type(first.type), type(second.type)}
        if shapes & {SetType, BagType} and ListType in shapes:  # order counts only when both sides have one
            unordered = collection(BagType, (second if isinstance(first.type, ListType) else first).type.element)
            first, second = coerce(first, unordered, self.report), coerce(second, unordered, self.report)
        return t.Compare(BOOL, node.span, *self._unify(first, second), _RELATIONS[sign.text])

    def _in(self, node: Syntax, scope: Scope, expected: Type | None) -> Term:
        left, right = node.children
        if right.rule == "brackets" and not self._may_be_item(left, scope):
            entry = self.check(left, scope)
            things = self.collection(right, scope, collection(ListType, required(entry.type)))
        else:
            things = self.collection(right, scope)
            entry = self.check(left, scope, things.type.element if things.type != ERROR else None)
        if things.type != ERROR and required(entry.type) != things.type.element:
            entry = coerce(entry, things.type.element, self.report)
        term = t.In(BOOL, node.span, entry, things)
        return term if node.rule == "in" else t.Not(BOOL, node.span, term)

    def _range(self, node: Syntax, scope: Scope, expected: Type | None) -> Term:
        first, last = (self.typed(child, scope, INT) for child in node.children)
        return t.Between(RANGE, node.span, first, last)

    def _arithmetic(self, node: Syntax, scope: Scope, expected: Type | None) -> Term:
        left, sign, right = node.children
        first = self.check(left, scope, expected)
        return self.arithmetic(sign.text, first, self.check(right, scope, first.type), node.span)

    def arithmetic(self, sign: str, first: Term, second: Term, span: Span) -> Term:
        if ERROR in (first.type, second.type):
            return error_term(span)
        if sign in "+-" and first.type.is_collection and second.type != INT:
            type_ = storage_type(common_type(first.type, second.type) or first.type if sign == "+" else first.type)
            if not (second.type.is_collection and second.type.element == type_.element):
                second = coerce(second, type_, self.report)
            return (t.Join if sign == "+" else t.Without)(type_, span, first, second)
        first, second = coerce(first, INT, self.report), coerce(second, INT, self.report)
        return t.Arithmetic(INT, span, first, second, _OPERATORS[sign])

    def _negative(self, node: Syntax, scope: Scope, expected: Type | None) -> Term:
        zero = t.Const(INT, node.span, 0)
        return t.Arithmetic(INT, node.span, zero, self.typed(node.children[1], scope, INT), "-")

    def _parentheses(self, node: Syntax, scope: Scope, expected: Type | None) -> Term:
        if len(node.children) == 1:
            return self.check(node.children[0], scope, expected)
        parts = tuple(unwrapped(self.check(child, scope)) for child in node.children)
        parts = tuple(part if part.type.is_scalar else mismatch(part, "a number", self.report) for part in parts)
        if any(part.type == ERROR for part in parts):
            return error_term(node.span)
        return t.TupleOf(TupleType(tuple(part.type for part in parts)), node.span, parts)

    def _brackets(self, node: Syntax, scope: Scope, expected: Type | None) -> Term:
        if not node.children:
            return t.ListOf(EMPTY, node.span, ())
        expected = expected.element if expected and expected.is_collection else None
        first = self.check(node.children[0], scope, expected)
        if node.children[0].rule in ("comprehension", "selection") and len(node.children) == 1:
            return replace(first, span=node.span)
        first = self._entry(first)
        entries = (first, *(self.typed(child, scope, first.type) for child in node.children[1:]))
        return t.ListOf(collection(ListType, first.type), node.span, entries)

    def _entry(self, term: Term) -> Term:
        if term.type == NONE:
            self.report.error("wrong-type", term.span, "a list cannot hold `none`", "Write `x == none or ...`.")
            return error_term(term.span)
        return (
            unwrapped(term) if term.type.is_scalar else mismatch(term, "a number, a condition or an item", self.report)
        )

    def _comprehension(self, node: Syntax, scope: Scope, expected: Type | None) -> Term:
        scope = Scope(scope)
        self.names.scopes.append((node.span, scope))
        *outer, (local, source, condition) = [self.binding(c.children, scope) for c in node.children[1:]]
        element = self._entry(self.check(node.children[0], scope, expected))
        type_ = collection(ListType, element.type)
        term = t.Each(type_, node.span, local, source, condition, element=element)
        if term.is_filter and not outer:
            term.type = storage_type(source.type)
        for local, source, condition in reversed(outer):
            term = t.Each(type_, node.span, local, source, condition, element=term, flattens=True)
        return term

    def selecting(self, subject: Syntax, condition: Syntax, scope: Scope) -> tuple[Local, Term] | None:
        if subject.rule != "in" or subject.children[0].rule != "NAME":
            hint = "Write `x in things where condition`, or `x in things by key`."
            self.report.error("syntax", subject.span, "`name in things` is needed here", hint)
            return None
        local, source, test = self.binding([*subject.children, condition], scope)
        return local, self.selected(local, source, test, subject.span.to((condition or subject).span))

    def _selection(self, node: Syntax, scope: Scope, expected: Type | None) -> Term:
        self.names.scopes.append((node.span, scope := Scope(scope)))
        found = self.selecting(node.children[0], node.children[1], scope)
        return found[1] if found else error_term(node.span)

    def _ranking(self, node: Syntax, scope: Scope, expected: Type | None) -> Term:
        hint = "Write `sorted(x in things by key)`, `best(...)` or `sole_best(...)`."
        self.report.error("syntax", node.span, "`by` has no meaning here", hint)
        return error_term(node.span)

    def _call(self, node: Syntax, scope: Scope, expected: Type | None) -> Term:
        name, *args = node.children
        if function := self.rules.functions.get(name.text):
            return self._function(function, name, args, node.span, scope)
        if name.text in BUILT_INS:
            return self.built_ins.call(name, args, node.span, scope)
        hint = "Declare it under `functions`."
        if name.text in self.rules.routines:
            hint = f"`{name.text}` is {a(self.rules.routines[name.text].role)}: it stands on a line of its own."
            if self.rules.routines[name.text].role == "procedure":
                hint += f" For its value, write `let x = {name.text}(...)` there."
        elif name.text in ("len", "size", "length"):
            hint = "Write `count`."
        known = [*self.rules.functions, *BUILT_INS]
        self.report.unknown(
            "unknown-name", name.span, name.text, f"no function is called `{name.text}`", known=known, hint=hint
        )
        return error_term(node.span)

    def arguments(self, name: Syntax, params: list[Local], args: list[Syntax], scope: Scope) -> tuple[Term, ...] | None:
        if len(args) == len(params):
            return tuple(self.typed(arg, scope, param.type) for arg, param in zip(args, params, strict=True))
        form = ", ".join(f"{param.type} {param.name}" for param in params)
        message = f"`{name.text}` takes {counted(len(params), 'argument')}, not {len(args)}"
        self.report.error("argument-count", name.span, message, f"It is declared as `{name.text}({form})`.")
        return None

    def _function(self, function: Function, name: Syntax, args: list[Syntax], span: Span, scope: Scope) -> Term:
        self.names.used.add(function)
        self.names.require(function, name.span)
        form = ", ".join(f"{param.type} {param.name}" for param in function.params)
        self.names.refer(name.span, function.span, f"function {function.name}({form}): {function.body.type}")
        terms = self.arguments(name, function.params, args, scope)
        return error_term(span) if terms is None else t.Call(function.body.type, span, function, terms)
