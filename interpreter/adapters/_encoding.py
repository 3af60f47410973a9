"""Moves as small numbers, and a seat's view as a row of numbers. Both are fixed by the loaded game."""

import math
from bisect import bisect_right

from .._api import (
    Game,
    State,
    knowledge_of,
    machine_of,
    rules_of,
    run_of,
)
from .._base.diagnostics import IllegalMove, UsageError
from .._knowledge.sight import Hidden, size_of
from .._model.types import BoolType, IntType, ItemType, ListType, Type
from .._program.moves import Move
from .._program.program import Signature
from .._program.values import amounts, entries
from .._tools.words.scene import Scene, now_words
from .._tools.words.table_text import boards_lines, holdings_lines

LARGEST_NUMBER = 100
_MOST_ACTIONS = 10_000_000


class Actions:
    """An engine leaves room for any number in a move. Here numbers run to `largest_number`, to keep masks short."""

    def __init__(self, game: Game, largest_number: int) -> None:
        self.game = game
        self.compact: list[Signature] = []
        self.count = 0
        for signature in machine_of(game).program.signatures:
            domains = []
            for domain in signature.domains:
                if isinstance(domain.type, IntType) and domain.size > 2 * largest_number + 1:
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
        program, actions = machine_of(self.game).program, []
        for number in run_of(state).legal_numbers():
            index = program.signature_index(number)
            if (action := _number(self.compact[index], program.signatures[index].arguments(number))) is None:
                raise UsageError(
                    f"`{machine_of(self.game).moves.move(number)}` has no action number. Raise `largest_number`."
                )
            actions.append(action)
        return sorted(actions)

    def move(self, action: int) -> Move:
        if not (self.compact and 0 <= action < self.count):
            raise IllegalMove(f"There is no action {action}. The actions are 0 to {self.count - 1}.")
        index = bisect_right(self.compact, action, key=lambda signature: signature.first) - 1
        return machine_of(self.game).moves.move(
            _number(machine_of(self.game).program.signatures[index], self.compact[index].arguments(action)) or 0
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
            dict.fromkeys(
                name.rpartition(".")[2] for name, r in rules_of(game).routines.items() if r.role != "procedure"
            )
        )
        self.widths = {
            field: self._width(field.type, slot.stride) for field, slot in machine_of(game).program.layout.slots.items()
        }
        self.size = len(self.of(game.start(0), 0))

    @staticmethod
    def _width(type_: Type, stride: int) -> int:
        return (
            stride
            if isinstance(type_, ListType)
            else 1
            if isinstance(type_, IntType | BoolType)
            else len(type_.kind.items)
        )

    def of(self, state: State, seat: int) -> list[int]:
        sight, memory, seats = knowledge_of(self.game).sight, run_of(state).values(), range(self.game.players)
        running = sight.phase(memory)
        row = [int(other == one) for one in (seat, sight.turn(memory, seat)) for other in seats] + [
            int(name in running) for name in self.phases
        ]
        for field, holder in sight.places():
            seen, type_, cells = sight.read(memory, seat, field, holder), field.type, [0] * self.widths[field]
            if field.secrecy != "everyone":
                row += [1, seen.count or 0] if isinstance(seen, Hidden) else [0, size_of(type_, seen) or 0]
            if isinstance(seen, Hidden):
                pass
            elif isinstance(type_, ListType):
                listed = [entry + (isinstance(type_.element, ItemType)) for entry in entries(type_, seen)]
                cells[: len(listed) + 1] = [len(listed), *listed]
            elif type_.is_collection:
                for item, count in amounts(type_, seen).items():
                    cells[item] = count
            elif isinstance(seen, int):
                cells = [int(item == seen) for item in range(len(cells))] if isinstance(type_, ItemType) else [seen]
            row += cells
        return row


def table_text(state: State, viewer: int | None) -> str:
    scene = Scene(state.game, run_of(state).values(), viewer)
    return "\n".join([*boards_lines(scene), *holdings_lines(scene), now_words(state, viewer)])
