"""Names each field that no column fills, and each column that is not read and perhaps should be."""

import re
from collections.abc import Collection

from ..._base.diagnostics import Report
from ..._base.wording import closest
from .columns import Columns
from .fields import Field
from .headings import Target
from .words import Data, is_slip, plain_name, quoted, squashed

LIKE_COPIES = re.compile(
    r"(^|_)(count|num|number|amount|amt|duplication|duplicates?|dupes?|copy|copies|qty|qnt|quant|quantity|freq|frequency"
    r"|multiplicity|anzahl|menge|quantité|cantidad|quantità|quantidade|aantal|количество)($|_)|^(n|no|nb|nr|x|q|in_deck|)$"
)
FOR_PRINTING = re.compile(
    r"(^|_)(notes?|comments?|remarks?|text|flavou?r|desc|description|art|artwork|artist|images?|img|picture|icons?|file"
    r"|filename|url|layout|template|back|background|font|status|todo|id)($|_)"
)


class ColumnDoubts:
    def __init__(self, columns: Columns, report: Report) -> None:
        self.columns = columns
        self.sheet = columns.sheet
        self.recipe = columns.recipe
        self.kind = columns.headings.kind
        self.report = report
        self.unread = [column for column in columns.unread if self.sheet.texts(column) or self.sheet.header[column]]

    def tell(self, written_below: Collection[str], kept: Collection[str]) -> None:
        """The other two are the keys that items get from lines below `from`, and from a variant's base."""
        for field in self.columns.fields.values():
            if self.columns.fills(field.name):
                self.misspelt_parts(field)
            elif field.is_declared and field.name not in written_below:
                self.unfilled(field, field.name in kept)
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
        return self.recipe.line("ignore", [self.sheet.reference(column) for column in columns])

    def mapping(self, columns: dict[Target, int]) -> str:
        written: Data = {str(target): self.sheet.reference(column) for target, column in columns.items()}
        return self.recipe.line("columns", written)

    def ask(self, column: int, target: Target) -> str:
        self.unread.remove(column)
        heading = self.sheet.reference(column)
        return (
            f"If `{heading}` holds `{target}`, write {self.mapping({target: column})}. "
            f"If not, write {self.ignoring([column])}."
        )

    def misspelt_parts(self, field: Field) -> None:
        """`cost.rde`, or `Slat` beside `Reed`: without it, cards would be too cheap."""
        vocabulary = self.columns.headings.vocabularies(field.of) if field.shape == "bag" else None
        parts = [target.part for target in self.columns.targets if target.key == field.name and target.part]
        if vocabulary is None or not parts:
            return
        filled = {self.columns.headings.item_of(field, part) for part in parts}
        lacking = [name for name in vocabulary.labels if name not in filled]
        for column in list(self.unread):
            heading = self.sheet.header[column]
            word = plain_name(heading).removeprefix(f"{plain_name(field.name)}_")
            meant = next(
                (name for name in lacking if is_slip(word, name) or is_slip(word, f"{field.name}_{name}")), None
            )
            is_prefixed = word != plain_name(heading) and word not in ("total", "sum")
            if (meant or is_prefixed) and (self.columns.has_numbers(column) or not self.sheet.texts(column)):
                hint = self.ask(column, Target(field.name, meant or field.of.upper()))
                tell = self.report.error if word != plain_name(heading) or len(word) > 3 else self.report.note
                tell("sheet", self.sheet.span(column), f"no {field.of} is called `{word}`", hint)

    def unfilled(self, field: Field, is_kept: bool) -> None:
        fitting = [column for column in self.unread if self.columns.holds(field, column)]
        slips = [column for column in self.unread if is_slip(squashed(self.sheet.header[column]), squashed(field.name))]
        alike = [column for column in fitting if _is_alike(self.sheet.header[column], field.name)]
        parts = self.parts_of(field)
        message = f"no column of {self.sheet.table.source.name} fills `{field.name}`"
        if parts and not slips:
            headings = quoted([self.sheet.reference(column) for column in parts.values()])
            hint = f"If it is spread over {headings}, write {self.mapping(parts)}."
        elif slips or len(alike) == 1:
            hint = self.ask((slips or alike)[0], Target(field.name))
        elif fitting:
            headings = quoted([self.sheet.reference(column) for column in fitting], "or")
            heading = self.sheet.reference(fitting[0]) if len(fitting) == 1 else "HEADING"
            hint = f"If {headings} holds it, write {self.recipe.line('columns', {field.name: heading})}."
        elif field.shape == "bag" and any(map(self.columns.has_numbers, self.unread)):
            line = self.recipe.line("columns", {f"{field.name}.{field.of.upper()}": "HEADING"})
            hint = f"If the sheet has a column for each {field.of}, name them all, as in {line}."
        else:
            hint = f"If the sheet has it, write {self.recipe.line('columns', {field.name: 'HEADING'})}."
        if slips or not (field.has_default or is_kept):
            self.report.error("sheet", self.sheet.span((slips or [0])[0]), message, hint)
            self.report.excused.add(field.name)
            return
        message += ", so each item keeps what the base game gives it" if is_kept else ", so each item has the default"
        if is_kept:
            self.report.note("sheet", self.recipe.file.span, message, hint)
        else:
            tell = self.report.warning if parts else self.report.note
            tell("sheet", field.span, message, f"{hint} If that is meant, end this line with `# charon: ignore sheet`.")

    def parts_of(self, field: Field) -> dict[Target, int]:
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
        heading, name, span = (
            self.sheet.reference(column),
            plain_name(self.sheet.header[column]),
            self.sheet.span(column),
        )
        otherwise = f"If not, write {self.ignoring([column])}."
        power = self.columns.headings.power(self.sheet.header[column]) or Target("effects", "on EVENT")
        if self.columns.has_numbers(column) and name != "id":
            lacks_copies = self.sheet.header[column] and not (
                self.columns.fills("copies") or self.columns.copies_are_rows
            )
            if lacks_copies and (is_slip(name, "copies") or is_slip(name, "quantity") or LIKE_COPIES.search(name)):
                hint = f"If it is the number of copies, write {self.recipe.line('copies', heading)}. {otherwise}"
                tell = self.report.note if LIKE_COPIES.search(name) else self.report.warning
                tell("sheet", span, f"nothing reads `{heading}`, so there is one copy of each {self.kind}", hint)
            else:
                is_new = name.isidentifier() and name[0] != "_" and name not in self.columns.fields
                how = f"declare the field `{name}: int`" if is_new else "name it under `columns`"
                self.report.note(
                    "sheet",
                    span,
                    f"nothing reads the numbers in `{heading}`",
                    f"If the game needs them, {how}. {otherwise}",
                )
        elif self.columns.has_effects(column, power.key):
            hint = f"If they are to work in play, write {self.mapping({power: column})}. {otherwise}"
            self.report.note("sheet", span, f"nothing reads the effects in `{heading}`", hint)
        else:
            return False
        return True


def _is_alike(heading: str, field: str) -> bool:
    """`VP`, `Victory` and `Vctory pts` are all like `victory_points`."""
    name = plain_name(heading)
    words, own = name.split("_"), field.lower().split("_")
    initials = ["".join(word[:1] for word in these) for these in (words, own)]
    return bool(set(words) & set(own) or closest(name, [field])) or name == initials[1] or field == initials[0]
