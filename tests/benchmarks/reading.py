"""Read every message of two corpora, and compare one with its expected parses.

python tests/benchmarks/reading.py CORPORA
"""

import json
import re
import sys
import tarfile
import time
from pathlib import Path

from mailaudit.mail.html import visible_text
from mailaudit.mail.noise import without_noise
from mailaudit.mail.reader import read_message


def members(archive):
    with tarfile.open(archive) as tar:
        return {member.name: tar.extractfile(member).read() for member in tar if member.isfile()}


def squeezed(text):
    return "".join(text.split())


def agrees(expected, read, match):
    """Where the expected parse has lost a letter, any will do."""
    return bool(match(re.escape(squeezed(expected)).replace("\ufffd", "."), squeezed(read)))


def expected_texts(parse, kind):
    bodies = (parse["parts"][at]["body"] for at in parse[kind])
    return [body.get("Text") or visible_text(body.get("Html", "")) for body in bodies if isinstance(body, dict)]


def compare(files):
    names = sorted(name for name in files if name.endswith(".eml"))
    subjects = texts = 0
    for name in names:
        message, parse = read_message(files[name]), json.loads(files[name.removesuffix(".eml") + ".json"])
        headers = [header["value"] for header in parse["parts"][0]["headers"] if header["name"] == "subject"]
        subject = headers[0]["Text"] if headers and isinstance(headers[0], dict) else ""
        same_subject = agrees(subject, message.envelope.subject, re.fullmatch)
        same_text = any(
            all(agrees(without_noise(text), message.text, re.search) for text in expected_texts(parse, kind))
            for kind in ("text_body", "html_body")
        )
        subjects, texts = subjects + same_subject, texts + same_text
        if not same_subject:
            print(f"{name}: subject {message.envelope.subject!r}, expected {subject!r}")
        if not same_text:
            print(f"{name}: text {message.text[:150]!r}, expected {repr(expected_texts(parse, 'text_body'))[:200]}")
    print(f"mime-stalwart: of {len(names)} messages, {subjects} subjects and {texts} texts agree")


def main():
    corpora = Path(sys.argv[1])
    compare(members(corpora / "mime-stalwart.tar.xz"))
    raws = members(corpora / "spamassassin-ham.tar.xz").values()
    began = time.perf_counter()
    messages = [read_message(raw) for raw in raws]
    print(
        f"spamassassin-ham: {len(messages)} read, {len(messages) / (time.perf_counter() - began):.0f} a second; "
        f"{sum(bool(m.problem) for m in messages)} only in part, {sum(not m.text for m in messages)} without text, "
        f"{sum(chr(0xFFFD) in m.text + m.envelope.subject for m in messages)} with a letter lost, "
        f"{sum(not m.envelope.sender for m in messages)} without a sender's address"
    )


if __name__ == "__main__":
    main()
