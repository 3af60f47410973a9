"""Checked expressions. Every name is resolved and every conversion is explicit."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypeAlias

from .._base.source import Span
from .types import BOOL, ERROR, Field, Kind, Param, Type

Operator: TypeAlias = Literal["+", "-", "*", "/", "%"]
Relation: TypeAlias = Literal["==", "!=", "<", "<=", ">", ">="]
Ranker: TypeAlias = Literal["sorted", "best", "sole_best"]
BuiltInName: TypeAlias = Literal[
    "count", "sum", "min", "max", "abs", "any", "all", "first", "last", "reversed", "distinct", "copies", "position",
    "next", "starting_with", "descending", "step", "ray", "line", "group", "distance", "offset", "fits", "region",
    "is_closed", "around",
]  # fmt: skip


@dataclass(eq=False)
class Local:
    name: str
    type: Type
    span: Span
    changeable: bool = False
    changed: bool = False


@dataclass(eq=False)
class _Term:
    type: Type
    span: Span
    free: frozenset[Local] = field(init=False, repr=False)
    """The locals that it reads."""
    dynamic: bool = field(init=False, repr=False)
    """Whether it reads the state."""

    @property
    def children(self) -> tuple[Term, ...]:
        return ()

    def __post_init__(self) -> None:
        children = self.children
        self.free = frozenset[Local]().union(*[child.free for child in children])
        self.dynamic = any(child.dynamic for child in children)


@dataclass(eq=False)
class Const(_Term):
    """A number, a truth, or an item's index."""

    value: int


@dataclass(eq=False)
class Read(_Term):
    local: Local

    def __post_init__(self) -> None:
        self.free, self.dynamic = frozenset([self.local]), False


@dataclass(eq=False)
class ParamValue(_Term):
    param: Param


@dataclass(eq=False)
class PlayerCount(_Term):
    pass


@dataclass(eq=False)
class Whole(_Term):
    """The items of a kind that are in play."""


@dataclass(eq=False)
class FieldOf(_Term):
    field: Field
    holder: Term

    @property
    def children(self) -> tuple[Term, ...]:
        return (self.holder,)


@dataclass(eq=False)
class StateOf(_Term):
    """The game's own state has no holder."""

    field: Field
    holder: Term | None

    @property
    def children(self) -> tuple[Term, ...]:
        return (self.holder,) if self.holder else ()

    def __post_init__(self) -> None:
        super().__post_init__()
        self.dynamic = True


@dataclass(eq=False)
class ModifiedParam(_Term):
    """A parameter as one player reads it."""

    param: Param
    player: Term
    modifiers: list[Modifier]

    @property
    def children(self) -> tuple[Term, ...]:
        return (self.player,)

    def __post_init__(self) -> None:
        super().__post_init__()
        self.dynamic = self.dynamic or bool(self.modifiers)


@dataclass(eq=False)
class Call(_Term):
    function: Function
    args: tuple[Term, ...]

    @property
    def children(self) -> tuple[Term, ...]:
        return self.args

    def __post_init__(self) -> None:
        super().__post_init__()
        self.dynamic = self.dynamic or bool(self.function.modifiers) or self.function.body.dynamic


@dataclass(eq=False)
class _Unary(_Term):
    inner: Term

    @property
    def children(self) -> tuple[Term, ...]:
        return (self.inner,)


class Widen(_Unary):
    """An item, where `none` is allowed too."""


class Unwrap(_Unary):
    """An optional item, with a check in play that it is not `none`."""


class Convert(_Unary):
    """A collection as one of another shape."""


class AtMostOne(_Unary):
    """An optional item as a set."""


class Not(_Unary):
    pass


@dataclass(eq=False)
class _Binary(_Term):
    left: Term
    right: Term

    @property
    def children(self) -> tuple[Term, ...]:
        return (self.left, self.right)


class And(_Binary):
    pass


class Or(_Binary):
    pass


class In(_Binary):
    pass


class Amount(_Binary):
    """`bag[item]`."""


class Entry(_Binary):
    """`list[position]`."""


class Pair(_Binary):
    """The holder of `left.state[right]`."""


class Between(_Binary):
    """`first..last`."""


class Join(_Binary):
    pass


class Without(_Binary):
    pass


@dataclass(eq=False)
class Compare(_Binary):
    relation: Relation


@dataclass(eq=False)
class Arithmetic(_Binary):
    operator: Operator


@dataclass(eq=False)
class Choose(_Term):
    test: Term
    then: Term
    otherwise: Term

    @property
    def children(self) -> tuple[Term, ...]:
        return (self.test, self.then, self.otherwise)


@dataclass(eq=False)
class _Several(_Term):
    args: tuple[Term, ...]

    @property
    def children(self) -> tuple[Term, ...]:
        return self.args


class ListOf(_Several):
    """`[a, b]`."""


class TupleOf(_Several):
    """`(a, b)`."""


@dataclass(eq=False)
class BuiltIn(_Several):
    name: BuiltInName

    def __post_init__(self) -> None:
        super().__post_init__()
        self.dynamic = self.dynamic or any((kind := arg.type.item_kind) and kind.tiling for arg in self.args)


@dataclass(eq=False)
class _Binder(_Term):
    local: Local

    def __post_init__(self) -> None:
        super().__post_init__()
        self.free -= {self.local}


@dataclass(eq=False)
class LetIn(_Binder):
    value: Term
    body: Term

    @property
    def children(self) -> tuple[Term, ...]:
        return (self.value, self.body)


@dataclass(eq=False)
class Each(_Binder):
    """A comprehension. If it `flattens`, the element is a collection whose entries are the result's."""

    source: Term
    condition: Term
    element: Term
    flattens: bool = False

    @property
    def children(self) -> tuple[Term, ...]:
        return (self.source, self.condition, self.element)

    @property
    def is_filter(self) -> bool:
        """Whether it keeps some entries of its source as they are."""
        return not self.flattens and isinstance(self.element, Read) and self.element.local is self.local


@dataclass(eq=False)
class Ranked(_Binder):
    name: Ranker
    source: Term
    key: Term

    @property
    def children(self) -> tuple[Term, ...]:
        return (self.source, self.key)


@dataclass(eq=False)
class LongestPath(_Binder):
    """`key` is a link's length, and `through` the places that the path may pass."""

    source: Term
    key: Term
    through: Term

    @property
    def children(self) -> tuple[Term, ...]:
        return (self.source, self.key, self.through)


@dataclass(eq=False)
class Shortfall(_Binder):
    """`key` is the set of items of which an entry of `source` can supply any one."""

    cost: Term
    source: Term
    key: Term

    @property
    def children(self) -> tuple[Term, ...]:
        return (self.cost, self.source, self.key)


@dataclass(eq=False)
class _Statements(_Term):
    """`block` is a `Block`, which is made of terms in its turn. `args` are all of those, and `own` what it names."""

    block: Sequence[Any]
    args: tuple[Term, ...]
    own: frozenset[Local]

    @property
    def children(self) -> tuple[Term, ...]:
        return self.args

    def __post_init__(self) -> None:
        super().__post_init__()
        self.free -= self.own


class Does(_Statements):
    """Statements that change only their own names, and `return` a value."""


@dataclass(eq=False)
class Would(_Statements):
    """Whether a condition would hold after some statements. They are taken back."""

    condition: Term

    def __post_init__(self) -> None:
        super().__post_init__()
        self.dynamic = True


@dataclass(eq=False)
class TimesSeen(_Term):
    """Each part is a value; or, with a local, one for each item that the local can be."""

    parts: tuple[tuple[Local | None, Term], ...]

    @property
    def children(self) -> tuple[Term, ...]:
        return tuple(term for _, term in self.parts)

    def __post_init__(self) -> None:
        self.free, self.dynamic = frozenset(), True


Term: TypeAlias = (
    Const | Read | ParamValue | PlayerCount | Whole | FieldOf | StateOf | ModifiedParam | Call
    | Widen | Unwrap | Convert | AtMostOne | Not
    | And | Or | In | Amount | Entry | Pair | Between | Join | Without | Compare | Arithmetic
    | Choose | ListOf | TupleOf | BuiltIn | LetIn | Each | Ranked | LongestPath | Shortfall
    | Does | Would | TimesSeen
)  # fmt: skip


class Holding(NamedTuple):
    """The item that a power belongs to."""

    kind: Kind
    item: int

    @property
    def name(self) -> str:
        return self.kind.items[self.item].name


class Modifier(NamedTuple):
    holding: Holding
    owner: Local
    value: Local
    term: Term
    subject: Local | None = None
    """`self`, where the copies of a piece share the term."""


@dataclass(eq=False)
class Function:
    name: str
    span: Span
    params: list[Local]
    body: Term
    modifiers: list[Modifier] = field(default_factory=list)


def read(local: Local, span: Span | None = None) -> Term:
    return Read(local.type, span or local.span, local)


def failed(span: Span) -> Term:
    return Const(ERROR, span, 0)


def true(span: Span) -> Term:
    return Const(BOOL, span, 1)


def is_true(term: Term) -> bool:
    return isinstance(term, Const) and bool(term.value)


def is_local(term: Term, local: Local) -> bool:
    term = term.inner if isinstance(term, Widen) else term
    return isinstance(term, Read) and term.local is local


def as_filter(term: Term) -> Each | None:
    return term if isinstance(term, Each) and term.is_filter else None


def place_of(term: Term) -> Field | Local | None:
    """The piece of state or the local that the term reads as it is."""
    return term.field if isinstance(term, StateOf) else term.local if isinstance(term, Read) else None


def walk(term: Term) -> Iterator[Term]:
    yield term
    for child in term.children:
        yield from walk(child)


def conjuncts(condition: Term) -> list[Term]:
    return [*conjuncts(condition.left), *conjuncts(condition.right)] if isinstance(condition, And) else [condition]


def fixed_number(term: Term) -> int | None:
    """The value, if it is known before the player count is."""
    if isinstance(term, Const):
        return term.value
    if isinstance(term, ParamValue) and len(values := set(term.param.values.values())) == 1:
        return values.pop()
    if isinstance(term, Arithmetic) and term.operator != "%":
        left, right = fixed_number(term.left), fixed_number(term.right)
        if left is not None and right is not None and (right or term.operator != "/"):
            results = {"+": left + right, "-": left - right, "*": left * right, "/": left // (right or 1)}
            return max(-(10**9), min(results[term.operator], 10**9))
    return None
