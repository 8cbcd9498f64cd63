"""PowerPoint 97 to 2003, slide by slide."""

import re

from ...document import Document
from ..builder import Builder
from .embedded import unread_note
from .flow import add_items
from .oxide import parse, section_items
from .properties import finish, ole_properties
from .sniff import reads

# The header of an ExOleEmbedContainer, and that of the atom which opens it.
_EMBEDDED = re.compile(rb"\x0f\0\xcc\x0f.{4}\0\0\xcd\x0f", re.DOTALL)


@reads("ppt")
def read(data: bytes) -> Document:
    builder, slides = Builder(), parse(data, "ppt")
    for number, slide in enumerate(slides, start=1):
        builder.turn_to(number, "slide")
        add_items(builder, section_items(slide))
    return finish(builder, ole_properties(data), unread_note(len(_EMBEDDED.findall(data))), len(slides))
