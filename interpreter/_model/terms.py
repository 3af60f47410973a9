"""Terms, which are checked expressions. Every name is resolved and every conversion is explicit."""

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
    """The free variables: the locals that it reads and does not bind."""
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
    """A number, a boolean, or an item's index."""

    value: int


@dataclass(eq=False)
class Read(_Term):
    """The value of a local."""

    local: Local

    def __post_init__(self) -> None:
        self.free = frozenset([self.local])
        self.dynamic = False


@dataclass(eq=False)
class ParamValue(_Term):
    param: Param


@dataclass(eq=False)
class PlayerCount(_Term):
    pass


@dataclass(eq=False)
class Whole(_Term):
    """The set of all the items of a kind that are in play."""


@dataclass(eq=False)
class FieldOf(_Term):
    """A constant field of an item."""

    field: Field
    holder: Term

    @property
    def children(self) -> tuple[Term, ...]:
        return (self.holder,)


@dataclass(eq=False)
class StateOf(_Term):
    """A piece of state. The game's own state has no holder."""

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
    """A parameter as one player reads it, after the modifiers of the items that the player holds."""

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
    """Converts an item to an optional item."""


class Unwrap(_Unary):
    """Converts an optional item to an item, with a check in play that it is not `none`."""


class Convert(_Unary):
    """Converts between a set, a bag and a list."""


class AtMostOne(_Unary):
    """Converts an optional item to a set."""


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
    """`then if test else otherwise`."""

    test: Term
    then: Term
    otherwise: Term

    @property
    def children(self) -> tuple[Term, ...]:
        return (self.test, self.then, self.otherwise)


@dataclass(eq=False)
class _Variadic(_Term):
    args: tuple[Term, ...]

    @property
    def children(self) -> tuple[Term, ...]:
        return self.args


class ListOf(_Variadic):
    """`[a, b]`."""


class TupleOf(_Variadic):
    """`(a, b)`."""


@dataclass(eq=False)
class BuiltIn(_Variadic):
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
    """A comprehension. If it `flattens`, each element is a collection, and the result has the entries of them all."""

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
    """`sorted`, `best` or `sole_best`, over `local in source by key`."""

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
    """A term that contains statements. `block` is a `Block`, a type that this module cannot import.

    `args` are the terms that the block reads, and `declared` its locals.
    """

    block: Sequence[Any]
    args: tuple[Term, ...]
    declared: frozenset[Local]

    @property
    def children(self) -> tuple[Term, ...]:
        return self.args

    def __post_init__(self) -> None:
        super().__post_init__()
        self.free -= self.declared


class Does(_Statements):
    """A function body made of statements. They change only their own locals, and `return` a value."""


@dataclass(eq=False)
class Would(_Statements):
    """Whether a condition would hold after some statements. They run speculatively, and are rolled back."""

    condition: Term

    def __post_init__(self) -> None:
        super().__post_init__()
        self.dynamic = True


class Can(Would):
    """Whether some statements can be done: a trial run, up to their first draw or decision, lacks nothing."""


@dataclass(eq=False)
class TimesSeen(_Term):
    """How often a position has occurred.

    Each part is one value or, with a local, one value for each item of its kind.
    """

    parts: tuple[tuple[Local | None, Term], ...]

    @property
    def children(self) -> tuple[Term, ...]:
        return tuple(term for _, term in self.parts)

    def __post_init__(self) -> None:
        self.free = frozenset()
        self.dynamic = True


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
    """One item's change to a parameter or a function. `term` gives the new value from the old `value`."""

    holding: Holding
    owner: Local
    value: Local
    term: Term
    subject: Local | None = None
    """The local `self`, where the copies of a piece share the term."""
    argument: Local | None = None
    """For an `own` modifier, the function's parameter that must be the item. Nobody need hold it."""


@dataclass(eq=False)
class Function:
    name: str
    span: Span
    params: list[Local]
    body: Term
    modifiers: list[Modifier] = field(default_factory=list)


def read(local: Local, span: Span | None = None) -> Term:
    return Read(local.type, span or local.span, local)


def error_term(span: Span) -> Term:
    """A placeholder for a term whose mistake has been reported. Its type agrees with every other."""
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
    """The piece of state or the local, if the term does nothing but read one."""
    if isinstance(term, StateOf):
        return term.field
    if isinstance(term, Read):
        return term.local
    return None


def walk(term: Term) -> Iterator[Term]:
    yield term
    for child in term.children:
        yield from walk(child)


def conjuncts(condition: Term) -> list[Term]:
    return [*conjuncts(condition.left), *conjuncts(condition.right)] if isinstance(condition, And) else [condition]


def fixed_number(term: Term) -> int | None:
    """The term's value, if that is a constant for every player count."""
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
