"""What programs leave behind stays out, and a person's own files of like names stay in."""

import json

import pytest
from documents import prose, read
from trees import kept, listed, write

from findwell.ingest.document import Document
from findwell.ingest.walk.rules import Archive, member_left_out

CLUTTER = {
    "dependency folder": [
        "app/node_modules/a/b.js", "lib/site-packages/a.py", "a.egg-info/PKG-INFO", "env/pyvenv.cfg",
        "mini/conda-meta/history", "go/vendor/modules.txt", "php/vendor/autoload.php", "Pods/Manifest.lock",
    ],
    "cache or build folder": ["__pycache__/a.txt", "target/CACHEDIR.TAG", "out/CMakeCache.txt"],
    "lock file": ["package-lock.json", "yarn.lock", "Cargo.lock", "uv.lock", "go.sum", "pnpm-lock.yaml"],
    "source map": ["a.js.map", "a.css.map", "a.d.ts.map"],
    "minified code": ["a.min.js", "A.MIN.CSS", "underscore-min.js", "a.min.js.download"],
    "backup or temporary file": ["todo.txt~", "#todo.txt#", "todo.txt.bak", "a.swp", "~WRL0001.tmp"],
    "Office owner file": ["~$letter.docx"],
    "system file": ["Thumbs.db", "Desktop.ini", "__MACOSX/a.txt", "$RECYCLE.BIN/a.txt", "@eaDir/a.txt"],
    "mail program's working file": ["Inbox.msf", "dovecot.index.cache", "dovecot-uidlist"],
}  # fmt: skip
OWN = [
    "todo.txt", "build/shed.md", "my/env/policy.md", "vendor/contract.md", "cache/finds.md",
    "dist/list.txt", "venv/how.md", "tmp/draft.md", "obj/chair.txt", "door.lock", "garden.map", "admin.js",
    "thesis.tex.bak", "dovecot.conf", "dovecot-setup.md", "#general.md", "~notes.md", "subscriptions",
    "project/pyvenv.cfg", "project/pyproject.toml", "c/CMakeCache.txt", "c/CMakeLists.txt",
    "DerivedData/means.csv",
]  # fmt: skip
MINIFIED = "/*! A licence */\n" + "function a(b){return b+1};var c=a(2);" * 100


def test_clutter_is_left_out_and_counted_by_rule(tmp_path):
    files = dict.fromkeys([*OWN, *(path for paths in CLUTTER.values() for path in paths)], "")
    assert kept(write(tmp_path, files)) == set(OWN)
    assert listed(tmp_path).rules == {rule: len(paths) for rule, paths in CLUTTER.items()}
    archive = Archive(files)
    assert {path for path in files if not member_left_out(path, archive)} == set(OWN)


@pytest.mark.parametrize("name", ["node_modules", "env"])
def test_the_folder_that_is_named_is_never_clutter(tmp_path, name):
    assert kept(write(tmp_path / name, {"pyvenv.cfg": "", "a.md": ""})) == {"pyvenv.cfg", "a.md"}


@pytest.mark.parametrize(
    ("rules", "back"),
    [
        ("!node_modules/\n!.github/\n!.*/", {"a/node_modules/b.js", ".github/ci.yml"}),
        ("!**/node_modules\n!/a/env/", {"a/node_modules/b.js", "a/env/pyvenv.cfg"}),
        ("!yarn.lock\n!.editorconfig", {"yarn.lock", ".editorconfig"}),
        ("!*\n!.*\n!*.lock\n!node_module?/\n!.github/**\n!a/**", set()),
        ("!.github/\n.github/\n!yarn.lock\n*.lock", set()),
        ("!.netrc\n!.npmrc\n!.env\n!.ssh/\n!.ssh/work\n!.aws/\n!credentials\n!a.pem", set()),
        ("!.docker/\n!config.json", {".docker/notes.md"}),
    ],
)
def test_only_a_literal_name_brings_back_and_never_a_secret(tmp_path, rules, back):
    files = [
        "a/node_modules/b.js", "a/node_modules/yarn.lock~", "a/env/pyvenv.cfg", ".github/ci.yml",
        "yarn.lock", ".editorconfig", ".vscode/a.json", ".netrc", ".npmrc", ".env", ".ssh/work",
        ".aws/credentials", "a.pem", ".docker/config.json", ".docker/notes.md",
    ]  # fmt: skip
    write(tmp_path, dict.fromkeys(files, "") | {".gitignore": rules})
    assert kept(tmp_path) == set()
    assert kept(write(tmp_path, {".findwellignore": rules})) == back


def test_mail_folders_are_entered_and_their_working_files_are_not(tmp_path):
    mails = [
        "Mail/cur/1", "Mail/new/2", "Mail/.Sent/cur/3", "Mail/.Work.2026/cur/4", "Mail/.Work.2026/new/5",
        "copy/.Archive/cur/6", "copy/.Archive/new/7", "bird/Inbox/cur/8.eml", "bird/Inbox.sbd/Bills",
        "kmail/inbox/cur/9", "kmail/.inbox.directory/old/cur/10",
    ]  # fmt: skip
    others = [
        "Mail/tmp/1", "Mail/.Sent/tmp/2", "Mail/.Sent/maildirfolder", "Mail/dovecot.index.log",
        "Mail/subscriptions", "Mail/.notmuch/a", "bird/Inbox.msf", "bird/Inbox/tmp/3", ".maildir/cur/4",
        ".maildir/new/5", ".app/cur/6",
    ]  # fmt: skip
    assert kept(write(tmp_path, dict.fromkeys(mails + others, ""))) == set(mails)
    archive = Archive(mails + others)
    assert [path for path in mails + others if not member_left_out(path, archive)] == mails


@pytest.mark.parametrize(
    ("path", "why"),
    [
        ("./a/b.md", None),
        ("../b.md", None),
        ("", None),
        ("a\\.git\\config", "hidden"),
        ("/x/.DS_Store", "hidden"),
    ],
)
def test_the_paths_of_members_as_archives_spell_them(path, why):
    assert member_left_out(path) == why


@pytest.mark.parametrize(
    ("name", "content", "rule"),
    [
        ("index-4f2a9c.js", MINIFIED, "minified code"),
        ("site.css", ".a{color:red;margin:0}" * 200, "minified code"),
        ("site.css", ".a{color:red}" * 200, "minified code"),
        ("bundle.map", json.dumps({"version": 3, "sources": [], "mappings": "AAAA"}), "source map"),
    ],
)
def test_generated_code_is_known_by_its_content(tmp_path, name, content, rule):
    skipped = read(tmp_path, name, content)
    assert skipped.ignored and skipped.reason.startswith(rule)
    write(tmp_path, {".findwellignore": "!*.js\n!*.css"})
    assert read(tmp_path, name, content) == skipped and not listed(tmp_path).asked_for
    write(tmp_path, {".findwellignore": f"!{name}"})
    assert isinstance(read(tmp_path, name, content), Document)
    assert listed(tmp_path).asked_for == {str(tmp_path / name)}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.js", "function add(a, b) {\n  return a + b;\n}\n" * 200 + MINIFIED),
        ("a.js", "var posts=" + json.dumps([{"text": prose(n, 2)} for n in range(50)]) + ";"),
        ("a.css", ".logo {\n  background: url(data:image/png;base64," + "iVBORw0K" * 2000 + ");\n}\n"),
        ("a.md", MINIFIED),
    ],
    ids=range(4),
)
def test_a_long_line_alone_is_not_minified_code(tmp_path, name, content):
    assert isinstance(read(tmp_path, name, content), Document)
