"""Files that are secrets by their name alone, also when a backup or a copy has added to it."""

import re
from functools import cache

from ..patterns import Matcher, matcher

SECRET_NAMES = (
    # Keys and key stores
    "*.pem", "*.p12", "*.pfx", "*.ppk", "*.jks", "*.keystore", "*.keytab", "id_rsa*", "id_dsa*",
    "id_ecdsa*", "id_ed25519*", "ssh_host_*_key", "secring.gpg", "wallet.dat",
    # Password managers and browsers
    "*.kdbx", "*.kdb", "*.psafe3", "*.1pif", "*.1pux", "*.keychain", "*.keychain-db", "*.keyring",
    "bitwarden_*export*", "1password emergency kit*", "key3.db", "key4.db", "login data",
    # Environments
    "*.env", ".env.*", "*.env.local", "*.env.dev", "*.env.development", "*.env.staging", "*.env.prod",
    "*.env.production", "env.local", "env.dev", "env.development", "env.staging", "env.prod",
    "env.production", "*.envrc", "*.flaskenv", ".dev.vars",
    # Clouds and deployments
    "credentials", "credentials*.json", "*_credentials.json", "*-credentials.json", "client_secret*.json",
    "service-account*.json", "service_account*.json", "serviceaccountkey*.json", "*accesskeys.csv",
    "rootkey.csv", "secrets.json", "secrets.toml", "secrets.yaml", "secrets.yml", "secrets.ini",
    "secrets.properties", "secrets.*.json", "secrets.*.toml", "secrets.*.yaml", "secrets.*.yml",
    "kubeconfig", "*.kubeconfig", "kubeconfig*.yaml", "kubeconfig*.yml", "*.tfstate", "*.tfvars",
    "*.tfvars.json", "*.publishsettings", "wp-config.php", "rclone.conf",
    # Logins that programs keep
    "*.netrc", "_netrc", "*.npmrc", ".yarnrc.yml", "*.pypirc", "*.pgpass", "pgpass.conf", ".my.cnf",
    ".mylogin.cnf", "*git-credentials", ".credentials*", "*.htpasswd", ".dockercfg", ".s3cfg", ".boto",
    ".authinfo", ".msmtprc", ".fetchmailrc", ".vault-token", ".vault_pass*", ".terraformrc",
    ".databrickscfg", ".smbcredentials", ".*_history",
)  # fmt: skip
# Folders that hold nothing but secrets, and files that are secrets in a folder of one name.
SECRET_FOLDERS = (".ssh", ".gnupg", ".password-store", ".aws", ".azure", ".kube", ".secrets")
SECRET_PATHS = (
    ".docker/config.json", ".config/gcloud", ".config/rclone", ".config/op", "gh/hosts.yml",
    ".m2/settings.xml", ".gradle/gradle.properties", ".cargo/credentials.toml", ".composer/auth.json",
    ".codex/auth.json", ".kaggle/kaggle.json", "huggingface/token", "huggingface/stored_tokens",
)  # fmt: skip
_PLACES = frozenset((*SECRET_FOLDERS, *SECRET_PATHS))

# What backups, downloads and file managers add to a name: before its extension, or after it.
_ADDED_WORDS = (
    "bak|bck|bkp|backup|old|orig|original|save|saved|prev|previous|new|tmp|swp|copy|kopie|copie|copia"
    "|txt|text|rtf|gz|bz2|xz|zst"
)
_ADDED = rf"(?:[~#]|[ ._-]+(?:{_ADDED_WORDS})\d*|[ ._-]+\d[\dtz:]*| ?\([^()]*\))*"
_BEFORE = r"(?:#|copy of |backup of )?"
# A template has the real file's name and one of these words. Its content decides.
_TEMPLATE = re.compile(r"(?<![a-z])(?:example(?!\.(?:com|org|net))|sample|template|tmpl|dist)(?![a-z])", re.I)


def _expression(glob: str) -> str:
    parts = re.split(r"(?<=[^*])(?=\.)", glob)
    return _BEFORE + "".join(
        ".*".join(map(re.escape, part.split("*"))).replace("\\ ", " ") + _ADDED for part in parts
    )


def _name_expressions() -> list[str]:
    """For each of SECRET_NAMES, a regular expression for the names, in lower case, that it covers."""
    return [_expression(glob) for glob in SECRET_NAMES]


def suspect_expression() -> str:
    """Matches each name, in lower case, for which `secret_name` or `secret_place` may give a reason."""
    places = (re.escape(place.rpartition("/")[2]) for place in _PLACES)
    return "|".join((*_name_expressions(), *places))


@cache
def _matcher() -> Matcher:
    return matcher([*_name_expressions(), _expression("*.key")])


def _matching(name: str) -> list[int]:
    return _matcher()(name.encode("utf-8", "replace").lower())


def is_template(name: str) -> bool:
    return bool(_TEMPLATE.search(name))


def is_key_name(name: str) -> bool:
    """Keynote's presentations share the extension `.key` with keys, so the content must decide."""
    return len(SECRET_NAMES) in _matching(name)


def secret_name(name: str) -> str | None:
    """Why a file of this name, without its folder, is a secret."""
    first = min(_matching(name), default=len(SECRET_NAMES))
    if first == len(SECRET_NAMES) or is_template(name):
        return None
    return f"named like a secret ({SECRET_NAMES[first]})"


def secret_place(folder: str, name: str) -> str | None:
    """Why an entry is a secret by its name and that of its folder."""
    place = name if name in _PLACES else f"{folder}/{name}"
    return f"named like a secret ({place})" if place in _PLACES else None
