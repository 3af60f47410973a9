"""Events as the lines of a story. It is given only what a witness saw, so it can tell no more than that."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from ..._base.source import Span
from ..._knowledge.eyes import Change, Shown
from ..._knowledge.sight import Hidden, size_of
from ..._knowledge.witness import Changed, Entered, Event, Heading, Moved
from ..._model.rules import Rules
from ..._model.types import BagType, Field, ListType, Type
from ..._program.moves import HIDDEN, Told
from ..._program.values import amounts
from .words import amount_words, holder_words, place_words, plain_words, seat_words, value_words

_Place = tuple[Field, int]
_UNSEEN = -(1 << 62)
"""Stands for an entry that the viewer does not see."""


class Cause(NamedTuple):
    """A line of the rules that ran, and the number of the event that it led to."""

    span: Span
    event: int


@dataclass
class Line:
    """`role` is round, phase, step, move or event."""

    role: str
    text: str
    causes: list[Cause] = field(default_factory=list)
    seat: int | None = None
    names: frozenset[str] = frozenset()
    """The players, things and numbers that it has told of."""
    is_a_secret_answer: bool = False


@dataclass
class _Flow:
    element: Type
    things: Counter[int]
    source: _Place | None
    target: _Place | None
    causes: list[Cause]


_Step = _Flow | tuple[Change, list[Cause]]


class Story:
    """`in_labels` is for those who click, and so never need an item's name."""

    def __init__(self, rules: Rules, in_labels: bool = False) -> None:
        self.rules, self.in_labels = rules, in_labels

    def lines(self, events: Sequence[Event], spans: Sequence[Span | None]) -> list[Line]:
        lines: list[Line] = []
        causes = ([Cause(span, at)] if span else [] for at, span in enumerate(spans))
        pairs = [(event, own, at) for at, (event, own) in enumerate(zip(events, causes, strict=True))]
        for is_change, run in groupby(pairs, key=lambda pair: isinstance(pair[0], Changed)):
            if is_change:
                changes = [
                    (change, where) for event, where, _ in run if isinstance(event, Changed) for change in event.changes
                ]
                changes = [pair for pair in changes if self.rules.is_displayed(pair[0].field)]
                lines += self.changes(changes, lines[-1] if lines and lines[-1].role in ("move", "round") else None)
            else:
                lines += [line for event, where, at in run for line in self.line(event, where, at)]
        for line in lines if self.in_labels else ():
            line.text = plain_words(re.sub(r"\bp\d+\b", lambda seat: self.rules.label(seat[0]), line.text))
        return lines

    def line(self, event: Event, causes: list[Cause], at: int) -> Iterator[Line]:
        rules = self.rules
        if isinstance(event, Heading):
            yield Line(
                "round", f"{rules.label(event.name).capitalize()} {event.number}", names=frozenset({str(event.number)})
            )
        elif isinstance(event, Entered) and event.owner is not None:
            text = f"{event.routine.name.partition(' ')[0]} works for {seat_words(rules, event.owner)}"
            yield Line("step", text, [Cause(event.routine.span, at)], event.owner)
        elif isinstance(event, Entered):
            yield Line(
                "step" if event.is_nested else "phase",
                rules.label(event.routine.name).capitalize(),
                [Cause(event.routine.span, at)],
            )
        elif isinstance(event, Moved):
            who, move = seat_words(rules, event.seat), event.text.replace(HIDDEN, "(secret)")
            move = self.move_words(event.move) if self.in_labels and event.move else move
            text = f"{who} chooses in secret" if event.move is None else f"{who}{' chose' * event.revealed}: {move}"
            names = frozenset([who, *(event.move.words if event.move else ())])
            yield Line("move", text, causes, event.seat, names, event.move is None)
        elif isinstance(event, Shown):
            source = f"{place_words(rules, *event.source)} " if event.source else ""
            yield Line("event", f"{source}shown: {value_words(event.type, event.value)}", causes)

    def move_words(self, move: Told) -> str:
        """The copies of a piece go by one name."""
        words = [self.rules.label(move.name)]
        for argument in move.arguments:
            if argument and (kind := argument[0].item_kind) and kind.designs and argument[1] >= 0:
                argument = kind.designs.type, kind.fields["design"].numbers[argument[1]]
            words.append(value_words(*argument) if argument else "(secret)")
        return " ".join(words)

    def changes(self, changes: list[tuple[Change, list[Cause]]], move: Line | None) -> Iterator[Line]:
        steps: list[_Step] = []
        for change, causes in changes:
            flows = _flows(change, causes)
            if flows is None:
                last = steps[-1] if steps else None
                if isinstance(last, tuple) and last[0][:2] == change[:2]:
                    change = change._replace(before=last[0].before)
                    steps.pop()
                steps.append((change, causes))
            for flow in flows or ():
                _join(steps, flow)
        steps = _dealt_together(steps)
        if move and steps and self.goes_without_saying(steps[0], move):
            first = steps.pop(0)
            move.causes += first.causes if isinstance(first, _Flow) else first[1]
        for _, group in groupby(steps, key=_topic):
            alike = list(group)
            flows = [step for step in alike if isinstance(step, _Flow)]
            settings = [step for step in alike if not isinstance(step, _Flow)]
            where = list(
                dict.fromkeys(span for step in alike for span in (step.causes if isinstance(step, _Flow) else step[1]))
            )
            yield Line(
                "event", self.flow_words(flows) if flows else self.setting_words([c for c, _ in settings]), where
            )

    def goes_without_saying(self, step: _Step, move: Line) -> bool:
        """Such as a piece that appears where the move put it."""
        words = move.names
        if isinstance(step, _Flow):
            return step.target is None and {value_words(step.element, e) for e in step.things if e != _UNSEEN} <= words
        change = step[0]
        if move.role == "round":
            return change.field.holder is None and str(change.after) in words
        return {holder_words(self.rules, *change[:2]), value_words(change.field.type, change.after)} <= words

    def flow_words(self, flows: list[_Flow]) -> str:
        def things(flow: _Flow) -> str:
            seen = {entry: count for entry, count in flow.things.items() if entry != _UNSEEN}
            counted = any(isinstance(end[0].type, BagType) for end in (flow.source, flow.target) if end)
            unseen = [f"{flow.things[_UNSEEN]} unseen"] * (_UNSEEN in flow.things)
            shown = amount_words(flow.element, seen, counted) if len(seen) <= 13 else f"{sum(seen.values())} items"
            return ", ".join([shown] * bool(seen) + unseen)

        first = flows[0]
        source, target = (place_words(self.rules, *end) if end else "" for end in (first.source, first.target))
        if len(flows) > 1 and first.target and _is_dealt(first):
            shares = "; ".join(f"{holder_words(self.rules, *one.target)} {things(one)}" for one in flows if one.target)
            return f"{f'{source} to ' * bool(source)}{self.rules.label(first.target[0].name)}: {shares}"
        if len(flows) > 1 and first.target:
            parts = ", ".join(
                f"{things(flow)} on {holder_words(self.rules, *flow.target)}" for flow in flows if flow.target
            )
            return f"{self.rules.label(first.target[0].name)}: {parts}"
        if source and target:
            return f"{things(first)} from {source} to {target}"
        return f"{things(first)} to {target}" if target else f"{things(first)} out of {source}"

    def setting_words(self, changes: list[Change]) -> str:
        field_ = changes[0].field
        values = [value_words(field_.type, change.after) for change in changes]
        if len(changes) == 1:
            return f"{place_words(self.rules, *changes[0][:2])}: {values[0]}"
        holders = [holder_words(self.rules, *change[:2]) for change in changes]
        if len(set(values)) == 1:
            return f"{self.rules.label(field_.name)}: {values[0]} for {', '.join(holders)}"
        return f"{self.rules.label(field_.name)}: " + "; ".join(
            f"{h} {v}" for h, v in zip(holders, values, strict=True)
        )


def _is_dealt(flow: _Flow) -> bool:
    """From a common pile to one of several holders."""
    target = flow.target and flow.target[0]
    is_common = bool(flow.source and not flow.source[0].holder)
    return bool(is_common and target and target.holder and not target.holder.topology and not target.each)


def _dealt_together(steps: list[_Step]) -> list[_Step]:
    """A deal that goes round and round is one flow to each holder."""
    joined: list[_Step] = []
    for _, group in groupby(steps, key=_topic):
        by_target: dict[_Place | None, _Flow] = {}
        for step in group:
            if not (isinstance(step, _Flow) and _is_dealt(step)):
                joined.append(step)
            elif earlier := by_target.get(step.target):
                earlier.things += step.things
            else:
                by_target[step.target] = step
                joined.append(step)
    return joined


def _topic(step: _Step) -> object:
    """Steps on one topic share a line: settings of one piece of state, or things put out on a board."""
    if not isinstance(step, _Flow):
        return step[0].field if not step[0].field.each else id(step)
    if _is_dealt(step) and step.target:
        return step.source, step.target[0]
    target = step.target and step.target[0]
    return (target, "flow") if target and target.holder and target.holder.topology else id(step)


def _flows(change: Change, causes: list[Cause]) -> list[_Flow] | None:
    """What left a collection and what joined it; None if the change is better told as a new value."""
    type_, place, ends = change.field.type, change[:2], (change.before, change.after)
    if not type_.is_collection or isinstance(ends[0], Hidden) != isinstance(ends[1], Hidden):
        return None
    before, after = (
        Counter({_UNSEEN: end.count or 0} if isinstance(end, Hidden) else amounts(type_, end)) for end in ends
    )
    lost, gained = before - after, after - before
    is_seating = isinstance(type_, ListType) and type_.element.item_kind and type_.kind.name == "player"
    if is_seating or isinstance(type_, ListType) and bool(lost) == bool(gained) and size_of(type_, change.after):
        return None
    flows = [_Flow(type_.element, lost, place, None, causes[:]), _Flow(type_.element, gained, None, place, causes[:])]
    return [flow for flow in flows if flow.things]


def _join(steps: list[_Step], flow: _Flow) -> None:
    """What leaves one place and then reaches another is one flow, and so are flows between the same places."""
    last = steps[-1] if steps else None
    if (
        isinstance(last, _Flow)
        and last.element == flow.element
        and (last.target, flow.source) == (None, None)
        and last.source != flow.target
    ):
        is_unseen = _UNSEEN in last.things or _UNSEEN in flow.things
        if last.things.total() == flow.things.total() if is_unseen else last.things.keys() == flow.things.keys():
            steps.pop()
            things = last.things if _UNSEEN in flow.things else flow.things
            if is_unseen or last.things == flow.things:
                flow = _Flow(flow.element, things, last.source, flow.target, last.causes + flow.causes)
            else:
                flow.causes += last.causes
            last = steps[-1] if steps else None
    if isinstance(last, _Flow) and (last.source, last.target) == (flow.source, flow.target):
        last.things += flow.things
        last.causes += flow.causes
    else:
        steps.append(flow)
