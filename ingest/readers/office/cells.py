"""A spreadsheet's number as its format code shows it (ECMA-376, part 1, 18.8.31)."""

import operator
import re
from collections.abc import Callable
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import cache

EPOCH_1900, EPOCH_1904 = datetime(1899, 12, 30), datetime(1904, 1, 1)

# Formats 14 and 22 follow the viewer's locale, so they are given the one form that is unambiguous.
BUILT_IN = {
    1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 11: "0.00E+00", 12: "# ?/?",
    13: "# ??/??", 15: "d-mmm-yy", 16: "d-mmm", 17: "mmm-yy", 18: "h:mm AM/PM", 19: "h:mm:ss AM/PM",
    20: "h:mm", 21: "h:mm:ss", 22: "yyyy-mm-dd h:mm", 32: "h:mm", 33: "h:mm:ss", 45: "mm:ss",
    46: "[h]:mm:ss", 47: "mm:ss.0", 48: "##0.0E+0",
    **dict.fromkeys((14, 27, 28, 29, 30, 31, 34, 35, 36, *range(50, 59)), "yyyy-mm-dd"),
    **dict.fromkeys((5, 6, 37, 38, 41, 42), "#,##0;(#,##0)"),
    **dict.fromkeys((7, 8, 39, 40, 43, 44), "#,##0.00;(#,##0.00)"),
}  # fmt: skip

ERRORS = {0: "#NULL!", 7: "#DIV/0!", 15: "#VALUE!", 23: "#REF!", 29: "#NAME?", 36: "#NUM!", 42: "#N/A"}

_TOKEN = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]|General|AM/PM|A/P|E[+-]|y+|m+|d+|h+|s+|.', re.I | re.S)
_TIME_PART = re.compile(r"\[?(y+|m+|d+|h+|s+)\]?", re.IGNORECASE)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)(-?[\d.]+)\]")
_COMPARE: dict[str, Callable[[float, float], bool]] = {
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
    "=": operator.eq, "<>": operator.ne,
}  # fmt: skip
_DIGITS = ("0", "#", "?")
_EXACT = Context(prec=400, rounding=ROUND_HALF_UP)
_NAMED = {"mmm": "%b", "mmmm": "%B", "ddd": "%a", "dddd": "%A", "y": "%y", "yy": "%y"}


@cache
def _sections(code: str) -> list[list[str]]:
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return sections


@cache
def _time_units(code: str) -> set[str]:
    return {match[1][0].lower() for token in _sections(code)[0] if (match := _TIME_PART.fullmatch(token))}


@cache
def _literal(token: str) -> str:
    if token[0] == "[":  # a currency sign, or else a colour, a locale or a condition
        return token[2:-1].partition("-")[0] if token[1:2] == "$" else ""
    return {'"': token[1:-1], "\\": token[1:], "_": " ", "*": ""}.get(token[0], token)


def _moment(tokens: list[str], days: float, moment: datetime) -> str:
    parts = [
        (at, match[1].lower()) for at, token in enumerate(tokens) if (match := _TIME_PART.fullmatch(token))
    ]
    shown = [
        moment.strftime("%p") if token.lower() in ("am/pm", "a/p") else _literal(token) for token in tokens
    ]
    hour = (moment.hour + 11) % 12 + 1 if {"am/pm", "a/p"} & {*map(str.lower, tokens)} else moment.hour
    units = " " + "".join(part[0] for _, part in parts) + " "
    for index, (at, part) in enumerate(parts):
        minutes = part in ("m", "mm") and (units[index] == "h" or units[index + 2] == "s")
        if tokens[at][0] == "[":  # time elapsed, which does not wrap
            value = round(days * 86400) // {"h": 3600, "m": 60}.get(part[0], 1)
        elif name := _NAMED.get(part[:4]):
            shown[at] = moment.strftime(name)
            continue
        else:
            month = moment.minute if minutes else moment.month
            value = {"y": moment.year, "m": month, "d": moment.day, "h": hour, "s": moment.second}[part[0]]
        shown[at] = f"{value:0{len(part)}}"
        if part[0] == "s" and tokens[at + 1 : at + 2] == ["."]:
            for place, digit in zip(range(at + 2, len(tokens)), f"{moment.microsecond:06}", strict=False):
                shown[place] = digit if tokens[place] == "0" else shown[place]
    return "".join(shown)


def _fraction(pattern: str, value: float) -> str:
    above, _, below = pattern.partition("/")
    whole = int(value) if " " in above.strip() else 0
    part = Fraction(value - whole).limit_denominator(10 ** max(below.count("?") + below.count("#"), 1) - 1)
    numerator, denominator = part.as_integer_ratio()
    if fixed := re.match(r"[1-9]\d*", below):
        numerator, denominator = round((value - whole) * int(fixed[0])), int(fixed[0])
    if numerator % denominator == 0:
        return str(whole + numerator // denominator)
    return f"{whole or ''} {numerator}/{denominator}"


def _number(tokens: list[str], value: float) -> str:
    shown = [f"{value:.15g}" if token.lower() in ("general", "@") else _literal(token) for token in tokens]
    slots = [at for at, token in enumerate(tokens) if token in _DIGITS]
    if not slots:
        return "".join(shown)
    if "/" in tokens and tokens[tokens.index("/") - 1] in ("?", "#"):
        return _fraction("".join(tokens), value)
    # A spreadsheet keeps fifteen digits, and rounds those half up: 2.675 shows as 2.68.
    exact = Decimal(f"{value:.15g}").scaleb(2 * tokens.count("%"))
    if mark := next((at for at, token in enumerate(tokens) if token.upper() in ("E+", "E-")), None):
        power = exact.adjusted() if exact else 0
        mantissa = _number(tokens[:mark], float(exact.scaleb(-power)))
        return f"{mantissa}E{power:+0{tokens[mark:].count('0') + 1}}"
    point = tokens.index(".") if "." in tokens else len(tokens)
    before, after = [at for at in slots if at < point], [at for at in slots if at > point]
    grouped = False
    for at, token in enumerate(tokens):
        if token == "," and at > slots[0]:
            shown[at] = ""
            if before and at < before[-1]:
                grouped = True
            else:  # a comma after the digits counts in thousands
                exact = exact.scaleb(-3)
    whole, _, decimals = f"{exact.quantize(Decimal(1).scaleb(-len(after)), context=_EXACT):f}".partition(".")
    whole = whole.lstrip("0").zfill(sum(tokens[at] == "0" for at in before))
    if grouped and whole:
        whole = f"{int(whole):,}"
    for at in reversed(before[1:]):
        shown[at], whole = whole[-1:], whole[:-1]
    shown[before[0] if before else point] = whole if before else whole + "."
    decimals = decimals.rstrip("0")
    for index, at in enumerate(after):
        shown[at] = decimals[index : index + 1] or tokens[at].strip("#?")
    return "".join(shown)


def _section_for(sections: list[list[str]], value: float) -> tuple[list[str], str]:
    """With the sign to put in front: a section that is for negatives alone writes its own."""
    sign = "-" if value < 0 else ""
    for index, tokens in enumerate(sections[:3] if len(sections) > 1 else ()):
        if condition := _CONDITION.search("".join(tokens)):
            if _COMPARE[condition[1]](value, float(condition[2])):
                return tokens, "" if condition[0] == "[<0]" else sign
        elif "@" in tokens or (index == 0 and (value < 0 or (value == 0 and len(sections) > 2))):
            continue
        elif index != 1 or value != 0 or len(sections) == 2:
            return tokens, ""
    return sections[0], sign


def _show(value: float, code: str, epoch: datetime) -> tuple[str, str]:
    sections = _sections(code or "General")
    if units := _time_units(code):
        if not 0 <= value < 2_957_000:  # a spreadsheet shows ##### here
            return f"{value:.15g}", ""
        # Excel counts a 29 February 1900 that never was.
        days = value + (epoch == EPOCH_1900 and value < 60)
        seconds = round(days * 86400, sections[0].count("0"))
        moment = epoch + timedelta(seconds=seconds)
        is_date = units & {"y", "d"} or (units == {"m"} and "[m" not in code.lower())
        return _moment(sections[0], value, moment), moment.date().isoformat() if is_date else ""
    tokens, sign = _section_for(sections, value)
    return sign + _number(tokens, abs(value)).strip(), ""


def show(value: float, code: str, epoch: datetime = EPOCH_1900) -> tuple[str, str]:
    """The text of the cell, and its date in ISO form if it is one."""
    try:
        return _show(value, code, epoch)
    except (ValueError, ArithmeticError, LookupError):  # one odd format must not cost the workbook
        return f"{value:.15g}", ""
