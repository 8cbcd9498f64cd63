"""Which files below a folder are left out, and why."""

import errno
import fnmatch
import os
import re
import stat
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

# The later file wins, so that .findwellignore can bring back what git leaves out.
IGNORE_FILES = (".gitignore", ".findwellignore")

SECRET_NAMES = (
    "*.pem", "*.key", "*.p12", "*.pfx", "*.ppk", "*.jks", "*.keystore", "*.kdbx", "*.env", "*.tfstate",
    "*.tfstate.backup", "*.tfvars", "id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*", "credentials",
    "credentials*.json", "client_secret*.json", "service-account*.json", "service_account*.json",
    "secrets.json", "secrets.toml", "secrets.yaml", "secrets.yml", "kubeconfig",
)  # fmt: skip
_SECRET_ENDINGS = tuple(name[1:] for name in SECRET_NAMES if name[0] == "*")
_SECRET_STARTS = re.compile("|".join(fnmatch.translate(name) for name in SECRET_NAMES if name[0] != "*"))


@dataclass(frozen=True, slots=True)
class _IgnoreFile:
    name: str
    base: str  # its folder, with a closing separator
    spec: "GitIgnoreSpec"


@dataclass(frozen=True, slots=True)
class Rules:
    """The rules in force inside one directory."""

    home: str  # the index's own folder, which may well lie below an indexed one
    ignore_files: tuple[_IgnoreFile, ...] = ()  # outermost first

    def entering(self, directory: str) -> "Rules":
        """Add the directory's own ignore files. Raises OSError if one is there but cannot be read."""
        base = directory.rstrip(os.sep) + os.sep
        found = [
            _IgnoreFile(name, base, _parse(Path(base + name)))
            for name in IGNORE_FILES
            if os.path.isfile(base + name)  # noqa: PTH113  (this runs for every directory)
        ]
        return Rules(self.home, (*self.ignore_files, *found)) if found else self

    def reason(self, path: str, name: str, status: os.stat_result) -> str | None:
        """Name the rule that leaves out an entry of this directory, given its `lstat`."""
        if name[0] == ".":
            return "hidden"
        if sys.platform == "win32":
            if status.st_file_attributes & stat.FILE_ATTRIBUTE_HIDDEN:
                return "hidden"
            if status.st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT:
                return "a link (what it leads to is indexed only where that lies in an indexed folder)"
        is_directory = False
        if stat.S_ISREG(status.st_mode):
            lower = name.lower()
            if lower.endswith(_SECRET_ENDINGS) or _SECRET_STARTS.match(lower):
                pattern = next(each for each in SECRET_NAMES if fnmatch.fnmatchcase(lower, each))
                return f"named like a secret ({pattern})"
        elif stat.S_ISDIR(status.st_mode):
            is_directory = True
            if path == self.home:
                return "findwell's own index"
        elif stat.S_ISLNK(status.st_mode):
            return "a link (what it leads to is indexed only where that lies in an indexed folder)"
        else:
            return "not a regular file"
        for file in reversed(self.ignore_files):
            verdict = file.spec.check_file(path[len(file.base) :] + "/" * is_directory).include
            if verdict is not None:
                return f"named by {file.name}" if verdict else None
        return None


def _parse(path: Path) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    from ..document import Unreadable
    from ..readers.decoding import decode

    try:
        return GitIgnoreSpec.from_lines(filter(_is_pattern, decode(path.read_bytes()).splitlines()))
    except Unreadable as error:  # without its rules, nothing in the directory is known to be allowed
        raise OSError(errno.EILSEQ, f"its {path.name} is not text") from error


def _is_pattern(line: str) -> bool:
    """Git passes over a malformed line, where pathspec would refuse the whole file."""
    from pathspec import GitIgnoreSpec

    try:
        GitIgnoreSpec.from_lines([line])
    except (ValueError, re.error):
        return False
    return True
