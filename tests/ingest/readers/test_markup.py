"""HTML, EPUB, SVG and XML that holds prose."""

import gzip
from io import BytesIO
from zipfile import ZipFile

import pytest
from documents import MAKERS, chunks_of, read, zipped

from findwell.ingest.readers.web import svg


def lines_of(folder, name, content):
    return [line for chunk in chunks_of(folder, name, content) for line in chunk.text.splitlines() if line]


@pytest.mark.parametrize(
    ("page", "lines"),
    [
        (
            "<ol start=4><li>\n<p>Rent</p><ol type=a><li>due<li value=4>late</ol><li><li>End</ol>Next",
            ["4. Rent", "a. due", "d. late", "6. End", "Next"],
        ),
        ("<ol reversed style='list-style-type: upper-roman'><li>b<li>a</ol>", ["II. b", "I. a"]),
        ("<ol style='list-style: none'><li>1.1 Own</ol>", ["1.1 Own"]),
        (
            "<table><tr><td rowspan=3>2025<td>May<td rowspan=2>9<tr><td>June"
            "<tr><td colspan=2>July<tr><td>a<td>b",
            ["2025 | May | 9", "2025 | June | 9", "2025 | July", "a | b"],
        ),
        ("10<sup>7</sup> m<sup>2</sup> 1<sup>st</sup>", ["10^7 m2 1st"]),
        ("Out<iframe srcdoc='<p>In<script>no</script>'></iframe><iframe>no</iframe>", ["Out", "In"]),
        ("<nav><a href=a>Only links</a></nav>", ["Only links"]),
        ("<font><div>" * 3000 + "Deep", ["Deep"]),
    ],
    ids=lambda value: str(value)[:16],
)
def test_html_as_it_is_shown(tmp_path, page, lines):
    assert lines_of(tmp_path, "a.html", page) == lines


def test_a_page_records_its_author_and_its_last_change(tmp_path):
    head = """<meta property=article:published_time content=2020-01-01><meta name=Author content=Ana>
        <meta http-equiv=Last-Modified content='Tue, 05 Mar 2024 14:02:00 GMT'>"""
    document = read(tmp_path, "saved page", f"<!DOCTYPE html>{head}Text")
    assert (document.date, document.modified, document.fields) == ("", "2024-03-05", {"author": "Ana"})
    assert read(tmp_path, "page.erb", f"<!DOCTYPE html>{head}<%= text %>").verbatim


def test_a_stand_in_is_neither_an_author_nor_a_date(tmp_path):
    head = "<meta name=author content=Admin><meta name=revised content=1970-01-01><meta name=date content={}>"
    document = read(tmp_path, "a.html", head.format("2024-03-05") + "Text")
    assert (document.modified, document.fields) == ("2024-03-05", {})


@pytest.mark.parametrize("change", ['meta property="dcterms:modified"', 'date event="modification"'])
def test_a_book_records_its_authors_and_its_last_change(tmp_path, change):
    book = ZipFile(BytesIO(MAKERS["epub"]([("One", ["Text"])])))
    parts = {name: book.read(name).decode() for name in book.namelist()}
    names = "<creator>Ana</creator><creator>Bo</creator>"
    metadata = f"<metadata>{names}<date>1901-01-01</date><{change}>2024-03-05</{change[:4]}></metadata>"
    parts["b/book.opf"] = parts["b/book.opf"].replace("<manifest>", f"{metadata}<manifest>")
    document = read(tmp_path, "a.epub", zipped(parts))
    assert (document.modified, document.fields) == ("2024-03-05", {"author": ["Ana", "Bo"]})


DRAWING = """
<?xml version="1.0"?>
<svg xmlns="http://www.w3.org/2000/svg"><style>.a{fill:red}</style>
  <path d="M 0 0 L 9 9"/><metadata><title>image/svg+xml</title></metadata>
  <text y="1"><tspan y="1">Boi</tspan><tspan x="9">ler</tspan><tspan x="0" y="9">caf&eacute;</tspan></text>
  <switch><foreignObject><div>Main<br/>fuse <b>box</b></div></foreignObject>
    <text>Main fuse...</text></switch>
  <text><tspan x="0" dy="0">Gas</tspan><tspan x="0" dy="1.2em">meter</tspan>
  </text>
</svg>"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_drawing_gives_its_labels_and_their_lines(tmp_path, encoding):
    document = read(tmp_path, "a.svg", DRAWING.encode(encoding))
    labels = [(block.text.strip(), block.lines) for block in document.blocks]
    assert labels == [("Boiler café", (5, 5)), ("Main fuse box", (6, 6)), ("Gas meter", (8, 9))]
    assert [chunk.lines for chunk in chunks_of(tmp_path, "a.svg", DRAWING)] == [(5, 9)]


def test_drawings_that_are_packed_empty_or_damaged(tmp_path, monkeypatch):
    assert lines_of(tmp_path, "a.svgz", gzip.compress(DRAWING.encode()))[0] == "Boiler café"
    assert read(tmp_path, "a.svg", '<svg><path d="M 0 0"/></svg>').reason == "holds no text"
    assert read(tmp_path, "a.svg", DRAWING[:-9]).reason.startswith("is damaged")
    monkeypatch.setattr(svg, "MAX_UNPACKED_MB", 1)
    assert "when unpacked" in read(tmp_path, "a.svgz", gzip.compress(b" " * 2_000_000)).reason


def test_an_article_in_xml_is_read_without_its_markup(tmp_path):
    article = """<?xml version="1.0"?><!DOCTYPE article SYSTEM "absent.dtd">
        <article><front><article-title>Swifts</article-title><name><a>Lind</a><b2>Ana</b2></name></front>
        <body><sec><title>Sleep</title><p><bold>Al</bold>oft&nbsp;at the &#x000C9;cole<xref>1</xref>.</p>
        <table><tr><td>May</td><td>9</td></tr></table></sec><p>End</p></body></article>"""
    chunks = chunks_of(tmp_path, "a.xml", article)
    assert [(chunk.section, chunk.lines, chunk.text) for chunk in chunks] == [
        ("", (2, 2), "Swifts\n\nLind Ana"),
        ("Sleep", (3, 4), "Sleep\n\nAloft at the École 1.\n\nMay | 9"),
        ("", (4, 4), "End"),
    ]
    assert read(tmp_path, "a.xml", article).title == "Swifts"


def test_a_feed_is_read_item_by_item(tmp_path):
    item = "<item><title>{}</title><description><![CDATA[<h1>Part</h1><p>Text</p>]]></description></item>"
    feed = f"<rss><channel><title>News</title>{item.format('One')}{item.format('Two')}</channel></rss>"
    chunks = chunks_of(tmp_path, "a.rss", feed)
    assert [chunk.section for chunk in chunks] == ["", "One › Part", "Two › Part"]
    assert chunks[-1].text == "Two\n\nPart\n\nText"


@pytest.mark.parametrize(
    ("name", "content"),
    [("pom.xml", "<project><name>a</name></project>"), ("a.plist", "<plist/>"), ("a.rss", "<rss>half")],
)
def test_other_xml_stays_verbatim_as_code(tmp_path, name, content):
    (block,) = read(tmp_path, name, text := f'<?xml version="1.0"?>{content}').blocks
    assert (block.kind, block.text) == ("code", text)
