"""Lists the files of a folder that the rules let in."""

import os
import stat
from dataclasses import dataclass, field
from pathlib import Path

from .rules import Rules

# Size, modification time and change time in nanoseconds. The last catches an edit that keeps the
# other two, and a change of permissions, after which an unreadable file deserves another try.
Stamp = tuple[int, int, int]


def stamp_of(status: os.stat_result) -> Stamp:
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


@dataclass(slots=True)
class Listing:
    files: dict[str, Stamp] = field(default_factory=dict[str, Stamp])
    ignored: int = 0  # a directory that is left out counts once, as it is never entered
    unreadable: dict[str, str] = field(default_factory=dict[str, str])  # path -> why; contents unknown


def walk(folder: str, home: str, start: str | None = None) -> Listing:
    """List `folder`, or only the file or directory `start` below it."""
    listing = Listing()
    directories = [(folder, Rules(home))]
    if start is not None and start != folder:
        directories.clear()
        try:
            rules, status, reason = _descend(folder, home, start)
        except OSError as error:
            _note(listing, start, error)
        else:
            if not reason and stat.S_ISDIR(status.st_mode):
                directories.append((start, rules))
            elif not reason:
                listing.files[start] = stamp_of(status)
    while directories:
        directory, rules = directories.pop()
        try:
            rules = rules.entering(directory)
            with os.scandir(directory) as entries:
                for entry in entries:
                    path = entry.path
                    try:
                        status = entry.stat(follow_symlinks=False)
                    except OSError as error:
                        _note(listing, path, error)
                        continue
                    if rules.reason(path, entry.name, status):
                        listing.ignored += 1
                    elif stat.S_ISDIR(status.st_mode):
                        directories.append((path, rules))
                    else:
                        listing.files[path] = stamp_of(status)
        except OSError as error:
            _note(listing, directory, error)
    return listing


def why_ignored(folder: str, home: str, path: str) -> str | None:
    """Name the rule that leaves out `path`, which lies below `folder`."""
    try:
        return _descend(folder, home, path)[2]
    except OSError:
        return None


def _descend(folder: str, home: str, path: str) -> tuple[Rules, os.stat_result, str | None]:
    """Follow the rules down to `path`, stopping at the first step that they leave out."""
    rules, here = Rules(home), Path(folder)
    status = here.stat()
    for name in Path(path).relative_to(folder).parts:
        rules = rules.entering(str(here))
        here /= name
        status = here.lstat()
        if reason := rules.reason(str(here), name, status):
            return rules, status, reason
    return rules, status, None


def _note(listing: Listing, path: str, error: OSError) -> None:
    if not isinstance(error, FileNotFoundError | NotADirectoryError):  # those are simply gone
        listing.unreadable[path] = f"cannot be read: {error.strerror}"
