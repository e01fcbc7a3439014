"""What has been reported, and what became of it."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from mailaudit.domain import HERE, HOME, Cause, Envelope, Example, Finding, Mishap, Reason, Verdict
from mailaudit.store.database import Database
from mailaudit.store.folders import OWN_FOLDERS, Folders
from mailaudit.store.messages import Messages


@dataclass(frozen=True)
class Reported:
    message: int
    folder: int
    finding: Finding
    digested: bool


@dataclass(frozen=True)
class Outcome:
    folder: int
    suggested: int | None
    accepted: bool
    message: int
    confidence: float  # as it was stated


class _Row(NamedTuple):
    message: int
    folder: int
    digested: int
    lead: str
    suggested: int | None
    misfile_score: float
    stray_score: float
    reason: str
    cause: str | None
    happened: float | None


def _mishaps(found: list[tuple[_Row, Envelope]], paths: dict[int, str]) -> dict[tuple[str, int], Mishap]:
    """By lead and folder."""
    groups, mishaps = defaultdict(list), {}
    for row, envelope in found:
        if row.cause:
            groups[row.lead, row.folder].append((row, envelope))
    for key, group in groups.items():
        dates = [envelope.sent for _, envelope in group if envelope.sent]
        homes = Counter(paths[row.suggested or 0] for row, _ in group)
        senders = Counter(envelope.origin for _, envelope in group)
        mishaps[key] = Mishap(
            Cause(group[0][0].cause or ""),
            len(group),
            min((row.happened for row, _ in group if row.happened), default=None),
            min(dates, default=None),
            max(dates, default=None),
            *(tuple(name for name, _ in counted.most_common()) for counted in (homes, senders)),
        )
    return mishaps


class StoredFindings:
    def __init__(self, database: Database, account: int, messages: Messages, folders: Folders) -> None:
        self._db, self._account, self._messages, self._folders = database, account, messages, folders

    def replace(self, findings: Iterable[Finding]) -> None:
        """An audit's findings about single messages and threads. What was answered while it ran stays answered."""
        ids = {stored.folder.path: stored.id for stored in self._folders.present()}
        query = f"UPDATE findings SET current = 0 WHERE folder IN {OWN_FOLDERS} AND cause IS NULL"
        self._db.execute(query, (self._account,))
        for one in findings:
            examples = [
                (example.envelope.fingerprint, ids[example.folder], example.similarity)
                for example in one.reason.examples
            ]
            reason = json.dumps({"facts": one.reason.facts, "phrases": one.reason.phrases, "examples": examples})
            place = (self._messages.number_of(one.envelope.fingerprint), ids[one.folder])
            self._db.execute(
                "INSERT INTO findings (message, folder, current, lead, suggested, misfile_score, stray_score, reason) "
                "VALUES (?, ?, 1, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET current = 1, lead = excluded.lead, "
                "suggested = excluded.suggested, misfile_score = excluded.misfile_score, "
                "stray_score = excluded.stray_score, reason = excluded.reason, cause = NULL",
                (*place, one.lead, ids.get(one.suggested or ""), one.misfile_score, one.stray_score, reason),
            )

    def follow(self, folder: int, successor: int) -> None:
        """The findings of a folder that is gone go with their messages to the one that stands for it."""
        self._db.execute(
            "UPDATE OR REPLACE findings SET folder = :successor WHERE folder = :folder AND "
            "(outcome IS NOT NULL OR message IN (SELECT message FROM locations WHERE folder = :successor))",
            {"folder": folder, "successor": successor},
        )

    def open(self, *, only_mishaps: bool = False) -> list[Reported]:
        """Those that are unanswered and still in place: mishaps, and then the last audit's, surest first."""
        with self._db.transaction(write=False):
            query = (
                f"SELECT {', '.join(_Row._fields)} FROM findings WHERE folder IN {OWN_FOLDERS} AND {IS_OPEN} "
                f"{'AND cause IS NOT NULL' * only_mishaps} "
                "ORDER BY coalesce(cause, 'split') = 'split', cause IS NULL, misfile_score + stray_score DESC, message"
            )
            paths, present = self._folders.paths(), {one.folder.path for one in self._folders.present()}
            # Since the audit, the suggested folder may have been deleted, or merged with the message's own.
            rows = [
                row
                for row in map(_Row._make, self._db.execute(query, (self._account,)))
                if not row.suggested or (paths[row.suggested] in present and paths[row.suggested] != paths[row.folder])
            ]
            # Nothing points to a folder that has been emptied, as by an undo.
            empty = {
                folder for folder in {row.suggested for row in rows if not row.cause} if not self._holds_mail(folder)
            }
            rows = [row for row in rows if row.cause or not row.suggested or row.suggested not in empty]
            found = list(zip(rows, self._messages.envelopes(row.message for row in rows), strict=True))
            mishaps = _mishaps(found, paths)
            return [
                Reported(
                    row.message,
                    row.folder,
                    Finding(
                        envelope,
                        paths[row.folder],
                        Verdict.MISFILED if row.suggested else Verdict.STRAY,
                        paths.get(row.suggested or 0),
                        row.misfile_score,
                        row.stray_score,
                        row.misfile_score + row.stray_score,
                        self._reason(row, paths),
                        row.lead,
                        mishaps.get((row.lead, row.folder)) if row.cause else None,
                    ),
                    bool(row.digested),
                )
                for row, envelope in found
            ]

    def _holds_mail(self, folder: int | None) -> bool:
        query = "SELECT 1 FROM locations WHERE folder = ? LIMIT 1"
        return bool(self._db.value(query, self._folders.successors().get(folder or 0)))

    def _reason(self, row: _Row, paths: dict[int, str]) -> Reason:
        stored = json.loads(row.reason)
        examples = [
            Example(self._messages.envelopes([number])[0], paths[folder], similarity)
            for fingerprint, folder, similarity in stored["examples"]
            if (number := self._messages.number_of(fingerprint))
        ]
        facts = stored["facts"]
        if row.cause:  # it is not written again when a folder is renamed
            facts = [fact.replace(HOME, paths[row.suggested or 0]).replace(HERE, paths[row.folder]) for fact in facts]
        return Reason(tuple(facts), tuple(examples), tuple(stored["phrases"]))

    def outcome_of(self, message: int, folder: int) -> str | None:
        """accepted, rejected or open; None if it was never reported there."""
        query = "SELECT coalesce(outcome, 'open') FROM findings WHERE message = ? AND folder = ?"
        return self._db.value(query, message, folder)

    def suggestion_for(self, message: int) -> int | None:
        return self._db.value(f"SELECT suggested FROM findings WHERE message = ? AND {_IN_PLACE}", message)

    def offer(self, offers: Iterable[tuple[int, int, int]]) -> None:
        """(message, source, target): the user has been told that it belongs there."""
        self._db.executemany("INSERT OR REPLACE INTO offers VALUES (?, ?, ?)", offers)

    def offered(self, message: int) -> list[tuple[int, int]]:
        """(source, target) as the user was last told, and then as reported and not turned down."""
        return self._db.execute(
            "SELECT source, target FROM offers WHERE message = :message UNION ALL SELECT * FROM "
            "(SELECT folder, suggested FROM findings WHERE message = :message AND suggested "
            "AND outcome IS NOT 'rejected' ORDER BY current DESC, outcome IS NULL DESC, rowid DESC)",
            {"message": message},
        ).fetchall()

    def answer(self, message: int, folder: int, accepted: bool | None, now: float) -> None:
        """None opens it again."""
        if accepted is False:
            self._db.execute("DELETE FROM offers WHERE message = ? AND source = ?", (message, folder))
        outcome = None if accepted is None else "accepted" if accepted else "rejected"
        self._db.execute(
            "UPDATE findings SET outcome = ?, answered_at = ?, current = current OR ? WHERE message = ? AND folder = ?",
            (outcome, outcome and now, outcome is None, message, folder),
        )

    def withdraw(self, message: int, folder: int, now: float) -> None:
        """A rule now covers it, which says nothing about whether this one was right."""
        query = "UPDATE findings SET current = 0, answered_at = ? WHERE message = ? AND folder = ?"
        self._db.execute(query, (now, message, folder))

    def reopen_withdrawn(self) -> None:
        self._db.execute(
            f"UPDATE findings SET current = 1, answered_at = NULL WHERE folder IN {OWN_FOLDERS} "
            "AND outcome IS NULL AND answered_at IS NOT NULL",
            (self._account,),
        )

    def mark_digested(self, reported: Iterable[Reported]) -> None:
        places = [(one.message, one.folder) for one in reported]
        self._db.executemany(
            "INSERT OR REPLACE INTO offers SELECT message, folder, suggested FROM findings "
            "WHERE message = ? AND folder = ? AND suggested",
            places,
        )
        self._db.executemany("UPDATE findings SET digested = 1 WHERE message = ? AND folder = ?", places)

    def outcomes(self, most: int = -1) -> list[Outcome]:
        """The latest first; a thread counts once, and a mishap not at all."""
        rows = self._db.execute(
            "SELECT folder, suggested, outcome = 'accepted', message, misfile_score + stray_score FROM findings "
            f"WHERE folder IN {OWN_FOLDERS} "
            "AND outcome IS NOT NULL AND cause IS NULL GROUP BY lead, folder ORDER BY max(answered_at) DESC LIMIT ?",
            (self._account, most),
        )
        return [Outcome(folder, suggested, bool(accepted), *rest) for folder, suggested, accepted, *rest in rows]


_IN_PLACE = (
    "EXISTS (SELECT 1 FROM locations WHERE locations.message = findings.message AND locations.folder = findings.folder)"
)
IS_OPEN = f"current AND outcome IS NULL AND {_IN_PLACE}"
