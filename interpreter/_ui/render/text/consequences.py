"""What a move is certain to do, in a few words for the seat that is about to make it."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from ...._api import State, rules_of
from ...._base.source import Span
from ...._base.wording import a, listed
from ...._model import statements as s
from ...._model import terms as t
from ..preview.masking import evaluate, score_of
from ..preview.probe import Asked, Ending, Probe, Stretch
from ..preview.trial import Outcome, Trials
from ..preview.unknown import difference
from .changes import MOST_NAMED, Changes, Consequence, from_to, signed
from .present import SeatNumber, formulas_of, notices
from .score_terms import named_parts
from .sentences import move_words, thing_words
from .words import named_item_words, plain_words, seat_words

_MOST_ANSWERS_TOLD = 3


def _led_by(words: str, found: list[Consequence]) -> list[Consequence]:
    return [one._replace(text=f"{words} {one.text}") for one in found[:1]] + found[1:]


def _in_all(lists: Iterable[list[Consequence]]) -> list[Consequence]:
    """It reads no more lists once nothing is left."""
    common: list[Consequence] | None = None
    for own in lists:
        if not (common := own if common is None else [one for one in common if one in own]):
            break
    return common or []


def _not_yet_told(scores: list[Consequence], told: list[Consequence]) -> list[Consequence]:
    """A score may be no more than a number called `points`, whose change has been told."""

    def gist(one: Consequence) -> str:
        return one.text.removeprefix("then ").partition(" (")[0].removesuffix("s")

    return [one for one in scores if gist(one) not in map(gist, told)]


class Previews:
    def __init__(self, state: State) -> None:
        self.trials = Trials(state)
        self.rules = rules_of(state.game)

    def of(self, move: str) -> list[Consequence]:
        found = self._certain_or_likely(move)
        picked = self.trials.if_picked(move)
        if picked and (changes := Changes(self.trials, move, picked.own).all()):
            found += _led_by("if you are then picked,", changes)
        return [one._replace(text=plain_words(one.text)) for one in found]

    def _certain_or_likely(self, move: str) -> list[Consequence]:
        outcomes = self.trials.outcomes(move)
        certain = self._shared(move, outcomes)
        if not any(one.ending.reason == "secret" for one in outcomes):
            return certain
        likely = self._shared(move, self.trials.outcomes(move, are_cards_inert=True))
        if [one for one in likely if not one.is_sequel] == [one for one in certain if not one.is_sequel]:
            return certain
        return [Consequence("unless a hidden card acts", is_sequel=True), *likely]

    def _shared(self, move: str, outcomes: list[Outcome]) -> list[Consequence]:
        return _in_all(self._told(move, outcome) for outcome in outcomes)

    def _told(self, move: str, outcome: Outcome) -> list[Consequence]:
        found, later = (Changes(self.trials, move, part).all() for part in (outcome.own, outcome.afterwards))
        found += _led_by("then", later) if found else later
        whole = Stretch(outcome.own.before, outcome.afterwards.after, outcome.own.changed + outcome.afterwards.changed)
        found += [*self._seat_numbers(whole), *_not_yet_told(self._scores(whole), found), *self._new_notices(whole)]
        forced = outcome.asked[:-1] if outcome.answers else outcome.asked
        if found and (steps := [name for one in forced if one.seat == self.trials.seat for name in one.names]):
            found.append(
                Consequence(f"that counts the step that you must take next: {self._labels(steps)}", is_sequel=True)
            )
        found += self._skipped(outcome.asked)
        if outcome.branches:
            found += self._further(move, outcome)
        elif sequel := self._sequel(move, outcome.ending, has_changes=bool(found)):
            found.append(Consequence(sequel, is_sequel=True))
        if not found and outcome.is_idle and outcome.ending.reason in ("turn over", "choice"):
            found.append(Consequence("nothing changes", is_sequel=True))
        elif not found and outcome.ending.reason == "choice" and self._leaves_all_as_it_is(whole):
            found.append(Consequence("nothing on the table changes", is_sequel=True))
        return found

    def _leaves_all_as_it_is(self, stretch: Stretch) -> bool:
        point = self.trials.run.yield_point
        layout = self.trials.program.layout
        addresses = (layout.address(*ref) for ref in stretch.changed)
        is_unchanged = all(difference(stretch.before[at], stretch.after[at]) == 0 for at in addresses)
        is_all_scalar = all(field.type.is_scalar for field, _ in stretch.changed)
        return is_all_scalar and is_unchanged and not (point.secret or point.continues)

    def _seat_numbers(self, stretch: Stretch) -> Iterator[Consequence]:
        """Of the other seats, only the counters."""
        game = self.trials.game
        rivals = [seat for seat in range(game.players) if seat != self.trials.seat]
        wanted = [(self.trials.seat, number) for number in formulas_of(self.rules).of_a_seat]
        wanted += [(seat, SeatNumber(*pair)) for seat in rivals for pair in self.rules.display.counters.items()]
        for seat, (label, formula, items) in wanted if stretch.changed else ():
            before, after = (evaluate(game, formula, memory, [seat, *items]) for memory in stretch[:2])
            if before is not None and after is not None and before != after:
                whose = f"{seat_words(self.rules, seat)}'s " if seat in rivals else ""
                yield Consequence(f"{whose}{label}: {from_to(before, after)}")

    def _new_notices(self, stretch: Stretch) -> list[Consequence]:
        before, after = (notices(self.trials.game, memory, self.trials.seat) for memory in stretch[:2])
        return [Consequence(f"after that: {text[:1].lower()}{text[1:]}") for text in after if text not in before]

    def _labels(self, names: Iterable[str]) -> str:
        return listed(dict.fromkeys(map(self.rules.label, names)), "or", 4)

    def _skipped(self, asked: tuple[Asked, ...]) -> list[Consequence]:
        made = {name for one in asked if one.seat is not None for name in one.names}
        return [
            Consequence(f"no way to {self._labels(one.names)}{'' if made.isdisjoint(one.names) else ' again'}")
            for one in dict.fromkeys(asked)
            if one.seat is None
        ]

    def _further(self, move: str, outcome: Outcome) -> list[Consequence]:
        """The choices that are sure to follow, and what happens however they are answered."""
        branches = outcome.branches
        tail = _in_all(Changes(self.trials, move, one.tail, with_totals=False).all() for one in branches)
        changes = _in_all(Changes(self.trials, move, one.stretch, with_totals=False).all() for one in branches)
        changes = changes or list(tail)
        changes += _in_all(list(self._seat_numbers(one.stretch)) for one in branches)
        changes += _not_yet_told(_in_all(self._scores(one.stretch, with_parts=False) for one in branches), changes)
        # The answers' own previews tell these again, and one payment must not read as two.
        within = [one for one in changes if one not in tail]
        besides = [one for one in changes if one in tail] + _in_all(self._skipped(one.asked) for one in branches)
        ahead = list(self._choices_ahead(branches))
        if ahead:
            ahead[1:1] = self._candidates(outcome) + ([] if within else self._answers(move, outcome, besides))
        return [*ahead, *_led_by("as part of that,", within), *_led_by("in any case,", besides)]

    def _answers(self, move: str, outcome: Outcome, told: list[Consequence]) -> list[Consequence]:
        """If one choice of the seat's follows, and has a price: what its answers do, or the first of many."""
        if len(outcome.branches) != len(outcome.answers) or outcome.asked[-1].seat != self.trials.seat:
            return []
        are_few = len(outcome.answers) <= _MOST_ANSWERS_TOLD
        found = []
        for number, branch in list(zip(outcome.answers, outcome.branches, strict=True))[: None if are_few else 1]:
            changes = Changes(self.trials, move, branch.stretch, with_totals=False).all()
            changes += _not_yet_told(self._scores(branch.stretch, with_parts=False), changes)
            changes = [one for one in changes if one not in told]
            if len(changes) > 1 and any(one.is_a_loss for one in changes):  # a lone one only repeats the move's name
                words = move_words(self.rules, self.trials.run.table.told(number))
                text = f"{'if' if are_few else 'if, say,'} you {words} ({', '.join(one.text for one in changes)})"
                found.append(Consequence(text, is_sequel=True))
        return found

    def _candidates(self, outcome: Outcome) -> list[Consequence]:
        """The things among which the seat picks next, if it picks one thing once."""
        asked = outcome.asked[-1]
        is_repeated = any(one.asked.count(asked) > 1 for one in outcome.branches)
        if asked.seat != self.trials.seat or len(asked.names) > 1 or is_repeated:
            return []
        arguments = [self.trials.run.table.told(number).arguments for number in outcome.answers]
        things = [own[0] for own in arguments if len(own) == 1 and own[0] and own[0][0].item_kind]
        names = dict.fromkeys(thing_words(*thing) for thing in things)
        if len(things) < len(arguments) or len(names) > MOST_NAMED:
            return []
        return [Consequence(f"({listed(names, 'or', MOST_NAMED)})", is_sequel=True)]

    def _choices_ahead(self, branches: list[Probe]) -> Iterator[Consequence]:
        paths = [[one for one in branch.asked if one.seat is not None] for branch in branches]
        sure = []
        for step in zip(*paths, strict=False):
            if len(set(step)) > 1:
                break
            sure.append(step[0])
        may_repeat = any(path[len(sure) :][:1] == sure[-1:] for path in paths)
        is_cut_short = any(
            len(path) == len(sure) and branch.ending.reason not in ("turn over", "phase", "game over")
            for branch, path in zip(branches, paths, strict=True)
        )
        groups = [(asked, len(list(run))) for asked, run in groupby(sure)]
        for at, ((seat, names), count) in enumerate(groups, 1):
            who = "you choose" if seat == self.trials.seat else f"{seat_words(self.rules, seat or 0)} chooses"
            is_open = at == len(groups) and (may_repeat or (is_cut_short and count > 1))
            times = f" {count}{' or more' if is_open else ''} times" if count > 1 else ", once or more" * is_open
            yield Consequence(f"then {who}{times}: {self._labels(names)}", is_sequel=True)

    def _scores(self, stretch: Stretch, with_parts: bool = True) -> list[Consequence]:
        game = self.trials.game
        found = []
        for seat in range(game.players) if stretch.changed else ():
            before, after = (score_of(game, memory, seat) for memory in stretch[:2])
            if before is None or after is None or before == after:
                continue
            label = self.rules.display.labels.get("score", "point" if abs(after - before) == 1 else "points")
            text = f"{signed(after - before)} {label}"
            if seat != self.trials.seat:
                text = f"{seat_words(self.rules, seat)}: {text}"
            elif with_parts:
                text += self._score_parts(stretch, after - before)
            found.append(Consequence(text, is_a_loss=seat == self.trials.seat and after < before))
        return found

    def _score_parts(self, stretch: Stretch, gain: int) -> str:
        """Empty unless the score's named parts account for all of the gain."""
        gains = {}
        for label, formula, sign in named_parts(self.rules):
            before, after = (evaluate(self.trials.game, formula, memory, [self.trials.seat]) for memory in stretch[:2])
            if before is not None and after is not None and before != after:
                gains[label] = sign * (after - before)
        if sum(gains.values()) != gain:
            return ""
        return f" ({', '.join(f'{label} {signed(own)}' if len(gains) > 1 else label for label, own in gains.items())})"

    def _sequel(self, move: str, ending: Ending, has_changes: bool) -> str:
        """What is known of the point at which the trial stopped."""
        index = self.trials.index
        if ending.reason == "game over":
            return "the game ends"
        is_told = has_changes or move.partition(" ")[0] in self.rules.display.help
        if ending.reason == "phase":
            return f"next: {self.rules.label(ending.phase)}" if ending.span or not is_told else ""
        if ending.reason == "secret" and not ending.is_own and ending.span and index.tests_for_the_end(ending.span):
            return ""  # it follows every move alike
        if ending.reason == "secret" and (has_changes or not is_told):
            return f"{'the rest' if has_changes else 'what follows'} depends on what you cannot see"
        if ending.reason == "chance" and (ending.is_own or ending.effect_of) and ending.span:
            more = ending.effect_of and f", and the rest of what {named_item_words(self.rules, ending.effect_of)} says"
            return f"{'then ' if has_changes else ''}{self._draw_words(ending.span)}{more}"
        if ending.reason not in ("choice", "possible choice") or not ending.span:
            return ""
        choices = index.choices_at(ending.span)
        labels = self._labels(option.name for choice in choices for option in choice.options)
        if ending.is_own:
            return f"then {'' if ending.reason == 'choice' else 'perhaps '}{self._who_chooses(ending.span)}: {labels}"
        if not (index.bound_on(ending.span) and has_changes):
            return ""
        return f"then comes a choice{', such as' if len(choices[0].options) > 1 else ':'} {labels}"

    def _draw_words(self, span: Span) -> str:
        statements = self.trials.index.statements.get(span, [])
        draw = next((one for one in statements if isinstance(one, s.Draw)), None)
        source = draw.source if draw else None
        target = next((one.target for one in statements if isinstance(one, s.Transfer)), None)
        if not isinstance(source, t.StateOf):
            kind = draw.local.type.item_kind if draw else None
            return f"{a(self.rules.label(kind.name)) if kind else 'something'} is picked at random"
        name = self.rules.label(source.field.name)
        if isinstance(target, t.StateOf) and target.field is not source.field:
            return f"a draw from {name} to {self.rules.label(target.field.name)}"
        whose = "a player's " if source.field.owner is self.rules.player else ""
        return f"a random pick from {whose}{name}"

    def _who_chooses(self, span: Span) -> str:
        """As far as the text of the rules tells."""
        index = self.trials.index
        chooser = t.place_of(index.choices_at(span)[0].chooser)
        present = index.choice_of(self.trials.run.yield_point)
        is_fixed = isinstance(chooser, t.Local) and not chooser.changed
        if is_fixed and present and chooser is t.place_of(present.chooser):
            return "you choose"
        lines = set[Span]().union(*map(index.lines_of, present.options if present else ()))
        loops = (one for line in lines for one in index.statements.get(line, ()) if isinstance(one, s.For))
        return "players choose in turn" if any(loop.local is chooser for loop in loops) else "a choice"
