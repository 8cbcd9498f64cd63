"""Finds the tokens that services issue, by their documented prefixes or by the label before them."""

import re
from collections.abc import Iterator
from functools import cache

from ..patterns import compiled

Span = tuple[int, int]

_ALNUM, _WORD, _URL64 = "[A-Za-z0-9]", "[A-Za-z0-9_]", "[A-Za-z0-9_-]"
_HEX, _BASE64, _UPPER = "[a-fA-F0-9]", "[A-Za-z0-9+/]", "[A-Z0-9]"
_WRAP = r"(?:\r?\n[> ]{0,8})"  # where a page or a mail breaks a long token
_HYPHEN = f"-?{_WRAP}?"  # PDF readers drop one that ends a line
_IS = r"""[\\"'`* \t]{0,8}(?:[:=|]|=>)[\\"'`* \t]{0,8}"""  # between a label and its value

# Each token's prefix, the characters that follow it, and their least number.
_PREFIXED = (
    ("(?:AKIA|ASIA|ABIA|ACCA)", _UPPER, 16),  # AWS
    ("ABSK", _BASE64, 100),
    ("gh[pousr]_", _ALNUM, 30),  # GitHub
    ("github_pat_", _WORD, 40),
    ("gl(?:pat|(?:dt|rt|ptt|cbt|oas|soat|agent)-)", _URL64, 20),  # GitLab
    (
        f"sk(?:{_HYPHEN}(?:proj|svcacct|ant{_HYPHEN}api)|-(?:ant|admin|or|None)-)",
        _URL64,
        20,
    ),  # OpenAI, Anthropic, OpenRouter
    ("sk-", _ALNUM, 32),
    ("(?:gsk_|xai-|pplx-|r8_|hf_|api_org_)", _ALNUM, 30),  # Groq, xAI, Perplexity, Replicate, Hugging Face
    ("(?:nvapi-|pcsk_|lsv2_(?:pt|sk)_)", _URL64, 40),  # NVIDIA, Pinecone, LangSmith
    ("AIza", _URL64, 35),  # Google
    ("GOCSPX", _URL64, 24),
    (r"ya29\.", "[A-Za-z0-9_.-]", 30),
    ("1//0", _URL64, 40),
    (rf"(?:xox[abeoprs]|xapp){_HYPHEN}\d", _URL64, 18),  # Slack
    ("[sr]k_(?:live|test)_", _ALNUM, 16),  # Stripe
    ("whsec_", _BASE64, 24),
    ("sq0(?:atp|csp)-", _URL64, 22),  # Square
    ("shp(?:at|ca|pa|ss)_", _HEX, 32),  # Shopify
    (r"SG\.", "[A-Za-z0-9_.-]", 64),  # SendGrid
    ("SK", "[a-f0-9]", 32),  # Twilio
    ("xkeysib-", _URL64, 64),  # Brevo
    ("npm_", _ALNUM, 36),
    ("pypi-Ag", _URL64, 40),
    ("rubygems_", _HEX, 48),
    ("dckr_(?:pat|oat)_", _URL64, 24),  # Docker
    ("do[opr]_v1_", _HEX, 64),  # DigitalOcean
    ("dapi", _HEX, 32),  # Databricks
    (r"hv[sbr]\.", _URL64, 24),  # Vault
    (rf"{_ALNUM}{{14}}\.atlasv1\.", _URL64, 50),  # Terraform
    (r"dp\.(?:pt|st|sa|ct)\.", "[A-Za-z0-9_.-]", 40),  # Doppler
    ("tskey-[a-z]{3,8}-", _URL64, 20),  # Tailscale
    ("(?:glsa_|glc_|sntry[su]_)", "[A-Za-z0-9+/_]", 32),  # Grafana, Sentry
    ("(?:lin_api_|ntn_|secret_|nfp_|sbp_)", _ALNUM, 36),  # Linear, Notion, Netlify, Supabase
    ("(?:ATATT3|figd_|PMAK-|pscale_(?:tkn|pw)_)", _URL64, 32),  # Atlassian, Figma, Postman, PlanetScale
    ("sb_secret_", _URL64, 20),
    (r"sl\.(?:u\.)?", _URL64, 120),  # Dropbox
    (r"\d{8,10}:AA", _URL64, 32),  # Telegram
    (r"[A-Za-z0-9_~.]{3}\dQ~", "[A-Za-z0-9_~.-]", 31),  # Microsoft Entra
    (f"AGE{_HYPHEN}SECRET{_HYPHEN}KEY{_HYPHEN}1", _UPPER, 50),
    ("ops_eyJ", _BASE64, 100),  # 1Password
    ("A3-[A-Z0-9]{6}-", "[A-Z0-9-]", 29),
    ("[xyz]prv", _ALNUM, 100),  # a Bitcoin wallet's master key
    # A private key's PEM text, in base64 once more, as Kubernetes keeps it.
    ("LS0tLS1CRUdJTiB(?:SU0EgUFJJVkFU|QUklWQVRF|FQyBQUklWQVRF|PUEVOU1NIIFBSSVZB)", _BASE64, 20),
)
# Likewise for values that have no prefix. The label stays.
_LABELLED = (
    (rf"(?i:(?:aws.?)?secret.?access.?key|aws.?secret.?key)(?:{_IS}| )", _BASE64, 40),
    (rf"(?i:(?:aws.?)?session.?token){_IS}", _BASE64, 100),
    (rf"(?i:private.?key|preshared.?key){_IS}", _BASE64, 42),  # WireGuard
    (rf"(?:AccountKey|SharedAccessKey|client-key-data){_IS}", _BASE64, 40),  # Azure, Kubernetes
    (rf"_auth(?:Token)?{_IS}", _URL64, 30),  # npm
    ("Bearer ", "[A-Za-z0-9+/_.~-]", 24),
    (r"hooks\.slack\.com/(?:services|workflows|triggers)/", "[A-Za-z0-9/]", 40),
    (r"discord(?:app)?\.com/api/webhooks/\d{1,24}/", _URL64, 60),
    (r"otpauth://[^\s]{1,200}?[?&;]secret=", _ALNUM, 16),
)
_JWT_PART = rf"(?:{_WRAP}?{_URL64})"
# Tokens of other shapes: how each starts, and the whole of it.
_OTHERS = (
    (
        rf"eyJ{_JWT_PART}{{10,}}{_WRAP}?\.",  # a JSON Web Token
        rf"eyJ{_JWT_PART}++{_WRAP}?\.{_JWT_PART}{{16,}}+{_WRAP}?\.{_JWT_PART}{{20}}{_URL64}*",
    ),
    (r"[a-f0-9]{32}-us\d", r"[a-f0-9]{32}-us\d\d?"),  # Mailchimp
)

_START = r"(?:^|[^A-Za-z0-9]|\\[nrt]|%[0-9A-Fa-f]{2}|\x1b\[[0-9;]*m)"
# These cannot go on in the next line.
_COMPLETE = re.compile(rb"A[BCKS][CI]A.{16}|gh._.{36}|AIza.{35}|hf_.{34}|npm_.{36}|sk-\w{48}|.*=")
_NEXT_LINE = re.compile(rf"{_WRAP}([A-Za-z0-9+/_.-]*[A-Za-z0-9]=*+)(?=[\s\"'.,;)]|$)".encode())
_AWS_SECRET = re.compile(rb"(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{40}(?![A-Za-z0-9+/])")
_KIND_CHANGE = re.compile(rb"(?=[a-z][A-Z0-9]|[A-Z][0-9]|[0-9][A-Za-z]|[A-Z]{2}[a-z])")
_CAPITALS_AND_DIGITS = re.compile(rb"(?=.*[0-9])[A-Z0-9]{8,}")
_WORDS = re.compile(rb"[a-z]{3}[_/.-][a-z]{3}|[a-z]{4}[A-Z][a-z]{4}|[A-Z]{3}[_-][A-Z]{3}")


def looks_random(word: bytes) -> bool:
    """Words, paths and identifiers seldom switch between capitals, small letters and digits."""
    sample = word[:200]
    return len(_KIND_CHANGE.findall(sample)) >= max(2, len(sample) / 5)


@cache
def _candidates() -> re.Pattern[bytes]:
    """This runs over all the text. It finds only beginnings: whole tokens would make it large and slow."""
    starts = [f"{start}(?:{_WRAP}?{characters}){{8}}" for start, characters, _ in (*_PREFIXED, *_LABELLED)]
    return compiled(f"{_START}({'|'.join((*starts, *(start for start, _ in _OTHERS)))})")


@cache
def _tokens() -> re.Pattern[bytes]:
    """The one group that takes part in a match is the token."""

    def body(characters: str, least: int) -> str:
        return f"(?:{_WRAP}?{characters}){{{least}}}{characters}*={{0,2}}"

    choices = (
        *(f"({prefix}{body(characters, least)})" for prefix, characters, least in _PREFIXED),
        *(f"{label}({body(characters, least)})" for label, characters, least in _LABELLED),
        *(f"({whole})" for _, whole in _OTHERS),
    )
    return re.compile("|".join(choices).encode())


def _is_token(token: bytes, is_labelled: bool) -> bool:
    if token.startswith((b"AKIA", b"ASIA", b"ABIA", b"ACCA")) and not is_labelled:
        joined = token.translate(None, b"\r\n> =")
        return len(joined) == 20 and (joined == token or token.startswith(b"AKIA") or looks_random(joined))
    # After a label may come a path or a variable's name, and after a prefix a list of words.
    is_doubtful = b"\n" in token or (is_labelled and _WORDS.search(token))
    return not is_doubtful or _is_generated(token.translate(None, b"\r\n> "))


def _is_generated(word: bytes) -> bool:
    return looks_random(word) or bool(_CAPITALS_AND_DIGITS.fullmatch(word.rpartition(b"-")[2]))


def token_spans(text: bytes) -> Iterator[Span]:
    at = 0
    while candidate := _candidates().search(text, at):
        at = max(candidate.start(1) + 1, candidate.end() - 64)  # so that no long text is read again
        if not (match := _tokens().match(text, candidate.start(1))):
            continue
        start, end = match.span(match.lastindex or 0)
        token = text[start:end]
        if not _is_token(token, start > match.start()):
            at = text.find(b"\n", start, end) if b"\n" in token else end
            continue
        # The secret half of AWS's pair has no prefix, and often no label.
        half = token.startswith((b"AKIA", b"ASIA")) and _AWS_SECRET.search(text, end, end + 200)
        if half and not half[0].islower() and (looks_random(half[0]) or not _WORDS.search(half[0])):
            yield half.span()
        if not _COMPLETE.fullmatch(token):
            while (
                (more := _NEXT_LINE.match(text, end))
                and _is_generated(more[1])
                and not _tokens().match(more[1])
            ):
                end = more.end()
        at = end - text.endswith(b".", 0, end)  # a sentence's full stop
        yield start, at
