"""The catalog's tables, and connections that see them as of one commit."""

import sqlite3
from pathlib import Path

from ..records import CHUNK_COLUMNS, DocumentRecord

DOCUMENT_COLUMNS = ", ".join(f"own_{name}" for name in DocumentRecord._fields)
ENTRY = "path, id, revision, size, modified, changed, recipe, reason, ignored, transient, chunks"
# What a row of `files` adds to each of its folder's totals.
COUNTED = ("(chunks OR reason = '')", "(chunks > 0)", "chunks")
CHUNK = ", ".join([*CHUNK_COLUMNS][1:])  # the first, its text, is in `texts`
# Each row of these records the commits that added and removed it. So a reader sees the catalog as of one
# commit without holding a transaction open, which would keep the log of writes growing.
VERSIONED = {
    # Where folders overlap, a file has a row for each.
    "files": f"folder, {ENTRY}",
    "sources": f"id, file, part, type, date, keys, turns, {DOCUMENT_COLUMNS}",
    # `mark` is a hash of all that is indexed of a passage, by which an edit leaves the others alone.
    "passages": f"file, ordinal, id, key, mark, source, {CHUNK}",
    "texts": "file, mark, source, first, spans, data",
}
_INDEXES = """
CREATE INDEX files_by_path ON all_files (folder, path);
CREATE INDEX files_by_id ON all_files (id);
CREATE INDEX sources_by_file ON all_sources (file);
CREATE INDEX sources_by_id ON all_sources (id);
CREATE INDEX passages_by_file ON all_passages (file, ordinal);
CREATE INDEX passages_by_id ON all_passages (id);
CREATE INDEX texts_by_file ON all_texts (file, first);
CREATE INDEX files_by_reason ON all_files (folder, reason, ignored, path, added, removed) WHERE reason != '';
-- The last commit that changed each file, and each folder's sums as of each commit.
CREATE TABLE touched (file INTEGER PRIMARY KEY, number);
CREATE INDEX touched_by_number ON touched (number);
CREATE TABLE totals (number, folder, files, with_text, chunks, PRIMARY KEY (number, folder)) WITHOUT ROWID;
CREATE TABLE unread_names (stem, source, PRIMARY KEY (stem, source)) WITHOUT ROWID;
CREATE INDEX unread_by_source ON unread_names (source);
"""


def create(path: Path) -> None:
    script = "PRAGMA page_size = 8192; PRAGMA journal_mode = WAL; BEGIN;"
    for table, columns in VERSIONED.items():
        script += f"""
            CREATE TABLE all_{table} ({columns}, added, removed);
            CREATE INDEX {table}_by_addition ON all_{table} (added);
            CREATE INDEX {table}_by_removal ON all_{table} (removed) WHERE removed IS NOT NULL;"""
    database = sqlite3.connect(path)
    database.executescript(f"{script}{_INDEXES}COMMIT;")
    database.close()


def connect(path: Path, commit: int, *, writable: bool = True) -> sqlite3.Connection:
    # With no log, SQLite would have to make one, unless it is told that nothing can change.
    mode = "rw" if writable else "ro" if Path(f"{path}-wal").exists() else "ro&immutable=1"
    database = sqlite3.connect(f"{path.as_uri()}?mode={mode}", uri=True, timeout=30, check_same_thread=False)
    database.execute("PRAGMA temp_store = MEMORY")  # so that no text is sorted in a file outside the home
    database.execute("PRAGMA journal_size_limit = 2000000")  # or its log keeps the size of the largest commit
    for table in VERSIONED:
        # A temporary view is the connection's own. The + keeps SQLite from searching by `added`.
        visible = f"+added <= {commit} AND coalesce(removed > {commit}, true)"
        database.execute(f"CREATE TEMP VIEW {table} AS SELECT * FROM all_{table} WHERE {visible}")
    return database
