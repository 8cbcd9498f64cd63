"""Names a passage's place, in words and as a URI."""

import os
from pathlib import Path, PurePath
from urllib.parse import unquote_to_bytes

from ..ingest.chunking.chunk import Chunk
from ..ingest.document import Fields
from ..store.records import Source, digest
from ..text import printable
from .results import Result, size
from .search.collapse import MOST_COPIES
from .search.hit import Hit

_FIELD_BYTES = 200
_MOST_FIELDS = 16


def links_folder(home: Path) -> Path:
    return home / "links"


def openable(path: str, home: Path) -> str:
    """The path itself or, where JSON cannot carry it, that of a link to the file."""
    if printable(path) == path:
        return path
    name = Path(printable(Path(path).name))
    link = links_folder(home) / f"{digest(path):x}" / (name.stem[:60] + name.suffix[:10])
    try:
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(path)
    except OSError:
        return str(link) if link.is_symlink() else printable(path)
    return str(link)


def document_name(source: Source) -> str:
    name = printable(os.path.basename(source.path))  # noqa: PTH119
    return f"{name} › {source.document.member}" if source.document.member else name


def title(source: Source) -> str:
    return source.document.title or printable(PurePath(source.document.member or source.path).stem)


def short_fields(source: Source) -> Fields:
    """Cut to 200 bytes of JSON. The longest give way, so that many recipients hide no sender."""
    own = [each for each in source.document.fields.items() if each[0] not in ("title", "date")]
    fields = dict(own[:_MOST_FIELDS])
    while fields and size(fields) > _FIELD_BYTES:
        name = max(fields, key=lambda name: size([name, fields[name]]))
        value = fields[name]
        if isinstance(value, list) and len(value) > 1:
            fields[name] = value[: len(value) * 3 // 4]
        elif len(text := value if isinstance(value, str) else "".join(value)) > 24:
            fields[name] = text[: len(text) * 3 // 4] + "…"
        else:
            fields.popitem()
    return fields


def citation(source: Source, chunk: Chunk) -> str:
    if chunk.place:
        place = chunk.place
    elif chunk.page:
        place = f"p. {chunk.page}"
    elif chunk.lines:
        first, last = chunk.lines
        place = f"line {first}" if first == last else f"lines {first}-{last}"
    else:
        place = chunk.section
    return ", ".join(filter(None, [document_name(source), place]))


def uri(path: str, chunk: Chunk | None = None) -> str:
    return Path(path).as_uri() + (f"#page={chunk.page}" if chunk and chunk.page else "")


def path_of(address: str) -> str:
    """The reverse of `uri`."""
    host, _, rest = address.removeprefix("file://").partition("#")[0].partition("/")
    path = os.fsdecode(unquote_to_bytes(rest.replace("%00", "")))
    if host not in ("", "localhost"):
        return f"//{host}/{path}"
    return path if os.name == "nt" else f"/{path}"


def public_id(number: int) -> str:
    return f"{number:016x}"


def cite(rank: int, hit: Hit, home: Path) -> Result:
    passage = hit.copies[0]
    path, chunk = passage.path, passage.chunk
    others = [other for other in dict.fromkeys(copy.path for copy in hit.copies) if other != path]
    return Result(
        rank=rank,
        id=public_id(passage.id),
        path=openable(path, home),
        page=chunk.page,
        lines=chunk.lines,
        title=title(passage.source),
        section=chunk.section,
        citation=citation(passage.source, chunk),
        uri=uri(path, chunk),
        text=chunk.text,
        score=round(hit.confidence, 4),
        stale=hit.stale,
        also_in=[openable(other, home) for other in others[:MOST_COPIES]],
        date=passage.source.date,
        fields=short_fields(passage.source) or None,
        also_in_total=len(others) + hit.files - len(hit.copies) if len(others) > MOST_COPIES else None,
    )
