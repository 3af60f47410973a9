"""What a new player reads: what the game is, how it is won, how a turn goes, and every card.

Whatever `display.guide` does not say is worked out from the rules. All of it is public.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import groupby

from ...._api import Game, machine_of, rules_of, source_of
from ...._model import statements as s
from ...._model import terms as t
from ...._model.types import BOOL, INT, Kind
from ...._program.evaluate import members
from ..preview.choices import choice_index, ends_the_game
from ..text.rulebook import rulebook, tie_breaks
from ..text.score_terms import addends, counted_by
from ..text.sentences import filled
from ..text.terms import TermWords, unwrapped
from ..text.words import value_words
from . import shapes, tiles
from .explain import Bindings, Explainer, UnknownValue
from .faces import Data, faces_of
from .glossary import field_help
from .looks import written

_HEADINGS = {"goal": "How it is won", "turn": "How a turn goes"}
_MOST_ENDINGS = 3
_ROWS_OF_A_TABLE = 9


class _ScoreWords(TermWords):
    """A function that is a scoring table is told by its rows, since its name says nothing of them."""

    def __init__(self, game: Game, names: dict[t.Local, str], you: t.Local | None) -> None:
        super().__init__(rules_of(game), game.players, names, you)
        self.game = game

    def naming(self, local: t.Local, words: str) -> TermWords:
        return _ScoreWords(self.game, self.names | {local: words}, self.you)

    def of(self, term: t.Term) -> str:
        call = unwrapped(term)
        with suppress(UnknownValue):
            if isinstance(call, t.Call) and (counted := counted_by(call)):
                return f"points by {self.of(counted)} ({self._rows(call)}, …)"
        return super().of(term)

    def _rows(self, call: t.Call) -> str:
        explainer = Explainer(self.game, None, list(machine_of(self.game).program.memory))
        fixed = dict(zip(call.function.params, map(t.fixed_number, call.args), strict=True))

        def points(count: int) -> object:
            names: Bindings = {local: count if value is None else value for local, value in fixed.items()}
            return explainer.value(call.function.body, names)

        rows = []
        for value, run in groupby(range(_ROWS_OF_A_TABLE), points):
            first, *others = run
            rows.append(f"{first}{f' to {others[-1]}' if others else ''} → {value}".replace("-", "−"))
        return ", ".join(rows)


class _Guide:
    def __init__(self, game: Game) -> None:
        self.game = game
        self.rules = rules_of(game)
        self.faces = faces_of(self.rules)
        self.words: TermWords = _ScoreWords(game, {}, self.rules.outcome.player)

    def data(self) -> Data:
        given = self.rules.display.guide
        texts = {"goal": self._goal(), "turn": self._turn()} | given
        return {
            "title": self.game.name,
            "doc": self._lines(self.rules.doc),
            "credit": source_of(self.game).document.text("credit"),
            "sections": [
                {"heading": _HEADINGS.get(key, key[:1].upper() + key[1:]), "lines": self._lines(text)}
                for key, text in texts.items()
                if text
            ],
            "lists": [
                {"heading": heading, "rows": rows}
                for heading, rows in (("Moves", self._moves()), ("Terms", self._terms()), ("Numbers", self._numbers()))
                if rows
            ],
            "rules": [
                {"heading": heading, "lines": lines} for heading, lines in rulebook(self.rules, self.game.players)
            ],
            "decks": [deck for kind in self.rules.kinds.values() if (deck := self._deck(kind))],
        }

    def _lines(self, text: str) -> list[object]:
        values = {name: str(value) for name, value in self.game.params.items()}
        return list(self.faces.card_text.lines(filled(text, values)))

    # How it is won

    def _goal(self) -> str:
        outcome = self.rules.outcome
        sentences = []
        parts: list[str] = []
        if outcome.wins:
            wins, words = self._opened(outcome.wins)
            sentences.append(f"You win if {words.of(wins)}.")
        elif outcome.score:
            sentences.append(f"The {'lowest' if outcome.lowest_wins else 'highest'} score wins.")
        if outcome.score:
            score, words = self._opened(outcome.score)
            while isinstance(score, t.LetIn):  # the designer's names for the parts say more than their formulas
                name = self.rules.label(score.local.name)
                parts.append(f"{name}: {words.of(score.value)}")
                words = words.naming(score.local, name)
                score = unwrapped(score.body)
            if not parts and len(terms := addends(score)) > 1:
                parts = [("less " if sign < 0 else "") + words.of(term) for term, sign in terms]
                sentences.append("Your score is the sum of:")
            else:
                sentences.append(f"Your score is: {words.of(score)}.")
        listed = [f"• {part}" for part in parts]
        endings = list(dict.fromkeys(self._endings()))[:_MOST_ENDINGS]
        return "\n".join([" ".join(sentences), *listed, *tie_breaks(self.rules, self.words), *endings])

    def _opened(self, term: t.Term) -> tuple[t.Term, TermWords]:
        """A term that only calls a function about the player is told as that function's body."""
        term = unwrapped(term)
        if not isinstance(term, t.Call) or isinstance(term.function.body, t.Does):
            return term, self.words
        if len(term.args) > 1 or not all(t.is_local(arg, self.rules.outcome.player) for arg in term.args):
            return term, self.words
        return term.function.body, _ScoreWords(self.game, {}, next(iter(term.function.params), None))

    def _endings(self) -> Iterator[str]:
        for one in self.rules.play.body:
            if isinstance(one, s.For) and isinstance(one.source, t.Between) and not one.source.dynamic:
                if t.fixed_number(one.source.left) == 1:
                    unit = self.rules.label(one.local.name)
                    last = self.words.of(one.source.right)
                    yield f"The last {unit} is {unit} {last}." if len(unit) > 2 else f"Play goes round {last} times."
            elif isinstance(one, s.While) and not t.is_true(one.condition):
                yield f"The game goes on while {self.words.of(one.condition)}."
        for line in choice_index(self.game).statements.values():
            for one in line:
                if isinstance(one, s.If) and ends_the_game(one):
                    condition = self._opened(one.condition)[0]
                    seats = {local: "a player" for local in one.condition.free if local.type == self.rules.player.type}
                    yield f"The game ends when {TermWords(self.rules, self.game.players, seats).of(condition)}."

    # How a turn goes

    def _turn(self) -> str:
        """Each phase in order, and each choice in it."""
        conditions = {
            run.routine.name: self.words.of(one.condition)
            for one in s.statements_in(self.rules.play.body)
            if isinstance(one, s.If) and not one.otherwise
            for run in one.then
            if isinstance(run, s.Invoke)
        }
        lines = []
        for phase, choices in self._outline(self.rules.play.body, "", set()).items():
            asked = "; then ".join(dict.fromkeys(map(self._choice_words, choices)))
            text = self.rules.display.help.get(phase) or (asked and f"you choose {asked}.")
            name = self.rules.label(phase).capitalize() + (f", if {when}" if (when := conditions.get(phase)) else "")
            lines.append(f"{name}: {text}" if name and text else text[:1].upper() + text[1:])
        return "\n".join([*filter(None, lines), "“Every rule”, above, has the details."])

    def _outline(self, block: s.Block, phase: str, seen: set[s.Routine]) -> dict[str, list[s.Choice]]:
        """A choice that is a part of a move is left to that move."""
        found: dict[str, list[s.Choice]] = {}
        for one in block:
            inner = [(part, phase) for part in s.blocks_in(one)]
            if isinstance(one, s.Choice):
                found.setdefault(phase, []).append(one)
                inner = []
            elif isinstance(one, s.Invoke) and one.routine not in seen:
                seen.add(one.routine)
                name = one.routine.name if one.routine.role == "phase" else phase
                found.setdefault(name, [])
                inner = [(one.routine.body, name)]
            for part, name in inner:
                for key, choices in self._outline(part, name, seen).items():
                    found.setdefault(key, []).extend(choices)
        return found

    def _choice_words(self, choice: s.Choice) -> str:
        words = " or ".join(f"“{self.rules.label(option.name)}”" for option in choice.options)
        return f"{words}, in secret" if choice.each else words

    # Lists

    def _row(self, label: str, text: str) -> Data:
        return {"label": label, "lines": self._lines(text)}

    def _moves(self) -> list[Data]:
        names = dict.fromkeys(option.name for option in self.rules.options)
        helps = self.rules.display.help
        return [self._row(self.rules.label(name), helps[name]) for name in names if helps.get(name)]

    def _terms(self) -> list[Data]:
        """Whatever else on the table has an explanation."""
        rules = self.rules
        fields = [field for kind in rules.kinds.values() for field in kind.as_written.fields.values()]
        fields = [field for field in (*rules.state, *fields) if not field.generated and rules.is_displayed(field)]
        texts = {rules.label(field.name): field_help(rules, field) for field in fields}
        kinds = [kind for kind in rules.kinds.values() if kind is not rules.player and not kind.topology]
        texts |= {rules.label(self.faces.name_of(kind)): kind.doc for kind in kinds if kind.doc}
        return [self._row(label, text) for label, text in texts.items() if text]

    def _numbers(self) -> list[Data]:
        rows = []
        for name, value in self.game.params.items():
            if doc := self.rules.params[name].doc:
                words = value_words(BOOL if isinstance(value, bool) else INT, value)
                rows.append(self._row(f"{self.rules.label(name)}: {words}", doc))
        return rows

    def _deck(self, kind: Kind) -> Data | None:
        faces = self.faces
        art = tiles.art_of(self.rules, kind)
        in_play = machine_of(self.game).program.in_play
        is_a_design = any(other.designs is kind for other in self.rules.kinds.values())
        if is_a_design or kind not in in_play or not (art or faces.has_faces(kind)):
            return None
        things = []
        for design in dict.fromkeys(written(kind, item) for item in members(in_play[kind])):
            thing = {"name": design[0].items[design[1]].name} | faces.token(*design)
            if art:
                thing["tile"] = shapes.drawing(thing["label"], [(0, 0)], 0.6, art.of(design[1]))
            else:
                thing["face"] = faces.of(*design)
            things.append(thing)
        return {"heading": self.rules.label(kind.name).capitalize(), "things": things}


@lru_cache(maxsize=2)
def guide(game: Game) -> Data:
    return _Guide(game).data()
