"""The errors that a person can act on. Each message is one sentence that says what to do."""


class FindwellError(Exception):
    """The work could not be done. The command line exits with 1."""


class UsageError(FindwellError):
    """The call itself is wrong. The command line exits with 2."""


class NotReady(FindwellError):
    """The index cannot be read just now. A search turns this into a note."""


def is_disk_full(error: BaseException) -> bool:
    """Native libraries pass the system's error on as text alone."""
    return any(
        sign in str(error).lower() for sign in ("no space left", "disk is full", "not enough space", "quota")
    )


def explain(error: BaseException) -> str:
    """One sentence for any failure. A library's own message may quote a document, so it is left out."""
    if isinstance(error, FindwellError):
        return str(error)
    if is_disk_full(error):
        return "The disk is full; free some space, and indexing carries on from where it stopped."
    if isinstance(error, OSError) and error.strerror:
        return (
            f"{error.filename or 'A file'} cannot be used ({error.strerror}); `findwell doctor` may say more."
        )
    kind = type(error).__name__
    return f"An unexpected {kind} stopped the work; run `findwell doctor`, or again with --debug."


def suggest(name: str, known: list[str]) -> str:
    """The end of a sentence about a name that is not among the known ones."""
    from difflib import get_close_matches

    close = get_close_matches(name.lower(), known, n=1)
    return f"did you mean {close[0]!r}?" if close else f"use one of {', '.join(known)}."
