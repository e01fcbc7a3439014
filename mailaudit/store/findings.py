"""What has been reported, and what became of it."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from mailaudit.domain import Example, Finding, Reason, Verdict
from mailaudit.store.database import Database
from mailaudit.store.messages import Messages
from mailaudit.store.mirror import OWN_FOLDERS, Mirror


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


class StoredFindings:
    def __init__(self, database: Database, account: int, messages: Messages, mirror: Mirror) -> None:
        self._db, self._account, self._messages, self._mirror = database, account, messages, mirror

    def replace(self, findings: Iterable[Finding]) -> None:
        """The result of an audit. What was answered while it ran stays answered."""
        ids = {stored.folder.path: stored.id for stored in self._mirror.folders()}
        self._db.execute(f"UPDATE findings SET current = 0 WHERE folder IN {OWN_FOLDERS}", (self._account,))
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
                "stray_score = excluded.stray_score, reason = excluded.reason",
                (*place, one.lead, ids.get(one.suggested or ""), one.misfile_score, one.stray_score, reason),
            )

    def follow_renames(self) -> None:
        renamed = [
            (successor, folder) for folder, successor in self._mirror.successors().items() if successor != folder
        ]
        self._db.executemany("UPDATE OR REPLACE findings SET folder = ? WHERE folder = ?", renamed)

    def open(self) -> list[Reported]:
        """Those of the last audit that are unanswered and still in place, surest first."""
        with self._db.transaction(write=False):
            rows = self._db.execute(
                "SELECT message, folder, digested, lead, suggested, misfile_score, stray_score, reason FROM findings "
                f"WHERE folder IN {OWN_FOLDERS} AND current AND outcome IS NULL AND {_IN_PLACE} "
                "ORDER BY misfile_score + stray_score DESC, message",
                (self._account,),
            ).fetchall()
            paths, reported = self._mirror.paths(), []
            present = {one.folder.path for one in self._mirror.folders()}
            # Since the audit, the suggested folder may have been deleted, or merged with the message's own.
            rows = [row for row in rows if not row[4] or (paths[row[4]] in present and paths[row[4]] != paths[row[1]])]
            for row, envelope in zip(rows, self._messages.envelopes(row[0] for row in rows), strict=True):
                message, folder, digested, lead, suggested, misfiled, stray, reason = row
                verdict = Verdict.MISFILED if suggested else Verdict.STRAY
                scores = (misfiled, stray, misfiled + stray)
                finding = Finding(
                    envelope,
                    paths[folder],
                    verdict,
                    paths.get(suggested),
                    *scores,
                    self._reason(json.loads(reason), paths),
                    lead,
                )
                reported.append(Reported(message, folder, finding, bool(digested)))
            return reported

    def _reason(self, stored: dict[str, Any], paths: dict[int, str]) -> Reason:
        examples = [
            Example(self._messages.envelopes([number])[0], paths[folder], similarity)
            for fingerprint, folder, similarity in stored["examples"]
            if (number := self._messages.number_of(fingerprint))
        ]
        return Reason(tuple(stored["facts"]), tuple(examples), tuple(stored["phrases"]))

    def moved(self, *, back: bool) -> list[tuple[int, int]]:
        """(message, folder): unanswered ones that have left their folder, or accepted ones that are back in it."""
        condition = f"outcome = 'accepted' AND {_IN_PLACE}" if back else f"outcome IS NULL AND NOT {_IN_PLACE}"
        query = f"SELECT message, folder FROM findings WHERE folder IN {OWN_FOLDERS} AND {condition}"
        return self._db.execute(query, (self._account,)).fetchall()

    def suggestion_for(self, message: int) -> int | None:
        return self._db.value(f"SELECT suggested FROM findings WHERE message = ? AND {_IN_PLACE}", message)

    def answer(self, message: int, folder: int, accepted: bool | None, now: float) -> None:
        """None opens it again."""
        outcome = None if accepted is None else "accepted" if accepted else "rejected"
        self._db.execute(
            "UPDATE findings SET outcome = ?, answered_at = ?, current = current OR ? WHERE message = ? AND folder = ?",
            (outcome, now, outcome is None, message, folder),
        )

    def withdraw(self, message: int, folder: int) -> None:
        """A rule now covers it, which says nothing about whether this one was right."""
        self._db.execute("UPDATE findings SET current = 0 WHERE message = ? AND folder = ?", (message, folder))

    def mark_digested(self, reported: Iterable[Reported]) -> None:
        places = [(one.message, one.folder) for one in reported]
        self._db.executemany("UPDATE findings SET digested = 1 WHERE message = ? AND folder = ?", places)

    def outcomes(self, most: int = -1) -> list[Outcome]:
        """The latest first; a thread counts once."""
        rows = self._db.execute(
            f"SELECT folder, suggested, outcome = 'accepted' FROM findings WHERE folder IN {OWN_FOLDERS} "
            "AND outcome IS NOT NULL GROUP BY lead, folder ORDER BY max(answered_at) DESC LIMIT ?",
            (self._account, most),
        )
        return [Outcome(folder, suggested, bool(accepted)) for folder, suggested, accepted in rows]


_IN_PLACE = (
    "EXISTS (SELECT 1 FROM locations WHERE locations.message = findings.message AND locations.folder = findings.folder)"
)
