"""Word processing, spreadsheets and slides."""

READERS = {
    "odf": (1, "odg odp ods odt otp ots ott"),
    "office": (1, "doc docm docx dot dotx ppt xls"),
    "pptx": (1, "potx ppsx pptm pptx"),
    "rtf": (1, "rtf"),
    "xlsx": (1, "xlsm xlsx xltx"),
}
