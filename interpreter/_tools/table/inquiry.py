"""The values behind a rule, in words, as far as one viewer may know them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from ..._api import Game, knowledge_of, machine_of, rules_of
from ..._base.diagnostics import RulesError
from ..._compiler.lower.inquiries import Answer, Carried, Inquiries
from ..._knowledge.sight import Viewer, frozen
from ..._model import terms as t
from ..._model.terms import Local, Term
from ..._model.types import BOOL, BagType, DescendingType, ListType, RangeType, TupleType, Type, Unsettled
from ..._program.values import amounts, entries
from ..words.words import plain_words, value_words

Names = dict[Local, Carried]
UNSEEN = "it turns on what you cannot see"
_DEEPEST, _MOST_ENTRIES, _MOST_QUESTIONS = 3, 8, 1_500
_RELATIONS = {
    "==": "is",
    "!=": "is not",
    "<": "is less than",
    "<=": "is at most",
    ">": "is more than",
    ">=": "is at least",
}
_OPPOSITES = {"==": "!=", "!=": "==", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}


class Unknown(Exception):
    """The viewer may not know the value, or it has none here."""


class Reason(NamedTuple):
    text: str
    parts: "tuple[Reason, ...]" = ()

    def data(self) -> dict[str, Any]:
        return {"text": self.text, "parts": [part.data() for part in self.parts]}


def names_from(names: tuple[Local, ...], values: list[Any]) -> Names:
    return {local: frozen(local.type, value) for local, value in zip(names, values, strict=True)}


def _bare(term: Term) -> Term:
    while isinstance(term, t.Widen | t.Unwrap | t.Convert | t.AtMostOne):
        term = term.inner
    return term


class Inquiry:
    """`memory` is the state that it asks about, and may be changed between questions."""

    def __init__(self, game: Game, viewer: Viewer, memory: list[int]) -> None:
        self.game, self.viewer, self.memory, self.rules = game, viewer, memory, rules_of(game)
        self._inquiries = Inquiries(machine_of(game).program)
        self._questions = 0

    def value(self, term: Term, names: Names) -> Carried:
        if (
            isinstance(_bare(term), t.Read)
            and (term.type.is_scalar or term is _bare(term))
            and term.free <= names.keys()
        ):
            return names[next(iter(term.free))]
        self._questions += 1
        is_no_value = isinstance(term.type, TupleType | DescendingType | Unsettled)
        if is_no_value or not term.free <= names.keys() or self._questions > _MOST_QUESTIONS:
            raise Unknown
        code, found = self._inquiries.code(term, names), []

        def ask(memory: list[int]) -> None:
            try:
                machine_of(self.game).python.ask_once(code, memory)
            except Answer as answer:
                found.append(frozen(term.type, answer.args[0]))
            except RulesError:
                pass

        if knowledge_of(self.game).sight.reads_the_unseen(self.memory, self.viewer, ask) or not found:
            raise Unknown
        return found[0]

    def entries(self, term: Term, names: Names) -> list[int]:
        found = entries(term.type, self.value(term, names))
        return list(dict.fromkeys(found)) if isinstance(term.type, BagType) else found

    def copies(self, term: Term, names: Names, entry: int) -> int:
        """Of a bag, `entries` gives each once."""
        return amounts(term.type, self.value(term, names))[entry] if isinstance(term.type, BagType) else 1

    def words(self, type_: Type, value: Carried) -> str:
        type_ = ListType(type_.element) if isinstance(type_, RangeType) else type_
        return plain_words(value_words(type_, value))

    def phrase(self, term: Term, names: Names) -> str:
        """What a term stands for, with the values of its local names put in."""
        match term := _bare(term):
            case t.Read() if term.local in names and term.type.is_scalar:
                return self.words(term.type, names[term.local])
            case t.StateOf(holder=None):
                return self.rules.label(term.field.name)
            case t.StateOf(holder=holder) | t.FieldOf(holder=holder) if holder and not isinstance(holder, t.Pair):
                return f"{self.phrase(holder, names)}'s {self.rules.label(term.field.name)}"
            case t.Amount():
                return f"the {self.phrase(term.right, names)} in {self.phrase(term.left, names)}"
            case t.Call():
                args = ", ".join(self._brief(arg, names) for arg in term.args)
                return plain_words(term.function.name) + f" ({args})" * bool(args)
            case t.BuiltIn(name="count", args=(inner,)) if not isinstance(_bare(inner), t.Each):
                return f"the size of {self.phrase(inner, names)}"
        known = {local.name: self.words(local.type, value) for local, value in names.items() if local.type.is_scalar}
        return re.sub(r"(?<![\w.])\w+(?![\w(])", lambda word: known.get(word[0], word[0]), term.span.text)

    def _brief(self, term: Term, names: Names) -> str:
        with suppress(Unknown):
            if term.type.item_kind:
                return self.words(term.type, self.value(term, names))
        return self.phrase(term, names)

    def _with_value(self, term: Term, names: Names) -> str:
        phrase = self.phrase(term, names)
        if isinstance(term.type, TupleType):
            return phrase
        value = self.words(term.type, self.value(term, names))
        return phrase if phrase in (value, f"[{value}]") or isinstance(_bare(term), t.Const) else f"{phrase} ({value})"

    def why(self, term: Term, names: Names, depth: int = 0) -> Reason:
        """The term's value, and under it what decided that."""
        try:
            if term.type == BOOL:
                return self._truth(_bare(term), names, depth)
            text = f"{self.phrase(term, names)} is {self.words(term.type, self.value(term, names))}"
            return Reason(text, self.parts(term, names, depth))
        except Unknown:
            return Reason(f"{self.phrase(term, names)}: {UNSEEN}")

    def _truth(self, term: Term, names: Names, depth: int) -> Reason:
        match term:
            case t.Not():
                return self.why(term.inner, names, depth)
            case t.LetIn():
                return self.why(term.body, names | {term.local: self.value(term.value, names)}, depth)
            case t.And() | t.Or():
                settles = isinstance(term, t.Or)
                for side in term.children:
                    with suppress(Unknown):
                        if bool(self.value(side, names)) == settles:
                            return self.why(side, names, depth)
                left, right = (self.why(side, names, depth) for side in term.children)
                return Reason(f"{left.text}, and {right.text}", left.parts + right.parts)
        holds = bool(self.value(term, names))
        match term:
            case t.Compare():
                relation = _RELATIONS[term.relation if holds else _OPPOSITES[term.relation]]
                text = f"{self._with_value(term.left, names)} {relation} {self._with_value(term.right, names)}"
            case t.In():
                text = f"{self._brief(term.left, names)} is {'not ' * (not holds)}in {self.phrase(term.right, names)}"
            case t.BuiltIn(name="any", args=(inner,)) if not isinstance(_bare(inner), t.Each):
                text = f"{self.phrase(inner, names)} is {'not ' * holds}empty"
            case _:
                text = f"{self.phrase(term, names)}: {'yes' if holds else 'no'}"
        return Reason(text, self.parts(term, names, depth))

    def parts(self, term: Term, names: Names, depth: int = 0) -> tuple[Reason, ...]:
        found: list[Reason] = []
        with suppress(Unknown):
            for part in self._parts(_bare(term), names, depth + 1) if depth < _DEEPEST else ():
                found.append(part)
        return tuple(found)

    def _parts(self, term: Term, names: Names, depth: int) -> Iterator[Reason]:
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
                keys = key.args if isinstance(key := _bare(term.key), t.TupleOf) else (key,)
                for entry in self.entries(term.source, names)[:_MOST_ENTRIES]:
                    own = names | {term.local: entry}
                    values = ", ".join(self.why(one, own, _DEEPEST).text for one in keys)
                    yield Reason(f"{self.words(term.local.type, entry)}: {values}")
            case t.BuiltIn(name="any" | "all" | "count" | "sum", args=(inner_term,)):
                if isinstance(each := _bare(inner_term), t.Each):
                    yield from self._entries_that_count(term.name, each, names, depth)
            case t.Compare() | t.Arithmetic() | t.BuiltIn(name="min" | "max"):
                for side in map(_bare, term.children):
                    if isinstance(term, t.Compare) or isinstance(side, t.Arithmetic):
                        yield from self.parts(side, names, depth - 1)
                    elif side.children:
                        yield self.why(side, names, depth)

    def _entries_that_count(self, name: str, each: t.Each, names: Names, depth: int) -> Iterator[Reason]:
        """For `any` and `all`, the first that settles it."""
        local, span = each.local, each.span
        kept = t.Each(ListType(local.type), span, local, each.source, each.condition, t.read(local))
        for entry in self.entries(kept, names)[: 50 if name in ("any", "all") else _MOST_ENTRIES]:
            own = names | {local: entry}
            if each.is_filter:
                yield Reason(self.words(local.type, entry))
            elif bool(self.value(each.element, own)) == (name != "all"):
                yield self.why(each.element, own, depth if name in ("any", "all") else _DEEPEST)
            else:
                continue
            if name in ("any", "all"):
                return
