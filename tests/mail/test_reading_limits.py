"""What is read of costly or sloppy mail, and which limit is named. tests/benchmarks/hostile_mail.py has the costs."""

import base64
import email
import encodings
import quopri
import random
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mailparser.utils import get_addresses

from mailaudit.mail import mime
from mailaudit.mail.addresses import addresses
from mailaudit.mail.budget import Budget
from mailaudit.mail.fingerprint import IDENTITY_HEADERS
from mailaudit.mail.html import visible_text
from mailaudit.mail.part import MAX_PART_BYTES, UNFETCHED_HEADER
from mailaudit.mail.reader import read_message
from mailaudit.mail.terms import tokens

HTML = b"Content-Type: text/html\n\n"


def numbered(pattern, count):
    return b"".join(pattern % number for number in range(count))


def multipart(*parts):
    return b"Content-Type: multipart/mixed; boundary=b\n\n--b\n%s\n--b--\n" % b"\n--b\n".join(parts)


def nested(depth, inner):
    return b"".join(b"Content-Type: multipart/mixed; boundary=%d\n\n--%d\n" % (n, n) for n in range(depth)) + inner


def words_and_problem(raw):
    message = read_message(raw)
    return message.text.split(), message.problem


READ_WHOLE = {
    "unclosed formatting": (HTML + b"<p>" + numbered(b"<b a=%d>", 1500) + b"<p>x" * 1500, ["x"] * 1500),
    "nested divs": (multipart(*[HTML + b"<div>" * 25_000 + b"deep"] * 2), ["deep"] * 2),
    "attributes": (HTML + b"<a" + numbered(b" a%x", 42_000) + b" hidden>no</a>yes", ["yes"]),
    "depth and lines": (nested(50, b"\nfirst" + b"\n--" * 20 + b"\n" * 200_000), ["first", *["--"] * 20]),
    "as many parts as allowed": (multipart(*[b"\nx"] * 1999), ["x"] * 1999),
    "as many headers as allowed": (b"X: y\n" * 10_000 + b"\ntext", ["text"]),
    "more text than is kept": (b"Subject: x\n\n" + b"abc " * 300_000, ["abc"] * 8000),
    "a large attachment": (multipart(b"Content-Type: a/b\n\n" + b"x" * (2 << 20), b"\nafter"), ["after"]),
}


@pytest.mark.parametrize("name", READ_WHOLE)
def test_costly_mail_inside_the_limits_is_read(name):
    raw, words = READ_WHOLE[name]
    assert words_and_problem(raw) == (words, "")


PADDING = b"<!--%s-->" % (b"x" * 250_000)
CUT = {
    "it is nested more than 50 deep": multipart(b"\nkept", nested(50, b"\nlost")),
    "it has more than 2,000 parts": multipart(b"\nkept", *[b"\n"] * 1998, b"\nlost"),
    "it has more than 10,000 headers": multipart(b"\nkept", b"X: y\n" * 10_001 + b"\nlost"),
    "it has a boundary of more than 1,000 characters": b"Content-Type: multipart/a; boundary=%s\n\nkept"
    % (b"b" * 1001),
    "its headers and boundaries take more than 200,000 lines": multipart(
        b"\nkept", nested(48, b"X: y" + b"\n z" * 25_000 + b"\n\nlost")
    ),
    "it has a text part larger than 256 KB": HTML + b"kept" + PADDING * 2 + b"lost",
    "its text parts are larger than 512 KB in all": multipart(b"\nkept", *[HTML + PADDING] * 3, b"\nlost"),
    "it has a header of more than 16,000 characters": b"References:" + b" <a@b>" * 3000 + b"\n\nkept",
    "it has a header of more than 64,000 characters": b"Content-Type: text/plain; a=" + b"x" * 64_000 + b"\n\nkept",
    "it has a header with more than 200 parameters": b"Content-Type: text/plain" + b"; a=b" * 201 + b"\n\nkept",
    "its MIME parameters take more than 500,000 characters": multipart(
        b"\nkept", *[b"Content-Type: a/b; name=" + b"x" * 60_000 + b"\n"] * 9
    ),
    "its text parts are too large, too many or too deep to be fetched whole": multipart(
        b"\nkept", UNFETCHED_HEADER.encode() + b": yes\n"
    ),
}


@pytest.mark.parametrize("problem", CUT)
def test_the_start_is_kept_and_the_limit_named(problem):
    assert words_and_problem(CUT[problem]) == (["kept"], problem)


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<head><title>no</title><style>no</style><meta><p>yes", "yes"),
        ("<head><title>no</head><body>yes", "yes"),
        ("<style>p {}<body>yes", "yes"),
        ("yes<script>'<p>no'", "yes"),
        ("<noscript><b>yes</b></noscript><iframe><b>no</b></iframe><template><p>no</template>", "yes"),
        ("<svg><style/><g hidden/>yes</svg>", "yes"),
        ("<div hidden><div>no</div>no<p>no</div>yes", "yes"),
        ("<b><div STYLE='color:red;DISPLAY: none'>no</b>no</div>yes", "yes"),
        ("<div hidden><table><td></div>no</table>no</div>yes", "yes"),
        ("<img hidden>yes<br hidden>", "yes"),
        ("<body hidden>yes", "yes"),
        ("<p hidden>no<p>yes", "yes"),
        ("<ul><li hidden>no<ul><li>no</ul><li>yes</ul>", "yes"),
        ("<table><tr hidden><td>no<tr><td><span hidden>no<td>yes</table>", "yes"),
        ("<div><span hidden>no</div>yes", "yes"),
        ("yes<span hidden><div>no</span>no", "yes"),
        ("yes<div hidden>no<br>no<table><td>no</table>no", "yes"),
        ("yes<div hidden><p>no", "yes"),
        ("<table><tr><td>a<td>b<tr><td>c</table>d<hr>e</p>f</BR>g", "a b\n\nc\n\nd\n\ne f g"),
        ("a < b &amp c<!-- no --> <a href='>'>d</a><a ", "a < b & c d"),
    ],
)
def test_sloppy_html(html, text):
    assert visible_text(html) == text


def elements(children):
    return st.tuples(
        st.sampled_from(["div", "span", "font", "blockquote"]), st.booleans(), st.lists(children, max_size=3)
    )


def written_and_shown(node):
    if isinstance(node, str):
        return node, node
    name, hidden, children = node
    written, shown = ("".join(written_and_shown(child)[at] for child in children) for at in (0, 1))
    return f"<{name}{' hidden' * hidden}>{written}</{name}>", "" if hidden else shown


@given(st.recursive(st.sampled_from("abc"), elements, max_leaves=12))
def test_all_and_only_what_is_outside_hidden_elements_is_shown(node):
    written, shown = written_and_shown(node)
    assert "".join(visible_text(written).split()) == shown


TAGS = ["a", "b", "p", "li", "dd", "ul", "h1", "h2", "div", "table", "tbody", "tr", "td", "svg", "br"]


@given(st.lists(st.sampled_from([f"<{slash}{tag}>" for tag in TAGS for slash in ("", "/")]), max_size=40))
def test_no_order_of_tags_loses_a_word(tags):
    words = [f"w{number}" for number in range(len(tags))]
    assert visible_text("".join(f"{tag} {word} " for tag, word in zip(tags, words, strict=True))).split() == words


TYPES = [
    b"Content-Type: " + name
    for name in (
        b"multipart/mixed; boundary=a",
        b"multipart/digest; boundary=b",
        b'multipart/mixed; boundary="a:"',
        b"multipart/mixed; boundary=a--",
        b"multipart/mixed",
        b"message/rfc822",
        b"message/delivery-status",
    )
]
ENCODINGS = [b"Content-Transfer-Encoding: " + name for name in (b"base64", b"quoted-printable")]
LINES = [
    *(b"", b"", b"", b"--a", b"--a", b"--a-- ", b"--ab", b"--b", b"--b--", b"--a:", b"--", b"From x", b" folded"),
    *(b": x", b"To: x", b"to:\xff ", b"Subject:", b"text", b"QUJD", b"=FF\xfe="),
    *(b"Content-Type: text/html", b"Content-Disposition: attachment"),
]
COMPARED_HEADERS = (*IDENTITY_HEADERS, "content-type", "content-disposition", "content-transfer-encoding")


def our_tree(part):
    if part.main_type == "message" and part.transfer_encoding() in ("base64", "quoted-printable"):
        return part.content_type, part.headers, "decoded later"
    return part.content_type, part.headers, [our_tree(child) for child in part.children] or part.content


def their_tree(part):
    first_values = {name.lower(): value for name, value in reversed(list(part.raw_items()))}
    headers = {name: value for name, value in first_values.items() if name in COMPARED_HEADERS}
    encoding = headers.get("content-transfer-encoding")
    if part.get_content_maintype() == "message" and encoding in ("base64", "quoted-printable"):
        return part.get_content_type(), headers, "decoded later"
    inside = list(map(their_tree, part.get_payload())) if part.is_multipart() else part.get_payload(decode=True)
    return part.get_content_type(), headers, inside or b""


def damaged_message(rng):
    """Well-formed parts within each other, with some lines changed."""

    def part(depth):
        if depth == 3 or rng.random() < 0.3:
            return [*rng.choices([*LINES[-8:], *ENCODINGS], k=rng.randint(0, 2)), b"", *rng.choices(LINES, k=3)]
        kind = rng.choice(TYPES)
        if b"boundary" not in kind:
            return [kind, b"", *part(depth + 1)]
        boundary = b"--" + kind.partition(b"=")[2].strip(b'"')
        return [kind, b"", boundary, *part(depth + 1), boundary, *part(depth + 1), boundary + b"--"]

    lines = [rng.choice(LINES + TYPES + ENCODINGS) if rng.random() < 0.1 else line for line in part(0)]
    ends = rng.choice([[b"\n"], [b"\r\n"], [b"\r"], [b"\n", b"\n", b"\r\n", b"\r"]])
    raw = b"".join(line + rng.choice(ends) for line in [b"From: a@b", *lines])
    return raw[: rng.choice([None, None, rng.randrange(len(raw))])]


def test_a_damaged_message_has_the_parts_headers_and_bytes_that_the_email_package_finds():
    """Ids hang on them."""
    rng = random.Random(0)
    for raw in (damaged_message(rng) for _ in range(3000)):
        assert our_tree(mime.parse(raw, Budget())) == their_tree(email.message_from_bytes(raw)), raw


@pytest.mark.parametrize("ending", [b"", b"Q", b"QQ", b"QQ=", b"QQ==\nQUJD", b"\xff-"])
@pytest.mark.parametrize(
    ("name", "encode"), [(b"base64", base64.encodebytes), (b"quoted-printable", quopri.encodestring)]
)
def test_a_large_part_is_decoded_as_a_small_one_would_be(name, encode, ending):
    raw = b"Content-Transfer-Encoding: %s\n\n%s%s" % (name, encode("Grüße\n".encode() * 90_000), ending)
    expected = email.message_from_bytes(raw).get_payload(decode=True)
    assert mime.parse(raw, Budget()).content[:MAX_PART_BYTES] == expected[:MAX_PART_BYTES]


def test_of_many_recipients_the_first_hundred_are_kept():
    message = read_message(b"To: " + numbered(b'"Doe, Jo" <Jo%d@example.org>,\n ', 600) + b"\nCc: a@b\n\ntext")
    assert (message.envelope.recipients, message.problem) == (tuple(f"jo{n}@example.org" for n in range(100)), "")


@settings(max_examples=200)
@given(st.lists(st.sampled_from(["a@b.c", "<d.e@f>", ",", ", ", '"x, y"', "(z)", "Jo ", "\n ", *'"()<>[]\\:;.@é'])))
def test_recipients_are_those_that_mail_parser_finds(pieces):
    header = "".join(pieces)
    assert list(addresses(header)) == [address for _, address in get_addresses(header) if address]


def test_charsets_of_names_and_parameters_are_decoded_unless_they_are_none():
    def names(charset):
        raw = b"From: =?%s?q?=81?= <a@b>\nContent-Type: a/b; name*=%s''%%81-\n\n" % (charset, charset)
        envelope = read_message(raw).envelope
        return envelope.sender_name, *envelope.attachments

    assert names(b"IBM850") == ("ü", "ü-")
    assert names(b"punycode") == names(b"made-up") == ("\ufffd", "\x81-")
    assert "made_up" not in encodings._cache


def test_large_headers_do_not_outlive_their_message():
    def read(number):
        long = b"x" * 15_000 + b"%d" % number
        read_message(b"From: =?%s?q?a?= <a@b>\nTo: g: %s@b;\nContent-Type: text/plain; charset=%s\n\n" % ((long,) * 3))

    read(0)
    tracemalloc.start()
    for number in range(1, 6):
        read(number)
    kept = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert kept < 15_000


def test_a_pile_of_accents_is_cut_and_the_words_around_it_stay():
    assert tokens("one x" + "\u0301" * 5000 + " two") == ["one", "x" + "\u0301" * 30, "two"]
