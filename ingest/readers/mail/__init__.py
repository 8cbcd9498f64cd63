"""Mails and mailboxes."""

READERS = {"mail": (1, "eml mht mhtml"), "mbox": (1, "mbox")}
