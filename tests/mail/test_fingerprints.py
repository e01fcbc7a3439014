"""Users' answers and journals hang on ids, so these never change. They are what commit 69f9085 gave."""

import base64
import quopri

import pytest

from support.command import mailaudit

HEAD = (
    b"From: Ann Example <ann@example.org>\nTo: me@example.org\nCc: bo@example.org\nSubject: The plan for May\n"
    b"Date: Tue, 14 Nov 2023 22:13:20 +0100\nMessage-ID: <plan@example.org>\n"
)
TEXT = "Grüße,\n\nthe plan is ready.\nFrom now on we meet on Mondays.\n".encode()
HTML = b"<html><style>p {color: red}</style><body><p>The plan &amp; the <b>dates</b></p></body></html>\n"
LONG = b"".join(b"Line %d of a long report.\n" % number for number in range(20_000))


def part(body, content_type=b"text/plain; charset=utf-8", *headers):
    return b"\n".join([b"Content-Type: " + content_type, *headers, b"", body])


def encoded(body, *description):
    return part(base64.encodebytes(body), *description, b"Content-Transfer-Encoding: base64")


def multipart(kind, *parts):
    body = b"".join(b"--%s\n%s\n" % (kind, part) for part in parts) + b"--%s--\n" % kind
    return part(b"A preamble.\n" + body, b'multipart/%s; boundary="%s"' % (kind, kind))


def with_subject(subject):
    return PLAIN.replace(b"The plan for May", subject)


def without(*names):
    return b"".join(line for line in HEAD.splitlines(keepends=True) if not line.startswith(names)) + part(TEXT)


PLAIN = HEAD + part(TEXT)
PDF = encoded(b"%PDF-1.4 \x00\xff", b"application/pdf", b'Content-Disposition: attachment; filename="plan.pdf"')
NOTES = part(b"Attached notes.\n", b"text/plain", b'Content-Disposition: attachment; filename="notes.txt"')
FORWARDED = part(b"From: cy@example.org\nSubject: Inner\n\nThe inner text.\n", b"message/rfc822")
ALTERNATIVE = multipart(b"alternative", part(TEXT), part(HTML, b"text/html"))
QUOTED = b"Content-Transfer-Encoding: quoted-printable"

PINNED = {
    "plain": ("bb159d11e2a8", PLAIN),
    "CRLF": ("bb159d11e2a8", PLAIN.replace(b"\n", b"\r\n")),
    "CR alone": ("bb159d11e2a8", PLAIN.replace(b"\n", b"\r")),
    "no content type": ("bb159d11e2a8", HEAD + b"\n" + TEXT),
    "mbox's quoting": (
        "bb159d11e2a8",
        b"From - Mon Jan  1 00:00:00 2024\n" + PLAIN.replace(b"\nFrom now", b"\n>From now"),
    ),
    "headers added on the way": ("bb159d11e2a8", b"Received: by mx.example.org\nX-Mozilla-Status: 0001\n" + PLAIN),
    "header names in other case": (
        "bb159d11e2a8",
        PLAIN.replace(b"Message-ID", b"message-id").replace(b"Subject", b"SUBJECT"),
    ),
    "folded header": ("bb159d11e2a8", with_subject(b"The plan\n\tfor\n May")),
    "UTF-8 header": ("fd06abb2faeb", with_subject("Pläne für den Mai 計画".encode())),
    "Latin-1 header": ("3a458df58757", with_subject("Pläne für den Mai".encode("latin-1"))),
    "encoded words, Q": ("ee11619f4f7e", with_subject(b"=?iso-8859-1?Q?Pl=E4ne_f=FCr?= den Mai")),
    "encoded words, B": ("57a49cf81b6c", with_subject(b"=?utf-8?B?UGzDpG5l?=\n =?utf-8?B?IGbDvHI=?= den Mai")),
    "broken encoded word": ("484063977374", with_subject(b"=?nonsense?B?###?=")),
    "long header": ("c045d195bff5", with_subject(b"plan " * 2000)),
    "many recipients": (
        "de064b93e3e8",
        PLAIN.replace(b"me@", b"".join(b"p%d@example.org,\n " % n for n in range(400)) + b"me@"),
    ),
    "a group as recipient": ("e562875b2d32", PLAIN.replace(b"me@example.org", b"undisclosed-recipients:;")),
    "unreadable date": ("b07d8cf18b98", PLAIN.replace(b"Tue, 14 Nov 2023 22:13:20 +0100", b"some time ago")),
    "no Message-ID": ("1633c0b112c1", without(b"Message-ID")),
    "Message-ID without brackets": (
        "c238bfc2c41d",
        PLAIN.replace(b"<plan@example.org>", b"plan@example.org (a comment)"),
    ),
    "no date or sender": ("98d8f0c32ef9", without(b"Date", b"From")),
    "duplicate headers": (
        "419d21a3bde7",
        b"Subject: Earlier\nMessage-ID: <other@example.org>\nTo: cy@example.org\n" + PLAIN,
    ),
    "a line that is no header": ("7d8ff223448a", PLAIN.replace(b"Subject:", b"no colon here\nSubject:")),
    "base64": ("bb159d11e2a8", HEAD + encoded(TEXT, b"text/plain; charset=utf-8")),
    "base64, cut short": ("d7f11c929cfa", HEAD + encoded(TEXT, b"text/plain; charset=utf-8")[:-12]),
    "quoted-printable": ("bb159d11e2a8", HEAD + part(quopri.encodestring(TEXT), b"text/plain; charset=utf-8", QUOTED)),
    "quoted-printable, soft and bad": ("390fe2a6b95c", HEAD + part(b"A bro=\nken =ZZ line=\n", b"text/plain", QUOTED)),
    "Latin-1 text": ("3762ff5856fc", HEAD + part(TEXT.decode().encode("latin-1"), b"text/plain; charset=iso-8859-1")),
    "UTF-16 text": ("3762ff5856fc", HEAD + encoded(TEXT.decode().encode("utf-16-le"), b"text/plain; charset=utf-16le")),
    "unknown charset": ("bb159d11e2a8", HEAD + part(TEXT, b"text/plain; charset=nonsense")),
    "flowed": ("d423c938f8db", HEAD + part(b"A long wo \nrd.\n> Quoted.\n", b"text/plain; format=flowed; delsp=yes")),
    "NUL in the text": ("bb159d11e2a8", PLAIN.replace(b"ready", b"rea\0dy")),
    "HTML only": ("bf3054743afd", HEAD + part(HTML, b"text/html")),
    "enriched": ("047abce92779", HEAD + part(b"<bold>The plan</bold>\n", b"text/enriched")),
    "calendar only": ("14f85db99733", HEAD + part(b"BEGIN:VCALENDAR\nEND:VCALENDAR\n", b"text/calendar")),
    "alternative": ("bb159d11e2a8", HEAD + ALTERNATIVE),
    "alternative, HTML first": ("bf3054743afd", HEAD + multipart(b"alternative", part(HTML, b"text/html"), part(TEXT))),
    "empty first part": ("14f85db99733", HEAD + multipart(b"alternative", part(b""), part(HTML, b"text/html"))),
    "nested": ("bb159d11e2a8", HEAD + multipart(b"mixed", multipart(b"related", ALTERNATIVE, PDF), NOTES)),
    "attachment first": ("bb159d11e2a8", HEAD + multipart(b"mixed", PDF, part(TEXT))),
    "attached text first": ("bb159d11e2a8", HEAD + multipart(b"mixed", NOTES, part(TEXT))),
    "text after a large attachment": (
        "bb159d11e2a8",
        HEAD + multipart(b"mixed", encoded(LONG * 4, b"image/png"), part(TEXT)),
    ),
    "attachment only": ("14f85db99733", HEAD + PDF),
    "attached message first": ("bb159d11e2a8", HEAD + multipart(b"mixed", FORWARDED, part(TEXT))),
    "attached message only": ("14f85db99733", HEAD + FORWARDED),
    "digest": ("14f85db99733", HEAD + multipart(b"digest", b"\nSubject: Inner\n\nThe inner text.\n")),
    "boundary never comes": ("96ddfefa46fe", HEAD + part(b"No parts here.\n", b"multipart/mixed; boundary=lost")),
    "boundary not named": ("d2c93808fa7a", HEAD + part(b"--x\n\nA part.\n--x--\n", b"multipart/mixed")),
    "boundary not closed": ("bb159d11e2a8", HEAD + multipart(b"mixed", part(TEXT)).removesuffix(b"--mixed--\n")),
    "long text": ("fd4ee2f7cdac", HEAD + part(LONG)),
    "long text with another end": ("fd4ee2f7cdac", HEAD + part(LONG + b"A footer.\n")),
    "long HTML": ("7871fc4733db", HEAD + part(b"<div>" * 500 + LONG, b"text/html")),
    "last letter that counts": ("63853c6c0d18", HEAD + part(b"a " * 4095 + b"b")),
    "first letter that does not": ("63853c6c0d18", HEAD + part(b"a " * 4095 + b"bc")),
    "text after many blank lines": ("bb159d11e2a8", HEAD + part(b"\n" * 100_000 + TEXT)),
    "BOM before the headers": ("bb159d11e2a8", b"\xef\xbb\xbf" + PLAIN),
    "BOM before the text": ("13e6c8426133", HEAD + part(b"\xef\xbb\xbf" + TEXT)),
    "blank lines before the headers": ("bb159d11e2a8", b"\n\n" + PLAIN),
    "headers only": ("14f85db99733", HEAD),
    "text only": ("58e6b3fb4e2c", TEXT),
    "empty": ("d088784b7ecb", b""),
}


@pytest.mark.parametrize("name", PINNED)
def test_a_message_has_the_id_that_it_always_had(name, tmp_path):
    pinned, message = PINNED[name]
    (tmp_path / "message.eml").write_bytes(message)
    [row] = mailaudit("inspect", "--format", "jsonl", tmp_path / "message.eml").rows
    assert row["id"] == pinned
