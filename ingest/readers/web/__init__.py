"""HTML, and the formats made of it."""

READERS = {"epub": (1, "epub"), "html": (1, "htm html xhtml")}
