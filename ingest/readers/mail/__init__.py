"""Mails and mailboxes."""

from importlib.util import find_spec

READERS = {
    "mail": (2, "eml emlx mht mhtml"),
    "mbox": (2, "mbox mbx"),
    "msg": (1, "msg oft"),
    "pst": (1, "pst ost"),
    "tnef": (1, "tnef"),
}
SIGNATURES = {
    # Git dates every patch 2001-09-17. A patch is better read as text, which keeps its line numbers.
    "mbox": rb"From (?:\S++ ++(?!Mon Sep 17 00:00:00 2001)\w{3} \w{3} .*+|-? ?\r?)\n[\w-]++: ",
    "tnef": rb"\x78\x9f\x3e\x22",
}
_HEADERS = rb"(?:[!-9;-~]++:.*+\n(?:[ \t].*+\n)*+)*?"
HINTS = {
    "mail": rb"(?=%s(?:From:|FROM:|Content-Type: multipart/))" % _HEADERS
    + rb"%s(?i:Message-ID|MIME-Version|Received|Return-Path|Date):" % _HEADERS
}
CONTAINERS = set(READERS)
_PST_ADVICE = 'is an Outlook data file: run pip install ".[pst]" in the findwell checkout to read it'


def _pst_installed() -> bool:
    return find_spec("pypff") is not None


EXTRAS = {"pst": (_pst_installed, _PST_ADVICE)}
