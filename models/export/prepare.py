"""The subprocess that downloads one model and prepares it: `prepare ROLE NAME FOLDER`."""

import os
import sys
import traceback
from pathlib import Path
from typing import cast

from ...background import in_background
from ...errors import FindwellError
from ..cache import Role, local_folder
from ..load import EXPLAINED


def prepare(role: Role, name: str, folder: Path) -> None:
    from .hub import fetch

    source = local_folder(name) or fetch(role, name)

    from .convert import export  # only now, so that a failed download is not kept waiting for torch

    try:
        export(role, name, source, folder).write(folder)
        for file in folder.iterdir():
            with file.open("rb+") as written:  # a power cut must not leave a whole card over torn weights
                os.fsync(written.fileno())
    except OSError as error:
        cause = error.strerror or type(error).__name__
        raise FindwellError(f"Cannot store the model ({cause}): free 1 GB in {folder.parent}.") from error


def _end_with_parent() -> None:
    # On Windows, a read that waits on stdin itself blocks the loading of some libraries.
    pipe = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def watch() -> None:
        os.read(pipe, 1)
        os._exit(1)

    in_background(watch)


def main() -> None:
    _end_with_parent()
    role, name, folder = sys.argv[1:]
    try:
        prepare(cast(Role, role), name, Path(folder))
    except FindwellError as error:
        traceback.print_exc()
        print(" ".join(str(error).split()), file=sys.stderr, flush=True)
        os._exit(EXPLAINED)
    os._exit(0)  # tearing torch down takes a second, and nothing is left to save


if __name__ == "__main__":
    main()
