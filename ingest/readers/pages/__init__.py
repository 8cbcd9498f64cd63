"""Formats that hold the look of a page: PDF and pictures."""

READERS = {"image": (1, "bmp jpeg jpg png tif tiff webp"), "pdf": (1, "pdf")}
