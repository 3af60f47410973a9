"""A document as one HTML page that needs no network. Text from a rule file stays text."""

import re
from collections.abc import Iterable
from html import escape
from pathlib import Path
from typing import assert_never

from ..._base import extras
from ..._base.shell import command_line
from .document import Block, Bullets, Chart, Document, InTerminal, Lines, Note, OnPage, Replay, Section, Table

_MOVES_BEFORE = 4
_MOST_MOVES_SHOWN = 600


def require_charts() -> None:
    extras.require("report", "An HTML report", "plotly")


def page(document: Document) -> str:
    require_charts()
    from plotly.offline import get_plotlyjs

    style, name = (Path(__file__).parent / "report.css").read_text(encoding="utf-8"), escape(document.name)
    warnings = "".join(f'<p class="warning">{_text(text)}</p>' for text in document.warnings)
    mistakes = [
        f"{one.details['file']}:{one.details['line']}: {one.mistake.message}. {one.command}"
        for one in document.failures
    ]
    blocks = [*document.blocks, *[Section("Mistakes in the rules", [Bullets(mistakes)])] * bool(mistakes)]
    return (
        f'<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">'
        f'<link rel="icon" href="data:,"><title>{name}: balance report</title>'
        f"<style>{style}</style><script>{get_plotlyjs()}</script>"
        f'<main><p class="kicker">Balance report</p><h1>{name}</h1><p class="sub">{escape(document.heading)}</p>'
        f"{warnings}{_all(blocks)}</main></html>"
    )


def _all(blocks: Iterable[Block]) -> str:
    return "".join(map(_block, blocks))


def _text(text: str) -> str:
    return re.sub(r"`([^`]+)`", r"<i>\1</i>", escape(text))


def _block(block: Block) -> str:
    match block:
        case Section():
            style = "findings" if block.is_lead else ""
            return f'<section class="{style}"><h2>{escape(block.title)}</h2>{_all(block.blocks)}</section>'
        case Bullets() | Lines():
            style = "note" if isinstance(block, Bullets) and block.is_minor else ""
            return f'<ul class="{style}">{"".join(f"<li>{_text(text)}</li>" for text in block.texts)}</ul>'
        case Table():
            head, *body = block.rows
            rows = [_cells("th", [head[0] or block.title, *head[1:]]), *(_cells("td", row) for row in body)]
            return f"<table>{''.join(rows)}</table>"
        case Note():
            return f'<p class="note">{_text(block.text)}</p>'
        case Chart():
            return block.draw()
        case Replay():
            return _replay(block)
        case OnPage():
            inner = _all(block.blocks)
            return f"<details><summary>{escape(block.summary)}</summary>{inner}</details>" if block.summary else inner
        case InTerminal():
            return ""
        case _:
            assert_never(block)


def _cells(tag: str, row: list[str]) -> str:
    return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in row)}</tr>"


def _replay(replay: Replay) -> str:
    """The players' moves, open at the one that matters. The draws are left to the record."""
    example = replay.example
    moves = [(at, step) for at, step in enumerate(example.steps, 1) if not step.startswith("chance")]
    before = sum(at < example.move for at, _ in moves)
    first = max(0, before - _MOVES_BEFORE)

    def listed(some: list[tuple[int, str]]) -> str:
        return "".join(
            f'<li value="{at}" class="{"key" if at == example.move else ""}">{escape(step)}</li>' for at, step in some
        )

    earlier = f"<details><summary>Earlier moves</summary><ol>{listed(moves[:first])}</ol></details>" if first else ""
    later = f"<ol>{listed(moves[first : first + _MOST_MOVES_SHOWN])}</ol>"
    command = replay.record and command_line(["charon", "serve", replay.record])
    ways = "press “Watch it” in the workbench, or run the command with --keep"
    hint = f"To see it on the table: `{command}`" if command else f"To see it on the table, {ways}."
    game = f'<div class="replay">{earlier}{later}</div><p class="note">{_text(hint)}</p>'
    return f"<details><summary>A game that shows it, at the move that matters</summary>{game}</details>"
