"""Mails and mailboxes."""

from importlib.util import find_spec

READERS = {
    "mail": (2, "eml emlx mht mhtml"),
    "mbox": (2, "mbox mbx"),
    "msg": (1, "msg oft"),
    "pst": (1, "pst ost"),
    "tnef": (1, "tnef"),
}
SIGNATURES = {"tnef": rb"\x78\x9f\x3e\x22"}
CONTAINERS = set(READERS)
_PST_ADVICE = 'is an Outlook data file: run pip install ".[pst]" in the findwell checkout to read it'


def _pst_installed() -> bool:
    return find_spec("pypff") is not None


EXTRAS = {"pst": (_pst_installed, _PST_ADVICE)}
