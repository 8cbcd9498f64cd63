"""Each embedder's vectors: the table, and the flat cache that queries read."""
