"""Names a passage's place, in words and as a URI."""

import os
from pathlib import Path
from urllib.parse import unquote_to_bytes

from ..ingest.chunking.chunk import Chunk
from ..store.records import digest
from ..text import printable
from .results import Result
from .search.collapse import MOST_COPIES
from .search.hit import Hit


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


def citation(path: str, chunk: Chunk) -> str:
    if chunk.place:
        place = chunk.place
    elif chunk.page:
        place = f"p. {chunk.page}"
    elif chunk.lines:
        first, last = chunk.lines
        place = f"line {first}" if first == last else f"lines {first}-{last}"
    else:
        place = chunk.section
    return ", ".join(filter(None, [printable(os.path.basename(path)), place]))  # noqa: PTH119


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
        title=passage.title or printable(Path(path).stem),
        section=chunk.section,
        citation=citation(path, chunk),
        uri=uri(path, chunk),
        text=chunk.text,
        score=round(hit.confidence, 4),
        stale=hit.stale,
        also_in=[openable(other, home) for other in others[:MOST_COPIES]],
    )
