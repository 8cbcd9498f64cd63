"""Other projects' test files, against what a manifest says must be found in them."""

import json
import re
import unicodedata
from pathlib import Path

import pytest
from conftest import SHARED
from documents import chunks_of

from findwell.ingest.document import Skipped
from findwell.ingest.readers.pages import ocr
from findwell.ingest.readers.read_file import read_file

DATA = SHARED / "data"
MANIFEST = DATA / "formats-manifest.jsonl"
ROWS = [json.loads(line) for line in MANIFEST.read_text("utf-8").splitlines()] if MANIFEST.exists() else []

pytestmark = pytest.mark.skipif(not ROWS, reason="needs ../shared")


def normal(text: str, across: bool = False) -> str:
    text = unicodedata.normalize("NFKC", text)
    return " ".join((re.sub(r"[|,]", " ", text) if across else text).split())


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row["file"])
def test_manifest(row: dict, tmp_path: Path, monkeypatch: pytest.MonkeyPatch):
    monkeypatch.setattr(ocr, "installed", lambda: False)
    path = DATA / "formats" / row["file"]
    if row["expect"] == "skip":
        result = read_file(str(path))
        assert isinstance(result, Skipped)
        assert ("needs a password" if "password" in row["feature"] else ".[ocr]") in result.reason
        return
    chunks = chunks_of(tmp_path, path.name, path.read_bytes())
    for phrase in row["phrases"]:
        across = "across" in phrase["where"]
        found = [chunk for chunk in chunks if normal(phrase["text"], across) in normal(chunk.text, across)]
        assert phrase["page"] in {chunk.page for chunk in found}, phrase
    for absent in row.get("absent", ()):
        assert not any(absent in normal(f"{chunk.section} {chunk.text}") for chunk in chunks)
    for date in row.get("dates", ()):
        assert any(date["iso"] in chunk.aliases for chunk in chunks)


@pytest.mark.skipif(not ocr.installed(), reason="needs the ocr extra")
def test_a_real_scan_is_read_column_by_column(tmp_path: Path):
    chunks = chunks_of(tmp_path, "a.pdf", (DATA / "formats/ocrmypdf-linn.pdf").read_bytes())
    text = normal(" ".join(chunk.text for chunk in chunks))
    assert "press RECORD and PLAY, then play your MIDI keyboard" in text
    assert "SINGLE STEP function" in text
