"""Finds the rows that sum up others: totals, subtotals and averages.

A label is not enough, since cards are called Count, Max and Total War. Nor is a sum, since 1, 2 and 3 add up by chance.
"""

import math
import re
from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

from ..read.sheets import Row
from .cells import whole_number
from .verdict import Certainty, Verdict
from .words import plain_name, word_set

_TOTALS = word_set(
    "total totals subtotal subtotals grandtotal totale totali subtotale totaal subtotaal totalt totaux totales totais "
    "summe gesamt insgesamt zwischensumme gesamtsumme gesamtzahl gesamtanzahl ergebnis gesamtergebnis razem łącznie "
    "ogółem celkem součet spolu összesen ukupno skupaj yhteensä kokku ialt toplam jumlah σύνολο σ итого итог всего "
    "сумма разом всього усього общо المجموع 合計 小計 総計 合计 总计 小计 總計 总数 합계 소계 총계"
)
_AVERAGES = word_set(
    "average averages avg median stdev durchschnitt mittelwert schnitt ø moyenne médiane promedio mediana gemiddelde "
    "gemiddeld średnia průměr átlag medel medelvärde gennemsnit gjennomsnitt keskiarvo ortalama среднее средняя "
    "середнє 平均 平均值 平均値 평균"
)
# These also name cards.
_WEAK_TOTALS = word_set("sum sums somme suma soma somma summa som overall altogether count anzahl")
_WEAK_AVERAGES = word_set("mean media média max maximum min minimum")
_FILLERS = word_set(
    "grand sub sous general général geral of the all in deck number card cards de des di du karten cartes cartas carte "
    "kaarten kart карт"
)
SUMMARY = "looks like a total or an average"
_MANY_ADDENDS = 6


class _Label(NamedTuple):
    is_total: bool
    is_strong: bool
    """Whether hardly any item would be called so."""
    may_count: bool
    """Whether its numbers may be how many items there are."""


class _RunningTotals:
    """Running figures of some rows, for each column of numbers."""

    def __init__(self, width: int) -> None:
        self.rows = 0
        self.copies = 0.0
        self.sums = [0.0] * width
        self.weighted = [0.0] * width
        self.addends = [0] * width
        self.greatest = [-math.inf] * width
        self.least = [math.inf] * width

    def add(self, numbers: dict[int, float], copies: float) -> None:
        self.rows += 1
        self.copies += copies
        for at, number in numbers.items():
            self.sums[at] += number
            self.weighted[at] += number * copies
            self.addends[at] += 1 if number else 0
            self.greatest[at] = max(self.greatest[at], number)
            self.least[at] = min(self.least[at], number)

    def is_sum(self, at: int, number: float) -> bool:
        return number in (self.sums[at], self.weighted[at])

    def fits(self, at: int, number: float, label: _Label) -> bool:
        if label.is_total:
            return self.is_sum(at, number) or label.may_count and number in (self.rows, self.copies)
        means = (self.sums[at] / max(1, self.rows), self.weighted[at] / max(1, self.copies))
        return number in (self.greatest[at], self.least[at]) or any(abs(number - mean) <= 0.5 for mean in means)


class SummaryRowFinder:
    """`numeric` are the columns of numbers, and `copies` the one among them that has the copies."""

    def __init__(self, header: Row, rows: list[Row], names: list[int], numeric: list[int], copies: int | None) -> None:
        self.rows = rows
        self.names = names
        self.numeric = numeric
        self.copies_at = numeric.index(copies) if copies in numeric else None
        fillers = _FILLERS.union(*(plain_name(text).split("_") for text in header.texts))
        self.labels = {row: label for row in rows if (label := _label(self.label_text(row), fillers))}
        self.ordinary = [row for row in rows if row not in self.labels and len(row.filled) > 1]
        self.empty_cells = {column: sum(not row[column] for row in self.ordinary) for column in header.filled}
        gaps = sum(below.number > above.number + 1 for above, below in zip(rows, rows[1:], strict=False))
        self.has_few_gaps = 2 * gaps < len(rows)

    def label_text(self, row: Row) -> str:
        name = " ".join(row[column] for column in self.names).strip()
        if name and whole_number(name) is None:
            return name
        return next((text for text in row.texts if text and _number(text) is None), "")

    def verdicts(self) -> dict[Row, Verdict]:
        whole, above, section = (_RunningTotals(len(self.numeric)) for _ in range(3))
        for row in self.ordinary:
            self.add(row, whole)
        found: dict[Row, Verdict] = {}
        for at, row in enumerate(self.rows):
            before = found.get(self.rows[at - 1]) if at else None
            if row in self.labels:
                certainty = self.of_labelled(at, [whole, above, section], before)
            else:
                certainty = self.of_unlabelled(at, above) or self.of_unlabelled(at, section)
            if certainty:
                found[row] = Verdict("sums up the others" if certainty == Certainty.SURE else SUMMARY, certainty)
            if certainty or len(row.filled) == 1:
                section = _RunningTotals(len(self.numeric))
            else:
                self.add(row, above)
                self.add(row, section)
        return found

    def numbers(self, row: Row) -> dict[int, float]:
        cells = ((at, _number(row[column])) for at, column in enumerate(self.numeric))
        return {at: number for at, number in cells if number is not None}

    def add(self, row: Row, tally: _RunningTotals) -> None:
        numbers = self.numbers(row)
        tally.add(numbers, 1 if self.copies_at is None else numbers.get(self.copies_at, 1))

    def ends_a_section(self, at: int) -> bool:
        if at + 1 == len(self.rows):
            return True
        below = self.rows[at + 1]
        return len(below.filled) == 1 or below in self.labels or self.is_set_apart(at + 1)

    def is_set_apart(self, at: int) -> bool:
        """Whether an empty row stands above it."""
        return self.has_few_gaps and at > 0 and self.rows[at].number > self.rows[at - 1].number + 1

    def has_holes(self, row: Row) -> bool:
        """Whether it leaves a column empty that every other row fills."""
        own = 0 if row in self.labels else 1
        return len(self.ordinary) > 1 + own and any(
            not row[column] and empty == own for column, empty in self.empty_cells.items()
        )

    def of_labelled(self, at: int, tallies: list[_RunningTotals], before: Verdict | None) -> Certainty | None:
        row = self.rows[at]
        label = self.labels[row]
        numbers = self.numbers(row)
        tallies = [tally for tally in tallies if label.is_strong or tally.rows > 1]
        fits = [[tally.fits(*cell, label) for cell in numbers.items() if cell[1]] for tally in tallies if tally.rows]
        some_fit = any(map(any, fits))
        all_fit = any(cells and all(cells) for cells in fits)
        if label.is_strong and label.is_total:
            return Certainty.SURE if some_fit else Certainty.LIKELY
        if label.is_strong:
            if before and before.certainty == Certainty.SURE:
                return Certainty.SURE
            return Certainty.LIKELY if before or self.ends_a_section(at) or self.has_holes(row) else None
        is_last = at + 1 == len(self.rows)
        if before and (all_fit or is_last):
            return Certainty.LIKELY if all_fit else Certainty.POSSIBLE
        stands_out = bool(numbers) and (self.has_holes(row) or self.is_set_apart(at))
        if all_fit and self.ends_a_section(at) or stands_out and (some_fit or is_last):
            return Certainty.POSSIBLE
        return None

    def of_unlabelled(self, at: int, tally: _RunningTotals) -> Certainty | None:
        row = self.rows[at]
        if tally.rows < 2 or not self.ends_a_section(at):
            return None
        numbers = self.numbers(row)
        addends = {
            column: tally.addends[column]
            for column, number in numbers.items()
            if tally.is_sum(column, number) and (not number or tally.addends[column] > 1)
        }
        copies_added = addends.get(self.copies_at, 0) if self.copies_at is not None else 0
        if len(addends) < len(numbers) or not any(addends.values()):
            return Certainty.POSSIBLE if copies_added >= _MANY_ADDENDS else None
        if self.names and not any(row[column] for column in self.names):
            return Certainty.SURE
        has_many_copies = copies_added and tally.copies >= _MANY_ADDENDS and sum(addends.values()) > 2
        if sum(addends.values()) >= _MANY_ADDENDS or has_many_copies or self.has_holes(row) or self.is_set_apart(at):
            return Certainty.POSSIBLE
        return None


@lru_cache(maxsize=4096)
def _number(text: str) -> float | None:
    if (whole := whole_number(text, has_thousands=True)) is not None:
        return whole
    return float(text.replace(",", ".")) if re.fullmatch(r"-?[0-9]{1,15}[.,][0-9]{1,20}", text) else None


def _label(text: str, fillers: Collection[str]) -> _Label | None:
    words = plain_name(text.replace("∑", "sum")).strip("_").split("_")
    for strong, weak, is_total in ((_AVERAGES, _WEAK_AVERAGES, False), (_TOTALS, _WEAK_TOTALS, True)):
        if found := [word for word in words if word in strong or word in weak]:
            others = [word for word in words if word not in found and word not in fillers]
            is_alone = all(len(word) == 1 or word.isdecimal() for word in others)
            is_subtotal = found[0].startswith(("sub", "zwischen")) or words[0] in ("sub", "sous")
            if is_alone or is_total or strong.intersection(found):
                is_strong = (is_alone or is_subtotal) and not strong.isdisjoint(found)
                return _Label(is_total, is_strong, may_count=is_alone)
    return None
