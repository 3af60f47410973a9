"""Lowers terms: the simple ones here, and the others through the module for their sort."""

from collections.abc import Callable, Mapping
from typing import assert_never

from ..._model import terms as t
from ..._model.rules import Rules
from ..._model.terms import Term
from ..._model.types import BagType, Field, Kind, ListType, TupleType, type_words
from ..._program import code as ir
from ..._program import expr as x
from ..._program.builder import Builder
from ..._program.expr import Expr, Var
from ..._program.layout import Layout
from ..._program.values import Bag, List, Range, Ranking, Value
from .boards import Boards
from .constants import ConstantFolder
from .containers import Containers
from .functions import FunctionLowerer
from .fusion import Fusion
from .graph import GraphSearches
from .holders import Holders
from .inlining import InliningBudget, InliningPlan
from .position_history import PositionHistory
from .reductions import Reductions
from .scope import Environment
from .sorting import Sorting
from .tiles import Tiles

_DEEPEST_EXPRESSION = 20
_SAFE_PRODUCT = 1 << 62


class ExpressionLowerer:
    """Lowers terms, and owns the builder and the helpers that the whole lowerer shares.

    `in_play` has the players, and any other kind whose items in play are known already. `with_statements` lowers the
    terms that contain statements. It is passed in because the statement lowerer imports this module.
    """

    def __init__(
        self,
        rules: Rules,
        layout: Layout,
        in_play: Mapping[Kind, int],
        with_statements: "WithStatements",
        budget: InliningBudget | None = None,
    ) -> None:
        self.rules = rules
        self.layout = layout
        self.players = in_play[rules.player].bit_count()
        self.b = Builder(rules.limits, rules.play.span)
        self.containers = Containers(self.b, layout)
        self.scope = Environment(self.b, self.containers, InliningPlan(rules, budget), self.value)
        self.constants = ConstantFolder(self.scope, rules, in_play, self._computed)
        self.boards = Boards(self.constants)
        self.fusion = Fusion(self.scope, self.constants, self.boards)
        self.holders = Holders(self.fusion, self.constants, rules)
        self.functions = FunctionLowerer(self.holders)
        self.reductions = Reductions(self.fusion)
        self.sorting = Sorting(self.fusion, self.constants)
        self.graph = GraphSearches(self.constants)
        self.tiles = Tiles(self.constants, self.state)
        self.position_history = PositionHistory(self.scope, self.constants)
        self._with_statements = with_statements

    def value(self, term: Term) -> Value:
        if self.b.preamble is None:
            with self.b.with_a_preamble():
                return self.value(term)
        self.b.count_size()
        outer = self.b.span
        self.b.span = term.span
        result = self.constants.tabulated(term) or self._computed(term)
        self.b.span = outer
        return result

    def _computed(self, term: Term) -> Value:
        if self.b.purpose == "vectorize" and _defeats_vectorizer(term):
            self.b.fail_if(x.ONE, "limit", "", "")
            return Var(*self.layout.bounds(term.type))
        result = self._dispatch(term)
        return self.b.hold(result) if isinstance(result, Expr) and result.depth > _DEEPEST_EXPRESSION else result

    def _dispatch(self, term: Term) -> Value:
        scope = self.scope
        match term:
            case t.Read():
                return scope.bound[term.local]
            case t.Const():
                return x.const(term.value)
            case t.StateOf():
                return self.state(term.field, scope.scalar(term.holder) if term.holder else x.ZERO)
            case t.FieldOf():
                return self._field(term)
            case t.BuiltIn():
                return self._built_in(term)
            case t.Compare():
                early = self.reductions.at_most(term.left, term.right) if term.relation == "<=" else None
                return early or self.compare(term.relation, scope.value(term.left), scope.value(term.right))
            case t.Arithmetic():
                return self._arithmetic(term)
            case t.And() | t.Or():
                return scope.short_circuit(scope.scalar(term.left), term.right, is_or=isinstance(term, t.Or))
            case t.Not():
                return x.not_(scope.scalar(term.inner))
            case t.Call():
                return self.functions.call(term)
            case t.ParamValue():
                return x.const(term.param.values[self.players])
            case t.ModifiedParam():
                base = x.const(term.param.values[self.players])
                return self.functions.modified(base, term.type, term.modifiers, scope.held(term.player))
            case t.PlayerCount():
                return x.const(self.players)
            case t.Whole():
                return x.const(self.constants.in_play(term.type.kind))
            case t.Widen():
                return scope.value(term.inner)
            case t.Unwrap():
                return self._unwrap(term)
            case t.AtMostOne():
                return x.at_most_one(scope.held(term.inner))
            case t.In():
                return self.fusion.is_in(term)
            case t.Amount():
                bag = scope.value(term.left)
                assert isinstance(bag, Bag)
                return bag.amount(scope.scalar(term.right))
            case t.Entry():
                things = scope.value(term.left)
                assert isinstance(things, List)
                return things.entry(self.checked_position(things, term))
            case t.Pair():
                return scope.scalar(term.left) * len(term.right.type.kind.items) + scope.scalar(term.right)
            case t.Shortfall():
                return self.reductions.shortfall(term)
            case t.LongestPath():
                return self.graph.longest_path(term)
            case t.Does() | t.Would():
                return self._with_statements(self, term)
            case t.TimesSeen():
                return self.position_history.times_seen(term)
            case t.Between():
                first, last = (self.b.hold(self.b.limited(scope.scalar(end))) for end in term.children)
                return Range(first, last)
            case t.TupleOf():
                return Ranking(tuple(map(scope.held, term.args)))
            case t.Choose():
                return self.fusion.chosen(term) if isinstance(term.type, BagType | ListType) else self._choose(term)
            case t.LetIn():
                with scope.entering(term):
                    return scope.value(term.body)
            case t.Each() | t.ListOf() | t.Convert() | t.Join():
                return self.fusion.materialized(term)
            case t.Without():
                return self.fusion.without(term)
            case t.Ranked():
                return self.sorting.sorted(term) if term.name == "sorted" else self.sorting.best(term)
            case _:
                assert_never(term)

    def _built_in(self, term: t.BuiltIn) -> Value:
        args = term.args
        match term.name:
            case "count":
                return self.reductions.count(*args)
            case "sum":
                return self.reductions.sum(*args)
            case "min" | "max":
                return self.reductions.extreme(term)
            case "abs":
                number = self.scope.held(*args)
                return x.within(x.greatest(number, x.ZERO - number), 0, max(-number.lo, number.hi))
            case "any":
                return self.reductions.any(args[0], wanted=True)
            case "all":
                return x.not_(self.reductions.any(args[0], wanted=False))
            case "first" | "last":
                return self.sorting.end(term)
            case "reversed":
                return self.sorting.reversed(*args)
            case "distinct":
                return self.fusion.source_bits(*args)
            case "copies":
                return self._copies(term)
            case "position":
                return self.sorting.position(*args)
            case "next":
                return self.sorting.next(*args)
            case "starting_with":
                return self.sorting.starting_with(*args)
            case "descending":
                return self.sorting.descending(*args)
            case "step":
                return (self.tiles if args[0].type.kind.tiling else self.boards).step(*args)
            case "around":
                return (self.tiles if args[0].type.kind.tiling else self.boards).around(*args)
            case "offset":
                return (self.tiles if args[0].type.kind.tiling else self.boards).offset(*args)
            case "fits":
                return self.tiles.fits(*args)
            case "region":
                return self.tiles.region(*args)
            case "is_closed":
                return self.tiles.is_closed(*args)
            case "ray":
                return self.containers.gather_list(lambda body: self.boards.each_on_ray(term, body))
            case "line":
                return self.boards.line(*args)
            case "group":
                return self.graph.group(*args)
            case "distance":
                return self.graph.distance(*args)
            case _:
                assert_never(term.name)

    def _copies(self, term: t.BuiltIn) -> Value:
        containers = self.containers
        table = containers.table(term.type.kind.copies(self.players))
        bag = containers.new_bag(term.type)
        items = self.fusion.source_bits(term.args[0])
        self.b.members(items, lambda item: containers.change_amount(bag, item, containers.look_up(table, item)))
        return bag

    def _field(self, term: t.FieldOf) -> Value:
        table = self.constants.field_table(term.field)
        holder = self.scope.scalar(term.holder)
        if not isinstance(term.type, BagType | ListType):
            return self.containers.look_up(table, holder)
        assert table.values
        stride = table.size // len(term.field.values)
        start = self.b.hold(holder * stride)
        if isinstance(term.type, BagType):
            return Bag(table, start, stride - 1, max(table.values[::stride]))
        return List(table, start, stride - 1, *self.layout.bounds(term.type.element))

    def state(self, field: Field, holder: Expr) -> Value:
        area, stride, _ = self.layout.slots[field]
        if isinstance(field.type, BagType):
            return Bag(area, self.b.hold(holder * stride), stride - 1, self.b.largest)
        if isinstance(field.type, ListType):
            return List(area, self.b.hold(holder * stride), stride - 1, *self.layout.bounds(field.type.element))
        return x.load(area, holder, *self.layout.bounds(field.type))

    def _unwrap(self, term: t.Unwrap) -> Value:
        item = self.scope.held(term.inner)
        text = term.span.text
        hint = f"Check first, with `if {text} != none`."
        if isinstance(term.inner, t.Ranked) and term.inner.name == "sole_best":
            hint = f"`sole_best` gives `none` on a tie. Use `best` to take the first of equals. {hint}"
        self.b.fail_if(x.lt(item, 0), "none", f"`{text}` is `none` here, and {type_words(term.type)} is needed", hint)
        return x.within(item, 0, self.layout.bounds(term.type)[1])

    def checked_position(self, things: List, term: t.Entry) -> Expr:
        position = self.scope.held(term.right)
        text = term.left.span.text

        def message(found: int, length: int) -> str:
            return f"`{text}` has no entry {found}: its length is {length}"

        outside = x.or_(x.lt(position, 1), x.lt(things.length, position))
        self.b.fail_if(outside, "not-there", message, "Entries count from 1.", [position, things.length])
        return x.within(position, min(1, things.capacity), things.capacity)

    def _choose(self, term: t.Choose) -> Value:
        test = self.scope.scalar(term.test)
        if test.is_const:
            return self.value(term.then if test.lo else term.otherwise)
        branch = ir.If(test, [], [])
        sides = []
        for block, side in zip(branch.blocks, (term.then, term.otherwise), strict=True):
            with self.b.into(block):
                value = self.value(side)
                sides.append(value.parts if isinstance(value, Ranking) else (value,))
        is_ranking = isinstance(term.type, TupleType)
        results = []
        for then, otherwise in zip(*sides, strict=True):
            assert isinstance(then, Expr) and isinstance(otherwise, Expr)
            if not (is_ranking or any(branch.blocks)):
                return x.choose(test, then, otherwise)
            results.append(var := Var(min(then.lo, otherwise.lo), max(then.hi, otherwise.hi), changes=False))
            branch.blocks[0].append(ir.Assign(var, then))
            branch.blocks[1].append(ir.Assign(var, otherwise))
        self.b.emit(branch)
        return Ranking(tuple(results)) if is_ranking else results[0]

    def compare(self, relation: t.Relation, one: Value, other: Value) -> Expr:
        match relation:
            case "==":
                return self.containers.equal(one, other)
            case "!=":
                return x.not_(self.containers.equal(one, other))
            case "<":
                return self.containers.less(one, other)
            case ">=":
                return x.not_(self.containers.less(one, other))
            case ">":
                return self.containers.less(other, one)
            case "<=":
                return x.not_(self.containers.less(other, one))
            case _:
                assert_never(relation)

    def _arithmetic(self, term: t.Arithmetic) -> Value:
        one = self.scope.scalar(term.left)
        if term.operator in ("/", "%"):
            other = self.scope.held(term.right)
            message = f"this divides by `{term.right.span.text}`, which is 0"
            self.b.fail_if(x.eq(other, 0), "division-by-zero", message, "Check for 0 first.")
            return one // other if term.operator == "/" else one % other
        other = self.scope.scalar(term.right)
        sizes = [max(-side.lo, side.hi) for side in (one, other)]
        if (sizes[0] * sizes[1] if term.operator == "*" else sum(sizes)) > _SAFE_PRODUCT:
            one, other = self.b.limited(one), self.b.limited(other)
        if term.operator == "*":
            return one * other
        return one + other if term.operator == "+" else one - other


def _defeats_vectorizer(term: Term) -> bool:
    match term:
        case t.Call():
            return bool(term.function.modifiers)
        case t.ModifiedParam():
            return bool(term.modifiers)
        case t.BuiltIn():
            return term.name in ("group", "distance")
    return isinstance(term, t.Would | t.TimesSeen | t.LongestPath | t.Shortfall)


WithStatements = Callable[[ExpressionLowerer, t.Does | t.Would], Value]
