"""An expression of the rules, in plain words."""

import re

from ...._base.wording import a
from ...._model import terms as t
from ...._model.rules import Rules
from ...._model.terms import Local, Term
from ...._model.types import BOOL, INT
from .sentences import thing_words
from .words import plain_words

RELATIONS = {
    "==": "is",
    "!=": "is not",
    "<": "is less than",
    "<=": "is at most",
    ">": "is more than",
    ">=": "is at least",
}
OPPOSITES = {"==": "!=", "!=": "==", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}
_LOOSE = (t.Choose, t.Join, t.Without, t.Each, t.Ranked)
_RANKINGS = {
    "sorted": "{}, in rising order of {}",
    "best": "the best of {}, by {}",
    "sole_best": "the best of {} (none if that is a tie), by {}",
}
_SIGNS = {"+": "+", "-": "−", "*": "×", "/": "÷", "%": "modulo"}


def unwrapped(term: Term) -> Term:
    while isinstance(term, t.Widen | t.Unwrap | t.Convert | t.AtMostOne):
        term = term.inner
    return term


def _mixes(whole: t.And | t.Or, side: Term) -> bool:
    return isinstance(unwrapped(side), t.Or if isinstance(whole, t.And) else t.And)


class TermWords:
    """`names` has the words for some locals, and `you` is the one that stands for the reader."""

    def __init__(self, rules: Rules, players: int, names: dict[Local, str], you: Local | None = None) -> None:
        self.rules = rules
        self.players = players
        self.names = names
        self.you = you

    def argument(self, term: Term) -> str:
        return self.of(term)

    def of(self, term: Term) -> str:
        match term := unwrapped(term):
            case t.Const() if term.type.is_scalar:
                return plain_words(thing_words(term.type, term.value))
            case t.ParamValue() if term.type == INT:
                return str(term.param.values[self.players])
            case t.Read() if term.local is self.you:
                return "you"
            case t.Read() if term.local in self.names:
                return self.names[term.local]
            case t.StateOf(holder=None):
                return self.rules.label(term.field.name)
            case t.StateOf(holder=t.Pair() as pair):
                return f"{self._whose(pair.left)} {self.rules.label(term.field.name)} ({self.argument(pair.right)})"
            case t.StateOf(holder=holder) | t.FieldOf(holder=holder) if holder:
                return f"{self._whose(holder)} {self.rules.label(term.field.name)}"
            case t.ModifiedParam():
                return f"{self._whose(term.player)} {self.rules.label(term.param.name)}"
            case t.Amount():
                what = self.argument(term.right)
                lead = "the amount of" if what == "it" or what.startswith("the ") else "the"
                return f"{lead} {what} in {self.part(term.left)}"
            case t.Call():
                args = ", ".join(
                    self.argument(arg) for arg in term.args if not (self.you and t.is_local(arg, self.you))
                )
                name = self.rules.label(term.function.name)
                is_yours = self.you and len(term.args) == 1 and not args
                return f"{name} ({args})" if args else f"your {name}" if is_yours else name
            case t.Arithmetic(operator="-", left=t.Const(value=0), right=t.Const() as size):
                return f"−{size.value}"
            case t.Arithmetic():
                return f"{self._operand(term.left, term)} {_SIGNS[term.operator]} {self._operand(term.right, term)}"
            case t.Compare(relation="==", left=t.Arithmetic(operator="%") as left) if t.fixed_number(term.right) == 0:
                return f"{self._operand(left.left, left)} is a multiple of {self.part(left.right)}"
            case t.Compare():
                return self._related(term, term.relation)
            case t.Between():
                return f"{self.part(term.left)} to {self.part(term.right)}"
            case t.Whole():
                return f"every {self.rules.label(term.type.kind.name)}"
            case t.ListOf() if term.args:
                return f"[{', '.join(map(self.of, term.args))}]"
            case t.Join() | t.Without():
                word = "with" if isinstance(term, t.Join) else "without"
                return f"{self.part(term.left)} {word} {self.part(term.right)}"
            case t.And() | t.Or():
                sides = (f"({self.of(one)})" if _mixes(term, one) else self.of(one) for one in term.children)
                return (" and " if isinstance(term, t.And) else " or ").join(sides)
            case t.In():
                return f"{self.of(term.left)} is in {self.of(term.right)}"
            case t.Not():
                return self._denied(unwrapped(term.inner))
            case t.Choose():
                return f"{self.part(term.then)} if {self.of(term.test)}, or else {self.part(term.otherwise)}"
            case t.LetIn():
                return self.naming(term.local, self.of(term.value)).of(term.body)
            case t.Each(flattens=False):
                things, inner = self._things(term)
                return f"each {things}" if term.is_filter else f"{inner.part(term.element)}, for each {things}"
            case t.Ranked():
                inner = self.naming(term.local, self._pronoun(term.local))
                keys = key.args if isinstance(key := unwrapped(term.key), t.TupleOf) else (key,)
                return _RANKINGS[term.name].format(self.part(term.source), ", then ".join(map(inner.part, keys)))
            case t.BuiltIn() if words := self._built_in(term):
                return words
        known = {local.name: words for local, words in self.names.items()}
        return plain_words(re.sub(r"(?<![\w.])\w+(?![\w(])", lambda word: known.get(word[0], word[0]), term.span.text))

    def naming(self, local: Local, words: str) -> "TermWords":
        return TermWords(self.rules, self.players, self.names | {local: words}, self.you)

    def _whose(self, holder: Term) -> str:
        words = self.argument(holder)
        return {"you": "your", "it": "its"}.get(words, f"{words}'s")

    def _operand(self, side: Term, whole: t.Arithmetic) -> str:
        is_a_sum = isinstance(side, t.Arithmetic) and side.operator in "+-"
        is_bound_tighter = whole.operator not in "+-" or side is whole.right
        return f"({self.of(side)})" if is_a_sum and is_bound_tighter else self.part(side)

    def _denied(self, term: Term) -> str:
        match term:
            case t.Compare():
                return self._related(term, OPPOSITES[term.relation])
            case t.In():
                return f"{self.of(term.left)} is not in {self.of(term.right)}"
            case t.BuiltIn(name="any", args=(inner,)) if not isinstance(unwrapped(inner), t.Each):
                return f"{self.of(inner)} is empty"
            case t.BuiltIn(name="any", args=(t.Each(is_filter=False),)):
                return f"({self.of(term).replace('for some', 'for no', 1)})"
        return f"not ({self.of(term)})"

    def _related(self, term: t.Compare, relation: str) -> str:
        left = self.part(term.left)
        words = RELATIONS[relation].replace("is", "are") if left == "you" else RELATIONS[relation]
        return f"{left} {words} {self.part(term.right)}"

    def part(self, term: Term) -> str:
        """In brackets, if what follows could be taken for more of it."""
        inner = unwrapped(term)
        is_over_many = isinstance(inner, t.BuiltIn) and any(isinstance(unwrapped(arg), t.Each) for arg in inner.args)
        return f"({self.of(term)})" if is_over_many or isinstance(inner, _LOOSE) else self.of(term)

    def _built_in(self, term: t.BuiltIn) -> str:
        if term.name in ("min", "max") and len(term.args) == 2:
            number, other = sorted(term.args, key=lambda arg: t.fixed_number(arg) is not None)
            words = f"({self.of(number)})" if isinstance(unwrapped(number), t.Arithmetic) else self.part(number)
            return f"{words} ({'at most' if term.name == 'min' else 'at least'} {self.of(other)})"
        if len(term.args) != 1 or term.name not in ("count", "any", "all", "sum"):
            return ""
        each = unwrapped(term.args[0])
        if not isinstance(each, t.Each):
            forms = {"count": "the size of {}", "any": "{} is not empty", "sum": "the sum of {}", "all": "all {}"}
            return forms[term.name].format(self.part(each))
        if each.flattens:
            return ""
        things, inner = self._things(each)
        if each.is_filter:
            return f"the count of each {things}" if term.name == "count" else f"there is {a(things)}"
        if term.name == "sum":
            return f"added up for each {things}: {inner.of(each.element)}"
        if term.name == "count":
            return f"the count of each {things}" + (f" where {inner.of(each.element)}" * (each.element.type == BOOL))
        return f"for {'some' if term.name == 'any' else 'every'} {things}, {inner.of(each.element)}"

    def _pronoun(self, local: Local) -> str:
        """Within another loop, "it" is taken."""
        return plain_words(local.name) if "it" in self.names.values() else "it"

    def _things(self, each: t.Each) -> tuple[str, "TermWords"]:
        """What a comprehension goes over, and the words for what stands inside it."""
        kind = each.local.type.item_kind
        pronoun = self._pronoun(each.local)
        things = (self.rules.label(kind.name) if kind else "number") + ("" if pronoun == "it" else f" {pronoun}")
        things += "" if isinstance(unwrapped(each.source), t.Whole) else f" in {self.part(each.source)}"
        inner = self.naming(each.local, pronoun)
        return things + ("" if t.is_true(each.condition) else f" where {inner.of(each.condition)}"), inner
