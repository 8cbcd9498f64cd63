"""Automatic numbers, as a word processor shows them."""

import random
import struct

import pytest
from documents import chunks_of, read
from office_files import Run, doc, flat_odf, word

from findwell.ingest.readers.office.numerals import numeral

CONTRACT = [("decimal", "%1."), ("decimal", "%1.%2"), ("lowerLetter", "(%3)"), ("lowerRoman", "(%4)")]


def shown(folder, name, content) -> list[str]:
    return [block.text.strip() for block in read(folder, name, content).blocks]


def level(depth: int, style: str, pattern: str, more: str = "") -> str:
    rules = f'<w:start w:val="1"/><w:numFmt w:val="{style}"/>{more}<w:lvlText w:val="{pattern}"/>'
    return f'<w:lvl w:ilvl="{depth}">{rules}</w:lvl>'


def numbering(levels=CONTRACT, second: str = "") -> str:
    """Lists 1 and 2 share a definition. `second` is what the second overrides."""
    abstract = "".join(level(depth, *each) for depth, each in enumerate(levels))
    lists = (
        f'<w:num w:numId="{n}"><w:abstractNumId w:val="0"/>{own}</w:num>' for n, own in [(1, ""), (2, second)]
    )
    return f'<w:abstractNum w:abstractNumId="0">{abstract}</w:abstractNum>{"".join(lists)}'


def paragraph(properties: str, text: str = "x") -> str:
    return f"<w:p><w:pPr>{properties}</w:pPr><w:r><w:t>{text}</w:t></w:r></w:p>"


def item(depth: int, number: int = 1, more: str = "", text: str = "x") -> str:
    return paragraph(f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{number}"/></w:numPr>{more}', text)


def doc_item(depth: int, number: int = 1, character: bytes = b"") -> Run:
    return Run("x\r", character, struct.pack("<HHHB", 0x460B, number, 0x260A, depth))


def labels(folder, name, content) -> str:
    return " ".join(line.removesuffix("x").strip() or "_" for line in shown(folder, name, content))


def odf_style(name: str = "L", tag: str = "list-level-style-number") -> str:
    forms = [("1", "", ".", 1), ("1", "", "", 2), ("a", "(", ")", 1), ("i", "(", ")", 1)]
    levels = "".join(
        f'<text:{tag} text:level="{depth}" style:num-format="{form}" style:num-prefix="{before}" '
        f'style:num-suffix="{after}" text:display-levels="{count}" style:num-letter-sync="true"/>'
        for depth, (form, before, after, count) in enumerate(forms, start=1)
    )
    kind = "list-style" if tag.startswith("list") else "outline-style"
    return f'<text:{kind} style:name="{name}">{levels}</text:{kind}>'


def odf_item(depth: int, listed: str = 'text:continue-numbering="true"', entry: str = "") -> str:
    inner = f"<text:list-item {entry}><text:p>x</text:p></text:list-item>"
    for _ in range(depth):
        inner = f"<text:list-item><text:list>{inner}</text:list></text:list-item>"
    return f'<text:list text:style-name="L" {listed}>{inner}</text:list>'


LISTS = {
    "docx": lambda depths: word("".join(map(item, depths)), numbering=numbering()),
    "doc": lambda depths: doc([*map(doc_item, depths)], [(0, "\0."), (0, "\0.\1"), (4, "(\2)"), (2, "(\3)")]),
    "fodt": lambda depths: flat_odf("text", "".join(map(odf_item, depths)), odf_style()),
}


@pytest.mark.parametrize("extension", LISTS)
def test_a_contracts_numbers(tmp_path, extension):
    content = LISTS[extension]([0, 1, 0, 1, 1, 2, 3, 3, 2, 0, 2, 1])
    assert labels(tmp_path, f"a.{extension}", content) == "1. 1.1 2. 2.1 2.2 (a) (i) (ii) (b) 3. (a) 3.2"


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("extension", LISTS)
def test_any_outline_is_numbered_by_its_places_in_the_tree(tmp_path, extension, seed):
    dice, path, depths, expected = random.Random(seed), [], [], []
    for _ in range(80):
        depths.append(depth := dice.randint(0, min(len(path), 2)))
        path = [*path[:depth], (path[depth] if depth < len(path) else 0) + 1]
        expected.append([f"{path[0]}.", f"{path[0]}.{path[-1]}", f"({chr(96 + path[-1])})"][depth])
    assert labels(tmp_path, f"a.{extension}", LISTS[extension](depths)).split() == expected


def test_a_docx_list_continues_until_it_is_restarted(tmp_path):
    body = item(0) + paragraph("") + item(0, 2) + item(0, 2) + item(0, 0)
    assert labels(tmp_path, "a.docx", word(body, numbering=numbering())) == "1. _ 2. 3. _"
    restart = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/></w:lvlOverride>'
    assert labels(tmp_path, "a.docx", word(body, numbering=numbering(second=restart))) == "1. _ 7. 8. _"


def test_a_doc_list_restarts_and_passes_over_a_deleted_item(tmp_path):
    runs = [doc_item(0), doc_item(0, character=b"\0\x08\1"), doc_item(0), doc_item(0, 2), doc_item(0, 2)]
    assert labels(tmp_path, "a.doc", doc(runs, [(1, "\0)")])) == "I) II) VII) VIII)"


def test_deleted_items_do_not_count_but_hidden_ones_do(tmp_path):
    deleted, hidden = (item(0, more=f"<w:rPr><w:{mark}/></w:rPr>", text="") for mark in ("del", "vanish"))
    body = item(0) + deleted + item(0) + hidden + item(0)
    assert labels(tmp_path, "a.docx", word(body, numbering=numbering())) == "1. 2. 4."


@pytest.mark.parametrize(
    ("levels", "expected"),
    [
        ([("upperRoman", "Art. %1"), ("decimalZero", "%1.%2", "<w:isLgl/>")], "Art. I 1.01 Art. II 2.01"),
        ([("upperLetter", "%1"), ("decimal", "%2", '<w:lvlRestart w:val="0"/>')], "A 1 B 2"),
        ([("japaneseCounting", "第%1条"), ("bullet", "o")], "第一条 - 第二条 -"),
        ([("bahtText", "%1."), ("decimal", "%1.%2")], "_ _ _ _"),
    ],
)
def test_formats_of_levels(tmp_path, levels, expected):
    content = word("".join(map(item, [0, 1, 0, 1])), numbering=numbering(levels))
    assert labels(tmp_path, "a.docx", content) == expected


def test_styles_number_headings(tmp_path):
    listed = '<w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr>'
    styles = (
        f'<w:style w:styleId="Titre1"><w:name w:val="heading 1"/>{listed}</w:style>'
        '<w:style w:styleId="Titre2"><w:name w:val="heading 2"/><w:basedOn w:val="Titre1"/></w:style>'
    )
    levels = [("decimal", "%1"), ("decimal", "%1.%2", '<w:pStyle w:val="Titre2"/>')]
    names = [
        ("Titre1", "Rent"),
        ("Titre1", "Repairs"),
        ("Titre2", "Roof"),
        ("", "Keep it."),
        ("Titre2", "long " * 50),
    ]
    body = "".join(paragraph(f'<w:pStyle w:val="{style}"/>', text) for style, text in names)
    content = word(body, numbering=numbering(levels), styles=styles)
    first, clause = chunks_of(tmp_path, "a.docx", content)
    assert (first.section, clause.section, clause.text[:8]) == (
        "2 Repairs › 2.1 Roof",
        "2 Repairs",
        "2.2 long",
    )
    assert read(tmp_path, "a.docx", content).title == ""


def test_a_list_style_and_an_empty_numbered_cell(tmp_path):
    lists = numbering().replace("<w:lvl ", '<w:styleLink w:val="S"/><w:lvl ', 1) + (
        '<w:abstractNum w:abstractNumId="1"><w:numStyleLink w:val="S"/></w:abstractNum>'
        '<w:num w:numId="3"><w:abstractNumId w:val="1"/></w:num>'
    )
    row = f"<w:tr><w:tc>{item(0, 3, text='')}</w:tc><w:tc>{paragraph('')}</w:tc></w:tr>"
    assert shown(tmp_path, "a.docx", word(f"<w:tbl>{row * 2}</w:tbl>", numbering=lists)) == ["1. | x\n2. | x"]


def test_opendocument_lists_continue_and_restart(tmp_path):
    body = odf_item(0, 'xml:id="a"') + odf_item(0) + odf_item(0, "") + odf_item(0, 'text:continue-list="a"')
    body += (
        odf_item(0, entry='text:start-value="9"')
        + odf_item(0).replace("list-item", "list-header")
        + odf_item(0)
    )
    assert labels(tmp_path, "a.fodt", flat_odf("text", body, odf_style())) == "1. 2. 1. 3. 9. _ 10."


def test_opendocument_text_that_is_deleted_in_place_or_hidden_is_left_out(tmp_path):
    start, end = (f'<text:change-{edge} text:change-id="c"/>' for edge in ("start", "end"))
    body = '<text:tracked-changes><text:changed-region text:id="c"><text:deletion/></text:changed-region>'
    body += "</text:tracked-changes>" + odf_item(0).replace(
        ">x<", '>x<text:span text:style-name="H">y</text:span><'
    )
    body += odf_item(0).replace(">x<", f">{start}gone<") + odf_item(0).replace(">x<", f">gone{end}x<")
    hidden = '<style:style style:name="H"><style:text-properties text:display="none"/></style:style>'
    assert labels(tmp_path, "a.fodt", flat_odf("text", body, odf_style() + hidden)) == "1. 2."


def test_opendocument_headings_take_the_outline_numbers(tmp_path):
    styles = odf_style("Outline", "outline-level-style")
    styles += '<style:style style:name="Bare" style:family="paragraph" style:list-style-name=""/>'
    headings = [(1, ""), (1, 'text:style-name="Bare"'), (1, ""), (2, "")]
    body = "".join(f'<text:h text:outline-level="{depth}" {more}>x</text:h>' for depth, more in headings)
    content = flat_odf("text", body + "<text:p>x</text:p>", styles)
    assert labels(tmp_path, "a.fodt", content) == "1. _ 2. 2.1 _"
    assert chunks_of(tmp_path, "a.fodt", content)[-1].section == "2. x › 2.1 x"


@pytest.mark.parametrize(("kind", "expected"), [("text", "-"), ("presentation", "_")])
def test_opendocument_bullets_are_given_in_texts_alone(tmp_path, kind, expected):
    content = flat_odf(
        kind, f"<draw:page>{odf_item(0)}</draw:page>", odf_style(tag="list-level-style-bullet")
    )
    assert labels(tmp_path, "a.fodp", content) == expected


def test_rtf_gives_the_numbers_that_it_stores(tmp_path):
    content = (
        r"{\rtf1{\fonttbl{\f1\fnil\fcharset2 Wingdings;}}"
        r"{\listtext\pard\plain 2.\tab}\pard\ls1\outlinelevel0 Repairs\par"
        r"\pard{\listtext\pard\plain (a)\tab}\ls1\ilvl2 gutters\par"
        r"\pard{\pntext\f1 v\tab}{\*\pn\pnlvlblt{\pntxtb\'b7}}bulbs\par}"
    )
    (chunk,) = chunks_of(tmp_path, "a.rtf", content)
    assert (chunk.section, chunk.text) == ("2. Repairs", "2. Repairs\n\n(a) gutters\n\n- bulbs")


@pytest.mark.parametrize(
    ("number", "style", "expected"),
    [
        (1994, "upperRoman", "MCMXCIV"),
        (28, "lowerLetter", "bb"),
        (28, "upperAlpha", "AB"),
        (112, "ordinal", "112th"),
        (3, "ordinalText", "Third"),
        (20, "chineseCounting", "二十"),
        (9, "russianLower", "и"),
        (21, "decimalEnclosedCircle", None),
        (10**9, "lowerLetter", None),
    ],
)
def test_numerals(number, style, expected):
    assert numeral(number, style) == expected
