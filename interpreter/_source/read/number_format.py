"""A number or a date as a spreadsheet shows it, given a format code such as `000`, `0%` or `m/d` (ECMA-376, 18.8.31).

Month and day names are English, and conditions such as `[>100]` are passed over.
"""

import calendar
import datetime
import re
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction

_LITERAL = r'"[^"]*"|\[[^\]]*\]|[\\_*].'
_SECTION = re.compile(rf"((?:{_LITERAL}|[^;])*);?")
_NUMBER_TOKEN = re.compile(rf"{_LITERAL}|general|[#0?]+ +[#0?]+/[\d#?]+|[#0?.][#0?.,]*(?:/[\d#?]+|E[-+]0+)?|.", re.I)
_DATE_TOKEN = re.compile(rf"{_LITERAL}|AM/PM|y+|m+|d+|h+|s+|.", re.I)
_EXACT = Context(prec=400, rounding=ROUND_HALF_UP)


def general(value: float) -> str:
    """Spreadsheets show 15 digits, which hides the noise that arithmetic on fractions leaves."""
    return str(value) if isinstance(value, int) else f"{round(value, 10) or 0:.15g}"


def rounded(value: float, decimals: int = 0) -> Decimal:
    """A half goes away from zero."""
    return _EXACT.quantize(Decimal(general(value)), Decimal(1).scaleb(-decimals))


def format_number(value: float, code: str) -> str:
    sections = _SECTION.findall(code or "General")[:-1]
    sign = ""
    if value < 0 and len(sections) > 1:
        section = sections[1]
    elif value == 0 and len(sections) > 2:
        section = sections[2]
    else:
        section = sections[0]
        sign = "-" if value < 0 else ""
    tokens = _NUMBER_TOKEN.findall(section)
    size = abs(value) * 100 ** tokens.count("%")
    placeholders = [
        token for token in tokens if token.lower() in ("general", "@") or token.strip(".,")[:1] in tuple("#0?")
    ]
    if len(placeholders) > 1:  # as in a telephone number
        return general(value)
    return (
        sign + "".join(_digits(size, token) if token in placeholders else _literal(token) for token in tokens).strip()
    )


def _digits(size: float, pattern: str) -> str:
    if pattern.lower() in ("general", "@"):
        return general(size)
    if "/" in pattern:
        return _fraction(size, pattern)
    mantissa, is_scientific, _ = pattern.upper().partition("E")
    before, _, after = mantissa.rstrip(",").partition(".")
    if is_scientific:
        return f"{size:.{len(after)}E}"
    size /= 1000 ** (len(mantissa) - len(mantissa.rstrip(",")))
    whole, _, decimals = f"{rounded(size, len(after)):f}".partition(".")
    whole = f"{int(whole):,}" if "," in before else whole
    whole = whole.lstrip("0").zfill(before.count("0"))
    decimals = decimals.rstrip("0").ljust(after.count("0"), "0")
    return f"{whole}.{decimals}" if decimals else whole


def _fraction(size: float, pattern: str) -> str:
    below = pattern.partition("/")[2]
    if below.isdecimal() and int(below):
        denominator = int(below)
    else:
        denominator = Fraction(size).limit_denominator(10 ** len(below) - 1).denominator
    numerator = int(rounded(size * denominator))
    if " " not in pattern:
        return f"{numerator}/{denominator}"
    whole, numerator = divmod(numerator, denominator)
    return f"{whole or ''} {numerator}/{denominator}".strip() if numerator else str(whole)


def _literal(token: str) -> str:
    if token[0] == "[":  # a colour or a condition, unless it is a currency such as `[$€-407]`
        return token[2:-1].partition("-")[0] if token[1:2] == "$" else ""
    if token[0] in "_*":  # padding
        return ""
    return token.strip('"').removeprefix("\\")


def format_date(value: datetime.datetime, code: str) -> str:
    tokens = _DATE_TOKEN.findall(_SECTION.findall(code)[0])
    parts = [token.lower() for token in tokens]
    hour = (value.hour % 12 or 12) if "am/pm" in parts else value.hour
    names = {
        "mmm": calendar.month_abbr[value.month],
        "mmmm": calendar.month_name[value.month],
        "ddd": calendar.day_abbr[value.weekday()],
        "dddd": calendar.day_name[value.weekday()],
        "am/pm": "AM" if value.hour < 12 else "PM",
        "yyyy": str(value.year),
    }
    numbers = {"y": value.year % 100, "m": value.month, "d": value.day, "h": hour, "s": value.second}
    shown = []
    for at, part in enumerate(parts):
        if part in names:
            shown.append(names[part])
        elif part[0] in numbers:
            is_minutes = part[0] == "m" and ":" in parts[max(0, at - 1) : at + 2]
            shown.append(str(value.minute if is_minutes else numbers[part[0]]).zfill(min(2, len(part))))
        else:
            shown.append(_literal(tokens[at]))
    return "".join(shown)
