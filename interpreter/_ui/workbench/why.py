"""“Why?” and “Why not?”: the values that decided.

“Why?” asks a copy of the game that traces what its rules read. Where there are secrets, that copy plays samples and
never the real game, and only what all agree on is shown.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from ..._api import Game, State, knowledge_of, machine_of, rules_of, run_of, source_of
from ..._base.diagnostics import RulesError
from ..._base.source import Sentence, Span
from ..._knowledge.history import Entered, HistoryTracker
from ..._knowledge.visibility import Viewer
from ..._machine.log import answers_since
from ..._model import statements as s
from ..._model import terms as t
from ..._model.footprint import footprint
from ..._model.reach import reached
from ..._model.rules import Rules
from ..._program.trace_events import Weighs
from ..render.svg.explain import Bindings, Explainer, Reason, UnknownValue, bindings_of
from ..render.svg.faces import Data
from ..render.svg.refusals import Refusals
from ..render.svg.table import TableDrawing
from ..render.svg.view import source_line
from ..render.text.log import LogLine
from ..render.text.quotes import quoted, sentences_at
from ..render.text.scene import Scene
from ..render.text.words import named_item_words, plain_words

_MOST_CANDIDATES = 120
_MOST_IN_DEPTH = 40
_MOST_DECISIONS = 40
_HISTORIES_SAMPLED = 3


@lru_cache(maxsize=2)
def _traced_game(game: Game) -> Game:
    return Game(source_of(game), game.players, "python", explaining=True)


def _replayed(game: Game, steps: Sequence[str]) -> State:
    traced = game.start(0, manual_chance=True)
    for step in steps:
        traced.apply(step)
    return traced


def why_not(state: State) -> list[Data]:
    """For the seat to move: what keeps each option, or each of its first arguments, from being on offer."""
    refusals = Refusals(state)
    rows = list[Data]()
    for option in refusals.options:
        for move, refusal in refusals.of_option(option, _MOST_CANDIDATES):
            parts = refusals.details(refusal) if len(rows) < _MOST_IN_DEPTH else ()
            parts = (*(_quote(refusals.rules, one) for one in sentences_at([option.span])), *parts)
            rows.append(
                {"option": option.name, "move": move} | Reason(refusal.text, parts).data() | source_line(refusal.span)
            )
        rows += _range_ends(refusals, option)
    return rows


def _range_ends(refusals: Refusals, option: s.Option) -> Iterable[Data]:
    """The numbers on offer may be held back by their range, and by no condition."""
    source = option.arguments[0].source if option.arguments else None
    for side, end in zip(("least", "most"), source.children, strict=True) if isinstance(source, t.Between) else ():
        if end.dynamic:
            reason = refusals.explainer.why(end, refusals.names)
            row = {"option": option.name, "move": refusals.rules.label(option.name)} | source_line(end.span)
            yield row | reason._replace(text=f"the {side} is set by this: {reason.text}").data()


class _Decision(NamedTuple):
    statement: s.Statement
    names: Bindings
    memory: list[int]


def why(state: State, viewer: Viewer, line: LogLine) -> Data:
    """What decided a line of the log, and the table as it was then."""
    game = _traced_game(state.game)
    found = [_decisions(game, _replayed(game, one), viewer, line) for one in _possible_histories(state, viewer)]
    first, *others = found or [[]]
    shared = [one for one in first if all(any(one[:2] == other[:2] for other in own) for own in others)]
    reasons = []
    for decision in shared:
        explainer = Explainer(game, viewer, decision.memory)
        with suppress(UnknownValue):
            reasons += [one.data() | source_line(decision.statement.span) for one in _reasons(explainer, decision)]
    # In samples that agree, the viewer sees the same table.
    then = TableDrawing(Scene(game, shared[0].memory, viewer)).data() if shared else None
    spans = [cause.span for cause in line.causes] + [one.statement.span for one in shared]
    sentences = sentences_at(spans)
    quotes = [_quote(rules_of(game), sentence).data() | source_line(sentence.span) for sentence in sentences]
    lines = list(map(source_line, dict.fromkeys([*(sentence.span for sentence in sentences), *spans])))
    return {"text": line.text, "reasons": quotes + reasons, "lines": lines, "then": then}


def _quote(rules: Rules, sentence: Sentence) -> Reason:
    return Reason(f"{plain_words(named_item_words(rules, sentence.item))} says: {quoted([sentence])}")


def _possible_histories(state: State, viewer: Viewer) -> list[Sequence[str]]:
    if viewer is None or not knowledge_of(state.game).has_secrets:
        return [state.steps]
    with suppress(RulesError):
        samples = (knowledge_of(state.game).sample(run_of(state), viewer, seed) for seed in range(_HISTORIES_SAMPLED))
        return [machine_of(state.game).steps(sample) for sample in samples]
    return []


def _leading_to(block: s.Block, span: Span, earlier: tuple[s.Statement, ...]) -> list[s.Statement]:
    """The statement at the span, after the conditions that it lies under and the `let`s that those read."""
    for at, statement in enumerate(block):
        before = (*earlier, *(one for one in block[:at] if isinstance(one, s.Let)))
        if statement.span == span and not isinstance(statement, s.If):
            chain: list[s.Statement] = [statement]
            wanted = {local for term in footprint(statement).reads for local in term.free}
            for one in reversed(before):
                if not isinstance(one, s.Let) or one.local in wanted:
                    chain.insert(0, one)
                    wanted.update(*(term.free for term in footprint(one).reads))
            return chain
        for inner in s.blocks_in(statement):
            if found := _leading_to(inner, span, (*before, statement) if isinstance(statement, s.If) else before):
                return found
    return []


def _decisions(game: Game, traced: State, viewer: Viewer, line: LogLine) -> list[_Decision]:
    """For a phase or a power, those that it makes. For any other line, the last that led to each of its events."""
    rules = rules_of(game)
    is_a_routine = line.role in ("phase", "step")
    nodes = reached(rules, [s.Invoke(rules.play.span, rules.play)])
    causes = line.causes[:1] if is_a_routine else line.causes[-_MOST_DECISIONS:]
    chains = {span: next(filter(None, (_leading_to(node.body, span, ()) for node in nodes)), []) for span, _ in causes}
    watched = {id(one) for chain in chains.values() for one in chain}
    events = {cause.event for cause in causes}
    decisions = list[tuple[int, _Decision]]()

    def on_trace(tracker: HistoryTracker, weighs: Weighs, values: list[Any]) -> None:
        now = len(tracker.events)
        if is_a_routine:
            is_inside = now > causes[0].event and len(decisions) < _MOST_DECISIONS
            is_inside = is_inside and not any(isinstance(one, Entered) for one in tracker.events[causes[0].event + 1 :])
            is_wanted = is_inside and isinstance(weighs.statement, s.Let | s.If)
        else:
            is_wanted = id(weighs.statement) in watched and now <= causes[-1].event or now in events
        if is_wanted:
            decisions.append((now, _Decision(weighs.statement, bindings_of(weighs.names, values), tracker.memory[:])))

    (_, origin), answers = answers_since(run_of(traced).log, None)
    tracker = HistoryTracker(knowledge_of(game).histories, viewer, origin, on_trace)
    for answer in answers:
        tracker.feed(answer)
    if is_a_routine:
        return [decision for _, decision in decisions]
    found: list[_Decision] = []
    for span, event in causes:
        earlier = [one for now, one in decisions if now <= event]
        chain = [
            one for statement in chains[span] for one in [own for own in earlier if own.statement is statement][-1:]
        ]
        # Where a secret chose the line, the event bears an earlier one. The samples tell which it was.
        found += chain or [one for now, one in decisions if now == event and line.role == "event"][-1:]
    return list({id(one): one for one in found}.values())[:_MOST_DECISIONS]


def _reasons(explainer: Explainer, decision: _Decision) -> Iterable[Reason]:
    statement, names, _ = decision
    if isinstance(statement, s.Let):
        value = explainer.words(statement.value.type, explainer.value(statement.value, names))
        is_a_tie = isinstance(statement.value, t.Ranked) and statement.value.name == "sole_best" and value == "none"
        if is_a_tie:
            value += ": no one is best alone"
        return [Reason(f"{plain_words(statement.local.name)} is {value}", explainer.parts(statement.value, names))]
    if isinstance(statement, s.If):
        is_obvious = not any(isinstance(term, t.StateOf | t.Call) for term in t.walk(statement.condition))
        return [] if is_obvious else [explainer.why(statement.condition, names)]
    term = None
    if isinstance(statement, s.Assign):
        term = statement.value
    elif isinstance(statement, s.Transfer):
        term = statement.number
    return [explainer.why(term, names)] if term and term.children else []
