"""`charon play`: people and bots at one keyboard."""

import shutil
import signal
import sys
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any

from ..._agents.specs import BotSpec, bot_specs
from ..._api import knowledge_of, rules_of
from ..._base import console, stdio
from ..._base.diagnostics import RulesError, UsageError
from ..._base.shell import command_line
from ..._base.wording import printable
from ..._knowledge.visibility import ONLOOKER
from ..._match.match import Match, without_secrets
from ..._match.record import Record
from ..._match.recorder import Recorder
from ..render.preview.trial import Trials
from ..render.text.consequences import Previews
from ..render.text.log import log_lines
from ..render.text.question import legal_moves, question, question_sentence
from ..render.text.words import columns, item_summary, seat_words
from .picking import Picker, effects_of, help_on
from .screen import say, say_lines, say_result, say_story, say_strongly, say_table, say_wrapped

_HELP = """\
Type a choice's number or name, or a whole move at once. Tab completes a name.
  back         start this move again
  undo         take back your last move
  hint [BOT]   ask a bot what it would do
  table        show the table again
  help NAME    tell what a card or any other item is
  save [FILE]  save the game
  quit         save the game and stop
If a move has one of these names, put / before the command."""
_COMMANDS = ("back", "undo", "hint", "table", "help", "save", "quit")
_MOST_PREVIEWED = 20


class Terminal:
    def __init__(self, match: Match, record: Record, recorder: Recorder | None) -> None:
        self.match = match
        self.record = record
        self.recorder = recorder
        self.rules = rules_of(match.game)
        self.people = match.people
        self.events_shown = dict.fromkeys([*self.people, ONLOOKER], 0)
        """For each viewer, how many events the log has shown."""
        self.at_keyboard: int | None = None
        self.picker = Picker([])

    def play(self) -> None:
        # Closing the window, or shutting down, saves the game as Ctrl-C does.
        signals = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
        signals = [number for number in signals if signal.getsignal(number) == signal.SIG_DFL]
        for number in signals:
            signal.signal(number, signal.default_int_handler)
        try:
            self._play()
        finally:
            for number in signals:
                signal.signal(number, signal.SIG_DFL)
            if self.recorder:
                self.recorder.close()

    def _play(self) -> None:
        seats = (f"{seat_words(self.rules, seat)} {name}" for seat, name in enumerate(self.match.seat_names))
        say_strongly(f"{self.rules.name}: {', '.join(seats)}")
        say("Type `help` for help.")
        try:
            self.match.let_bots_play()
            while (seat := self.match.state.player) is not None:
                self.hand_over(seat)
                self.turn(seat)
                self.match.let_bots_play()
        except (EOFError, KeyboardInterrupt):
            say()
            self.save()
            return
        except RulesError as error:
            self.save()
            raise RulesError(without_secrets(error, self.match.game)) from None
        except UsageError:  # such as a bot of the user's own that fails
            if not self.recorder:
                self.save()
            raise
        viewer = self.people[0] if len(self.people) == 1 else ONLOOKER
        self.catch_up(viewer)
        say()
        say_result(self.match)
        say(f"Seed {self.match.seed}.")

    def hand_over(self, seat: int) -> None:
        if knowledge_of(self.match.game).has_secrets and len(self.people) > 1 and self.at_keyboard != seat:
            console.clear()
            say_strongly(f"Pass the keyboard to {seat_words(self.rules, seat)}.")
            self.picker = Picker([])
            self.read("Press Enter when the others have looked away. ")
        self.at_keyboard = seat

    def catch_up(self, viewer: int) -> None:
        lines, self.events_shown[viewer] = log_lines(self.match.state, viewer, self.events_shown[viewer])
        if len(self.people) > 1:
            self.events_shown[ONLOOKER] = log_lines(self.match.state, ONLOOKER, self.events_shown[ONLOOKER])[1]
        say_story(lines)
        say_table(self.match, viewer)

    def turn(self, seat: int) -> None:
        self.catch_up(seat)
        self.picker = picker = Picker([move.words for move in legal_moves(self.match.state)])
        asked = None
        while not picker.move:
            if asked != (picker.words, picker.prefix):
                asked = picker.words, picker.prefix
                self.ask(seat)
            text = self.read(f"{seat_words(self.rules, seat)}> {''.join(f'{word} ' for word in picker.words)}").strip()
            command, _, rest = text.removeprefix("/").partition(" ")
            if command in _COMMANDS and (text[0] == "/" or command not in picker.names() + picker.names([])):
                if self.command(command, rest.strip(), seat):
                    return
            elif not text and len(picker.choices()) > 1:
                asked = None
            elif problem := picker.type(text or picker.choices()[0]):
                say(problem)
        self.match.apply(picker.move)

    def ask(self, seat: int) -> None:
        picker = self.picker
        choices = picker.choices()
        moves = legal_moves(self.match.state)
        addressed = ", ".join(filter(None, [seat_words(self.rules, seat), question(self.match.state)]))
        asked = f"{' '.join(picker.words)} which?" if picker.words else "what do you do?"
        sentence = question_sentence(self.match.state, Trials(self.match.state))
        say()
        say_strongly(f"{addressed}: {asked}")
        if sentence:
            say_wrapped(sentence, 2, 0)
        if picker.words and (text := help_on(self.rules, moves, picker.words[:1])):
            say_wrapped(text, 2, 0)
        previews = Previews(self.match.state)
        effects = [effects_of(previews, moves, [*picker.words, name]) for name in choices[:_MOST_PREVIEWED]]
        if picker.are_numbers and len(choices) <= _MOST_PREVIEWED and len(set(effects)) > 1:
            for name, text in zip(choices, effects, strict=True):
                say_wrapped(f"{name}  {text}", 2)
            return
        if picker.are_numbers:
            say_wrapped(", ".join(choices if len(choices) <= 30 else [*choices[:20], "…", choices[-1]]), 2, 0)
            return
        helps = ["" if name.endswith("…") else help_on(self.rules, moves, [*picker.words, name]) for name in choices]
        if len(choices) <= _MOST_PREVIEWED:
            helps = [" ".join(filter(None, pair)) for pair in zip(helps, effects, strict=True)]
        labels = [f"{number:>2}. {name}" for number, name in enumerate(choices, 1)]
        if any(helps):
            for line in columns(list(zip(labels, helps, strict=True)), left=2):
                say_wrapped(line, 2, hanging=max(map(len, labels)) + 2)
            return
        across = max(1, (shutil.get_terminal_size((100, 24)).columns - 4) // (max(map(len, labels)) + 2))
        labels += [""] * (-len(labels) % across)
        say_lines(columns([labels[at : at + across] for at in range(0, len(labels), across)], left=across), 2)

    def command(self, name: str, rest: str, seat: int) -> bool:
        """Gives True if the game has changed."""
        if name == "quit":
            raise EOFError
        if name == "undo":
            return self.undo(seat)
        if name == "back":
            self.picker.reset()
        elif name == "table":
            say_table(self.match, seat)
        elif name == "hint":
            seen = self.match.state.observe(seat)  # even the seed must come from what the seat knows
            try:
                say(f"A bot would play: {self._hint_bot(rest).make(len(seen.history)).choose(seen)}")
            except UsageError as error:
                say(str(error))
        elif name == "save":
            try:
                self.save(Path(rest) if rest else None)
            except UsageError as error:
                say(str(error).replace(", or add --overwrite", ""))
        else:
            kinds = [kind for kind in self.rules.kinds.values() if rest in kind.index]
            texts = [f"{kind.name} {rest}: {item_summary(self.rules, kind.name, rest)}".rstrip(": ") for kind in kinds]
            say("\n".join(texts) or self.rules.display.help.get(rest) or _HELP)
        return False

    def undo(self, seat: int) -> bool:
        last_move = self.match.last_move_of([seat])
        if last_move is None:
            say("You have made no move yet.")
            return False
        say(f"Taken back: {[*self.match.steps, *self.match.pending(seat)][last_move]}")
        self.match.take_back(seat)
        self.events_shown = {
            viewer: min(told, log_lines(self.match.state, viewer, told)[1])
            for viewer, told in self.events_shown.items()
        }
        if self.recorder:
            self.recorder.rewrite()
        return True

    def save(self, path: Path | None = None) -> None:
        if self.recorder and path in (None, self.recorder.path):
            self.recorder.rewrite()
        else:
            names = (Path(f"{self.record.rules.stem}-{number}.record") for number in count(1))
            recorder = Recorder(path or next(name for name in names if not name.exists()), self.record, self.match)
            if self.recorder:
                self.recorder.close()
            self.recorder = recorder
        say(f"The game is saved. To go on: {command_line(['charon', 'play', '--resume', str(self.recorder.path)])}")

    def read(self, prompt: str) -> str:
        if not (sys.stdin.isatty() and sys.stdout.isatty()):
            if stdio.is_unread():
                raise EOFError
            try:
                text = input(printable(prompt))
            except OSError:  # an input that cannot be read has ended
                raise EOFError from None
            say(text)
            return text
        from prompt_toolkit import PromptSession
        from prompt_toolkit.completion import Completer, Completion

        terminal = self

        class MoveCompleter(Completer):
            def get_completions(self, document: Any, complete_event: Any) -> Iterator[Completion]:
                *before, word = document.text_before_cursor.lstrip().split(" ")
                picker = terminal.picker
                names = picker.names(picker.words + before) or picker.names(before)
                for name in [*names, *(_COMMANDS if word and not before else ())]:
                    if name.casefold().startswith(word.casefold()):
                        yield Completion(name, -len(word))

        # A session remembers what was typed, which the next person must not see.
        session: PromptSession[str] = PromptSession(
            completer=MoveCompleter(), complete_while_typing=False, reserve_space_for_menu=4
        )
        return session.prompt(printable(prompt))

    def _hint_bot(self, name: str) -> BotSpec:
        """The bot that was named; or else a learned one at the table; or else a search."""
        if name:
            return bot_specs([name], self.match.state.game)[0]
        learned = (seat for seat in self.match.seats if seat.learned)
        return next(learned, BotSpec(":".join(["mcts:300", *list(self.rules.strategies)[:1]])))
