import pytest
from documents import chunks_of, prose, read
from mail_files import MAKERS, folded


def calendar(*lines, head=()):
    return folded("BEGIN:VCALENDAR", *head, "BEGIN:VEVENT", *lines, "END:VEVENT", "END:VCALENDAR")


def test_an_event_is_a_document_of_one_passage(tmp_path):
    content = calendar(
        "UID:7",
        "SUMMARY:Choir",
        "DTSTART;TZID=Europe/Oslo:20260414T093000",
        "DURATION:PT1H30M",
        "RRULE:FREQ=WEEKLY;INTERVAL=2;BYDAY=TU;UNTIL=20260609T073000Z",
        "LOCATION:Elm Street\\, room 4",
        'ATTENDEE;CN="Lind, Åsa":mailto:asa@example.com',
        "CATEGORIES:Music,Club",
        "DESCRIPTION:Bring the score.\\nAnd a <b>pencil</b>.",
        "BEGIN:VALARM",
        "DESCRIPTION:Reminder",
        "END:VALARM",
    )
    (event,) = read(tmp_path, "a.ics", content).parts
    assert (event.title, event.date, event.fields) == ("Choir", "2026-04-14", {"tags": ["Music", "Club"]})
    (chunk,) = chunks_of(tmp_path, "a.ics", content)
    assert (chunk.place, chunk.lines) == ("Choir, 2026-04-14 09:30", (2, 15))
    assert chunk.text.split("\n") == [
        "Choir",
        "When: Tuesday 2026-04-14 09:30 to 11:00 (Europe/Oslo)",
        "Repeats: every 2 weeks on Tuesday until 2026-06-09",
        "Where: Elm Street, room 4",
        "Attendees: Lind, Åsa <asa@example.com>",
        "Categories: Music, Club",
        "Bring the score.",
        "And a pencil.",
    ]


@pytest.mark.parametrize(
    ("lines", "zone", "day", "shown"),
    [
        (
            ["DTSTART;VALUE=DATE:20260414", "DTEND;VALUE=DATE:20260415"],
            "",
            "2026-04-14",
            "Tuesday 2026-04-14",
        ),
        (["DTSTART:20260414", "DTEND:20260417"], "", "2026-04-14", "Tuesday 2026-04-14 to 2026-04-16"),
        (["DTSTART:20260414T230000Z"], "Asia/Tokyo", "2026-04-15", "Wednesday 2026-04-15 08:00 (Asia/Tokyo)"),
        (["dtstart:20260414T230000Z"], "Nowhere", "2026-04-14", "Tuesday 2026-04-14 23:00 (UTC)"),
        (["DUE:20260414"], "", "2026-04-14", "2026-04-14"),
        (["DTSTART:soon"], "", "", "soon"),
    ],
)
def test_times(tmp_path, lines, zone, day, shown):
    (event,) = read(tmp_path, "a.ics", calendar(*lines, head=[f"X-WR-TIMEZONE:{zone}"])).parts
    assert (event.date, event.blocks[0].text.strip().partition(": ")[2]) == (day, shown)


def test_careless_calendars_lose_no_text(tmp_path):
    content = b"BEGIN:VEVENT\nSUMMARY:Gr\xc3\n \xbc\xc3\x9fe\nDESCRIPTION:One\nand two\nAgenda: three\n"
    assert chunks_of(tmp_path, "a.ics", content)[0].text == "Grüße\nOne\nand two\nAgenda: three"


def test_a_contact_to_a_passage(tmp_path):
    content = (
        "BEGIN:VCARD\nVERSION:2.1\nN;CHARSET=ISO-8859-1;ENCODING=QUOTED-PRINTABLE:B=E4um=\nler;J=F6rg\n"
        "TEL;CELL;PREF:5550100\nPHOTO;ENCODING=BASE64:AAAA\n BBBB\n\nEND:VCARD\n\n"
        "BEGIN:VCARD\nVERSION:3.0\nFN:Åsa\nORG:Pumps\\; Valves;Sales\nitem1.TEL:5550101\n"
        "item1.X-ABLabel:_$!<Boat>!$_\nADR;TYPE=home:;;1 Elm St;Oslo;;;\nBDAY:19800305\nEND:VCARD\n"
        "BEGIN:VCARD\nFN:Åsa\nBDAY:--0305\nEND:VCARD\n"
    )
    assert [(chunk.place, chunk.lines, chunk.text) for chunk in chunks_of(tmp_path, "a.vcf", content)] == [
        ("Jörg Bäumler", (1, 9), "Jörg Bäumler\nPhone (cell): 5550100"),
        (
            "Åsa",
            (11, 19),
            "Åsa\nOrganisation: Pumps; Valves, Sales\nPhone (Boat): 5550101\n"
            "Address (home): 1 Elm St, Oslo\nBirthday: 1980-03-05",
        ),
        ("Åsa (2)", (20, 23), "Åsa\nBirthday: 03-05"),
    ]


@pytest.mark.parametrize("extension", ["vcf", "ics", "srt"])
def test_other_text_with_such_an_extension_is_read_as_it_is(tmp_path, extension):
    (chunk,) = chunks_of(tmp_path, f"a.{extension}", "##fileformat=VCFv4.2\n20\t14370\tG\tA\n")
    assert (chunk.text, chunk.lines) == ("##fileformat=VCFv4.2\n20\t14370\tG\tA", (1, 2))


SUBTITLES = {
    "tags.srt": (
        "1\n00:00:01,000 --> 00:00:03,000\n{\\an8}<i>He was the\nold</i> keeper\n\n"
        "2\n00:00:03,100 --> 00:00:05,000\nin\n1984\n\n3\n00:00:05,100 --> 00:00:06,000\n- No.\n- x < 3\n",
        "He was the old keeper in 1984\n- No.\n- x < 3",
    ),
    "said-twice.srt": (
        "1\n00:00:01,000 --> 00:00:02,000\nRun!\n\n2\n00:00:02,500 --> 00:00:03,000\nRun!\n",
        "Run! Run!",
    ),
    "voices.vtt": (
        "WEBVTT\n\nSTYLE\n::cue { color: red }\n\nintro\n00:01.000 --> 00:02.000 align:start\n"
        "<v Ana>Salt &amp;</v>"
        "\n\nNOTE not said\n\nb/1\n00:02.000 --> 00:03.000\n<v Ana>pepper.</v>\n<v.loud Bo>Yes\n\nNOTE end\n",
        "Ana: Salt & pepper.\nBo: Yes",
    ),
    "rolling.vtt": (
        "WEBVTT\n\n00:00.000 --> 00:02.990\n \nwe<00:00.500><c> replace</c>\n\n00:02.990 --> 00:03.000\n"
        "we replace\n \n\n00:03.000 --> 00:05.990\nwe replace\nthe<00:03.500><c> washer</c>\n\n"
        "00:05.990 --> 00:06.000\nthe washer\n \n\n00:06.000 --> 00:08.000\nthe washer\nnow\n",
        "we replace the washer now",
    ),
    "layers.ass": (
        "[Script Info]\n[V4+ Styles]\nFormat: Name, Fontname\n[Events]\nFormat: Start, End, Name, Text\n"
        "Dialogue: 0:00:03.00,0:00:04.00,,書です。\nComment: 0:00:01.00,0:00:02.00,,Unsaid\n"
        "Dialogue: 0:00:01.00,0:00:03.00,,{\\i1}Yes,\\N請求\n"
        "Dialogue: 0:00:01.00,0:00:03.00,,{\\b1}Yes,\\N請求\n"
        "Dialogue: 0:00:01.00,0:00:03.00,,{\\p1}m 0 0 l 9 9\n",
        "Yes, 請求書です。",
    ),
}


@pytest.mark.parametrize("name", SUBTITLES)
def test_subtitles_are_running_speech(tmp_path, name):
    content, speech = SUBTITLES[name]
    assert [chunk.text for chunk in chunks_of(tmp_path, name, content)] == [speech]


@pytest.mark.parametrize("extension", ["srt", "vtt", "sbv", "ass"])
def test_a_passage_cites_the_times_and_lines_of_its_cues(tmp_path, extension):
    content = MAKERS[extension]([("Talk", [prose(seed, 9) for seed in range(9)])])
    lines, chunks = content.split("\n"), chunks_of(tmp_path, f"a.{extension}", content)
    assert len(chunks) == len({chunk.place for chunk in chunks}) > 3
    for chunk in chunks:
        cited = "\n".join(lines[chunk.lines[0] - 1 : chunk.lines[1]])
        start, end = chunk.place.split("-")
        assert start in cited.split("\n")[0] and end in cited and chunk.text[-5:].split()[-1] in cited[-12:]


@pytest.mark.parametrize("extension", ["ics", "vcf", "srt"])
@pytest.mark.parametrize(
    ("encoding", "line_end"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\r")]
)
def test_encodings_and_line_ends_change_nothing(tmp_path, extension, encoding, line_end):
    content = MAKERS[extension]([("Grüße", [prose(1, 9)])]).replace("\r\n", "\n")
    saved = content.replace("\n", line_end).encode(encoding)
    assert chunks_of(tmp_path, f"b.{extension}", saved) == chunks_of(tmp_path, f"a.{extension}", content)
