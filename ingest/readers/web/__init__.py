"""HTML and XML, and the formats made of them."""

READERS = {
    "articles": (1, "atom dita enex fb2 nxml rss tei tmx xlf xliff"),
    "epub": (2, "epub ibooks"),
    "html": (2, "htm html shtml xhtml"),
    "svg": (1, "svg svgz"),
}
# Declarations and comments. A DOCTYPE may hold declarations of its own in brackets.
_PROLOG = rb"(?:\s*+(?:<\?[^>]*+>|<!--(?s:.*?)-->|<!DOCTYPE[^>\[]*+(?:\[[^\]]*+\])?\s*+>))*+\s*+"
_MARK = rb"(?:\xef\xbb\xbf)?\s*+"
SIGNATURES = {
    "articles": _MARK
    + rb"(?=<\?xml|<!DOCTYPE (?!html))%s<(?:article|book|chapter|FictionBook|rss|TEI|us-patent-[a-z]+"
    rb"|feed(?=[^>]*/Atom))[\s>]" % _PROLOG
}
HINTS = {"html": _MARK + rb"(?i:<!DOCTYPE html|%s<html[\s>])" % _PROLOG}
