"""Makes files of every format from the same sections of text, and reads them back as chunks."""

import csv
import json
import random
from collections.abc import Callable, Mapping, Sequence
from email.message import EmailMessage
from io import BytesIO, StringIO
from pathlib import Path
from textwrap import wrap
from zipfile import ZIP_DEFLATED, ZipFile

from pdf_maker import make, printed

from findwell.ingest.chunking.chunk import Chunk
from findwell.ingest.chunking.chunker import chunk_document
from findwell.ingest.document import Document, Skipped
from findwell.ingest.readers.read_file import read_file
from findwell.ingest.settings import ChunkSettings

Sections = Sequence[tuple[str, Sequence[str]]]  # headings, each with its paragraphs

_WORDS = "pump valve seal flow pressure motor the of a check replace before after each filter oil is and to"
_OFFICE = "http://schemas.openxmlformats.org"


def prose(seed: int, sentences: int) -> str:
    dice, words = random.Random(seed), _WORDS.split()
    return " ".join(
        " ".join(dice.choices(words, k=dice.randint(5, 18))).capitalize() + "." for _ in range(sentences)
    )


def read(folder: Path, name: str, content: str | bytes):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_file(str(folder / name))


def chunks_of(folder: Path, name: str, content: str | bytes, tokens: int = 256) -> list[Chunk]:
    document = read(folder, name, content)
    assert isinstance(document, Document), document
    return chunk_document(document, ChunkSettings(tokens))


def text_of(folder: Path, name: str, content: str | bytes) -> str:
    return "".join(chunk.gap + chunk.text for chunk in chunks_of(folder, name, content))


def assert_damage_is_handled(folder: Path, extension: str, content: str | bytes) -> None:
    dice = random.Random(0)
    for _ in range(12):
        data = bytearray(content.encode() if isinstance(content, str) else content)
        at = dice.randrange(len(data))
        data[at : at + dice.choice([1, 40, len(data)])] = dice.choice([b"\0", b"\xff\xed\xa0\x80", b"<"])
        result = read(folder, f"a.{extension}", bytes(data))
        if isinstance(result, Skipped):
            assert result.reason.startswith(("is damaged", "is binary", "holds no text")), result
        else:
            stored = "".join(f"{c.text}{c.section}{c.place}" for c in chunk_document(result, ChunkSettings()))
            assert b"\0" not in (result.title + stored).encode()


def zipped(parts: Mapping[str, str | bytes]) -> bytes:
    with ZipFile(buffer := BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def _fill(sections: Sections, heading: str, paragraph: str, end: str = "") -> str:
    return "".join(
        heading.format(name) + "".join(map(paragraph.format, body)) + end for name, body in sections
    )


def _pdf(sections: Sections) -> bytes:
    pages = [printed(name, *(line for text in body for line in wrap(text, 100))) for name, body in sections]
    return make(*pages, bookmarks=[(name, page, 0) for page, (name, _) in enumerate(sections, start=1)])


def docx(body: str) -> bytes:
    def links(kind: str, target: str) -> str:
        return (
            f'<Relationships xmlns="{_OFFICE}/package/2006/relationships"><Relationship Id="a" '
            f'Type="{_OFFICE}/officeDocument/2006/relationships/{kind}" Target="{target}"/></Relationships>'
        )

    word = f'xmlns:w="{_OFFICE}/wordprocessingml/2006/main"'
    return zipped(
        {
            "[Content_Types].xml": f'<Types xmlns="{_OFFICE}/package/2006/content-types">'
            '<Override PartName="/word/document.xml" ContentType="application/vnd.openxmlformats-'
            'officedocument.wordprocessingml.document.main+xml"/></Types>',
            "_rels/.rels": links("officeDocument", "word/document.xml"),
            "word/_rels/document.xml.rels": links("styles", "styles.xml"),
            "word/styles.xml": f'<w:styles {word}><w:style w:type="paragraph" w:styleId="Heading1">'
            '<w:name w:val="heading 1"/><w:pPr><w:outlineLvl w:val="0"/></w:pPr></w:style></w:styles>',
            "word/document.xml": f"<w:document {word}><w:body>{body}</w:body></w:document>",
        }
    )


def word_paragraph(style: str, text: str = "{}") -> str:
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr><w:r><w:t>{text}</w:t></w:r></w:p>'


def odf(kind: str, body: str) -> bytes:
    prefixes = ("office", "text", "table", "draw", "presentation")
    names = " ".join(f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in prefixes)
    content = f"<office:body><office:{kind}>{body}</office:{kind}></office:body>"
    return zipped({"content.xml": f"<office:document-content {names}>{content}</office:document-content>"})


def _ods(sections: Sections) -> bytes:
    row = "<table:table-row><table:table-cell><text:p>{}</text:p></table:table-cell></table:table-row>"
    return odf("spreadsheet", _fill(sections, '<table:table table:name="{}">', row, "</table:table>"))


def _odp(sections: Sections) -> bytes:
    title = '<draw:page><draw:frame presentation:class="title"><text:p>{}</text:p></draw:frame>'
    return odf(
        "presentation", _fill(sections, title, "<draw:frame><text:p>{}</text:p></draw:frame>", "</draw:page>")
    )


def _html(sections: Sections) -> str:
    return f"<html><head><title/></head><body>{_fill(sections, '<h1>{}</h1>', '<p>{}</p>')}</body></html>"


def _epub(sections: Sections) -> bytes:
    numbers = range(len(sections))
    items = "".join(
        f'<item id="{n}" href="p%20{n}.xhtml" media-type="application/xhtml+xml"/>' for n in numbers
    )
    spine = "".join(f'<itemref idref="{n}"/>' for n in numbers)
    links = "".join(f'<a href="p%20{n}.xhtml">{sections[n][0]}</a>' for n in numbers)
    return zipped(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<container><rootfile full-path="b/book.opf"/></container>',
            "b/book.opf": f'<package><manifest>{items}<item id="nav" href="nav.xhtml" properties="nav"/>'
            f"</manifest><spine>{spine}</spine></package>",
            "b/nav.xhtml": f"<nav>{links}</nav>",
            **{f"b/p {n}.xhtml": _html(sections[n : n + 1]) for n in numbers},
        }
    )


def mail(subject: str, body: str) -> EmailMessage:
    message = EmailMessage()
    message["From"], message["Subject"] = "ana@example.com", subject
    message["Date"] = "Tue, 05 Mar 2024 14:02:00 +0100"
    message.set_content(body)
    return message


def _mbox(sections: Sections) -> bytes:
    mails = (bytes(mail(name, "\n\n".join(body))) for name, body in sections)
    return b"".join(b"From ana@example.com Tue Mar  5 14:02:00 2024\n%s\n" % each for each in mails)


def _pptx(sections: Sections) -> bytes:
    from pptx import Presentation

    deck = Presentation()
    for name, body in sections:
        title, content = deck.slides.add_slide(deck.slide_layouts[1]).placeholders
        title.text, content.text = name, "\n".join(body)
    deck.save(buffer := BytesIO())
    return buffer.getvalue()


def _xlsx(sections: Sections) -> bytes:
    from xlsxwriter import Workbook

    with Workbook(buffer := BytesIO(), {"in_memory": True}) as book:
        for name, body in sections:
            sheet = book.add_worksheet(name)
            for row, text in enumerate(body):
                sheet.write_row(row, 0, [text, row, len(text) / 8])
    return buffer.getvalue()


def _csv(sections: Sections) -> str:
    csv.writer(file := StringIO()).writerows([name, text] for name, body in sections for text in body)
    return "part,text\r\n" + file.getvalue()


def _ipynb(sections: Sections) -> str:
    sources = [text for name, body in sections for text in (f"# {name}", "\n\n".join(body))]
    return json.dumps(
        {"nbformat": 4, "cells": [{"cell_type": "markdown", "source": [text]} for text in sources]}
    )


MAKERS: dict[str, Callable[[Sections], str | bytes]] = {
    "csv": _csv,
    "docx": lambda sections: docx(_fill(sections, word_paragraph("Heading1"), word_paragraph("Normal"))),
    "eml": lambda sections: bytes(mail("Report", _fill(sections, "{}\n\n", "{}\n\n"))),
    "epub": _epub,
    "html": _html,
    "ipynb": _ipynb,
    "json": lambda sections: json.dumps(dict(sections), indent=2),
    "mbox": _mbox,
    "md": lambda sections: _fill(sections, "# {}\n\n", "{}\n\n"),
    "odp": _odp,
    "ods": _ods,
    "odt": lambda sections: odf("text", _fill(sections, "<text:h>{}</text:h>", "<text:p>{}</text:p>")),
    "org": lambda sections: _fill(sections, "* {}\n", "{}\n\n"),
    "pdf": _pdf,
    "pptx": _pptx,
    "py": lambda sections: _fill(sections, "def part():  # {}\n", "    say('{}')\n", "\n\n"),
    "rst": lambda sections: _fill(sections, "{}\n==========\n\n", "{}\n\n"),
    "rtf": lambda sections: (
        r"{\rtf1 " + _fill(sections, r"\pard\outlinelevel0 {}\par", r"\pard {}\par") + "}"
    ),
    "txt": lambda sections: _fill(sections, "{}\n\n", "{}\n\n"),
    "xlsx": _xlsx,
}
