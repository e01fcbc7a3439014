import base64

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mailaudit.mail import mime
from mailaudit.mail.reader import read_message
from mailaudit.mail.terms import terms
from support.command import mailaudit
from support.mail import letter, raw


def envelope(header):
    return read_message(header + b"\n\ntext").envelope


def fingerprint(data):
    return read_message(data).envelope.fingerprint


@pytest.mark.parametrize(
    ("label", "codec", "text"),
    [
        ("utf-8", "utf-8", "Grüße"),
        ("ISO-8859-1", "cp1252", "“Grüße” €5"),
        ("gb2312", "gbk", "朱镕基"),
        ("iso-2022-jp", "iso-2022-jp", "請求書"),
        ("ks_c_5601-1987", "cp949", "안녕"),
        ("koi8-r", "koi8-r", "Счёт"),
        ("windows-874", "cp874", "สวัสดี"),
        ("utf-7", "utf-7", "Frösche"),
        ("no-such-charset", "utf-8", "Grüße"),
        ("", "utf-8", "Grüße"),
    ],
)
def test_charsets_right_wrong_and_unknown(label, codec, text):
    word = b"=?%s?B?%s?=" % (label.encode() or b"x", base64.b64encode(text.encode(codec)))
    message = read_message(
        b'Subject: %s\nContent-Type: text/plain; charset="%s"\n\n%s' % (word, label.encode(), text.encode(codec))
    )
    assert (message.envelope.subject, message.text) == (text, text)


@pytest.mark.parametrize(
    "header",
    [
        b"Subject: =?utf-8?Q?Gr=C3?=\n =?utf-8?Q?=BC=C3=9Fe_x?=",
        b"Subject: Gr\xc3\xbc\xc3\x9fe\r\n\tx",
        b"Subject: Gr\xfc\xdfe x\nContent-Type: text/plain; charset=iso-8859-1",
        b"Subject: =?iso-8859-1?Q?Gr\xfc\xdfe?= x",
        b"SUBJECT: Gr\xc3\xbc\xc3\x9fe x\nSubject: a second one",
        b"\xef\xbb\xbf\r\nSubject: Gr\xc3\xbc\xc3\x9fe x",
    ],
)
def test_subjects_as_mailers_write_them(header):
    assert envelope(header).subject == "Grüße x"


def test_people_thread_and_list():
    read = envelope(
        b'From: =?utf-8?Q?J=C3=BCrgen?= <J@Example.org>\nTo: "Doe, A" <a@x.org>, b@x.org\nCc: a@x.org, c@x.org\n'
        b"Date: Mon, 1 Jan 2024 02:00:00 +0200\nMessage-ID: <m@x>\nReferences: <r1@x>\n <r2@x>\nIn-Reply-To: <r2@x>\n"
        b"List-Id: The list <Dev.Example.org>"
    )
    assert (read.author, read.recipients) == ("Jürgen <j@example.org>", ("a@x.org", "b@x.org", "c@x.org"))
    assert (read.sent, read.message_id) == (1704067200, "m@x")
    assert (read.references, read.list_id) == (("r1@x", "r2@x"), "dev.example.org")


@pytest.mark.parametrize(("zone", "offset"), [(b"+0545", 20700), (b"-0330", -12600), (b"EST", -18000), (b"GMT", None)])
def test_the_time_zone_is_kept(zone, offset):
    assert envelope(b"Date: 1 Jan 2024 02:00 " + zone).utc_offset == offset


@pytest.mark.parametrize("date", [b"31 Feb 2024 10:00 +0000", b"1 Jan 0001 00:00 +0000", b"soon", b"1 Jan 99999 0:0"])
def test_an_impossible_date_is_no_date(date):
    assert envelope(b"Subject: kept\nDate: " + date).sent is None


@pytest.mark.parametrize(
    "header", [b"From: <", b'To: "', b"From: :;;@,", b"Cc: " + b"(" * 5000, b"Content-Type: ;*0*=''%"]
)
def test_a_malformed_header_costs_nothing_else(header):
    message = read_message(header + b"\nSubject: kept\n\ntext")
    assert (message.envelope.subject, message.text) == ("kept", "text")


def test_html_gives_what_is_shown():
    html = "<title>t</title><style>p{}</style><div style='display:none'>pre</div><p>In<b>voice</b> &amp;\n more<br>two"
    assert read_message(b"Content-Type: text/html\n\n" + html.encode()).text == "Invoice & more\ntwo"


def test_a_stub_plain_part_gives_way_to_the_html():
    message = letter(text="View this in a browser.")
    message.add_alternative("<p>Your order of twelve garden chairs has shipped today.</p>", subtype="html")
    assert read_message(message.as_bytes()).text == "Your order of twelve garden chairs has shipped today."


def test_a_multipart_without_its_boundary_is_text():
    assert read_message(b"Content-Type: multipart/mixed; boundary=b\n\nonly this").text == "only this"


def test_a_fingerprint_survives_what_clients_and_servers_do():
    original = raw("A long subject " * 10, "line\nFrom here\n")
    for copy in (
        original.replace(b"\r\n", b"\n"),
        b"X-Mozilla-Status: 0001\nReceived: by x\n" + original + b"\r\n",
        original.replace(b"From here", b">From here"),
    ):
        assert fingerprint(copy) == fingerprint(original)


@pytest.mark.parametrize("message_id", [None, "<same@x>"])
def test_messages_with_no_id_or_the_same_one_stay_apart(message_id):
    assert len({fingerprint(raw("Backup", text, Message_ID=message_id)) for text in ("ok", "failed")}) == 2


@pytest.mark.parametrize(
    ("rest", "problem"),
    [
        (b"".join(b"Content-Type: multipart/mixed; boundary=%d\n\n--%d\n" % (n, n) for n in range(5000)), "nested"),
        (b"Content-Type: multipart/mixed; boundary=b\n\n" + b"--b\n\nx\n" * 5000, "parts"),
        (b"X: y\n" * 20_000 + b"\ntext", "headers"),
        (b"\n" + b"x" * (mime.MAX_MESSAGE_BYTES + 1), "larger"),
        (b"\n" * (mime.MAX_LINES + 1), "lines"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_past_a_limit_the_start_is_kept_and_the_limit_named(rest, problem):
    message = read_message(b"Subject: kept\n" + rest)
    assert (message.envelope.subject, problem in message.problem) == ("kept", True)


def nested_sample():
    message = letter("Grüße", "Text é", References="<a@b>")
    message.add_alternative("<p>Text é</p>", subtype="html")
    message.add_attachment(b"\0\1\2" * 20, "application", "pdf", filename="Größe.pdf")
    message.add_attachment(letter())
    for number, part in enumerate(message.walk()):
        if part.get_content_maintype() == "multipart":
            part.set_boundary(f"b{number}")
    return message.as_bytes()


SAMPLE = nested_sample()


@given(st.integers(0, len(SAMPLE)), st.integers(0, 40), st.binary(max_size=20))
def test_any_damage_still_gives_text_that_can_be_stored(at, removed, inserted):
    for damaged in (SAMPLE[:at], SAMPLE[:at] + inserted + SAMPLE[at + removed :]):
        message = read_message(damaged)
        assert "".join([message.text, message.envelope.subject, message.envelope.author]).encode() is not None
        assert len(message.envelope.fingerprint) == 32


def test_scripts_without_spaces_get_terms():
    assert set(terms("請求書")) < set(terms("今月の請求書を送ります"))
    assert set(terms("ใบแจ้งหนี้")) < set(terms("ส่งใบแจ้งหนี้แล้ว"))
    assert terms("The Größe of हिन्दी") == ["größe", "हिन्दी"]


def test_inspect_shows_the_message_and_goes_on_after_a_missing_file(tmp_path):
    (tmp_path / "a.eml").write_bytes(SAMPLE)
    [row] = mailaudit("inspect", "--format", "jsonl", tmp_path / "a.eml").rows
    assert (row["subject"], row["from"], row["attachments"]) == ("Grüße", "ann@example.org", ["Größe.pdf"])
    outcome = mailaudit("inspect", tmp_path / "missing", tmp_path / "a.eml")
    assert (outcome.code, "Text é" in outcome.out, "missing" in outcome.err) == (2, True, True)
