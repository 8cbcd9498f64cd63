"""Lists the files of a folder that the rules let in."""

import os
import stat
import sys
from collections import Counter
from collections.abc import Callable
from concurrent.futures import CancelledError
from dataclasses import dataclass, field
from pathlib import Path
from stat import S_ISDIR, S_ISLNK, S_ISREG

from ...paths import for_disk
from .rules import Rule, Rules, on_disk

# Size, modification time and change time in nanoseconds. The last catches an edit that keeps the
# other two, and a change of permissions, after which an unreadable file deserves another try.
Stamp = tuple[int, int, int]

_EARLIEST, _LATEST = -(2**63), 2**63 - 1  # the years 1677 and 2262
_ENTRIES_PER_CHECK = 1000  # between two questions whether to stop

_LINK = Rule("link", "a link (what it leads to is indexed only where that lies in an indexed folder)")
_SPECIAL = Rule("not a regular file", "not a regular file")
_HOME = Rule("findwell's own index", "findwell's own index")


def stamp_of(status: os.stat_result) -> Stamp:
    modified = status.st_mtime_ns
    # Windows gives the time of creation here, and not always the same from a listing as from lstat.
    changed = 0 if sys.platform == "win32" else status.st_ctime_ns
    if not (_EARLIEST <= modified <= _LATEST and _EARLIEST <= changed <= _LATEST):
        modified, changed = (max(_EARLIEST, min(time, _LATEST)) for time in (modified, changed))
    return status.st_size, modified, changed


def _has_hidden_flag(status: os.stat_result) -> bool:
    return sys.platform == "win32" and bool(status.st_file_attributes & stat.FILE_ATTRIBUTE_HIDDEN)


@dataclass(slots=True)
class Listing:
    files: dict[str, Stamp] = field(default_factory=dict[str, Stamp])
    directories: dict[str, int] = field(default_factory=dict[str, int])  # each one entered -> its device
    # Entries left out, by the rule's name. A directory counts once, as it is never entered.
    rules: Counter[str] = field(default_factory=Counter[str])
    unreadable: dict[str, str] = field(default_factory=dict[str, str])  # path -> why; contents unknown
    # Files that a .findwellignore names literally. They are read even if their content is clutter.
    asked_for: set[str] = field(default_factory=set[str])

    @property
    def ignored(self) -> int:
        return self.rules.total()


class _Walk:
    def __init__(self, home: str, stopped: Callable[[], bool]) -> None:
        self.listing = Listing()
        self._home = home
        self._stopped = stopped
        self._waiting: list[tuple[str, Rules]] = []  # directories, with the rules of their parents

    def run(self, folder: str, start: str) -> None:
        if start == folder:
            self._waiting.append((folder, Rules()))
        elif isinstance(rules := self.descend(folder, Path(start).parent), Rules):
            try:
                self._add(start, Path(start).name, os.lstat(for_disk(start)), rules)
            except OSError as error:
                self._note(start, error)
        while self._waiting:
            directory, outer = self._waiting.pop()
            try:
                self._list(directory, outer)
            except OSError as error:
                self._note(directory, error)

    def descend(self, folder: str, directory: Path) -> Rules | Rule | None:
        """The rules inside `directory`, or the one that stops the way there, or None after an error."""
        here = Path(folder)
        try:
            rules = _entered(here, Rules())
            for name in directory.relative_to(folder).parts:
                if isinstance(rules, Rule):
                    break
                here /= name
                status = os.lstat(for_disk(str(here)))
                rules = self.leaving_out(str(here), name, status, rules) or _entered(here, rules)
                if rules is _LINK and here != directory:
                    return Rule(_LINK.name, f"below {here}, which is {_LINK.why}")
        except OSError as error:
            self._note(str(here), error)
            return None
        return rules

    def leaving_out(self, path: str, name: str, status: os.stat_result, rules: Rules) -> Rule | None:
        if sys.platform == "win32" and status.st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT:
            return _LINK
        has_hidden_flag = _has_hidden_flag(status)
        if S_ISREG(status.st_mode):
            return rules.leaving_out(name, False, has_hidden_flag)
        if S_ISDIR(status.st_mode):
            return _HOME if path == self._home else rules.leaving_out(name, True, has_hidden_flag)
        return _LINK if S_ISLNK(status.st_mode) else _SPECIAL

    def _list(self, directory: str, outer: Rules) -> None:
        self._check_stop()
        with os.scandir(for_disk(directory)) as scan:
            entries = list(scan)
        names = [entry.name for entry in entries]
        listed = set(map(str.lower, names))
        rules = outer.entering(os.path.basename(directory), *on_disk(directory, listed))  # noqa: PTH119
        if isinstance(rules, Rule):
            self.listing.rules[rules.name] += 1
            return
        # A listing's own entries carry no device on Windows.
        self.listing.directories[directory] = os.stat(for_disk(directory)).st_dev  # noqa: PTH116
        files, suspects, is_windows = self.listing.files, rules.suspects(names), sys.platform == "win32"
        base = directory.rstrip(os.sep) + os.sep
        while names:
            if len(names) % _ENTRIES_PER_CHECK == 0:
                self._check_stop()
            name, entry = names.pop(), entries.pop()  # an entry keeps its status, so each is let go
            try:
                status = entry.stat(follow_symlinks=False)
            except OSError as error:
                self._note(base + name, error)
                continue
            if name in suspects or not S_ISREG(status.st_mode) or (is_windows and _has_hidden_flag(status)):
                self._add(base + name, name, status, rules)
            else:
                files[base + name] = stamp_of(status)

    def _add(self, path: str, name: str, status: os.stat_result, rules: Rules) -> None:
        if rule := self.leaving_out(path, name, status, rules):
            self.listing.rules[rule.name] += 1
        elif S_ISDIR(status.st_mode):
            self._waiting.append((path, rules))
        else:
            self.listing.files[path] = stamp_of(status)
            if rules.asks_for(name):
                self.listing.asked_for.add(path)

    def _check_stop(self) -> None:
        if self._stopped():
            raise CancelledError

    def _note(self, path: str, error: OSError) -> None:
        if not isinstance(error, FileNotFoundError | NotADirectoryError):  # those are simply gone
            self.listing.unreadable[path] = f"cannot be read: {error.strerror}"


def _entered(directory: Path, outer: Rules) -> Rules | Rule:
    """Enter a directory without listing it, as it may hold any number of files."""
    with os.scandir(for_disk(str(directory))):  # fails where a whole walk would
        return outer.entering(directory.name, *on_disk(str(directory)))


def walk(
    folder: str, home: str, start: str | None = None, stopped: Callable[[], bool] = lambda: False
) -> Listing:
    """List `folder`, or only the file or directory `start` below it. Raises CancelledError once `stopped`."""
    walker = _Walk(home, stopped)
    walker.run(folder, start or folder)
    return walker.listing


def why_ignored(folder: str, home: str, path: str) -> str | None:
    """Name the rule that leaves out `path`, which lies below `folder`."""
    rule = _Walk(home, lambda: False).descend(folder, Path(path))
    return rule.why if isinstance(rule, Rule) else None
