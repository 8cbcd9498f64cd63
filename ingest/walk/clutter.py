"""What programs leave among a person's files. Each function gives the name of the rule that applies."""

import re
from collections.abc import Callable

# Whether a directory holds this name, or this relative path.
Holds = Callable[[str], bool]

DEPENDENCIES = "dependency folder"
CACHE = "cache or build folder"
LOCK_FILE = "lock file"
SOURCE_MAP = "source map"
MINIFIED = "minified code"
BACKUP = "backup or temporary file"
OWNER_FILE = "Office owner file"
SYSTEM = "system file"
MAIL_INDEX = "mail program's working file"

# Names that mean nothing else, as regular expressions in lower case.
FOLDER_NAMES = {
    DEPENDENCIES: r"node_modules|bower_components|jspm_packages|(site|dist)-packages|__pypackages__"
    r"|elm-stuff|.*\.(egg|dist)-info",
    CACHE: r"__pycache__|cmakefiles|zig-cache|htmlcov|dist-newstyle|autom4te\.cache|xcuserdata",
    SYSTEM: r"__macosx|\$recycle\.bin|system volume information|lost\+found|@eadir|#recycle",
    MAIL_INDEX: r"courierimapkeywords|.*\.(mozmsgs|wdseml)",
}
FILE_NAMES = {
    LOCK_FILE: r"package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|packages\.lock\.json|bun\.lockb"
    r"|go(\.work)?\.sum|(package|cartfile)\.resolved|gradle\.lockfile|pylock(\..+)?\.toml|conda-lock\.yml"
    r"|(yarn|bun|deno|poetry|uv|pdm|pixi|pipfile|cargo|gemfile|composer|podfile|pubspec|mix|flake|renv"
    r"|chart|conan|paket|berksfile|brewfile|shard|stack\.yaml|module\.bazel)\.lock",
    SOURCE_MAP: r".*\.([cm]?[jt]s|css)\.map",
    MINIFIED: r".*[.-]min\.([cm]?js|css)(\.download)?",
    BACKUP: r".*~|#.*#|.*\.(sw[op]|kate-swp|wbk|xlk|crdownload)|~.*\.tmp|.*___jb_(tmp|old|bak)___",
    OWNER_FILE: r"~\$.*",
    SYSTEM: r"(eh)?thumbs\.db|desktop\.ini|icon\r|ntuser\.(dat.*|ini)|.*(:|\xef\x80\xba)zone\.identifier",
    MAIL_INDEX: r".*\.msf|dovecot(\.list)?\.index.*|dovecot-(uidlist|uidvalidity|keywords|acl-list).*"
    r"|dovecot\.mailbox\.log.*|maildir(folder|size)|courierimap(uiddb|subscribed|acl)"
    r"|(popstate|msgfilterrules|panacea)\.dat",
}
# These are clutter only beside the file that they are a copy of. Alone, they may be the last copy.
COPY_ENDINGS = (".bak", ".orig")

_MARKERS = {
    "pyvenv.cfg": DEPENDENCIES,
    "conda-meta": DEPENDENCIES,
    "CACHEDIR.TAG": CACHE,
    "CMakeCache.txt": CACHE,
}
# These mark a folder of one name only.
_MARKERS_BY_FOLDER = {
    "vendor": {"modules.txt": DEPENDENCIES, "autoload.php": DEPENDENCIES},
    "Pods": {"Manifest.lock": DEPENDENCIES},
    "obj": {"project.assets.json": CACHE},
    "DerivedData": {"ModuleCache.noindex": CACHE},
}
# `python -m venv .` and `cmake .` put their markers among a project's own files.
_PROJECT_FILES = (".git", "CMakeLists.txt", "pyproject.toml", "requirements.txt", "setup.py")
_MAILDIR_SIGNS = ("new", "maildirfolder", "dovecot-uidlist")
# A directory's rules may change when one of these comes or goes.
MARKER_NAMES = frozenset(
    {*_MARKERS, *_PROJECT_FILES, *_MAILDIR_SIGNS, "cur"}.union(*_MARKERS_BY_FOLDER.values())
)

_SCRIPT_NAME = re.compile(r"\.(?:[cm]?js|css)(?:\.download)?$", re.I)
_SOURCE_MAP = re.compile(rb'(?:\)\]\}\'?\s*)?\{\s*"version"\s*:\s*3\s*,\s*"(?:file|sources|mappings|names)"')
_LONG_LINE = 500


def by_marker(name: str, holds: Holds) -> str | None:
    for marker, rule in (_MARKERS | _MARKERS_BY_FOLDER.get(name, {})).items():
        if holds(marker) and not any(map(holds, _PROJECT_FILES)):
            return rule
    return None


def is_maildir(name: str, holds: Holds, parent_holds: Holds) -> bool:
    """Thunderbird makes no `new`, and keeps an index beside the folder. Copies often lack empty folders."""
    return holds("cur") and (
        any(map(holds, _MAILDIR_SIGNS)) or parent_holds(f"{name}.msf") or parent_holds("cur")
    )


def is_mail_folder(name: str, parent_holds: Holds) -> bool:
    """Whether a name with a leading dot is a folder of Maildir++ or of KMail, and so is not hidden."""
    if name.endswith(".directory"):
        return parent_holds(f"{name[1:].removesuffix('.directory')}/cur")
    # A whole store of mail that its owner has hidden stays so.
    return name.lower() not in (".maildir", ".mail") and is_maildir(
        name, lambda inner: parent_holds(f"{name}/{inner}"), parent_holds
    )


def in_maildir(name: str) -> str | None:
    """`tmp` holds mails that are still being written."""
    return MAIL_INDEX if name in ("tmp", "subscriptions") or name.startswith("dovecot") else None


def by_content(name: str, data: bytes) -> str | None:
    """Bundlers give their output any name, such as `index-4f2a9c.js`."""
    if name.lower().endswith(".map") and _SOURCE_MAP.match(data):
        return SOURCE_MAP
    if not _SCRIPT_NAME.search(name):
        return None
    long = b"".join(line for line in data.splitlines() if len(line) > _LONG_LINE)
    # Data or a picture on one long line has no statements, and prose has more spaces.
    statements = sum(map(long.count, (b";", b"function", b"=>", b"}.")))
    is_minified = len(long) > 0.7 * len(data) and long.count(b" ") * 10 < len(long) < statements * 400
    return MINIFIED if is_minified else None
