"""The same game with measures for the terms of its score, and for its rounds: the turns of `play`'s outer loop."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from ..._api import Game, machine_of, source_of
from ..._base.diagnostics import RulesError
from ..._base.rng import RandomStream
from ..._compiler.checked import checker_of
from ..._machine.run import Run
from ..._model import statements as s
from ..._model import terms as t
from ..._model.reach import reached
from ..._model.rules import Rules
from ..._model.types import INT, Field
from .score_terms import score_terms

_COUNTER = "(rounds)"
_MOST_MOVES = 2_000


def _loops(block: s.Block, depth: int = 0) -> Iterator[s.For | s.While]:
    for statement in block:
        if isinstance(statement, s.For | s.While):
            yield statement
        elif isinstance(statement, s.Invoke) and depth < 3:
            yield from _loops(statement.routine.body, depth + 1)


def _choices(rules: Rules, block: s.Block) -> int:
    blocks = [block, *(node.body for node in reached(rules, block))]
    return sum(isinstance(one, s.Choice) for inner in blocks for one in s.statements_in(inner))


def _count_rounds(rules: Rules) -> None:
    """Of several loops, it takes the last of those that ask most. A loop over the players is a single round."""
    span = rules.play.span
    rules.game_state[_COUNTER] = field = Field(_COUNTER, INT, span, None)
    rules.measures[_COUNTER] = counter = t.StateOf(INT, span, field, None)
    loops = [
        loop
        for loop in _loops(rules.play.body)
        if _choices(rules, loop.body) and not (isinstance(loop, s.For) and loop.local.type.item_kind is rules.player)
    ]
    if loops:
        loop = max(reversed(loops), key=lambda loop: _choices(rules, loop.body))
        loop.body.insert(0, s.Assign(span, counter, t.Arithmetic(INT, span, counter, t.Const(INT, span, 1), "+")))


class Rounds:
    """Where the loop goes round once for each player's turn, as many of its turns as there are players make a round."""

    def __init__(self, game: Game) -> None:
        source = source_of(game)
        rules = checker_of(source.document, source.params).rules
        self.measures = list(rules.measures)
        self.terms = {f"(term {at})": term for at, term in enumerate(score_terms(rules.outcome.score))}
        """By the name of the measure that gives each."""
        rules.measures |= {name: one.term for name, one in self.terms.items()}
        _count_rounds(rules)
        self.machine = machine_of(Game(source._replace(rules=rules), game.players, "python"))
        self._counter = self.machine.program.queries.measures[_COUNTER]
        self._turns_a_round = 1 if self._seats_a_turn() > 1.5 else game.players

    def now(self, run: Run) -> int:
        """From 1. Set-up belongs to the first."""
        return max(0, self.machine.ask(self._counter, run.values()) - 1) // self._turns_a_round + 1

    def _seats_a_turn(self) -> float:
        seen: set[tuple[int, int, int]] = set()
        for seed in range(4):
            with suppress(RulesError):
                run, stream = self.machine.start((seed, False)), RandomStream(seed)
                for _ in range(_MOST_MOVES):
                    if run.player is None:
                        break
                    seen.add((seed, self.machine.ask(self._counter, run.values()), run.player))
                    run.answer(stream.pick(run.legal_numbers()))
        return len(seen) / max(1, len({one[:2] for one in seen}))


rounds_of = lru_cache(maxsize=2)(Rounds)
