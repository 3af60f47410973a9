"""Pieces: each copy is an item of its own, and shares the fields and powers of its design."""

from dataclasses import replace

from ..._base import limits
from ..._base.diagnostics import too_big
from ..._model.types import INT, Kind, SetType
from ..._source.read.nodes import Mapping, Scalar
from .fields import generated_field
from .names import Names


def declare_designs(names: Names, kind: Kind) -> None:
    key = Scalar(f"{kind.name}_design", kind.span)
    kind.designs = Kind(key.text, kind.span, f"One for all the copies of each {kind.name}.")
    if names.declare(key, "kind"):
        names.rules.kinds[key.text] = kind.designs


def make_pieces(names: Names, kind: Kind, designs: Kind, details: dict[int, Mapping]) -> dict[int, Mapping]:
    """Makes the pieces, and returns each design's mapping by the index of its first piece.

    A design with no copies gets one piece, which is out of play.
    """
    copies = [(at, number) for at, item in enumerate(designs.items) for number in range(max(1, item.copies))]
    if len(copies) > limits.ITEMS.value:
        hint = "Leave out `pieces`, and keep the copies in bags."
        raise too_big(limits.ITEMS, kind.span, f"`{kind.name}`, with {len(copies):,} pieces,", hint)
    of_design: list[list[int]] = [[] for _ in designs.items]
    for index, (at, number) in enumerate(copies):
        design = designs.items[at]
        label = design.label and f"{design.label} {number + 1}"
        kind.add(design._replace(name=f"{design.name}_{number + 1}", label=label, copies=1))
        of_design[at].append(index)
    for players in names.rules.players:
        counts = designs.copies(players)
        kind.copies_by_players[players] = [int(number < counts[at]) for at, number in copies]
    for name in ("design", "pieces", "copy"):
        if taken := designs.fields.get(name):
            names.report.error("duplicate", taken.span, f"pieces already have `{name}`", "Use another name.")
    generated_field(kind, "design", designs.type, [at for at, _ in copies], "What it is a copy of.")
    generated_field(kind, "copy", INT, [number + 1 for _, number in copies], "Which copy it is, from 1.")
    designs.rests_on = generated_field(
        designs, "pieces", SetType(kind.type), list(map(tuple, of_design)), "Its copies."
    )
    return {of_design[at][0]: written for at, written in details.items()}


def share_fields(kind: Kind, designs: Kind) -> None:
    for field in designs.fields.values():
        if field is not designs.rests_on:
            values = [field.values[at] for at in kind.fields["design"].numbers]
            kind.fields[field.name] = replace(field, holder=kind, values=values)
