"""Formats that people edit as text."""

READERS = {
    "code": (
        1,
        "bash bat c cc cfg cjs clj cmake conf cpp cs css cu cxx dart el erl ex exs f90 go gradle groovy h "
        "hpp hs ini java jl js json jsonc jsonl jsx kt kts less lisp log lua m mjs mk ml mm ndjson nim php "
        "pl pm proto ps1 py pyi pyx r rb rs scala scss sh sol sql svelte swift tf toml ts tsx v vb vue xml "
        "yaml yml zig zsh",
    ),
    "csv": (1, "csv tsv"),
    "markdown": (1, "markdown md mdown mdx mkd qmd rmd"),
    "notebook": (1, "ipynb"),
    "org": (1, "org"),
    "plain": (1, "text txt"),
    "rst": (1, "rest rst"),
}
VERBATIM = {"code", "csv", "markdown", "org", "plain", "rst"}
