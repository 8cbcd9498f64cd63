import struct
import sys
from types import SimpleNamespace

import compressed_rtf
import pytest
from documents import chunks_of, mail, read
from mail_files import SENT, compound_file, outlook_item, winmail

from findwell.ingest.readers import registry
from findwell.ingest.readers.mail.mapi import Tag

PLACE = "Gate, 2024-03-05 14:02"
BASE = {Tag.SUBJECT: "Gate", Tag.SUBMIT_TIME: SENT}


def msg(properties, recipients=(), attachments=()):
    return compound_file(outlook_item(BASE | properties, recipients, attachments))


def test_a_msg_has_its_subject_date_and_people(tmp_path):
    sender = {
        Tag.SENDER_NAME: "Ana",
        Tag.SENDER_ADDRESS: "/O=FIRM/CN=ANA",
        Tag.SENDER_SMTP_ADDRESS: "a@x.org",
    }
    recipients = [
        {Tag.RECIPIENT_TYPE: 1, Tag.NAME: "Bo", Tag.ADDRESS: "b@x.org"},
        {Tag.RECIPIENT_TYPE: 2, Tag.NAME: "Cy", Tag.ADDRESS: "/O=FIRM/CN=CY"},
    ]
    document = read(tmp_path, "a.msg", msg(sender | {Tag.BODY: "Text"}, recipients))
    assert (document.title, document.date) == ("Gate", "2024-03-05")
    assert document.fields == {"from": "Ana <a@x.org>", "to": "Bo <b@x.org>", "cc": "Cy"}


def test_the_headers_that_it_arrived_with_give_the_address_and_the_local_time(tmp_path):
    headers = "From: Ana <a@x.org>\r\nDate: Wed, 6 Mar 2024 01:02:00 +1100\r\n\r\n"
    document = read(tmp_path, "a.msg", msg({Tag.SENDER_NAME: "Ana@HQ", Tag.TRANSPORT_HEADERS: headers}))
    assert (document.date, document.fields) == ("2024-03-06", {"from": "Ana <a@x.org>"})


@pytest.mark.parametrize(
    "body",
    [
        {Tag.BODY: "Код ворот"},
        {Tag.BODY: "Код ворот\0".encode("cp1251"), Tag.CODE_PAGE: 1251},
        {Tag.BODY: "Код ворот".encode("cp1251"), Tag.INTERNET_CODE_PAGE: 20866},
        {Tag.BODY: "Plain", Tag.HTML: "<p>Код ворот</p>".encode("koi8-r"), Tag.INTERNET_CODE_PAGE: 20866},
        {
            Tag.RTF: compressed_rtf.compress(
                rb"{\rtf1\ansi\ansicpg1251 \'ca\'ee\'e4 \'e2\'ee\'f0\'ee\'f2\par}"
            )
        },
    ],
)
def test_every_kind_of_body(tmp_path, body):
    assert read(tmp_path, "a.msg", msg(body)).blocks[-1].text == "Код ворот\n\n"


def test_attached_files_and_mails(tmp_path):
    inner = outlook_item({Tag.SUBJECT: "Inner", Tag.SUBMIT_TIME: SENT, Tag.BODY: "Old"}, header=24)
    attachments = [
        {Tag.FILENAME: "n.txt", Tag.ATTACHED_DATA: b"Noted"},
        {Tag.FILENAME: "credentials.json", Tag.ATTACHED_DATA: b"{}"},
        {Tag.ATTACH_METHOD: 5, Tag.ATTACHED_DATA: inner},
    ]
    chunks = chunks_of(tmp_path, "a.msg", msg({}, attachments=attachments))
    assert [(chunk.text.split()[-1], chunk.place) for chunk in chunks] == [
        ("n.txt", PLACE),
        ("Noted", f"{PLACE}, n.txt"),
        ("Old", "Inner, 2024-03-05 14:02"),
    ]


def test_a_signed_msg_is_read_from_its_wrapping(tmp_path):
    signed = {Tag.FILENAME: "smime.p7m", Tag.MIME_TYPE: "multipart/signed"}
    signed[Tag.ATTACHED_DATA] = bytes(mail("Gate", "Signed text"))
    content = msg(
        {Tag.MESSAGE_CLASS: "IPM.Note.SMIME.MultipartSigned", Tag.BODY: "Signed text"}, (), [signed]
    )
    assert chunks_of(tmp_path, "a.msg", content)[0].text.count("Signed text") == 1


@pytest.mark.parametrize(
    "attachment", [{Tag.FILENAME: "smime.p7m"}, {Tag.MIME_TYPE: "application/pgp-encrypted"}]
)
def test_an_encrypted_msg_says_so(tmp_path, attachment):
    assert "encrypted" in read(tmp_path, "a.msg", msg({}, attachments=[attachment])).note


def test_an_appointment_is_dated_by_its_start(tmp_path):
    content = msg({Tag.MESSAGE_CLASS: "IPM.Appointment", Tag.START: SENT + 864 * 10**9})
    assert read(tmp_path, "a.msg", content).date == "2024-03-06"


def test_other_files_named_msg_are_text_or_mail(tmp_path):
    assert chunks_of(tmp_path, "a.msg", "float64 x\nfloat64 y\n")[0].lines == (1, 2)
    assert read(tmp_path, "a.msg", bytes(mail("Gate", "Text"))).title == "Gate"


def test_winmail_dat_gives_up_its_attachments(tmp_path):
    message = mail("Gate", "Plain")
    data = winmail("Rich", {"Übung.txt": b"Noted", "id_rsa": b"x"})
    message.add_attachment(data, "application", "ms-tnef", filename="winmail.dat")
    chunks = chunks_of(tmp_path, "a.eml", bytes(message))
    assert (chunks[-1].text, chunks[-1].place) == ("Noted", f"{PLACE}, winmail.dat, Übung.txt")
    assert "Rich" in chunks[1].text and not any("id_rsa" in chunk.text for chunk in chunks)


def test_a_pst_without_the_extra_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setitem(registry._EXTRAS, "pst", (lambda: False, registry._EXTRAS["pst"][1]))
    assert '".[pst]"' in read(tmp_path, "a.pst", b"!BDN").reason


def test_the_mails_of_every_pst_folder_are_parts(tmp_path, monkeypatch):
    """No free library writes a PST, so this stands in for libpff, with values as it gives them."""

    def message(subject):
        if not subject:
            raise OSError("unable to retrieve sub message")
        values = {Tag.SUBJECT: (0x1F, subject.encode("utf-16-le")), Tag.SIZE: (3, struct.pack("<I", 900))}
        entries = [
            SimpleNamespace(entry_type=tag, value_type=kind, data=data)
            for tag, (kind, data) in values.items()
        ]
        records = SimpleNamespace(entries=entries)
        return SimpleNamespace(get_record_set=lambda _: records, recipients=None, attachments=[])

    def folder(identifier, subjects, *inner):
        return SimpleNamespace(
            identifier=identifier,
            number_of_sub_messages=len(subjects),
            get_sub_message=lambda index: message(subjects[index]),
            sub_folders=inner,
        )

    root = folder(
        0x122, [], folder(0x8022, ["\x01\x05Re: Gate", ""], folder(0x8042, ["Old"])), folder(0x2223, ["Old"])
    )
    file = SimpleNamespace(open_file_object=lambda _: None, close=lambda: None, root_folder=root)
    monkeypatch.setitem(sys.modules, "pypff", SimpleNamespace(file=lambda: file))
    monkeypatch.setitem(registry._EXTRAS, "pst", (lambda: True, ""))
    parts = read(tmp_path, "a.pst", b"!BDN").parts
    assert [(part.title, part.size, "damaged" in part.note) for part in parts] == [
        ("Re: Gate", 900, False),
        ("", 0, True),
        ("Old", 900, False),
    ]
