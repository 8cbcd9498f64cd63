"""Makes Word, OpenDocument, spreadsheet and iWork files, down to their records."""

import struct
from collections.abc import Callable, Mapping, Sequence
from importlib.util import find_spec
from io import BytesIO
from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from xml.sax.saxutils import escape
from zipfile import ZipFile

import cramjam
import xlwt
from documents import MAKERS as OTHER_MAKERS
from documents import Sections, zipped
from mail_files import compound_file
from xlsxwriter import Workbook

OFFICE = "http://schemas.openxmlformats.org"
WORD = f'xmlns:w="{OFFICE}/wordprocessingml/2006/main" xmlns:r="{OFFICE}/officeDocument/2006/relationships"'
Grid = Sequence[Sequence[str | float | None]]
Merges = Sequence[tuple[int, int, int, int]]  # top, left, bottom and right, from 0


def links(*targets: tuple[str, str]) -> str:
    """Each with a kind and a target, which also serves as its id."""
    each = (
        f'<Relationship Id="{target}" Target="{target}" '
        f'Type="{OFFICE}/officeDocument/2006/relationships/{kind}"/>'
        for kind, target in targets
    )
    return f'<Relationships xmlns="{OFFICE}/package/2006/relationships">{"".join(each)}</Relationships>'


def word(body: str, files: Mapping[tuple[str, str], str | bytes] = {}, **parts: str) -> bytes:
    """`parts` are such as styles, numbering and footnotes. `files` go by their kind and name."""
    files = {
        (kind, f"{kind}.xml"): f"<w:{kind} {WORD}>{xml}</w:{kind}>" for kind, xml in parts.items()
    } | dict(files)
    return zipped(
        {
            "_rels/.rels": links(("officeDocument", "word/document.xml")),
            "word/_rels/document.xml.rels": links(*files),
            "word/document.xml": f"<w:document {WORD}><w:body>{body}</w:body></w:document>",
            **{f"word/{name}": content for (_, name), content in files.items()},
        }
    )


def summary(title: bytes, author: bytes, code_page: int) -> bytes:
    """The properties of an OLE file that was saved on 2024-03-05."""
    texts = [struct.pack("<II", 30, 64) + text.ljust(64, b"\0") for text in (title, author)]
    values = [struct.pack("<IH2x", 2, code_page), *texts, struct.pack("<IQ", 64, 133541136000000000)]
    offsets = list(accumulate(map(len, values), initial=40))
    index = b"".join(map(struct.Struct("<II").pack, (1, 2, 4, 13), offsets))
    return struct.pack("<H22xI16xIII", 0xFFFE, 1, 48, offsets[-1], 4) + index + b"".join(values)


class Run(NamedTuple):
    """Of a DOC file. One that ends in a paragraph's or a cell's mark has that paragraph's formatting."""

    text: str
    character: bytes = b""
    paragraph: bytes = b""
    style: int = 0  # 1 is the first heading


def _formatting_pages(runs: Sequence[tuple[int, bytes]], start: int, gap: int) -> list[bytes]:
    pages = []
    for first in range(0, len(runs), 5):
        own = runs[first : first + 5]
        head = struct.pack(
            f"<{len(own) + 1}I", runs[first - 1][0] if first else start, *(end for end, _ in own)
        )
        head += b"".join(bytes([50 + 40 * at]) + bytes(gap) for at in range(len(own)))
        body = b"".join(formatting.ljust(80, b"\0") for _, formatting in own)
        pages.append((head.ljust(100, b"\0") + body).ljust(511, b"\0") + bytes([len(own)]))
    return pages


def doc(
    runs: Sequence[Run], levels: Sequence[tuple[int, str]] = (), notes: str = "", **streams: bytes
) -> bytes:
    """`levels` are the formats and patterns of list 1. List 2 is the same, but restarts at 7."""
    length = sum(len(run.text) for run in runs)
    runs = [*runs, Run(notes)] if notes else runs
    text = "".join(run.text for run in runs).encode("utf-16-le")
    ends = list(accumulate((2 * len(run.text) for run in runs), initial=1024))[1:]
    characters = [
        (end, bytes([len(run.character)]) + run.character) for end, run in zip(ends, runs, strict=True)
    ]
    paragraphs = [
        (end, bytes([0, (len(run.paragraph) + 3) // 2, run.style, 0]) + run.paragraph)
        for end, run in zip(ends, runs, strict=True)
        if run.text.endswith(("\r", "\x07"))
    ]
    main = bytearray(1024) + text + bytes(-len(text) % 512)
    entries = {}
    for index, pages in (
        (12, _formatting_pages(characters, 1024, 0)),
        (13, _formatting_pages(paragraphs, 1024, 12)),
    ):
        numbers = range(len(main) // 512, len(main) // 512 + len(pages))
        entries[index] = b"".join(page[:4] for page in pages) + struct.pack(
            f"<{len(pages) + 1}I", ends[-1], *numbers
        )
        main += b"".join(pages)
    styles = (struct.pack("<3H10x2H", 18, built_in, 0xFFF1, 2, built_in) for built_in in (0, 1))
    entries[1] = struct.pack("<3H", 4, 2, 10) + b"".join(styles)
    entries[33] = struct.pack("<BIIIHIH", 2, 16, 0, len(text) // 2, 0, 1024, 0)
    entries[74] = struct.pack("<II12xI8xB3x8xiB3x", 2, 5, 5, 1, 7, 0x10)
    entries[73] = struct.pack("<HI24x", 1, 5)
    table = b""
    for index, content in entries.items():
        struct.pack_into("<II", main, 0x9A + 8 * index, len(table), len(content))
        table += content
    for style, pattern in [*levels, *[(0, "")] * 9][:9]:
        table += struct.pack("<iB23xH", 1, style, len(pattern)) + pattern.encode("utf-16-le")
    struct.pack_into("<6H", main, 0, 0xA5EC, 0xC1, 0, 0x409, 0, 0x200)
    struct.pack_into("<II", main, 0x4C, length, len(notes))
    return compound_file({"WordDocument": bytes(main), "1Table": table, **streams})


def flat_odf(kind: str, body: str, styles: str = "", meta: str = "") -> str:
    prefixes = ("office", "text", "table", "draw", "presentation", "style", "meta")
    names = " ".join(f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in prefixes)
    return (
        f'<?xml version="1.0"?>\n<office:document {names} xmlns:dc="http://purl.org/dc/elements/1.1/">'
        f"<office:meta>{meta}</office:meta><office:styles>{styles}</office:styles>"
        f"<office:body><office:{kind}>{body}</office:{kind}></office:body></office:document>"
    )


def _cells(grid: Grid):
    return ((y, x, value) for y, row in enumerate(grid) for x, value in enumerate(row) if value is not None)


def xlsx(sheets: Mapping[str, Grid], merges: Merges = ()) -> bytes:
    with Workbook(buffer := BytesIO(), {"in_memory": True}) as book:
        for name, grid in sheets.items():
            sheet = book.add_worksheet(name)
            for merge in merges:
                sheet.merge_range(*merge, "")
            for cell in _cells(grid):
                sheet.write(*cell)
    return buffer.getvalue()


def xls(sheets: Mapping[str, Grid], merges: Merges = (), code: str = "General") -> bytes:
    book, style = xlwt.Workbook(), xlwt.easyxf(num_format_str=code)
    for name, grid in sheets.items():
        sheet = book.add_sheet(name, cell_overwrite_ok=True)
        sheet.header_str = sheet.footer_str = b"&CPage &P"
        for top, left, bottom, right in merges:
            sheet.merge(top, bottom, left, right)
        for cell in _cells(grid):
            sheet.write(*cell, style)
    book.save(buffer := BytesIO())
    return buffer.getvalue()


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)


def xlsb(sheets: Mapping[str, Grid], merges: Merges = (), code: str = "General") -> bytes:
    def record(kind: int, *parts: bytes | str) -> bytes:
        data = b"".join(
            struct.pack("<I", len(part)) + part.encode("utf-16-le") if isinstance(part, str) else part
            for part in parts
        )
        return _varint(kind) + _varint(len(data)) + data

    def cell(column: int, value: str | float) -> bytes:
        head = struct.pack("<II", column, 0)
        if isinstance(value, int):
            return record(2, head, struct.pack("<i", value << 2 | 2))
        return record(6, head, value) if isinstance(value, str) else record(5, head, struct.pack("<d", value))

    parts = {}
    for at, grid in enumerate(sheets.values()):
        rows = [
            record(0, struct.pack("<I", y)) + b"".join(cell(*each[1:]) for each in _cells([row]))
            for y, row in enumerate(grid)
        ]
        rows += [
            record(176, struct.pack("<4I", top, bottom, left, right)) for top, left, bottom, right in merges
        ]
        parts[f"{at}.bin"] = b"".join(rows)
    return zipped(
        {
            "_rels/.rels": links(("officeDocument", "book.bin")),
            "_rels/book.bin.rels": links(("styles", "styles.bin"), *(("worksheet", part) for part in parts)),
            "book.bin": b"".join(record(156, bytes(8), *each) for each in zip(parts, sheets, strict=True)),
            "styles.bin": record(47, bytes(4))
            + record(44, b"\xa4\0", code)
            + record(617)
            + record(47, b"\0\0\xa4\0"),
            **parts,
        }
    )


def fods(sheets: Mapping[str, Grid], merges: Merges = ()) -> str:
    span = ' table:number-rows-spanned="{}" table:number-columns-spanned="{}"'
    spans = {
        (top, left): span.format(bottom - top + 1, right - left + 1) for top, left, bottom, right in merges
    }

    def cell(y: int, x: int, value: str | float | None) -> str:
        text = "" if value is None else f"<text:p>{escape(str(value))}</text:p>"
        return f"<table:table-cell{spans.get((y, x), '')}>{text}</table:table-cell>"

    def rows(grid: Grid) -> str:
        cells = ("".join(cell(y, *each) for each in enumerate(row)) for y, row in enumerate(grid))
        return "".join(f"<table:table-row>{each}</table:table-row>" for each in cells)

    tables = (f'<table:table table:name="{name}">{rows(grid)}</table:table>' for name, grid in sheets.items())
    return flat_odf("spreadsheet", "".join(tables))


def spreadsheetml(sheets: Mapping[str, Grid], merges: Merges = ()) -> str:
    spans = {
        (top, left): f' MergeDown="{bottom - top}" MergeAcross="{right - left}"'
        for top, left, bottom, right in merges
    }

    def row(y: int, values: Sequence[str | float | None]) -> str:
        return "".join(
            f'<Cell Index="{x + 1}"{spans.get((y, x), "")}>'
            f'<Data Type="{"String" if isinstance(value, str) else "Number"}">{value}</Data></Cell>'
            for _, x, value in _cells([values])
        )

    tables = {
        name: "".join(f"<Row>{row(*each)}</Row>" for each in enumerate(grid)) for name, grid in sheets.items()
    }
    body = "".join(
        f'<Worksheet Name="{name}"><Table>{rows}</Table></Worksheet>' for name, rows in tables.items()
    )
    return f'<Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet">{body}</Workbook>'


def message(*fields: tuple[int, int | str | bytes]) -> bytes:
    """In the wire format of Protocol Buffers."""
    parts = []
    for number, value in fields:
        data = value.encode() if isinstance(value, str) else value
        parts += (
            [_varint(number << 3), _varint(data)]
            if isinstance(data, int)
            else [_varint(number << 3 | 2), _varint(len(data)), data]
        )
    return b"".join(parts)


def reference(key: int) -> bytes:
    return message((1, key))


def iwa(objects: Mapping[int, tuple[int, bytes]]) -> bytes:
    """From each object's id, type and message."""
    headers = [
        message((1, key), (2, message((1, kind), (3, len(data))))) for key, (kind, data) in objects.items()
    ]
    whole = b"".join(
        _varint(len(head)) + head + data for head, (_, data) in zip(headers, objects.values(), strict=True)
    )
    blocks = (
        bytes(cramjam.snappy.compress_raw(whole[at : at + 65536])) for at in range(0, len(whole), 65536)
    )
    return b"".join(struct.pack("<I", len(block) << 8) + block for block in blocks)


def pages(sections: Sections, deleted: tuple[int, int] | None = None) -> bytes:
    lines = [
        (text + "\n", style)
        for name, body in sections
        for text, style in [(name, 3), *((text, 4) for text in body)]
    ]
    starts = accumulate((len(text.encode("utf-16-le")) // 2 for text, _ in lines), initial=0)
    styles = [
        (1, message((1, start), (2, reference(style))))
        for start, (_, style) in zip(starts, lines, strict=False)
    ]
    changes = (
        [(1, message((1, deleted[0]), (2, reference(9)))), (1, message((1, deleted[1])))] if deleted else []
    )
    body = message((3, "".join(text for text, _ in lines)), (5, message(*styles)), (22, message(*changes)))
    named = {key: (2022, message((1, message((1, name))))) for key, name in [(3, "Heading"), (4, "Body")]}
    return zipped(
        {"Index/Document.iwa": iwa({1: (10000, message((4, reference(2)))), 2: (2001, body), **named})}
    )


def keynote(sections: Sections) -> bytes:
    parts, nodes = {}, {}
    for key, (name, body) in reversed(list(zip(range(10, 10**9, 10), sections, strict=False))):
        nodes[key] = 4, message((2, reference(key + 1)))
        parts[f"Index/Slide-{key}.iwa"] = iwa(
            {
                key + 1: (5, message((5, reference(key + 2)))),
                key + 2: (7, message((1, message((4, reference(key + 3)))))),
                key + 3: (2001, message((3, name))),
                key + 4: (2001, message((3, "\n".join(body)))),
            }
        )
    show = message((3, message(*((2, reference(key)) for key in sorted(nodes)))))
    return zipped(
        {"Index/Document.iwa": iwa({1: (1, message((2, reference(2)))), 2: (2, show), **nodes}), **parts}
    )


def _numbers(sections: Sections) -> bytes:
    from numbers_parser import Document

    rows = [(name, text) for name, body in sections for text in body]
    book = Document(num_header_rows=0, num_header_cols=0, num_rows=len(rows), num_cols=2)
    for cell in _cells(rows):
        book.sheets[0].tables[0].write(*cell)
    with TemporaryDirectory() as folder:
        book.save(path := Path(folder, "a.numbers"))
        return path.read_bytes()


def _doc(sections: Sections) -> bytes:
    listed = b"\x0b\x46\x01\0"
    runs = [
        run
        for name, body in sections
        for run in [Run(name + "\r", style=1), *(Run(text + "\r", paragraph=listed) for text in body)]
    ]
    return doc(runs, [(0, "\0.")])


def _ppt(sections: Sections) -> bytes:
    def record(kind: int, *parts: bytes, version: int = 0) -> bytes:
        return struct.pack("<HHI", version, kind, sum(map(len, parts))) + b"".join(parts)

    def text(role: int, words: str) -> bytes:
        return record(3999, struct.pack("<I", role)) + record(4000, words.encode("utf-16-le"))

    outline = (
        record(1011, struct.pack("<5I", at + 2, 0, 2, 256 + at, 0)) + text(0, name) + text(1, "\r".join(body))
        for at, (name, body) in enumerate(sections)
    )
    objects = [record(1000, record(4080, *outline, version=15), version=15)]
    objects += [record(1006, version=15)] * len(sections)
    *offsets, end = accumulate(map(len, objects), initial=0)
    directory = record(
        6002, *(struct.pack("<II", 1 << 20 | key, at) for key, at in enumerate(offsets, start=1))
    )
    edit = record(4085, struct.pack("<7I", 0, 0, 0, end, 1, len(objects) + 1, 1))
    user = record(4086, struct.pack("<3I8x", 20, 0xE391C05F, end + len(directory)))
    return compound_file({"Current User": user, "PowerPoint Document": b"".join([*objects, directory, edit])})


def _grids(sections: Sections) -> dict[str, Grid]:
    return {name: [[text, row, len(text) / 8] for row, text in enumerate(body)] for name, body in sections}


def _flattened(extension: str) -> Callable[[Sections], bytes]:
    def make(sections: Sections) -> bytes:
        content = ZipFile(BytesIO(OTHER_MAKERS[extension](sections))).read("content.xml")
        return content.replace(b"office:document-content", b"office:document")

    return make


MAKERS: dict[str, Callable[[Sections], str | bytes]] = {
    "doc": _doc,
    "fodp": _flattened("odp"),
    "fods": lambda sections: fods(_grids(sections)),
    "fodt": _flattened("odt"),
    "key": keynote,
    "pages": pages,
    "ppt": _ppt,
    "xls": lambda sections: xls(_grids(sections)),
    "xlsb": lambda sections: xlsb(_grids(sections)),
    **({"numbers": _numbers} if find_spec("numbers_parser") else {}),
}
