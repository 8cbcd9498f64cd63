import base64
import random
from email.message import EmailMessage

import pytest
from documents import MAKERS, chunks_of, mail, prose, read, zipped
from mail_files import MAKERS as MAIL_MAKERS
from secret_files import SECRET, key

from findwell.ingest.document import Document, Skipped, all_blocks
from findwell.ingest.readers import heartbeat
from findwell.ingest.readers.mail.parsing import PARSER, parse

SECTIONS = [("Faults", [prose(n, 4) for n in range(8)]), ("Care", [prose(9, 2), "Grease the bearing."])]
SENT = "2024-03-05 14:02"
SEPARATOR = b"From ana@example.com Tue Mar  5 14:02:00 2024\n"


def text_in(document):
    return "".join(block.text for block in all_blocks(document))


def with_files(files, subject="Files"):
    message = mail(subject, "See these.")
    for name, data in files.items():
        data = data.encode() if isinstance(data, str) else data
        message.add_attachment(data, "application", "octet-stream", filename=name)
    return bytes(message)


@pytest.mark.parametrize("extension", [*MAIL_MAKERS, "eml", "mbox"])
def test_every_format_keeps_every_word_in_order(tmp_path, extension):
    chunks = chunks_of(tmp_path, f"a.{extension}", (MAKERS | MAIL_MAKERS)[extension](SECTIONS))
    words = iter(" ".join(chunk.text for chunk in chunks).split())
    assert all(word in words for _, body in SECTIONS for word in " ".join(body).split())


@pytest.mark.parametrize("extension", ["msg", "tnef", "zip", "tar.gz", "log.xz", "ics", "vcf", "srt", "mbox"])
def test_a_file_cut_short_gives_text_or_a_reason(tmp_path, extension):
    content = (MAKERS | MAIL_MAKERS)[extension](SECTIONS)
    for end in random.Random(1).sample(range(200, len(content)), 5):
        result = read(tmp_path, f"a.{extension}", content[:end])
        assert not result.transient if isinstance(result, Skipped) else text_in(result) or result.note


def test_a_mail_has_its_subject_date_and_people(tmp_path):
    message = mail("Héllo", "Text")
    message["To"], message["Cc"] = '"Lind, Åsa" <asa@example.com>, bo@example.com', '"Cy" <cy@example.com>'
    document = read(tmp_path, "a.eml", bytes(message))
    assert (document.title, document.date, document.parts) == ("Héllo", "2024-03-05", ())
    assert document.fields == {
        "from": "ana@example.com",
        "to": "Lind, Åsa <asa@example.com>, bo@example.com",
        "cc": "Cy <cy@example.com>",
    }


def test_mail_gives_one_alternative_and_its_attachments(tmp_path):
    message = mail("Héllo", "Plain form")
    message.add_alternative("<p>Rich form</p>", subtype="html")
    for name, data in [("m.pdf", MAKERS["pdf"](SECTIONS)), ("bad.docx", b"PK broken"), ("n.txt", b"A note")]:
        message.add_attachment(data, "application", "octet-stream", filename=name)
    chunks = chunks_of(tmp_path, "a.eml", bytes(message))
    assert "Rich form" in chunks[0].text and "Plain form" not in chunks[0].text
    found = {chunk.text.split()[-1]: (chunk.place, chunk.type, chunk.page, chunk.lines) for chunk in chunks}
    assert found["bearing."] == (f"Héllo, {SENT}, m.pdf, p. 2", ".pdf", None, None)
    assert found["note"] == (f"Héllo, {SENT}, n.txt", ".txt", None, None)
    assert read(tmp_path, "a.eml", bytes(message)).note.startswith("attachment bad.docx is damaged")


def test_an_attached_archive_is_cited_down_to_its_member(tmp_path):
    chunks = chunks_of(tmp_path, "a.eml", with_files({"taxes.zip": zipped({"2025/refund.txt": "Paid"})}))
    assert (chunks[-1].text, chunks[-1].place) == ("Paid", f"Files, {SENT}, taxes.zip › 2025/refund.txt")


def test_attached_secrets_are_neither_read_nor_named(tmp_path):
    secrets = {"credentials.json": '{"word": "quill"}', "C:\\x\\.env": "A=quill", "deploy.txt": key()}
    document = read(tmp_path, "a.eml", with_files(secrets | SECRET | {"fine.txt": "Fine"}))
    assert (text_in(document).partition("See these.")[2].split(), document.note) == (
        ["Attachment:", "fine.txt", "Fine"],
        "",
    )


def test_an_attached_mail_is_cited_by_its_own_subject(tmp_path):
    message = mail("Outer", "Look")
    message.add_attachment(mail("Inner", "Old news"))
    message.add_attachment(b"After", "text", "plain", filename="n.txt")
    chunks = chunks_of(tmp_path, "a.eml", bytes(message))
    found = {chunk.text.split()[-1]: (chunk.place, chunk.section) for chunk in chunks}
    assert found["news"] == (f"Inner, {SENT}", "Inner")
    assert found["After"] == (f"Outer, {SENT}, n.txt", "Outer › n.txt")
    assert read(tmp_path, "a.eml", bytes(message)).title == "Outer"


def test_an_attached_mail_in_base64_is_read(tmp_path):
    inner = base64.encodebytes(bytes(mail("Inner", "Old news")))
    raw = b"Subject: Outer\nContent-Type: message/rfc822\nContent-Transfer-Encoding: base64\n\n" + inner
    assert "Old news" in text_in(read(tmp_path, "a.eml", raw))


def test_an_invitation_is_read_once_beside_the_text(tmp_path):
    invitation = MAIL_MAKERS["ics"]([("Choir", ["Bring the score"])])
    message = mail("Invitation", "Please come")
    message.add_alternative(invitation, subtype="calendar")
    message.add_attachment(invitation.encode(), "application", "ics", filename="invite.ics")
    text = text_in(read(tmp_path, "a.eml", bytes(message)))
    assert (text.count("Please come"), text.count("Bring the score")) == (1, 1)


def test_mails_are_cut_up_as_the_email_package_would():
    def leaves(message):  # a part that is never closed may keep one more line end
        return [(part.items(), (part.get_payload(decode=True) or b"").rstrip()) for part in message.walk()]

    message = mail("Héllo", "Plain form")
    message.add_alternative("<p>Rich förm</p>", subtype="html")
    message.add_attachment(bytes(200), "application", "pdf", filename="a.pdf")
    message.add_attachment(mail("Inner", "Old news"))
    message.set_boundary("outer")
    message.get_payload(0).set_boundary("inner")
    for seed in range(300):
        dice, lines = random.Random(seed), bytes(message).split(b"\n")
        for _ in range(dice.randrange(3)):
            at = dice.randrange(len(lines))
            lines[at : at + 1] = dice.choice([[], [lines[at], b""], [lines[at] + b" "], [lines[at] + b"x"]])
        data = dice.choice([b"\n", b"\r\n"]).join(lines)
        assert leaves(parse(data)) == leaves(PARSER.parsebytes(data)), data


def test_a_mail_says_when_its_text_may_be_misread(tmp_path):
    raw = "Subject: S\n\nSchöne Grüße aus München, und bis später. ".encode() + b"Caf\xe9 open"
    assert "some letters may be wrong" in read(tmp_path, "a.eml", raw).note


def test_mime_without_a_sender_is_known_by_its_first_bytes(tmp_path):
    raw = "MIME-Version: 1.0\nContent-Type: multipart/signed; boundary=b\n\n--b\n\nSigned\n--b--\n"
    assert text_in(read(tmp_path, "a.p7s", raw)) == "Signed\n\n"


def test_careless_mail_is_still_read(tmp_path):
    raw = 'From: <@>, "\nSubject: Grüße\nDate: soon\nContent-Type: text/plain; charset=odd\n\nSchöne Grüße'
    (chunk,) = chunks_of(tmp_path, "a.eml", raw)
    assert (chunk.place, chunk.text[-12:]) == ("Grüße", "Schöne Grüße")


@pytest.mark.parametrize(
    ("charset", "codec", "text"),
    [
        ("shift_jis", "cp932", "髙橋様①"),
        ("ISO-8859-1", "cp1252", "cœur à 40 €"),
        ("latin_1", "cp1252", "“quoted”"),
        ("gb2312", "gb18030", "朱镕基𠮷"),
        ("ks_c_5601-1987", "cp949", "똠방각하"),
        ("iso-2022-jp", "iso2022_jp_ext", "請求書ｶﾅ"),
        ("iso-2022-kr", "iso2022_kr", "한국어"),
        ("windows-874", "cp874", "สวัสดี"),
        ("iso-8859-8-i", "iso8859-8", "שלום"),
        ("utf-7", "utf-7", "Grüße"),
        ("us-ascii", "utf-8", "Schöne Grüße"),
        ("base64", "utf-8", "Schöne Grüße"),
    ],
)
def test_charsets_are_read_as_mail_programs_mean_them(tmp_path, charset, codec, text):
    coded = base64.b64encode(text.encode(codec)).decode()
    raw = (
        f"Subject: =?{charset}?B?{coded}?=\nContent-Type: text/plain; charset={charset}\n"
        f"Content-Transfer-Encoding: base64\n\n{coded}\n"
    )
    assert text_in(read(tmp_path, "a.eml", raw)) == f"{text}\n\n{text}\n\n"


@pytest.mark.parametrize(
    ("subject", "title"),
    [
        (b"=?utf-8?Q?K=C3?=\n =?utf-8?Q?=BCndigung?= now", "Kündigung now"),
        (b"Caf\xe9 cr\xe8me", "Café crème"),
        ("Voilà =?utf-8?Q?d=C3=A9j=C3=A0?=".encode(), "Voilà déjà"),
        (b"=?utf-8?Q?two words?=", "two words"),
        (b"=?utf-8?B??=", ""),
    ],
)
def test_headers_as_mailers_write_them(tmp_path, subject, title):
    raw = b"Subject: %s\nContent-Type: text/plain; charset=iso-8859-1\n\nText" % subject
    assert read(tmp_path, "a.eml", raw).title == title


@pytest.mark.parametrize(
    "name",
    ["filename*=utf-8''%C3%9Cbung.txt", 'filename="=?utf-8?Q?=C3=9Cbung.txt?="', 'filename="Übung.txt"'],
)
def test_names_of_attachments(tmp_path, name):
    raw = f"Subject: S\nContent-Disposition: attachment; {name}\n\nText"
    assert chunks_of(tmp_path, "a.eml", raw)[-1].place == "S, Übung.txt"


@pytest.mark.parametrize(
    "header",
    [
        "Date: 5 March 2024 at 14:02:00 GMT+1",
        "Date: Tuesday, March 5, 2024 2:02 PM",
        "Date: 2024-03-05T14:02:00Z",
        "Received: by example.com;\n Tue, 5 Mar 2024 14:02:00 +0100",
    ],
)
def test_dates(tmp_path, header):
    assert chunks_of(tmp_path, "a.eml", f"Subject: S\n{header}\n\nText")[0].place == f"S, {SENT}"


@pytest.mark.parametrize("codec", ["utf-16", "utf-16-le", "utf-16-be", "utf-8-sig"])
def test_a_mail_saved_in_another_encoding(tmp_path, codec):
    raw = "From: ana@example.com\r\nSubject: Grüße\r\nContent-Type: text/plain; charset=latin1\r\n\r\n"
    body = "Schöne Grüße" if "16" in codec else "Greetings"
    document = read(tmp_path, "a.eml", (raw + body).encode(codec))
    assert (document.title, document.blocks[-1].text) == ("Grüße", body + "\n\n")


@pytest.mark.parametrize(
    ("options", "body", "text"),
    [
        ("", "one \ntwo\n>old \n>line\n From me\n-- \nAna", "one two\n> old line\nFrom me\n-- \nAna"),
        ("; DelSp=Yes", "請求 \n書 and  \nmore", "請求書 and more"),
    ],
)
def test_flowed_text_is_joined(tmp_path, options, body, text):
    raw = f"Content-Type: text/plain; charset=utf-8; format=flowed{options}\n\n{body}"
    assert text_in(read(tmp_path, "a.eml", raw)) == text + "\n\n"


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_emlx_loses_its_wrapping(tmp_path, line_end):
    wrapped = MAIL_MAKERS["emlx"](SECTIONS).replace(b"\n", line_end)
    assert read(tmp_path, "1.partial.emlx", wrapped) == read(tmp_path, "a.eml", MAKERS["eml"](SECTIONS))


@pytest.mark.parametrize("kind", ["multipart/encrypted; boundary=b", "application/pkcs7-mime"])
def test_an_encrypted_mail_says_so(tmp_path, kind):
    document = read(tmp_path, "a.eml", f"Subject: S\nContent-Type: {kind}\n\n--b\n\ncipher\n--b--\n")
    assert "encrypted" in document.note and "cipher" not in text_in(document)


def test_each_mail_of_a_mailbox_is_a_document(tmp_path):
    second = EmailMessage()
    second["Subject"] = "Undated"
    second.set_content("Hello")
    mails = [bytes(mail("Budget", "Text")), bytes(second)]
    box = SEPARATOR + mails[0] + b"\nFrom 17@xxx Mon Dec 05 17:09:55 +0000 2022\n" + mails[1]
    document = read(tmp_path, "a.mbox", box)
    assert (document.title, document.blocks) == ("", ())
    assert [(part.title, part.date, part.size, part.fields) for part in document.parts] == [
        ("Budget", "2024-03-05", len(mails[0]), {"from": "ana@example.com"}),
        ("Undated", "2022-12-05", len(mails[1]), {}),
    ]


@pytest.mark.parametrize("separator", [b"From \r\n", b"From - Tue Mar 05 14:02:00 2024\r\n"])
def test_thunderbird_folders_lose_their_deleted_mails(tmp_path, separator):
    flags = {b"Kept": (1, 0), b"Expunged": (9, 0), b"Deleted": (1, 0x200000), b"Starred": (5, 0x10000000)}
    form = (
        b"X-Mozilla-Status: %04x\r\nX-Mozilla-Status2: %08x\r\nSubject: %s\r\n\r\nX-Mozilla-Status: 0009\r\n"
    )
    box = b"".join(separator + form % (*status, name) for name, status in flags.items())
    assert [part.title for part in read(tmp_path, "Inbox", box).parts] == ["Kept", "Starred"]


def test_a_from_in_a_body_starts_no_mail(tmp_path):
    body = "From the desk of Ana\nDate: today\n\nFrom Monday\nPlace: hall\n\nFrom Rome\n\n>From here"
    (part,) = read(tmp_path, "a.mbox", SEPARATOR + b"Subject: S\n\n" + body.encode()).parts
    assert body.replace(">", "") in text_in(part)


def test_mails_without_headers_are_still_apart(tmp_path):
    parts = read(tmp_path, "a.mbox", SEPARATOR + b"\nOne\n\n" + SEPARATOR + b"\nTwo: 2\n").parts
    assert [part.blocks[-1].text for part in parts] == ["One\n\n", "Two: 2\n\n"]


def test_a_bad_mail_costs_only_itself(tmp_path):
    bad = SEPARATOR + b"Subject: Junk\n\n" + random.Random(0).randbytes(900) + b"\n"
    document = read(tmp_path, "a.mbox", bad + MAKERS["mbox"](SECTIONS))
    assert isinstance(document, Document) and not document.note
    assert document.parts[0].note.startswith(f'the mail "Junk, {SENT}" is binary')
    assert "Grease the bearing." in text_in(document.parts[-1])


def test_the_time_limit_starts_afresh_with_each_mail(tmp_path, monkeypatch):
    beats = []
    monkeypatch.setattr(heartbeat, "listeners", [lambda: beats.append(None)])
    read(tmp_path, "a.mbox", MAKERS["mbox"](SECTIONS))
    assert len(beats) == len(SECTIONS)
