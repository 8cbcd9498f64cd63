"""Tells a file that is a store of secrets from a document that merely holds or mentions one.

Each test looks at the shape of the whole file. A how-to that quotes such a file has other text around it,
so it stays, and what it quotes is masked.
"""

import csv
import re

from ..document import Document
from .formats import CREDENTIALS, KEY, PASSWORDS, by_format
from .masking import secret_spans
from .names import is_key_name, is_template
from .tokens import looks_random

_HEAD = 16_000  # characters that are looked at
_CODES = "is a list of recovery codes"

_PROSE_NAME = re.compile(r"\.(?:md|markdown|rst|org|adoc|tex|html?|pdf|docx?|odt|eml|mbox)$", re.I)
_CODE_NAME = re.compile(r"\.(?:py|[cm]?[jt]sx?|go|rs|rb|php|java|kt|swift|cs|[ch]|cpp|mk)$|^makefile$", re.I)
_TELLING_NAME = re.compile(
    r"(?<![a-z])(?:secrets?|credentials?|creds|passwords?|logins|auth|(?:api)?keys?|tokens?)(?![a-z])", re.I
)
_SECRETS_NAME = re.compile(r"secret|cred|key.*\.properties", re.I)
_PASSWORDS_NAME = re.compile(
    r"(?:(?:my|all|old)[ _-])?(?:passwords?|passw(?:ö|oe)rter|logins)[\W\d_]*+[\w.]{0,12}", re.I
)

_SETTING = re.compile(r"""(?:export |set |\$env:|- )?["']?([\w.$-]{1,80})["']?[ \t]*[=:][ \t]*(.*)""")
_ASSIGNMENT = re.compile(r"(?:export |set |\$env:)?(?:[A-Za-z_]\w{0,80}=|[A-Z][A-Z0-9_]{0,80} ?[=:])")
_JSON_SETTING = re.compile(r'"([\w.$-]{1,80})"\s*:\s*"([^"\n]*)"')
_FEW_SETTINGS = 12
_SECRET_SETTING = re.compile(
    r"(?:^|[_.$-]|(?<=[a-z])(?-i:(?=[A-Z])))(?:pass(?:word|wd|phrase|wort)?|(?<!^)pwd?|secret|token"
    r"|(?:api|access|secret|private|auth|master|encryption|signing)[_.-]?key(?:_base)?)$",
    re.I,
)
_URL_PASSWORD = re.compile(r"://[^\s:/@]*+:([^\s@/]++)@")
_PLACEHOLDER = re.compile(
    r"^(?:[<{\[(`/~]|[$%][{(]|[$%](?-i:[A-Z_]+|[a-z_]+)%?$|\./|https?:"
    r"|(?:true|false|none|null|todo|required|optional|string|secret|password|pass|token|test|\d{1,5}|\W*|x+)$)"
    r"|your|change.?(?:me|this|it)|replace|example|placeholder|dummy|[_ -]here$|xxx|\.\.\.|\*\*\*"
    r"|[a-z]{4}[(\[]",  # a call, in code
    re.I,
)
_GENERATED = re.compile(r"[\w+/=:.-]{20,}", re.A)

_PASSWORD_TITLES = (
    "password|passwd|pwd|passwort|kennwort|mot de passe|contraseña|senha|wachtwoord|lösenord|hasło|пароль"
    "|密码|パスワード|secret access key|(?:api|secret)[ _]?key|client[ _]secret|otp ?secret|cvv|cvc"
)
_PASSWORD_TITLE = re.compile(rf"(?:login[ _])?(?:{_PASSWORD_TITLES})")
_LABELLED_PASSWORD = re.compile(rf"[-* ]*(?:{_PASSWORD_TITLES})[* ]*:[* ]*(\S+)", re.I)
_ACCOUNT_TITLE = re.compile(
    "user|login|mail|url|site|account|name|title|service|host|id$|card|ssid|benutzer|seite|konto|identifiant"
    "|compte|usu[aá]rio|gebruiker|логин|сайт|用户|账号|ユーザー"
)

_RECOVERY = re.compile(
    r"(?:recovery|backup|back-up|scratch|emergency)[ _-]?(?:verification[ _-])?(?:code|key|phrase)"
    r"|seed[ _-](?:phrase|words)|mnemonic|wiederherstellungs|(?<![a-z0-9])[2m]fa(?![a-z0-9])"
)
_CODE = re.compile(r"(?=[a-z -]{0,12}\d)[a-z0-9]{4,64}(?:[ -][a-z0-9]{3,8}){0,7}", re.I)
_DATE = re.compile(r"\d{4}-\d\d-|[a-z]+ \d{4}$", re.I)
_BETWEEN_CODES = re.compile(r"(?:^|\s)(?:\d{1,2}[.)]|[*•☐-])\s+|\s{2,}|[\t,]\s*")
# BitLocker's, and Apple's and Microsoft's.
_LONG_CODE = re.compile(r"\b(?:\d{6}-){7}\d{6}\b|\b(?:[A-Z0-9]{4,5}-){4,6}[A-Z0-9]{4,5}\b")
_PEM_BLOCK = re.compile(r"-----BEGIN [A-Z ]+-----[A-Za-z0-9+/=\s]*+-----END [A-Z ]+-----")


def _unquoted(value: str) -> str:
    return value.partition(" #")[0].strip().rstrip(",;").strip("\"'")


def _is_filled_in(value: str) -> bool:
    return len(value) > 3 and not _PLACEHOLDER.search(value)


def _is_generated(value: str) -> bool:
    return bool(_GENERATED.fullmatch(value)) and looks_random(value.encode()) and _is_filled_in(value)


def _is_like_a_password(word: str) -> bool:
    """Unlike a translation or a constant, as in `password: Kennwort`, and unlike `SHA256`."""
    has_both = re.search(r"[\d!@#%^&*]", word) and re.search("[a-z]", word)
    return bool(has_both) and " " not in word and len(word) >= 6 and _is_filled_in(word)


def _is_table_of_passwords(name: str, lines: list[str]) -> bool:
    """As browsers, password managers and AWS export them, or as people keep them in a sheet."""
    for index, line in enumerate(lines[:5]):
        if len(line) > 1000 or not _PASSWORD_TITLE.search(line.lower()):
            continue
        header, *rows = csv.reader(
            lines[index:], delimiter=max(",;\t|", key=line.count), skipinitialspace=True
        )
        titles = [title.strip(" *").lower() for title in header]
        columns = [column for column, title in enumerate(titles) if _PASSWORD_TITLE.fullmatch(title)]
        others = (title for column, title in enumerate(titles) if column not in columns)
        if max(len(title.split()) for title in titles) > 3 or not any(map(_ACCOUNT_TITLE.search, others)):
            continue
        if _PROSE_NAME.search(name) and sum(len(row) > 1 for row in rows) < 0.7 * len(rows):
            continue  # a document with a table in it
        for column in columns:
            values = [value for row in rows if column < len(row) and (value := row[column].strip(" -:"))]
            if sum(map(_is_filled_in, values)) * 2 >= max(1, len(values)):
                return True
    return False


def _is_secret(name: str, key: str, value: str) -> bool:
    """Whether one setting makes a secret of the file of settings that has this name."""
    value, is_code = _unquoted(value), _CODE_NAME.search(name)
    if not key.isupper() and not _TELLING_NAME.search(name) and secret_spans(value):
        return False  # ordinary settings, for which masking is enough
    url = _URL_PASSWORD.search(value)
    value, is_password = url[1] if url else value, url or _SECRET_SETTING.search(key)
    may_be_key = is_password or key.endswith("_KEY") or (_TELLING_NAME.search(name) and not is_code)
    if may_be_key and _is_generated(value) and "PUBLI" not in key.upper():
        return True
    if not is_password or is_template(name):  # templates are full of defaults such as `postgres`
        return False
    if not is_code and (key.isupper() or (_SECRETS_NAME.search(name) and " " not in value)):
        return _is_filled_in(value)
    return _is_like_a_password(value)


def _is_settings_of_secrets(name: str, lines: list[str]) -> bool:
    """An environment file with a secret in it, or settings of any syntax under a name that says so."""
    is_code, is_telling = bool(_CODE_NAME.search(name)), bool(_TELLING_NAME.search(name))
    if not is_telling and (is_code or _PROSE_NAME.search(name)):
        return False
    if lines[0].startswith("{"):
        pairs: list[tuple[str, str]] = _JSON_SETTING.findall("\n".join(lines))
        if len(pairs) > _FEW_SETTINGS and not _SECRETS_NAME.search(name):
            return False  # data, or a log
        # A sample request may well have a password in it.
        return any(_is_secret(name, *pair) for pair in pairs if is_telling or _is_generated(pair[1]))
    lines = [line for line in lines if not line.startswith(("#", ";", "//", "[", "@echo", "---"))]
    if is_telling and not is_code and 0 < len(lines) <= 3 and not any(map(_SETTING.fullmatch, lines)):
        return all(" " not in line for line in lines) and _is_like_a_password(lines[-1])  # a bare token
    shape = _SETTING if is_telling else _ASSIGNMENT
    # A key in a value takes many lines.
    if sum(bool(shape.match(line) or _GENERATED.fullmatch(line)) for line in lines) < 0.8 * len(lines):
        return False
    settings = filter(None, map(_SETTING.match, lines))
    # In code, a value with no quotes is an expression.
    return any(_is_secret(name, *each.groups()) for each in settings if not is_code or each[2][:1] in "'\"")


def _is_list_of_passwords(name: str, lines: list[str]) -> bool:
    """Entries that each have a password, or a file that is called just that and has no sentences."""
    if _CODE_NAME.search(name):
        return False
    labelled = {entry[1] for entry in map(_LABELLED_PASSWORD.fullmatch, lines) if entry}
    if sum(map(_is_filled_in, labelled)) >= max(2, len(lines) / 8):
        accounts = sum(bool(_ACCOUNT_TITLE.search(line.partition(":")[0].lower())) for line in lines)
        if accounts >= len(labelled) and sum(":" in line for line in lines) >= 0.6 * len(lines):
            return True
    if not _PASSWORDS_NAME.fullmatch(name):
        return False
    entries = [words for line in lines if len(words := line.split()) <= 8]
    if len(entries) == len(lines) and not _PROSE_NAME.search(name) and not lines[-1].endswith("."):
        return True
    return sum(any(map(_is_like_a_password, words)) for words in entries) * 5 >= len(lines)


def _is_list_of_codes(name: str, text: str, lines: list[str]) -> bool:
    if len(text) > 3000 or _CODE_NAME.search(name) or not _RECOVERY.search(f"{name} {text[:500]}".lower()):
        return False
    entries = [entry for line in lines for entry in _BETWEEN_CODES.split(line) if entry]
    lengths = [
        len(each) for each in entries if len(each) >= 6 and _CODE.fullmatch(each) and not _DATE.match(each)
    ]
    if max(map(lengths.count, lengths), default=0) >= max(4, len(entries) / 4):
        return True
    if _RECOVERY.search(name.lower()) and len({len(each) for each in entries}) == 1 and " " not in entries[0]:
        return True  # nothing but codes
    if _LONG_CODE.search(text) and (len(lines) <= 3 or _RECOVERY.search(f"{name} {lines[0]}".lower())):
        return True
    # A wallet's phrase is 12 or 24 short words, under at most a title.
    words = " ".join(entry for entry in entries if not _RECOVERY.search(entry.lower())).split()
    return len(words) in (12, 24) and all(re.fullmatch("[a-z]{3,8}", word) for word in words)


def _is_only_a_key(name: str, text: str) -> bool:
    if is_key_name(name):
        words = text.split(maxsplit=20)
        if len(words) == 1 or any(map(_is_generated, words)):
            return True
    if not text.lstrip().startswith(("--", "Bag Attributes")) or len(spans := secret_spans(text)) != 1:
        return False
    rest = _PEM_BLOCK.sub("", text[: spans[0][0]] + text[spans[0][1] :])  # its certificates
    return not rest.strip() or text.startswith("Bag Attributes")


def secret_content(name: str, text: str) -> str | None:
    """Why a whole file is a store of secrets, given its name without the folder, and its text."""
    head = text[:_HEAD].lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    has_heading = head.startswith("# ") and _PROSE_NAME.search(name)  # which would pass for a comment
    if not has_heading and (why := by_format(head)):
        return why
    if not (lines := [bare for line in head.split("\n", 200)[:200] if (bare := line.strip())]):
        return None
    if _is_only_a_key(name, head):
        return KEY
    if _is_table_of_passwords(name, lines) or _is_list_of_passwords(name, lines):
        return PASSWORDS
    if _is_settings_of_secrets(name, lines):
        return CREDENTIALS
    return _CODES if _is_list_of_codes(name, head, lines) else None


def secret_file(name: str, data: bytes, document: Document | None = None) -> str | None:
    """Like `secret_content`, for a file as it was read. Without a document, no reader could read it."""
    if data.startswith(b"PK") and is_key_name(name):  # Keynote
        return None
    if document is None and is_key_name(name):
        return KEY
    if document is None or not document.verbatim:
        # A reader may drop the very syntax that tells the format. That syntax is ASCII, also in UTF-16.
        source = data[:_HEAD].replace(b"\0", b"").decode("ascii", "ignore")
        if document is None or document.parts:  # parts stand or fall one by one
            return by_format(source)
        if why := secret_content(name, source):
            return why
    text = ""
    for block in document.blocks:
        if len(text) >= _HEAD or block.type:  # an attachment is judged apart from its mail
            break
        text += block.text[:_HEAD]
    return secret_content(name, text)
