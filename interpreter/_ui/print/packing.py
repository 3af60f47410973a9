"""Shelf packing: rectangles in rows, in the order given."""

from collections.abc import Iterable

from .model import Size


def shelves(sizes: Iterable[Size], width: float, gap: float) -> tuple[list[tuple[float, float]], Size]:
    """The top left corner of each, and the size of the whole. One that is wider than `width` has a row to itself."""
    corners = []
    x = y = right = bottom = 0.0
    for size in sizes:
        if x and x + size.width > width:
            x, y = 0.0, bottom + gap
        corners.append((x, y))
        right = max(right, x + size.width)
        bottom = max(bottom, y + size.height)
        x += size.width + gap
    return corners, Size(right, bottom)
