"""What the text of the rules says about each choice and each move, whatever the position."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import pairwise

from ...._api import Game, machine_of, rules_of
from ...._base.source import Span
from ...._model import statements as s
from ...._model import terms as t
from ...._model.reach import reached
from ...._model.types import Field
from ...._model.visibility import is_public
from ...._program.liveness import Liveness
from ...._program.program import YieldPoint


def terms_within(terms: list[t.Term]) -> Iterator[t.Term]:
    """With the bodies of the functions that they call."""
    waiting = list(terms)
    entered = set[t.Function]()
    while waiting:
        for term in t.walk(waiting.pop()):
            yield term
            if isinstance(term, t.Call) and term.function not in entered:
                entered.add(term.function)
                waiting.append(term.function.body)


def ends_the_game(branch: s.If) -> bool:
    return any(isinstance(one, s.Leave) and one.whole_game for one in branch.then)


class ChoiceIndex:
    def __init__(self, game: Game) -> None:
        self.program = machine_of(game).program
        self.rules = rules_of(game)
        self._lines: dict[s.Option | s.Routine, set[Span]] = {}

    @cached_property
    def liveness(self) -> Liveness:
        return Liveness(self.program)

    @cached_property
    def statements(self) -> dict[Span, list[s.Statement]]:
        """One line of the rules may stand for several statements, as `deal` does."""
        found: dict[Span, list[s.Statement]] = {}
        for node in reached(self.rules, [s.Invoke(self.rules.play.span, self.rules.play)]):
            for statement in s.statements_in(node.body):
                found.setdefault(statement.span, []).append(statement)
        return found

    def choices_at(self, span: Span) -> list[s.Choice]:
        """A phrase has one for each card that uses it."""
        return [one for one in self.statements.get(span, ()) if isinstance(one, s.Choice)]

    def choice_of(self, point: YieldPoint) -> s.Choice | None:
        choices = self.choices_at(point.span)
        own = (one for one in choices if tuple(self.rules.options_of(one)) == point.offered)
        return next(own, choices[0] if choices else None)

    def options_of(self, point: YieldPoint) -> dict[str, s.Option]:
        """By name. Of several with one name, the first."""
        found: dict[str, s.Option] = {}
        for option in self.rules.options_of(choice) if (choice := self.choice_of(point)) else ():
            found.setdefault(option.name, option)
        return found

    def lines_of(self, option: s.Option | s.Routine) -> set[Span]:
        """The lines that can run as a part of the move or the effect, and the routines that it can start."""
        if option not in self._lines:
            hooks = [s.Invoke(option.span, effect.routine) for effect in (*option.before, *option.after)]
            nodes = [option, *reached(self.rules, [*option.body, *hooks])]
            statements = [one for node in nodes for one in s.statements_in(node.body)]
            answers = [answer for one in statements if isinstance(one, s.Choice) for answer in one.options]
            self._lines[option] = {one.span for group in (nodes, statements, answers) for one in group}
        return self._lines[option]

    def repeat_round(self, choice: Span) -> s.For | None:
        """The `repeat` that asks each seat this choice once in each of its rounds."""
        return self._repeats.get(choice)

    @cached_property
    def _repeats(self) -> dict[Span, s.For]:
        found: dict[Span, s.For] = {}
        for loop in (one for line in self.statements.values() for one in line if isinstance(one, s.For)):
            if not loop.local.name and isinstance(loop.source, t.Between):
                found |= dict.fromkeys(self._asked_in(loop.body, loop in self.rules.play.body), loop)
        return found

    def _asked_in(self, block: s.Block, is_the_main_loop: bool) -> Iterator[Span]:
        """The choices that each seat gets once; in the game's main loop, also those that it gets again and again."""
        for one in block:
            if isinstance(one, s.Choice):
                yield one.span
            elif isinstance(one, s.For | s.AtOnce) and one.local.type == self.rules.player.type:
                yield from self._asked_in(one.body, is_the_main_loop)
            elif isinstance(one, s.Invoke) and not one.routine.is_recursive:
                yield from self._asked_in(one.routine.body, is_the_main_loop)
            elif isinstance(one, s.While) and is_the_main_loop:
                yield from self._asked_in(one.body, is_the_main_loop)

    def setter_of(self, field: Field, line: Span | None) -> str:
        """The name of the innermost move or routine in which this line sets the field. An item's effect has none."""
        statements = self.statements.get(line, ()) if line else ()
        sets_it = any(isinstance(one, s.Assign) and t.place_of(one.place) is field for one in statements)
        return self._owners.get(line, "") if line and sets_it else ""

    @cached_property
    def _owners(self) -> dict[Span, str]:
        found: dict[Span, str] = {}
        for node in reached(self.rules, [s.Invoke(self.rules.play.span, self.rules.play)]):
            if isinstance(node, s.Routine) and node.role != "effect":
                statements = s.statements_in(node.body)
                options = [option for one in statements if isinstance(one, s.Choice) for option in one.options]
                owners: list[s.Routine | s.Option] = [*options] if node.role == "play" else [node, *options]
                for owner in owners:
                    found |= {one.span: owner.name.rpartition(".")[2] for one in s.statements_in(owner.body)}
        return found

    def is_conditional(self, line: Span) -> bool:
        """Whether the line stands directly under an `if`."""
        return line in self._conditional_lines

    @cached_property
    def _conditional_lines(self) -> set[Span]:
        branches = (one for line in self.statements.values() for one in line if isinstance(one, s.If))
        return {one.span for branch in branches for one in (*branch.then, *branch.otherwise)}

    def tests_for_the_end(self, line: Span) -> bool:
        return any(isinstance(one, s.If) and ends_the_game(one) for one in self.statements.get(line, ()))

    def turn_starts(self, choice: Span) -> set[Span]:
        """The lines at which a loop over the seats, round this choice, goes on to the next seat."""
        return {first for first, lines in self._seat_loops if choice in lines}

    @cached_property
    def _seat_loops(self) -> list[tuple[Span, set[Span]]]:
        """For each: the first line of its body, and the choices that the body can reach."""
        found = []
        for loop in (one for line in self.statements.values() for one in line if isinstance(one, s.For)):
            if loop.local.type == self.rules.player.type and loop.body:
                blocks = [loop.body, *(node.body for node in reached(self.rules, loop.body))]
                choices = {one.span for block in blocks for one in s.statements_in(block) if isinstance(one, s.Choice)}
                found.append((loop.body[0].span, choices))
        return found

    def bound_on(self, choice: Span) -> t.Compare | None:
        """If a `while` does nothing but ask this choice as long as a number is too high or too low: its condition."""
        return self._bounds.get(choice)

    @cached_property
    def _bounds(self) -> dict[Span, t.Compare]:
        found = {}
        for loop in (one for line in self.statements.values() for one in line if isinstance(one, s.While)):
            match loop:
                case s.While(
                    condition=t.Compare(relation="<" | "<=" | ">" | ">=") as test, body=[s.Choice() as choice]
                ):
                    found[choice.span] = test
        return found

    def moves_leading_to(self, span: Span) -> set[str]:
        """The names of the moves of which this choice can be a part."""
        return {option.name for option in self.rules.options if span != option.span and span in self.lines_of(option)}

    def is_a_follow_up(self, name: str) -> bool:
        """Whether a move of this name is only ever offered as a part of another move."""
        return name in self._follow_ups

    @cached_property
    def _follow_ups(self) -> set[str]:
        inner = set[str]()
        outer = set[str]()
        for span in filter(self.choices_at, self.statements):
            names = {option.name for choice in self.choices_at(span) for option in self.rules.options_of(choice)}
            (inner if self.moves_leading_to(span) else outer).update(names)
        return inner - outer

    @cached_property
    def definitions(self) -> dict[t.Local, t.Term]:
        """What each `let` starts as."""
        return {one.local: one.value for line in self.statements.values() for one in line if isinstance(one, s.Let)}

    @cached_property
    def disclosed(self) -> dict[t.Local, Field]:
        """The locals that are drawn and at once copied to the game's public state, which nothing else ever sets."""
        statements = [one for line in self.statements.values() for one in line]
        writes = Counter(t.place_of(one.place) for one in statements if isinstance(one, s.Assign))
        nodes = list(reached(self.rules, [s.Invoke(self.rules.play.span, self.rules.play)]))
        if any(isinstance(node, s.Routine) and node.is_recursive for node in nodes):
            return {}
        blocks = [*(node.body for node in nodes), *(block for one in statements for block in s.blocks_in(one))]
        found = {}
        for draw, copy in (pair for block in blocks for pair in pairwise(block)):
            if isinstance(draw, s.Draw) and isinstance(copy, s.Assign) and isinstance(copy.place, t.StateOf):
                field = copy.place.field
                is_a_copy = t.is_local(copy.value, draw.local) and not draw.local.changed
                if is_a_copy and writes[field] == 1 and not field.holder and is_public(field):
                    found[draw.local] = field
        return found

    def pile_drawn_by(self, option: s.Option) -> Field | None:
        """The pile from which the move draws before anything else is asked."""
        waiting = s.statements_in(option.body)
        entered = set[s.Routine]()
        while waiting:
            statement = waiting.pop(0)
            if isinstance(statement, s.Choice | s.Trigger):
                break
            if isinstance(statement, s.Draw) and isinstance(statement.source, t.StateOf):
                return statement.source.field
            if isinstance(statement, s.Invoke) and statement.routine not in entered:
                entered.add(statement.routine)
                waiting[:0] = s.statements_in(statement.routine.body)
        return None

    def row_entered_at(self, option: s.Option, position: t.Local) -> Field | None:
        """The list in which the move puts something at this position."""
        waiting = [(option.body, position)]
        seen = {position}
        for block, local in waiting:
            for one in s.statements_in(block):
                if isinstance(one, s.Transfer) and one.into and t.is_local(one.into, local):
                    return one.target.field if isinstance(one.target, t.StateOf) else None
                if not isinstance(one, s.Invoke):
                    continue
                for param, arg in zip(one.routine.params, one.args, strict=False):
                    if t.is_local(arg, local) and param not in seen:
                        seen.add(param)
                        waiting.append((one.routine.body, param))
        return None


choice_index = lru_cache(maxsize=4)(ChoiceIndex)
