"""Figures as text."""

from collections.abc import Callable

from .statistics import Estimate


def percent(share: float) -> str:
    return f"{100 * share:.1f}%"


def signed(share: float) -> str:
    return f"{round(100 * share, 1) + 0.0:+.1f}%"


def number(value: float, is_rate: bool) -> str:
    if is_rate:
        return percent(value)
    return f"{value:,.2f}" if abs(value) < 100 else f"{value:,.1f}"


def with_range(share: Estimate) -> str:
    if share.low is None or share.high is None:
        return percent(share.value)
    return f"{percent(share.value)} ({percent(share.low)} to {percent(share.high)})"


def ordinal(place: int) -> str:
    suffix = "th" if 10 < place < 14 else {1: "st", 2: "nd", 3: "rd"}.get(place % 10, "th")
    return f"{place}{suffix}"


def lower_first(text: str) -> str:
    return text[0].lower() + text[1:]


def upper_first(text: str) -> str:
    return text[0].upper() + text[1:]


def give_or_take(estimate: Estimate, is_rate: bool = True) -> str:
    """The wider half of the interval stands for both."""
    value, *ends = estimate
    reach = max((abs(end - value) for end in ends if end is not None), default=None)
    return number(value, is_rate) + ("" if reach is None else f" ±{number(reach, is_rate).rstrip('%')}")


def in_two_cells(estimate: Estimate | None, shown: Callable[[float], str] = percent) -> list[str]:
    """For a table: the value, and its interval."""
    if estimate is None:
        return ["", ""]
    value, low, high = estimate
    return [shown(value), "" if low is None or high is None else f"{shown(low)} to {shown(high)}"]


def proved_result(winner: int | None) -> str:
    return "neither seat can force a win" if winner is None else f"p{winner + 1} wins"
