"""Tells a file that is a store of secrets from a document that merely holds or mentions one.

Each test looks at the shape of the whole file. A how-to that quotes such a file has other text around it,
so it stays, and what it quotes is masked.
"""

import csv
import re
from functools import cache

from ..document import Document
from ..patterns import Matcher, matcher
from .masking import secret_spans
from .names import is_key_name, is_template
from .tokens import looks_random

HEAD = 16_000  # characters that are looked at
KEY = "holds a private key"
_EXPORT = "is a list of passwords"
_CREDENTIALS = "is a file of credentials"
_CODES = "is a list of recovery codes"

_JSON = r"\s*[\[{].*"
_XML = r"\s*<(?:\?xml[^>]*>\s*<)?"
_COMMENTS = r"(?:\s*[#;][^\n]*\n)*\s*"
_INI = rf"{_COMMENTS}\[[^\]\n]+\][ \t]*\n(?:.*\n)?[ \t]*"  # up to the start of any later line
_YAML = rf"{_COMMENTS}(?:---\s*)?(?:apiversion|kind|clusters|current-context|data|metadata):"
_VALUE = r'"\s*:\s*"[^"<${\s][^"\s]{7,}"'
# How the formats of known programs begin, in lower case.
_FORMATS = {
    KEY: (
        rf"{_COMMENTS}\[interface\](?:.*\n)?\s*privatekey\s*=\s*[a-z0-9+/]{{42}}",  # WireGuard
        rf"{_COMMENTS}age-secret-key-1[a-z0-9]{{40}}",
        r"\s*putty-user-key-file-\d: .*private-lines: ",
        rf"{_COMMENTS}(?:client|dev t[au][np])\s.*<(?:key|tls-auth|tls-crypt)>[^<]{{100}}",  # OpenVPN
        r'\s*\{\s*(?:"keys"\s*:\s*\[\s*\{)?[^{}]*(?:"kty"[^{}]*"[dk]"|"[dk]"[^{}]*"kty")\s*:',  # JWK
        r'\s*\{[^{}]*"crypto"\s*:\s*\{.*"ciphertext".*"kdf"',  # an Ethereum wallet
        rf"{_XML}rsakeyvalue>.*<d>",
    ),
    _EXPORT: (
        # Bitwarden
        r'\s*\{\s*"encrypted"\s*:\s*(?:false|true)\s*,.*"(?:items|enckeyvalidation_do_not_edit)"',
        rf'{_JSON}"(?:encryptedpassword|securecontents|authentifiant)"\s*:',  # Firefox, 1Password, Dashlane
        rf'{_JSON}"vaults"\s*:.*"(?:password|loginfields)"',  # Proton Pass, 1Password
        rf'{_JSON}"secret"\s*:\s*"[a-z2-7]{{16,}}=*".*"(?:issuer|digits|period|otp)"',  # authenticators
        rf"{_XML}(?:keepassfile|pwlist)\b",
        rf"{_XML}filezilla3\b.*<pass\b",
        rf"{_XML}wlanprofile\b.*<keymaterial>",
        r"\s*otpauth(?:-migration)?://\S+\s*(?:$|otpauth)",
        r"# (?:netscape )?http cookie file",
        r"\s*(?:1password )?emergency kit\s.*a3-[a-z0-9]{6}-",
    ),
    _CREDENTIALS: (
        r'\s*\{[^{}]*"type"\s*:\s*"service_account"[^{}]*"private_key"\s*:\s*"[^"]{100}',  # Google
        rf'\s*\{{(?:\s*"(?:installed|web|credentials|accesskey|tokens?)"\s*:\s*\{{)?[^{{}}]*'
        rf'"(?:client_?secret|refresh_?token|secretaccesskey|tunnelsecret){_VALUE}',
        rf'\s*\{{\s*"auths"\s*:.*"(?:auth|password|identitytoken){_VALUE}',  # Docker
        rf'\s*\{{\s*"appid"[^{{}}]*"password{_VALUE}',  # Azure
        rf'\s*\{{\s*"username"\s*:\s*"[^"]*"\s*,\s*"(?:key|password){_VALUE}\s*\}}\s*$',  # Kaggle
        r'\s*\{[^{}]*"terraform_version"[^{}]*"lineage"',
        r'\s*\{\s*"(?:unseal_keys_b64|keys_base64)"|\s*unseal key 1: \S{40}',  # Vault
        rf"{_INI}(?:aws_secret_access_key|secret_access_key|secret_key)\s*=\s*[a-z0-9+/]{{20}}",
        rf'{_INI}token\s*=\s*\{{"access_token"',  # rclone
        rf"{_COMMENTS}\[(?:client|distutils|pypi|connection)\](?:.*\n)?(?:password|psk)\s*[=:]\s*[^\s<$]{{6}}",
        rf"{_COMMENTS}(?:(?:ctrl_interface|update_config|country)=[^\n]*\s*)*network=\{{.*psk=",
        rf"{_YAML}.*\busers:.*\b(?:client-key-data|token|password): +[\"']?[^\s<${{\"']{{8}}",  # kubeconfig
        rf"{_COMMENTS}(?:---\s*)?apiversion: v1\n(?:kind: secret\n(?:.*\n)?(?:string)?data:\n"
        rf" +[^\n]+: +[\"']?[^\s<${{\"']{{6}}|data:\n.*\nkind: secret\n)",
        rf"{_COMMENTS}machine\s+\S+\s+login\s+\S+\s+password\s+\S",  # netrc
        r"(?:\s*https?://[^\s:/@]+:[^\s@]+@\S+)+\s*$",  # git's credential store
        rf"{_COMMENTS}[\w.*-]+:(?:\d+|\*):[\w*-]+:[\w*.@-]+:\S+\s*(?:$|[\w.*-]+:(?:\d{{4}}|\*):)",  # pgpass
        r"(?:[\w.@-]+:[*!][^\n]*\n)*[\w.@-]+:(?:\$(?:apr1|[156y]|2[aby])\$|\{sha\})",  # htpasswd, shadow
        r"\$ansible_vault;",
        r"\s*<\?php.*define\(\s*.db_password.\s*,\s*['\"][^'\"]+['\"].*\$table_prefix",  # WordPress
    ),
}
_REASONS = [reason for reason, formats in _FORMATS.items() for _ in formats]

_SECRET_WORD = (
    r"pass(?:word|wd|phrase|wort)?|pwd?|secret|token|credentials?"
    r"|(?:api|access|secret|private|app|auth|master|encryption|signing|licen[sc]e)[ _.-]?key(?:_base)?"
)
_SETTING = re.compile(r"""[ \t]*(?:export |set |\$env:|- )?["']?([\w.$-]{1,80})["']?[ \t]*[=:][ \t]*(.*)""")
_SECRET_SETTING = re.compile(rf"(?:^|[_.$-]|(?<=[a-z])(?-i:(?=[A-Z])))(?:{_SECRET_WORD})$", re.I)
_VARIABLE = re.compile(r"(?:export |set |\$env:)?[A-Z][A-Z0-9_]*=")
_URL_PASSWORD = re.compile(r"://[^\s:/@]*:([^\s@]+)@")
_PLACEHOLDER = re.compile(
    r"^(?:[$<%{\[(]|(?:true|false|yes|no|y|n|on|off|none|null|nil|n/a|todo|tbd|required|optional|string|str"
    r"|secret|password|pass|token|test|\d{1,3}|\W*|x+)$)"
    r"|your|change.?(?:me|this|it)|replace|example|placeholder|dummy|[_ -]here$|xxx|\.\.\.|\*\*\*|\w\(|\w\[",
    re.I,
)
_PROSE_NAME = re.compile(r"\.(?:md|markdown|rst|org|adoc|tex|html?|pdf|docx?|odt|eml|mbox)$", re.I)
_CODE_NAME = re.compile(r"\.(?:py|[cm]?[jt]sx?|go|rs|rb|php|java|kt|swift|cs|[ch]|cpp|mk)$|^makefile$", re.I)
_TELLING_NAME = re.compile(
    r"(?<![a-z])(?:secrets?|credentials?|creds|passwords|passw(?:ö|oe)rter|logins|(?:api)?keys|tokens?)(?![a-z])",
    re.I,
)
_PASSWORDS_NAME = re.compile(
    r"(?:(?:my|all|old)[ _-])?(?:passwords?|passw(?:ö|oe)rter|logins)[\W\d_]*(?:\.\w+)*", re.I
)
_PASSWORD_COLUMN = re.compile(
    r"(?:login[ _])?(?:password|passwd|pwd|passwort|kennwort|mot de passe|contraseña|senha|wachtwoord|пароль"
    r"|密码|パスワード)|secret access key|(?:api|secret)[ _]?key|client[ _]secret|otp ?secret|cvv|cvc"
)
_RECOVERY = re.compile(
    r"(?:recovery|backup|back-up|scratch|emergency)[ _-](?:verification[ _-])?(?:code|key|phrase)"
    r"|seed[ _-](?:phrase|words)|mnemonic|wiederherstellungs",
    re.I,
)
_CODE = re.compile(r"(?=[a-z -]{0,12}\d)[a-z0-9]{4,16}(?:[ -][a-z0-9]{3,8}){0,7}", re.I)
_DATE = re.compile(r"\d{4}-\d\d|[a-z]+ \d{4}$", re.I)
_NUMBERING = re.compile(r"(?:^|\s)(?:\d{1,2}[.)]|[*•☐-])\s+|\s{2,}")
_LONG_CODE = re.compile(
    r"\b(?:\d{6}-){7}\d{6}\b|\b(?:[A-Z0-9]{4,5}-){4,6}[A-Z0-9]{4,5}\b"
)  # BitLocker, Apple
_PUBLIC_BLOCK = re.compile(r"-----BEGIN [A-Z ]+-----[A-Za-z0-9+/=\s]*-----END [A-Z ]+-----")


@cache
def _formats() -> Matcher:
    return matcher(f"(?:{each}).*" for formats in _FORMATS.values() for each in formats)


def _by_format(head: str) -> str | None:
    found = _formats()(head.replace("\r\n", "\n").encode("ascii", "replace").lower())
    return _REASONS[min(found)] if found else None


def _is_real(value: str, in_template: bool = False) -> bool:
    """Whether a value is more than a blank to fill in. Templates are full of defaults such as `postgres`."""
    value = value.partition(" #")[0].strip().rstrip(",;").strip("\"'")
    if in_template and not (len(value) >= 16 and looks_random(value.encode())):
        return False
    return len(value) > 3 and not _PLACEHOLDER.search(value)


def _is_table_of_passwords(lines: list[str]) -> bool:
    """As browsers, password managers and AWS export them, or as people keep them in a sheet."""
    for index, line in enumerate(lines[:5]):
        if len(line) > 1000 or not _PASSWORD_COLUMN.search(line.lower()):
            continue
        separator = max(",;\t|", key=line.count)
        header, *rows = csv.reader(lines[index:], delimiter=separator, skipinitialspace=True)
        rows = [row for row in rows if len(row) > 1]
        if len(header) < 2 or len(rows) < (len(lines) - index - 1) / 4 or max(map(len, header)) > 40:
            continue
        for column, title in enumerate(header):
            if _PASSWORD_COLUMN.fullmatch(title.strip().lower()):
                values = [row[column].strip() for row in rows if column < len(row) and row[column].strip()]
                # In prose, a comma is followed by a space.
                if sum(_is_real(each) and " " not in each for each in values) * 2 >= max(1, len(values)):
                    return separator != "," or ", " not in line or len(rows) >= len(lines) - index - 1
    return False


def _is_settings_of_secrets(name: str, lines: list[str]) -> bool:
    """An environment file with a secret in it, or settings of any syntax under a name that says so."""
    lines = [line for line in lines if not line.startswith(("#", ";", "//", "[", "{", "}", "---"))]
    if _TELLING_NAME.search(name):
        shaped = sum(bool(_SETTING.match(line)) for line in lines)
    elif _PROSE_NAME.search(name) or _CODE_NAME.search(name):
        return False
    else:
        shaped = sum(bool(_VARIABLE.match(line)) for line in lines)
    if shaped < 0.8 * len(lines):
        return False
    in_template, is_code = is_template(name), bool(_CODE_NAME.search(name))
    for setting in filter(None, map(_SETTING.match, lines)):
        key, value = setting.groups()
        if url := _URL_PASSWORD.search(value):
            value = url[1]
        elif not _SECRET_SETTING.search(key) or (is_code and not value.startswith(("'", '"'))):
            continue
        if _is_real(value, in_template) and (_VARIABLE.match(setting[0]) or not _is_wording(value)):
            return True
    return False


def _is_wording(value: str) -> bool:
    """A translation, a description or a lexer's constant, as in `password: Enter it again`."""
    return " " in value.strip() or not re.search(r"[\d!@#%^&*+]", value)


def _is_list_of_passwords(name: str, lines: list[str]) -> bool:
    """A file that is called just that, and has short entries instead of sentences."""
    if not _PASSWORDS_NAME.fullmatch(name) or _CODE_NAME.search(name):
        return False
    entries = [words for line in lines if len(words := line.split()) <= 8]
    with_password = sum(bool(re.search(r"[^\W\d][\d!@#%&*]|\d[^\W\d]", " ".join(words))) for words in entries)
    return with_password * 4 >= len(lines)


def _is_list_of_codes(name: str, text: str, lines: list[str]) -> bool:
    if len(text) > 3000 or _CODE_NAME.search(name) or not _RECOVERY.search(f"{name} {text[:500]}"):
        return False
    entries = [entry for line in lines for entry in _NUMBERING.split(line) if entry]
    codes = [entry for entry in entries if _CODE.fullmatch(entry) and not _DATE.match(entry)]
    lengths = [len(code) for code in codes if len(code) >= 6]
    if max(map(lengths.count, lengths), default=0) >= max(4, len(entries) / 4):
        return True
    if _LONG_CODE.search(text) and (len(lines) <= 3 or _RECOVERY.search(f"{name} {lines[0]}")):
        return True
    # A wallet's phrase is 12 or 24 short words, under at most a title.
    words = " ".join(entry for entry in entries if not _RECOVERY.search(entry)).split()
    return len(words) in (12, 24) and all(re.fullmatch("[a-z]{3,8}", word) for word in words)


def _is_only_a_key(name: str, text: str) -> bool:
    if is_key_name(name):
        words = text.split()
        if len(words) == 1 or any(len(word) >= 16 and looks_random(word.encode()) for word in words[:20]):
            return True
    if not text.lstrip().startswith(("-", "Bag Attributes")) or not (spans := secret_spans(text)):
        return False
    rest = _PUBLIC_BLOCK.sub("", text[: spans[0][0]] + text[spans[-1][1] :])
    return len(spans) == 1 and (not rest.strip() or text.startswith("Bag Attributes"))


def secret_content(name: str, text: str) -> str | None:
    """Why a whole file is a store of secrets, given its name without the folder, and its text."""
    head = text[:HEAD].lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    if why := _by_format(head):
        return why
    if not (lines := [bare for line in head.split("\n", 200)[:200] if (bare := line.strip())]):
        return None
    if _is_only_a_key(name, head):
        return KEY
    if _is_table_of_passwords(lines) or _is_list_of_passwords(name, lines):
        return _EXPORT
    if _is_settings_of_secrets(name, lines):
        return _CREDENTIALS
    return _CODES if _is_list_of_codes(name, head, lines) else None


def secret_file(name: str, data: bytes, document: Document | None = None) -> str | None:
    """Like `secret_content`, for a file as it was read. Without a document, no reader could read it."""
    if data.startswith(b"PK") and is_key_name(name):  # Keynote
        return None
    if document is None and is_key_name(name):
        return KEY
    if document is not None and document.parts:  # each part stands or falls alone
        return None
    # A reader may drop the very syntax that tells the format, as that of JSON or XML.
    is_verbatim = document is not None and document.verbatim
    if not is_verbatim and (why := _by_format(data[:HEAD].decode("utf-8-sig", "replace"))):
        return why
    if document is None:
        return None
    text = ""
    for block in document.blocks:
        if len(text) >= HEAD or block.type:  # an attachment is judged apart from its mail
            break
        text += block.text[:HEAD]
    return secret_content(name, text)
