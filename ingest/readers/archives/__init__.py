"""Archives, and the files that other files hold."""

READERS = {"zip": (1, "zip"), "tar": (1, "tar tgz tbz tbz2 txz"), "compressed": (1, "gz bz2 xz")}
CONTAINERS = set(READERS)
NAMED = {"compressed"}
