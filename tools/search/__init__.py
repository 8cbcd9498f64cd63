"""The stages of a search. `pipeline` puts them together."""
