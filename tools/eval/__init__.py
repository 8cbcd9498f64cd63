"""Scoring the search methods on labelled questions."""
