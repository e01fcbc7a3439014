"""What tests do to any IMAP server, as another client would."""

import email.policy
import imaplib
import json
import re
import socket
import ssl
import time
from contextlib import contextmanager

import trustme
from imapclient import IMAPClient

PASSWORD = "correct-horse-battery"


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, what, seconds=60):
    began = time.monotonic()
    while not (result := condition()):
        waited = time.monotonic() - began
        assert waited < seconds, f"gave up waiting until {what}"
        # Ever less often, since asking takes the processor from the work that is waited for.
        time.sleep(min(0.02 + waited / 5, 0.4))
    return result


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Certificates:
    def __init__(self, directory):
        authority = trustme.CA()
        self._leaf = authority.issue_cert("localhost", "127.0.0.1")
        self.ca_file, self.cert_file, self.key_file = (directory / name for name in ("ca.pem", "cert.pem", "key.pem"))
        authority.cert_pem.write_to_path(self.ca_file)
        self._leaf.cert_chain_pems[0].write_to_path(self.cert_file)
        self._leaf.private_key_pem.write_to_path(self.key_file)

    def server_context(self):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self._leaf.configure_cert(context)
        return context


class Mailbox:
    """What is the same for an account on a server and one in memory. Criteria are those of IMAP's SEARCH."""

    def mark_deleted(self, path, *criteria):
        self.flag(path, b"\\Deleted", *criteria)

    def move(self, path, target, *criteria):
        self.copy(path, target, *criteria)
        self.delete(path, *criteria)

    def subjects(self):
        """{folder: sorted subjects}, with mail that is marked as deleted."""
        return {
            folder: sorted(re.search(rb"Subject: (.*?)\r?\n", head)[1].decode() for *_, head in mail.values())
            for folder, mail in self.contents().items()
        }

    def bytes(self):
        """{folder: sorted whole messages}, with mail that is marked as deleted."""
        return {folder: sorted(self.whole(folder)) for folder in self.contents()}

    def without_uids(self):
        return {folder: sorted(messages.values()) for folder, messages in self.contents().items()}

    def digests(self):
        found = self.whole("INBOX", "SUBJECT", "mailaudit")
        return [email.message_from_bytes(raw, policy=email.policy.default) for raw in found]


class User(Mailbox):
    """One account. Folders are named by path, whatever the server's prefix and separator."""

    def __init__(self, server, name, password):
        self.server, self.name, self.password = server, name, password

    @contextmanager
    def client(self):
        with IMAPClient("127.0.0.1", self.server.plain_port, ssl=False, timeout=30) as client:
            client.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            client.normalise_times = False
            if self.password.isascii():
                client.login(self.name, self.password)
            else:
                client.plain_login(self.name, self.password)
            yield client

    def box(self, path):
        return path if path == "INBOX" else self.server.prefix + path.replace("/", self.server.separator)

    def add(self, path, *messages, flags=(), arrived=None):
        with self.client() as client:
            self._append(client, path, [(message, arrived) for message in messages], flags)

    def add_letters(self, letters):
        with self.client() as client:
            for path in {letter.folder for letter in letters}:
                self._append(client, path, [(letter.raw, letter.sent) for letter in letters if letter.folder == path])

    def _append(self, client, path, dated, flags=()):
        self._ensure(client, path)
        if len(dated) > 1 and client.has_capability("MULTIAPPEND"):
            # The server then writes its index once. Line ends are mended as by a single append.
            status, reply = client.multiappend(
                self.box(path),
                [
                    {"msg": imaplib.MapCRLF.sub(b"\r\n", message), "flags": flags} | ({"date": date} if date else {})
                    for message, date in dated
                ],
            )
            assert status == "OK", reply
        else:
            for message, date in dated:
                client.append(self.box(path), message, flags, date)

    def _ensure(self, client, path):
        selectable = (name for flags, _, name in client.list_folders() if b"\\Noselect" not in flags)
        if self.box(path) not in selectable:
            client.create_folder(self.box(path))

    @contextmanager
    def holding(self, path, *criteria):
        """A client with the folder selected, and the UIDs that match."""
        with self.client() as client:
            client.select_folder(self.box(path))
            yield client, client.search(list(criteria) or "ALL")

    def copy(self, path, target, *criteria):
        with self.holding(path, *criteria) as (client, uids):
            self._ensure(client, target)
            client.copy(uids, self.box(target))

    def flag(self, path, flag, *criteria):
        with self.holding(path, *criteria) as (client, uids):
            client.add_flags(uids, [flag])

    def delete(self, path, *criteria):
        with self.holding(path, *criteria) as (client, uids):
            client.delete_messages(uids)
            client.expunge()

    def rename(self, path, new_path):
        with self.client() as client:
            client.rename_folder(self.box(path), self.box(new_path))

    def remove(self, path):
        with self.client() as client:
            client.delete_folder(self.box(path))

    def contents(self):
        """{folder: {uid: (flags, date, header)}}, read without changing anything."""
        return {
            path: {
                uid: (sorted(set(item[b"FLAGS"]) - {b"\\Recent"}), item[b"INTERNALDATE"], item[b"BODY[HEADER]"])
                for uid, item in replies.items()
                # NIL for a message that another client has just moved.
                if item[b"BODY[HEADER]"] is not None
            }
            for path, replies in self._fetch_all("FLAGS", "INTERNALDATE", "BODY.PEEK[HEADER]").items()
        }

    def bytes(self):
        """With one connection, since a state machine asks after every step."""
        found = self._fetch_all("BODY.PEEK[]")
        return {path: sorted(item[b"BODY[]"] for item in replies.values()) for path, replies in found.items()}

    def _fetch_all(self, *items):
        found = {}
        with self.client() as client:
            for flags, _, name in client.list_folders():
                if b"\\Noselect" not in flags:
                    client.select_folder(name, readonly=True)
                    path = name.removeprefix(self.server.prefix).replace(self.server.separator, "/")
                    found[path] = client.fetch(client.search(), items)
        return found

    def whole(self, path, *criteria):
        with self.client() as client:
            client.select_folder(self.box(path), readonly=True)
            replies = client.fetch(client.search(list(criteria) or "ALL"), ["BODY.PEEK[]"])
            return [reply[b"BODY[]"] for reply in replies.values()]

    def renumber(self, path):
        self.server.renumber(self, path)

    def section(self, directory, name="work", **settings):
        secret = directory / f"{self.name}.secret"
        secret.write_text(self.password + "\n")
        settings = {
            "host": "localhost",
            "port": self.server.tls_port,
            "user": self.name,
            "password_command": f"cat {secret}",
            "ca_file": str(self.server.certificates.ca_file),
        } | settings
        lines = (f"{key} = {json.dumps(value)}\n" for key, value in settings.items() if value is not None)
        return f"[accounts.{name}]\n{''.join(lines)}"
