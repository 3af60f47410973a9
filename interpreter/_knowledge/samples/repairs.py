"""Guesses at which hidden answers to change, where a course leaves the history."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple, TypeVar

from ..._base.chance import Stream
from ..._model.types import ListType, Type
from ..eyes import Change, Shown
from ..sight import Hidden, Seen
from ..witness import Moved
from .cells import PICKS_A_LINE
from .clues import Line
from .following import Scene
from .replay import AFRESH, Course, Replay, Slip
from .things import Thing, things_in
from .trail import Token, things_of

_LINES_AHEAD, _HOPEFUL_GUESSES = 6, 4
_T = TypeVar("_T")


class Edit(NamedTuple):
    answers: dict[int, int]
    trades: dict[Thing, int]


def one_of_the_last(things: Sequence[_T], stream: Stream) -> _T:
    """The last is about as likely as one of the two before it, or as one of the four before those."""
    reach = min(len(things), 1 << stream.below(len(things).bit_length() + 1))
    return things[-1 - stream.below(reach)]


def differences(type_: Type, told: Seen, found: Seen) -> tuple[list[Thing], list[Thing]]:
    """What is wanted, and what is there instead."""
    wanted, there = ([] if isinstance(value, Hidden) else things_of(type_, value) for value in (told, found))
    if isinstance(type_, ListType) and len(wanted) == len(there):
        pairs = [(ours, theirs) for ours, theirs in zip(wanted, there, strict=True) if ours != theirs][:1]
        return [pair[0] for pair in pairs], [pair[1] for pair in pairs]
    return list(Counter(wanted) - Counter(there)), list(Counter(there) - Counter(wanted))


class Repairs:
    """Where the seat saw X and this course has Y, they change places. Failing that, it tries what is near."""

    def __init__(self, replay: Replay, course: Course, slip: Slip, scene: Scene) -> None:
        self.replay = replay
        self.course = course
        self.scene = scene
        self.steps = min(course.steps, slip.step + slip.is_after)
        self.tokens = list(dict.fromkeys(scene.everywhere + scene.moved))
        self.kinds = {token.thing[0] for token in self.tokens}
        self.wanted, self.unwanted = self._wishes(slip)
        unwanted = set(self.unwanted)
        self.guilty = [token for token in scene.moved if token.thing in unwanted]
        self.guilty = self.guilty or [token for token in self.near if token.thing in unwanted]
        self.guilty = self.guilty or [token for token in self.tokens if token.thing in unwanted]
        self.in_demand = [token for token in self.tokens if token.thing in self.wanted]
        self.mentioned = self._mentioned()
        self.guesses = 0

    @cached_property
    def near(self) -> list[Token]:
        return list(dict.fromkeys(self.scene.moved + self.scene.read()))

    def _wishes(self, slip: Slip) -> tuple[list[Thing], list[Thing]]:
        replay, goal = self.replay, self.replay.goal
        if slip.move or goal.legal and slip.when // PICKS_A_LINE == goal.end:
            # A move that is not legal lacks something, or else what is legal instead forbids it: one must follow suit.
            legal = replay.things.moves_in(self.scene.offers)
            told = sorted((goal.legal or legal) - legal, key=lambda move: move.words) + (
                [slip.move] if slip.move else []
            )
            wanted = [thing for move in told for thing in things_in(move)]
            wanted += [thing for thing in self._brought_to_light(slip) if thing not in wanted]
            instead = sorted(legal - (goal.legal or set()), key=lambda move: move.words)
            unwanted = [thing for move in instead for thing in things_in(move) if thing not in wanted]
            there = {token.thing for token in self.near}
            return [thing for thing in wanted if thing not in there or not _is_unique(thing)], unwanted
        for line in replay.clues.between(slip.when // PICKS_A_LINE, goal.end, _LINES_AHEAD):
            wanted, found = ([thing for thing in part if thing[0] in self.kinds] for part in self._in_line(line))
            if wanted or found:
                return wanted, found
        return [], []

    def _brought_to_light(self, slip: Slip) -> list[Thing]:
        """By a move, straight away: the cards that paid for it, which it need not name."""
        lines = self.replay.clues.between(slip.when // PICKS_A_LINE, self.replay.goal.end, 3 * _LINES_AHEAD)
        things = list[Thing]()
        for line in islice(lines, 1, None) if slip.move else ():
            if isinstance(line, Moved):
                break
            if isinstance(line, Change):
                things += differences(line.field.type, line.after, line.before)[0]
        return [thing for thing in dict.fromkeys(things) if thing[0] and thing[0] in self.kinds]

    def _in_line(self, line: Line) -> tuple[list[Thing], list[Thing]]:
        if isinstance(line, Moved):
            return things_in(line.move) if line.move else [], []
        if isinstance(line, Change):
            changes = (one for one in self.scene.lines if isinstance(one, Change) and one[:2] == line[:2])
            return differences(line.field.type, line.after, next((one.after for one in changes), line.before))
        if isinstance(line, Shown):
            shown = (one.value for one in self.scene.lines if isinstance(one, Shown) and one.type == line.type)
            return differences(line.type, line.value, next(shown, Hidden(None)))
        return [], []

    def _mentioned(self) -> list[Thing]:
        """By the last move: the shot that should have hit, or missed."""
        for step in reversed(range(max(0, self.steps - _LINES_AHEAD), self.steps)):
            stop, seat = self.replay.asked(self.course, step)
            if not stop.drawn:
                known = self.replay.known(stop, seat, self.course.when(step))
                return things_in(known) if known else []
        return []

    @property
    def is_hopeful(self) -> bool:
        """The first few guesses keep to what is plainly at fault."""
        return self.guesses <= _HOPEFUL_GUESSES

    def guess(self, stream: Stream) -> Edit:
        """It may change nothing."""
        edit, self.guesses = Edit({}, {}), self.guesses + 1
        for _ in range(1 if self.is_hopeful or stream.below(8) else 2):
            if token := self._suspect(stream):
                self._change(token, edit, stream)
        return edit

    def _suspect(self, stream: Stream) -> Token | None:
        if self.is_hopeful and (self.guilty or self.near):
            return stream.pick(self.guilty or self.near)
        named = [token for token in self.tokens if token.thing in self.mentioned] if not stream.below(4) else []
        pools = [self.guilty] * 8 + [self.near] * 6 + [self.in_demand, named] * 2 + [self.tokens]
        pool = stream.pick([pool for pool in pools if pool] + [[]])
        if pool:
            return stream.pick(pool) if pool is not self.tokens or stream.below(2) else one_of_the_last(pool, stream)
        return self._any_answer(stream)

    def far_guess(self, stream: Stream) -> Edit:
        """At any hidden answer, also one whose thing has been seen since."""
        edit = Edit({}, {})
        if token := self._any_answer(stream) if stream.below(3) else self._suspect(stream):
            things = [thing for thing in self.wanted + self.unwanted if thing[0] is token.thing[0]]
            if things and stream.below(3):
                self._trade(token, stream.pick(things), edit, stream)
            else:
                self._change(token, edit, stream)
        return edit

    @cached_property
    def _hidden_answers(self) -> list[list[Token]]:
        """The draws, and the moves, as far as there are any."""
        groups: dict[bool, list[Token]] = {}
        for step in range(self.steps):
            if (things := self.replay.unknown_things(self.course, step)) is not None:
                is_a_draw = bool(self.replay.asked(self.course, step)[0].drawn)
                groups.setdefault(is_a_draw, []).extend(Token(thing, (step,)) for thing in things or [(None, 0)])
        return list(groups.values())

    def _any_answer(self, stream: Stream) -> Token | None:
        if not self._hidden_answers:
            return None
        tokens, kinds = stream.pick(self._hidden_answers), {kind for kind, _ in self.wanted + self.unwanted}
        if stream.below(4):
            tokens = [token for token in tokens if token.thing[0] in kinds] or tokens
        return one_of_the_last(tokens, stream) if stream.below(2) else stream.pick(tokens)

    def _change(self, token: Token, edit: Edit, stream: Stream) -> None:
        kind = token.thing[0]
        better = self.unwanted if token.thing in self.wanted else self.wanted
        wanted = [thing for thing in better if thing[0] is kind and thing != token.thing]
        mentioned = [thing for thing in self.mentioned if thing[0] is kind and thing != token.thing]
        others = [other for other in self.tokens if other.thing[0] is kind and other.thing != token.thing]
        if wanted and (self.is_hopeful or stream.below(5)):
            thing = stream.pick(wanted)
        elif mentioned and not stream.below(4):
            thing = stream.pick(mentioned)
        elif others and stream.below(2):
            thing = stream.pick(others).thing
        else:
            edit.answers[self._some_steps(token, stream)[0]] = AFRESH
            return
        self._trade(token, thing, edit, stream)

    def _trade(self, token: Token, thing: Thing, edit: Edit, stream: Stream) -> None:
        edit.trades.update({token.thing: thing[1], thing: token.thing[1]})
        changing = [token]
        if (partners := [other for other in self.tokens if other.thing == thing]) and (
            _is_unique(thing) or stream.below(4)
        ):
            changing.append(self._partner(token, partners, stream))
        for one in changing:
            for step in self._some_steps(one, stream):
                edit.answers[step] = self.replay.traded(self.course, step, edit.trades)

    def _partner(self, token: Token, partners: list[Token], stream: Stream) -> Token:
        """Things that were named at about the same time mostly came from the same pile."""
        partners.sort(key=lambda other: (other in self.guilty, -abs(other.steps[-1] - token.steps[-1])))
        return one_of_the_last(partners, stream)

    def _some_steps(self, token: Token, stream: Stream) -> tuple[int, ...]:
        """It was something else from the start, or else something else was picked later on."""
        return token.steps[stream.below(len(token.steps)) if stream.below(2) else 0 :]


def _is_unique(thing: Thing) -> bool:
    return thing[0] is not None and thing[1] >= 0 and thing[0].items[thing[1]].copies == 1
