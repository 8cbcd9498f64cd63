"""Source code, data and logs. Layout shows where definitions start in any language, with no grammar."""

import re
from itertools import pairwise

from ...document import Document
from ..builder import Builder
from ..decoding import decode_noting

_KEYWORD = r"(?:async def|def|class|func|fn|pub|function|export|impl|interface|struct|module|sub)\b"
# Comments and decorators come before a definition with no empty line, so they stay with it.
_DEFINITION = re.compile(rf"\n[ \t]*+\n(?=[^\s)\]}}{{])|\n(?:[}} \t][^\n]*+|end)\n(?=@|{_KEYWORD})")
_SIGNATURE = re.compile(r"^\w[^\n]{0,300}", re.MULTILINE)


def read(data: bytes) -> Document:
    text, note = decode_noting(data)
    builder = Builder()
    for start, end in pairwise([0, *(match.end() for match in _DEFINITION.finditer(text)), len(text)]):
        definition = text[start:end]
        signature = _SIGNATURE.search(definition, 0, 4000)
        # Only a line that opens a body speaks for the lines below it.
        if signature and definition[signature.end() : signature.end() + 2] in ("\n ", "\n\t", "\n{"):
            builder.add(definition, "code", signature[0].rstrip(" :{("), signature.start())
        else:
            builder.add(definition, "code")
    return builder.document(note, verbatim=True)
