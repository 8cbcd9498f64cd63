"""What differs on Windows and macOS. Where this system lacks the behaviour, it is brought about."""

import os
import subprocess
import sys
import threading
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import Mock

import pytest
from conftest import ROOT, assert_whole, by_keyword
from mcp.client.stdio import get_default_environment

from findwell import background, locations, sharing
from findwell.models.cache import prepared_folder
from findwell.paths import as_listed, for_disk
from findwell.store.files import derive
from findwell.store.home import Home

sys.path.append(str(ROOT / "scripts"))
import setup_env


@pytest.mark.parametrize("has_committed", [False, True])
def test_a_refused_keyword_commit_is_done_again(desk, monkeypatch, has_committed):
    core = desk.indexed({"a.md": "The old pump.", "b.md": "A violin."})
    refusals, real = [1, 2], derive.writing

    @contextmanager
    def refusing(path):
        refusal = refusals and ValueError(f"Os {{ code: 5, kind: PermissionDenied }} {refusals.pop()}")
        with real(path) as writer:
            yield writer
            if refusal and not has_committed:
                raise refusal
        if refusal:
            raise refusal

    monkeypatch.setattr(sharing, "PATIENCE_SECONDS", 600)
    monkeypatch.setattr(derive, "writing", refusing)
    desk.write({"a.md": "The new seal.", "c.md": "A harbour."})
    assert core.index().folders[0].files == 3 and not refusals
    assert (by_keyword(core, "seal"), by_keyword(core, "pump")) == (["a.md"], [])
    assert_whole(core)


@pytest.mark.parametrize(("seconds", "tries"), [(600, 21), (0, 1)])
def test_a_refusal_alone_is_tried_again_and_not_past_the_deadline(monkeypatch, seconds, tries):
    monkeypatch.setattr(sharing, "PATIENCE_SECONDS", seconds)
    work = Mock(side_effect=[*[PermissionError] * 20, FileNotFoundError])
    with pytest.raises(FileNotFoundError if seconds else PermissionError):
        sharing.despite_sharing(work)
    assert work.call_count == tries


def test_a_path_beyond_260_characters(desk):
    deep = desk.docs.joinpath(*["a long name for a folder of papers"] * 9)
    Path(for_disk(str(deep))).mkdir(parents=True)
    for name, text in {
        "lease.md": "The rent is due.",
        "draft.md": "No rent.",
        ".gitignore": "draft.md",
    }.items():
        Path(for_disk(str(deep / name))).write_text(text)
    core = desk.scanned()
    (hit,) = core.search("rent", mode="keyword").results
    assert (hit.path, hit.stale) == (str(deep / "lease.md"), False)
    assert core.read(path=hit.path).text == "The rent is due."


def test_a_name_is_spelt_as_its_directory_lists_it(tmp_path, monkeypatch):
    (real := tmp_path / "Documents" / "Tax 2025").mkdir(parents=True)
    if sys.platform == "linux":
        (tmp_path / "dOCUMENTS").mkdir()
        assert as_listed(str(tmp_path / "dOCUMENTS")) == str(tmp_path / "dOCUMENTS")  # here it is another
        (tmp_path / "dOCUMENTS").rmdir()
        monkeypatch.setattr(
            os.path, "lexists", lambda path: f"{real}/".lower().startswith(f"{path}/".lower())
        )
    assert as_listed(str(tmp_path / "documents" / "TAX 2025")) == str(real)


@pytest.fixture
def profile(tmp_path, monkeypatch):
    """A Windows user's own folder."""
    monkeypatch.setattr(locations, "_IS_WINDOWS", True)
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    monkeypatch.setenv("LOCALAPPDATA", str(tmp_path / "AppData/Local"))
    monkeypatch.delenv("FINDWELL_HOME", raising=False)
    return tmp_path


def test_on_windows_nothing_is_kept_in_app_data(profile):
    own = profile / ".findwell"
    assert (locations.default_config().parent, locations.models_folder().parents[1]) == (own, own)
    locations.models_folder().mkdir(parents=True)
    locations.default_config().write_text("")
    assert Home().path == own.resolve()  # though the config and the models came first


def test_the_home_in_claude_desktops_package_is_moved(profile, monkeypatch):
    real = profile / "AppData/Local/findwell"
    private = profile / "AppData/Local/Packages/Claude_x/LocalCache/Local/findwell"
    for path, text in ((real / "config.toml", "[search]"), (private / "derived/state.json", "{}")):
        path.parent.mkdir(parents=True)
        path.write_text(text)
    assert (locations.default_home() / "derived/state.json").exists() and not private.exists()
    assert locations.default_config().read_text() == "[search]"


def test_a_home_that_is_named_is_not_moved(profile, monkeypatch):
    (old := profile / "AppData/Local/findwell").mkdir(parents=True)
    monkeypatch.setenv("FINDWELL_HOME", str(old))
    assert locations.default_config().parent == locations.default_home() == old and old.exists()


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS has classes of service, which this does not read")
def test_bulk_work_alone_has_a_low_priority():
    def priority():
        if sys.platform == "win32":
            import ctypes

            return ctypes.WinDLL("kernel32").GetThreadPriority(ctypes.c_void_p(-2))
        return -os.getpriority(os.PRIO_PROCESS, threading.get_native_id())

    before = priority()
    assert background.Pool(1, low_priority=True).submit(priority).result() < before == priority()


@pytest.mark.parametrize(
    ("at_hand", "has_gpu", "asked", "sources"),
    [
        (True, False, False, []),
        (False, False, False, ["cpu"]),
        (False, True, False, None),
        (False, False, True, None),
    ],
)
def test_torchs_cuda_build_is_never_fetched_unasked(monkeypatch, at_hand, has_gpu, asked, sources):
    """`sources` is None where torch is left to PyPI."""
    fetched = []

    def pip(*arguments, quiet=False):
        fetched.extend(each.rpartition("/")[2] for each in arguments if each.startswith("https:"))
        return at_hand or "--no-index" not in arguments

    monkeypatch.setattr(setup_env, "_pip", pip)
    monkeypatch.setattr(setup_env.shutil, "which", lambda _: has_gpu)
    is_done = setup_env._install_torch(setup_env.OLDEST[0], any_torch=asked)
    assert (fetched if is_done else None) == sources


def test_the_demo_installs_no_development_tool():
    assert not {"pytest", "ruff", "pytrec-eval-terrier"} & {
        each.partition(">")[0] for each in setup_env.requirements(setup_env.Platform.here(), [])
    }


def test_a_server_finds_the_prepared_models_with_the_few_variables_that_a_client_passes(tmp_path):
    script = (
        "from findwell.models.cache import prepared_folder; print(prepared_folder('embedder', 'a/b').name)"
    )
    name = subprocess.check_output(
        [sys.executable, "-P", "-c", script], env=get_default_environment(), cwd=tmp_path, text=True
    )
    assert name.strip() == prepared_folder("embedder", "a/b").name
