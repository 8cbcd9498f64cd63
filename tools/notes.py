"""What limits every answer just now."""

from urllib.parse import urlsplit

from ..store.home import is_offline
from ..store.snapshot import Snapshot
from ..store.sync.progress import Progress
from ..text import printable
from .settings import Settings


def index_notes(snapshot: Snapshot, progress: Progress) -> list[str]:
    notes = [
        f"{printable(path)} is offline, so its passages are as they were last read."
        for path, facts in snapshot.folders.items()
        if is_offline(path, facts)
    ]
    done, total = progress.files
    if total or not progress.scanned.is_set():
        notes.append(f"Still reading files ({done:,} of {total:,})." if total else "Still looking for files.")
    elif not snapshot.folders:
        notes.append("The index is empty; add a folder with `findwell index FOLDER`.")
    elif not len(snapshot.select().keys):
        notes.append("The index is empty: no file in the folders has text that could be read; see `status`.")
    return notes + list(dict.fromkeys(map(printable, list(progress.problems.values()))))


def destinations(settings: Settings) -> list[str]:
    """Where text leaves this machine for, by the person's own settings."""
    sent = {"Passages and queries": settings.models.base_url, "HyDE queries": settings.hyde.base_url}
    return [
        f"{what} are sent to {urlsplit(url).netloc.rpartition('@')[2]}." for what, url in sent.items() if url
    ]
