"""The files of a portfolio, and files that are pinned to a page."""

from collections.abc import Mapping

from pdf_maker import at, flat, make, stream

from findwell.ingest.readers.pages.pdf import read


def portfolio(files: Mapping[str, bytes], pinned: bool = False) -> bytes:
    specs = [f"<< /Type /Filespec /F ({name}) /EF << /F {4 + n} 0 R >> >>" for n, name in enumerate(files)]
    cover, contents = at(50, 130, "Cover"), [stream(data) for data in files.values()]
    if pinned:
        pins = " ".join(f"<< /Subtype /FileAttachment /Rect [9 9 20 20] /FS {spec} >>" for spec in specs)
        return make(cover, extra=contents, each_page=f"/Annots [{pins}]")
    names = " ".join(f"({n}) {spec}" for n, spec in enumerate(specs))
    return make(cover, extra=contents, catalogue=f"/Names << /EmbeddedFiles << /Names [{names}] >> >>")


def test_each_file_is_a_part_with_its_name_and_its_type():
    files = {
        "lease.pdf": make(at(50, 130, "Rent is due"), info="/ModDate (D:20240102)"),
        "note.txt": b"Call Ana",
    }
    for pinned in (False, True):
        document = read(portfolio(files, pinned))
        assert flat(document) == "Cover"
        assert [(part.member, flat(part), part.blocks[0].type) for part in document.parts] == [
            ("lease.pdf", "Rent is due", ".pdf"),
            ("note.txt", "Call Ana", ".txt"),
        ]
        assert document.parts[0].modified == "2024-01-02"


def test_a_portfolio_within_a_portfolio_is_opened():
    document = read(portfolio({"old.pdf": portfolio({"note.txt": b"Call Ana"})}))
    assert [part.member for part in document.parts] == ["old.pdf", "old.pdf › note.txt"]


def test_a_secret_is_left_out_and_a_damaged_file_costs_no_other():
    document = read(portfolio({".env": b"A=1", "bad.pdf": b"%PDF-1.4 and no more", "note.txt": b"Call Ana"}))
    assert [(part.member, flat(part), "damaged" in part.note) for part in document.parts] == [
        ("bad.pdf", "", True),
        ("note.txt", "Call Ana", False),
    ]
