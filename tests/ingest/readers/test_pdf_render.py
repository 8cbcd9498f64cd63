"""Pictures of pages."""

from concurrent.futures import ThreadPoolExecutor
from io import BytesIO

import pytest
from pdf_maker import make, printed
from PIL import Image

from findwell.ingest.document import Unreadable
from findwell.ingest.readers.pages.render import render_page

RED_FOOT = "1 0 0 rg 0 0 612 100 re f"


def test_the_page_that_was_asked_for_is_drawn_in_its_colours():
    data = make(printed("First"), RED_FOOT)
    first, second = (Image.open(BytesIO(render_page(data, page))) for page in (1, 2))
    assert (second.format, second.size) == ("PNG", (1082, 1400))
    assert [picture.getpixel((500, 1350)) for picture in (first, second)] == [(255, 255, 255), (255, 0, 0)]


@pytest.mark.parametrize("box", ["200000 100000", "20 10", "14400 3"])
def test_the_picture_does_not_grow_with_the_paper(box: str):
    data = make(RED_FOOT, each_page=f"/MediaBox [0 0 {box}]")
    assert Image.open(BytesIO(render_page(data, 1))).width == 1400


@pytest.mark.parametrize("page", [0, -1, 2])
def test_a_page_that_is_not_there_is_refused(page: int):
    with pytest.raises(Unreadable, match=f"has no page {page}: its pages are 1 to 1"):
        render_page(make(RED_FOOT), page)


def test_another_kind_of_file_is_refused():
    with pytest.raises(Unreadable, match="not a PDF"):
        render_page(b"plain words", 1)


def test_threads_get_the_same_picture():
    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(render_page, [make(printed("Same"))] * 4, [1] * 4))) == 1
