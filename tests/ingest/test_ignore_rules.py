"""The walk: ignore files against git itself, and a walk of one path against a whole walk."""

import os
import random
import shutil
import subprocess
import sys
from concurrent.futures import CancelledError
from pathlib import Path
from types import SimpleNamespace

import pytest
from trees import kept, listed, write

from findwell.ingest.walk.gitignore import parse
from findwell.ingest.walk.listing import stamp_of, walk, why_ignored
from findwell.ingest.walk.rules import Archive, member_left_out
from findwell.paths import is_within

FOLDERS = ["a", "b", "data", "Docs", "a b", "x.md"]
FILES = ["keep.md", "t.csv", "Read.MD", "ab", "a1", "c", "[x]", "#n", "!n", "a-z", "ü.md", "aab.c"]
GLOBS = r"""
    * ** *** ? ?? *.md *.MD *.csv a* *b *a*b* d?ta docs [a-c] [!a] [^a-b]* [A-Z]* []x[]* [[]x] \[x\] \#n \!n
    a[[:digit:]] [[:upper:]]* [[:nope:]] [[:alpha]* [z-a] a[-]z a[+--]z a[\-]z [a a\ ?.md ??.md *.{md,csv}
    [D]ocs \Docs a[/]b
""".split()  # noqa: SIM905


def random_pattern(dice):
    steps = [
        dice.choice(dice.choice([FOLDERS, FILES, GLOBS, ["*", "**"]]))
        for _ in range(dice.choice([1, 1, 2, 3]))
    ]
    start, end = dice.choice(["", "", "/"]), dice.choice(["", "", "", "/", "  ", "\\ ", "\r"])
    return dice.choice(["", "", "!"]) + start + "/".join(steps) + end


def random_tree(dice):
    files = {
        "/".join([*dice.choices(FOLDERS, k=dice.randint(0, 3)), dice.choice(FILES)]): "" for _ in range(25)
    }
    for folder in ["", *dice.sample(sorted({path.rpartition("/")[0] for path in files}), 3)]:
        lines = [random_pattern(dice) + "\n" for _ in range(dice.randint(1, 7))]
        files[f"{folder}/.gitignore".lstrip("/")] = "".join(lines)
    return files


@pytest.mark.skipif(not shutil.which("git"), reason="git is the oracle")
@pytest.mark.parametrize("fold_case", [False, True])
def test_random_trees_are_left_out_as_git_leaves_them_out(tmp_path, fold_case):
    dice = random.Random(fold_case)
    files = {f"{n}/{path}": text for n in range(120) for path, text in random_tree(dice).items()}
    write(tmp_path, files)
    if (tmp_path / "0/.GITIGNORE").exists() and not fold_case:
        pytest.skip("this file system ignores letter case")
    if fold_case:  # which makes the file system seem to
        write(tmp_path, {p.replace(".gitignore", ".GITIGNORE"): text for p, text in files.items() if text})
    git = ["git", "-c", f"core.ignorecase={fold_case}", "-c", f"core.excludesFile={os.devnull}"]
    subprocess.run([*git, "init", "-q", "--template="], cwd=tmp_path, check=True)
    paths = {path for path, text in files.items() if not text}
    asked = "\0".join(paths).encode()
    answer = subprocess.run(
        [*git, "check-ignore", "-z", "--stdin"], cwd=tmp_path, input=asked, capture_output=True
    )
    ignored = set(answer.stdout.decode().split("\0")) - {""}
    assert len(paths) / 10 < len(ignored) < len(paths) * 0.9
    assert kept(tmp_path) == paths - ignored
    if not fold_case:
        archive = Archive(files, lambda member: files[member].encode())
        assert {path for path in paths if member_left_out(path, archive)} == ignored


@pytest.mark.parametrize(
    ("rules", "stay", "go"),
    [
        ({".gitignore": "a/**\n!a/keep.md"}, ["a/keep.md"], ["a/b.md", "a/c/keep.md"]),
        ({".gitignore": "*\n!*/\n!*.md"}, ["a.md", "a/b/c.md"], ["a.txt", "a/b.txt"]),
        ({".gitignore": "*.csv\ndata/", "a/.gitignore": "!data/"}, ["a/data/b.md"], ["a/data/b.csv"]),
        ({".gitignore": "a/\n!a/b.md"}, [], ["a/b.md"]),
        ({".gitignore": "*.log", ".findwellignore": "!*.log\nb.md"}, ["a/a.log"], ["a/b.md"]),
        ({".findwellignore": "!*.log", "a/.gitignore": "*.log"}, ["a.log"], ["a/a.log"]),
        ({".gitignore": "Icon\r\r\n"}, ["Icon/a.md"], []),
        ({".gitignore": "a.md\rb.md\r"}, ["c.md"], ["a.md", "b.md"]),
        ({".gitignore": "\ufeffa.md\r\nb.md\r\n"}, ["c.md"], ["a.md", "b.md"]),
        ({".gitignore": "Entwürfe/\r\n".encode("utf-16")}, ["c.md"], ["Entwürfe/a.md"]),
        ({".gitignore": "# für später\nEntwürfe/\n".encode("cp1252")}, ["c.md"], ["Entwürfe/a.md"]),
        ({".gitignore": "# nothing\n", "a/.gitignore/b": ""}, ["a/c.md"], []),
    ],
)
def test_ignore_files(tmp_path, rules, stay, go):
    assert kept(write(tmp_path, rules | dict.fromkeys(stay + go, ""))) == set(stay)


@pytest.mark.parametrize(
    "glob", [b"*a" * 60 + b"*b", b"**/a/" * 40 + b"b", b"*" * 5000 + b"b", b"[" * 50_000]
)
def test_no_pattern_backtracks(glob):
    patterns = parse(glob, False)
    assert not patterns.matching(b"a" * 250, False) and not patterns.matching(b"a/" * 200 + b"a", False)


def test_a_long_ignore_file_holds_to_its_last_line():
    patterns = parse("".join(f"photos/{n}/*.raw\n" for n in range(10_000)).encode(), False)
    assert patterns.matching(b"photos/9999/a.raw", False) and not patterns.matching(b"photos/x/a.raw", False)


def test_a_member_nested_past_the_limit_is_refused():
    path = "a/" * 30_000 + "b.md"
    assert member_left_out(path, Archive([path])) == "more than 200 folders deep"


def test_an_ignore_file_that_is_not_text_closes_its_directory(tmp_path):
    write(tmp_path, {"a/.gitignore": random.Random(0).randbytes(4000), "a/b.md": "", "c.md": ""})
    for start in (None, "a", "a/b.md"):
        listing = listed(tmp_path, start)
        assert listing.unreadable == {str(tmp_path / "a"): "cannot be read: its .gitignore is not text"}
        assert list(listing.files) == ([] if start else [str(tmp_path / "c.md")])


def test_a_walk_of_any_path_agrees_with_the_whole_walk(tmp_path):
    dice = random.Random(3)
    folders = ["a", "env", "node_modules", ".Sent", ".github", "cur", "new", "tmp", ".ssh"]
    names = ["a.md", "a.md.bak", "b.csv", "pyvenv.cfg", "setup.py", "x.env", ".netrc", "maildirfolder", "a~"]
    rules = ["!node_modules/", "!.github/", "!env", "*.csv", "!b.csv", "!a~", "a/", "!.*", "!.ssh"]
    for n in range(300):
        folder = "/".join([str(n % 12), *dice.choices(folders, k=dice.randint(0, 3))])
        write(tmp_path, {f"{folder}/{dice.choice(names)}": ""})
        if n % 5 == 0:
            write(tmp_path, {f"{folder}/.findwellignore": "\n".join(dice.sample(rules, 3))})
    whole = listed(tmp_path)
    assert whole.asked_for and len(whole.rules) > 5
    for path in map(str, tmp_path.rglob("*")):
        part = listed(tmp_path, path)
        assert part.files == {file: stamp for file, stamp in whole.files.items() if is_within(file, path)}
        assert part.directories == {
            d: device for d, device in whole.directories.items() if is_within(d, path)
        }
        assert part.asked_for == whole.asked_for & set(part.files)
        assert bool(why_ignored(str(tmp_path), "", path)) != (
            path in whole.files or path in whole.directories
        )
    for directory in whole.directories:
        counts = [listed(tmp_path, child).ignored for child in Path(directory).iterdir()]
        assert sum(counts) == listed(tmp_path, directory).ignored


def test_a_listing_has_its_directories_and_a_count_for_each_rule(tmp_path):
    write(
        tmp_path,
        {".gitignore": "*.log", "a/b.log": "", "a/c.log": "", "node_modules/x/y.js": "", "k.pem": ""},
    )
    listing = listed(tmp_path)
    assert listing.directories == dict.fromkeys([str(tmp_path), str(tmp_path / "a")], tmp_path.stat().st_dev)
    assert listing.rules == {"hidden": 1, ".gitignore": 2, "dependency folder": 1, "secret": 1}
    assert listing.ignored == 5


def test_a_walk_stops_when_asked(tmp_path):
    answers = iter([False, False, True])
    with pytest.raises(CancelledError):
        walk(str(write(tmp_path, {"a/b/c.md": ""})), "", stopped=lambda: next(answers))


@pytest.mark.parametrize(("seconds", "clamped"), [(-11_644_473_600, -(2**63)), (9_999_999_999, 2**63 - 1)])
def test_a_stamp_fits_64_bits(seconds, clamped):
    assert stamp_of(SimpleNamespace(st_size=1, st_mtime_ns=seconds * 10**9, st_ctime_ns=0)) == (1, clamped, 0)


def test_on_windows_the_time_of_creation_is_no_part_of_a_stamp(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    assert stamp_of(SimpleNamespace(st_size=1, st_mtime_ns=2, st_ctime_ns=3)) == (1, 2, 0)
