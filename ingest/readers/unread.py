"""Formats that findwell does not read, and what their owner can do. `status` groups files by these words."""

_UNPACK = "unpack it to search what it holds"
_NO_TEXT = "which holds no text to search"
# These are refused unopened, since a folder may hold terabytes of them. An extension that text files
# also use, such as .ts, .obj or .key, must not be listed.
_EXTENSIONS = {
    "is a HEIC photo: save it as JPEG to have it read by OCR": "heic heif",
    "is a camera's raw photo: save it as JPEG to have it read by OCR": "arw cr2 cr3 dng nef orf raf rw2",
    "is a picture in a format that findwell does not read: save it as PNG to have it read by OCR": (
        "avif emf gif icns ico jp2 jxl psd tga wmf xcf"
    ),
    "is a video: put its subtitles beside it": "3gp avi flv m4v mkv mov mp4 mpeg mpg webm wmv",
    "is a sound recording: put a transcript beside it": "aac aif aiff amr flac m4a m4b mp3 ogg opus wav wma",
    f"is a 7z archive: {_UNPACK}": "7z",
    f"is a RAR archive: {_UNPACK}": "rar",
    f"is an archive of a kind that findwell does not open: {_UNPACK}": "bz2 cab gz lz4 tar tgz xz zip zst",
    "is a disk image: mount it, and index its folders": "dmg iso qcow2 vdi vhd vhdx vmdk",
    f"is a program or a part of one, {_NO_TEXT}": "apk class deb dll dylib exe jar msi o pyc rpm so wasm whl",
    f"is a font, {_NO_TEXT}": "otf ttc ttf woff woff2",
    f"is a model's weights, {_NO_TEXT}": "gguf onnx safetensors",
    "is a database or a binary table: export it as CSV": "accdb mdb parquet sqlite sqlite3",
}
_BY_EXTENSION = {extension: reason for reason, listed in _EXTENSIONS.items() for extension in listed.split()}


def by_extension(extension: str) -> str | None:
    return _BY_EXTENSION.get(extension)
