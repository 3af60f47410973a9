"""The numbers that `--set` can change, and that bear on an item or on the seats."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..._agents.memory.plan import all_statements
from ..._api import Game, rules_of, source_of
from ..._compiler.checked import Checked, checker_of
from ..._model import statements as s
from ..._model import terms as t
from ..._model.footprint import footprint
from ..._model.types import INT, BagType, Field, Kind, Param
from .catalogue import Subject
from .interactions import Item, Powers, powers_by_item
from .jobs import gifts


class Tunable(NamedTuple):
    """`weakens` is the direction, 1 or -1, in which a change most likely makes the item or the first seat weaker."""

    name: str
    value: int
    weakens: int
    least: int = 0
    most: int | None = None

    @property
    def is_a_price(self) -> bool:
        """Then the direction is certain."""
        return self.weakens > 0


def with_setting(game: Game, name: str, value: int) -> Game:
    """Raises RulesError or UsageError if the rules refuse the value."""
    source = source_of(game)
    settings = source.params | {name: value}
    checker = checker_of(source.document, settings)
    return Game(Checked(checker.rules, checker.document, settings), game.players, "native")


def item_tunables(game: Game, subject: Subject) -> list[Tunable]:
    """Its price first; then the numbers in its text and its fields, and the parameters that its powers read."""
    assert subject.kind
    kind = subject.kind.as_written
    index, prices = kind.index[subject.item], [path[0] for path in subject.price_paths if len(path) == 1]
    found = [tunable for field in prices for tunable in _field_tunables(kind, index, field.name, 1)]
    for at, number in enumerate(kind.items[index].numbers, 1):
        found.append(Tunable(f"{kind.name}.{subject.item}.text.{at}", number.value, -1))
    for field in gifts(kind, index, [(field,) for field in prices]):
        found += _field_tunables(kind, index, field.name, -1)
    powers = powers_by_item(rules_of(game)).get(Item(kind, subject.item), Powers())
    statements = (statement for block in powers.blocks for statement in s.statements_in(block))
    found += _param_tunables(game, [*powers.terms, *(term for one in statements for term in footprint(one).reads)])
    is_unique = (
        sum(subject.item in other.index for other in {one.as_written for one in rules_of(game).kinds.values()}) == 1
    )
    short = {one.name.removeprefix(f"{kind.name}." * is_unique): one for one in reversed(found)}
    return [one._replace(name=name) for name, one in reversed(short.items())]


def _field_tunables(kind: Kind, index: int, name: str, weakens: int) -> Iterator[Tunable]:
    """Of a bag, the entry that it has most of."""
    field: Field = kind.fields[name]
    path = f"{kind.name}.{kind.items[index].name}.{name}"
    if field.type == INT:
        yield Tunable(path, field.numbers[index], weakens)
    elif isinstance(field.type, BagType) and field.type.element.item_kind and (entries := list(field.groups[index])):
        most = max(entries, key=entries.count)
        yield Tunable(f"{path}.{field.type.kind.items[most].name}", entries.count(most), weakens)


def seat_tunables(game: Game) -> list[Tunable]:
    """The parameters that the rules read beside a seat's name or position; then the others."""
    rules = rules_of(game)
    groups = [[*footprint(one).reads, *footprint(one).writes, *_inner_reads(one)] for one in all_statements(rules)]
    groups += [[start.term] for start in rules.starts.values()]
    groups += [[function.body] for function in rules.functions.values()]
    groups += [[rules.outcome.score]] if rules.outcome.score else []

    def tells_seats_apart(term: t.Term) -> bool:
        if isinstance(term, t.BuiltIn) and term.name == "position":
            return any(argument.type.item_kind is rules.player for argument in term.args)
        return isinstance(term, t.Const) and term.type.item_kind is rules.player and term.value >= 0

    near = [term for group in groups if any(map(tells_seats_apart, _parts(group))) for term in group]
    found = {one.name: one for one in _param_tunables(game, near)}
    others = (one for one in _tunables_of(game, rules.params.values()) if one.name not in found)
    # A game of 0 rounds is fair, and no game. One of 40 is another game, which the bots have no time to learn.
    return [*found.values(), *(one._replace(least=1, most=2 * max(1, one.value)) for one in others)]


def _inner_reads(statement: s.Statement) -> list[t.Term]:
    inner = statement.then if isinstance(statement, s.If) else ()
    return [term for one in inner for term in footprint(one).reads]


def _parts(terms: Iterable[t.Term]) -> Iterator[t.Term]:
    return (part for term in terms for part in t.walk(term))


def _param_tunables(game: Game, terms: Iterable[t.Term]) -> list[Tunable]:
    read = (part.param for part in _parts(terms) if isinstance(part, t.ParamValue | t.ModifiedParam))
    return _tunables_of(game, {param.name: param for param in read}.values())


def _tunables_of(game: Game, params: Iterable[Param]) -> list[Tunable]:
    return [Tunable(param.name, param.values[game.players], -1) for param in params if param.type == INT]
