"""Links: items that each join two places, as routes join towns."""

from ..._base.wording import a
from ..._model.types import Kind, SetType, Topology
from ..._source.read.nodes import Scalar
from .boards import circle
from .fields import generated_field
from .names import Names


def link_places(names: Names, kind: Kind, name: Scalar) -> None:
    """Makes a kind's items links. A link's first two fields that name a place are its ends."""
    report = names.report
    places = names.kind(name.text, name.span)
    if not places or len(places.items) < 2 and report.error_count:
        return
    is_sound = not report.error_count
    fields = [field for field in kind.fields.values() if field.type == places.type and not field.generated][:2]
    if len(fields) < 2 or places is kind or places.tiling or places is names.rules.player:
        hint = (
            f"Name a kind of place, and give the link two fields of it: `fields: {{a: {name.text}, b: {name.text}}}`."
        )
        if is_sound:
            report.error("missing-key", name.span, f"{a(kind.name)} does not say which two places it joins", hint)
        return
    for taken in filter(None, map(kind.fields.get, ("ends", "neighbours", "parallel"))):
        report.error("duplicate", taken.span, f"every link already has `{taken.name}`", "Use another name.")
    ends: list[tuple[int, ...]] = [(0, 1)] * len(kind.items)  # after a mistake, any will do to check the rest with
    if is_sound:
        ends = [tuple(sorted(pair)) for pair in zip(fields[0].numbers, fields[1].numbers, strict=True)]
    at_place: list[set[int]] = [set() for _ in places.items]
    for link, (one, other) in enumerate(ends):
        if one == other:
            message = f"`{kind.items[link].name}` joins `{places.items[one].name}` to itself"
            report.error("bad-value", kind.items[link].span, message, "Name two different places.")
        at_place[one].add(link)
        at_place[other].add(link)
    names.used.add(places)
    kind.parts += fields
    kind.topology = Topology("links", base=places, meeting=[2] * len(ends))
    links = SetType(kind.type)
    kind.ends = generated_field(kind, "ends", SetType(places.type), ends, "The two places that it joins.")
    touching = [tuple(sorted((at_place[one] | at_place[other]) - {link})) for link, (one, other) in enumerate(ends)]
    generated_field(kind, "neighbours", links, touching, "The links that share an end with it.")
    twins = [tuple(sorted(at_place[one] & at_place[other] - {link})) for link, (one, other) in enumerate(ends)]
    generated_field(kind, "parallel", links, twins, "The other links between the same two places.")
    if not places.topology and "neighbours" not in places.fields:
        places.topology = Topology("graph", circle(len(places.items)))
        places.linked_by = kind
        near = [{end for link in own for end in ends[link]} - {place} for place, own in enumerate(at_place)]
        neighbours = [tuple(sorted(others)) for others in near]
        generated_field(places, "neighbours", SetType(places.type), neighbours, "The places that a link leads to.")
