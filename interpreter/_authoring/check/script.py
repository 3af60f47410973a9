"""Runs one rule test: sets up its scenario, and takes its steps."""

import re
from dataclasses import replace
from fractions import Fraction

from ..._api import Game, knowledge_of, machine_of, rules_of
from ..._base import limits
from ..._base.diagnostics import IllegalMove, RulesError, UsageError, refuse
from ..._base.source import Span
from ..._base.wording import closest, suggest
from ..._compiler.check.names import Scope
from ..._compiler.checked import Checked, checker_of
from ..._compiler.lower import queries
from ..._compiler.scenario import play_from, stop_on_errors
from ..._machine.log import Resumed
from ..._model.rules import ResultRules
from ..._model.types import BOOL
from ..._source.read.nodes import Mapping, Scalar, scalars

_STEP_WORDS = ("expect", "do", "chance", "illegal", "scores", "ranks", "over")
_HINT = "Mend the rules, or the test."


def _first_word(step: Scalar) -> str:
    return (step.text.split() or [""])[0]


class Script:
    def __init__(self, document: Mapping, title: Scalar, test: Mapping) -> None:
        self.steps = scalars(test.get("steps"))
        self.ran: set[Span] = set()
        if not self.steps:
            raise refuse(
                "missing-key", title.span, "this test has no steps, so it cannot fail", "Add `steps`, with an `expect`."
            )
        params: dict[str, object] = {
            key.text: value.text for key, value in test.mapping("params") if isinstance(value, Scalar)
        }
        try:
            self.checker = checker_of(document, params)
            rules = replace(self.checker.rules, strategies={})  # no test plays them, and they can take long to lower
            self.plays_whole_game = not (test.scalar("given") or scalars(test.get("run")))
            if not self.plays_whole_game:
                is_scored = any(_first_word(step) in ("scores", "ranks") for step in self.steps)
                rules = replace(
                    rules,
                    play=play_from(self.checker, test.scalar("given"), scalars(test.get("run")), title.span),
                    outcome=rules.outcome if is_scored else ResultRules(rules.outcome.player),
                )
            players = test.scalar("players")
            self.game = Game(Checked(rules, document, params), players.number if players else None, "python")
        except UsageError as error:
            raise refuse("bad-value", title.span, "this test cannot be set up", str(error)) from None
        seed = test.scalar("seed")
        self.stream = [(seed.number or 0 if seed else 1) % (1 << 64)]
        self.machine = machine_of(self.game)
        self.invariants = self.machine.program.queries.invariants
        self.invariants_that_held = set(range(len(self.invariants))) if self.plays_whole_game else set()

    def run(self, covering: bool) -> None:
        """Raises RulesError at the first step that fails."""
        self.covering = covering
        self.state = self.machine.start((0, True))
        try:
            for at, step in enumerate(self.steps):
                self.make_draws(
                    next((later for later in self.steps[at:] if _first_word(later) not in ("expect", "do")), None)
                )
                self.take(step)
            self.make_draws(None)
        finally:
            self.record_coverage()

    def record_coverage(self) -> None:
        if self.covering:
            with knowledge_of(self.game).histories.of(None, self.state.log) as tracker:
                self.ran |= tracker.ran

    def make_draws(self, coming: Scalar | None) -> None:
        """Makes the draws that the test leaves out: those that are certain, and those before a move."""
        state = self.state
        wanted = coming.text.split()[:2] if coming else []
        while chances := state.chances():
            if wanted[:1] == ["chance"] and (len(chances) > 1 or chances[0][0].split() == wanted):
                return
            state.apply(state.draw(self.stream))
        for number, invariant in enumerate(self.invariants):
            try:
                self.machine.ask(invariant, state.values())
                self.invariants_that_held.add(number)
            except RulesError:  # a scenario may be incomplete, so an invariant that never held is no mistake
                if number in self.invariants_that_held:
                    raise

    def take(self, step: Scalar) -> None:
        word = _first_word(step)
        words = step.text.split()
        rest = step.with_text(step.text.replace(word, " " * len(word), 1))
        if word in ("expect", "do"):
            with limits.deep_stack():
                if word == "expect":
                    self.expect(rest)
                else:
                    self.do(rest)
        elif word in ("scores", "ranks") or words == ["over"]:
            self.require(self.state.over, step, f"the game is not over: {self.state.now()}")
            found = [str(value) for value in getattr(self.state.result, word, [])]
            self.require(found == words[1:], step, f"the {word} are {' '.join(found)}, not {' '.join(words[1:])}")
        elif word == "illegal":
            self.illegal(step, self.after_seat(step, words[1:]))
        elif word == "chance":
            self.require(bool(self.state.chances()), step, f"no draw is due: {self.state.now()}")
            odds = dict(self.state.chances())
            self.move(step, words[:2])
            if words[2:]:
                found_odds = next(value for outcome, value in odds.items() if outcome.split() == words[:2])
                is_fraction = re.fullmatch(r"[0-9]{1,9}(/[1-9][0-9]{0,8})?", words[2])
                self.require(
                    bool(is_fraction) and found_odds == Fraction(words[2]),
                    step,
                    f"its probability is {found_odds}, not {words[2]}",
                )
        elif (move := self.after_seat(step, words)) != ["to", "move"]:
            self.move(step, move)

    def after_seat(self, step: Scalar, words: list[str]) -> list[str]:
        if not (words and re.fullmatch(r"p[0-9]{1,2}", words[0])):
            return words
        self.require(
            self.state.player == int(words[0][1:]) - 1, step, f"it is not {words[0]}'s move: {self.state.now()}"
        )
        return words[1:]

    def require(self, holds: bool, step: Scalar, message: str, hint: str = _HINT) -> None:
        if not holds:
            raise refuse("test-failed", step.part(0, len(step.text)), message, hint)

    def move(self, step: Scalar, words: list[str]) -> None:
        try:
            self.state.apply(" ".join(words))
        except IllegalMove as error:
            guess = closest(_first_word(step), _STEP_WORDS)
            self.require(False, step, "this step cannot be taken", f"Did you mean `{guess}`?" if guess else str(error))

    def illegal(self, step: Scalar, words: list[str]) -> None:
        """Checks that a move is illegal.

        Its words must exist, since a misspelt move would pass whatever the rules said.
        """
        rules = rules_of(self.game)
        names = [option.name for option in rules.options]
        for at, word in enumerate(words or [""]):
            known = self.checker.names.items if at else names
            if word not in known and not (at and re.fullmatch("-?[0-9]+", word)):
                self.require(
                    False, step, f"the rules have no {'item' if at else 'move'} `{word}`", suggest(word, known)
                )
        self.require(self.state.player is not None, step, f"nobody is to move: {self.state.now()}")
        self.require(" ".join(words) not in self.state.legal_moves(), step, f"`{' '.join(words)}` is legal")

    def expect(self, text: Scalar) -> None:
        term = self.checker.expressions.text(text, Scope(), BOOL)
        stop_on_errors(self.checker)
        code = queries.assertion(self.machine.program, term, "test-failed", "this does not hold", _HINT)
        self.machine.ask(code, self.state.values())

    def do(self, text: Scalar) -> None:
        block = self.checker.statements.text(text, Scope())
        stop_on_errors(self.checker)
        code = queries.action(self.machine.program, block, text.span)
        self.record_coverage()
        self.machine.ask(code, memory := self.state.values()[:])
        self.machine.program.layout.share_changes(self.state.values(), memory)
        self.state = self.machine.start(Resumed(memory))
        self.invariants_that_held = set()
