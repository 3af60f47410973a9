"""All that can be weighed in a game: its options, the items that they take, and the places of its boards."""

import math
import statistics
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from ..._agents.action_groups import NO_GROUP, Aspect, action_groups_from, written_name
from ..._api import Game, machine_of
from ..._base import limits
from ..._model.statements import Leave
from ..._model.types import Kind
from ..._program.program import Signature
from .counterfactual import WHOLE_GAME
from .jobs import Jobs, gifts
from .roles import Handling, Path, Role, amount, handling, piles_that_count, tier_of

_TURNS_KEPT = 3


class Subject(NamedTuple):
    """An option; or, with a `kind`, the option's moves with one item. The copies of a piece are one item.

    Only those with a `role` are weighed. One who passes it by holds back from it for `patience` further turns.
    """

    option: str
    kind: Kind | None = None
    item: str = ""
    role: Role | None = None
    price: int | None = None
    price_paths: tuple[Path, ...] = ()
    tier: int | None = None
    patience: int = 0
    job: str = ""
    """It is judged against the items of its kind that have the same. Without one, it gets no verdict."""
    is_blank: bool = False
    has_powers: bool = False
    is_acquired: bool = False
    """Whether it is paid for or moved, as a card is, and not just named, as an action space is."""
    likeness: int = -1
    has_gifts: bool = False
    """Whether its fields have more than a price and a tier."""

    @property
    def does_something(self) -> bool:
        return bool(self.job) and (self.has_powers or self.has_gifts)

    @property
    def move(self) -> str:
        return f"{self.option} {self.item}".strip()


def is_a_board(kind: Kind) -> bool:
    return bool(kind.tiling or kind.topology and not kind.ends)


class Catalogue:
    def __init__(self, game: Game) -> None:
        program = machine_of(game).program
        self.rules, self.players = program.rules, game.players
        self.all: list[Subject] = []
        self._numbers: dict[tuple[str, Kind | None, str], int] = {}
        with limits.deep_stack():
            self._handlings = dict(self._handled())
            self._jobs = Jobs(self.rules)
        aspects = [self._aspects(signature) for signature in program.signatures]
        self.subjects = action_groups_from([one.first for one in program.signatures], aspects)
        does_something = (one for one in self.rules.options if not all(isinstance(line, Leave) for line in one.body))
        self.idle = {one.name for one in self.rules.options} - {one.name for one in does_something}
        """The options that only pass."""

    def _handled(self) -> Iterator[tuple[tuple[str, Kind], Handling]]:
        """For each kind, only the options that test its items' worth best."""
        rules, counting, found = self.rules, piles_that_count(self.rules), dict[tuple[str, Kind], Handling]()
        for option in rules.options:
            for argument in option.arguments:
                if (kind := argument.entry.type.item_kind) and self._is_weighed(kind):
                    found.setdefault((option.name, kind), handling(rules, option, argument, counting))
        for (name, kind), one in found.items():
            is_best = one.rank == min(other.rank for (_, of), other in found.items() if of is kind)
            if is_best and (one.role != Role.GIVES_UP or kind in rules.held_by):
                yield (name, kind), one

    def _is_weighed(self, kind: Kind) -> bool:
        return not is_a_board(kind) and kind not in (self.rules.player, self.rules.direction)

    def _aspects(self, signature: Signature) -> list[Aspect]:
        kinds = [domain.type.item_kind for domain in signature.domains]
        items = [at for at, kind in enumerate(kinds) if kind and (signature.name, kind) in self._handlings]
        places = [at for at, kind in enumerate(kinds) if kind and kind.topology and is_a_board(kind)]
        item = min(
            items, key=lambda at: self._handlings[signature.name, signature.domains[at].type.kind].role, default=None
        )
        option = self._number(Subject(signature.name, role=Role.USES))
        return [
            Aspect([option]),
            self._aspect(signature, item),
            self._aspect(signature, places[-1] if places else None),
        ]

    def _aspect(self, signature: Signature, at: int | None) -> Aspect:
        if at is None:
            return Aspect([NO_GROUP])
        domain = signature.domains[at]
        kind, divisor = domain.type.kind, math.prod(later.size for later in signature.domains[at + 1 :])
        handled = self._handlings.get((signature.name, kind))
        patience = self._patience(kind, handled) if handled else 0
        numbers, copies = [], kind.as_written.copies(self.players)
        for item in range(domain.lo, domain.lo + domain.size):
            if item < 0:
                numbers.append(NO_GROUP)
                continue
            subject = Subject(signature.name, kind, written_name(kind, item))
            if handled:
                price = amount(handled.price, item) if handled.price else None
                subject = subject._replace(role=handled.role, price=price, tier=tier_of(kind, item), patience=patience)
                subject = subject._replace(
                    price_paths=tuple(handled.price),
                    job=self._jobs.of(kind, item, handled) if kind.designs or copies[item] else "",
                    is_blank=self._jobs.is_blank(kind, item, handled.price),
                    has_powers=self._jobs.has_powers(kind, item),
                    is_acquired=bool(handled.price) or handled.moves_it,
                    likeness=self._jobs.likeness(kind, item),
                    has_gifts=bool(gifts(kind, item, handled.price)),
                )
            numbers.append(self._number(subject))
        return Aspect(numbers, divisor, len(numbers))

    def _patience(self, kind: Kind, handled: Handling) -> int:
        """A card that is taken a moment later has not been passed by. One of a pile is there again next turn."""
        if handled.role == Role.GIVES_UP:
            return _TURNS_KEPT
        is_scarce = statistics.median(kind.as_written.copies(self.players)) <= 2
        return WHOLE_GAME if handled.moves_it and is_scarce else 0

    def _number(self, subject: Subject) -> int:
        if (key := (subject.option, subject.kind, subject.item)) not in self._numbers:
            self._numbers[key] = len(self.all)
            self.all.append(subject)
        return self._numbers[key]


catalogue_of = lru_cache(maxsize=8)(Catalogue)
