"""Characters that Word stores as a code in a symbol font."""

import re

_CODE = re.compile("[A-Za-z\uf020-\uf0ff]")
_GREEK = "ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ", "αβχδεφγηιϕκλμνοπθρστυϖωξψζ"
_FONTS = {
    "symbol": {
        **{code: chr(code) for code in b" !#%&()+,./0123456789:;<=>?[]_{|}"},
        **dict(enumerate(_GREEK[0], start=ord("A"))),
        **dict(enumerate(_GREEK[1], start=ord("a"))),
        **dict(zip(b"-\xa3\xa5\xac\xae\xb0\xb1\xb3\xb4\xb7\xb8\xb9\xbb", "−≤∞←→°±≥×•÷≠≈", strict=True)),
        **dict(zip(b"\xd2\xd3\xd4\xd6\xe2\xe3\xe4\xe5", "®©™√®©™∑", strict=True)),
    },
    "wingdings": dict(zip(b"o\xa8\xe0\xfb\xfc\xfd\xfe", "☐☐→✗✓☒☑", strict=True)),
}


def symbol(font: str, code: int) -> str:
    """Nothing for a picture that has no plain equal. Codes may be moved up to U+F000."""
    if table := _FONTS.get(font.lower()):
        return table.get(code & 0xFF, "")
    return "" if code >= 0xD800 or "dings" in font.lower() else chr(code)


def in_font(font: str, text: str) -> str:
    """Text that is typed in a font. Real Greek letters and signs are left as they are."""
    if not font.startswith(("Symbol", "Wingdings")):
        return text
    return _CODE.sub(lambda code: symbol(font, ord(code[0])), text)
