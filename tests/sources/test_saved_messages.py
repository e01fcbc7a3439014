"""One message in a file, in the forms in which programs save it."""

import bz2
import gzip
import io
import lzma
import os

import pytest
from compressed_rtf import compress
from hypothesis import given
from hypothesis import strategies as st

from mailaudit.mail.mime import MAX_MESSAGE_BYTES
from mailaudit.mail.reader import read_message
from mailaudit.sources.local.message_file import message_in
from mailaudit.sources.local.unreadable import Unreadable
from support.command import mailaudit
from support.mail import deliver, raw
from support.stores import as_emlx, as_msg, compound_file, lf, msg_storage, put

LETTER = raw("Kiln", "Die Glasur ist grün.")
LATIN = b"From: ann@example.org\nSubject: Kiln\nContent-Type: text/plain; charset=iso-8859-1\n\ngr\xfcn\n"
ENVELOPE = b"From ann@example.org Tue Nov 14 22:13:20 2023\n"
FORMS = {
    "gzip": gzip.compress,
    "bzip2": bz2.compress,
    "xz": lzma.compress,
    "utf-16": lambda part: part.decode().encode("utf-16"),
    "big-endian": lambda part: f"\ufeff{part.decode()}".encode("utf-16-be"),
    "utf-16 without a mark": lambda part: part.decode().encode("utf-16-le"),
    "emlx": as_emlx,
    "emlx with converted line ends": lambda part: as_emlx(lf(part)).replace(b"\n", b"\r\n"),
    "emlx with CR": lambda part: as_emlx(lf(part)).replace(b"\n", b"\r"),
    "compressed emlx": lambda part: gzip.compress(as_emlx(part)),
    "two From lines": lambda part: ENVELOPE + b">" + ENVELOPE + part,
}
RTF = rb"{\rtf1\ansi\ansicpg1251 \'cf\'e5\'f7\'fc {\b ready}\par}"
SENT = (1_700_000_000 + 11_644_473_600) * 10**7
PROPERTIES = {0x1A: "IPM.Note", 0x37: "Обжиг", 0x39: SENT, 0xC1A: "Анна", 0xC1F: "ann@example.org", 0x1035: "<k@x>"}


def read(data):
    return read_message(message_in(io.BytesIO(data), "file"))


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_same_message_from_a_file_and_a_pipe(form):
    data = FORMS[form](LETTER)
    reading, writing = os.pipe()
    os.write(writing, data)
    os.close(writing)
    with os.fdopen(reading, "rb") as pipe:
        assert read_message(message_in(pipe, "-")) == read(data) == read_message(LETTER)


def test_utf16_keeps_its_letters_whatever_the_label_says():
    assert read(LATIN.decode("latin-1").encode("utf-16")) == read_message(LATIN)
    assert read(LATIN.decode("latin-1").replace("grün", "grün €").encode("utf-16")).text == "grün €"
    assert read(LATIN.decode("latin-1").replace("iso-8859-1", "utf-16").encode("utf-16")).text == "grün"


def test_a_compressed_message_is_unpacked_no_further_than_the_limit():
    bomb = gzip.compress(LETTER) + gzip.compress(bytes(1 << 20)) * 4000
    assert len(message_in(io.BytesIO(bomb), "file")) == MAX_MESSAGE_BYTES + 2


@pytest.mark.parametrize(("ansi", "pages"), [(None, {}), ("cp1251", {0x3FFD: 1251}), ("cp1251", {0x3FDE: 20866})])
def test_an_outlook_message_is_read_from_its_properties(ansi, pages):
    exchange = {0x3003: "/O=ACME/CN=BO", 0x39FE: "bo@example.org"}
    recipients = [{0xC15: 1, 0x3001: "Marsh, Bo"} | exchange, {0xC15: 2, 0x3003: "cy@x.org"}, {0xC15: 3, 0x3003: "b@c"}]
    inner = msg_storage({0x37: "Earlier", 0x1000: "Печь готова."}, ansi=ansi, skip=24)
    attachments = [{0x3707: "Смета.pdf", 0x3701: b"%PDF"}, {0x3001: "Earlier", 0x3701: inner}]
    message = read(as_msg(PROPERTIES | pages | {0x1000: "Глазурь."}, recipients, attachments, ansi))
    envelope = message.envelope
    assert (envelope.subject, envelope.sender_name, envelope.sender) == ("Обжиг", "Анна", "ann@example.org")
    assert (envelope.sent, envelope.message_id) == (1_700_000_000, "k@x")
    assert (envelope.recipients, envelope.attachments) == (("bo@example.org", "cy@x.org"), ("Смета.pdf", "Earlier"))
    assert message.text.split() == ["Глазурь.", "Печь", "готова."]
    assert envelope.fingerprint == "4914fd52f8d46fd7df63f8e0708933a7"


def test_an_outlook_message_with_its_transport_headers_is_the_one_that_was_received():
    headers = "Microsoft Mail Internet Headers Version 2.0\r\n" + LETTER.partition(b"\r\n\r\n")[0].decode()
    assert read(as_msg(PROPERTIES | {0x7D: headers, 0x1000: "Die Glasur ist grün.\r\n"})) == read_message(LETTER)


@pytest.mark.parametrize(
    ("body", "fingerprint"),
    [
        ({0x1013: "<p>Печь <b>ready</b>".encode("koi8-r"), 0x3FDE: 20866}, "56c3bfc05006662fc718e5ade39aaffa"),
        (
            {0x1009: compress(RTF, compressed=False)},
            "01cbec7c834d933bb96310e2ba36e5d8",
        ),
    ],
)
def test_an_outlook_message_without_plain_text(body, fingerprint):
    message = read(as_msg(PROPERTIES | body))
    assert (message.text, message.envelope.fingerprint) == ("Печь ready", fingerprint)


def test_html_within_outlooks_compressed_rtf():
    rtf = rb"{\rtf1\ansi\fromhtml1 {\*\htmltag64 <p class=x>}\htmlrtf {\htmlrtf0 Cone six\htmlrtf\par}\htmlrtf0}"
    assert read(as_msg(PROPERTIES | {0x1009: compress(rtf)})).text == "Cone six"


def test_a_signed_outlook_message():
    signed = b"Content-Type: multipart/signed; boundary=b\r\n\r\n--b\r\n\r\nCone six\r\n--b--\r\n"
    data = as_msg(PROPERTIES | {0x1A: "IPM.Note.SMIME.MultipartSigned"}, attachments=[{0x3701: signed}])
    assert read(data).text == "Cone six"


def test_a_compressed_outlook_message_is_read_up_to_a_limit(monkeypatch):
    data = gzip.compress(as_msg(PROPERTIES))
    assert read(data).envelope.subject == "Обжиг"
    monkeypatch.setattr("mailaudit.sources.local.message_file.MAX_PIPED_BYTES", 1000)
    with pytest.raises(Unreadable, match="as a plain file"):
        read(data)


def test_a_property_cannot_add_a_header():
    assert read(as_msg(PROPERTIES | {0x37: "Hi\r\nList-Id: <a.b>"})).envelope.list_id == ""


@given(
    st.sampled_from([as_msg(PROPERTIES, [{0x3003: "a@b"}]), *(form(LATIN[:-5]) for form in FORMS.values())]), st.data()
)
def test_a_damaged_file_is_read_or_refused(whole, data):
    at = data.draw(st.integers(0, len(whole)))
    damaged = whole[:at] + data.draw(st.binary(max_size=4)) + whole[at + data.draw(st.sampled_from([1, 4, 9999])) :]
    try:
        assert isinstance(message_in(io.BytesIO(damaged), "file"), bytes)
    except Unreadable as error:
        assert "Обжиг" not in str(error)


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"!BDN" + bytes(600), "readpst"),
        (gzip.compress(LETTER, mtime=0)[:60], "cut short"),
        (as_msg(PROPERTIES)[:700], "damaged Outlook message"),
        (as_msg(PROPERTIES)[:64] + b"\xff\xff\xff\0" + as_msg(PROPERTIES)[68:], "damaged Outlook message"),
        (compound_file({"WordDocument": b"text"}), "not an Outlook message"),
    ],
    ids=["pst", "gzip", "msg", "msg with a huge table", "doc"],
)
def test_inspect_names_a_file_that_it_cannot_read_and_goes_on(tmp_path, data, words):
    outcome = mailaudit("inspect", put(tmp_path / "bad", data), put(tmp_path / "good.msg", as_msg(PROPERTIES)))
    assert (outcome.code, words in outcome.err, "Обжиг" in outcome.out) == (2, True, True)


def test_the_forms_are_read_in_a_mailbox(local, mail):
    for name, form in FORMS.items():
        deliver(mail / "Maildir", form(raw(name)))
    put(mail / "Files/a.MSG", as_msg(PROPERTIES))
    put(mail / "Files/b.eml.xz", lzma.compress(raw("b")))
    put(mail / "Files/c.txt", FORMS["utf-16"](raw("c")))
    put(mail / "Files/d.emlx", as_emlx(raw("d")))
    put(mail / "Files/e.msg", raw("e"))
    local.sync()
    assert local.mirror() == {"Maildir": sorted(FORMS), "Files": ["b", "c", "d", "e", "Обжиг"]}


@pytest.mark.parametrize(
    ("page", "charset", "text", "released_id"),
    [
        (38598, "iso-8859-8", "שלום", "0589fb63a5fa"),
        (50225, "iso2022_kr", "안녕", "a664cf1e8c39"),
        (51936, "gb2312", "你好", "50da3c0d8de5"),
        (52936, "hz", "你好", "890135e6d86c"),
        (20932, "euc-jp", "こんにちは", "f981bce54992"),
        (65000, "utf-7", "grün", "35d3be9999e8"),
    ],
)
def test_a_code_page_that_python_names_otherwise_is_read_and_the_id_stays(page, charset, text, released_id):
    message = read(as_msg({0x37: "Kiln", 0x3FDE: page, 0x1013: f"<p>{text}".encode(charset)}))
    assert (message.text, message.envelope.fingerprint[:12]) == (text, released_id)


def test_eight_bit_text_is_in_the_windows_code_page_of_its_language():
    message = read(as_msg({0x37: "Kiln", 0x3FDE: 38598, 0x1000: "שלום"}, ansi="cp1255"))
    assert (message.text, message.envelope.fingerprint[:12]) == ("שלום", "09ee0c39f2fc")


@pytest.mark.parametrize(("creator", "sender"), [("Tove", "tove@example.org"), ("The mailbox's owner", "")])
def test_a_sender_within_exchange_has_the_address_of_the_items_creator_and_the_id_stays(creator, sender):
    people = {0xC1A: "Tove", 0xC1F: "/O=X/CN=TOVE", 0x3FF8: creator, 0x5D0A: "tove@example.org"}
    envelope = read(as_msg({0x37: "Kiln", 0x1000: "Hot."} | people)).envelope
    assert (envelope.sender_name, envelope.sender, envelope.fingerprint[:12]) == ("Tove", sender, "b20df3dc846e")
