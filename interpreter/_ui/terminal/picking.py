"""Picks a move one word at a time, so that no list of choices is long."""

from ..._base.wording import closest
from ..._model.rules import Rules
from ..._program.moves import Told
from ..render.text.consequences import Previews
from ..render.text.words import item_summary

_LONGEST_LIST = 20
_MOST_TRIED = 30


def help_on(rules: Rules, moves: list[Told], words: list[str]) -> str:
    """A few words on the last word of a partly picked move."""
    if len(words) == 1:
        return rules.display.help.get(words[0], "")
    argument = next(move for move in moves if move.words[: len(words)] == words).arguments[len(words) - 2]
    kind = argument[0].item_kind if argument else None
    return item_summary(rules, kind.name, words[-1]) if kind else ""


def effects_of(previews: Previews, moves: list[Told], words: list[str]) -> str:
    """What every move that begins with these words is certain to do."""
    fitting = [" ".join(move.words) for move in moves if move.words[: len(words)] == words]
    if not 0 < len(fitting) <= _MOST_TRIED:
        return ""
    first, *others = ([one.text for one in previews.of(move)] for move in fitting)
    shared = [text for text in first if all(text in own for own in others)]
    return f"({'; '.join(shared)})" if shared else ""


class Picker:
    """`words` are settled. Many names are first narrowed by a `prefix`: `edge_`, and then `edge_B2_`."""

    def __init__(self, moves: list[list[str]]) -> None:
        self.moves = moves
        self.reset()

    def reset(self) -> None:
        self.words: list[str] = []
        self.prefix = ""
        self._settle_forced_words()

    def _settle_forced_words(self) -> None:
        while len(names := self.names()) == 1 and [*self.words, names[0]] not in self.moves:
            self._settle(names[0])

    def _settle(self, word: str) -> None:
        self.words = [*self.words, word]
        self.prefix = ""

    @property
    def move(self) -> str | None:
        return " ".join(self.words) if self.words in self.moves else None

    def names(self, words: list[str] | None = None) -> list[str]:
        """What can follow the words; or else what can follow those that are settled, and has the prefix."""
        prefix = self.prefix if words is None else ""
        if words is None:
            words = self.words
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
        before = self.words, self.prefix
        typed = text.split()
        is_an_option = typed[0].casefold() in (name.casefold() for name in self.names([]))
        if is_an_option and (len(typed) > 1 or typed[0] not in self.names()):  # a new move is begun
            self.words = []
            self.prefix = ""
        for word in typed:
            problem = "That is more than the move needs." if self.move else self._take(word)
            if problem:
                self.words, self.prefix = before
                return problem
        self._settle_forced_words()
        return None

    def _take(self, word: str) -> str | None:
        names = self.names(self.words)
        choices = self.choices()
        if word not in names and word.isascii() and word.isdigit() and len(word) < 9 and not self.are_numbers:
            if not 1 <= int(word) <= len(choices):
                return f"Pick a number from 1 to {len(choices)}."
            word = choices[int(word) - 1]
        start = word.removesuffix("…")
        fitting = [word] if word in names else [name for name in names if name.casefold() == word.casefold()]
        if not fitting and not self.are_numbers:
            fitting = [name for name in names if name.casefold().startswith(start.casefold())]
        if not fitting:
            guess = closest(word, names)
            return f"`{word}` is not a choice here.{f' Did you mean `{guess}`?' if guess else ''} Type `help` for help."
        if len(fitting) == 1:
            self._settle(fitting[0])
        else:
            self.prefix = fitting[0][: len(start)]
        return None
