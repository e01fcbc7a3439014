"""One account's messages, apart from where they are filed."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, compress
from operator import itemgetter
from typing import Any, NamedTuple

from mailaudit.mail.message import DIGEST_DOMAIN, HASHED_SECRET, Envelope, Message
from mailaudit.store import words
from mailaudit.store.blocks import Block, packed, unpacked
from mailaudit.store.database import Database, as_list
from mailaudit.store.texts import Texts, delete_mail

_FIELDS = (
    "fingerprint, message_id, subject, sender, sender_name, recipients, sent, ancestors, list_id, attachments, "
    "text_hash, writer, utc_offset, delivered_to, reply_to"
)
_PLACES = ", ".join("?" * len(_FIELDS.split()))
_INDEXED_HEADERS = itemgetter(*map(_FIELDS.split(", ").index, words.HEADERS.split(", ")))
_READ_AT_ONCE = 1000
IS_DIGEST = f"(instr(messages.subject, '{HASHED_SECRET}') OR instr(message_id || ancestors, '{DIGEST_DOMAIN}'))"


class Rows(NamedTuple):
    """Messages as they are stored. Another process can make them."""

    envelopes: list[tuple[Any, ...]]
    texts: list[Block]
    indexed: list[str]

    @classmethod
    def of(cls, messages: Sequence[Message]) -> "Rows":
        return cls(
            [_to_row(message.envelope) for message in messages],
            packed(message.text.encode() for message in messages),
            list(map(_indexed, messages)),
        )

    @classmethod
    def joined(cls, parts: Sequence["Rows"]) -> "Rows":
        return cls(*(list(chain.from_iterable(lists)) for lists in zip(*parts, strict=True)))


class Messages:
    def __init__(self, database: Database, account: int) -> None:
        self._db, self._account = database, account
        self._texts = Texts(database)

    def add(self, message: Message, hint: bytes | None) -> tuple[int, bool]:
        """The message's number, and whether it is new."""
        return self.add_all(Rows.of([message]), [hint])[0]

    def add_all(self, rows: Rows, hints: Sequence[bytes | None]) -> list[tuple[int, bool]]:
        """As add, for each."""
        fingerprints = [row[0] for row in rows.envelopes]
        with self._db.transaction():
            numbers = self._numbers_of(fingerprints)
            first = {
                fingerprint: at
                for at, fingerprint in reversed(list(enumerate(fingerprints)))
                if fingerprint not in numbers
            }
            is_new = [first.get(fingerprint) == at for at, fingerprint in enumerate(fingerprints)]
            self._db.executemany(
                f"INSERT INTO messages (account, {_FIELDS}) VALUES ({self._account}, {_PLACES})",
                compress(rows.envelopes, is_new),
            )
            numbers |= self._numbers_of(list(first))
            # A second copy of a text would outlive its message.
            texts = rows.texts if all(is_new) else packed(compress(unpacked(rows.texts), is_new))
            added = [numbers[message] for message in compress(fingerprints, is_new)]
            self._texts.put(added, texts)
            words.add(self._db.connection, zip(added, compress(rows.indexed, is_new), strict=True))
            self._db.executemany(
                "INSERT OR IGNORE INTO hints VALUES (?, ?)",
                [(numbers[envelope], hint) for envelope, hint in zip(fingerprints, hints, strict=True) if hint],
            )
        return [(numbers[envelope], new) for envelope, new in zip(fingerprints, is_new, strict=True)]

    def _numbers_of(self, fingerprints: list[str]) -> dict[str, int]:
        query = (
            "SELECT fingerprint, messages.id FROM json_each(?) CROSS JOIN messages "
            "ON account = ? AND fingerprint = value"
        )
        return dict(self._db.execute(query, (json.dumps(fingerprints), self._account)))

    def replace(self, number: int, message: Message) -> None:
        """With a better reading of it."""
        self.replace_envelope(number, message.envelope)
        with self._indexed_anew(number):
            self._texts.replace(number, message.text)

    def replace_envelope(self, number: int, envelope: Envelope) -> None:
        query = f"UPDATE messages SET ({_FIELDS}) = ({_PLACES}) WHERE id = ?"
        with self._indexed_anew(number):
            self._db.execute(query, (*_to_row(envelope), number))

    @contextmanager
    def _indexed_anew(self, number: int) -> Iterator[None]:
        with self._db.transaction():
            before = list(self._texts.as_indexed([number]))
            yield
            if (after := list(self._texts.as_indexed([number]))) != before:
                words.remove(self._db.connection, before)
                words.add(self._db.connection, after)

    def reading(self) -> int:
        """Changes when stored mail has been read differently."""
        return self._db.value("SELECT reading FROM accounts WHERE id = ?", self._account)

    def count_erased(self) -> int:
        """Ever, in any account."""
        query = "SELECT coalesce((SELECT seq FROM sqlite_sequence WHERE name = 'messages'), 0) - count(*) FROM messages"
        return self._db.value(query)

    def outdate_caches(self) -> None:
        self._db.execute("UPDATE accounts SET reading = reading + 1 WHERE id = ?", (self._account,))

    def drop(self, numbers: Iterable[int]) -> None:
        delete_mail(self._db, "id IN (SELECT value FROM json_each(?))", as_list(numbers))

    def with_the_headers_of(self, envelope: Envelope) -> list[int]:
        """Without a Message-ID, only its date tells a message from the others of a series."""
        if envelope.message_id:
            index, condition, same = "messages_by_message_id", "message_id = ?", [envelope.message_id]
        else:
            index, condition = "messages_by_origin", "message_id = '' AND iif(list_id = '', sender, list_id) = ?"
            same = [envelope.list_id or envelope.sender]
        query = (
            f"SELECT id, sent FROM messages INDEXED BY {index} "
            f"WHERE account = ? AND {condition} AND sender = ? AND subject = ?"
        )
        found = self._db.execute(query, (self._account, *same, envelope.sender, envelope.subject)).fetchall()
        dated = [number for number, sent in found if sent == envelope.sent]
        return dated or [number for number, _ in found if envelope.message_id or envelope.sent is None]

    def hints_of(self, number: int) -> frozenset[bytes]:
        return frozenset(self._db.column("SELECT hint FROM hints WHERE message = ?", number))

    def named(self, fingerprint: str) -> Envelope:
        """A bare one if the message has been forgotten."""
        number = self.number_of(fingerprint)
        return self.envelopes([number])[0] if number else Envelope(fingerprint)

    def number_of(self, fingerprint: str) -> int | None:
        query = "SELECT id FROM messages WHERE account = ? AND fingerprint = ?"
        return self._db.value(query, self._account, fingerprint)

    def starting_with(self, id_: str) -> list[int]:
        query = "SELECT id FROM messages WHERE account = ? AND fingerprint BETWEEN ? AND ? LIMIT 2"
        return self._db.column(query, self._account, id_, f"{id_}g")

    def with_message_id(self, message_id: str) -> list[int]:
        query = "SELECT id FROM messages INDEXED BY messages_by_message_id WHERE account = ? AND message_id = ?"
        return self._db.column(query, self._account, message_id)

    def last_number(self) -> int:
        """Of any account. Mail that is stored later gets a higher one."""
        return self._db.value("SELECT coalesce(max(id), 0) FROM messages")

    def digests_and_replies(self, after: int) -> list[int]:
        query = f"SELECT id FROM messages NOT INDEXED WHERE id > ? AND account = ? AND {IS_DIGEST}"
        return self._db.column(query, after, self._account)

    def newest_date(self, now: float) -> float:
        """Not after now."""
        return self._db.value(
            "SELECT min(?1, coalesce(max(sent), ?1)) FROM messages WHERE account = ?2", now, self._account
        )

    def seal(self) -> tuple[int, str] | None:
        """For a cache that names messages by number: a restored database gives its numbers to other messages."""
        newest = self._db.value("SELECT max(id) FROM messages NOT INDEXED WHERE account = ?", self._account)
        return (newest, self.envelopes([newest])[0].fingerprint) if newest else None

    def fits(self, seal: Sequence[Any] | None) -> bool:
        return seal is None or self.number_of(seal[1]) == seal[0]

    def recognise(self, hint: bytes | None) -> int | None:
        numbers = self._db.column(
            "SELECT message FROM hints CROSS JOIN messages ON id = message WHERE hint = ? AND account = ?",
            hint,
            self._account,
        )
        return numbers[0] if len(numbers) == 1 else None

    def envelopes(self, numbers: Iterable[int]) -> list[Envelope]:
        """In the order asked for."""
        query = f"SELECT {_FIELDS} FROM json_each(?) AS wanted CROSS JOIN messages ON messages.id = wanted.value"
        return [_from_row(row) for row in self._db.execute(query, (as_list(numbers),))]

    def read(self, numbers: Sequence[int]) -> Iterator[Message]:
        """With their text, in the order asked for."""
        for start in range(0, len(numbers), _READ_AT_ONCE):
            batch = numbers[start : start + _READ_AT_ONCE]
            yield from map(Message, self.envelopes(batch), self.texts(batch))

    def texts(self, numbers: Sequence[int]) -> Iterator[str]:
        for start in range(0, len(numbers), _READ_AT_ONCE):
            yield from self._texts.read(numbers[start : start + _READ_AT_ONCE])


def _indexed(message: Message) -> str:
    return words.indexed(*_INDEXED_HEADERS(_to_row(message.envelope)), message.text)


def _to_row(envelope: Envelope) -> tuple[Any, ...]:
    return (
        envelope.fingerprint,
        envelope.message_id,
        envelope.subject,
        envelope.sender,
        envelope.sender_name,
        "\n".join(envelope.recipients),
        envelope.sent,
        "\n".join(envelope.references),
        envelope.list_id,
        "\n".join(envelope.attachments),
        envelope.text_hash,
        envelope.writer,
        envelope.utc_offset,
        "\n".join(envelope.delivered_to),
        envelope.reply_to,
    )


def _from_row(row: tuple[Any, ...]) -> Envelope:
    fingerprint, message_id, subject, sender, name, recipients, sent, ancestors, list_id, files, *rest = row
    text_hash, writer, utc_offset, delivered_to, reply_to = rest
    return Envelope(
        fingerprint,
        message_id,
        subject,
        sender,
        name,
        _lines(recipients),
        sent,
        _lines(ancestors),
        list_id,
        _lines(files),
        text_hash,
        writer,
        utc_offset,
        _lines(delivered_to),
        reply_to,
    )


def _lines(joined: str) -> tuple[str, ...]:
    return tuple(joined.split("\n")) if joined else ()
