"""A picture of a page to spans. RapidOCR finds the lines, and reads those in the scripts that it knows."""

import os
import re
from dataclasses import dataclass, replace
from functools import cache
from importlib import import_module
from pathlib import Path
from statistics import median
from typing import Any

from .. import heartbeat
from . import tesseract
from .glyphs import reads_from_right
from .span import UNSPACED, Page, Span, rows_of

UNSURE = (
    "not read well by OCR: if it is in Vietnamese or in a script other than Latin, Chinese or Japanese, "
    "install Tesseract's file for its language (see docs/formats/pdf.md)"
)

_MODELS = {
    "Det": "PP-OCRv6_det_small.onnx",
    "Cls": "ch_ppocr_mobile_v2.0_cls_mobile.onnx",
    "Rec": "PP-OCRv6_rec_small.onnx",
}
_LONG_SIDE = 2000  # pixels
_SURE, _LEGIBLE = 0.85, 0.5
_POOR_SHARE = 0.15  # of a page's lines, by length
_TRIAL = 3  # lines by which a language is chosen
# RapidOCR has some letters of Vietnamese and Greek, and drops the others with full confidence.
_HALF_KNOWN = re.compile("[ươƯƠ]|[α-ω]{3}|đ[ồôêâăóáàã]")
_LATIN = re.compile("[A-Za-z]{3}")
_CHINESE_OR_JAPANESE = re.compile(UNSPACED + "{2}")


@dataclass(frozen=True, slots=True, eq=False)
class _Line:
    corners: list[list[float]]  # clockwise from the top left
    picture: Any
    text: str
    score: float
    poor: bool

    @property
    def length(self) -> float:
        return self.picture.width / self.picture.height


@cache
def _engine() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    rapidocr = import_module("rapidocr")
    folder = Path(str(rapidocr.__file__)).with_name("models")
    # Given paths, the engine uses the models in its wheel. Left to itself, it may download others.
    paths = {f"{stage}.model_path": str(folder / name) for stage, name in _MODELS.items()}
    # Its classifier turns long lines over at random, so `recognise` turns whole pages instead.
    return rapidocr.RapidOCR(params={**paths, "Global.use_cls": False, "Global.log_level": "critical"})


def _detect(image: Any) -> list[Any]:
    boxes = _engine()(image, use_det=True, use_cls=False, use_rec=False)
    return [] if getattr(boxes, "boxes", None) is None else list(boxes.boxes)


def _read(image: Any, boxes: list[Any]) -> list[_Line]:
    """The engine's own pipeline would drop the lines that it cannot read, so its steps are called here."""
    if not boxes:
        return []
    numpy, pillow = import_module("numpy"), import_module("PIL.Image")
    crops = _engine().crop_text_regions(numpy.asarray(image), numpy.array(boxes, dtype="float32"))
    result = _engine().recognize_txt(crops)
    lines: list[_Line] = []
    for box, crop, text, score in zip(boxes, crops, result.txts, result.scores, strict=True):
        picture, text = pillow.fromarray(crop).convert("L"), text.strip()
        too_few = len(text) < 0.45 * picture.width / picture.height
        poor = score < _SURE or too_few or _HALF_KNOWN.search(text) is not None
        lines.append(_Line(box.tolist(), picture, text, score, poor))
    return lines


def _poor_share(lines: list[_Line]) -> float:
    long = [line for line in lines if line.length > 3]
    return sum(line.length for line in long if line.poor) / sum(line.length for line in long) if long else 0


def _read_again(lines: list[_Line]) -> list[_Line]:
    poor = sorted((line for line in lines if line.poor and line.length > 3), key=lambda line: -line.length)
    language = tesseract.best_language([line.picture for line in poor[:_TRIAL]]) if poor else None
    if not language:
        return lines
    # English is offered only to lines that seem to have some, or it takes words that are not its own.
    mixed = [line for line in lines if language != "vie" and line.score > _SURE and _LATIN.search(line.text)]
    pure = [line for line in lines if line not in mixed]
    readings = dict(zip(pure, tesseract.read_lines([line.picture for line in pure], language), strict=True))
    readings.update(
        zip(
            mixed,
            tesseract.read_lines([line.picture for line in mixed], language, with_english=True),
            strict=True,
        )
    )
    better: list[_Line] = []
    for line in lines:
        text, score = readings[line]
        foreign = score > tesseract.SURE and not text.isascii() and not _CHINESE_OR_JAPANESE.search(line.text)
        wins = foreign or (line.poor and score > _LEGIBLE)
        better.append(replace(line, text=text, score=score, poor=False) if wins else line)
    return better


def _page(lines: list[_Line], height: int) -> Page:
    if not lines:
        return Page([])
    # A sheet seldom lies straight on the glass. Only long lines show by how much.
    corners = [line.corners for line in lines if line.length > 8]
    slope = median(
        [(right[1] - left[1]) / max(right[0] - left[0], 1) for left, right, _, _ in corners] or [0]
    )
    usual = median(line.picture.height for line in lines)
    side = -1 if reads_from_right("".join(line.text for line in lines)) else 1
    spans: list[Span] = []
    for line in lines:
        x, y = (sum(corner[axis] for corner in line.corners) / 4 for axis in (0, 1))
        # Boxes are padded, and vary with the letters in them. Only a much taller one is larger type.
        size = 0.75 * (usual if line.picture.height < 1.5 * usual else line.picture.height)
        middle, half = side * (x + slope * y), max(line.picture.width - 0.3 * usual, 1) / 2
        spans.append(Span(line.text, middle - half, middle + half, y - slope * x, size))
    return Page([span for row in rows_of(spans) for span in row], 0, height)


def _confidence(lines: list[_Line]) -> float:
    return sum(line.score * len(line.text) * (0.5 if line.poor else 1) for line in lines)


def recognise(image: Any) -> tuple[Page, bool]:
    """The text of a Pillow image, and whether much of it could not be read."""
    image = image.convert("RGB")
    # A long receipt would be illegible if it were shrunk to the length of a page.
    if (scale := _LONG_SIDE / (image.width * image.height) ** 0.5) < 1:
        image = image.resize((max(int(image.width * scale), 1), max(int(image.height * scale), 1)))
    boxes = _detect(image)
    extents = [box.max(axis=0) - box.min(axis=0) for box in boxes]
    if sum(tall - wide for wide, tall in extents) > 0:  # it lies on its side, or is vertical writing
        image = image.rotate(90, expand=True)
        boxes = _detect(image)
    lines = _read_again(_read(image, boxes))
    if _poor_share(lines) > 0.5 or (lines and all(line.poor for line in lines)):
        image = image.rotate(180)
        lines = max(lines, _read_again(_read(image, _detect(image))), key=_confidence)
    heartbeat.beat()
    unsure = _poor_share(lines) > _POOR_SHARE
    # In a script that is not known, a doubtful line is a string of look-alike letters.
    least = _SURE if _poor_share(lines) > 0.5 else _LEGIBLE
    return _page([line for line in lines if line.text and line.score > least], image.height), unsure
