"""“Why?” and “Why not?”: the values that decided, from a twin of the game that notes what its rules read.

Where there are secrets, the twin plays samples and never the real game, and only what all of them agree on is told.
"""

import warnings
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from ..._api import Game, State, knowledge_of, rules_of, run_of, source_of
from ..._base.chance import Stream
from ..._base.diagnostics import RulesError
from ..._base.source import Span
from ..._knowledge.sight import ONLOOKER, Viewer, frozen
from ..._knowledge.witness import Entered, Witness
from ..._machine.log import answers_since
from ..._model import statements as s
from ..._model import terms as t
from ..._model.reach import reached
from ..._program import code as ir
from ..._program.notes import Refuses, Weighs
from ..._program.values import describe, tell
from ..table.asking import Asking
from ..table.faces import Data
from ..table.inquiry import UNSEEN, Inquiry, Names, Reason, Unknown, names_from
from ..table.picture import Picture
from ..table.scores import CHANGES, SAMPLES
from ..table.view import place_of
from ..words.scene import Scene
from ..words.story import Line
from ..words.words import plain_words

_MOST_REASONS, _MOST_IN_DEPTH, _MOST_DECISIONS, _SAMPLES_OF_THE_PAST = 300, 40, 40, 3


@lru_cache(maxsize=2)
def _twin_of(game: Game) -> Game:
    return Game(source_of(game), game.players, "python", explaining=True)


def _in_twin(state: State) -> State:
    twin = _twin_of(state.game).start(0, manual_chance=True)
    for step in state.steps:
        twin.apply(step)
    return twin


def why_not(state: State) -> list[Data]:
    """For the seat to move: what keeps each option, or each of its first arguments, from being on offer."""
    seat, twin = state.player, _in_twin(state)
    assert seat is not None
    memories, are_real = knowledge_of(twin.game).worlds(run_of(twin), seat, Stream(1), SAMPLES, CHANGES)
    if not are_real:
        return []
    first, *others = (_refusals(twin.game, memory) for memory in memories)
    inquiry, told = Inquiry(twin.game, seat, memories[0]), list[Data]()
    for key, (refusal, values) in first.items():
        if len(told) < _MOST_REASONS and all(key in other for other in others):
            option, term, evidence, names = refusal
            is_known = all(other[key][1] == values for other in others)
            if not term:
                reason = Reason(f"you do not hold {plain_words(option.holding.name) if option.holding else 'it'}")
            elif is_known:
                depth = 0 if len(told) < _MOST_IN_DEPTH else 9
                reason = inquiry.why(term, names_from(names, values[len(evidence) :]), depth)
            else:
                reason = Reason(f"`{term.span.text}` is false: {UNSEEN}")
            what = plain_words(describe(evidence[0].type, values[0])) if key[2] is not None else ""
            row = {"option": option.name, "move": f"{inquiry.rules.label(option.name)} {what}".strip()}
            row["values"] = tell(evidence, values[: len(evidence)]) if is_known else UNSEEN
            told.append(row | reason.data() | place_of(term.span if term else option.span))
    return told + list(_ranges(state))


def _ranges(state: State) -> Iterable[Data]:
    """The numbers on offer may be held back by their range, and by no condition."""
    memory = run_of(state).values()[:]
    asking = Asking(state, Picture(Scene(state.game, memory, state.player)), [])
    inquiry = Inquiry(state.game, state.player, memory)
    for name, option in asking.options.items():
        source = option.arguments[0].source if option.arguments else None
        for side, end in zip(("least", "most"), source.children, strict=True) if isinstance(source, t.Between) else ():
            if end.dynamic:
                reason = inquiry.why(end, asking.names)
                row = {"option": name, "move": inquiry.rules.label(name), "values": ""} | place_of(end.span)
                yield row | reason._replace(text=f"the {side} is set by this: {reason.text}").data()


def _refusals(game: Game, memory: list[int]) -> dict[tuple[object, ...], tuple[Refuses, list[Any]]]:
    found: dict[tuple[object, ...], tuple[Refuses, list[Any]]] = {}

    def hear(note: ir.Note, values: list[Any]) -> None:
        if isinstance(note.topic, Refuses):
            option, term, evidence, names = note.topic
            is_candidate = bool(evidence and option.arguments and evidence[0].term is option.arguments[0].source)
            types = [*(part.type for part in evidence), *(local.type for local in names)]
            found[option, term, values[0] if is_candidate else None] = note.topic, list(map(frozen, types, values))

    knowledge_of(game).witnesses.engine.offers(memory, hear)
    return found


class _Decision(NamedTuple):
    statement: s.Statement
    names: Names
    memory: list[int]


def why(state: State, viewer: Viewer, line: Line) -> Data:
    """What decided a line of the log, and the table as it was then."""
    game = _twin_of(state.game)
    found = [_decisions(game, _in_twin(one), viewer, line) for one in _pasts(state, viewer)]
    first, *others = found or [[]]
    shared = [one for one in first if all(any(one[:2] == other[:2] for other in own) for own in others)]
    inquiry, reasons = Inquiry(game, viewer, []), []
    for decision in shared:
        inquiry.memory = decision.memory
        with suppress(Unknown):
            reasons += [one.data() | place_of(decision.statement.span) for one in _reasons(inquiry, decision)]
    # In samples that agree, the viewer sees the same table.
    then = Picture(Scene(game, shared[0].memory, viewer)).data() if shared else None
    spans = [cause.span for cause in line.causes] + [one.statement.span for one in shared]
    lines = list(map(place_of, dict.fromkeys(spans)))
    return {"text": line.text, "reasons": reasons, "lines": lines, "then": then}


def _pasts(state: State, viewer: Viewer) -> list[State]:
    if viewer is None or not knowledge_of(state.game).has_secrets:
        return [state]
    if viewer != ONLOOKER:
        with warnings.catch_warnings(), suppress(RuntimeWarning, RulesError):
            warnings.simplefilter("error", RuntimeWarning)
            return [state.observe(viewer).sample(seed) for seed in range(_SAMPLES_OF_THE_PAST)]
    return []


def _leading_to(block: s.Block, span: Span, earlier: tuple[s.Statement, ...]) -> list[s.Statement]:
    """The statement at the span, after the conditions that it lies under and the `let`s that those read."""
    for at, statement in enumerate(block):
        before = (*earlier, *(one for one in block[:at] if isinstance(one, s.Let)))
        if statement.span == span and not isinstance(statement, s.If):
            chain: list[s.Statement] = [statement]
            wanted = {local for term in s.terms_of(statement) for local in term.free}
            for one in reversed(before):
                if not isinstance(one, s.Let) or one.local in wanted:
                    chain.insert(0, one)
                    wanted.update(*(term.free for term in s.terms_of(one)))
            return chain
        for inner in s.blocks_in(statement):
            if found := _leading_to(inner, span, (*before, statement) if isinstance(statement, s.If) else before):
                return found
    return []


def _decisions(game: Game, twin: State, viewer: Viewer, line: Line) -> list[_Decision]:
    """For a phase or a power, those that it makes. For any other line, the last that led to each of its events."""
    rules, is_whole = rules_of(game), line.role in ("phase", "step")
    nodes = reached(rules, [s.Run(rules.play.span, rules.play)])
    causes = line.causes[:1] if is_whole else line.causes[-_MOST_DECISIONS:]
    chains = {span: next(filter(None, (_leading_to(node.body, span, ()) for node in nodes)), []) for span, _ in causes}
    watched = {id(one) for chain in chains.values() for one in chain}
    events, heard = {cause.event for cause in causes}, list[tuple[int, _Decision]]()

    def overhear(witness: Witness, weighs: Weighs, values: list[Any]) -> None:
        now = len(witness.events)
        if is_whole:
            is_inside = now > causes[0].event and len(heard) < _MOST_DECISIONS
            is_inside = is_inside and not any(isinstance(one, Entered) for one in witness.events[causes[0].event + 1 :])
            is_wanted = is_inside and isinstance(weighs.statement, s.Let | s.If)
        else:
            is_wanted = id(weighs.statement) in watched and now <= causes[-1].event or now in events
        if is_wanted:
            heard.append((now, _Decision(weighs.statement, names_from(weighs.names, values), witness.memory[:])))

    (_, origin), answers = answers_since(run_of(twin).log, None)
    witness = Witness(knowledge_of(game).witnesses, viewer, origin, overhear)
    for answer in answers:
        witness.feed(answer)
    if is_whole:
        return [decision for _, decision in heard]
    found: list[_Decision] = []
    for span, event in causes:
        earlier = [one for now, one in heard if now <= event]
        chain = [
            one for statement in chains[span] for one in [own for own in earlier if own.statement is statement][-1:]
        ]
        # Where a secret chose the line, the event bears an earlier one. The samples tell which it was.
        found += chain or [one for now, one in heard if now == event and line.role == "event"][-1:]
    return list({id(one): one for one in found}.values())[:_MOST_DECISIONS]


def _reasons(inquiry: Inquiry, decision: _Decision) -> Iterable[Reason]:
    statement, names, _ = decision
    if isinstance(statement, s.Let):
        value = inquiry.words(statement.value.type, inquiry.value(statement.value, names))
        is_a_tie = isinstance(statement.value, t.Ranked) and statement.value.name == "sole_best" and value == "none"
        value += ": no one is best alone" * is_a_tie
        return [Reason(f"{plain_words(statement.local.name)} is {value}", inquiry.parts(statement.value, names))]
    if isinstance(statement, s.If):
        is_said = not any(isinstance(term, t.StateOf | t.Call) for term in t.walk(statement.condition))
        return [] if is_said else [inquiry.why(statement.condition, names)]
    terms = (
        [statement.value]
        if isinstance(statement, s.Assign)
        else [statement.number]
        if isinstance(statement, s.Transfer)
        else []
    )
    return [inquiry.why(term, names) for term in terms if term and term.children]
