"""The cues of SubRip, WebVTT, YouTube's SBV and SubStation Alpha, with the lines that each came from.

Subtitle libraries keep no line numbers, which a citation needs.
"""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

_TIME = r"((?:\d{1,3}:)?\d{1,2}:\d{1,2})(?:[.,:](\d{1,3}))?"
_TIMING = re.compile(rf"\s*+{_TIME}(?: *+--?> *+|,){_TIME}(?:\s|$)")
_VOICE = re.compile(r"<v(?:\.[^\s<>]*+)?\s([^<>]*+)>")
_TAG = re.compile(
    r"<rt>[^<]*+|</?(?:[bciusv]|br|font|lang|ruby|rt|span)(?:[\s./][^<>]*+)?>|<\d[\d:.]*+>|\{\\[^{}]*+\}",
    re.I,
)
_NOT_A_CUE = re.compile(r"(?:NOTE|STYLE|REGION|WEBVTT)(?:\s|$)")
_OVERRIDE = re.compile(r"\{[^{}]*+\}")
_DRAWING = re.compile(r"\\p[1-9]")
_EVENT_FIELDS = ["layer", "start", "end", "style", "name", "marginl", "marginr", "marginv", "effect", "text"]


@dataclass(frozen=True, slots=True)
class Cue:
    start: float  # in seconds
    end: float
    first: int  # line of the file
    last: int
    speech: list[tuple[str, str]]  # each line's speaker, if one is named, and its words


def _seconds(time: str, fraction: str | None) -> float:
    whole = sum(int(count) * 60**power for power, count in enumerate(reversed(time.split(":"))))
    return whole + float(f"0.{fraction or 0}")


def _span(timing: re.Match[str]) -> tuple[float, float]:
    return _seconds(timing[1], timing[2]), _seconds(timing[3], timing[4])


def _speech(lines: Sequence[str]) -> Iterator[tuple[str, str]]:
    speaker = ""
    for line in lines:
        for index, piece in enumerate(_VOICE.split(line)):
            if index % 2:
                speaker = html.unescape(piece).strip()
            elif words := " ".join(html.unescape(_TAG.sub(_gap, piece)).replace("\\N", " ").split()):
                yield speaker, words


def _gap(tag: re.Match[str]) -> str:
    return " " if tag[0].lower().startswith("<br") else ""


def _text_end(lines: Sequence[str], start: int, timing: int) -> int:
    """Where a cue's text ends, given the next cue's timing line. Blank lines within it are common."""
    end = next(
        (at for at in range(start + 1, timing) if not lines[at - 1] and _NOT_A_CUE.match(lines[at])), timing
    )
    if end == timing < len(lines) and end > start:
        # The line above a timing is that cue's number or name, if there is one.
        is_named = end - 2 >= start and not lines[end - 2].strip()
        end -= is_named or lines[end - 1].strip().isdecimal()
    while end > start and not lines[end - 1].strip():
        end -= 1
    return end


def timed_cues(lines: Sequence[str]) -> Iterator[Cue]:
    timings = [(at, timing) for at, line in enumerate(lines) if (timing := _TIMING.match(line))]
    for (at, timing), following in zip(timings, [*(at for at, _ in timings[1:]), len(lines)], strict=False):
        end = _text_end(lines, at + 1, following)
        yield Cue(*_span(timing), at + 1, end, list(_speech(lines[at + 1 : end])))


def dialogue_cues(lines: Sequence[str]) -> Iterator[Cue]:
    names = _EVENT_FIELDS
    for number, line in enumerate(lines, start=1):
        kind, _, rest = line.strip().partition(":")
        if kind.lower() == "format" and rest.lower().endswith("text"):
            names = [name.strip() for name in rest.lower().split(",")]
        elif kind.lower() == "dialogue":
            event = dict(zip(names, rest.split(",", len(names) - 1), strict=False))
            timing, text = (
                _TIMING.match(f"{event.get('start')} --> {event.get('end')}"),
                event.get("text", ""),
            )
            if timing and not _DRAWING.search(text):
                words = " ".join(re.sub(r"\\[Nnh]", " ", _OVERRIDE.sub("", text)).split())
                speech = [(event.get("name", event.get("actor", "")).strip(), words)] if words else []
                yield Cue(*_span(timing), number, number, speech)
