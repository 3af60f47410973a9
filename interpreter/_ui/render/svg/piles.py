"""In which piles the things lie that an argument is picked from, so that a click on the right copy picks it."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from ...._model import terms as t
from ...._model.terms import Local, Term
from ..text.terms import unwrapped
from .explain import Bindings, Explainer, UnknownValue


class Pile(NamedTuple):
    """With no `seat`, it is anyone's. With no `field`, the things may lie anywhere."""

    field: str
    seat: int | None = None


class _Scope(NamedTuple):
    """`origins` has, for a local whose value is not needed, the term that it comes from."""

    names: Bindings
    origins: "dict[Local, tuple[Term, _Scope]]"

    def with_origin(self, local: Local, term: Term) -> "_Scope":
        return _Scope(self.names, self.origins | {local: (term, self)})


class PileFinder:
    def __init__(self, explainer: Explainer, definitions: Mapping[Local, Term]) -> None:
        self.explainer = explainer
        self.definitions = definitions

    def of(self, source: Term, names: Bindings) -> list[Pile]:
        return list(dict.fromkeys(self._piles(source, _Scope(names, {}))))

    def _seat(self, term: Term | None, scope: _Scope) -> int | None:
        with suppress(UnknownValue):
            if term and term.type.item_kind is self.explainer.rules.player:
                seat = self.explainer.value(term, scope.names)
                return seat if isinstance(seat, int) else None
        return None

    def _piles(self, term: Term, scope: _Scope) -> Iterator[Pile]:
        match term := unwrapped(term):
            case t.StateOf():
                holder = term.holder.left if isinstance(term.holder, t.Pair) else term.holder
                yield Pile(term.field.name, self._seat(holder, scope))
            case t.Read() if term.local in scope.origins:
                yield from self._piles(*scope.origins[term.local])
            case t.Read() if term.local in self.definitions:
                yield from self._piles(self.definitions[term.local], scope)
            case t.Call():
                pairs = list(zip(term.function.params, term.args, strict=True))
                seats = {param: seat for param, arg in pairs if (seat := self._seat(arg, scope)) is not None}
                yield from self._piles(
                    term.function.body, _Scope(dict(seats), {one: (arg, scope) for one, arg in pairs})
                )
            case t.LetIn():
                yield from self._piles(term.body, scope.with_origin(term.local, term.value))
            case t.Each():
                yield from self._piles(term.element, scope.with_origin(term.local, term.source))
            case t.Ranked():
                yield from self._piles(term.source, scope)
            case t.Without() | t.Entry():
                yield from self._piles(term.left, scope)
            case t.Choose():
                yield from (pile for side in (term.then, term.otherwise) for pile in self._piles(side, scope))
            case t.Join() | t.ListOf() if term.children:
                yield from (pile for part in term.children for pile in self._piles(part, scope))
            case t.BuiltIn(name="first" | "last" | "reversed" | "distinct"):
                yield from self._piles(term.args[0], scope)
            case _:
                yield Pile("")
