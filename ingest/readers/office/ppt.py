"""PowerPoint 97 to 2003, slide by slide."""

from ...document import Document
from ..builder import Builder
from .flow import add_items
from .oxide import parse, section_items
from .properties import finish, ole_properties
from .sniff import reads


@reads("ppt")
def read(data: bytes) -> Document:
    builder, slides = Builder(), parse(data, "ppt")
    for number, slide in enumerate(slides, start=1):
        builder.turn_to(number, "slide")
        add_items(builder, section_items(slide))
    return finish(builder, ole_properties(data), pages=len(slides))
