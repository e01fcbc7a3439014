"""What has been reported, and what became of it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from mailaudit.store.database import Database
from mailaudit.store.folders import OWN_FOLDERS


@dataclass(frozen=True)
class AnsweredFinding:
    folder: int
    suggested: int | None
    accepted: bool
    message: int
    confidence: float  # as it was stated


class StoredFinding(NamedTuple):
    message: int
    folder: int
    lead: str
    suggested: int | None
    misfile_score: float
    stray_score: float
    reason: str  # JSON
    cause: str | None = None
    happened: float | None = None
    digested: int = 0
    expires: float | None = None


class StoredFindings:
    def __init__(self, database: Database, account: int) -> None:
        self._db, self._account = database, account

    def replace(self, findings: Iterable[StoredFinding]) -> None:
        """An audit's findings about single messages and threads. What was answered while it ran stays answered."""
        query = f"UPDATE findings SET current = 0 WHERE folder IN {OWN_FOLDERS} AND cause IS NULL"
        self._db.execute(query, (self._account,))
        self._db.executemany(
            "INSERT INTO findings (message, folder, current, lead, suggested, misfile_score, stray_score, reason) "
            "VALUES (:message, :folder, 1, :lead, :suggested, :misfile_score, :stray_score, :reason) "
            "ON CONFLICT DO UPDATE SET current = 1, lead = excluded.lead, "
            "suggested = excluded.suggested, misfile_score = excluded.misfile_score, "
            "stray_score = excluded.stray_score, reason = excluded.reason, cause = NULL",
            [finding._asdict() for finding in findings],
        )

    def follow(self, folder: int, successor: int) -> None:
        """The findings of a folder that is gone go with their messages to the one that stands for it."""
        self._db.execute(
            "UPDATE OR REPLACE findings SET folder = :successor WHERE folder = :folder AND "
            "(outcome IS NOT NULL OR message IN (SELECT message FROM locations WHERE folder = :successor))",
            {"folder": folder, "successor": successor},
        )

    def open(self, *, only_mishaps: bool = False) -> list[StoredFinding]:
        """Those that are unanswered and still in place: mishaps, and then the last audit's, surest first."""
        query = (
            f"SELECT {', '.join(StoredFinding._fields)} FROM findings WHERE folder IN {OWN_FOLDERS} AND {IS_OPEN} "
            f"{'AND cause IS NOT NULL' * only_mishaps} "
            "ORDER BY coalesce(cause, 'split') = 'split', cause IS NULL, misfile_score + stray_score DESC, message"
        )
        return list(map(StoredFinding._make, self._db.execute(query, (self._account,))))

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

    def mark_digested(self, places: Sequence[tuple[int, int]]) -> None:
        """places: (message, folder)."""
        self._db.executemany(
            "INSERT OR REPLACE INTO offers SELECT message, folder, suggested FROM findings "
            "WHERE message = ? AND folder = ? AND suggested",
            places,
        )
        self._db.executemany("UPDATE findings SET digested = 1 WHERE message = ? AND folder = ?", places)

    def outcomes(self, most: int = -1) -> list[AnsweredFinding]:
        """The latest first; a thread counts once, and a mishap not at all."""
        rows = self._db.execute(
            "SELECT folder, suggested, outcome = 'accepted', message, misfile_score + stray_score FROM findings "
            f"WHERE folder IN {OWN_FOLDERS} "
            "AND outcome IS NOT NULL AND cause IS NULL GROUP BY lead, folder ORDER BY max(answered_at) DESC LIMIT ?",
            (self._account, most),
        )
        return [
            AnsweredFinding(folder, suggested, bool(accepted), *rest) for folder, suggested, accepted, *rest in rows
        ]


_IN_PLACE = (
    "EXISTS (SELECT 1 FROM locations WHERE locations.message = findings.message AND locations.folder = findings.folder)"
)
IS_OPEN = f"current AND outcome IS NULL AND {_IN_PLACE}"
