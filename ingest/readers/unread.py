"""Formats that findwell does not read, and what their owner can do. `status` groups files by these words."""

from ..document import BINARY

_UNPACK = "unpack it to search what it holds"
_NO_TEXT = "which holds no text to search"
_PICTURE = "is a picture in a format that findwell does not read: save it as PNG to have it read by OCR"
_VIDEO = "is a video: put its subtitles beside it"
_SOUND = "is a sound recording: put a transcript beside it"
_7Z = f"is a 7z archive: {_UNPACK}"
_RAR = f"is a RAR archive: {_UNPACK}"
_ARCHIVE = f"is an archive of a kind that findwell does not open: {_UNPACK}"
_PROGRAM = f"is a program or a part of one, {_NO_TEXT}"
_FONT = f"is a font, {_NO_TEXT}"
_DATABASE = "is a database or a binary table: export it as CSV"
_DRAWING = "is a technical drawing or a 3D model: export it as PDF"

# These are refused unopened, since a folder may hold terabytes of them. Some are written in ASCII, but hold
# only coordinates or pixels. An extension that text files also use, such as .ts, must not be listed.
_NEVER_TEXT = {
    "is a HEIC photo: save it as JPEG to have it read by OCR": "heic heif",
    "is a camera's raw photo: save it as JPEG to have it read by OCR": "arw cr2 cr3 dng nef orf pef raf rw2",
    _PICTURE: "avif emf fits gif icns ico jp2 jxl pbm pcx pgm ppm psd tga wmf xcf",
    _VIDEO: "3gp avi flv m2ts m4v mkv mov mp4 mpeg mpg vob webm wmv",
    _SOUND: "aac ac3 aif aiff amr flac m4a m4b mp3 oga ogg opus wav wma",
    _7Z: "7z",
    _RAR: "rar",
    _ARCHIVE: "br cab cpio lz4 lzma zst",
    "is a disk image: mount it, and index its folders": "dmg iso qcow2 vdi vhd vhdx vmdk",
    _PROGRAM: "apk class deb dll dylib ear exe ipa jar msi o pyc rpm so war wasm whl",
    _FONT: "otf ttc ttf woff woff2",
    f"is a model's weights, {_NO_TEXT}": "gguf onnx safetensors",
    _DATABASE: "accdb cbor mdb msgpack parquet sqlite sqlite3",
    _DRAWING: "dwg glb sldasm slddrw sldprt stl",
    "is PostScript: convert it to PDF": "eps ps",
    "is a DjVu scan: convert it to PDF": "djv djvu",
}
# These are named only once their content has proved binary: a .pub may as well be a public key.
_IF_BINARY = {
    "is a OneNote section: export it as PDF or DOCX": "one onepkg",
    "is a Visio drawing: export it as PDF or SVG": "vsd vsdm vsdx vssm vssx vstm vstx",
    "is a page layout: export it as PDF": "idml indd mif oxps pub qxp xps",
    "is from a word processor that findwell does not read: save it as DOCX or PDF": (
        "abw hwp hwpx lwp sdw stw sxw wp wpd wps wri"
    ),
    "is from a spreadsheet that findwell does not read: save it as XLSX": (
        "123 gnumeric qpw sdc sxc wb1 wb2 wb3 wk1 wk3 wk4 wks wq1 wq2 xlr"
    ),
    "is from a slide program that findwell does not read: save it as PPTX or PDF": "sdd shw sxi",
    "is a Kindle book: convert it to EPUB": "azw azw3 kfx mobi",
    "is a Windows help file: convert it to PDF or EPUB": "chm hlp",
    "is a web archive: save its pages as HTML or PDF": "wacz warc webarchive",
    "is a Microsoft Project plan: export it as XLSX": "mpp",
    "is encrypted: decrypt it to search it": "age axx gpg pgp",
    _VIDEO: "asf mts swf ts",
    _SOUND: "au mid midi",
    _DRAWING: "3mf blend dgn dwf dxf fbx prt skp",
    _DATABASE: "arrow db dbf dta feather grb grib2 h5 hdf mat nc npy npz odb orc rds sas7bdat sav xpt",
}
# By the start of the type that chardet tells from a file's first bytes.
_MEDIA_TYPES = {
    ("image/",): "is a picture under another extension: save it as PNG to have it read by OCR",
    ("video/",): _VIDEO,
    ("audio/",): _SOUND,
    ("font/",): _FONT,
    ("application/x-7z",): _7Z,
    ("application/vnd.rar",): _RAR,
    ("application/gzip", "application/x-bzip2", "application/x-xz", "application/zstd"): (
        f"is compressed: {_UNPACK}"
    ),
    (
        "application/x-elf",
        "application/x-mach",
        "application/vnd.microsoft.portable",
        "application/wasm",
    ): _PROGRAM,
    ("application/x-sqlite3", "application/vnd.apache"): _DATABASE,
    ("application/vnd.openxml", "application/vnd.oasis", "application/epub"): (
        "is an office document or a book under another extension: give it its own, such as .docx"
    ),
}


def _by_extension(table: dict[str, str]) -> dict[str, str]:
    return {extension: reason for reason, listed in table.items() for extension in listed.split()}


BY_NAME = _by_extension(_NEVER_TEXT)
BY_NAME_IF_BINARY = _by_extension(_IF_BINARY)


def by_media_type(media_type: str) -> str:
    return next((reason for starts, reason in _MEDIA_TYPES.items() if media_type.startswith(starts)), BINARY)
