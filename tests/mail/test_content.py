"""Text that is mislabelled, wrapped in another format, or mixed with what is no text."""

import base64
import binascii
import quopri
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mailaudit.mail.reader import read_message
from mailaudit.mail.subjects import bare_subject, is_reply
from mailaudit.mail.terms import terms
from support.mail import letter, raw
from support.wrapped import opaque_signed, tnef, with_winmail

GERMAN = "Für die Reparatur der Tür brauchen wir größere Schrauben, schöne Grüße"
RUSSIAN = "Завтра утром привезут доски для забора, откройте, пожалуйста, ворота"
JAPANESE = "来週の打ち合わせは午後三時からに変更になりました。"
CHINESE = "朱镕基先生的报告已经寄出，请查收并在下周之前回复我们。"
SAID = "The ladder is in the garage."


def body(content, content_type=b"text/plain", subject=b"x"):
    return read_message(b"Subject: %s\nContent-Type: %s\n\n%s" % (subject, content_type, content))


@pytest.mark.parametrize(
    ("text", "codec", "label"),
    [
        *[(GERMAN, "cp1252", label) for label in ("", "us-ascii", "unknown-8bit", "ansi", "punycode", "hex")],
        *[(GERMAN, "utf-8", label) for label in ("", "us-ascii", "utf8")],
        *[(GERMAN, "cp850", label) for label in ("cp-850", "ibm850", "CP850")],
        (GERMAN, "utf-16", ""),
        *[(RUSSIAN, codec, label) for codec in ("cp1251", "koi8-r") for label in ("", "us-ascii")],
        *[(JAPANESE, codec, "") for codec in ("iso-2022-jp", "euc-jp", "cp932")],
        (JAPANESE, "iso-2022-jp", "us-ascii"),
        (RUSSIAN, "utf-16", "utf-8"),
        ("①" + JAPANESE, "cp932", "shift_jis"),
        *[(CHINESE, "gbk", label) for label in ("", "gb2312", "cp936", "x-gbk")],
    ],
)
def test_missing_and_unusual_labels(text, codec, label):
    assert body(text.encode(codec), b'text/plain; charset="%s"' % label.encode()).text == text


@pytest.mark.parametrize(
    ("content", "label", "text"),
    [
        ("déjà l".encode() + b"\x92" + "été".encode(), b"utf-8", "déjà l\ufffdété"),
        ("Tür".encode("cp1252"), b"utf-8", "T\ufffdr"),
        ("Tür".encode(), b"iso-8859-1", "TÃ¼r"),
    ],
)
def test_a_declared_charset_is_believed(content, label, text):
    assert body(content, b"text/plain; charset=" + label).text == text


def test_a_sign_that_iso_2022_jp_lacks_costs_only_itself():
    assert JAPANESE in body(b"\x1b$B-!" + JAPANESE.encode("iso-2022-jp"), b"text/plain; charset=iso-2022-jp").text


def test_a_page_may_name_its_own_charset():
    assert body(b"<meta charset=koi8-r><p>" + "Да".encode("koi8-r"), b"text/html").text == "Да"


@pytest.mark.parametrize("label", [b"", b"; charset=windows-1251"])
def test_a_raw_subject_has_the_charset_of_the_text(label):
    inner = b"--b\nContent-Type: text/plain%s\n\n%s\n--b--" % (label, RUSSIAN.encode("cp1251"))
    assert body(inner, b"multipart/mixed; boundary=b", "Да".encode("cp1251")).envelope.subject == "Да"


def test_a_raw_japanese_subject():
    assert body(b"text", subject="請求書".encode("iso-2022-jp")).envelope.subject == "請求書"


@pytest.mark.parametrize("padding", [b"", b"a", b"ab"])
def test_a_cut_within_a_letter_does_not_spoil_the_text(padding):
    assert JAPANESE in body(padding + f"{JAPANESE} ".encode() * 4000, b"text/plain; charset=utf-8").text


@pytest.mark.parametrize(
    "torn",
    [
        b"X-Labels: one\ntwo three\nFrom: ann@example.org\nSubject: Ladder\n",
        b"From: ann@example.org\r\nReceived: by a\r\nwith b\r\nSubject: Ladder\r\n",
        b"From: ann@example.org\nSubject : Ladder\n",
        b"Saved on Monday\nFrom: ann@example.org\nSubject: Ladder\n",
        b"From: ann@example.org\nSubject: Ladder\nContent-Type: text/plain;\ncharset=utf-8\n",
    ],
)
def test_a_line_that_is_no_header_does_not_end_the_headers(torn):
    message = read_message(torn + b"\n" + SAID.encode())
    assert (message.envelope.sender, message.envelope.subject, message.text) == ("ann@example.org", "Ladder", SAID)


def test_text_right_after_the_headers_stays_text():
    text = "She wrote this.\nFrom: bo@example.org\nSubject: Old\nTo: ann@example.org"
    assert read_message(b"From: ann@example.org\nSubject: New\n" + text.encode()).text == text


@pytest.mark.parametrize(
    ("content", "text"),
    [
        ({"text": RUSSIAN, "codepage": 1251}, RUSSIAN),
        ({"html": f"<p>{GERMAN}</p>"}, GERMAN),
        ({"rtf": rb"{\rtf1\ansi\ansicpg1251{\fonttbl{\f0 Arial;}}\b \'c4\'e0\b0\par}"}, "Да"),
    ],
)
@pytest.mark.parametrize("kind", ["ms-tnef", "octet-stream"])
def test_winmail_gives_its_text_and_its_files(content, text, kind):
    files = [("Größe.pdf", b"%PDF"), ("large.zip", bytes(400_000))]
    message = read_message(with_winmail(tnef(**content, files=files), kind=kind))
    assert (message.text, message.envelope.attachments) == (text, ("Größe.pdf", "large.zip"))
    assert message.problem == "its winmail.dat is larger than 256 KB, so names of files may be missing"
    assert read_message(with_winmail(tnef(**content, files=files[:1]), kind=kind)).problem == ""


def test_winmail_does_not_repeat_the_plain_part():
    assert read_message(with_winmail(tnef(text=SAID), text=SAID)).text == SAID


@pytest.mark.parametrize("kind", ["pkcs7-mime", "x-pkcs7-mime", "octet-stream"])
def test_opaque_signed_mail_is_opened(kind):
    inner = letter(text=SAID)
    inner.add_attachment(bytes(600_000), "application", "pdf", filename="plan.pdf")
    message = read_message(opaque_signed(inner.as_bytes(), kind))
    assert (message.text, message.envelope.attachments) == (SAID, ("plan.pdf",))


INVITATION = (
    "BEGIN:VCALENDAR\r\nBEGIN:VEVENT\r\nSUMMARY;LANGUAGE=de:Chorprobe\\, früh\r\na broken line\r\n"
    "DESCRIPTION:Bring the gre\r\n en book."
    "\r\nBEGIN:VALARM\r\nDESCRIPTION:REMINDER\r\nEND:VALARM\r\nEND:VEVENT\r\nEND:VCALENDAR\r\n"
)


@pytest.mark.parametrize("add", ["add_alternative", "add_attachment"])
@pytest.mark.parametrize("own", ["", SAID])
def test_an_invitation_gives_what_it_is_about(add, own):
    message = letter(text=own)
    getattr(message, add)(INVITATION, subtype="calendar")
    assert read_message(message.as_bytes()).text == f"{own}\n\nChorprobe, früh\nBring the green book.".strip()


@pytest.mark.parametrize("end", ["\n", "\r"])
def test_an_invitation_with_other_line_ends(end):
    assert (
        body(INVITATION.replace("\r\n", end).encode(), b"text/calendar").text
        == "Chorprobe, früh\nBring the green book."
    )


@pytest.mark.parametrize("kind", [b"message/rfc822", b"message/global", b'application/octet-stream; name="a.EML"'])
@pytest.mark.parametrize(
    ("name", "encode"), [(b"base64", base64.encodebytes), (b"quoted-printable", quopri.encodestring)]
)
def test_an_encoded_forward_is_read(kind, name, encode):
    inner = b"Subject: Old\nContent-Type: text/plain; charset=utf-8\n\n" + GERMAN.encode()
    parts = b"--b\n\nSee this.\n--b\nContent-Type: %s\nContent-Transfer-Encoding: %s\n\n%s\n--b--" % (
        kind,
        name,
        encode(inner),
    )
    assert body(parts, b"multipart/mixed; boundary=b").text == f"See this.\n\n{GERMAN}"


def test_wrappers_within_wrappers_end():
    message = raw(text=SAID)
    for _ in range(12):
        message = b"Content-Type: message/rfc822\nContent-Transfer-Encoding: base64\n\n" + base64.encodebytes(message)
    assert "more than 10 wrapped parts" in read_message(message).problem


SAMPLES = {
    "ms-tnef": tnef(rtf=rb"{\rtf1 abc}", files=[("a.pdf", b"%PDF")]),
    "ics": INVITATION.encode(),
    "pkcs7-mime": b"0\x80",
}


@given(st.sampled_from(list(SAMPLES)), st.integers(0, 200), st.binary(max_size=8))
def test_a_damaged_wrapper_costs_nothing_else(kind, at, damage):
    data = SAMPLES[kind][:at] + damage + SAMPLES[kind][at + len(damage) :]
    message = read_message(with_winmail(data, SAID, kind))
    assert "".join([message.text, *message.envelope.attachments]).encode().startswith(SAID.encode())


NOISE = random.Random(0).randbytes(900)
ARMOUR = base64.encodebytes(NOISE).decode() + "=AbCd\n"
UUENCODED = "".join(binascii.b2a_uu(NOISE[at : at + 45]).decode() for at in range(0, 900, 45)) + "#86)C\n`\n"


@pytest.mark.parametrize("quoting", ["", "> "])
@pytest.mark.parametrize(
    ("written", "left"),
    [
        (f"-----BEGIN PGP MESSAGE-----\nVersion: 2\n\n{ARMOUR}-----END PGP MESSAGE-----", ""),
        (f"-----BEGIN PGP PUBLIC KEY BLOCK-----\n\n{ARMOUR}-----END PGP PUBLIC KEY BLOCK-----", ""),
        (
            "-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA256\n\nagreed\n"
            f"-----BEGIN PGP SIGNATURE-----\n\n{ARMOUR}-----END PGP SIGNATURE-----",
            "agreed",
        ),
        (f"begin 600 garden.jpg\n{UUENCODED}end", "garden jpg"),
        ("begin 100 stretches\nthen rest", "begin 100 stretches rest"),
    ],
)
def test_armour_and_encoded_files_are_no_words(written, left, quoting):
    text = "".join(quoting + line for line in written.splitlines(keepends=True))
    assert terms(read_message(raw(text=f"ladder\n{text}\ngarage")).text) == ["ladder", *left.split(), "garage"]


@pytest.mark.parametrize("padding", ["\u034f\u200c\xa0", "\u200b \ufeff", "&zwnj;&nbsp;", "\u2007\xad", "\xa0 "])
def test_padding_does_not_make_a_stub_the_text(padding):
    message = letter(text=f"Our news {padding * 400}")
    message.add_alternative(f"<p>{SAID}{padding * 400}</p>", subtype="html")
    assert read_message(message.as_bytes()).text == SAID


def test_soft_hyphens_go_and_joiners_that_spell_stay():
    message = read_message(raw("Rech\xadnung", "St&#173;rom\xadrech\u200bnung می\u200cخواهم"))
    assert (message.envelope.subject, message.text) == ("Rechnung", "Stromrechnung می\u200cخواهم")
    assert terms(message.text) == ["stromrechnung", "میخواهم"]


@pytest.mark.parametrize("marks", ["R: ", "Ответ: ", "回覆:", "답장: ", "YNT: İLT: ", "Re^2: ", "RE : ", "ΑΠ: Rif.: "])
def test_reply_marks_in_other_languages(marks):
    assert (is_reply(f"{marks}Ladder"), bare_subject(f"{marks}Ladder")) == (True, "ladder")


@pytest.mark.parametrize(
    ("headers", "writer"),
    [
        ("From: \"'Ann' via Choir\" <choir@example.org>\nX-Original-From: Ann <Ann@example.net>", "ann@example.net"),
        (
            "From: Ann via Choir <choir@example.org>\nReply-To: choir@example.org, Ann <ann@example.net>",
            "ann@example.net",
        ),
        ("From: Ann via Choir <choir@example.org>\nCc: bo@example.org, ann@example.net", "ann@example.net"),
        ("From: Ann <choir@example.org>\nReply-To: ann@example.net", "ann@example.net"),
        ("From: Ann via groups.io <ann=example.net@groups.io>", "ann@example.net"),
        ("From: Ann <ann@example.net>\nReply-To: choir@example.org", ""),
        ("From: Shop <news@example.com>\nReply-To: ticket-17@example.com", ""),
    ],
)
def test_the_writer_of_a_post_that_the_list_has_signed(headers, writer):
    assert read_message(f"{headers}\nList-Id: <choir.example.org>\n\ntext".encode()).envelope.writer == writer
