"""Names each field that no column fills, and each column that is not read.

It is an error where the one may be meant for the other, or where the column may hold copies or effects.
"""

import re
from collections.abc import Collection

from ..._base.diagnostics import Report
from ..._base.wording import closest
from .cells import is_nothing, whole_number
from .columns import ColumnMapping
from .copies import is_serial
from .fields import SheetField
from .headings import Target
from .words import Data, is_one_edit_apart, plain_name, quoted, squashed

FOR_PRINTING = re.compile(
    r"(^|_)(notes?|comments?|remarks?|text|flavou?r|desc|description|art|artwork|artist|images?|img|picture|icons?|file"
    r"|filename|url|layout|template|back|background|font|status|todo|id)($|_)"
)
_OWN_WORDS = re.compile(r"\b(owner|mover|players|p\d\.\w+)\b")


class ColumnDoubts:
    def __init__(self, columns: ColumnMapping, report: Report) -> None:
        self.columns = columns
        self.sheet = columns.sheet
        self.spec = columns.spec
        self.kind = columns.headings.kind
        self.report = report
        self.unread = [column for column in columns.unread if self.sheet.texts(column) or self.sheet.header[column]]

    def tell(self, written_below: Collection[str], kept: Collection[str], wants_text: bool) -> None:
        """`written_below` and `kept` are the keys that items get from lines below `from`, and from a variant's base."""
        if wants_text and not self.columns.fills("text"):
            self.unread_text()
        for field in self.columns.fields.values():
            if self.columns.fills(field.name):
                self.misspelt_parts(field)
            elif field.is_declared and (field.name not in written_below or self.named_like(field)):
                self.unfilled(field, field.name in kept, field.name in written_below)
        others = []
        for column in self.unread:
            if self.sheet.texts(column) and not self.is_doubtful(column):
                others.append(column)
        others = [column for column in others if not FOR_PRINTING.search(plain_name(self.sheet.header[column]))]
        if others:
            names = [self.sheet.reference(column) for column in others]
            hint = f"To use a column, declare a field for it. To leave them be, write {self.ignoring(others)}."
            self.report.note("sheet", self.sheet.span(others[0]), f"nothing reads {quoted(names, 'or')}", hint)

    def ignoring(self, columns: list[int]) -> str:
        return self.spec.line("ignore", [self.sheet.reference(column) for column in columns])

    def mapping(self, columns: dict[Target, int]) -> str:
        written: Data = {str(target): self.sheet.reference(column) for target, column in columns.items()}
        return self.spec.line("columns", written)

    def ask(self, column: int, target: Target) -> str:
        self.unread.remove(column)
        heading = self.sheet.reference(column)
        return (
            f"If `{heading}` holds `{target}`, write {self.mapping({target: column})}. "
            f"If not, write {self.ignoring([column])}."
        )

    def unread_text(self) -> None:
        """The rules expect card text, and a column of sentences is passed over: no card would do anything."""
        for column in self.unread:
            name = plain_name(self.sheet.header[column])
            texts = self.sheet.texts(column)
            is_for_printing = FOR_PRINTING.search(re.sub("text|description|desc", "", name))
            if not is_for_printing and 2 * sum(len(text.split()) > 1 for text in texts) > len(texts):
                message = f"`{self.kind}` has `text_runs`, but no column gives its `text`"
                self.report.error("sheet", self.sheet.span(column), message, self.ask(column, Target("text")))
                return

    def misspelt_parts(self, field: SheetField) -> None:
        """`cost.rde`, or `Slat` beside `Reed`: without it, cards would be too cheap."""
        vocabulary = self.columns.headings.vocabularies(field.of) if field.shape == "bag" else None
        parts = [target.part for target in self.columns.targets if target.key == field.name and target.part]
        if vocabulary is None or not parts:
            return
        filled = {self.columns.headings.item_of(field, part) for part in parts}
        lacking = [name for name in vocabulary.labels if name not in filled]
        own = [column for target, column in self.columns.targets.items() if target.key == field.name]
        for column in list(self.unread):
            name = plain_name(self.sheet.header[column])
            word = name.removeprefix(f"{plain_name(field.name)}_")
            meant = next((good for good in lacking if _is_short_or_misspelt(word, good, field.name)), None)
            if lacking and min(own) < column < max(own) and self.sheet.texts(column):
                meant = meant or lacking[0]
            elif word == name and len(word) < 3 and not min(own) - 1 <= column <= max(own) + 1:
                continue  # `HP` is no typo for `mp`
            is_prefixed = word != name and word not in ("total", "sum")
            if (meant or is_prefixed) and (self.columns.has_numbers(column) or not self.sheet.texts(column)):
                hint = self.ask(column, Target(field.name, meant or (lacking or [field.of.upper()])[0]))
                self.report.error("sheet", self.sheet.span(column), f"no {field.of} is called `{word}`", hint)

    def named_like(self, field: SheetField) -> list[int]:
        return [
            column
            for column in self.unread
            if _is_alike(self.sheet.header[column], field.name) and self.could_fill(field, column)
        ]

    def could_fill(self, field: SheetField, column: int) -> bool:
        """Whether a column that is not for printing, nor a serial number, has such values as the field takes."""
        texts = [text for text in self.sheet.texts(column) if not is_nothing(text)]
        name = plain_name(self.sheet.header[column])
        if not texts or FOR_PRINTING.search(name) or self.columns.holds_copies(column):
            return False
        if field.of == "int" or field.of != "bool" and self.columns.headings.vocabularies(field.of) is None:
            is_numbering = column == self.columns.identifiers and is_serial([whole_number(text) or 0 for text in texts])
            if is_numbering and name:
                return False
            if field.of == "int":
                return self.columns.holds(field, column) or all(re.match(r"\W?\d+\W*\w{0,10}$", text) for text in texts)
        if field.of == "bool":
            return all(map(self.columns.reader(field, column).fits, set(texts)))
        has_amounts = field.shape == "bag" and all(re.match(r"\d+ ?[^\W\d]", text) for text in texts)
        return has_amounts or self.columns.holds(field, column)

    def unfilled(self, field: SheetField, is_kept: bool, is_written_below: bool) -> None:
        typos = [
            column
            for column in self.unread
            if is_one_edit_apart(squashed(self.sheet.header[column]), squashed(field.name))
        ]
        fitting = self.named_like(field) or [column for column in self.unread if self.could_fill(field, column)]
        parts = self.parts_of(field)
        is_needed = not (field.has_default or is_kept or is_written_below)
        if is_needed and not fitting:
            fitting = [column for column in self.unread if self.columns.holds(field, column)]
        message = f"no column of {self.sheet.table.source.name} fills `{field.name}`"
        if parts and not typos:
            headings = quoted([self.sheet.reference(column) for column in parts.values()])
            hint = f"If it is spread over {headings}, write {self.mapping(parts)}."
            hint += f" If not, write {self.ignoring(list(parts.values()))}."
            self.unread = [column for column in self.unread if column not in parts.values()]
        elif typos or len(fitting) == 1:
            hint = self.ask((typos or fitting)[0], Target(field.name))
        elif fitting:
            headings = quoted([self.sheet.reference(column) for column in fitting], "or")
            hint = f"If {headings} holds it, say which, as in {self.mapping({Target(field.name): fitting[0]})}."
            hint += f" If none does, write {self.ignoring(fitting)}."
        elif field.shape == "bag" and any(map(self.columns.has_numbers, self.unread)):
            line = self.spec.line("columns", {f"{field.name}.{field.of.upper()}": "HEADING"})
            hint = f"If the sheet has a column for each {field.of}, name them all, as in {line}."
        else:
            hint = f"If the sheet has it, write {self.spec.line('columns', {field.name: 'HEADING'})}."
        if typos or is_needed:
            self.report.error("sheet", self.sheet.span((typos or [0])[0]), message, hint)
            self.report.excused.add(field.name)
            return
        span = self.spec.file.span if is_kept else field.span
        outcome = "what the base game gives it" if is_kept else "the default"
        if parts or fitting:
            self.report.doubt("sheet", span, f"{message}, so each item would have {outcome}", hint)
        else:
            hint += " If that is meant, end this line with `# charon: ignore sheet`."
            self.report.note("sheet", span, f"{message}, so each item has {outcome}", hint)

    def parts_of(self, field: SheetField) -> dict[Target, int]:
        """The columns of numbers that are headed by an item of the bag, or by the start of its name."""
        vocabulary = self.columns.headings.vocabularies(field.of) if field.shape == "bag" else None
        parts = {}
        for column in self.unread if vocabulary else ():
            assert vocabulary
            heading = self.sheet.header[column]
            found = vocabulary.called(heading) or vocabulary.starting_with(heading) if heading else []
            if len(found) > 1 and self.columns.has_numbers(column):
                return {}
            if found and self.columns.has_numbers(column):
                parts[Target(field.name, found[0])] = column
        return parts

    def is_doubtful(self, column: int) -> bool:
        """Reports a column that seems to matter in play."""
        heading = self.sheet.reference(column)
        name = plain_name(self.sheet.header[column])
        span = self.sheet.span(column)
        otherwise = f"If not, write {self.ignoring([column])}."
        if self.columns.holds_copies(column):
            hint = f"If it is the number of copies, write {self.spec.line('copies', heading)}. {otherwise}"
            self.report.error("sheet", span, f"`{heading}` may be the number of copies of each {self.kind}", hint)
        elif self.columns.has_numbers(column) and name != "id":
            is_new = name.isidentifier() and name[0] != "_" and name not in self.columns.fields
            how = f"declare the field `{name}: int`" if is_new else "name it under `columns`"
            hint = f"If the game needs them, {how}. {otherwise}"
            self.report.note("sheet", span, f"nothing reads the numbers in `{heading}`", hint)
        elif power := self.power_in(column):
            hint = f"If they are to work in play, write {self.mapping({power: column})}. {otherwise}"
            self.report.error("sheet", span, f"nothing reads the effects in `{heading}`", hint)
        else:
            return False
        return True

    def power_in(self, column: int) -> Target | None:
        """Some lists hold code for another program, so the heading or the cells must use the words of this one."""
        power = self.columns.headings.power(self.sheet.header[column])
        if power is None and any(_OWN_WORDS.search(text) for text in self.sheet.texts(column)):
            power = Target("effects", "on EVENT")
        return power if power and self.columns.has_effects(column, power.key) else None


def _is_short_or_misspelt(word: str, good: str, field: str) -> bool:
    return bool(word) and (
        good.startswith(word) or is_one_edit_apart(word, good) or is_one_edit_apart(word, f"{field}_{good}")
    )


def _is_alike(heading: str, field: str) -> bool:
    """`VP`, `Victory` and `Vctory pts` are all like `victory_points`."""
    name = plain_name(heading)
    words = name.split("_")
    own = field.lower().split("_")
    initials = ["".join(word[:1] for word in these) for these in (words, own)]
    return bool(set(words) & set(own) or closest(name, [field])) or name == initials[1] or field == initials[0]
