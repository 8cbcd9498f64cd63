"""A scatter plot of quality against time, as SVG."""

import math
from collections.abc import Sequence
from html import escape
from typing import NamedTuple

_WIDTH, _HEIGHT = 760, 400
_LEFT, _RIGHT, _TOP, _BOTTOM = 60, 580, 20, 350
_LINE = 15  # the height of a label


class Point(NamedTuple):
    label: str
    milliseconds: float
    ndcg: float
    marked: bool = False


def quality_against_time(points: Sequence[Point]) -> str:
    times = [math.log10(max(point.milliseconds, 0.1)) for point in points]
    soonest, latest = math.floor(min(times)), math.floor(max(times)) + 1
    step = 0.01 if max(p.ndcg for p in points) - min(p.ndcg for p in points) < 0.08 else 0.05
    lowest, highest = (
        math.floor(min(p.ndcg for p in points) / step),
        math.floor(max(p.ndcg for p in points) / step) + 1,
    )

    def x(power: float) -> float:
        return round(_LEFT + (power - soonest) / (latest - soonest) * (_RIGHT - _LEFT), 1)

    def y(ndcg: float) -> float:
        return round(_BOTTOM - (ndcg / step - lowest) / (highest - lowest) * (_BOTTOM - _TOP), 1)

    parts = [f'<rect width="{_WIDTH}" height="{_HEIGHT}" fill="white"/>']
    for power in range(soonest, latest + 1):
        parts += [
            _line(x(power), _TOP, x(power), _BOTTOM),
            _text(x(power), _BOTTOM + 18, f"{10.0**power:,g}", "middle"),
        ]
    for ndcg in (tick * step for tick in range(lowest, highest + 1)):
        parts += [_line(_LEFT, y(ndcg), _RIGHT, y(ndcg)), _text(_LEFT - 8, y(ndcg) + 4, f"{ndcg:.2f}", "end")]
    parts.append(
        _text((_LEFT + _RIGHT) / 2, _HEIGHT - 10, "nDCG@10 against mean milliseconds a query", "middle")
    )
    free = 0.0  # labels stand in a column on the right, each below the one before
    for point, power in sorted(zip(points, times, strict=True), key=lambda pair: -pair[0].ndcg):
        height = max(y(point.ndcg), free)
        free, colour = height + _LINE, "#c2410c" if point.marked else "#1d4ed8"
        parts += [
            _line(x(power), y(point.ndcg), _RIGHT + 12, height, "#94a3b8"),
            f'<circle cx="{x(power)}" cy="{y(point.ndcg)}" r="5" fill="{colour}"/>',
            _text(_RIGHT + 16, height + 4, point.label, "start"),
        ]
    size = f'viewBox="0 0 {_WIDTH} {max(_HEIGHT, free):.0f}" width="{_WIDTH}"'
    font = 'font-family="sans-serif" font-size="12"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size} {font}>{"".join(parts)}</svg>'


def _line(x1: float, y1: float, x2: float, y2: float, colour: str = "#e2e8f0") -> str:
    return f'<line x1="{x1}" y1="{y1}" x2="{x2}" y2="{y2}" stroke="{colour}"/>'


def _text(x: float, y: float, text: str, anchor: str) -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{escape(text)}</text>'
