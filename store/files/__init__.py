"""The table of files and their passages, its catalog, and the one writer of both."""
