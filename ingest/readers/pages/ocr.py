"""Text from pictures, through the `ocr` extra."""

import os
import re
from collections.abc import Callable
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

ADVICE = 'run pip install ".[ocr]" in the findwell checkout'

_MODELS = {
    "Det": "PP-OCRv6_det_small.onnx",
    "Cls": "ch_ppocr_mobile_v2.0_cls_mobile.onnx",
    "Rec": "PP-OCRv6_rec_small.onnx",
}
_DOUBTFUL = 0.85  # a mean confidence below this may be a page that is upside down
_BROKEN_WORD = re.compile(r"(?<=[a-z])-\n(?=[a-z])")

listeners: list[Callable[[], None]] = []  # told of each page, since a long scan outlasts any time limit

_Line = tuple[float, float, float, float, str]  # left, top, right, bottom, text


@cache
def installed() -> bool:
    return find_spec("rapidocr") is not None


@cache
def _engine() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    rapidocr = import_module("rapidocr")
    folder = Path(str(rapidocr.__file__)).with_name("models")
    # Given paths, the engine uses the models in its wheel. Left to itself, it may download others.
    paths = {f"{stage}.model_path": str(folder / name) for stage, name in _MODELS.items()}
    # Its classifier turns long lines over at random, so `recognise` turns whole pages instead.
    return rapidocr.RapidOCR(params={**paths, "Global.use_cls": False, "Global.log_level": "critical"})


def _columns(lines: list[_Line]) -> list[list[_Line]]:
    """Lines that come row by row, regrouped so that two columns of prose are read one after the other."""
    left, right = min(line[0] for line in lines), max(line[2] for line in lines)
    middle = (left + right) / 2
    bands: list[tuple[list[_Line], list[_Line]]] = [([], [])]
    for line in lines:
        if line[0] < middle < line[2]:
            bands += [([line], []), ([], [])]
        else:
            bands[-1][line[0] >= middle].append(line)
    groups: list[list[_Line]] = []
    for band in bands:
        # The cells of a table are narrow, and are read across.
        wide = [sum(line[2] - line[0] > (right - left) / 3 for line in side) for side in band]
        both = {*band[0], *band[1]}
        groups += band if min(wide) >= 2 else [[line for line in lines if line in both]]
    return groups


def _confidence(result: Any) -> float:
    return sum(result.scores) / len(result.scores) if result.txts else 0


def recognise(image: Any) -> str:
    """The text of a Pillow image, in reading order."""
    upright = image.convert("RGB")
    result = _engine()(upright)
    if result.txts and _confidence(result) < _DOUBTFUL:
        results = (result, _engine()(upright.rotate(180)))
        result = max(results, key=_confidence)
    for listener in listeners:
        listener()
    if not result.txts:
        return ""
    lines: list[_Line] = [
        (*box.min(axis=0).tolist(), *box.max(axis=0).tolist(), text)
        for box, text in zip(result.boxes, result.txts, strict=True)
    ]
    return _BROKEN_WORD.sub("", "\n".join(line[4] for group in _columns(lines) for line in group))
