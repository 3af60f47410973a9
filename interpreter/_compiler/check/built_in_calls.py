"""Checks the calls of built-in functions against their signatures."""

from typing import Protocol, get_args

from ..._base.source import Span
from ..._model import terms as t
from ..._model.statements import Block
from ..._model.terms import Local, Term, error_term
from ..._model.types import (
    BOOL,
    ERROR,
    INT,
    SHAPES,
    BagType,
    DescendingType,
    ItemType,
    Kind,
    ListType,
    SetType,
    Type,
    collection,
    or_none,
)
from ..._source.parse.syntax import Syntax
from .builtins import BUILT_INS
from .conversions import coerce, converted, mismatch, ranking_key, storage_type, unwrapped
from .names import Names, Scope

_MOST_SORTS_IN_A_COST = 60
_RANKERS: dict[str, t.Ranker] = {name: name for name in get_args(t.Ranker)}
_BUILT_IN_NAMES: dict[str, t.BuiltInName] = {name: name for name in get_args(t.BuiltInName)}


class _Expressions(Protocol):
    def check(self, node: Syntax, scope: Scope, expected: Type | None = None) -> Term: ...
    def typed(self, node: Syntax, scope: Scope, wanted: Type) -> Term: ...
    def collection(self, node: Syntax, scope: Scope, expected: Type | None = None) -> Term: ...
    def selecting(self, subject: Syntax, condition: Syntax, scope: Scope) -> tuple[Local, Term] | None: ...
    def speculation(self, block: Block, condition: Term, span: Span) -> Term: ...


class BuiltInCalls:
    def __init__(self, expressions: _Expressions, names: Names) -> None:
        self.expressions = expressions
        self.names = names
        self.rules = names.rules
        self.report = names.report

    def call(self, name: Syntax, args: list[Syntax], span: Span, scope: Scope) -> Term:
        built_in = BUILT_INS[name.text]
        self.names.refer(name.span, name.span, built_in.usage, built_in.doc)
        for form in built_in.forms:
            *wanted, _, result = form.split()
            wanted *= len(args) if wanted in (["numbers"], ["values"]) else 1
            if len(wanted) == len(args) > 0 and (wanted != ["key"] or args[0].rule == "ranking"):
                break
        else:
            message = f"`{name.text}` cannot take these arguments"
            self.report.error("argument-count", name.span, message, f"Write `{built_in.usage}`.")
            return error_term(span)
        own_checks = {"would": self._would, "times_seen": self._times_seen, "longest_path": self._longest_path}
        if check := (own_checks | {"fits": self._fits, "shortfall": self._shortfall}).get(name.text):
            return check(args, span, scope)
        if wanted == ["key"]:
            return self._ranked(_RANKERS[name.text], result, args[0], span, scope)
        by_position = {}
        element = ERROR
        for index in reversed(range(len(args))) if wanted[0] == "T" else range(len(args)):
            by_position[index] = term = self._argument(name.text, wanted[index], args[index], scope, element)
            if element == ERROR and term.type != ERROR:
                element = term.type.element if term.type.is_collection else term.type
        terms = tuple(by_position[index] for index in range(len(args)))
        if any(term.type == ERROR for term in terms):
            return error_term(span)
        return t.BuiltIn(_result_type(result, element), span, terms, _BUILT_IN_NAMES[name.text])

    def _ranked(self, name: t.Ranker, result: str, ranking: Syntax, span: Span, scope: Scope) -> Term:
        self.names.scopes.append((span, scope := Scope(scope)))
        found = self.expressions.selecting(ranking.children[0], ranking.children[1], scope)
        if found is None:
            return error_term(span)
        local, source = found
        key = ranking_key(self.expressions.check(ranking.children[2], scope), self.report)
        if isinstance(key.type, DescendingType):
            key = mismatch(key, "a number", self.report, "`descending` is for comparisons and for `ties`.")
        if ERROR in (source.type, key.type):
            return error_term(span)
        return t.Ranked(_result_type(result, local.type), span, local, name, source, key=key)

    def _would(self, args: list[Syntax], span: Span, scope: Scope) -> Term:
        if args[0].rule != "call" or not self.names.block:
            hint = "Write `would(procedure(...), condition)`."
            self.report.error("syntax", args[0].span, "the call of a procedure is needed here", hint)
            return error_term(span)
        block = self.names.block(Syntax("block", span, [Syntax("perform", args[0].span, args[:1])]), scope)
        return self.expressions.speculation(block, self.expressions.typed(args[1], scope, BOOL), span)

    def _times_seen(self, args: list[Syntax], span: Span, scope: Scope) -> Term:
        term = t.TimesSeen(INT, span, tuple(self._times_seen_part(arg, scope) for arg in args))
        self.rules.position_histories.append(term)
        return term

    def _times_seen_part(self, node: Syntax, scope: Scope) -> tuple[Local | None, Term]:
        """Checks one argument of `times_seen`. There `cell.piece` stands for the piece of every cell."""
        name = node.children[0].text if node.rule == "field" else ""
        local = None
        kind = None if name in scope.names and name != "player" else self.rules.kinds.get(name)
        if kind and node.children[1].text in kind.state:
            local = self.names.bind(scope := Scope(scope), name, kind.type, node.span)
        term = self.expressions.check(node, scope)
        if not (term.type.is_scalar or term.type.is_collection):
            return None, mismatch(term, "a single value or a collection", self.report)
        for other in sorted(term.free - {local}, key=lambda other: other.name)[:1]:
            hint = "Use state here. What `let` names can be kept under `state` too."
            message = f"this is remembered at every decision, and `{other.name}` is known only here"
            self.report.error("unknown-name", node.span, message, hint)
        return local, coerce(term, storage_type(term.type), self.report)

    def _longest_path(self, args: list[Syntax], span: Span, scope: Scope) -> Term:
        length: Term = t.Const(INT, span, 1)
        if args[0].rule == "ranking":
            self.names.scopes.append((args[0].span, inner := Scope(scope)))
            subject, condition, key = args[0].children
            if not (found := self.expressions.selecting(subject, condition, inner)):
                return error_term(span)
            (local, links) = found
            length = self.expressions.typed(key, inner, INT)
        else:
            links = self.expressions.collection(args[0], scope)
            local = Local("", links.type.element if links.type != ERROR else ERROR, span)
        kind = local.type.item_kind
        if not (kind and kind.ends):
            hint = "Links are the items of a kind with `links`, or the edges among `sites` with `rim: true`."
            return mismatch(links, "a collection of links", self.report, hint)
        places = kind.ends.type
        through = self.expressions.typed(args[1], scope, places) if args[1:] else t.Whole(places, span)
        return t.LongestPath(
            INT, span, local, source=coerce(links, SetType(kind.type), self.report), key=length, through=through
        )

    def _shortfall(self, args: list[Syntax], span: Span, scope: Scope) -> Term:
        cost = self._argument("shortfall", "K", args[0], scope, ERROR)
        if cost.type == ERROR:
            return error_term(span)
        if args[1].rule != "ranking":
            hint = f"Write `{BUILT_INS['shortfall'].usage}`."
            self.report.error("syntax", args[1].span, "this does not say what each can pay", hint)
            return error_term(span)
        if len(cost.type.kind.items) > _MOST_SORTS_IN_A_COST:
            return mismatch(cost, f"a cost in a kind of at most {_MOST_SORTS_IN_A_COST} items", self.report)
        self.names.scopes.append((args[1].span, inner := Scope(scope)))
        subject, condition, key = args[1].children
        if not (found := self.expressions.selecting(subject, condition, inner)):
            return error_term(span)
        items = self.expressions.typed(key, inner, SetType(cost.type.element))
        return t.Shortfall(
            INT,
            span,
            local=found[0],
            cost=coerce(cost, BagType(cost.type.element), self.report),
            source=found[1],
            key=items,
        )

    def tile_on_place(self, tile: Syntax, place: Syntax, scope: Scope) -> tuple[Term, Term] | None:
        where = unwrapped(self.expressions.check(place, scope))
        kind = where.type.item_kind
        if kind and kind.tiling and kind.tiling.places is kind:
            return self.expressions.typed(tile, scope, kind.tiling.tiles.type), where
        mismatch(where, "a place on a board of `tiles`", self.report, "The tile comes first, and then the place.")
        return None

    def _fits(self, args: list[Syntax], span: Span, scope: Scope) -> Term:
        found = self.tile_on_place(args[0], args[1], scope)
        turn = self.expressions.typed(args[2], scope, INT) if args[2:] else t.Const(INT, span, 0)
        return t.BuiltIn(BOOL, span, (*found, turn), "fits") if found else error_term(span)

    def _places_or_links(self, node: Syntax, scope: Scope, place: Type) -> Term:
        """Checks an argument that is either places to go through or links to go along."""
        term = self.expressions.check(node, scope, places := collection(SetType, place))
        kind = term.type.element.item_kind if term.type.is_collection else None
        are_links = kind and kind.ends and kind.ends.type == places
        return coerce(term, SetType(kind.type) if kind and are_links else places, self.report)

    def _argument(self, function: str, wanted: str, node: Syntax, scope: Scope, element: Type) -> Term:
        exact = {
            "int": INT,
            "T": element,
            "direction": self.rules.direction.type,
            "places": collection(SetType, element),
        }
        if wanted in exact or wanted == "P" and element != ERROR:
            return self.expressions.typed(node, scope, exact.get(wanted, element))
        if wanted == "ways":
            return self._places_or_links(node, scope, element)
        if wanted == "part":
            term = unwrapped(self.expressions.check(node, scope))
            kind = term.type.item_kind
            is_a_part = kind and kind.tiling and kind.tiling.parts is kind
            return (
                term if is_a_part else mismatch(term, "a part of a tile", self.report, "`parts: {of: ...}` makes them.")
            )
        if wanted in ("item", "P"):
            term = unwrapped(self.expressions.check(node, scope))
            if not isinstance(term.type, ItemType):
                return mismatch(term, "an item" if wanted == "item" else "a place on a board", self.report)
            board = _board_needed(function, term.type.kind) if wanted == "P" else ""
            return mismatch(term, f"a place on {board}", self.report) if board else term
        if wanted == "numbers":
            term = self.expressions.check(node, scope)
            return term if term.type.is_collection and term.type.element == INT else coerce(term, INT, self.report)
        term = self.expressions.collection(node, scope)
        if term.type == ERROR or wanted == "C":
            return term
        if wanted == "K":
            return (
                term
                if isinstance(term.type.element, ItemType)
                else mismatch(term, "a collection of items", self.report)
            )
        noun, inner = ("numbers", INT) if wanted == "ints" else ("conditions", BOOL)
        hint = f"Write `{function}(... for x in {term.span.text})`, with one of the {noun} at the dots."
        return (
            term
            if converted(term, collection(ListType, inner))
            else mismatch(term, f"a list of {noun}", self.report, hint)
        )


def _board_needed(function: str, kind: Kind) -> str:
    """The sort of board that the function needs, in words. Empty if it works on places of this kind."""
    topology = kind.topology
    grows = kind.tiling and kind.tiling.places is kind
    if function in ("group", "distance"):
        if topology or kind.ends:
            return ""
        return "a board whose places are fixed" if grows else "a board"
    if function == "offset":
        return "" if topology and topology.shape == "grid" or grows else "a grid"
    if topology and topology.steps or grows and function in ("step", "around"):
        return ""
    return "a grid, hex board or track" if topology or grows else "a board"


def _result_type(written: str, element: Type) -> Type:
    """The type that the end of a built-in's signature stands for."""
    if written in SHAPES:
        return collection(SHAPES[written], element)
    return {"int": INT, "bool": BOOL, "T": element, "T?": or_none(element), "descending": DescendingType()}[written]
