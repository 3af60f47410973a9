"""The side effects of one statement, not counting the blocks inside it or the routines that it calls.

Analyses ask here, and do not take a statement apart themselves. So mypy names this one `match` for a new statement,
and no analysis can take that statement to be harmless.
"""

from collections.abc import Iterable
from typing import NamedTuple, assert_never

from . import statements as s
from . import terms as t
from .terms import Local, Term


class Footprint(NamedTuple):
    reads: tuple[Term, ...] = ()
    writes: tuple[Term, ...] = ()
    """The state and the locals that it sets, whole or in part."""
    binds: Local | None = None
    """The local that it declares."""
    draws: bool = False
    asks: bool = False
    reveals: bool = False
    calls: bool = False
    """Whether it calls a procedure, a phase or an effect."""
    lays: bool = False
    """Whether it adds a tile to a map, which changes state that no term names."""
    ends_game: bool = False
    stops: bool = False

    @property
    def yields(self) -> bool:
        """Whether the game can wait here, for a decision or for a draw."""
        return self.draws or self.asks


def footprint(statement: s.Statement) -> Footprint:
    match statement:
        case s.Let():
            return Footprint(_terms(statement.value), binds=statement.local)
        case s.Assign():
            return Footprint(_terms(statement.place, statement.value), _variables_written(statement.place))
        case s.If() | s.While():
            return Footprint(_terms(statement.condition))
        case s.For():
            return Footprint(_terms(statement.source), binds=statement.local)
        case s.Leave():
            return Footprint(ends_game=statement.whole_game)
        case s.Return():
            return Footprint(_terms(statement.value))
        case s.Invoke():
            return Footprint(statement.args, binds=statement.local, calls=True)
        case s.Trigger():
            return Footprint(_terms(statement.item, statement.owner, *statement.args, statement.copier), calls=True)
        case s.Transfer():
            reads = _terms(statement.what, statement.number, statement.source, statement.target, statement.into)
            return Footprint(reads, _variables_written(statement.source, statement.target))
        case s.Draw():
            writes = _variables_written(statement.source) if statement.takes else ()
            return Footprint(_terms(statement.source), writes, binds=statement.local, draws=True)
        case s.Shuffle():
            return Footprint(_terms(statement.place), _variables_written(statement.place), draws=True)
        case s.Show():
            return Footprint(_terms(statement.what, statement.audience), reveals=True)
        case s.Choice():
            of_options = (term for option in statement.options for term in terms_of_option(option))
            return Footprint(_terms(statement.chooser, *of_options), asks=True)
        case s.AtOnce():
            return Footprint(_terms(statement.source), binds=statement.local, asks=True, reveals=True)
        case s.Lay():
            return Footprint(_terms(statement.tile, statement.place, statement.turn), lays=True)
        case s.Need():
            return Footprint(_terms(statement.condition), stops=True)
        case s.Attempt():
            flags = tuple(map(t.read, statement.done))
            return Footprint(flags, flags)
        case _:
            assert_never(statement)


def _terms(*terms: Term | None) -> tuple[Term, ...]:
    return tuple(term for term in terms if term)


def _variables_written(*targets: Term | None) -> tuple[Term, ...]:
    """The variables behind some assignment targets.

    To set a bag's count or a list's entry is to write the collection.
    """
    return tuple(target.left if isinstance(target, t.Amount | t.Entry) else target for target in targets if target)


def terms_of_option(option: s.Option) -> list[Term]:
    """The option's guard, and the terms that define its arguments."""
    given = (term for one in option.arguments for term in (one.source, one.condition, one.several))
    return [option.guard, *filter(None, given)]


def footprints(block: s.Block) -> Iterable[Footprint]:
    """The footprint of each statement in a block, nested blocks included."""
    return map(footprint, s.statements_in(block))


def terms_in(block: s.Block) -> tuple[Term, ...]:
    """The terms that a block reads, nested blocks included."""
    return tuple(term for one in footprints(block) for term in one.reads)


def locals_of(block: s.Block) -> frozenset[Local]:
    """The locals that a block declares, nested blocks and the arguments of its moves included."""
    found = [one.binds for one in footprints(block)]
    for choice in s.statements_in(block):
        if isinstance(choice, s.Choice):
            arguments = (argument for option in choice.options for argument in option.arguments)
            found += [choice.each, *(local for argument in arguments for local in (argument.local, argument.entry))]
    return frozenset(filter(None, found))
