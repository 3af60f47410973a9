"""A game to watch."""

from collections.abc import Sequence
from typing import NamedTuple

from ..._api import Game, machine_of


class Example(NamedTuple):
    """`steps` are those of a record. The first `move` of them end with the move that matters."""

    seed: int
    steps: list[str]
    move: int

    @property
    def seat(self) -> int:
        """Whose move that is."""
        mover = self.steps[self.move - 1].split()[0] if self.move else "chance"
        return 0 if mover == "chance" else int(mover[1:]) - 1


def example_of(game: Game, seed: int, numbers: Sequence[int], move: int) -> Example:
    """From the numbers of all its moves and draws."""
    run, steps = machine_of(game).start((seed, True), True), []
    for number in numbers:
        text = run.move(number)
        steps.append(str(text) if run.player is None else f"p{run.player + 1} {text}")
        run.answer(number)
    return Example(seed, steps, move)
