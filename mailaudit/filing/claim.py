"""Only one machine files an account's mail by itself, since two that move one message at once can double it.

Every server can hold an empty folder, so the name of one says which machine that is. It is renamed, never deleted.
Two machines may make one at the same moment. Neither files in that round, and by the next both see both.
"""

import hashlib
import platform
import re
import secrets

from mailaudit.accounts.rulebook import RuleBook
from mailaudit.accounts.workspace import Workspace
from mailaudit.errors import FolderError
from mailaudit.filing.records import AutoFiling, WaitingMail
from mailaudit.folders.claims import Claim, claim_in
from mailaudit.sources.base import Mover
from mailaudit.store.account import AccountStore
from mailaudit.sync.records import ListedFolders

NOBODY = "0" * 8


def files_here(store: AccountStore) -> bool:
    """As of the last sync."""
    return not is_unclaimed(store) and _holder(store).machine == _machine(store)


def is_unclaimed(store: AccountStore) -> bool:
    return _holder(store).machine == NOBODY


def filed_elsewhere(store: AccountStore) -> str:
    if is_unclaimed(store) or files_here(store):
        return ""
    return (
        f"Another machine, {_holder(store).host}, files this account's new mail by itself, so this one does not. "
        'Set auto_file = "off" here, or have this one take over with `mailaudit autofile --resume`.'
    )


def other_machine(store: AccountStore) -> str:
    """Why no rule files here, if so."""
    if is_unclaimed(store) or files_here(store):
        return ""
    host = _holder(store).host
    return f"another machine, {host}, files this account's new mail (`mailaudit autofile --resume` takes over)"


def stake_claim(work: Workspace, store: AccountStore) -> None:
    try:
        with work.mover() as mover, store.locked():
            claim(store, mover)
    except FolderError as error:
        raise FolderError(
            f"Filing by itself needs an empty folder that tells other machines of it, and that failed: {error}. "
            'Make room for one more folder, or set auto_file = "off" and drop the rules that file.'
        ) from None


def claim(store: AccountStore, mover: Mover, *, take_over: bool = False) -> None:
    with store.records.edit(AutoFiling) as filing:
        filing.machine = filing.machine or secrets.token_hex(8)
    host = re.sub(r"[^A-Za-z0-9]+", "-", platform.node().partition(".")[0])[:30] or "unnamed"
    _hand_to(store, mover, _machine(store), host, only_from=None if take_over else NOBODY)


def stand_down(work: Workspace) -> None:
    """Filing by itself is off here: what comes now is never filed. Without rules, another machine may take over."""
    with work.store() as store:
        store.records.put(WaitingMail())
        if work.account.takes_changes and files_here(store) and not any(rule.folder for rule in RuleBook(store).rules):
            with work.mover() as mover:
                _hand_to(store, mover, NOBODY, "nowhere", only_from=_machine(store))


def _hand_to(store: AccountStore, mover: Mover, machine: str, host: str, only_from: str | None) -> None:
    claims = {found: folder for folder in mover.folders() if (found := claim_in(folder.path))}
    if not claims:
        if machine != NOBODY:
            mover.create(Claim(1, machine, host).name, subscribed=False)
    elif (last := max(claims)).machine != machine and only_from in (None, last.machine):
        mover.rename(claims[last], Claim(last.turn + 1, machine, host).name)
    store.records.put(ListedFolders(sorted(folder.path for folder in mover.folders())))


def _holder(store: AccountStore) -> Claim:
    paths = store.records.get(ListedFolders).paths or ()
    return max(filter(None, map(claim_in, paths)), default=Claim(0, NOBODY, ""))


def _machine(store: AccountStore) -> str:
    """A copy of the state is another machine: it has the same token, but lies in another directory."""
    token, directory = store.records.get(AutoFiling).machine, store.caches.parent.parent
    return hashlib.sha256(f"{token} {directory.stat().st_ino}".encode()).hexdigest()[:8]
