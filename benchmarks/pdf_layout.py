"""How the PDF reader does on a folder: passages with a section, words kept, and time beside PDFium's.

python benchmarks/pdf_layout.py FOLDER [--baseline PATH]

PATH is a folder that holds another checkout under the name `findwell`, whose reader is then timed too.
Times are CPU seconds, without imports and without OCR.
"""

import argparse
import os
import re
import subprocess
import sys
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

from findwell.ingest.chunking.chunker import chunk_document
from findwell.ingest.document import Document
from findwell.ingest.readers.pages import ocr
from findwell.ingest.readers.pages.pdf import read
from findwell.ingest.readers.pages.pdfium import open_pdf
from findwell.ingest.settings import ChunkSettings

WORD = re.compile(r"\w+")
EDGE = 3  # lines at each end of a page's text that may be a running header

TIMER = """
import importlib, sys, time
try:
    from findwell.ingest.readers.pages import ocr, pdf
except ImportError:  # the layout of version 0.1
    pdf = importlib.import_module("findwell.ingest.readers.pdf")
    ocr = pdf.ocr
ocr.installed = lambda: False
start = time.process_time()
for path in sys.argv[1:]:
    pdf.read(open(path, "rb").read())
print(time.process_time() - start)
"""


def plain_pages(data: bytes) -> list[str]:
    with closing(open_pdf(data)) as file:
        return [page.get_textpage().get_text_range() for page in file]


def words(text: str) -> Counter[str]:
    """A word that is broken at a line's end counts as one, whether or not it keeps its hyphen."""
    return Counter(WORD.findall(re.sub("[-\ufffe\xad]", "", text)))


def without_running_lines(pages: list[str]) -> list[str]:
    """Judged apart from the reader: lines at a page's ends that, digits aside, are so on three pages."""
    lines = [page.splitlines() for page in pages]
    edges = [{re.sub(r"\d+", "#", line.strip()) for line in each[:EDGE] + each[-EDGE:]} for each in lines]
    counts = Counter(line for edge in edges for line in edge)
    return [
        "\n".join(
            line
            for at, line in enumerate(each)
            if EDGE <= at < len(each) - EDGE or counts[re.sub(r"\d+", "#", line.strip())] < 3
        )
        for each in lines
    ]


def words_kept(document: Document, pages: list[str]) -> tuple[int, int]:
    """How many of PDFium's words are on the same page of the document, and how many there are."""
    texts = [""] * len(pages)
    for block in document.blocks:
        texts[(block.page or 1) - 1] += block.text
    wanted = [words(page) for page in without_running_lines(pages)]
    kept = sum((each & words(text)).total() for each, text in zip(wanted, texts, strict=True))
    return kept, sum(each.total() for each in wanted)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--baseline", help="a folder with another checkout of findwell in it")
    options = parser.parse_args()
    paths = sorted(path for path in options.folder.rglob("*") if path.suffix.lower() == ".pdf")
    if not paths:
        parser.error(f"{options.folder} holds no PDF")
    ocr.installed = lambda: False
    passages = sections = kept = total = pages = 0
    reading = plain = 0.0
    for path in paths:
        data, start = path.read_bytes(), time.process_time()
        document = read(data)
        middle = time.process_time()
        texts = plain_pages(data)
        reading, plain = reading + middle - start, plain + time.process_time() - middle
        chunks = chunk_document(document, ChunkSettings())
        passages, sections = passages + len(chunks), sections + sum(bool(chunk.section) for chunk in chunks)
        own_kept, own_total = words_kept(document, texts)
        kept, total, pages = kept + own_kept, total + own_total, pages + len(texts)
    print(f"{len(paths)} files, {pages:,} pages")
    print(f"passages with a section: {sections / passages:.1%} of {passages:,}")
    print(f"PDFium's words kept, running headers aside: {kept / total:.2%} of {total:,}")
    print(f"reading: {reading:.1f} s, {reading / plain:.1f}x PDFium's plain text")
    if options.baseline:
        command = [sys.executable, "-P", "-c", TIMER, *map(str, paths)]
        seconds = float(subprocess.check_output(command, env={**os.environ, "PYTHONPATH": options.baseline}))
        print(f"the baseline's reader: {seconds:.1f} s, so reading takes {reading / seconds:.1f}x its time")


if __name__ == "__main__":
    main()
