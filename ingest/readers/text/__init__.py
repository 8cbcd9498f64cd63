"""Formats that people edit as text."""

READERS = {
    "code": (
        2,
        "bash bat c cc cfg cjs clj cmake conf cpp cs css cu cxx dart el erl ex exs f90 go gradle groovy h "
        "hpp hs ini java jl js json jsonc jsonl jsx kt kts less lisp log lua m mjs mk ml mm ndjson nim php "
        "pl pm proto ps1 py pyi pyx r rb rs scala scss sh sol sql svelte swift tf toml ts tsx v vb vue xml "
        "yaml yml zig zsh "
        # Templates, which would otherwise be taken for the HTML that they start with.
        "asp aspx astro cfm cshtml eex ejs erb ftl gohtml handlebars hbs heex in inc j2 jinja jinja2 jsp "
        "liquid mako mustache njk phtml razor template tmpl tpl twig vm",
    ),
    "csv": (2, "csv tsv"),
    "markdown": (2, "markdown md mdown mdx mkd qmd rmd"),
    "notebook": (2, "ipynb"),
    "org": (2, "org"),
    "plain": (2, "text txt"),
    "rst": (2, "rest rst"),
}
VERBATIM = {"code", "csv", "markdown", "org", "plain", "rst"}
HINTS = {"code": rb"(?:\xef\xbb\xbf)?<\?xml(?![^<]*+(?:<!DOCTYPE html|<html))"}
