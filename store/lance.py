"""Opening, committing to and tidying a LanceDB table. It is slow to import, so this is imported late."""

import os
import shutil
from collections.abc import Generator, Iterable
from contextlib import contextmanager
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Any

from ..sharing import despite_sharing
from ..validators import built_on_first_use
from .damage import Damaged, reporting_damage
from .disk import sync
from .memory import give_back_memory
from .signature import files_of

os.environ.setdefault("LANCEDB_LOG", "error")
os.environ.setdefault("LANCE_LOG", "error")

with built_on_first_use():
    import lancedb
    import pyarrow

arrow: Any = pyarrow  # neither library is typed throughout
lance: Any = lancedb
ERRORS = (OSError, RuntimeError, ValueError)

_INDEX_CACHE_BYTES = 512 << 20


def _database(folder: Path) -> Any:
    session = lance.Session(index_cache_size_bytes=_INDEX_CACHE_BYTES, metadata_cache_size_bytes=8 << 20)
    return lance.connect(folder, read_consistency_interval=timedelta(0), session=session)


@reporting_damage(*ERRORS)
def open_table(path: Path) -> Any:
    return _database(path.parent).open_table(path.stem)


def last_good(path: Path) -> Any:
    """The newest version of which every row can be read, or None. Newer ones are deleted.

    The caller holds the lock for writing the table.
    """
    if not path.exists() and (draft := path.with_stem("whole")).exists():  # `rewrite` was cut short
        draft.rename(path)
    for manifest in sorted(path.glob("_versions/*.manifest")):  # their names count down
        try:
            table = open_table(path)
            with reporting_damage(*ERRORS):
                for _ in table.search().limit(None).to_batches(1024):
                    pass
        except Damaged:
            manifest.unlink()
            path.joinpath("_versions", "latest_version_hint.json").unlink(missing_ok=True)
        else:
            return table
    return None


def rewrite(path: Path, schema: Any, batches: Iterable[Any]) -> Any:
    """Replace the table by a new one. Nothing of the old one stays, however its files are dated."""
    draft, whole, old = (path.with_stem(stem) for stem in ("draft", "whole", "old"))
    for leftover in (draft, whole, old):
        shutil.rmtree(leftover, ignore_errors=True)
    with durably(draft):
        table = _database(path.parent).create_table(draft.stem, schema=schema)
        for batch in batches:
            table.add(batch)
        del table  # Windows moves no directory in which a file is open
    for source, target in ((draft, whole), (path, old), (whole, path)):
        if source.exists():
            despite_sharing(partial(source.rename, target))
    sync(path.parent)
    shutil.rmtree(old, ignore_errors=True)
    return open_table(path)


@contextmanager
def durably(path: Path) -> Generator[None]:
    """LanceDB never syncs, so sync whatever the block adds to the table: its data before its manifest.

    The memory that the writing took is given back, or it would add to that of the next step.
    """
    before = files_of(path)
    yield
    added = [Path(name) for name in files_of(path).keys() - before.keys()]
    for file in sorted(added, key=lambda file: file.suffix == ".manifest"):
        sync(path / file)
    for directory in {parent for file in added for parent in file.parents}:
        sync(path / directory)
    give_back_memory()


def among(column: str, numbers: Any) -> str:
    """A filter of integers alone, so that no text of the user's is ever part of one."""
    return f"{column} IN ({', '.join(str(int(number)) for number in numbers)})"


def compact(table: Any, path: Path, fragment_rows: int) -> None:
    """Merge small fragments. Old versions are deleted only once the merged ones are on the disk."""
    options = {"target_rows_per_fragment": fragment_rows, "materialize_deletions_threshold": 0.2}
    for age in (timedelta(days=365), timedelta(milliseconds=1)):
        with durably(path):
            table.optimize(cleanup_older_than=age, delete_unverified=True, compaction_options=options)
