"""Chooses the tabs of a workbook that hold the cards."""

import re

from ..._base.wording import counted
from ..._source.sheets.finding import is_outdated
from ..._source.sheets.words import folded, plain_name, quoted, word_set
from .questions import Answers, Question
from .sheet_header import HeadedTable, is_name_heading

_CARDS = word_set("card cards deck card_list cardlist karten cartes cartas carte kaarten karty карты")
_NO_CARDS = word_set(
    "notes note readme about info help instructions rules legend key glossary changelog log todo stats statistics "
    "summary settings config template templates notizen regeln legende règles notas reglas"
)
_VERSION = re.compile(
    r"(?i)(?:\b|_)(?:v|ver|version|versión|rev|revision|draft)[ ._]*(\d+(?:\.\d+)*)|(\d{4}-\d\d-\d\d)"
)


def chosen_tabs(bodies: list[HeadedTable], answers: Answers) -> list[HeadedTable]:
    if "tab" not in answers and (plain := _plain_choice([body for body in bodies if not body.table.is_hidden])):
        return plain
    by_title = {body.table.tab: body for body in bodies}
    choices = {title: _described(body) for title, body in by_title.items()}
    choices.setdefault("all", "every tab that is not hidden")
    titles = answers.several(Question("tab", "Which tabs hold the cards?", choices, takes_several=True))
    if any(title not in by_title for title in titles):
        return [body for body in bodies if not body.table.is_hidden] or bodies
    return [by_title[title] for title in titles]


def _described(body: HeadedTable) -> str:
    headings = (
        quoted([body.header[column] for column in body.header.filled[:4]]) if body.has_headings else "no headings"
    )
    return f"{counted(len(body.rows), 'row')}{', hidden' if body.table.is_hidden else ''}, under {headings}"


def _plain_choice(bodies: list[HeadedTable]) -> list[HeadedTable]:
    """The tabs that plainly hold the cards, or none if the designer has to be asked."""
    bodies = [body for body in bodies if not _is_aside(body)] or bodies
    if len(bodies) < 2:
        return bodies
    named = [body for body in bodies if plain_name(body.table.tab) in _CARDS]
    if len(named) == 1 and not any(_has_names(body) for body in bodies if body is not named[0]):
        return named
    versions = [_version(body) for body in bodies]
    stems = {_VERSION.sub("", body.table.tab).strip() for body in bodies}
    if all(versions) and len(set(versions)) == len(bodies) and len(stems) == 1:
        return [max(bodies, key=_version)]
    is_alike = len({frozenset(map(folded, body.header.texts)) - {""} for body in bodies}) == 1
    cards = [_cards(body) for body in bodies]
    repeats = any(
        2 * len(one & other) >= min(len(one), len(other)) for at, one in enumerate(cards) for other in cards[:at]
    )
    return bodies if is_alike and not repeats and not any(versions) else []


def _is_aside(body: HeadedTable) -> bool:
    return is_outdated(body.table.tab) or plain_name(body.table.tab) in _NO_CARDS


def _has_names(body: HeadedTable) -> bool:
    return any(map(is_name_heading, body.header.texts))


def _version(body: HeadedTable) -> tuple[int, ...]:
    found = _VERSION.search(body.table.tab)
    return tuple(map(int, re.findall(r"\d+", found[1] or found[2]))) if found else ()


def _cards(body: HeadedTable) -> set[tuple[str, ...]]:
    """A key for each card in the tab: its name, or else its words."""
    names = [column for column in body.header.filled if is_name_heading(body.header[column])][:1]
    words = [column for column in body.header.filled if any(row[column][:1].isalpha() for row in body.rows[:5])]
    return {tuple(folded(row[column]) for column in names or words[:2] or body.header.filled) for row in body.rows}
