"""Makes folders of files, and walks them."""

from pathlib import Path

from findwell.ingest.walk.listing import walk


def write(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return root


def listed(root, start=None):
    return walk(str(root), "", start and str(root / start))


def kept(root):
    return {Path(path).relative_to(root).as_posix() for path in listed(root).files}
