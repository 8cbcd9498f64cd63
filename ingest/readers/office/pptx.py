"""PowerPoint, slide by slide: shapes in the author's order, then diagrams, charts, notes and comments."""

from collections.abc import Iterator

from ...document import Document
from ..builder import Builder
from .drawings import graphics, role, shapes, text_of
from .embedded import Embedded
from .flow import Item, Paragraph, add_items
from .package import Package, attribute
from .properties import finish, package_properties
from .sniff import reads


def _background(package: Package, slide: str, seen: set[str]) -> Iterator[Item]:
    """The text that a slide shows from its layout and its master, for the first slide that shows it."""
    for layout in set(package.linked(slide, "slideLayout")) - seen:
        for part in (layout, *package.linked(layout, "slideMaster")):
            if part not in seen:
                seen.add(part)
                own = package.xml(part).iterfind(".//{*}sp")
                # A placeholder holds a prompt, such as "Click to edit", and a field the slide's number.
                texts = (
                    text_of(each)
                    for each in own
                    if each.find(".//{*}ph") is None and each.find(".//{*}fld") is None
                )
                yield from map(Paragraph, dict.fromkeys(texts))


@reads("pptx")
def read(data: bytes) -> Document:
    package = Package(data)
    deck = package.main_part()
    links = package.links(deck)
    builder, embedded, masters = Builder(), Embedded(package), set[str]()
    entries = package.xml(deck).findall("{*}sldIdLst/{*}sldId")
    for number, entry in enumerate(entries, start=1):
        _, part = links[attribute(entry, "id")]
        slide = package.xml(part)
        builder.turn_to(number, "slide")
        titles = (shape for shape in slide.iterfind(".//{*}sp") if role(shape) in ("title", "ctrTitle"))
        if (title := next(titles, None)) is not None:
            builder.heading(1, text_of(title))
            if number == 1 and role(title) == "ctrTitle":
                builder.name(text_of(title))
        add_items(builder, shapes(slide, title))
        add_items(builder, graphics(package, part))
        add_items(builder, embedded.within(part))
        add_items(builder, _background(package, part, masters))
        add_items(builder, shapes(package.related(part, "notesSlide")))
        for comments in package.linked(part, "comments"):
            for comment in package.xml(comments):
                builder.paragraph(comment.findtext("{*}text") or text_of(comment))
    return finish(builder, package_properties(package), embedded.note(), len(entries))
