"""Knows the files in which programs keep or export secrets, by how each format begins."""

from functools import cache

from ..patterns import Matcher, matcher

KEY = "holds a private key"
PASSWORDS = "is a list of passwords"
CREDENTIALS = "is a file of credentials"

_JSON = r'\s*(?:\[\s*)?\{\s*(?:".*)?'
_XML = r"\s*<(?:\?xml[^>]*>\s*<)?"
_COMMENTS = r"(?:\s*[#;][^\n]*\n)*\s*"
_INI = rf"{_COMMENTS}\[[^\]\n]+\][ \t]*\n(?:.*\n)?[ \t]*"  # up to the start of any later line
_YAML = rf"{_COMMENTS}(?:---\s*)?(?:apiversion|kind|clusters|current-context|data|metadata):"
_VALUE = r'"\s*:\s*"[^"<${\s][^"\s]{7,}"'
# How the formats of known programs begin, in lower case.
_FORMATS = {
    KEY: (
        rf"{_COMMENTS}\[interface\](?:.*\n)?\s*privatekey\s*=\s*[a-z0-9+/]{{16}}",  # WireGuard
        rf"{_COMMENTS}age-secret-key-1[a-z0-9]{{16}}",
        r"\s*putty-user-key-file-\d: .*private-lines: ",
        rf"{_COMMENTS}(?:client|dev t[au][np])\s.*<(?:key|tls-auth|tls-crypt)>[^<]{{100}}",  # OpenVPN
        r'\s*\{\s*(?:"keys"\s*:\s*\[\s*\{)?[^{}]*(?:"kty"[^{}]*"[dk]"|"[dk]"[^{}]*"kty")\s*:',  # JWK
        r'\s*\{[^{}]*"crypto"\s*:\s*\{.*"ciphertext".*"kdf"',  # an Ethereum wallet
        rf"{_XML}rsakeyvalue>.*<d>",
    ),
    PASSWORDS: (
        # Bitwarden
        r'\s*\{\s*"encrypted"\s*:\s*(?:false|true)\s*,.*"(?:items|enckeyvalidation_do_not_edit)"',
        rf'{_JSON}"encryptedpassword{_VALUE}',  # Firefox
        rf'{_JSON}"(?:securecontents|authentifiant)"\s*:',  # 1Password, Dashlane
        rf'{_JSON}"vaults"\s*:.*"(?:password"\s*:\s*"|loginfields")',  # Proton Pass, 1Password
        rf'{_JSON}"secret"\s*:\s*"[a-z2-7]{{16,}}=*".*"(?:issuer|digits|period|otp)"',  # authenticators
        # Any other list of logins
        r'\s*(?:\{.*"(?:items|records|logins|entries|passwords|credentials)"\s*:\s*)?\[\s*\{'
        r'(?:[^{}]*"login"\s*:\s*\{(?:[^{}]|\{[^{}]*\})*|[^{}]*"(?:url|site|website|origin|login)"[^{}]*)'
        r'"password"\s*:\s*"[^"]{4}',
        rf'{_JSON}"sensitive"\s*:\s*1[^{{}}]*"type"\s*:\s*"password"',  # Enpass
        rf"{_XML}(?:keepassfile|pwlist)\b",
        rf"{_XML}filezilla3\b.*<pass\b",
        rf"{_XML}wlanprofile\b.*<keymaterial>",
        r"\s*otpauth(?:-migration)?://\S+\s*(?:$|otpauth)",
        r"# (?:netscape )?http cookie file",
        r"\s*(?:1password )?emergency kit\s.*a3-[a-z0-9]{6}-",
    ),
    CREDENTIALS: (
        r'\s*\{[^{}]*"type"\s*:\s*"service_account"[^{}]*"private_key"\s*:\s*"[^"]{100}',  # Google
        rf'\s*\{{(?:\s*"(?:installed|web|credentials|accesskey|tokens?)"\s*:\s*\{{)?[^{{}}]*'
        rf'"(?:client_?secret|refresh_?token|secretaccesskey|tunnelsecret){_VALUE}',
        rf'\s*\{{\s*"auths"\s*:.*"(?:auth|password|identitytoken){_VALUE}',  # Docker
        rf'\s*\{{\s*"appid"[^{{}}]*"password{_VALUE}',  # Azure
        rf'\s*\{{\s*"username"\s*:\s*"[^"]*"\s*,\s*"key{_VALUE}\s*\}}\s*$',  # Kaggle
        rf'{_JSON}"value{_VALUE}\s*,\s*"type"\s*:\s*"secret".*"_postman_variable_scope"',
        r'\s*\{[^{}]*"terraform_version"[^{}]*"lineage"',
        r'\s*\{\s*"(?:unseal_keys_b64|keys_base64)"|\s*unseal key 1: \S{40}',  # Vault
        rf"{_INI}(?:aws_secret_access_key|secret_access_key|secret_key)\s*=\s*[a-z0-9+/]{{20}}",
        rf'{_INI}token\s*=\s*\{{"access_token"',  # rclone
        rf"{_COMMENTS}\[(?:client|distutils|pypi|connection)\](?:.*\n)?(?:password|psk)\s*[=:]\s*[^\s<$]{{6}}",
        rf"{_COMMENTS}(?:(?:ctrl_interface|update_config|country)=[^\n]*\s*)*network=\{{.*psk=",
        rf"{_YAML}.*\busers:.*\b(?:client-key-data|token|password): +[\"']?[^\s<${{\"']{{8}}",  # kubeconfig
        rf"{_COMMENTS}(?:---\s*)?apiversion: v1\n(?:kind: secret\n(?:.*\n)?(?:string)?data:\n"
        rf" +[^\n]+: +[\"']?[^\s<${{\"']{{6}}|data:\n.*\nkind: secret\n)",
        rf'\s*\{{\s*"(?:apiversion|kind)".*"users"\s*:.*"(?:client-key-data|token){_VALUE}',
        r'\s*\{\s*"isencrypted"\s*:.*"values".*(?:accountkey|password)=',  # Azure Functions
        r'\s*\{\s*"(?:http-basic|github-oauth|gitlab-token)"\s*:',  # Composer
        rf"{_COMMENTS}(?:@?[\w-]*:?registry=[^\n]*\s*)*//\S+:_(?:authtoken|password)=[^\s$]",  # npm
        rf"{_COMMENTS}machine\s+\S+\s+login\s+\S+\s+password\s+\S",  # netrc
        r"(?:\s*https?://[^\s:/@]+:[^\s@]+@\S+)+\s*$",  # git's credential store
        rf"{_COMMENTS}[\w.*-]+:(?:\d+|\*):[\w*-]+:[\w*.@-]+:\S+\s*(?:$|[\w.*-]+:(?:\d{{4}}|\*):)",  # pgpass
        r"(?:[\w.@-]+:[*!][^\n]*\n)*[\w.@-]+:(?:\$(?:apr1|[156y]|2[aby])\$|\{sha\})",  # htpasswd, shadow
        r"\$ansible_vault;",
        r"\s*<\?php.*define\(\s*.db_password.\s*,\s*['\"][^'\"_]+['\"].*\$table_prefix",  # WordPress
    ),
}
_REASONS = [reason for reason, formats in _FORMATS.items() for _ in formats]


@cache
def _matcher() -> Matcher:
    return matcher(f"(?:{each}).*" for formats in _FORMATS.values() for each in formats)


def by_format(head: str) -> str | None:
    found = _matcher()(head.replace("\r\n", "\n").encode("ascii", "replace").lower())
    return _REASONS[min(found)] if found else None
