"""The questions about a card list that only the designer can answer, and the answers."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from ..._base.diagnostics import UsageError
from ..._base.shell import command_line
from ..._base.wording import listed, printable, suggest
from ..._source.sheets.words import folded

TOPICS = (
    "encoding",
    "tab",
    "headings",
    "copies",
    "no_count",
    "thousands",
    "hidden",
    "struck",
    "titles",
    "totals",
    "nameless",
)


class Question(NamedTuple):
    """`choices` has each answer, with what it means."""

    topic: str
    text: str
    choices: dict[str, str]
    takes_several: bool = False


Ask = Callable[[Question], list[str]]


class Answers:
    """`given` are the values of `--answer`. With nobody to `ask`, a question that they leave open stops the command."""

    def __init__(self, given: Iterable[str] = (), ask: Ask | None = None) -> None:
        self.ask = ask
        self.known: dict[str, list[str]] = {}
        for text in given:
            topic, sign, value = text.partition("=")
            if not sign or topic not in TOPICS:
                raise UsageError(f"--answer takes a topic and an answer, as in `copies=Qty`. {suggest(topic, TOPICS)}")
            self.known.setdefault(topic, []).append(value)

    def __contains__(self, topic: str) -> bool:
        return topic in self.known

    def several(self, question: Question) -> list[str]:
        if question.topic not in self.known:
            if self.ask is None:
                raise UsageError(self._how_to_answer(question))
            self.known[question.topic] = self.ask(question)
        choices = {folded(choice): choice for choice in question.choices}
        given = self.known[question.topic]
        if wrong := [answer for answer in given if folded(answer) not in choices]:
            raise UsageError(f"`{wrong[0]}` is no answer for `{question.topic}`. {suggest(wrong[0], question.choices)}")
        if len(given) > 1 and not question.takes_several:
            raise UsageError(f"Give one answer for `{question.topic}`, not {listed(given)}.")
        return list(dict.fromkeys(choices[folded(answer)] for answer in given))

    def one(self, question: Question) -> str:
        return self.several(question)[0]

    def _how_to_answer(self, question: Question) -> str:
        flags = {choice: command_line(["--answer", f"{question.topic}={choice}"]) for choice in question.choices}
        width = max(map(len, flags.values()))
        lines = [f"  {flags[choice].ljust(width)}  {meaning}".rstrip() for choice, meaning in question.choices.items()]
        how_many = "one or more" if question.takes_several else "one"
        return printable(
            "\n".join([question.text, f"Nothing was written. Run this again, adding {how_many} of:", *lines])
        )
