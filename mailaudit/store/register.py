"""The accounts of a state: their sources, and names that follow the configuration."""

import json
import sqlite3
from collections.abc import Mapping, Sequence
from pathlib import Path

from mailaudit.config import AccountSource
from mailaudit.progress import Progress, no_progress
from mailaudit.store.database import FILE_NAME, Database, open_database
from mailaudit.store.matching import StoredAccount, find, former_name, match
from mailaudit.store.record import Records

# Of so many messages, one at least is still where an old copy has it.
_COMPARED = 2000
_COPY = "copy"


class Register:
    """`source` is a JSON list: an AccountSource, and any marks."""

    def __init__(self, database: Database) -> None:
        self._db = database

    def accounts(self) -> list[StoredAccount]:
        query = "SELECT id, name, source, id NOT IN (SELECT account FROM folders) FROM accounts ORDER BY id"
        return [_from_row(*row) for row in self._db.execute(query)]

    def readings(self) -> list[int] | None:
        """Changes when any account's caches are outdated. None if the database cannot be read at present."""
        try:
            return self._db.column("SELECT reading FROM accounts ORDER BY id")
        except sqlite3.DatabaseError:
            return None

    def number(self, name: str, source: AccountSource | None) -> int:
        """It is entered if it is new. Without a source, the name decides."""

        def known() -> int | None:
            if source is None:
                return self._db.value("SELECT id FROM accounts WHERE name = ?", name)
            return account.id if (account := find(self.accounts(), name, source)) else None

        if number := known():
            return number
        with self._db.transaction():
            return known() or self._add(name, source)

    def follow(self, labels: Mapping[str, AccountSource]) -> dict[str, StoredAccount]:
        """Gives each account its label and source as they are now. labels: all that the configuration has."""
        stored = self.accounts()
        matched, names = match(stored, labels), {account.name for account in stored}
        is_current = all(
            (matched[label].name, matched[label].source) == (label, source)
            if label in matched
            else label not in names and not _is_shared(source, labels)
            for label, source in labels.items()
        )
        if is_current:
            return matched
        with self._db.transaction():
            matched = match(self.accounts(), labels)
            self._rename({account.id: label for label, account in matched.items()}, set(labels))
            for label, source in labels.items():
                if label not in matched:
                    # A job would find the other label's row.
                    if _is_shared(source, labels):
                        self._add(label, source)
                elif matched[label].source != source:
                    self._set_source(matched[label].id, source)
            return match(self.accounts(), labels)

    def adopt(self, former: StoredAccount, name: str, source: AccountSource) -> None:
        """The mailbox has shown that it is this account's."""
        with self._db.transaction():
            own = find(stored := self.accounts(), name, source)
            if former not in stored or (own and not own.is_empty):
                return
            if own:
                # What a daemon has noted of itself.
                self._db.execute("UPDATE OR REPLACE records SET account = ? WHERE account = ?", (former.id, own.id))
                self._db.execute("DELETE FROM accounts WHERE id = ?", (own.id,))
            self._rename({former.id: name}, {name})
            self._set_source(former.id, source)

    def recognise_copies(self, account: StoredAccount) -> None:
        """Up to format 5, a renamed account began afresh beside its old copy. The same UIDs or files give that away."""
        query = """
            SELECT 1 FROM (
                SELECT name, uidvalidity, key, message FROM folders CROSS JOIN locations ON folder = id
                WHERE account = ?1 LIMIT ?3
            ) AS old
            CROSS JOIN folders ON (account, folders.name, folders.uidvalidity) = (?2, old.name, old.uidvalidity)
                AND present
            CROSS JOIN locations ON (folder, locations.key) = (folders.id, old.key)
            WHERE (SELECT fingerprint FROM messages WHERE id = old.message)
                = (SELECT fingerprint FROM messages WHERE id = locations.message)
            LIMIT 1"""
        for old in self.accounts():
            if account.source and not old.source and self._db.value(query, old.id, account.id, _COMPARED):
                with self._db.transaction():
                    self.hand_answers_over(old, account)
                    self._set_source(old.id, account.source, _COPY)

    def hand_answers_over(self, giver: StoredAccount, heir: StoredAccount) -> None:
        """Those about folders that both have."""
        self._db.execute(
            """
            WITH same (old, new) AS (
                SELECT old.id, new.id FROM folders AS old JOIN folders AS new USING (path)
                WHERE (old.account, new.account) = (?, ?) AND old.present AND new.present
            )
            INSERT OR IGNORE INTO keeps (folder, kind, subject, at, implied)
            SELECT new, kind, iif(kind = 'pair', (SELECT new FROM same WHERE old = subject), subject), at, implied
            FROM keeps JOIN same ON old = folder""",
            (giver.id, heir.id),
        )

    def folders_with_mail(self, account: StoredAccount) -> Sequence[str]:
        """Also those that it has left and is still remembered in."""
        query = (
            "SELECT path FROM folders WHERE account = ? "
            "AND (EXISTS (SELECT 1 FROM locations WHERE folder = id) OR id IN (SELECT folder FROM departures))"
        )
        return self._db.column(query, account.id)

    def remove_from_records(self, number: int) -> None:
        self._rename_in_records({self._db.value("SELECT name FROM accounts WHERE id = ?", number): None})

    def _add(self, name: str, source: AccountSource | None) -> int:
        # Only the configuration takes a name from its holder, and a job's may be out of date.
        if name in (taken := self._db.column("SELECT name FROM accounts")):
            name = former_name(name, taken)
        number: int = self._db.value("INSERT INTO accounts (name) VALUES (?) RETURNING id", name)
        if source:
            self._set_source(number, source)
        return number

    def _set_source(self, number: int, source: AccountSource, *marks: str) -> None:
        self._db.execute("UPDATE accounts SET source = ? WHERE id = ?", (json.dumps([*source, *marks]), number))

    def _rename(self, names: dict[int, str], needed: set[str]) -> None:
        """Any other account that has one of the needed names steps aside."""
        stored = self.accounts()
        taken = needed | {account.name for account in stored}
        for account in (account for account in stored if account.name in needed and account.id not in names):
            if account.is_empty:
                self._db.execute("DELETE FROM accounts WHERE id = ?", (account.id,))
                continue
            names[account.id] = former_name(account.name, taken)
            taken.add(names[account.id])
        changed = {
            account: names[account.id] for account in stored if names.get(account.id, account.name) != account.name
        }
        # Names are unique, and two may be swapped.
        query = "UPDATE accounts SET name = ? WHERE id = ?"
        self._db.executemany(query, [(f"\n{account.id}", account.id) for account in changed])
        self._db.executemany(query, [(name, account.id) for account, name in changed.items()])
        self._rename_in_records({account.name: name for account, name in changed.items()})

    def _rename_in_records(self, names: Mapping[str, str | None]) -> None:
        for number in self._db.column("SELECT id FROM accounts") if names else ():
            Records(self._db, number).edit_all(lambda record: record.rename_accounts(names))


def stored_accounts(state: Path, progress: Progress = no_progress) -> list[StoredAccount]:
    """Creates no state."""
    if not (state / FILE_NAME).exists():
        return []
    with open_database(state, progress) as database:
        return Register(database).accounts()


def _is_shared(source: AccountSource, labels: Mapping[str, AccountSource]) -> bool:
    return list(labels.values()).count(source) > 1


def _from_row(number: int, name: str, written: str | None, is_empty: bool) -> StoredAccount:
    if written is None:
        source = AccountSource(path=name) if Path(name).is_absolute() else None
        return StoredAccount(number, name, source, False, bool(is_empty))
    try:
        user, host, port, path, *marks = json.loads(written)
    except (ValueError, TypeError):
        return _from_row(number, name, None, is_empty)
    return StoredAccount(number, name, AccountSource(user, host, port, path), _COPY in marks, bool(is_empty))
