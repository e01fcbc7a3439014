"""Catching up with moves that the mail client makes for the add-on, as soon as the mailbox has them."""

import time
from collections.abc import Iterable
from contextlib import ExitStack

from mailaudit.accounts.workspace import Workspace
from mailaudit.store.account import AccountStore
from mailaudit.sync.run import sync_from

PATIENCE_SECONDS, PAUSE_SECONDS = 5, 0.2


def await_announced(work: Workspace, since: float) -> None:
    """Looks only at the folders that they are about, over one connection, until they are seen or overdue."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    with work.store() as store, ExitStack() as connection:
        source = None
        while (awaited := store.transfers.awaited(since)) and time.monotonic() < deadline:
            time.sleep(PAUSE_SECONDS)
            # Mail on disk is a picture of one moment.
            source = source if source and work.account.host else connection.enter_context(work.source())
            targets = {target for target, _ in awaited}
            known = [store.messages.with_message_id(message_id) for _, message_id in awaited if message_id]
            folders = {folder.id for folder in store.folders.present() if folder.folder.path in targets}
            folders |= store.mirror.folders_holding(number for numbers in known for number in numbers)
            # For mail that was never seen in its old folder, the new one is all there is to see.
            if all(known) and len(known) == len(awaited):
                sync_from(source, work, folders)
            elif sync_from(source, work).fetched and all(
                map(store.messages.with_message_id, (id_ for _, id_ in awaited))
            ):
                deadline = min(deadline, time.monotonic() + 3 * PAUSE_SECONDS)


def announce(store: AccountStore, moves: Iterable[tuple[str, str]]) -> int:
    """(Message-ID, target): the mail client is about to make these for the add-on. Returns their batch.

    Only those that a sync then sees are recorded.
    """
    with store.transaction():
        batch = store.events.new_batch()
        for message_id, target in moves:
            store.transfers.announce(target, message_id, batch, store.now())
    return batch
