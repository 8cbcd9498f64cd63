"""Word processing, spreadsheets and slides."""

from importlib.util import find_spec

READERS = {
    "doc": (1, "doc dot"),
    "docx": (1, "docm docx dotm dotx"),
    # Installing the extra changes the version, so that skipped Numbers files are then read.
    "iwork": (2 if find_spec("numbers_parser") else 1, "key numbers pages"),
    "odf": (2, "fodg fodp fods fodt odg odm odp ods odt otg oth otm otp ots ott"),
    "ppt": (1, "pot pps ppt"),
    "pptx": (2, "potm potx ppsm ppsx pptm pptx"),
    "rtf": (2, "rtf"),
    "spreadsheetml": (1, ""),
    "xls": (1, "xla xls xlt"),
    "xlsb": (1, "xlsb"),
    "xlsx": (2, "xlam xlsm xlsx xltm xltx"),
}
# Under another name, such as .xml, these would otherwise be indexed as markup.
_PROLOG = rb"(?:\xef\xbb\xbf)?\s*+(?:<\?[^>]*+>\s*+)*"
SIGNATURES = {
    "docx": _PROLOG + rb'(?:<w:wordDocument\s|<\?mso-application progid="Word\.Document")',
    "odf": _PROLOG + rb"<office:document\s",
    "rtf": rb"\{\\rtf1",
    "spreadsheetml": _PROLOG + rb"<(?:ss:)?Workbook\s[^>]*urn:schemas-microsoft-com:office:spreadsheet",
}
