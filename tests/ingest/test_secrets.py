"""Stores of secrets are left out, and tokens and keys are masked. Every secret here is made at run time."""

import base64
import json
import random
import string
from itertools import pairwise
from textwrap import indent, wrap

import pytest
from documents import MAKERS, prose, read
from pdf_maker import make, printed
from secret_files import INNOCENT, SECRET, key, key_lines, noise
from trees import kept, write

from findwell.ingest.document import Block, Document, Skipped, all_blocks
from findwell.ingest.secrets import MASK, masked, masked_document, secret_name
from findwell.ingest.walk.rules import member_left_out

UPPER, HEX = string.ascii_uppercase + "234567", "0123456789abcdef"
TOKENS = [
    "AKIA" + noise(16, UPPER),
    "ghp_" + noise(36),
    "ghp_" + "a" * 36,
    "github_pat_" + noise(22) + "_" + noise(59),
    "glpat-" + noise(20),
    "sk-" + noise(48),
    "sk-proj-" + noise(70) + "_" + noise(80),
    "sk-ant-" + "api03-" + noise(93) + "AA",
    "hf_" + noise(34),
    "AIza" + noise(35),
    "GOCSPX-" + noise(28),
    "xoxb-" + "1234567890-1234567890-" + noise(24),
    "sk_live_" + noise(24),
    "whsec_" + noise(32),
    f"SG.{noise(22)}.{noise(43)}",
    "npm_" + noise(36),
    "pypi-" + "AgEIcHlwaS5vcmc" + noise(90),
    "dop_v1_" + noise(64, HEX),
    "hvs." + noise(90),
    "123456789:" + "AA" + noise(33),
    "AGE-SECRET-" + "KEY-1" + noise(58, UPPER),
    f"eyJ{noise(33)}.eyJ{noise(71)}.{noise(43)}",
    noise(32, HEX) + "-us12",
    base64.b64encode(key().encode()).decode(),
]
TOKEN = TOKENS[1]
KEY = key()


def mask(text):
    return masked([text])[0]


def assert_no_key(text, lines=None):
    assert not [
        line for line in lines or key_lines() if len(line) > 8 and (line[:8] in text or line[-8:] in text)
    ]


@pytest.mark.parametrize(
    "form",
    [
        "{}",
        "{}.bak",
        "{}~",
        "{}.old",
        "{}.txt",
        "{}.2026-05-12",
        "{} (1)",
        "{} copy 2",
        "Copy of {}",
        "#{}#",
        "{}.backup.20260512_1200.gz",
        "{stem} (1){dot}",
        "{stem} - Copy{dot}",
        "{stem}_old{dot}",
        "{stem}-2026-05-12{dot}",
    ],
)
def test_secret_names_hold_through_backups_and_copies(tmp_path, form):
    names = []
    for name in [
        "prod.env",
        "env.local",
        "secrets.prod.yaml",
        "kubeconfig.yaml",
        "wp-config.php",
        "credentials",
        "credentials.json",
        "Server.PEM",
        "id_ed25519",
        "ana_accessKeys.csv",
        "terraform.tfstate",
    ]:
        stem, dot, extension = name.partition(".")
        names.append(form.format(name, stem=stem, dot=dot + extension))
    assert [name for name in names if not (secret_name(name) and member_left_out(f"a/{name}"))] == []
    assert kept(write(tmp_path, dict.fromkeys(names, ""))) == set()


@pytest.mark.parametrize("name", SECRET)
def test_a_store_of_secrets_is_left_out_by_its_content(tmp_path, name):
    text = SECRET[name]
    for content in (text, "\ufeff" + text.replace("\n", "\r\n"), text.encode("utf-16")):
        skipped = read(tmp_path, name, content)
        assert isinstance(skipped, Skipped) and skipped.ignored


@pytest.mark.parametrize("name", INNOCENT)
def test_a_file_that_only_looks_like_a_secret_is_kept_whole(tmp_path, name):
    document = read(tmp_path, name, INNOCENT[name])
    assert kept(tmp_path) == {name} and isinstance(document, Document)
    assert mask(INNOCENT[name]) == INNOCENT[name]


def test_a_sheet_of_passwords_is_left_out(tmp_path):
    from xlsxwriter import Workbook

    with Workbook(tmp_path / "book") as book:
        sheet = book.add_worksheet()
        for row, cells in enumerate(
            [["Our accounts"], ["Site", "User", "Password"], ["Bank", "ana", noise(9)]]
        ):
            sheet.write_row(row, 0, cells)
    assert read(tmp_path, "accounts.xlsx", (tmp_path / "book").read_bytes()).ignored


def test_a_key_file_is_a_secret_and_a_keynote_is_not(tmp_path):
    assert read(tmp_path, "server.key", random.Random(1).randbytes(1200)).ignored
    assert not secret_name("Talk.key")
    assert not getattr(
        read(tmp_path, "Talk.key", b"PK\3\4" + random.Random(1).randbytes(900)), "ignored", False
    )


@pytest.mark.parametrize("token", TOKENS, ids=range(len(TOKENS)))
def test_a_token_is_masked_and_the_text_around_it_stays(token):
    for form in [
        "{}",
        "Use {}.",
        "KEY={}\nNEXT=1",
        '"a\\n{}\\nb"',
        "https://x.test/?t%3D{}&a",
        "é `{}`, 鍵{}です",
    ]:
        assert mask(form.replace("{}", token)) == form.replace("{}", MASK)
    assert mask(f"{token}\n{token} {token}\nThanks") == f"{MASK}\n{MASK} {MASK}\nThanks"


@pytest.mark.parametrize(
    "token", [token for token in TOKENS[:-2] if "aaaa" not in token], ids=lambda t: t[:3]
)
@pytest.mark.parametrize("line_end", ["\n", "\n> "])
def test_a_wrapped_token_is_masked_to_its_end(token, line_end):
    for cut in range(18, len(token)):
        result = mask(f"Use {token[:cut]}{line_end}{token[cut:]} for now")
        assert result.startswith(f"Use {MASK}\n") and result.endswith(" for now")
        assert token[-10:] not in result, cut


@pytest.mark.parametrize(
    ("form", "length"),
    [
        ("aws_secret_access_key = {}", 40),
        ('"SecretAccessKey": "{}"', 40),
        ("PrivateKey = {}\nAddress = 10.0.0.2", 43),
        ("AccountName=a;AccountKey={};Suffix=b", 86),
        ("https://hooks.slack.com/" + "services/{} posts", 44),
        ("Authorization: Bearer {}", 40),
    ],
)
def test_a_value_is_masked_after_its_label(form, length):
    assert mask(form.format(noise(length))) == form.format(MASK)


def test_a_token_is_masked_in_a_pdf_that_breaks_it_at_a_hyphen(tmp_path):
    page = printed("Use the token sk-", "proj-" + noise(80), noise(40) + " for now.")
    text = repr(read(tmp_path, "a.pdf", make(page)))
    assert_no_key(text, [noise(80), noise(40)])
    assert "Use the token" in text and "for now." in text


def test_settings_with_a_well_known_token_are_only_masked(tmp_path):
    document = read(tmp_path, "a.conf", f"region=eu\ntoken={TOKEN}\n")
    assert "".join(block.text for block in document.blocks) == f"region=eu\ntoken={MASK}\n"


def test_both_halves_of_an_aws_key_are_masked():
    assert mask(f"Mine are {TOKENS[0]} and {noise(40)}.") == f"Mine are {MASK} and {MASK}."


PASTED = {
    "plain": lambda text: text,
    "indented": lambda text: indent(text, "    "),
    "quoted": lambda text: indent(text, "> > "),
    "comment": lambda text: indent(text, "// "),
    "diff": lambda text: indent(text, "+"),
    "log": lambda text: indent(text, "2026-05-12 09:00:01 INFO [main] config: "),
    "json": json.dumps,
    "json twice": lambda text: json.dumps(json.dumps(text)),
    "json with slashes": lambda text: json.dumps(text).replace("/", "\\/").replace("+", "\\u002B"),
    "notebook": lambda text: json.dumps(text.splitlines(True), indent=1),
    "source": lambda text: " +\n".join(map(json.dumps, text.splitlines(True))),
    "one line": lambda text: text.replace("\n", " "),
    "glued": lambda text: text.replace("\n", ""),
    "html": lambda text: text.replace("\n", "<br/>\n"),
    "dashes": lambda text: text.replace("-----", "—–"),
    "double spaced": lambda text: text.replace("\n", "\n\n"),
    "wrapped": lambda text: "\n".join(part for line in text.split("\n") for part in wrap(line, 58)),
    "narrow": lambda text: "\n".join(part for line in text.split("\n") for part in wrap(line, 24)),
    "no footer": lambda text: text[: text.index("-----END")],
    "no header": lambda text: text.split("\n", 1)[1],
    "encrypted": lambda text: text.replace(
        "\n", f"\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,{'A1' * 16}\n\n", 1
    ),
}


@pytest.mark.parametrize("kind", ["PRIVATE KEY", "OPENSSH PRIVATE KEY", "PGP PRIVATE KEY BLOCK"])
@pytest.mark.parametrize("how", PASTED)
def test_a_key_is_masked_however_it_was_pasted(kind, how):
    for seed in range(10):
        text = f"Here it is:\n{PASTED[how](key(kind, seed))}\nThanks, and keep it safe.\n"
        result = mask(text)
        assert_no_key(result, key_lines(seed))
        assert result.startswith("Here it is:\n") and result.endswith("\nThanks, and keep it safe.\n")
        assert MASK in result and result.count("\n") == text.count("\n") and mask(result) == result


def test_a_key_becomes_one_mark_and_its_line_ends():
    assert mask(f"a\n{KEY}b") == "a\n" + MASK + "\n" * KEY.count("\n") + "b"


def test_pieces_are_masked_as_their_whole_is():
    dice = random.Random(0)
    for _ in range(200):
        text = "".join(dice.choices([KEY, f" {dice.choice(TOKENS)} ", "Plain words.\n", "\n"], k=5))
        cuts = sorted(dice.choices(range(len(text)), k=dice.randint(0, 12)))
        pieces = [text[start:end] for start, end in pairwise([0, *cuts, len(text)])]
        results = masked(pieces)
        assert "".join(results).replace(MASK, "").split() == mask(text).replace(MASK, "").split()
        for piece, result in zip(pieces, results, strict=True):
            assert result.count("\n") == piece.count("\n") and (result == piece or MASK in result)


@pytest.mark.parametrize("extension", MAKERS)
def test_every_format_is_masked_and_keeps_its_other_text(tmp_path, extension):
    sections = [
        (f"Key {TOKENS[0]}", ["Before the key.", *KEY.splitlines(), "After the key."]),
        ("More", [prose(1, 3)]),
    ]
    document = read(tmp_path, f"a.{extension}", MAKERS[extension](sections))
    text = "".join(block.text for block in all_blocks(document))
    assert "Before the key." in text and "After the key." in text and MASK in text
    assert_no_key(repr(document), [*key_lines(), TOKENS[0]])


def test_each_page_that_a_key_touches_shows_the_mark(tmp_path):
    lines = KEY.splitlines()
    pages = [
        ["Setting up", *lines[:1]],
        [*lines[1:6], "Acme handbook, page 2 of 3"],
        ["Chapter two", *lines[6:]],
    ]
    document = read(tmp_path, "a.pdf", make(*(printed(*page) for page in pages)))
    assert {block.page for block in document.blocks if MASK in block.text} == {1, 2, 3}
    assert_no_key(repr(document))
    assert "Acme handbook" in repr(document) and "Chapter two" in repr(document)


def test_labels_and_fields_are_masked_in_every_part():
    cut_short = f"Use {TOKEN[:20]}…"
    rows = Block(
        f"{TOKEN}\nname | key\n{KEY}",
        "table",
        (key_lines()[1],),
        1,
        cut_short,
        f"a | {TOKEN}",
        len(TOKEN) + 1,
    )
    part = Document(
        cut_short, (rows,), TOKEN, fields={"key": TOKEN, "tags": ["a", TOKEN]}, member=f"{TOKEN}.txt"
    )
    result = masked_document(Document(TOKEN, (Block("Plain."),), parts=(part,)))
    assert_no_key(repr(result), [*key_lines(), TOKEN])
    (block,) = result.parts[0].blocks
    assert block.text[block.header_at :].startswith("name | key")
    assert result.parts[0].fields == {"key": MASK, "tags": ["a", MASK]}


def test_one_mail_with_a_secret_does_not_hide_its_mailbox(tmp_path):
    sections = [
        ("Keys", [SECRET["wg0.conf"]]),
        ("Export", [SECRET["Chrome Passwords.csv"]]),
        ("Lunch", ["At noon."]),
    ]
    text = repr(read(tmp_path, "a.mbox", MAKERS["mbox"](sections)))
    assert "At noon." in text and f"PrivateKey = {MASK}" in text
