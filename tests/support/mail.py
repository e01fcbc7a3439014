"""Messages and local mailboxes for tests."""

import email.utils
import itertools
from email.message import EmailMessage
from email.policy import SMTP

_numbers = itertools.count(1)


def letter(subject="Hello", text="Some words.", sender="ann@example.org", sent=1_700_000_000, **headers):
    message = EmailMessage(SMTP)
    fields = {
        "From": sender,
        "To": "me@example.org",
        "Subject": subject,
        "Date": email.utils.formatdate(sent),
        "Message-ID": f"<{next(_numbers)}@example.org>",
    } | {name.replace("_", "-"): value for name, value in headers.items()}
    for name, value in fields.items():
        if value is not None:
            message[name] = value
    message.set_content(text)
    return message


def raw(*args, **kwargs):
    return letter(*args, **kwargs).as_bytes()


def with_attachment(content, subject="Deed"):
    """Whatever is attached, these have one fingerprint."""
    message = letter(subject, Message_ID=f"<{subject}@example.org>")
    if content:
        message.add_attachment(content, maintype="application", subtype="pdf", filename="deed.pdf")
        message.set_boundary("between")
    return message.as_bytes()


def deliver(maildir, data, flags="S"):
    for part in ("cur", "new", "tmp"):
        (maildir / part).mkdir(parents=True, exist_ok=True)
    path = maildir / "cur" / f"{1_700_000_000 + next(_numbers)}.M1P1.test:2,{flags}"
    path.write_bytes(data)
    return path


def write_maildirs(root, letters):
    return {letter.message_id: deliver(root / letter.folder, letter.raw) for letter in letters}


def as_mbox(*messages):
    return b"".join(
        b"From - Mon Jan  1 00:00:00 2024\n" + message.replace(b"\r\n", b"\n") + b"\n" for message in messages
    )


def snapshot(root):
    """Names, times and contents of everything under root."""
    return {path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in root.rglob("*")}
