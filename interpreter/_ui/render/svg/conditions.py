"""What makes a condition true or false, as a player would say it: "3 blue short", and not a formula."""

from collections.abc import Sequence
from contextlib import suppress

from ...._base.wording import listed
from ...._model import statements as s
from ...._model import terms as t
from ...._model.terms import Term
from ...._model.types import INT
from ...._program.values import amounts
from ..text.sorts import are_goods
from ..text.terms import unwrapped
from .explain import Bindings, Explainer, UnknownValue


class ConditionWords:
    def __init__(self, explainer: Explainer) -> None:
        self.explainer = explainer
        self.rules = explainer.rules

    def number(self, term: Term, names: Bindings) -> int:
        value = self.explainer.value(term, names)
        assert isinstance(value, int)
        return value

    def inside(self, call: t.Call, names: Bindings) -> Bindings:
        pairs = zip(call.function.params, call.args, strict=True)
        return {local: self.explainer.value(arg, names) for local, arg in pairs}

    def let(self, term: t.LetIn, names: Bindings) -> Bindings:
        return names | {term.local: self.explainer.value(term.value, names)}

    def said(self, term: Term, names: Bindings, holds: bool) -> str:
        """What makes the condition true, or false."""
        with suppress(UnknownValue):
            if words := self._plainly(unwrapped(term), names, holds):
                return words
        return self.explainer.why(term, names).text

    def _plainly(self, term: Term, names: Bindings, holds: bool) -> str:
        """Empty if there is no plain way to say it."""
        match term:
            case t.Not():
                return self._plainly(unwrapped(term.inner), names, not holds)
            case t.LetIn():
                return self._plainly(unwrapped(term.body), self.let(term, names), holds)
            case t.And() | t.Or():
                sides = [side for side in term.children if self._is(side, names, holds)]
                if holds and isinstance(term, t.Or):
                    sides = sides[:1]
                sides = [side for side in sides if side.dynamic] or sides
                told = sides if isinstance(term, t.And) and not holds else sides[-1:]  # all that is lacking
                words = dict.fromkeys(self._plainly(unwrapped(side), names, holds) for side in told)
                return "; also, ".join(filter(None, words))
            case t.Choose():
                test = bool(self.explainer.value(term.test, names))
                return self._chosen(term.then if test else term.otherwise, (term.test, test), names, holds)
            case t.Does():
                return self._returned(term.block, dict(names), None, holds) or ""
            case t.Call():
                return self._called(term, names, holds)
            case t.Would():
                calls = (one for one in t.walk(term.condition) if isinstance(one, t.Call))
                given = (self.rules.display.reasons.get(call.function.name) for call in calls)
                return next(
                    filter(None, given), f"afterwards this has to hold: {self.explainer.phrase(term.condition, names)}"
                )
            case t.Compare():
                return self._compared(term, names, holds)
            case t.In():
                where = self.explainer.phrase(term.right, names)
                return f"{self.explainer.brief(term.left, names)} is {'already' if holds else 'not'} in {where}"
            case t.BuiltIn(name="any" | "all", args=(inner,)):
                return self._quantified(term.name, unwrapped(inner), names, holds)
            case t.StateOf() | t.FieldOf() if term.holder:
                truth = f"{'' if holds else 'not '}{self.rules.label(term.field.name).removeprefix('is ')}"
                return f"{self.explainer.brief(term.holder, names)}: {truth}"
            case t.Read(local=named) | t.StateOf(field=named):
                return f"{'' if holds else 'not '}{self.rules.label(named.name)}"
        return ""

    def _is(self, term: Term, names: Bindings, holds: bool) -> bool:
        with suppress(UnknownValue):
            return bool(self.explainer.value(term, names)) == holds
        return False

    def _chosen(self, result: Term, test: tuple[Term, bool] | None, names: Bindings, holds: bool) -> str:
        """A bare `false` is explained by the test that led to it."""
        if isinstance(unwrapped(result), t.Const) and test:
            return self._plainly(unwrapped(test[0]), names, test[1])
        return self._plainly(unwrapped(result), names, holds)

    def _returned(
        self, block: Sequence[s.Statement], names: Bindings, test: tuple[Term, bool] | None, holds: bool
    ) -> str | None:
        """Follows a function's statements to its `return`. None if the block ends without one."""
        for statement in block:
            if isinstance(statement, s.Return) and statement.value:
                return self._chosen(statement.value, test, names, holds)
            if isinstance(statement, s.Let):
                names[statement.local] = self.explainer.value(statement.value, names)
            elif isinstance(statement, s.If):
                is_met = bool(self.explainer.value(statement.condition, names))
                inner = statement.then if is_met else statement.otherwise
                if (words := self._returned(inner, names, (statement.condition, is_met), holds)) is not None:
                    return words
            else:
                return ""
        return None

    def _called(self, call: t.Call, names: Bindings, holds: bool) -> str:
        function = call.function
        if given := self.rules.display.reasons.get(function.name):
            return given
        inner = self.inside(call, names)
        if not self._is(function.body, inner, holds):
            return "a power forbids it" if function.modifiers else ""
        label = self.rules.label(function.name)
        return self._plainly(unwrapped(function.body), inner, holds) or f"{label}: {'yes' if holds else 'no'}"

    def _quantified(self, name: str, inner: Term, names: Bindings, holds: bool) -> str:
        if isinstance(inner, t.Without) and holds:
            lacking = amounts(inner.type, self.explainer.value(inner, names))
            parts = [f"{count} {self.explainer.words(inner.type.element, item)}" for item, count in lacking.items()]
            return f"{listed(parts)} short"
        if not isinstance(inner, t.Each):
            return f"{self.explainer.phrase(inner, names)} is {'not empty' if holds else 'empty'}"
        if holds != (name == "any"):  # no single entry settles it
            return ""
        test = inner.condition if inner.is_filter else inner.element
        for entry in self.explainer.entries(inner.source, names)[:50]:
            own = names | {inner.local: entry}
            if self._is(inner.condition, own, True) and self._is(test, own, holds):
                return self._plainly(unwrapped(test), own, holds)
        return ""

    def _compared(self, term: t.Compare, names: Bindings, holds: bool) -> str:
        left, right = unwrapped(term.left), unwrapped(term.right)
        for side in (left, right):
            if isinstance(side, t.Call) and (given := self.rules.display.reasons.get(side.function.name)):
                return given
        if term.relation in ("==", "!="):
            subject = max(left, right, key=lambda side: (isinstance(side, t.StateOf | t.FieldOf), side.dynamic))
            if not subject.type.is_scalar or isinstance(subject, t.Read | t.Const):
                return ""
            value = self.explainer.words(subject.type, self.explainer.value(subject, names))
            return f"{self.explainer.phrase(subject, names)} is {value}"
        if holds or left.type != INT:
            return ""
        need, have = (left, right) if term.relation in ("<", "<=") else (right, left)
        is_strict = term.relation in ("<", ">")
        owned = self.number(have, names)
        noun = self._noun(have, names)
        if parts := self._shortages(need, names):
            cover = f", and {owned} {noun} cannot make up for that" if owned and noun else ""
            return f"{listed(parts)} short{cover}"
        if noun and is_strict and not owned:
            return f"no {noun} left"
        if noun and not (is_strict and need.dynamic):
            return f"{self.number(need, names) + is_strict - owned} {noun} short"
        if isinstance(have, t.Read) and len(have.local.name) <= 2:  # its name means nothing to a player
            return "not at this point"
        if isinstance(need, t.Const):
            least = f", and has to be at least {need.value + is_strict}" if owned or need.value else ""
            return f"{self.explainer.phrase(have, names)} is {owned}{least}"
        return f"{self._valued(need, names)} is {'not less' if is_strict else 'more'} than {self._valued(have, names)}"

    def _valued(self, term: Term, names: Bindings) -> str:
        if isinstance(term, t.Read) and len(term.local.name) > 2:
            return f"{self.rules.label(term.local.name)} ({self.number(term, names)})"
        return self.explainer.with_value(term, names)

    def _noun(self, term: Term, names: Bindings) -> str:
        """What a number counts, if it is something that a seat has."""
        match term := unwrapped(term):
            case t.StateOf() if term.field.owner is self.rules.player:
                return self.rules.label(term.field.name)
            case t.Amount():
                return self.explainer.brief(term.right, names)
            case t.BuiltIn(name="count", args=(inner,)) if isinstance(unwrapped(inner), t.StateOf):
                kind = inner.type.element.item_kind
                is_of_goods = kind and are_goods(self.rules, kind) and self._noun(inner, names)
                return self.rules.label(kind.name) if kind and is_of_goods else self._noun(inner, names)
            case t.Read() if term.local.changed:
                return self.rules.label(term.local.name).removesuffix(" left")
        return ""

    def _shortages(self, term: Term, names: Bindings) -> list[str]:
        """For a sum of `max(0, need - have)` over some goods: each that is short."""
        match term := unwrapped(term):
            case t.Call() if not term.function.modifiers:
                return self._shortages(term.function.body, self.inside(term, names))
            case t.BuiltIn(name="sum", args=(t.Each(element=t.BuiltIn(name="max", args=(_, _))) as each,)):
                parts = []
                for entry in self.explainer.entries(each.source, names):
                    own = names | {each.local: entry}
                    if self._is(each.condition, own, True) and (short := self.number(each.element, own)) > 0:
                        parts.append(f"{short} {self.explainer.words(each.local.type, entry)}")
                return parts
        return []
