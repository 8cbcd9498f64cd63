"""HTML and XML, and the formats made of them."""

READERS = {
    "articles": (1, "atom dita enex fb2 nxml rss tei tmx ttml xlf xliff"),
    "epub": (2, "epub ibooks"),
    "html": (2, "htm html shtml xhtml"),
    "svg": (1, "svg svgz"),
}
# Declarations and comments. A DOCTYPE may hold declarations of its own in brackets.
_PROLOG = rb"(?:\s*+(?:<\?[^>]*+>|<!--(?s:.*?)-->|<!DOCTYPE[^>\[]*+(?:\[[^\]]*+\])?\s*+>))*+\s*+"
_MARK = rb"(?:\xef\xbb\xbf)?\s*+"
# A fragment of HTML may open with <article> too, so the common names need a declaration before them.
_DECLARED = rb"(?=<\?xml|<!DOCTYPE (?!html))%s<(?:article|book|chapter|feed(?=[^>]*/Atom))" % _PROLOG
SIGNATURES = {
    "articles": rb"%s(?:%s|%s<(?:FictionBook|rss|TEI|us-patent-[a-z]+))[\s>]" % (_MARK, _DECLARED, _PROLOG)
}
HINTS = {"html": _MARK + rb"(?i:<!DOCTYPE html|%s<html[\s>])" % _PROLOG}
