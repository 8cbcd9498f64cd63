"""Each body marks the words that are the writer's own with OWN, and those that are a copy with OLD."""

import random
import re

import pytest
from documents import chunks_of, read

HEADER = "From: Bo <bo@example.com>\nSent: Monday 4 March\nTo: Ana\nSubject: Gate\n\n"
RE_HEADER = HEADER.replace("Gate", "RE: Gate")
HTML_HEADER = "<p><b>From:</b> Bo<br><b>Sent:</b> Monday<br><b>Subject:</b> Gate</p>"
BODIES = {
    "top-posted": ("Re: Gate", "OWN\n\nOn Monday, OLD wrote:\n> OLD\n>\n>> OLD"),
    "wrapped attribution": ("Re: Gate", "OWN\n\nOn 4 March OLD <\nbo@example.com> wrote:\n\n> OLD\n\nOWN"),
    "inline answers": ("Re: Gate", "> OLD\nOWN:\n\n> OLD\n\nOWN\n>From OWN"),
    "Outlook": ("[EXT] RE: Gate", f"OWN\n\n-----Original Message-----\n{HEADER}OLD\n\n{HEADER}OLD"),
    "Outlook without a rule": ("RE: Gate", f"OWN\n{HEADER}OLD\n[Ana] OWN\n[cid:logo] OLD"),
    "Outlook with marks": ("RE: Gate", "OWN\n\nFrom: Bo\nSent: Monday\nTo: Ana,\nOLD\n\n> OLD\nOWN\n> OLD"),
    "German": ("AW: Tor", "OWN\n\nVon: Bo\nGesendet: Montag\nAn: Ana\n\nOLD"),
    "French": ("RE : Porte", "OWN\n\n*De\xa0:* Bo\n*Envoyé\xa0:* lundi\n\nOLD"),
    "Chinese": ("答复: 门", "OWN\n\n发件人： Bo\n发送时间： 3月4日\n\nOLD"),
    "a route is no header": ("Re: Trip", "From: OWN\nTo: OWN\n\nOWN"),
    "a ticket is no header": ("Re: Trip", "From: OWN\nTo: OWN\nDate: 4 March\n\nOWN"),
    "Outlook's forward": ("FW: Gate", f"OWN\n\n-----Original Message-----\n{HEADER}OWN"),
    "a forwarded reply": ("WG: Gate", f"OWN\n\n{RE_HEADER}OWN\n\n{HEADER}OLD"),
    "a forwarded forward": ("FW: Gate", f"OWN\n\n{HEADER.replace('Gate', 'FW: Gate')}OWN\n\n{HEADER}OWN"),
    "a forward renamed": ("Have a look", f"OWN\n\n{HEADER}OWN"),
    "Gmail's forward": ("Re: Gate", f"OWN\n\n---------- Forwarded message ---------\n{HEADER}OWN\n> OLD"),
    "Apple's forward": (
        "Look",
        "OWN\n\n> Begin forwarded message:\n>\n> From: b@x\n> Date: x\n>\n> OWN\n>> OLD",
    ),
    "a forward with marks": ("Fwd: Gate", "OWN\n\nBo wrote:\n> OWN\n>> OLD\n> OWN"),
    "a reply to a forward": ("Re: Fwd: Gate", "OWN\n\n> ---- Forwarded message ----\n> OLD"),
    "Gmail's HTML": (
        "Re: Gate",
        "<div>OWN</div><div class=gmail_quote><div>OLD wrote:</div><blockquote class=gmail_quote>OLD"
        "<blockquote class=gmail_quote>OLD</blockquote>OLD</blockquote>OWN</div>",
    ),
    "Apple's HTML": ("Re: Gate", "<p>OWN</p><blockquote type=cite><h2>OLD</h2>OLD</blockquote>OWN"),
    "an indent": ("Re: Gate", "<p>OWN</p><blockquote style='margin:0 40px'>OWN</blockquote>"),
    "Outlook's HTML": ("RE: Gate", f"<p>OWN</p><hr>{HTML_HEADER}<table><tr><td>OLD<td>OLD</table>"),
    "a forward in HTML": ("Fwd: Gate", f"<p>OWN</p><blockquote type=cite>{HTML_HEADER}OWN</blockquote>"),
}


def raw(subject, body):
    kind = "html" if body.startswith("<") else "plain"
    return f"Subject: {subject}\nContent-Type: text/{kind}; charset=utf-8\n\n{body}"


@pytest.mark.parametrize("name", BODIES)
def test_only_copies_of_earlier_mails_are_marked(tmp_path, name):
    subject, body = BODIES[name]
    chunks = chunks_of(tmp_path, "a.eml", raw(subject, body))
    found = [(word, chunk.quoted) for chunk in chunks for word in re.findall("OWN|OLD", chunk.text)]
    assert found == [(word, word == "OLD") for word in re.findall("OWN|OLD", body)]
    assert {chunk.place for chunk in chunks} == {subject}


def test_marking_loses_no_text(tmp_path):
    lines = [line for _, body in BODIES.values() if body[0] != "<" for line in body.split("\n")]
    for seed in range(100):
        dice = random.Random(seed)
        subject, body = dice.choice(["Re: a", "Fw: a", "a"]), "\n".join(dice.choices(lines, k=30)).strip()
        blocks = read(tmp_path, "a.eml", raw(subject, f"Hi\n{body}")).blocks
        assert "".join(block.text for block in blocks) == f"{subject}\n\nHi\n{body}\n\n"
