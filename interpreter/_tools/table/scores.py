"""The scores as far as a seat can work them out, and where the points came from.

A score that reads a secret is worked out on samples, never on the real state, and told only if all of them agree.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from ..._api import Game, State, knowledge_of, machine_of, rules_of, run_of
from ..._base.chance import Stream
from ..._base.diagnostics import RulesError
from ..._knowledge.sight import Viewer
from ..._model import terms as t
from ..._program import code as ir
from ..words.words import plain_words
from .faces import Data
from .inquiry import Inquiry, Names, Unknown
from .looks import looks_of
from .recent import Recent

SAMPLES, CHANGES = 16, 160
_MOST_ENTRIES = 60


def scores_so_far(state: State, viewer: Viewer) -> list[int | None]:
    game, score = state.game, machine_of(state.game).program.queries.score
    if state.over or score is None:
        return [*state.result.scores] if state.over else [None] * game.players
    machine, knowledge = machine_of(game), knowledge_of(game)
    memories = [knowledge.sight.table(run_of(state).values(), viewer)]
    try:
        if viewer is not None and knowledge.sight.reads_the_unseen(memories[0], viewer, partial(_try, game, score)):
            memories, are_real = knowledge.worlds(run_of(state), viewer, Stream(1), SAMPLES, CHANGES)
            if not are_real:
                return [None] * game.players
            memories = [knowledge.sight.table(memory, viewer) for memory in memories]
        found = [{machine.ask(score, memory, seat) for memory in memories} for seat in range(game.players)]
    except RulesError:  # a score may have no meaning before the end
        return [None] * game.players
    return [values.pop() if len(values) == 1 else None for values in found]


def _try(game: Game, score: ir.Code, memory: list[int]) -> None:
    with suppress(RulesError):
        machine_of(game).by_seat(score, memory)


def sources_of_points(state: State, viewer: Viewer, recent: Recent) -> list[list[Data]]:
    """For each seat of a game that is over. What the viewer may not see is left in one lump."""
    outcome, found = rules_of(state.game).outcome, []
    inquiry = Inquiry(state.game, viewer, run_of(state).values()[:])
    for seat, score in enumerate(state.result.scores):
        parts = list(_Sources(inquiry, recent).of(outcome.score, {outcome.player: seat})) if outcome.score else []
        parts = [(label, points) for label, points in parts if points]
        if parts and (rest := score - sum(points for _, points in parts)):
            parts.append(("the rest", rest))
        found.append([{"label": label, "points": points} for label, points in parts])
    return found


class _Sources:
    def __init__(self, inquiry: Inquiry, recent: Recent) -> None:
        self.inquiry, self.recent, self.rules = inquiry, recent, inquiry.rules

    def of(self, term: t.Term, names: Names, label: str = "") -> Iterator[tuple[str, int]]:
        with suppress(Unknown):
            yield from self._of(term, names, label)

    def _number(self, term: t.Term, names: Names) -> int:
        value = self.inquiry.value(term, names)
        assert isinstance(value, int)
        return value

    def _of(self, term: t.Term, names: Names, label: str) -> Iterator[tuple[str, int]]:
        match term:
            case t.Arithmetic(operator="+" | "-"):
                yield from self.of(term.left, names)
                yield from ((own, -n if term.operator == "-" else n) for own, n in self.of(term.right, names))
            case t.LetIn():
                yield from self.of(term.body, names | {term.local: self.inquiry.value(term.value, names)}, label)
            case t.Call() if not term.function.modifiers:
                pairs = zip(term.function.params, term.args, strict=True)
                inner = {local: self.inquiry.value(arg, names) for local, arg in pairs}
                yield from self.of(term.function.body, inner, plain_words(term.function.name))
            case t.Choose():
                yield from self.of(term.then if self._number(term.test, names) else term.otherwise, names, label)
            case t.BuiltIn(name="min" | "max") if len(term.args) == 2:
                value = self._number(term, names)
                yield from self.of(next(one for one in term.args if self._number(one, names) == value), names, label)
            case t.BuiltIn(name="sum", args=(t.Each(flattens=False) as each,)) if kind := each.local.type.item_kind:
                entries = self.inquiry.entries(each.source, names)
                for entry in entries if len(entries) <= _MOST_ENTRIES else ():
                    if self._number(each.condition, own := names | {each.local: entry}):
                        copies = self.inquiry.copies(each.source, names, entry)
                        yield looks_of(self.rules).label(kind, entry), copies * self._number(each.element, own)
                if len(entries) > _MOST_ENTRIES:
                    yield label or f"{kind.name}s", self._number(term, names)
            case t.StateOf(holder=t.Read() as holder):
                total, name = self._number(term, names), self.rules.label(term.field.name)
                earned = self.recent.earned.get((term.field, self._number(holder, names)), Counter[str]())
                if sum(earned.values()) == total and len(earned) > 1:
                    yield from ((f"{name}: {self.rules.label(cause or 'start')}", n) for cause, n in earned.items())
                else:
                    yield name, total
            case t.Const() if not label:
                return
            case _:
                yield label or plain_words(self.inquiry.phrase(term, names)), self._number(term, names)
