"""Files of short records: events, contacts and the cues of subtitles."""

READERS = {
    "calendar": (1, "ics ical vcs"),
    "contacts": (1, "vcf vcard"),
    "subtitles": (1, "srt vtt ass ssa sbv"),
}
