"""Proposes edits to the hidden answers of a trajectory, at the point where it diverges from the history."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple, TypeVar

from ..._base.rng import RandomStream
from ..._model.types import ListType, Type
from ..diff import Change, Shown
from ..history import Moved
from ..visibility import Hidden, Seen
from .constraints import HistoryLine
from .entities import Entity, entities_in
from .provenance import DivergenceContext, Token, entities_of
from .registers import PICKS_PER_LINE
from .replay import RESAMPLE, Divergence, Replay, Trajectory

_LINES_AHEAD = 6
_EARLY_PROPOSALS = 4
_T = TypeVar("_T")


class Edit(NamedTuple):
    """New answers by step, and the entities that they swap."""

    answers: dict[int, int]
    swaps: dict[Entity, int]


def pick_recent(candidates: Sequence[_T], stream: RandomStream) -> _T:
    """Picks with a bias to the end: the last is about as likely as the two before it together, and so on."""
    reach = min(len(candidates), 1 << stream.below(len(candidates).bit_length() + 1))
    return candidates[-1 - stream.below(reach)]


def differences(type_: Type, observed: Seen, found: Seen) -> tuple[list[Entity], list[Entity]]:
    """The entities that the history has and the trajectory lacks, and those that the trajectory has instead."""
    wanted, there = ([] if isinstance(value, Hidden) else entities_of(type_, value) for value in (observed, found))
    if isinstance(type_, ListType) and len(wanted) == len(there):
        pairs = [(ours, theirs) for ours, theirs in zip(wanted, there, strict=True) if ours != theirs][:1]
        return [pair[0] for pair in pairs], [pair[1] for pair in pairs]
    return list(Counter(wanted) - Counter(there)), list(Counter(there) - Counter(wanted))


class Proposals:
    """Where the seat saw X and the trajectory has Y, it swaps the two. Failing that, it edits nearby answers."""

    def __init__(
        self, replay: Replay, trajectory: Trajectory, divergence: Divergence, context: DivergenceContext
    ) -> None:
        self.replay = replay
        self.trajectory = trajectory
        self.context = context
        self.steps = min(trajectory.steps, divergence.steps_played)
        self.tokens = list(dict.fromkeys(context.everywhere + context.moved))
        self.kinds = {token.entity[0] for token in self.tokens}
        self.wanted, self.unwanted = self._wanted_and_unwanted(divergence)
        unwanted = set(self.unwanted)
        self.culprits = [token for token in context.moved if token.entity in unwanted]
        self.culprits = self.culprits or [token for token in self.near if token.entity in unwanted]
        self.culprits = self.culprits or [token for token in self.tokens if token.entity in unwanted]
        self.in_demand = [token for token in self.tokens if token.entity in self.wanted]
        self.mentioned = self._mentioned()
        self.count = 0

    @cached_property
    def near(self) -> list[Token]:
        return list(dict.fromkeys(self.context.moved + self.context.read()))

    def _wanted_and_unwanted(self, divergence: Divergence) -> tuple[list[Entity], list[Entity]]:
        replay = self.replay
        goal = self.replay.goal
        if divergence.move or goal.legal and divergence.when // PICKS_PER_LINE == goal.end:
            # The seat lacks something for the move, or has something that forbids it, as when it must follow suit.
            legal = replay.entities.moves_in(self.context.move_masks)
            observed = sorted((goal.legal or legal) - legal, key=lambda move: move.words)
            if divergence.move:
                observed.append(divergence.move)
            wanted = [entity for move in observed for entity in entities_in(move)]
            wanted += [entity for entity in self._revealed_by_move(divergence) if entity not in wanted]
            instead = sorted(legal - (goal.legal or set()), key=lambda move: move.words)
            unwanted = [entity for move in instead for entity in entities_in(move) if entity not in wanted]
            there = {token.entity for token in self.near}
            return [entity for entity in wanted if entity not in there or not _is_unique(entity)], unwanted
        for line in replay.constraints.between(divergence.when // PICKS_PER_LINE, goal.end, _LINES_AHEAD):
            wanted, found = ([entity for entity in part if entity[0] in self.kinds] for part in self._in_line(line))
            if wanted or found:
                return wanted, found
        return [], []

    def _revealed_by_move(self, divergence: Divergence) -> list[Entity]:
        """The entities that come into view right after a move, such as the cards that paid for it."""
        lines = self.replay.constraints.between(
            divergence.when // PICKS_PER_LINE, self.replay.goal.end, 3 * _LINES_AHEAD
        )
        entities = list[Entity]()
        for line in islice(lines, 1, None) if divergence.move else ():
            if isinstance(line, Moved):
                break
            if isinstance(line, Change):
                entities += differences(line.field.type, line.after, line.before)[0]
        return [entity for entity in dict.fromkeys(entities) if entity[0] and entity[0] in self.kinds]

    def _in_line(self, line: HistoryLine) -> tuple[list[Entity], list[Entity]]:
        if isinstance(line, Moved):
            return entities_in(line.move) if line.move else [], []
        if isinstance(line, Change):
            changes = (one for one in self.context.lines if isinstance(one, Change) and one[:2] == line[:2])
            return differences(line.field.type, line.after, next((one.after for one in changes), line.before))
        if isinstance(line, Shown):
            shown = (one.value for one in self.context.lines if isinstance(one, Shown) and one.type == line.type)
            return differences(line.type, line.value, next(shown, Hidden(None)))
        return [], []

    def _mentioned(self) -> list[Entity]:
        """The entities that the last move names, such as the target of a shot that should have hit."""
        for step in reversed(range(max(0, self.steps - _LINES_AHEAD), self.steps)):
            yield_point, seat = self.replay.asked(self.trajectory, step)
            if not yield_point.drawn:
                known = self.replay.known(yield_point, seat, self.trajectory.when(step))
                return entities_in(known) if known else []
        return []

    @property
    def is_early(self) -> bool:
        """Whether this is one of the first few proposals, which change only what is plainly at fault."""
        return self.count <= _EARLY_PROPOSALS

    def propose(self, stream: RandomStream) -> Edit:
        """The next proposal. It may change nothing."""
        edit = Edit({}, {})
        self.count = self.count + 1
        for _ in range(1 if self.is_early or stream.below(8) else 2):
            if token := self._suspect(stream):
                self._change(token, edit, stream)
        return edit

    def _suspect(self, stream: RandomStream) -> Token | None:
        if self.is_early and (self.culprits or self.near):
            return stream.pick(self.culprits or self.near)
        named = [token for token in self.tokens if token.entity in self.mentioned] if not stream.below(4) else []
        groups = [self.culprits] * 8 + [self.near] * 6 + [self.in_demand, named] * 2 + [self.tokens]
        candidates = stream.pick([candidates for candidates in groups if candidates] + [[]])
        if candidates:
            return (
                stream.pick(candidates)
                if candidates is not self.tokens or stream.below(2)
                else pick_recent(candidates, stream)
            )
        return self._any_answer(stream)

    def propose_distant(self, stream: RandomStream) -> Edit:
        """A proposal at any hidden answer, even one whose entity has been seen since."""
        edit = Edit({}, {})
        if token := self._any_answer(stream) if stream.below(3) else self._suspect(stream):
            entities = [entity for entity in self.wanted + self.unwanted if entity[0] is token.entity[0]]
            if entities and stream.below(3):
                self._swap(token, stream.pick(entities), edit, stream)
            else:
                self._change(token, edit, stream)
        return edit

    @cached_property
    def _hidden_answers(self) -> list[list[Token]]:
        """The tokens of the hidden draws and those of the hidden moves, as two lists. An empty list is left out."""
        groups: dict[bool, list[Token]] = {}
        for step in range(self.steps):
            if (entities := self.replay.hidden_entities(self.trajectory, step)) is not None:
                is_a_draw = bool(self.replay.asked(self.trajectory, step)[0].drawn)
                groups.setdefault(is_a_draw, []).extend(Token(entity, (step,)) for entity in entities or [(None, 0)])
        return list(groups.values())

    def _any_answer(self, stream: RandomStream) -> Token | None:
        if not self._hidden_answers:
            return None
        tokens = stream.pick(self._hidden_answers)
        kinds = {kind for kind, _ in self.wanted + self.unwanted}
        if stream.below(4):
            tokens = [token for token in tokens if token.entity[0] in kinds] or tokens
        return pick_recent(tokens, stream) if stream.below(2) else stream.pick(tokens)

    def _change(self, token: Token, edit: Edit, stream: RandomStream) -> None:
        kind = token.entity[0]
        better = self.unwanted if token.entity in self.wanted else self.wanted
        wanted = [entity for entity in better if entity[0] is kind and entity != token.entity]
        mentioned = [entity for entity in self.mentioned if entity[0] is kind and entity != token.entity]
        others = [other for other in self.tokens if other.entity[0] is kind and other.entity != token.entity]
        if wanted and (self.is_early or stream.below(5)):
            entity = stream.pick(wanted)
        elif mentioned and not stream.below(4):
            entity = stream.pick(mentioned)
        elif others and stream.below(2):
            entity = stream.pick(others).entity
        else:
            edit.answers[self._some_steps(token, stream)[0]] = RESAMPLE
            return
        self._swap(token, entity, edit, stream)

    def _swap(self, token: Token, entity: Entity, edit: Edit, stream: RandomStream) -> None:
        edit.swaps.update({token.entity: entity[1], entity: token.entity[1]})
        changing = [token]
        if (partners := [other for other in self.tokens if other.entity == entity]) and (
            _is_unique(entity) or stream.below(4)
        ):
            changing.append(self._partner(token, partners, stream))
        for one in changing:
            for step in self._some_steps(one, stream):
                edit.answers[step] = self.replay.swapped(self.trajectory, step, edit.swaps)

    def _partner(self, token: Token, partners: list[Token], stream: RandomStream) -> Token:
        """Prefers a token that was named at about the same time, since it probably came from the same pile."""
        partners.sort(key=lambda other: (other in self.culprits, -abs(other.steps[-1] - token.steps[-1])))
        return pick_recent(partners, stream)

    def _some_steps(self, token: Token, stream: RandomStream) -> tuple[int, ...]:
        """All the token's steps, to change it from the start; or only the later ones, to change which was picked."""
        return token.steps[stream.below(len(token.steps)) if stream.below(2) else 0 :]


def _is_unique(entity: Entity) -> bool:
    return entity[0] is not None and entity[1] >= 0 and entity[0].items[entity[1]].copies == 1
