"""Moves as small numbers, and a seat's view as a row of numbers. Both are fixed by the loaded game."""

import math
from bisect import bisect_right

from .._base.diagnostics import IllegalMove, UsageError
from .._check.types import Type
from .._engine.batch import numbers_in
from .._lower.program import Signature
from .._lower.values import amounts, entries
from .._play.game import Game
from .._play.moves import Move
from .._play.sight import Hidden, size_of
from .._play.state import State
from .._tell.scene import Scene
from .._tell.table_text import boards_lines, holdings_lines

LARGEST_NUMBER = 100
_MOST_ACTIONS = 10_000_000


class Actions:
    """An engine leaves room for any number in a move. Here numbers run to `largest_number`, to keep masks short."""

    def __init__(self, game: Game, largest_number: int) -> None:
        self.game = game
        self.compact: list[Signature] = []
        self.count = 0
        for signature in game._program.signatures:
            domains = []
            for domain in signature.domains:
                if domain.type.shape == "int" and domain.size > 2 * largest_number + 1:
                    lo = max(domain.lo, -largest_number)
                    domain = domain._replace(lo=lo, size=max(1, min(domain.lo + domain.size, largest_number + 1) - lo))
                domains.append(domain)
            self.compact.append(Signature(signature.name, tuple(domains), self.count))
            self.count += math.prod(domain.size for domain in domains)
        if self.count > _MOST_ACTIONS:
            raise UsageError(
                f"{game.name} would need {self.count:,} actions. Split its moves, or lower `largest_number`."
            )
        self.count = max(1, self.count)

    def legal(self, state: State) -> list[int]:
        program, actions = self.game._program, []
        for number in numbers_in(state._offered()) if state.player is not None else ():
            index = program.signature_index(number)
            if (action := _number(self.compact[index], program.signatures[index].arguments(number))) is None:
                raise UsageError(f"`{self.game._moves.move(number)}` has no action number. Raise `largest_number`.")
            actions.append(action)
        return sorted(actions)

    def move(self, action: int) -> Move:
        if not (self.compact and 0 <= action < self.count):
            raise IllegalMove(f"There is no action {action}. The actions are 0 to {self.count - 1}.")
        index = bisect_right(self.compact, action, key=lambda signature: signature.first) - 1
        return self.game._moves.move(
            _number(self.game._program.signatures[index], self.compact[index].arguments(action)) or 0
        )


def _number(signature: Signature, arguments: list[int]) -> int | None:
    number = 0
    for domain, value in zip(signature.domains, arguments, strict=True):
        if not 0 <= value - domain.lo < domain.size:
            return None
        number = number * domain.size + value - domain.lo
    return signature.first + number


class Features:
    """The seat, the seat to move and the running phases as flags; then each piece of state, holder by holder.

    An item is a flag for each item of its kind, a set or a bag a count for each, and a list its entries (items from 1).
    What can be hidden starts with whether it is, and its size; the rest is then 0.
    """

    def __init__(self, game: Game) -> None:
        self.game = game
        self.phases = list(
            dict.fromkeys(name.rpartition(".")[2] for name, r in game._rules.routines.items() if r.role != "procedure")
        )
        self.widths = {
            field: self._width(field.type, slot.stride) for field, slot in game._program.layout.slots.items()
        }
        self.size = len(self.of(game.start(0), 0))

    @staticmethod
    def _width(type_: Type, stride: int) -> int:
        return stride if type_.shape == "list" else 1 if type_.shape in ("int", "bool") else len(type_.kind.items)

    def of(self, state: State, seat: int) -> list[int]:
        sight, memory, seats = self.game._sight, state._values(), range(self.game.players)
        running = sight.phase(memory)
        row = [int(other == one) for one in (seat, state.player) for other in seats] + [
            int(name in running) for name in self.phases
        ]
        for field, holder in sight.places():
            seen, type_, cells = sight.read(memory, seat, field, holder), field.type, [0] * self.widths[field]
            if field.secrecy != "everyone":
                row += [1, seen.count or 0] if isinstance(seen, Hidden) else [0, size_of(type_, seen) or 0]
            if isinstance(seen, Hidden):
                pass
            elif type_.shape == "list":
                listed = [entry + (type_.element.shape == "item") for entry in entries(type_, seen)]
                cells[: len(listed) + 1] = [len(listed), *listed]
            elif type_.is_collection:
                for item, count in amounts(type_, seen).items():
                    cells[item] = count
            elif isinstance(seen, int):
                cells = [int(item == seen) for item in range(len(cells))] if type_.shape == "item" else [seen]
            row += cells
        return row


def table_text(state: State, viewer: int | None) -> str:
    scene = Scene(state.game, state._values(), viewer)
    return "\n".join([*boards_lines(scene), *holdings_lines(scene), state._now()])
