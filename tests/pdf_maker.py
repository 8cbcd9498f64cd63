"""Makes PDFs whose text stands where a test puts it, and reads them."""

from collections.abc import Sequence

from findwell.ingest.chunking.chunk import Chunk
from findwell.ingest.chunking.chunker import chunk_document
from findwell.ingest.document import Document
from findwell.ingest.readers.pages.pdf import read
from findwell.ingest.settings import ChunkSettings

BODY = [
    "The pump must be checked before each season, and its seal",
    "replaced whenever the pressure falls below the marked level",
    "on the gauge that is mounted beside the main valve.",
]
SCAN = "q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 80> EI Q"  # a page that is all picture
_FONTS = {"R": "Helvetica", "B": "Helvetica-Bold", "I": "Helvetica-Oblique"}


def at(x: float, y: float, text: str, size: float = 10, font: str = "R") -> str:
    """With y from the top of the page down."""
    escaped = text.replace("(", r"\(").replace(")", r"\)")
    return f"BT /{font} {size} Tf {x} {792 - y} Td ({escaped}) Tj ET\n"


def lines(x: float, y: float, texts: Sequence[str] = BODY) -> str:
    return "".join(at(x, y + 12 * index, text) for index, text in enumerate(texts))


def printed(*texts: str) -> str:
    """A page of these lines alone."""
    return lines(40, 42, texts)


def row(y: float, cells: Sequence[str], font: str = "R", xs: Sequence[float] = (50, 250, 350, 450)) -> str:
    return "".join(at(x, y, cell, font=font) for x, cell in zip(xs, cells, strict=False) if cell)


def stream(content: str | bytes) -> str:
    text = content if isinstance(content, str) else content.decode("latin-1")
    return f"<< /Length {len(text)} >>\nstream\n{text}\nendstream"


def mapped_font(letters: Sequence[str]) -> tuple[str, str]:
    """Font /M and its map, as objects 4 and 5: the codes A, B, C… stand for these letters."""
    pairs = " ".join(
        f"<{65 + index:02X}> <{text.encode('utf-16-be').hex()}>" for index, text in enumerate(letters)
    )
    table = f"begincmap 1 begincodespacerange <00> <FF> endcodespacerange {len(letters)} beginbfchar {pairs}"
    return "<< /Type /Font /Subtype /Type1 /BaseFont /Courier /ToUnicode 5 0 R >>", stream(
        table + " endbfchar endcmap"
    )


def make(
    *pages: str,
    info: str = "",
    catalogue: str = "",
    each_page: str = "",
    extra: Sequence[str] = (),
    bookmarks: Sequence[tuple[str, int, int]] = (),
) -> bytes:
    """`extra` objects are numbered from 4. A bookmark is its name, its page from 1, and its y."""
    first_page = 4 + len(extra)
    first_mark = first_page + 2 * len(pages)
    fonts = " ".join(
        f"/{key} << /Type /Font /Subtype /Type1 /BaseFont /{name} >>" for key, name in _FONTS.items()
    )
    kids = " ".join(f"{number} 0 R" for number in range(first_page, first_mark, 2))
    resources = f"/Resources << /Font << {fonts} /M 4 0 R >> >>"
    objects = [
        f"<< /Type /Catalog /Pages 2 0 R /Outlines << /First {first_mark} 0 R >> {catalogue} >>",
        f"<< /Type /Pages /Count {len(pages)} /Kids [{kids}] {resources} >>",
        f"<< {info} >>",
        *extra,
    ]
    for content in pages:
        page = f"/Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents {len(objects) + 2} 0 R"
        objects += [f"<< {page} {each_page} >>", stream(content)]
    for name, page, y in bookmarks:
        target = f"[{first_page + 2 * page - 2} 0 R /XYZ 0 {792 - y} 0]"
        objects.append(f"<< /Title ({name}) /Dest {target} /Next {len(objects) + 2} 0 R >>")
    file, table = bytearray(b"%PDF-1.7\n"), ""
    for number, body in enumerate(objects, start=1):
        table += f"{len(file):010} 00000 n \n"
        file += f"{number} 0 obj\n{body}\nendobj\n".encode("latin-1")
    size = len(objects) + 1
    trailer = f"trailer\n<< /Size {size} /Root 1 0 R /Info 3 0 R >>\nstartxref\n{len(file)}\n%%EOF\n"
    return bytes(file + f"xref\n0 {size}\n0000000000 65535 f \n{table}{trailer}".encode())


def flat(document: Document, page: int | None = None) -> str:
    return " ".join(" ".join(block.text for block in document.blocks if page in (None, block.page)).split())


def outline(document: Document) -> list[str]:
    return [" > ".join(block.headings) for block in document.blocks if block.kind == "heading"]


def tables(data: bytes) -> list[list[str]]:
    return [block.text.strip("\n").split("\n") for block in read(data).blocks if block.kind == "table"]


def passages(data: bytes, tokens: int = 256) -> list[Chunk]:
    return chunk_document(read(data), ChunkSettings(tokens))
