"""Events as the lines of a log. It is given only one viewer's history, so it can show no more than that."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import groupby
from typing import NamedTuple

from ...._api import State, knowledge_of, rules_of, run_of
from ...._base.source import Span
from ...._knowledge.diff import Change, Shown
from ...._knowledge.history import Changed, Entered, Event, Heading, Moved
from ...._knowledge.visibility import Hidden, Viewer, size_of
from ...._model.rules import Rules
from ...._model.types import BagType, Field, ListType, Type
from ...._program.moves import HIDDEN
from ...._program.values import amounts
from .quotes import quoted, sentences_of
from .sentences import move_words, sentence_of
from .transfers import Transfers, possible_transfers
from .words import amount_words, holder_words, named_item_words, plain_words, seat_words, state_words, value_words

_StateRef = tuple[Field, int]
_MOST_NAMED = 13
_MOST_BETWEEN = 3
"""A value that is set again within this many changes is told only once."""
_UNSEEN = -(1 << 62)
"""Stands for an entry that the viewer does not see."""


class Cause(NamedTuple):
    """A line of the rules that ran, and the number of the event that it led to."""

    span: Span
    event: int


@dataclass
class LogLine:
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
    """Things that left a pile, reached one, or both."""

    element: Type
    things: Counter[int]
    source: _StateRef | None
    target: _StateRef | None
    causes: list[Cause]


class _NewValue(NamedTuple):
    change: Change
    causes: list[Cause]


_Entry = _Flow | _NewValue


class LogWriter:
    """`in_labels` is for those who click, and so never need an item's name, or the number of a copy."""

    def __init__(self, rules: Rules, in_labels: bool = False) -> None:
        self.rules = rules
        self.in_labels = in_labels
        self.value_words = partial(value_words, by_design=in_labels)
        self.holder_words = partial(holder_words, rules, by_design=in_labels)
        self.state_words = partial(state_words, rules, by_design=in_labels)

    def lines(self, events: Sequence[Event], spans: Sequence[Span | None]) -> list[LogLine]:
        lines: list[LogLine] = []
        causes = ([Cause(span, at)] if span else [] for at, span in enumerate(spans))
        pairs = [(event, own, at) for at, (event, own) in enumerate(zip(events, causes, strict=True))]
        for is_change, run in groupby(pairs, key=lambda pair: isinstance(pair[0], Changed)):
            if is_change:
                changes = [(event, where) for event, where, _ in run if isinstance(event, Changed)]
                lines += self.changes(changes, lines[-1] if lines and lines[-1].role in ("move", "round") else None)
            else:
                lines += [line for event, where, at in run for line in self.line(event, where, at)]
        for line in lines if self.in_labels else ():
            line.text = plain_words(re.sub(r"\bp\d+\b", lambda seat: self.rules.label(seat[0]), line.text))
        return lines

    def line(self, event: Event, causes: list[Cause], at: int) -> Iterator[LogLine]:
        rules = self.rules
        if isinstance(event, Heading):
            yield LogLine(
                "round", f"{rules.label(event.name).capitalize()} {event.number}", names=frozenset({str(event.number)})
            )
        elif isinstance(event, Entered) and event.owner is not None:
            item = named_item_words(rules, event.routine.name.partition(" ")[0])
            text = f"{item} works for {seat_words(rules, event.owner)}"
            if sentences := sentences_of(event.routine):
                text += f": {quoted(sentences)}"
            yield LogLine("step", text, [Cause(event.routine.span, at)], event.owner)
        elif isinstance(event, Entered):
            yield LogLine(
                "step" if event.is_nested else "phase",
                rules.label(event.routine.name).capitalize(),
                [Cause(event.routine.span, at)],
            )
        elif isinstance(event, Moved):
            who = seat_words(rules, event.seat)
            move = event.text.replace(HIDDEN, "(secret)")
            if event.move:
                move = move_words(rules, event.move) if self.in_labels else sentence_of(rules, event.move) or move
            if event.move is None:
                text = f"{who} chooses in secret"
            else:
                text = f"{who} chose: {move}" if event.revealed else f"{who}: {move}"
            names = frozenset([who, *(event.move.words if event.move else ())])
            yield LogLine("move", text, causes, event.seat, names, event.move is None)
        elif isinstance(event, Shown):
            source = f"{self.state_words(*event.source)} " if event.source else ""
            yield LogLine("event", f"{source}shown: {self.value_words(event.type, event.value)}", causes)

    def changes(self, events: list[tuple[Changed, list[Cause]]], move: LogLine | None) -> Iterator[LogLine]:
        entries: list[_Entry] = []
        for event, causes in events:
            flows: list[_Flow] = []
            for change in (change for change in event.changes if self.rules.is_displayed(change.field)):
                if (own := _flows(change, causes)) is not None:
                    flows += own
                    continue
                for at in range(len(entries) - 1, max(-1, len(entries) - 1 - _MOST_BETWEEN), -1):
                    if not isinstance(earlier := entries[at], _NewValue):
                        break
                    if earlier.change[:2] == change[:2]:
                        change = change._replace(before=earlier.change.before)
                        del entries[at]
                        break
                entries.append(_NewValue(change, causes))
            if event.at_once:
                entries += _paired_by_seat(flows)
            else:
                for flow in flows:
                    _append_flow(entries, flow, possible_transfers(self.rules))
        entries = _dealt_together(entries)
        if move and entries and self.is_implied_by(entries[0], move):
            first = entries.pop(0)
            move.causes += first.causes
        for _, group in groupby(entries, key=_topic):
            alike = list(group)
            flows = [entry for entry in alike if isinstance(entry, _Flow)]
            changes = [entry.change for entry in alike if isinstance(entry, _NewValue)]
            where = list(dict.fromkeys(cause for entry in alike for cause in entry.causes))
            yield LogLine("event", self.flow_words(flows) if flows else self.new_value_words(changes), where)

    def is_implied_by(self, entry: _Entry, move: LogLine) -> bool:
        """Such as a piece that appears where the move put it."""
        words = move.names
        if isinstance(entry, _Flow):
            return (
                entry.target is None and {value_words(entry.element, e) for e in entry.things if e != _UNSEEN} <= words
            )
        change = entry.change
        if move.role == "round":
            return change.field.holder is None and str(change.after) in words
        return {holder_words(self.rules, *change[:2]), value_words(change.field.type, change.after)} <= words

    def flow_words(self, flows: list[_Flow]) -> str:
        def things(flow: _Flow) -> str:
            seen = {entry: count for entry, count in flow.things.items() if entry != _UNSEEN}
            counted = any(isinstance(end[0].type, BagType) for end in (flow.source, flow.target) if end)
            parts = []
            if len(seen) > _MOST_NAMED:
                parts.append(f"{sum(seen.values())} items")
            elif seen:
                parts.append(amount_words(flow.element, seen, counted, self.in_labels))
            if _UNSEEN in flow.things:
                parts.append(f"{flow.things[_UNSEEN]} unseen")
            return ", ".join(parts)

        first = flows[0]
        source, target = (self.state_words(*end) if end else "" for end in (first.source, first.target))
        if len(flows) > 1 and first.target and _is_dealt(first):
            shares = "; ".join(f"{self.holder_words(*one.target)} {things(one)}" for one in flows if one.target)
            pile = self.rules.label(first.target[0].name)
            return f"{source} to {pile}: {shares}" if source else f"{pile}: {shares}"
        if len(flows) > 1 and first.target:
            parts = ", ".join(f"{things(flow)} on {self.holder_words(*flow.target)}" for flow in flows if flow.target)
            return f"{self.rules.label(first.target[0].name)}: {parts}"
        if source and target:
            return f"{things(first)} from {source} to {target}"
        return f"{things(first)} to {target}" if target else f"{things(first)} out of {source}"

    def new_value_words(self, changes: list[Change]) -> str:
        field_ = changes[0].field
        values = [self.value_words(field_.type, change.after) for change in changes]
        if len(changes) == 1:
            return f"{self.state_words(*changes[0][:2])}: {values[0]}"
        holders = [self.holder_words(*change[:2]) for change in changes]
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


def _dealt_together(entries: list[_Entry]) -> list[_Entry]:
    """A deal that goes round and round is one flow to each holder."""
    joined: list[_Entry] = []
    for _, group in groupby(entries, key=_topic):
        by_target: dict[_StateRef | None, _Flow] = {}
        for entry in group:
            if not (isinstance(entry, _Flow) and _is_dealt(entry)):
                joined.append(entry)
            elif earlier := by_target.get(entry.target):
                earlier.things += entry.things
            else:
                by_target[entry.target] = entry
                joined.append(entry)
    return joined


def _topic(entry: _Entry) -> object:
    """Entries on one topic share a line: new values of one piece of state, or things put out on a board."""
    if not isinstance(entry, _Flow):
        return entry.change.field if not entry.change.field.each else id(entry)
    if _is_dealt(entry) and entry.target:
        return entry.source, entry.target[0]
    target = entry.target and entry.target[0]
    return (target, "flow") if target and target.holder and target.holder.topology else id(entry)


def _flows(change: Change, causes: list[Cause]) -> list[_Flow] | None:
    """None if the change is better told as a new value."""
    if not (found := _lost_and_gained(change)):
        return None
    lost, gained = found
    element = change.field.type.element
    pile = change.field, change.holder
    flows = [_Flow(element, lost.copy(), pile, None, causes[:]), _Flow(element, gained.copy(), None, pile, causes[:])]
    return [flow for flow in flows if flow.things]


@lru_cache(maxsize=8192)  # a page's whole log is written again after each move, for each viewer
def _lost_and_gained(change: Change) -> tuple[Counter[int], Counter[int]] | None:
    """What left a collection, and what joined it."""
    type_ = change.field.type
    if not type_.is_collection or isinstance(change.before, Hidden) != isinstance(change.after, Hidden):
        return None
    before, after = (
        Counter({_UNSEEN: end.count or 0} if isinstance(end, Hidden) else amounts(type_, end))
        for end in (change.before, change.after)
    )
    lost = before - after
    gained = after - before
    if isinstance(type_, ListType):
        is_turn_order = type_.element.item_kind and type_.kind.name == "player"
        is_rearranged = bool(lost) == bool(gained) and size_of(type_, change.after)
        if is_turn_order or is_rearranged:
            return None
    return lost, gained


def _merged(loss: _Flow, gain: _Flow) -> _Flow:
    things = loss.things if _UNSEEN in gain.things else gain.things
    return _Flow(gain.element, things, loss.source, gain.target, loss.causes + gain.causes)


def _is_a_loss_and_a_gain(loss: _Flow, gain: _Flow) -> bool:
    return loss.element == gain.element and not loss.target and not gain.source and loss.source != gain.target


def _paired_by_seat(flows: list[_Flow]) -> list[_Flow]:
    """The seats' changes come together, so only what is seen to go between two places of one seat is one flow."""

    def seat(place: _StateRef | None) -> tuple[object, int] | None:
        return (place[0].owner, place[1] // place[0].places_an_owner) if place and place[0].owner else None

    paired = list(flows)
    losses = [flow for flow in flows if flow.source and _UNSEEN not in flow.things]
    for gain in flows:
        own = (loss for loss in losses if seat(loss.source) == seat(gain.target) and loss.things == gain.things)
        if loss := next((loss for loss in own if _is_a_loss_and_a_gain(loss, gain)), None):
            losses.remove(loss)
            paired.remove(loss)
            paired[paired.index(gain)] = _merged(loss, gain)
    return paired


def _append_flow(entries: list[_Entry], flow: _Flow, possible: Transfers) -> None:
    """What leaves one place and then reaches another is one flow, and so are flows between the same places.

    Where one end is unseen, the rules must be able to move a thing between the two.
    """
    last = entries[-1] if entries else None
    if isinstance(last, _Flow) and last.source and flow.target and _is_a_loss_and_a_gain(last, flow):
        if _UNSEEN in last.things or _UNSEEN in flow.things:
            is_one = last.things.total() == flow.things.total() and (last.source[0], flow.target[0]) in possible
        else:
            is_one = last.things == flow.things
        if is_one:
            entries.pop()
            flow = _merged(last, flow)
        elif last.things.keys() == flow.things.keys() and _UNSEEN not in flow.things:
            entries.pop()  # one is drawn to tell what sort is put out, and only that is of interest
            flow.causes += last.causes
        last = entries[-1] if entries else None
    if isinstance(last, _Flow) and (last.source, last.target) == (flow.source, flow.target):
        last.things += flow.things
        last.causes += flow.causes
    else:
        entries.append(flow)


def log_lines(state: State, viewer: Viewer, since: int = 0) -> tuple[list[LogLine], int]:
    """What the viewer has seen happen since an event, and the number of events so far."""
    with knowledge_of(state.game).histories.of(viewer, run_of(state).log) as tracker:
        return LogWriter(rules_of(state.game)).lines(tracker.events[since:], tracker.spans[since:]), len(tracker.events)
