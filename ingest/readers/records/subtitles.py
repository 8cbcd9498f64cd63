"""Subtitles and transcripts as running speech, in passages that are cited by time."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import regex

from ....text import STOPS, UNSPACED
from ...document import Block, Document
from ..builder import as_seen
from ..decoding import decode_noting
from ..text import plain
from .cues import Cue, dialogue_cues, timed_cues

# A passage ends at a sentence's end or a pause once it has the first size, and anywhere before the second.
_ENOUGH_BYTES, _MOST_BYTES = 600, 1000
_BLINK, _PAUSE, _LONG_PAUSE = 0.05, 2, 30  # seconds
_SENTENCE_END = re.compile(rf"[.!?{STOPS}]\W{{0,3}}$")
_UNSPACED = regex.compile(rf"(?!\p{{Hangul}}){UNSPACED}|[。、，！？]")
_NEW_SPEAKER = ("- ", "– ", ">>")


def _without_repeats(cues: Iterable[Cue]) -> Iterator[Cue]:
    """Rolling captions show each line again above the next one, and styled ones once in each layer."""
    before: Cue | None = None
    for cue in cues:
        shown = before.speech if before and before.start <= cue.start <= before.end + _BLINK else []
        longest = min(len(shown), len(cue.speech), 4)
        repeated = next((count for count in range(longest, 0, -1) if shown[-count:] == cue.speech[:count]), 0)
        before = cue
        if cue.speech[repeated:]:
            yield replace(cue, speech=cue.speech[repeated:])


def _passages(cues: Iterable[Cue]) -> Iterator[list[Cue]]:
    passage: list[Cue] = []
    size = 0
    for cue in cues:
        more = sum(len(words.encode()) + 1 for _, words in cue.speech)
        if passage:
            last = passage[-1]
            # A name is written only where the speaker changes.
            more += sum(len(name.encode()) + 2 for name, _ in cue.speech if name != last.speech[-1][0])
            pause = cue.start - last.end
            rests = pause >= _PAUSE or _SENTENCE_END.search(last.speech[-1][1][-8:])
            if size + more > _MOST_BYTES or (size >= _ENOUGH_BYTES and rests) or pause >= _LONG_PAUSE:
                yield passage
                passage, size = [], 0
        passage.append(cue)
        size += more
    if passage:
        yield passage


def _running(speech: Iterable[tuple[str, str]]) -> Iterator[str]:
    """A line for each turn of a speaker."""
    speaker, before = "", ""
    for name, words in speech:
        if name != speaker or words.startswith(_NEW_SPEAKER):
            yield "\n" * bool(before) + (f"{name}: " if name else "")
        elif before and not (_UNSPACED.match(before[-1]) and _UNSPACED.match(words)):
            yield " "
        yield words
        speaker, before = name, words


def _clock(time: float) -> str:
    seconds = int(time)
    return f"{seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}"


def _block(cues: Sequence[Cue]) -> Block:
    return Block(
        as_seen("".join(_running(line for cue in cues for line in cue.speech))) + "\n\n",
        place=f"{_clock(cues[0].start)}-{_clock(max(cue.end for cue in cues))}",
        lines=(min(cue.first for cue in cues), max(cue.last for cue in cues)),
    )


def read(data: bytes) -> Document:
    text, note = decode_noting(data)
    lines = text.split("\n")
    # SubStation's events may come in any order.
    cues = list(timed_cues(lines)) or sorted(dialogue_cues(lines), key=lambda cue: cue.start)
    if not cues and not lines[0].startswith(("WEBVTT", "[Script Info]")):
        return plain.read(data)
    return Document("", tuple(map(_block, _passages(_without_repeats(cues)))), note)
