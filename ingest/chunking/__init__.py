"""Cutting a document into passages."""
