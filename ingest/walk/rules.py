"""Which entries of a folder or an archive are left out, and why."""

import errno
import os
import sys
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from itertools import compress
from pathlib import Path
from typing import NamedTuple

from ...paths import for_disk
from ..document import Unreadable
from ..patterns import Matcher, matcher
from ..secrets import SECRET_NAMES as SECRET_NAMES
from ..secrets import secret_name
from ..secrets.names import secret_place, suspect_expression
from . import clutter
from .clutter import Holds
from .gitignore import Patterns, parse

OWN_IGNORE_FILE = ".findwellignore"
# The later file wins, so that .findwellignore can bring back what git leaves out.
IGNORE_FILES = (".gitignore", OWN_IGNORE_FILE)
# A directory needs another walk when an entry of one of these names comes or goes, or an ignore file changes.
DECIDING_NAMES = clutter.MARKER_NAMES | set(IGNORE_FILES)

# Gives the bytes of a directory's file, or None if that is no file.
Read = Callable[[str], bytes | None]


@dataclass(frozen=True, slots=True)
class Rule:
    name: str  # short and stable; it names no file, so that entries can be counted by it
    why: str  # for the owner of one entry


_HIDDEN = Rule("hidden", "hidden")
_SECRET = "secret"
_DEEPEST = 200  # folders in the path of an archive's member


def clutter_rule(name: str) -> Rule:
    return Rule(name, f"{name} (to index it, put its name after a ! in {OWN_IGNORE_FILE})")


@dataclass(frozen=True, slots=True)
class _IgnoreFile:
    name: str
    depth: int  # how many bytes of a path lead to its directory
    patterns: Patterns


def _encoded(name: str) -> bytes:
    if sys.platform == "darwin":  # git composes accents there, as people type them
        name = unicodedata.normalize("NFC", name)
    return name.encode("utf-8", "surrogatepass")


@cache
def _clutter_names(is_directory: bool) -> tuple[Matcher, list[str]]:
    names = clutter.FOLDER_NAMES if is_directory else clutter.FILE_NAMES
    return matcher(names.values()), list(names)


@cache
def _suspect_names() -> Matcher:
    """Matches a name, or many names joined by slashes if it may match one of them."""
    copies = (f".*\\{ending}" for ending in clutter.COPY_ENDINGS)
    names = "|".join((r"\..*", *clutter.FILE_NAMES.values(), *copies, suspect_expression()))
    return matcher([f"(?:.*/)?(?:{names})(?:/.*)?"])


def _holds_nothing(_: str) -> bool:
    return False


class Rules(NamedTuple):
    """The rules in force inside one directory. As it is made, it stands above the top directory."""

    holds: Holds = _holds_nothing
    name: str = ""
    path: bytes = b""  # from the top directory, with a closing slash
    ignore_files: tuple[_IgnoreFile, ...] = ()  # innermost first
    is_maildir: bool = False

    def entering(self, name: str, holds: Holds, read: Read) -> "Rules | Rule":
        """The rules inside a subdirectory, or the rule that leaves it out for a marker that it holds.

        Raises OSError if it has an ignore file that cannot be read.
        """
        is_top = not self.path
        if not is_top and (marked := clutter.by_marker(name, holds)) and not self.asks_for(name, True):
            return clutter_rule(marked)
        path = self.path + _encoded(name) + b"/"
        files = self.ignore_files
        for own in IGNORE_FILES:
            if holds(own) and (data := read(own)):
                # Git ignores letter case where the file system does, and finds that out in this way.
                files = (_IgnoreFile(own, len(path), _parsed(own, data, holds(own.upper()))), *files)
        return Rules(holds, name, path, files, clutter.is_maildir(name, holds, self.holds))

    def suspects(self, names: list[str]) -> set[str]:
        """The few of these files that a rule or a pattern may touch. The others need no `leaving_out`."""
        if self.is_maildir:
            return set(names)
        joined = _encoded("/".join(names))
        match, lower = _suspect_names(), joined.lower()
        found = set(compress(names, map(match, lower.split(b"/")))) if match(lower) else set[str]()
        for file in self.ignore_files:
            paths = map(self.path[file.depth :].__add__, joined.split(b"/"))
            matches = map(file.patterns.match, map(bytes.lower, paths) if file.patterns.fold_case else paths)
            found.update(compress(names, matches))
        return found

    def _by_default(self, name: str, is_directory: bool, has_hidden_flag: bool) -> Rule | None:
        if has_hidden_flag or name[0] == ".":
            return None if is_directory and clutter.is_mail_folder(name, self.holds) else _HIDDEN
        match, kinds = _clutter_names(is_directory)
        if found := match(_encoded(name).lower()):
            return clutter_rule(kinds[min(found)])
        if self.is_maildir and (kind := clutter.in_maildir(name)):
            return clutter_rule(kind)
        if name.endswith(clutter.COPY_ENDINGS) and self.holds(name.rpartition(".")[0]):
            return clutter_rule(clutter.BACKUP)
        return None

    def leaving_out(self, name: str, is_directory: bool, has_hidden_flag: bool = False) -> Rule | None:
        """The rule that leaves out a file or a subdirectory by its name."""
        if why := secret_place(self.name, name) or (not is_directory and secret_name(name)):
            return Rule(_SECRET, why)
        default = self._by_default(name, is_directory, has_hidden_flag)
        if default and not self.asks_for(name, is_directory):
            return default
        for file in self.ignore_files:
            if matching := file.patterns.matching(self.path[file.depth :] + _encoded(name), is_directory):
                return None if matching[-1].negated else Rule(file.name, f"named by {file.name}")
        return None

    def asks_for(self, name: str, is_directory: bool = False) -> bool:
        """Whether a .findwellignore brings this entry back by its literal name."""
        return any(
            pattern.negated and pattern.literal
            for file in self.ignore_files
            if file.name == OWN_IGNORE_FILE
            for pattern in file.patterns.matching(self.path[file.depth :] + _encoded(name), is_directory)
        )


def _parsed(name: str, data: bytes, fold_case: bool) -> Patterns:
    # Without its rules, nothing in the directory is known to be allowed.
    try:
        return parse(data, fold_case)
    except Unreadable as error:
        raise OSError(errno.EILSEQ, f"its {name} is not text") from error
    except ValueError as error:
        raise OSError(errno.EFBIG, f"its {name} is too large") from error


def on_disk(directory: str, listed: set[str] | None = None) -> tuple[Holds, Read]:
    """`listed`, the directory's names in lower case, spares asking the disk for what is not there."""
    base = directory.rstrip(os.sep) + os.sep

    def holds(name: str) -> bool:
        return (listed is None or name.lower() in listed or "/" in name) and os.path.lexists(
            for_disk(base + name)
        )

    def read(name: str) -> bytes | None:
        path = Path(for_disk(base + name))
        return path.read_bytes() if path.is_file() else None

    return holds, read


def is_asked_for(path: str) -> bool:
    """Whether a .findwellignore in any directory above this file brings it back by its literal name."""
    file = Path(path)
    for directory in file.parents:
        holds, read = on_disk(str(directory))
        try:
            data = read(OWN_IGNORE_FILE) or b""
            patterns = _parsed(OWN_IGNORE_FILE, data, holds(OWN_IGNORE_FILE.upper()))
        except OSError:  # it lies above the indexed folder, or the walk would not have come here
            return False
        relative = _encoded(file.relative_to(directory).as_posix())
        if any(each.negated and each.literal for each in patterns.matching(relative, False)):
            return True
    return False


def _steps(path: str) -> tuple[str, ...]:
    return tuple(name for name in path.replace("\\", "/").split("/") if name not in ("", ".", ".."))


class Archive:
    """An archive's own markers and ignore files. `read` is asked only for members named in IGNORE_FILES."""

    def __init__(self, members: Iterable[str] = (), read: Read = lambda _: None) -> None:
        self._read = read
        self._top = _Directory()
        for member in members:
            node = self._top
            for name in _steps(member)[:_DEEPEST]:
                node = node.child(name)
            node.member = member

    def left_out(self, path: str) -> Rule | None:
        *directories, name = _steps(path) or ("unnamed",)
        if len(directories) >= _DEEPEST:
            return Rule("too deep", f"more than {_DEEPEST} folders deep")
        node, rules = self._top, Rules()
        for directory in ("", *directories):
            node = node.child(directory) if directory else node
            node.rules = node.rules or self._entered(node, directory, rules)
            if isinstance(node.rules, Rule):
                return node.rules
            rules = node.rules
        return rules.leaving_out(name, path.endswith(("/", "\\")))

    def _entered(self, node: "_Directory", name: str, outer: Rules) -> Rules | Rule:
        if name and (rule := outer.leaving_out(name, True)):
            return rule
        try:
            return outer.entering(name, node.holds, lambda own: self._read(node.child(own).member))
        except OSError as error:
            return Rule("unreadable ignore file", f"in a folder that cannot be read: {error.strerror}")


class _Directory:
    def __init__(self) -> None:
        self.children: dict[str, _Directory] = {}
        self.member = ""  # as the archive spells it
        self.rules: Rules | Rule | None = None

    def child(self, name: str) -> "_Directory":
        return self.children.get(name) or self.children.setdefault(name, _Directory())

    def holds(self, path: str) -> bool:
        name, _, rest = path.partition("/")
        return name in self.children and (not rest or self.children[name].holds(rest))


def member_left_out(path: str, archive: Archive | None = None) -> str | None:
    """Why a member of an archive, or an attachment of this name, is left out."""
    rule = (archive or Archive()).left_out(path)
    return rule and rule.why
