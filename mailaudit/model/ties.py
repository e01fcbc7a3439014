"""Exact ties between messages: copies, threads, senders, subjects and lists."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components

from mailaudit.embed.growing import SortedTable
from mailaudit.embed.ragged import bounds_of, cells_of
from mailaudit.mail.message import Envelope
from mailaudit.mail.subjects import bare_subject, is_reply
from mailaudit.model.traits import TRAITS, hashed

DAY = 86400
# Without thread headers, a reply follows the last message on its subject within this time.
REPLY_WITHIN = 14 * DAY
NO_KEY = -1
TIES = ("thread", "sender", "subject", "circle", "domain", "list", "any")
EXCHANGE_STUB = "Retrieval using the IMAP4 protocol failed"


@dataclass(frozen=True)
class Traits:
    """What an audit needs of every message's headers, as numbers: the envelopes would be ten times as large."""

    rows: np.ndarray
    ancestors: np.ndarray  # of all rows, end to end

    @classmethod
    def of(cls, envelopes: Iterable[Envelope]) -> "Traits":
        rows, ancestors = [], list[int]()
        for envelope in envelopes:
            person = envelope.person or envelope.sender_name
            circle = "\n".join(sorted({person, *envelope.recipients})) if person else ""
            ties = (person, bare_subject(envelope.subject), circle, envelope.person.partition("@")[2], envelope.list_id)
            texts = (
                *ties,
                envelope.message_id,
                envelope.sender or envelope.sender_name,
                f"{envelope.sender}\n{envelope.subject}\n{envelope.text_hash}",
            )
            flags = (is_reply(envelope.subject), envelope.is_digest, envelope.subject.startswith(EXCHANGE_STUB))
            rows.append((*map(hashed, texts), envelope.sent or 0, len(envelope.references), *flags))
            ancestors += map(hashed, envelope.references)
        return cls(np.array(rows, TRAITS), np.array(ancestors, np.int64))

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, at: np.ndarray) -> "Traits":
        return Traits(self.rows.take(at), self.ancestors[cells_of(bounds_of(self.rows["ancestors"]), at)[0]])

    def originals(self) -> np.ndarray:
        """For each the first of its copies: those with its sender and Message-ID and date, or its text that day."""
        first, rows = np.arange(len(self)), self.rows
        by_id: dict[tuple[int, int, float], int] = {}
        by_text: dict[int, tuple[int, float]] = {}
        repeated = np.flatnonzero(_is_repeated(rows["text"]) | _is_repeated(rows["id"]))
        for at, text, id_, author, sent in zip(
            repeated.tolist(),
            *(rows[name][repeated].tolist() for name in ("text", "id", "author", "sent")),
            strict=True,
        ):
            if text not in by_text or abs(sent - by_text[text][1]) > DAY:
                by_text[text] = at, sent
            twin = by_text[text][0]
            first[at] = first[min(twin, by_id.setdefault((id_, author, sent), at)) if id_ else twin]
        return first

    def keys(self) -> np.ndarray:
        """(messages, len(TIES)): equal numbers are equal ties."""
        keys = np.zeros((len(self), len(TIES)), np.int32)
        for column, tie in enumerate(TIES[1:-1], 1):
            keys[:, column] = np.where(self.rows[tie], np.unique(self.rows[tie], return_inverse=True)[1], NO_KEY)
        keys[:, 0] = self._threads(keys[:, TIES.index("subject")])
        return keys

    def _threads(self, subjects: np.ndarray) -> np.ndarray:
        """Message-IDs are nodes too, so that a thread holds together across messages that are not here."""
        rows, count = self.rows, len(self)
        by_date = np.argsort(rows["sent"], kind="stable")
        # Some programs give all their mail one Message-ID.
        _, earliest, id_of = np.unique(rows["id"][by_date], return_index=True, return_inverse=True)
        owners = by_date[(rows["id"][by_date] != 0) & (subjects[by_date] == subjects[by_date[earliest[id_of]]])]
        ids, nodes = np.unique(np.append(rows["id"][owners], self.ancestors), return_inverse=True)
        by_subject = by_date[np.argsort(subjects[by_date], kind="stable")]
        before, after = by_subject[:-1], by_subject[1:]
        follows = (subjects[before] == subjects[after]) & (rows["sent"][after] - rows["sent"][before] < REPLY_WITHIN)
        follows &= (rows["is_reply"] & (rows["ancestors"] == 0) & (subjects != NO_KEY))[after]
        starts = np.concatenate([owners, np.repeat(np.arange(count), rows["ancestors"]), after[follows]])
        ends, size = np.append(count + nodes, before[follows]), count + len(ids)
        links = sp.coo_array((np.ones(len(ends), bool), (starts, ends)), (size, size))
        return connected_components(links, directed=False)[1][:count]


def _is_repeated(hashes: np.ndarray) -> np.ndarray:
    _, kinds, counts = np.unique(hashes, return_inverse=True, return_counts=True)
    return (counts[kinds] > 1) & (hashes != 0)


class _Keys:
    """From hashes to keys."""

    def __init__(self, hashes: np.ndarray, keys: np.ndarray) -> None:
        self._keys = SortedTable(hashes[:0], keys[:0], NO_KEY)
        self.add(hashes, keys)

    def find(self, hashes: np.ndarray) -> np.ndarray:
        return self._keys.find(hashes)

    def add(self, hashes: np.ndarray, keys: np.ndarray) -> None:
        """One that has a key keeps it."""
        new, firsts = np.unique(hashes, return_index=True)
        is_new = (self.find(new) == NO_KEY) & (new != 0)
        self._keys.add(new[is_new], keys[firsts[is_new]])


class Ties:
    """Gives further mail the keys that tie it to the mail that has some."""

    def __init__(self, traits: Traits, keys: np.ndarray) -> None:
        self._by_tie = {tie: _Keys(traits.rows[tie], keys[:, TIES.index(tie)]) for tie in TIES[1:-1]}
        self._by_id = _Keys(traits.rows["id"], keys[:, 0])
        self._by_ancestor = _Keys(traits.ancestors, np.repeat(keys[:, 0], traits.rows["ancestors"]))
        self._unused = int(keys.max(initial=0)) + 1

    def find(self, traits: Traits) -> np.ndarray:
        """As Traits.keys. NO_KEY where nothing is tied to it."""
        keys = np.zeros((len(traits), len(TIES)), np.int32)
        for tie, known in self._by_tie.items():
            keys[:, TIES.index(tie)] = known.find(traits.rows[tie])
        keys[:, 0] = self._by_ancestor.find(traits.rows["id"])
        for known in (self._by_ancestor, self._by_id):
            threads, owners = known.find(traits.ancestors), np.repeat(np.arange(len(traits)), traits.rows["ancestors"])
            keys[owners[threads != NO_KEY], 0] = threads[threads != NO_KEY]
        return keys

    def adopt(self, traits: Traits, found: np.ndarray) -> np.ndarray:
        """found: what is known of their keys. Returns them with new ones for the rest."""
        own = traits.keys()
        keys = np.where((found == NO_KEY) & (own != NO_KEY), own + self._unused, found)
        self._unused += int(own.max(initial=0)) + 1
        for tie, known in self._by_tie.items():
            known.add(traits.rows[tie], keys[:, TIES.index(tie)])
        self._by_id.add(traits.rows["id"], keys[:, 0])
        self._by_ancestor.add(traits.ancestors, np.repeat(keys[:, 0], traits.rows["ancestors"]))
        return keys
