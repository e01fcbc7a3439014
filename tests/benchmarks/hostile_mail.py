"""Mail made to be costly, each read in a process of its own under a memory cap; then a seeded search for worse.

python tests/benchmarks/hostile_mail.py [FUZZ_COUNT]

Seconds are CPU time, for reading the message and cutting it into terms. MB are the whole process's peak, with the
interpreter and the message itself. Exits with 1 if one is past the targets. Linux only.
"""

import base64
import random
import re
import resource
import struct
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from compressed_rtf.crc32 import crc32

from mailaudit.mail.boilerplate import find_boilerplate, split_off
from mailaudit.mail.fingerprint import hint
from mailaudit.mail.reader import read_message
from mailaudit.mail.subjects import bare_subject
from mailaudit.mail.terms import terms

TARGET_SECONDS, TARGET_MB = 2, 250
CAP_SECONDS, CAP_BYTES = 30, 512 << 20
PART, WHOLE, LINES = 256 << 10, 31 << 20, 490_000
TNEF = bytes.fromhex("789f3e220100")
HTML = b"Content-Type: text/html\n\n"


def numbered(pattern, count):
    return b"".join(pattern % number for number in range(count))


def filled(piece, size=PART):
    return piece * (size // len(piece))


def multipart(parts, subtype=b"mixed"):
    return b"Content-Type: multipart/%s; boundary=b\n\n--b\n%s\n--b--\n" % (subtype, b"\n--b\n".join(parts))


def as_many_as_fit(part):
    return multipart([part] * min(1990, WHOLE // len(part), LINES // (part.count(b"\n") + 2)), b"alternative")


def pages(html):
    return as_many_as_fit(HTML + html)


def nested(inner, depth=49):
    return b"".join(b"Content-Type: multipart/mixed; boundary=%d\n\n--%d\n" % (n, n) for n in range(depth)) + inner


def encoded(encoding, body):
    return b"Content-Transfer-Encoding: %s\n\n%s" % (encoding, body)


def people(value):
    return b"From: %s\nTo: %s\nCc: %s\n\ntext" % (value, value, value)


def wrapped(kind, content):
    return b"Content-Type: application/%s\n" % kind + encoded(b"base64", base64.encodebytes(content))


def swelling_rtf():
    """A TNEF attribute. Every two bytes stand for 17."""
    stream = filled(b"\xff" + b"\0\x0f" * 8, 100_000)
    rtf = struct.pack("<II4sI", len(stream) + 12, 1 << 30, b"LZFu", crc32(stream)) + stream
    properties = struct.pack("<IHHII", 1, 0x102, 0x1009, 1, len(rtf)) + rtf + bytes(4)
    return struct.pack("<BHHI", 1, 0x9003, 6, len(properties)) + properties + bytes(2)


def all_at_once():
    """Spends every allowance in one message."""
    parts = [
        *[b"Content-Type: a/b; name=%d" % n + b"=?x?q?\xff?=" * 1000 + b"\n\n" for n in range(60)],
        *[HTML + filled(b"<li>")] * 4,
        *[b"--x:\n--y:\r" * 4999 + b"\n\n"] * 96,
        *[b"Content-Type: " + b"\xff" * 63_000 + b"\n"] * 400,
    ]
    return people(b"g:" + filled(b"a@b,", 16_000)).removesuffix(b"\ntext") + multipart(parts)


MAILS = {
    "1,500 unclosed <b>, then as many <p>": lambda: HTML + b"<p>" + numbered(b"<b a=%d>", 1500) + b"<p>x" * 1500,
    "the same with 15,000, in every part": lambda: pages(b"<p>" + numbered(b"<b a=%d>", 15_000) + b"<p>x" * 15_000),
    "20 parts of 20,000 nested <div>": lambda: multipart([HTML + b"<div>" * 20_000] * 20),
    "a tag with 42,000 attributes": lambda: HTML + b"<a" + numbered(b" a%x", 42_000) + b">text",
    "49 deep with 490,000 lines": lambda: nested(b"\n" + b"x\n" * LINES),
    "300 recipients": lambda: b"To: " + numbered(b'"Doe, Jo" <jo.doe%d@example.org>,\n ', 300) + b"\n\ntext",
    "stray end tags": lambda: pages(b"<div>" * 25_000 + b"</i>" * 30_000),
    "list items": lambda: pages(filled(b"<li>")),
    "nested tables": lambda: pages(filled(b"<table><td>")),
    "nested hidden elements": lambda: pages(filled(b"<b hidden>x")),
    "tags that never end": lambda: pages(filled(b"<a ")),
    "comments that never end": lambda: pages(filled(b"<!--")),
    "titles that never end": lambda: pages(filled(b"<title><body>")),
    "character references": lambda: pages(b"&#" + filled(b"9", PART // 2) + filled(b"&not", PART // 2)),
    "49 deep with lines like boundaries": lambda: nested(b"\n" + b"--x\n--y\r" * LINES),
    "49 deep, closed by one long line": lambda: nested(b"\nx\n--0" + filled(b" ", WHOLE)),
    "boundaries without parts": lambda: nested(b"--48\n--48\r" * LINES),
    "5,000 deep": lambda: nested(b"", 5000),
    "100,000 parts": lambda: multipart([b"\nx"] * 100_000),
    "a delivery report of blank lines": lambda: b"Content-Type: message/delivery-status\n\n" + b"\n" * LINES,
    "parts of 9,999 headers": lambda: as_many_as_fit(b"To: x\nCc: y\r" * 4999 + b"To: x\n\n"),
    "headers like boundaries": lambda: nested(b"--x:\n--y:\r" * LINES),
    "a header of 490,000 lines": lambda: b"Subject: x\n" + (b" " + b"\xff" * 60 + b"\r") * LINES,
    "a header name of 31 MB": lambda: b"A: b\n" + filled(b"x", WHOLE),
    "a message of 100 MB": lambda: b"Subject: x\n\n" + filled(b"word " * 15 + b"\n", 100 << 20),
    "the same with lone CRs": lambda: b"A: b\n" + filled(b" " + b"x" * 98 + b"\r", 100 << 20),
    "31 MB of line ends": lambda: b"Subject: x\n\n" + filled(b"\r", WHOLE),
    "31 MB of damaged base64": lambda: encoded(b"base64", (b"QUJD" * 15 + b"\xff\r") * LINES + b"Q"),
    "31 MB of quoted-printable": lambda: encoded(b"quoted-printable", filled(b"=\xff", WHOLE)),
    "uuencoded parts of short lines": lambda: multipart(
        [encoded(b"uue", b"begin 644 x\n" + b"_\n!~~~~\r" * 60_000)] * 8, b"alternative"
    ),
    "parts in a wrong charset": lambda: as_many_as_fit(
        b"Content-Type: text/plain; charset=utf-7\n\n" + b"+\xff" * PART
    ),
    "enriched text": lambda: as_many_as_fit(b"Content-Type: text/enriched\n\n" + filled(b"<param>x")),
    "semicolons in quotes": lambda: as_many_as_fit(
        b'Content-Type: multipart/mixed; boundary="' + b"\\" * 60_000 + b";" * 198 + b"\n\n"
    ),
    "empty parameters": lambda: as_many_as_fit(b"Content-Type: text/plain; charset delsp name" + b";" * 198 + b"\n\n"),
    "RFC 2231 continuations": lambda: as_many_as_fit(
        b"Content-Disposition: attachment" + numbered(b"; filename*%d*=" + b"%%41" * 100, 190) + b"\n\n"
    ),
    "parameters in punycode": lambda: as_many_as_fit(
        b"Content-Type: multipart/mixed; boundary*=punycode''" + b"9" * 63_000 + b"\n\n"
    ),
    "8-bit types": lambda: as_many_as_fit(b"Content-Type: text/plain; name=" + b"\xff\0" * 30_000 + b"\n\n"),
    "encoded words as file names": lambda: as_many_as_fit(
        b"Content-Type: a/b; name=" + b"=?x?q?\xff?=" * 1500 + b"\n\n"
    ),
    "encoded words as people": lambda: people(filled(b"=?utf-8?q?a?= ") + b"<a@b>"),
    "a name in punycode": lambda: people(b"=?punycode?q?" + b"9" * 15_900 + b"?= <a@b>"),
    "one address again and again": lambda: people(filled(b"a@b(),")),
    "a group of addresses": lambda: people(b"g:" + filled(b"a@b,")),
    "unclosed comments as people": lambda: people(filled(b"(")),
    "an address of dots": lambda: people(filled(b"a.")),
    "a subject of unclosed words": lambda: b"Subject: " + filled(b"=?a?q?") + b"\n\ntext",
    "a subject of reply marks": lambda: b"Subject: " + filled(b"[a] re[1] : ") + b"\n\ntext",
    "a date of digits": lambda: b"Date: 1 Jan " + filled(b"1") + b"\n\ntext",
    "many parts in no charset": lambda: multipart([b"\n" + b"\xe9\x81 " * 3] * 1990, b"alternative"),
    "many words in no charset": lambda: people(filled(b"=?x?q?=E9=81?= \xe9 ") + b"<a@b>"),
    "a page in punycode": lambda: pages(b"<meta charset=punycode>\xff" + filled(b"9")),
    "unclosed meta tags": lambda: pages(b"\xff" + filled(b"<meta charset= ")),
    "armour that never ends": lambda: pages(filled(b"<p>-----BEGIN PGP MESSAGE-----<p>a: b<p>begin 644 a")),
    "padding": lambda: pages(filled("&zwnj;\u200c ا\u200c".encode())),
    "torn headers": lambda: b"A: b\nx\nFrom: a\n" + b"x\nTo : y\n" * (LINES // 2),
    "invitations": lambda: as_many_as_fit(wrapped(b"ics", filled(b'SUMMARY;a=";b":c\\,\r\nx\r\n'))),
    "winmail of tiny attributes": lambda: as_many_as_fit(wrapped(b"ms-tnef", TNEF + filled(b"\2\2\x90\6" + bytes(7)))),
    "winmail of countless properties": lambda: as_many_as_fit(
        wrapped(b"ms-tnef", TNEF + b"\1\3\x90\6\0\xff\xff\3\0\xff\xff\xff\x7f" + filled(b"\2\x11\1\0\xff\xff\xff\x7f"))
    ),
    "winmail of RTF": lambda: as_many_as_fit(wrapped(b"ms-tnef", TNEF + swelling_rtf())),
    "a signature of countless pieces": lambda: wrapped(b"pkcs7-mime", b"0\x80" + filled(b"\4\0", 5 << 20) + b"\0\0"),
    "signed signatures": lambda: wrapped(b"pkcs7-mime", filled(b"0\x80", 5 << 20)),
    "every allowance at once": all_at_once,
    "piled-up accents": lambda: b"Subject: x\n\na" + "\u0f73".encode() * 32_000,
    "letters that expand": lambda: b"Subject: x\n\n" + "\ufdfa".encode() * 32_000,
}

TAGS = b"a b p div li dd ul h1 table tr td tbody svg select option template title style script noscript br x".split()
ATTRIBUTES = [b"", b"", b" hidden", b" style='display:none'", b" a=\0", b" a='", b"/"]
SCRAPS = [b"x", b" ", b"<", b"&", b"&#", b"<!--", b"-->", b"<![CDATA[", b"<?", b"<!doctype ", b"<body>", b" a\0"]
MIME_LINES = [
    *(b"", b"x", b"--", b"--0", b"--48", b"--48--", b"--b", b"--:", b" folded", b"From x", b"To: a@b", b"X\0: y"),
    *(b"Content-Type: message/" + subtype for subtype in (b"rfc822\n", b"delivery-status\n")),
    *(b"Content-Type: multipart/%s; boundary=\0\n\n--\0" % subtype for subtype in (b"mixed", b"digest")),
    *(b"Content-Transfer-Encoding: " + name for name in (b"base64", b"quoted-printable", b"uue\n\nbegin 644 x")),
    HTML,
]


def runs(rng, piece, size):
    """A few short patterns, each repeated, since that is what brings out a square. NUL stands for a counter."""
    patterns = [b"".join(piece() for _ in range(rng.randint(1, 4))) for _ in range(rng.randint(1, 4))]
    counts = [size // len(patterns) // len(pattern) for pattern in patterns]
    return b"".join(
        b"".join(pattern.replace(b"\0", b"%d" % n) for n in range(count)) if b"\0" in pattern else pattern * count
        for pattern, count in zip(patterns, counts, strict=True)
    )


def fuzzed(seed):
    rng = random.Random(seed)

    def markup():
        tag = rng.choice(TAGS)
        return rng.choice([b"<%s%s>" % (tag, rng.choice(ATTRIBUTES))] * 2 + [b"</%s>" % tag, rng.choice(SCRAPS)])

    if seed % 2:
        inner = multipart([HTML + runs(rng, markup, PART)] * rng.choice([1, 5, 20]), b"alternative")
    else:
        inner = runs(rng, lambda: rng.choice(MIME_LINES) + rng.choice([b"\n", b"\r\n", b"\r"]), 3 << 20)
    return nested(inner, rng.choice([0, 1, 49]))


def read_under_caps(path):
    resource.setrlimit(resource.RLIMIT_AS, (CAP_BYTES, CAP_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (CAP_SECONDS, CAP_SECONDS))
    raw = Path(path).read_bytes()
    began = time.process_time()
    message = read_message(raw)
    hint(raw[: 1 << 20], len(raw), None)
    terms(bare_subject(message.envelope.subject))
    terms(split_off(message.text, find_boilerplate([message.text]))[0])
    seconds = time.process_time() - began
    # Unlike ru_maxrss, this does not inherit the parent's peak.
    peak = re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]
    print(seconds, int(peak) / 1024, message.problem)
    sys.exit("MemoryError" in message.problem)


def measure(raw):
    with tempfile.NamedTemporaryFile() as file:
        file.write(raw)
        file.flush()
        child = subprocess.run([sys.executable, __file__, "--read", file.name], capture_output=True, text=True)
    if child.returncode:
        return float("inf"), float("inf"), f"it died with {child.returncode}: {child.stderr[-200:]}"
    seconds, megabytes, problem = child.stdout.split(" ", 2)
    return float(seconds), float(megabytes), problem.strip()


def worst(kind, results):
    slowest, largest = (max(results, key=lambda name: results[name][at]) for at in (0, 1))
    seconds, megabytes = results[slowest][0], results[largest][1]
    print(f"{len(results)} {kind}: at worst {seconds:.2f} s ({slowest}) and {megabytes:.0f} MB ({largest})")
    return seconds < TARGET_SECONDS and megabytes < TARGET_MB


def main(count):
    made = {}
    for name, make in MAILS.items():
        seconds, megabytes, problem = made[name] = measure(make())
        print(f"{name:40}{seconds:7.3f} s{megabytes:5.0f} MB  {problem}", flush=True)
    found = {f"seed {seed}": measure(fuzzed(seed)) for seed in range(count)}
    return all([worst("made mails", made), not found or worst("fuzzed mails", found)])


if __name__ == "__main__":
    if sys.argv[1:2] == ["--read"]:
        read_under_caps(sys.argv[2])
    sys.exit(not main(int(sys.argv[1]) if sys.argv[1:] else 300))
