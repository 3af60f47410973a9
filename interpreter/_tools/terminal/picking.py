"""Picks a move one word at a time, so that no list of choices is long."""

from ..._api import State, knowledge_of, machine_of, rules_of, run_of
from ..._base.wording import closest
from ..._model.rules import Rules
from ..._program.moves import Told
from ..words.words import item_summary

_LONGEST_LIST = 20


def question(state: State) -> str:
    rules, knowledge, run = rules_of(state.game), knowledge_of(state.game), run_of(state)
    stop, within = run.stop, machine_of(state.game).program.within(run.memory)
    names = [*knowledge.sight.phase(run.memory), stop.choice]
    effects = [routine for routine in within if routine.role == "effect"]
    if effects:
        with knowledge.witnesses.of(run.player, run.log) as witness:  # which card is at work may be a secret
            names += [effects[-1].name.partition(" ")[0]] if effects[-1] in witness.named else []
    topics = dict.fromkeys(rules.label(name) for name in names if name)
    return ", ".join(topics) + (" (in secret)" if stop.secret else "")


def about(rules: Rules, moves: list[Told], words: list[str]) -> str:
    """A few words on the last word of a partly picked move."""
    if len(words) == 1:
        return rules.display.help.get(words[0], "")
    argument = next(move for move in moves if move.words[: len(words)] == words).arguments[len(words) - 2]
    kind = argument[0].item_kind if argument else None
    return item_summary(rules, kind.name, words[-1]) if kind else ""


def legal(state: State) -> list[Told]:
    run = run_of(state)
    return [run.table.told(number) for number in run.legal_numbers()]


class Picker:
    """`words` are settled. Many names are first narrowed by a `prefix`: `edge_`, and then `edge_B2_`."""

    def __init__(self, moves: list[list[str]]) -> None:
        self.moves = moves
        self.reset()

    def reset(self) -> None:
        self.words: list[str] = []
        self.prefix = ""
        self._skip_the_obvious()

    def _skip_the_obvious(self) -> None:
        while len(names := self.names()) == 1 and [*self.words, names[0]] not in self.moves:
            self.words, self.prefix = [*self.words, names[0]], ""

    @property
    def move(self) -> str | None:
        return " ".join(self.words) if self.words in self.moves else None

    def names(self, words: list[str] | None = None) -> list[str]:
        prefix, words = (self.prefix, self.words) if words is None else ("", words)
        following = (move[len(words)] for move in self.moves if move[: len(words)] == words and len(move) > len(words))
        return [name for name in dict.fromkeys(following) if name.startswith(prefix)]

    def choices(self) -> list[str]:
        """Names, or else the beginnings of names, each ending in `…`."""
        names = self.names()
        if len(names) <= _LONGEST_LIST or self.are_numbers:
            return names
        for cut in (lambda rest: "".join(rest.partition("_")[:2]), lambda rest: rest[:1]):
            groups: dict[str, list[str]] = {}
            for name in names:
                groups.setdefault(self.prefix + cut(name[len(self.prefix) :]), []).append(name)
            if 1 < len(groups) <= _LONGEST_LIST + 6:
                return [alike[0] if len(alike) == 1 else f"{start}…" for start, alike in groups.items()]
        return names

    @property
    def are_numbers(self) -> bool:
        """A number then means itself, and the choices are not numbered."""
        return all(name.lstrip("-").isdigit() for name in self.names())

    def type(self, text: str) -> str | None:
        """Takes what was typed, or else says what is wrong with it and changes nothing."""
        before, typed = (self.words, self.prefix), text.split()
        if typed[0].casefold() in (name.casefold() for name in self.names([])) and (
            len(typed) > 1 or typed[0] not in self.names()
        ):
            self.words, self.prefix = [], ""
        for word in typed:
            if problem := "That is more than the move needs." if self.move else self._take(word):
                self.words, self.prefix = before
                return problem
        self._skip_the_obvious()
        return None

    def _take(self, word: str) -> str | None:
        names, choices = self.names(self.words), self.choices()
        if word not in names and word.isascii() and word.isdigit() and len(word) < 9 and not self.are_numbers:
            if not 1 <= int(word) <= len(choices):
                return f"Pick a number from 1 to {len(choices)}."
            word = choices[int(word) - 1]
        start = word.removesuffix("…")
        exact = [name for name in names if name == word] or [
            name for name in names if name.casefold() == word.casefold()
        ]
        fitting = exact or [
            name for name in names if name.casefold().startswith(start.casefold()) and not self.are_numbers
        ]
        if not fitting:
            guess = closest(word, names)
            return f"`{word}` is not a choice here.{f' Did you mean `{guess}`?' if guess else ''} Type `help` for help."
        if len(fitting) == 1:
            self.words, self.prefix = [*self.words, fitting[0]], ""
        else:
            self.prefix = fitting[0][: len(start)]
        return None
