"""Gives every move its number."""

import math

from ..._base import limits
from ..._base.diagnostics import RulesError, refuse
from ..._base.source import Span
from ..._model.statements import Option
from ..._model.types import INT
from ..._program import expr as x
from ..._program.builder import Builder
from ..._program.expr import Expr, Var
from ..._program.program import Domain, Signature

MOST_MOVE_NUMBERS = 1 << 62


class OutOfMoveNumbers(RulesError):
    """The moves need too many numbers. They may still fit if numeric arguments get smaller ranges."""


class Numbering:
    """With `bits_for_an_option`, an option's numeric arguments share that many bits.

    Otherwise each has the usual limit.
    """

    def __init__(self, bits_for_an_option: int | None) -> None:
        self.bits_for_an_option = bits_for_an_option
        self.signatures: dict[tuple[str, tuple[Domain, ...]], Signature] = {}
        self._used = 0

    def signature(self, name: str, domains: tuple[Domain, ...], span: Span) -> Signature:
        if (name, domains) not in self.signatures:
            self.signatures[name, domains] = Signature(name, domains, self._used)
            self._used += math.prod(domain.size for domain in domains)
            if self._used > MOST_MOVE_NUMBERS:
                message = f"the arguments of `{name}` can be combined in too many ways to give each move a number"
                raise OutOfMoveNumbers(refuse("limit", span, message, "Ask for them in turn.").diagnostics)
        return self.signatures[name, domains]

    def largest_number(self, option: Option, earlier: list[Domain]) -> limits.Limit:
        """The limit for the option's next argument, if that is a number."""
        if self.bits_for_an_option is None:
            return limits.MOVE_NUMBER
        types = [argument.entry.type for argument in option.arguments[len(earlier) :]]
        sizes = [domain.size for domain in earlier] + [len(type_.kind.items) for type_ in types if type_ != INT]
        bits = (self.bits_for_an_option - math.prod(sizes).bit_length()) // max(1, types.count(INT))
        return limits.MOVE_NUMBER._replace(value=min(limits.MOVE_NUMBER.value, 1 << max(1, bits - 1)))


def number_domain(lo: int, hi: int, secret: bool, limit: limits.Limit) -> Domain:
    lo, hi = (max(-limit.value, min(end, limit.value)) for end in (lo, max(lo, hi)))
    return Domain(INT, lo, hi - lo + 1, secret)


def decoded(b: Builder, signature: Signature, number: Expr) -> list[Expr]:
    """Writes code that decodes a move's number into its arguments."""
    rest = x.within(number - signature.first, 0, math.prod(domain.size for domain in signature.domains) - 1)
    values: list[Expr] = []
    for domain in reversed(signature.domains):
        value = rest % domain.size + domain.lo
        if domain.secret and not value.is_const:  # `hold` might make no variable, and leave none to mark
            b.assign(copy := Var(value.lo, value.hi, changes=False), value)
            copy.secret = True
            values.append(copy)
        else:
            values.append(b.hold(value))
        rest = rest // domain.size
    return values[::-1]
