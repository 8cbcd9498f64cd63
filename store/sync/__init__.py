"""Keeping the stores in step with the folders. `indexer` runs the rest."""
