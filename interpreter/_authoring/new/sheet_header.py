"""Finds the row of headings in a table that no rules describe yet, or that there is none."""

import re
from typing import NamedTuple

from ..._source.read.sheets import Row, Table, column_name
from ..._source.sheets.cells import is_nothing, whole_number
from ..._source.sheets.finding import lined_up, two_rows
from ..._source.sheets.words import folded, plain_name, squashed, word_set

_NAME_HEADINGS = word_set(
    "name title card cardname cardtitle nom nombre nome naam nazwa titel titre título titulo titolo название имя назва "
    "bezeichnung karte kartenname carte carta kaart karta název név namn navn nimi isim 名前 名称 名稱 カード名 이름"
)
_USUAL_HEADINGS = word_set(
    "id type kind cost price point vp value power attack health level tier rank suit color colour text effect ability "
    "description image art note rarity bonus from to length qty quantity count copie category action "
    "damage defense defence strength speed hp atk def mana gold coin faction class "
    "typ kosten prei punkte wert farbe beschreibung effekt coût cout prix valeur couleur effet tipo coste costo custo "
    "punto ponto valor descripción descrição efecto efeito imagen imagem koszt punkty opi efekt тип цена стоимость очки"
)
_LONGEST_HEADING = 40


class HeadedTable(NamedTuple):
    """`has_headings` is None where the first row could be either. Without headings, `header` has made-up ones."""

    table: Table
    header: Row
    rows: list[Row]
    has_headings: bool | None


def is_name_heading(text: str) -> bool:
    return plain_name(text) in _NAME_HEADINGS or squashed(text) in _NAME_HEADINGS


def is_usual_heading(text: str) -> bool:
    return squashed(text) in _USUAL_HEADINGS


def headed_table(table: Table, has_headings: bool | None = None) -> HeadedTable:
    """Splits off the headings, which are the first row of words that is about as wide as the rows below it."""
    widths = sorted(len(row.filled) for row in table.rows[:100])
    usual = widths[len(widths) * 3 // 4]
    wide = [at for at, row in enumerate(table.rows[:30]) if 2 * len(row.filled) > usual] or [0]
    # Some columns may have no heading, but a title such as `Cards` is no row of headings.
    named = [
        at
        for at, row in enumerate(table.rows[: wide[0] + 5])
        if at in wide or 2 * len(row.filled) >= usual and row.filled != [0]
    ]
    named = [at for at in named if any(map(is_name_heading, table.rows[at].texts))]
    wordy = [at for at in wide if 2 * _words(table.rows[at]) > max(usual, len(table.rows[at].filled))]
    at = (wordy or wide)[0]
    if named and (named[0] != at + 1 or not two_rows(table.rows[at], table.rows[at + 1 : at + 2])):
        at = named[0]
    if has_headings is None:
        has_headings = _is_headings(table.rows[at], table.rows[at + 1 :])
        if has_headings is None and at > wide[0]:  # it is only the first row with enough words
            has_headings = False if _is_headings(table.rows[wide[0]], table.rows[wide[0] + 1 :]) is False else None
    if has_headings is False:
        width = max(row.filled[-1] for row in table.rows) + 1
        return HeadedTable(
            table, Row(1, [f"column_{column_name(at).lower()}" for at in range(width)]), table.rows, False
        )
    both = two_rows(table.rows[at], table.rows[at + 1 : at + 2])
    if both and _is_second_row(table.rows[at], table.rows[at + 1], table.rows[at + 2 :]):
        header = both
        rows = table.rows[at + 2 :]
    else:
        header, *rows = lined_up(table, table.rows[at], table.rows[at + 1 :])
    headings = [folded(header[column]) for column in header.filled]
    rows = [row for row in rows if [folded(row[column]) for column in row.filled] != headings]
    return HeadedTable(table, header, rows, has_headings)


def _words(row: Row) -> int:
    return sum(whole_number(row[column]) is None for column in row.filled)


def _is_second_row(upper: Row, lower: Row, below: list[Row]) -> bool:
    """Whether `lower` is a second row of headings: it names no card, and unlike a legend it has values under it."""
    if any(is_name_heading(upper[column]) and lower[column] not in ("", upper[column]) for column in upper.filled):
        return False
    used = [column for column in lower.filled if 8 * sum(bool(row[column]) for row in below) >= len(below)]
    return 2 * len(used) >= len(lower.filled)


def _is_headings(first: Row, below: list[Row]) -> bool | None:
    """Whether the first row has headings, which differ in type from the cells under them. None if that is unclear."""
    is_unlike = is_alike = is_known = is_named = False
    for column in first.filled:
        text = first[column]
        cells = [row[column] for row in below if not is_nothing(row[column])]
        if 4 * sum(folded(cell) == folded(text) for cell in cells) <= len(cells):  # headings may be repeated
            is_named |= is_name_heading(text)
            is_known |= is_usual_heading(text) or any(map(is_name_heading, text.split()[:1]))
        is_figures = bool(cells) and 5 * sum(map(_is_figure, cells)) >= 4 * len(cells)
        is_unlike |= is_figures and not _is_figure(text) and not is_nothing(text)
        is_alike |= is_figures and _is_figure(text)
    if is_named and (is_known or is_unlike or not is_alike) or is_known and is_unlike:
        return True
    if is_unlike != is_alike:
        return is_unlike
    return True if is_known and not is_alike and all(len(text) <= _LONGEST_HEADING for text in first.texts) else None


def _is_figure(text: str) -> bool:
    """Whether the text is a number, an amount or a file name."""
    return bool(re.match(r"\W?\d", text) or re.search(r"\.[a-z]{3,4}$", text))
