"""Rewrites a list of items as a set, where only its members matter, as they do for the arguments of a move.

The demand goes down through calls, `let`s and comprehensions. So the lists on the way become bit sets too, which
`masks` can filter and `constants` can tabulate.
"""

from dataclasses import replace

from ..._model import statements as s
from ..._model import terms as t
from ..._model.footprint import terms_in
from ..._model.terms import Function, Local, Term
from ..._model.types import BagType, ItemType, ListType, SetType

_Sets = dict[Local, Local]
"""For a local that holds a list or a bag, one that holds the set of its items."""


class SetForms:
    """Keeps what it has made, since tables and callees are found by the identity of their terms."""

    def __init__(self) -> None:
        self._terms: dict[Term, Term] = {}
        self._functions: dict[Function, Function] = {}

    def of(self, term: Term) -> Term | None:
        """The set of the term's items. None if there is no better way than to go through its entries."""
        if not (_has_repeats(term) and isinstance(term, t.Call | t.LetIn | t.Choose)):
            return None
        if term not in self._terms:
            self._terms[term] = self._set(term, {})
        return self._terms[term]

    def _set(self, term: Term, sets: _Sets, may_split: bool = True) -> Term:
        loose = self._loosened(term, sets, may_split)
        return loose if isinstance(loose.type, SetType) else t.Convert(SetType(loose.type.element), loose.span, loose)

    def _loosened(self, term: Term, sets: _Sets, may_split: bool) -> Term:
        """A term with the same members: a set, unless it would only be converted."""
        if not _has_repeats(term):
            return term
        type_ = SetType(term.type.element)
        match term:
            case t.Read(local=local) if local in sets:
                return t.read(sets[local], term.span)
            case t.Convert() if isinstance(term.inner.type, SetType):
                return term.inner
            case t.ListOf():
                return replace(term, type=type_)
            case t.Join():
                left, right = (self._set(side, sets, may_split) for side in term.children)
                return replace(term, type=type_, left=left, right=right)
            case t.Choose():
                then, otherwise = (self._set(side, sets, may_split) for side in (term.then, term.otherwise))
                return replace(term, type=type_, then=then, otherwise=otherwise)
            case t.Each():
                element = self._set(term.element, sets, may_split) if term.flattens else term.element
                return replace(term, type=type_, source=self._loosened(term.source, sets, may_split), element=element)
            case t.LetIn():
                return self._let(term, sets, may_split)
            case t.Call() if not term.function.modifiers:
                if (function := term.function) not in self._functions:
                    self._functions[function] = replace(function, body=self._set(function.body, {}))
                return replace(term, type=type_, function=self._functions[function])
            case t.Does():
                return _adding_to_a_set(term, type_) or term
        return term

    def _let(self, term: t.LetIn, sets: _Sets, may_split: bool) -> Term:
        value = term.value
        if may_split and isinstance(value, t.Choose) and all(map(_is_a_constant_list, (value.then, value.otherwise))):
            # With a copy of the body for each list, what follows from the list and one item becomes a table.
            then, otherwise = (self._let(replace(term, value=side), sets, False) for side in value.children[1:])
            return replace(value, type=then.type, then=then, otherwise=otherwise)
        if _has_repeats(value):
            local = replace(term.local, type=SetType(value.type.element))
            body = self._set(term.body, sets | {term.local: local}, may_split)
            if term.local not in body.free:
                return t.LetIn(body.type, term.span, local, self._set(value, sets, may_split), body)
            if local in body.free:
                body = t.LetIn(body.type, term.span, local, self._set(t.read(term.local), {}), body)
        else:
            body = self._set(term.body, sets, may_split)
        return replace(term, type=body.type, body=body)


def _has_repeats(term: Term) -> bool:
    return isinstance(term.type, ListType | BagType) and isinstance(term.type.element, ItemType)


def _is_a_constant_list(term: Term) -> bool:
    return _has_repeats(term) and not (term.dynamic or term.free)


def _adding_to_a_set(term: t.Does, type_: SetType) -> Term | None:
    """For a function that starts a list, only adds items to it, and returns it: the same with a set."""
    returned = {
        t.place_of(one.value) for one in s.statements_in(list(term.block)) if isinstance(one, s.Return) and one.value
    }
    old = returned.pop() if len(returned) == 1 else None
    if not (isinstance(old, Local) and old in term.declared):
        return None
    new = replace(old, type=type_)

    def rewritten(statement: s.Statement) -> s.Statement:
        match statement:
            case s.Let(local=local, value=value) if local is old:
                return s.Let(statement.span, new, t.Convert(type_, value.span, value))
            case s.Transfer(what=what, number=None | t.Const(value=1), source=None, into=None, target=target) if (
                target and t.is_local(target, old)
            ):
                more = (
                    t.Convert(type_, what.span, what)
                    if what.type.is_collection
                    else t.ListOf(type_, what.span, (what,))
                )
                return s.Assign(statement.span, t.read(new), t.Join(type_, statement.span, t.read(new), more))
            case s.Return():
                return s.Return(statement.span, t.read(new))
        return s.with_blocks(statement, lambda block: list(map(rewritten, block)))

    block = list(map(rewritten, term.block))
    read = terms_in(block)
    if any(old in one.free for one in read):
        return None
    return t.Does(type_, term.span, block, read, term.declared | {new})
