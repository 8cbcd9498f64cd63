"""Formats that hold the look of a page: PDF and pictures."""

READERS = {"image": (2, "bmp jpeg jpg png tif tiff webp"), "pdf": (2, "pdf")}
USES_OCR = set(READERS)
CONTAINERS = {"pdf"}  # a portfolio may hold any format
SIGNATURES = {"pdf": rb"%PDF-\d"}
