"""Checks a whole document, section by section, and gives its `Rules`."""

from collections.abc import Mapping as AnyMapping
from functools import partial

from ..._base.diagnostics import Report
from ..._model.rules import ItemExpression, ResultRules, Rules
from ..._model.statements import Block, Invoke, Routine
from ..._model.terms import Function, Local, Term, error_term, read
from ..._model.types import BOOL, EMPTY, INT, NONE, Item, Kind, Type
from ..._source.read.nodes import Mapping, Node, Scalar, scalars
from . import params, state, unused
from .at_once import check_at_once
from .calls import check_recursion, check_speculation
from .conversions import coerce, mismatch, ranking_key
from .copies import check_copies
from .display import check_display
from .kinds import Kinds
from .names import Names, Scope
from .powers import Powers
from .stale_filters import find_stale_filters
from .statements import StatementChecker
from .strategies import check_strategies, refuse_peeking
from .surprising_powers import find_surprising_powers


class Checker:
    """After `check`, `statements` can go on to check more text against the same rules, as rule tests do."""

    def __init__(self, document: Mapping, report: Report, return_types: dict[str, str] | None = None) -> None:
        self.document = document
        self.report = report
        players = params.read_players(document, report)
        span = document.key("players").span
        player = Kind("player", span, "The seats, in order.")
        for seat in range(players[-1]):
            player.add(Item(f"p{seat + 1}", span))
        play = Routine("play", "play", document.key("play").span if "play" in document else span)
        outcome = ResultRules(Local("player", player.type, span))
        name = document.text("name") or "Untitled"
        self.rules = Rules(
            name,
            players,
            player,
            direction=Kind("direction", span),
            play=play,
            outcome=outcome,
            doc=document.text("doc"),
        )
        self.rules.kinds["player"] = player
        self.rules.limits = params.read_limits(document, report)
        self.names = Names(document, self.rules, report)
        self.names.return_types = return_types
        self.statements = StatementChecker(self.names)
        self.expressions = self.statements.expressions
        self.kinds = Kinds(self.names)
        self.powers = Powers(self.names, self.kinds, self.statements)

    def check(self, overrides: AnyMapping[str, object]) -> Rules:
        names = self.names
        rules = self.rules
        params.declare_params(names)
        params.override(names, overrides)
        self.kinds.declare()
        pieces_of_state = state.declare_state(names)
        self.declare_functions()
        texts = self.declare_routines()
        names.block = self.statements.block
        self.powers.find_modifications()
        for param in rules.params.values():
            names.pending[param] = partial(self.powers.check_modifiers, param)
        for kind, declaration in self.kinds.declarations.items():
            if held_by := declaration.scalar("held_by"):
                names.pending[kind] = partial(self.powers.check_holders, kind, held_by)
        before_routines = list(names.pending)
        for routine, text in texts:
            names.pending[routine] = partial(self.statements.fill, routine, text, Scope())
        for subject in before_routines:
            names.require(subject, subject.span)
        for kind, declaration in self.kinds.declarations.items():
            if in_play := declaration.scalar("in_play"):
                scope, local = state.holder_scope(names, kind, kind)
                rules.in_play[kind] = ItemExpression(local, state.constant(names, in_play, scope, BOOL, "in_play"))
        self.kinds.texts.leave_out_unfinished()
        for field, details in pieces_of_state:
            state.check_state(names, field, details)
        for routine, _ in texts:
            names.require(routine, routine.span)
        self.powers.check_moves_and_effects()
        self.check_ending()
        strategies = check_strategies(names)
        rules.display = check_display(names)
        self.check_calls([rules.play, *rules.routines.values(), *self.powers.routines])
        refuse_peeking(names, strategies)
        if not self.report.error_count:
            unused.warn_of_unused(names, list(self.kinds.declarations))
            check_copies(rules, self.blocks, self.report)
            find_stale_filters(rules, self.blocks)
            find_surprising_powers(rules, self.report)
        return rules

    def check_calls(self, starts: list[Routine]) -> None:
        """Runs the checks that need the whole call graph from these routines."""
        check_recursion(self.rules, starts, self.report)
        if not self.report.error_count:
            check_speculation(self.rules, self.names.speculations, self.report)
            check_at_once(self.rules, self.names.at_once, self.report)

    @property
    def blocks(self) -> list[Block]:
        """All the statements of the rules."""
        routines = (self.rules.play, *self.rules.routines.values(), *self.powers.routines)
        added = (option for options in self.rules.added_options.values() for option in options)
        return [routine.body for routine in routines] + [option.body for option in added]

    def signature(self, key: Scalar, noun: str) -> tuple[Scalar, list[Local]] | None:
        signature = self.names.signature(key, typed=True)
        if signature is None:
            return None
        name, arguments = signature
        if not (self.names.declare(name, noun) if noun == "function" else self.is_free_routine(name, noun)):
            return None
        return name, [Local(span.text, type_, span) for span, type_ in arguments]

    def declare_functions(self) -> None:
        for key, text in self.document.mapping("functions"):
            if signature := self.signature(key, "function"):
                assert isinstance(text, Scalar)
                name, arguments = signature
                self.rules.functions[name.text] = function = Function(
                    name.text, name.span, arguments, error_term(key.span)
                )
                self.names.pending[function] = partial(self.check_function, function, text)

    def check_function(self, function: Function, text: Scalar) -> None:
        scope = Scope()
        scope.names |= {param.name: read(param) for param in function.params}
        body = self.expressions.text(text, scope)
        function.body = mismatch(body, "a value with a type", self.report) if body.type in (NONE, EMPTY) else body
        self.powers.check_modifiers(function)

    def is_free_routine(self, name: Scalar, noun: str) -> bool:
        if other := self.rules.routines.get(name.text):
            message = f"there is already a {other.role} called `{name.text}`"
            self.report.error("duplicate", name.span, message, "Rename one of them.", [(other.span, "declared here")])
        return not other and self.names.is_name(name, noun, variable=False)

    def declare_routines(self) -> list[tuple[Routine, Scalar]]:
        texts: list[tuple[Routine, Scalar]] = []

        def declare(routine: Routine, node: Node) -> Routine:
            self.rules.routines[routine.name] = routine
            if isinstance(node, Scalar):
                texts.append((routine, node))
            return routine

        if play := self.document.scalar("play"):
            texts.append((self.rules.play, play))
        elif "play" not in self.report.excused:
            hint = "Write `play: |` and, below it, what happens from set-up to the end."
            self.report.error("missing-key", self.rules.play.span, "the rules do not say how the game is played", hint)
        for key, node in self.document.mapping("phases"):
            if self.is_free_routine(key, "phase"):
                phase = declare(Routine(key.text, "phase", key.span), node)
                for step, text in node if isinstance(node, Mapping) else ():
                    if " " in step.text:
                        message = f"the effect under `{key.text}` is read as YAML, because no `|` follows the colon"
                        self.report.error(
                            "unquoted-text", key.span, message, f"Write `{key.text}: |`. A step's name is one word."
                        )
                    elif self.names.is_name(step, "step", variable=False):
                        phase.body.append(
                            Invoke(step.span, declare(Routine(f"{key.text}.{step.text}", "step", step.span), text))
                        )
        for key, text in self.document.mapping("procedures"):
            if signature := self.signature(key, "procedure"):
                declare(Routine(signature[0].text, "procedure", signature[0].span, signature[1]), text)
        return texts

    def check_ending(self) -> None:
        rules = self.rules
        outcome = self.rules.outcome
        result = self.document.mapping("result")
        for key, text in self.document.mapping("invariants"):
            assert isinstance(text, Scalar)
            rules.invariants[key.text] = self.expressions.text(text, Scope(), BOOL)
        scope = Scope()
        scope.names["player"] = read(outcome.player)

        def stated(name: str, type_: Type) -> Term | None:
            written = result.scalar(name)
            return self.expressions.text(written, scope, type_) if written else None

        outcome.score = stated("score", INT)
        outcome.wins = stated("wins", BOOL)
        outcome.payoff = stated("payoff", INT)
        if team := result.scalar("team"):
            term = self.expressions.text(team, scope)
            outcome.team = term if term.type.is_scalar else mismatch(term, "a number or an item", self.report)
        outcome.lowest_wins = result.text("best") == "lowest"
        outcome.ties = [
            ranking_key(self.expressions.text(tie, scope), self.report) for tie in scalars(result.get("ties"))
        ]
        if not (outcome.score or outcome.wins or self.report.excused & {"result", "score", "wins"}):
            span = self.document.key("result" if "result" in self.document else "players").span
            hint = "Write `result: {score: ...}` or `result: {wins: ...}`, about each `player`."
            self.report.error("missing-key", span, "the rules do not say who wins", hint)
        for key, text in self.document.mapping("measures"):
            assert isinstance(text, Scalar)
            term = self.expressions.text(text, scope)
            rules.measures[key.text] = term if term.type == BOOL else coerce(term, INT, self.report)
