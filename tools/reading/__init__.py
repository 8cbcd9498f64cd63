"""One file's own text: `read` and `outline`."""
