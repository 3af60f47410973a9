"""The scores as far as a seat can work them out, and where the points came from.

A score that reads a secret is worked out on determinizations, never on the real state, and shown only if all agree.
Otherwise its public part is shown.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from ...._api import State, knowledge_of, machine_of, rules_of, run_of
from ...._base.diagnostics import RulesError
from ...._base.rng import RandomStream
from ...._knowledge.visibility import Viewer
from ...._model import terms as t
from ..preview.choices import choice_index
from ..preview.masking import is_score_secret, masked, score_of
from ..text.scene import Scene
from ..text.score_terms import counted_by
from ..text.words import plain_words, seat_words
from .explain import Bindings, Explainer, UnknownValue
from .faces import Data
from .looks import looks_of
from .recent import RecentEvents

_SAMPLE_COUNTS = (3, 16)
"""A few samples usually disagree already, and then no more are drawn."""
_MCMC_STEPS_A_SAMPLE = 10
_MOST_ENTRIES = 60


class Score(NamedTuple):
    """With `is_partial`, it leaves out the piles that the viewer cannot see."""

    points: int | None
    is_partial: bool = False


def scores_so_far(state: State, scene: Scene) -> list[Score]:
    game = state.game
    seats = range(game.players)
    if state.over:
        return list(map(Score, state.result.scores))
    if machine_of(game).program.queries.score is None:
        return [Score(None)] * game.players
    found = [score_of(game, scene.known, seat) for seat in seats]
    unknown = [seat for seat in seats if found[seat] is None]
    if scene.viewer is not None and any(is_score_secret(game, scene.known, seat) for seat in unknown):
        deduced = _deduced(state, scene.viewer, unknown)
        found = [deduced.get(seat, points) for seat, points in enumerate(found)]
    if None not in found:
        return list(map(Score, found))
    public = masked(game, scene.memory, scene.viewer, empties_piles=True)
    return [
        Score(score_of(game, public, seat), is_partial=True) if points is None else Score(points)
        for seat, points in enumerate(found)
    ]


def _deduced(state: State, viewer: int, seats: list[int]) -> dict[int, int]:
    """The scores on which all samples agree. A seat can often count what a hidden pile holds, as in a deck-builder."""
    machine = machine_of(state.game)
    knowledge = knowledge_of(state.game)
    score = machine.program.queries.score
    assert score
    stream = RandomStream(1)
    found = {seat: set[int]() for seat in seats}
    try:
        for count in _SAMPLE_COUNTS:
            samples = knowledge.determinizations(run_of(state), viewer, stream, count, count * _MCMC_STEPS_A_SAMPLE)
            memories = [knowledge.visibility.table(memory, viewer) for memory in samples.memories]
            for seat, values in found.items():
                values.update(machine.ask(score, memory, seat) for memory in memories)
            found = {seat: values for seat, values in found.items() if len(values) == 1}
            if not (found and samples.are_real):
                return {}
    except RulesError:  # a score may have no meaning before the end
        return {}
    return {seat: values.pop() for seat, values in found.items()}


def sources_of_points(state: State, viewer: Viewer, recent: RecentEvents, seat: int, score: int) -> list[Data]:
    """`score` is what the viewer is shown for the seat. What the viewer may not see of it is left in one lump."""
    outcome = rules_of(state.game).outcome
    sources = _Sources(Explainer(state.game, viewer, run_of(state).values()[:]), recent, seat)
    parts = list(sources.of(outcome.score, {outcome.player: seat})) if outcome.score else []
    parts = [(label, points) for label, points in parts if points]
    if parts and (rest := score - sum(points for _, points in parts)):
        parts.append(("the rest", rest))
    return [{"label": label, "points": points} for label, points in parts]


class _Sources:
    def __init__(self, explainer: Explainer, recent: RecentEvents, seat: int) -> None:
        self.seat = seat
        self.named = set[t.Local]()
        self.explainer = explainer
        self.recent = recent
        self.rules = explainer.rules

    def of(self, term: t.Term, names: Bindings, label: str = "") -> Iterator[tuple[str, int]]:
        with suppress(UnknownValue):
            yield from self._of(term, names, label)

    def _number(self, term: t.Term, names: Bindings) -> int:
        value = self.explainer.value(term, names)
        assert isinstance(value, int)
        return value

    def _of(self, term: t.Term, names: Bindings, label: str) -> Iterator[tuple[str, int]]:
        match term:
            case t.Arithmetic(operator="+" | "-"):
                yield from self.of(term.left, names)
                yield from ((own, -n if term.operator == "-" else n) for own, n in self.of(term.right, names))
            case t.Read() if term.local in self.named:
                yield self.rules.label(term.local.name), self._number(term, names)
            case t.LetIn():
                self.named.add(term.local)
                yield from self.of(term.body, names | {term.local: self.explainer.value(term.value, names)}, label)
            case t.Call() if counted := counted_by(term):
                yield f"{self._words(counted, names)} ({self._number(counted, names)})", self._number(term, names)
            case t.Call() if not term.function.modifiers:
                pairs = zip(term.function.params, term.args, strict=True)
                inner = {local: self.explainer.value(arg, names) for local, arg in pairs}
                yield from self.of(term.function.body, inner, plain_words(term.function.name))
            case t.Choose():
                yield from self.of(term.then if self._number(term.test, names) else term.otherwise, names, label)
            case t.BuiltIn(name="min" | "max") if len(term.args) == 2:
                value = self._number(term, names)
                yield from self.of(next(one for one in term.args if self._number(one, names) == value), names, label)
            case t.BuiltIn(name="sum", args=(t.Each(flattens=False) as each,)) if kind := each.local.type.item_kind:
                entries = self.explainer.entries(each.source, names)
                for entry in entries if len(entries) <= _MOST_ENTRIES else ():
                    if self._number(each.condition, own := names | {each.local: entry}):
                        copies = self.explainer.copies(each.source, names, entry)
                        yield looks_of(self.rules).label(kind, entry), copies * self._number(each.element, own)
                if len(entries) > _MOST_ENTRIES:
                    yield label or f"{kind.name}s", self._number(term, names)
            case t.StateOf(holder=t.Read() as holder):
                total = self._number(term, names)
                name = self.rules.label(term.field.name)
                earned = Counter[str]()
                for line, points in self.recent.earned.get((term.field, self._number(holder, names)), {}).items():
                    earned[choice_index(self.explainer.game).setter_of(term.field, line)] += points
                if earned.total() == total and len(earned) > 1:
                    yield from ((f"{name}: {self.rules.label(cause or 'other')}", n) for cause, n in earned.items())
                else:
                    yield name, total
            case t.Const() if not label:
                return
            case _:
                yield label or self._words(term, names), self._number(term, names)

    def _words(self, term: t.Term, names: Bindings) -> str:
        """They stand under the seat's name, so they do not repeat it."""
        seat = seat_words(self.rules, self.seat)
        return plain_words(self.explainer.phrase(term, names)).replace(f"{seat}'s ", "").replace(f" ({seat})", "")
