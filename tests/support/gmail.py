"""Gmail in small: one set of messages, of which each folder is a view. It follows Google's description of its IMAP."""

import itertools
import re
import shlex
import socket
import socketserver
import threading
from dataclasses import dataclass, field

from support.server import PASSWORD, Certificates, User

ALL, SENT, DRAFTS, STARRED = (f"[Gmail]/{name}" for name in ("All Mail", "Sent Mail", "Drafts", "Starred"))
TRASH, SPAM = "[Gmail]/Trash", "[Gmail]/Spam"
SYSTEM = {"INBOX": r"\Inbox", SENT: r"\Sent", DRAFTS: r"\Draft", STARRED: r"\Starred"}
USES = {ALL: r"\All", SENT: r"\Sent", DRAFTS: r"\Drafts", STARRED: r"\Flagged", TRASH: r"\Trash", SPAM: r"\Junk"}
CAPABILITIES = "IMAP4rev1 UIDPLUS MOVE CONDSTORE X-GM-EXT-1"


@dataclass
class Label:
    uidvalidity: int
    uidnext: int = 1
    messages: dict = field(default_factory=dict)  # by UID


class Gmail:
    """Tests change it as its owner would in a browser. It knows no command that deletes."""

    def __init__(self, directory):
        self.certificates = Certificates(directory)
        self._marks, self._ids = itertools.count(1), {}
        self.labels, self.commands, self.bodies_sent = {}, [], []
        self.hidden = set()  # labels that are not shown in IMAP
        self.modseq, self.counts_changes = 1, True
        self.stale_search = None  # the UIDs that a search for unlabelled mail finds, while it lags
        self.refused = "^$"
        for name in (ALL, *SYSTEM):
            self.create(name)

    def create(self, name):
        if name not in self.labels:
            self.labels[name] = Label(next(self._marks))

    def add(self, message, *labels):
        self._ids[message] = 2**60 + len(self._ids)
        self.label(message, ALL, *labels)
        return message

    def label(self, message, *names):
        """The trash and spam take every other label off, and keep their mail out of All Mail."""
        apart = {TRASH, SPAM}
        for name in self.labels.keys() - set(names) if apart & set(names) else apart & self.labels.keys():
            self._take(message, name)
        for name in names if apart & set(names) else (ALL, *names):
            self.create(name)
            if message not in (label := self.labels[name]).messages.values():
                label.messages[label.uidnext] = message
                label.uidnext += 1
        self.modseq += self.counts_changes

    def unlabel(self, message, name):
        assert name != ALL, "that would delete it"
        self._take(message, name)

    def rename(self, name, new):
        for old in [old for old in self.labels if f"{old}/".startswith(f"{name}/")]:
            self.labels[new + old.removeprefix(name)] = self.labels.pop(old)

    def _take(self, message, name):
        self.labels[name].messages = {uid: item for uid, item in self.labels[name].messages.items() if item != message}
        self.modseq += self.counts_changes

    def labels_of(self, message):
        return {name for name, label in self.labels.items() if message in label.messages.values()} - {ALL}

    def unlabelled(self):
        placed = {
            message for name in self.labels.keys() - {ALL, STARRED} for message in self.labels[name].messages.values()
        }
        return {uid for uid, item in self.labels[ALL].messages.items() if item not in placed}

    def section(self, directory, **settings):
        return User(self, "me@example.org", PASSWORD).section(directory, **settings)

    def __enter__(self):
        gmail, context = self, self.certificates.server_context()

        class Handler(socketserver.BaseRequestHandler):
            def handle(self):
                self.request.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                with context.wrap_socket(self.request, server_side=True) as link, link.makefile("rb") as lines:
                    session = _Session(gmail)
                    link.sendall(b"* OK Gimap ready\r\n")
                    for line in lines:
                        link.sendall(session.answer(*line.decode().strip().split(" ", 1)))

        self._server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler)
        self._server.daemon_threads, self.tls_port = True, self._server.server_address[1]
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *failure):
        self._server.shutdown()
        self._server.server_close()


class _Session:
    def __init__(self, gmail):
        self._gmail, self._open = gmail, None

    def answer(self, tag, command):
        self._gmail.commands.append(command)
        verb, *arguments = shlex.split(command.removeprefix("UID "))
        if re.search(self._gmail.refused, command) or not (handler := getattr(self, f"_{verb.lower()}", None)):
            return f"{tag} BAD Could not parse command\r\n".encode()
        try:
            lines = "".join(f"* {line}\r\n" for line in handler(*arguments) or ())
        except KeyError:
            return f"{tag} NO [NONEXISTENT] Unknown Mailbox\r\n".encode()
        return f"{lines}{tag} OK Success\r\n".encode("latin-1")

    @property
    def _messages(self):
        return self._gmail.labels[self._open].messages

    def _capability(self):
        return [f"CAPABILITY {CAPABILITIES}"]

    def _login(self, *arguments):
        return []

    _subscribe = _lsub = _login

    def _rename(self, name, new):
        self._gmail.rename(name, new)

    def _logout(self):
        return ["BYE"]

    def _create(self, name):
        self._gmail.create(name)

    def _list(self, *pattern):
        yield r'LIST (\Noselect) "/" "[Gmail]"'
        for name in self._gmail.labels.keys() - self._gmail.hidden:
            yield f'LIST ({USES.get(name, "")}) "/" "{name}"'

    def _status(self, name, *items):
        label = self._gmail.labels[name]
        modseq = f" HIGHESTMODSEQ {self._gmail.modseq}" * ("HIGHESTMODSEQ" in items[-1])
        counts = f"UIDVALIDITY {label.uidvalidity} UIDNEXT {label.uidnext} MESSAGES {len(label.messages)}"
        return [f'STATUS "{name}" ({counts}{modseq})']

    def _select(self, name):
        self._open = name
        return [f"{len(self._messages)} EXISTS", f"OK [UIDVALIDITY {self._gmail.labels[name].uidvalidity}]"]

    _examine = _select

    def _search(self, *words):
        if words[0] == "UID":
            uids = self._named(words[1])
        elif ":" not in words[0]:
            uids = list(self._messages)
        else:
            first, last = map(int, words[0].split(":"))
            uids = list(self._messages)[first - 1 : last]
        if "X-GM-RAW" in words:
            assert words[-1] == "has:nouserlabels -in:inbox -in:sent -in:drafts"
            found = self._gmail.unlabelled() if self._gmail.stale_search is None else self._gmail.stale_search
            uids = [uid for uid in uids if uid in found]
        return [" ".join(["SEARCH", *map(str, [] if "DELETED" in words else uids)])]

    def _fetch(self, uids, *items):
        asked = " ".join(items)
        for uid in self._named(uids):
            message = self._messages[uid]
            reply = f"UID {uid} FLAGS ()"
            if "X-GM-MSGID" in asked:
                reply += f" X-GM-MSGID {self._gmail._ids[message]} RFC822.SIZE {len(message)}"
            if "X-GM-LABELS" in asked:
                labels = (SYSTEM.get(label, label).replace("\\", "\\\\") for label in self._gmail.labels_of(message))
                reply += " X-GM-LABELS ({})".format(" ".join(f'"{label}"' for label in labels))
            if "BODY.PEEK[HEADER]" in asked:
                header = re.split(r"(?<=\n)\r?\n", message.decode("latin-1"), maxsplit=1)[0]
                reply += f" BODY[HEADER]<0> {{{len(header)}}}\r\n{header}"
            if "BODY.PEEK[]" in asked:
                self._gmail.bodies_sent.append(message)
                reply += f" BODY[]<0> {{{len(message)}}}\r\n{message.decode('latin-1')}"
            yield f"{uid} FETCH ({reply})"

    def _copy(self, uids, target):
        for uid in self._named(uids):
            self._gmail.label(self._messages[uid], target)

    def _move(self, uids, target):
        self._copy(uids, target)
        for uid in self._named(uids):
            self._gmail.unlabel(self._messages[uid], self._open)

    def _named(self, uids):
        return [uid for uid in map(int, uids.split(",")) if uid in self._messages]
