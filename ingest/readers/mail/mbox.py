"""A mailbox: mails one after another, each cited by its subject and date."""

import re
from dataclasses import replace

from ...document import Document
from .mail import Mails

# Not every program escapes a "From " in a body, so the next line must look like a header too.
_SEPARATOR = re.compile(rb"^From \S.*\n(?=[\w-]+:)", re.MULTILINE)
_ESCAPED = re.compile(rb"\n>(>*From )")


def read(data: bytes) -> Document:
    mails = Mails()
    for message in _SEPARATOR.split(data):
        mails.add(_ESCAPED.sub(rb"\n\1", message))
    return replace(mails.document(), title="")  # no one subject speaks for the rest
