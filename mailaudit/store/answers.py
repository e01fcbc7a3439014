"""What the user has said is fine where it is."""

from collections import defaultdict
from collections.abc import Iterable
from enum import StrEnum
from typing import Any, NamedTuple

from mailaudit.store.database import Database
from mailaudit.store.folders import OWN_FOLDERS, Folders


class AnswerKind(StrEnum):
    """What "it is fine there" is about."""

    MESSAGE = "message"
    SENDER = "sender"
    PAIR = "pair"


class StoredAnswer(NamedTuple):
    folder: int
    kind: AnswerKind
    subject: Any  # a fingerprint, an address, or the other folder's id


class Answers:
    def __init__(self, database: Database, account: int, folders: Folders) -> None:
        self._db, self._account, self._folders = database, account, folders

    def keep(self, keeps: Iterable[StoredAnswer], now: float, *, implied: bool = False) -> None:
        """implied: by a move, and not said in so many words."""
        self._db.executemany(
            "INSERT INTO keeps VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET implied = implied AND excluded.implied",
            [(*answer, now, implied) for answer in keeps],
        )

    def withdraw(self, keeps: Iterable[StoredAnswer], *, only_implied: bool = False) -> None:
        """Under whatever ids the folders had when they were given, and a pair in either order."""
        if not (unwanted := list(keeps)):
            return
        successors, ids = self._folders.successors(), defaultdict(list)
        for then, now in successors.items():
            ids[now].append(then)
        rows: list[tuple[int, AnswerKind, Any]] = []
        for folder, kind, subject in unwanted:
            for then in ids[successors[folder]]:
                if kind == AnswerKind.PAIR:
                    rows += (
                        row for other in ids[successors[subject]] for row in ((then, kind, other), (other, kind, then))
                    )
                else:
                    rows.append((then, kind, subject))
        query = f"DELETE FROM keeps WHERE folder = ? AND kind = ? AND subject = ?{' AND implied' * only_implied}"
        self._db.executemany(query, rows)

    def given_with(self, rule: StoredAnswer) -> list[StoredAnswer]:
        """The keeps of single messages that were given in one breath with this rule."""
        now = self._folders.successors()
        query = (
            "SELECT rule.folder, rule.subject, single.folder, single.subject FROM keeps AS rule JOIN keeps AS single "
            "ON single.folder IN (rule.folder, rule.subject) AND single.kind = 'message' AND single.at = rule.at "
            f"WHERE rule.kind = ? AND NOT single.implied AND rule.folder IN {OWN_FOLDERS}"
        )

        def is_the_rule(folder: int, what: Any) -> bool:
            if rule.kind == AnswerKind.PAIR:
                return {now[folder], now[what]} == {now[rule.folder], now[rule.subject]}
            return (now[folder], what) == (now[rule.folder], rule.subject)

        rows = self._db.execute(query, (rule.kind, self._account)).fetchall()
        return [
            StoredAnswer(now[folder], AnswerKind.MESSAGE, what) for *given, folder, what in rows if is_the_rule(*given)
        ]

    def hand_over(self, keeps: Iterable[tuple[StoredAnswer, int]]) -> None:
        """Each keep, as it was stored, is now about that other folder."""
        query = "UPDATE OR REPLACE keeps SET folder = ? WHERE folder = ? AND kind = ? AND subject = ?"
        self._db.executemany(query, [(folder, *answer) for answer, folder in keeps])

    def withdraw_implied(self, folder: int, at: float) -> None:
        """Those that the moves of that moment implied."""
        self._db.execute("DELETE FROM keeps WHERE folder = ? AND at = ? AND implied", (folder, at))

    def hand_back(self, keeps: Iterable[tuple[StoredAnswer, int, float]]) -> None:
        """(keep, the folder that it was handed over from, when). One that was given later stays."""
        query = "UPDATE OR REPLACE keeps SET folder = ? WHERE folder = ? AND kind = ? AND subject = ? AND at < ?"
        self._db.executemany(query, [(folder, *answer, at) for answer, folder, at in keeps])

    def as_stored(self) -> list[StoredAnswer]:
        """Oldest first, with the ids that the folders had then."""
        query = f"SELECT folder, kind, subject FROM keeps WHERE folder IN {OWN_FOLDERS} ORDER BY at"
        return [
            StoredAnswer(folder, AnswerKind(kind), subject)
            for folder, kind, subject in self._db.execute(query, (self._account,))
        ]

    def rules(self) -> list[StoredAnswer]:
        """The keeps of senders and pairs, with the ids that the folders go by now."""
        now = self._folders.successors()
        query = f"SELECT folder, kind, subject FROM keeps WHERE folder IN {OWN_FOLDERS} AND kind IN ('sender', 'pair')"
        return [
            StoredAnswer(now[folder], AnswerKind(kind), now[what] if kind == AnswerKind.PAIR else what)
            for folder, kind, what in self._db.execute(query, (self._account,))
        ]

    def keeps(self) -> list[StoredAnswer]:
        """Oldest first, with the ids that the folders go by now."""
        now = self._folders.successors()
        keeps = (
            StoredAnswer(now[folder], kind, now[what] if kind == AnswerKind.PAIR else what)
            for folder, kind, what in self.as_stored()
        )
        return [answer for answer in dict.fromkeys(keeps) if answer.folder != answer.subject]
