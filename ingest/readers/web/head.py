"""What a page's head says about it."""

from selectolax.lexbor import LexborHTMLParser

from ...document import Fields
from ..builder import label
from ..recorded import author_field, last_change

_AUTHOR = ("author", "dc.creator", "dcterms.creator", "citation_author", "article:author")
# A page that records no change was last changed when it was published.
_MODIFIED = (
    *("article:modified_time", "og:updated_time", "dcterms.modified", "dc.date.modified", "datemodified"),
    *("last-modified", "changed", "revised"),
    *("article:published_time", "datepublished", "dcterms.date", "dc.date", "date", "created"),
)


def page_title(tree: LexborHTMLParser) -> str:
    # A stray tag ends the head early, and leaves the title in the body.
    return node.text() if (node := tree.css_first("title:not(svg *)")) else ""


def page_metadata(tree: LexborHTMLParser) -> tuple[str, Fields]:
    """The day of the last change, and the author."""
    values: dict[str, list[str]] = {}
    for node in tree.css("meta[content]"):
        names = (node.attributes.get(key) for key in ("name", "property", "http-equiv", "itemprop"))
        content = label(node.attributes["content"] or "")
        if content and not content.startswith(("http:", "https:")):  # an author may be a link to a profile
            values.setdefault(next(filter(None, names), "").lower(), []).append(content)
    modified = last_change(*(value for name in _MODIFIED for value in values.get(name, ())))
    return modified, author_field(next((values[name] for name in _AUTHOR if name in values), ()))
