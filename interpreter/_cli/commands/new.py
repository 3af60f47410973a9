"""`charon new` starts a game or a variant."""

import sys
from argparse import Namespace

from ..._authoring.new.project import VARIANT_SHEET, start_project
from ..._authoring.new.questions import Answers, Question
from ..._base.diagnostics import UsageError
from ..._base.shell import command_line
from ..._base.wording import counted
from ..._compiler.checked import checked
from ..._source.merge.files import find
from ..._ui.render.text.words import columns
from ..._ui.terminal.screen import say, say_lines


def main(options: Namespace) -> int:
    if options.base and options.cards:
        raise UsageError("Give --from or --cards, not both. In a variant, write `items: {from: FILE}` under the kind.")
    if options.answer and not options.cards:
        raise UsageError("--answer is for the questions about a card list. Give --cards too.")
    is_attended = all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout))
    answers = Answers(options.answer, _ask if is_attended else None)
    paths, doubts = start_project(options.name, find(options.base) if options.base else None, options.cards, answers)
    say_lines(f"Wrote {path}" for path in paths)
    if options.cards:
        source = checked(paths[0])
        items = source.rules.kinds["card"].items
        copies = counted(sum(item.copies for item in items), "card")
        say(f"\nThe sheet gives {copies}, {len(items):,} of them different. {paths[0]} has a comment on each guess.")
        say_lines(f"  Check this one first. {doubt}." for doubt in doubts)
        if stubs := len(source.document.mapping("phrases").entries):
            say(f"The cards' text does nothing yet. Write the meaning of {counted(stubs, 'line')} under `phrases`.")
        if (copy := paths[0].parent / options.cards.name) in paths:
            say(f"The game reads the copy, {copy}: make your changes there.")
    elif (sheet := paths[0].parent / VARIANT_SHEET) in paths:
        say(f"\nThe cards are in {sheet}. To add one, add a row and type its text.")
    say("\nTry:")
    for command, path in (
        ("run", paths[0]),
        ("serve", paths[0]),
        ("check", paths[0].parent),
        ("test", paths[0].parent),
    ):
        say(f"  {command_line(['charon', command, str(path)])}")
    return 0


def _ask(question: Question) -> list[str]:
    choices = {str(number): choice for number, choice in enumerate(question.choices, 1)}
    say(question.text)
    rows = [[f"{number}.", choice, question.choices[choice]] for number, choice in choices.items()]
    say_lines(columns(rows, left=3), indent=2)
    while True:
        try:
            typed = input("Numbers, with spaces between: " if question.takes_several else "Number: ")
        except EOFError:
            raise UsageError("The question has no answer, so nothing was written.") from None
        words = typed.replace(",", " ").split()
        if words and all(word in choices for word in words) and (question.takes_several or len(words) == 1):
            return [choices[word] for word in words]
