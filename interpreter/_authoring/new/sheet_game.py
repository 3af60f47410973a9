"""From a card list to rules that pass `check`, and that give the deck which was guessed."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from ..._base.diagnostics import Diagnostic, UsageError
from ..._base.wording import counted
from ..._compiler.checked import checked
from ..._source.merge.files import Files
from ..check.check import Request, check_game
from .sheet_deck import Deck
from .sheet_guess import SheetGuess
from .sheet_rules import template_values
from .sheet_text import stubs_for

Render = Callable[[dict[str, str]], str]


def working_guess(deck: Deck, sheet_name: str, render: Render) -> SheetGuess:
    """Guesses until the rules pass `check`, leaving out each column that fails. `render` fills the rules' template."""
    left_out: set[int] = set()
    reads_text = True
    with TemporaryDirectory() as folder:
        path = Path(folder, "game.yaml")
        path.with_name(sheet_name).write_bytes(deck.layout.data)

        def write(guess: SheetGuess) -> None:
            path.write_bytes(render(template_values(guess, sheet_name)).encode(errors="replace"))

        while True:
            guess = SheetGuess(deck, left_out, reads_text)
            write(guess)
            if guess.card_texts:
                guess.stubs = stubs_for(path)
                write(guess)
            mistakes = [found for found in check_game(path, Request(), Files()) if found.severity != "note"]
            if not mistakes:
                _refuse_another_deck(deck, path, sheet_name)
                return guess
            read = set(guess.columns.values())
            if not read or any(_is_about_rows(mistake, sheet_name) for mistake in mistakes):
                raise _stop(mistakes[0], sheet_name)
            blamed = read & _blamed(mistakes, deck, sheet_name)
            if guess.card_texts and blamed <= {guess.columns["text"]}:
                reads_text = False
            else:
                left_out |= blamed or read


def _is_in_the_sheet(mistake: Diagnostic, sheet_name: str) -> bool:
    return Path(mistake.file).name == sheet_name


def _is_about_rows(mistake: Diagnostic, sheet_name: str) -> bool:
    """Whether a row's cells have shifted. Leaving a column out would only hide that."""
    return _is_in_the_sheet(mistake, sheet_name) and any(word in mistake.message for word in ("cells", "quote"))


def _blamed(mistakes: list[Diagnostic], deck: Deck, sheet_name: str) -> set[int]:
    places = {mistake.column - 1 for mistake in mistakes if _is_in_the_sheet(mistake, sheet_name)}
    return {column for part in deck.layout.parts for column, place in part.columns.items() if place in places}


def _stop(mistake: Diagnostic, sheet_name: str) -> UsageError:
    where = f"{sheet_name}, row {mistake.line}" if _is_in_the_sheet(mistake, sheet_name) else sheet_name
    # The rules are not written, so a line for them would be of no use.
    advice = [sentence for sentence in mistake.hint.split(". ") if "under `from`" not in sentence]
    return UsageError(
        f"{where}: {mistake.message}. {'. '.join(advice).rstrip('.') or 'Mend the list'}. Nothing was written."
    )


def _refuse_another_deck(deck: Deck, path: Path, sheet_name: str) -> None:
    size = sum(item.copies for item in checked(path).rules.kinds["card"].items)
    if size != deck.size():
        raise UsageError(
            f"It is not plain which rows of {sheet_name} are cards: there may be {deck.size():,} or "
            f"{counted(size, 'card')}. Keep one row of headings, and below it only a row for each card. "
            "Nothing was written."
        )
