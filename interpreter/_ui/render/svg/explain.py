"""The values behind a rule, in words, as far as one viewer may know them."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from ...._api import Game, machine_of, rules_of
from ...._compiler.lower.term_queries import Answer, Carried, TermQueries
from ...._knowledge.visibility import Viewer, frozen
from ...._machine.python.source import CheckFailed
from ...._model import terms as t
from ...._model.terms import Local, Term
from ...._model.types import BOOL, BagType, DescendingType, ListType, RangeType, TupleType, Type, Unsettled
from ...._program import code as ir
from ...._program.values import amounts, entries
from ..preview.masking import Query, compiled, masked
from ..preview.unknown import Uncertain
from ..text.sentences import thing_words
from ..text.terms import OPPOSITES, RELATIONS, TermWords, unwrapped
from ..text.words import plain_words, value_words

Bindings = dict[Local, Carried]
UNSEEN = "it turns on what you cannot see"
MOST_DEPTH = 3
_MOST_ENTRIES = 8
_MOST_QUERIES = 1_500


class UnknownValue(Exception):
    """The viewer may not know the value, or it has none here."""


class Reason(NamedTuple):
    text: str
    parts: "tuple[Reason, ...]" = ()

    def data(self) -> dict[str, Any]:
        return {"text": self.text, "parts": [part.data() for part in self.parts]}


def bindings_of(names: tuple[Local, ...], values: list[Any]) -> Bindings:
    return {local: frozen(local.type, value) for local, value in zip(names, values, strict=True)}


@lru_cache(maxsize=4096)
def _function(game: Game, term: Term, names: frozenset[tuple[Local, Carried]]) -> Query:
    return compiled(TermQueries(machine_of(game).program).code(term, dict(names)))


def _carried(type_: Type, failure: ir.Fail, values: list[Any]) -> Carried:
    try:
        failure.explain(values)
    except Answer as answer:
        with suppress(Uncertain):
            value = frozen(type_, answer.args[0])
            return value if isinstance(value, int) else tuple(map(int, value))
    except Uncertain:
        pass
    raise UnknownValue


class _ValuesPutIn(TermWords):
    """Names each item that an expression stands for."""

    def __init__(self, explainer: "Explainer", names: Bindings, you: Local | None = None) -> None:
        words = {local: explainer.words(local.type, value) for local, value in names.items() if local.type.is_scalar}
        super().__init__(explainer.rules, explainer.game.players, words, you)
        self.explainer = explainer
        self.bindings = names

    def of(self, term: Term) -> str:
        inner = unwrapped(term)
        return self.rules.label(inner.param.name) if isinstance(inner, t.ParamValue) else super().of(term)

    def argument(self, term: Term) -> str:
        with suppress(UnknownValue):
            if term.type.item_kind and not (self.you and t.is_local(term, self.you)):
                return self.explainer.words(term.type, self.explainer.value(term, self.bindings))
        return self.of(term)


class Explainer:
    def __init__(self, game: Game, viewer: Viewer, memory: list[int]) -> None:
        self.game = game
        self.viewer = viewer
        self.rules = rules_of(game)
        self._known = masked(game, memory, viewer)
        self._query_count = 0

    def value(self, term: Term, names: Bindings) -> Carried:
        inner = unwrapped(term)
        if isinstance(inner, t.Read) and (term.type.is_scalar or term is inner) and inner.local in names:
            return names[inner.local]
        self._query_count += 1
        is_no_value = isinstance(term.type, TupleType | DescendingType | Unsettled)
        if is_no_value or not term.free <= names.keys() or self._query_count > _MOST_QUERIES:
            raise UnknownValue
        function = _function(self.game, term, frozenset((local, names[local]) for local in term.free))
        try:
            function(self._known[:] if self.rules.has_speculation else self._known, 0)
        except CheckFailed as failure:  # the query ends in a failure that carries the value
            return _carried(term.type, *failure.args)
        except Uncertain:
            pass
        raise UnknownValue

    def entries(self, term: Term, names: Bindings) -> list[int]:
        found = entries(term.type, self.value(term, names))
        return list(dict.fromkeys(found)) if isinstance(term.type, BagType) else found

    def copies(self, term: Term, names: Bindings, entry: int) -> int:
        """Of a bag, `entries` gives each once."""
        return amounts(term.type, self.value(term, names))[entry] if isinstance(term.type, BagType) else 1

    def words(self, type_: Type, value: Carried) -> str:
        type_ = ListType(type_.element) if isinstance(type_, RangeType) else type_
        return plain_words(
            thing_words(type_, value) if type_.is_scalar and isinstance(value, int) else value_words(type_, value)
        )

    def phrase(self, term: Term, names: Bindings, you: Local | None = None) -> str:
        """What a term stands for, with the values of its local names put in. `you` stands for the reader."""
        return _ValuesPutIn(self, names, you).of(term)

    def brief(self, term: Term, names: Bindings) -> str:
        """An item by its name."""
        return _ValuesPutIn(self, names).argument(term)

    def with_value(self, term: Term, names: Bindings, you: Local | None = None) -> str:
        phrase = self.phrase(term, names, you)
        if isinstance(term.type, TupleType):
            return phrase
        value = self.words(term.type, self.value(term, names))
        return (
            phrase if phrase in (value, f"[{value}]") or isinstance(unwrapped(term), t.Const) else f"{phrase} ({value})"
        )

    def why(self, term: Term, names: Bindings, depth: int = 0) -> Reason:
        """The term's value, and under it what decided that."""
        try:
            if term.type == BOOL:
                return self._truth(unwrapped(term), names, depth)
            text = f"{self.phrase(term, names)} is {self.words(term.type, self.value(term, names))}"
            return Reason(text, self.parts(term, names, depth))
        except UnknownValue:
            return Reason(f"{self.phrase(term, names)}: {UNSEEN}")

    def _truth(self, term: Term, names: Bindings, depth: int) -> Reason:
        match term:
            case t.Not():
                return self.why(term.inner, names, depth)
            case t.LetIn():
                return self.why(term.body, names | {term.local: self.value(term.value, names)}, depth)
            case t.And() | t.Or():
                settles = isinstance(term, t.Or)
                for side in term.children:
                    with suppress(UnknownValue):
                        if bool(self.value(side, names)) == settles:
                            return self.why(side, names, depth)
                left, right = (self.why(side, names, depth) for side in term.children)
                return Reason(f"{left.text}, and {right.text}", left.parts + right.parts)
        holds = bool(self.value(term, names))
        match term:
            case t.Compare():
                relation = RELATIONS[term.relation if holds else OPPOSITES[term.relation]]
                text = f"{self.with_value(term.left, names)} {relation} {self.with_value(term.right, names)}"
            case t.In():
                relation = "is in" if holds else "is not in"
                text = f"{self.brief(term.left, names)} {relation} {self.phrase(term.right, names)}"
            case t.BuiltIn(name="any", args=(inner,)) if not isinstance(unwrapped(inner), t.Each):
                text = f"{self.phrase(inner, names)} is {'not empty' if holds else 'empty'}"
            case _:
                text = f"{self.phrase(term, names)}: {'yes' if holds else 'no'}"
        return Reason(text, self.parts(term, names, depth))

    def parts(self, term: Term, names: Bindings, depth: int = 0) -> tuple[Reason, ...]:
        found: list[Reason] = []
        with suppress(UnknownValue):
            for part in self._parts(unwrapped(term), names, depth + 1) if depth < MOST_DEPTH else ():
                found.append(part)
        return tuple(found)

    def _parts(self, term: Term, names: Bindings, depth: int) -> Iterator[Reason]:
        match term:
            case t.Call():
                inner = {
                    local: self.value(arg, names) for local, arg in zip(term.function.params, term.args, strict=True)
                }
                if self.value(term.function.body, inner) != self.value(term, names):
                    yield Reason("a power changes it")
                elif term.type == BOOL:
                    yield self.why(term.function.body, inner, depth)
                else:
                    yield from self.parts(term.function.body, inner, depth)
            case t.LetIn():
                yield from self.parts(term.body, names | {term.local: self.value(term.value, names)}, depth - 1)
            case t.Choose():
                yield self.why(term.test, names, depth)
                yield from self.parts(term.then if self.value(term.test, names) else term.otherwise, names, depth)
            case t.Ranked():
                keys = key.args if isinstance(key := unwrapped(term.key), t.TupleOf) else (key,)
                for entry in self.entries(term.source, names)[:_MOST_ENTRIES]:
                    own = names | {term.local: entry}
                    values = ", ".join(self.why(one, own, MOST_DEPTH).text for one in keys)
                    yield Reason(f"{self.words(term.local.type, entry)}: {values}")
            case t.BuiltIn(name="any" | "all" | "count" | "sum", args=(inner_term,)):
                if isinstance(each := unwrapped(inner_term), t.Each):
                    yield from self._entries_that_count(term.name, each, names, depth)
            case t.Compare() | t.Arithmetic() | t.BuiltIn(name="min" | "max"):
                for side in map(unwrapped, term.children):
                    if isinstance(term, t.Compare) or isinstance(side, t.Arithmetic):
                        yield from self.parts(side, names, depth - 1)
                    elif side.children:
                        yield self.why(side, names, depth)

    def _entries_that_count(self, name: str, each: t.Each, names: Bindings, depth: int) -> Iterator[Reason]:
        """For `any` and `all`, the first that settles it."""
        local = each.local
        span = each.span
        kept = t.Each(ListType(local.type), span, local, each.source, each.condition, t.read(local))
        for entry in self.entries(kept, names)[: 50 if name in ("any", "all") else _MOST_ENTRIES]:
            own = names | {local: entry}
            if each.is_filter:
                yield Reason(self.words(local.type, entry))
            elif bool(self.value(each.element, own)) == (name != "all"):
                yield self.why(each.element, own, depth if name in ("any", "all") else MOST_DEPTH)
            else:
                continue
            if name in ("any", "all"):
                return
