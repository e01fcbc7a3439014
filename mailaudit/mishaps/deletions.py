"""Filed mail that has gone to the trash or junk in bulk. Its text is not looked at: no mail fits the trash."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from mailaudit.config import Account, Role
from mailaudit.folders.names import system_use
from mailaudit.folders.roles import role_by_name
from mailaudit.mail.subjects import bare_subject
from mailaudit.mishaps.context import UNMEASURED, MishapContext
from mailaudit.mishaps.mishap import HERE, Cause
from mailaudit.store.account import AccountStore
from mailaudit.store.events import Change, Event
from mailaudit.store.trashed import Deletion

FEWEST_OF_A_FOLDER, FEWEST_IN_ALL = 8, 12
# Below this size, one conversation was picked on purpose.
FEWEST_OF_ONE_SUBJECT = 20
# A sync may catch a drag halfway. The daemon sees the rest within this time.
SAME_DELETION_SECONDS = 180

_FACT = f"They were filed mail, and can be put back until {HERE} is emptied."


def notice_deletions(
    store: AccountStore,
    account: Account,
    events: Sequence[Event],
    trash_days: Mapping[str, int],
    last_sync: float,
    now: float,
) -> None:
    """events: what one sync has recorded. The caller holds a transaction."""
    removed = [event for event in events if event.kind == Change.REMOVED and event.target]
    folders = [event.target or 0 for event in events if event.kind == Change.FOLDER_REMOVED]
    if not (removed or folders):
        return
    messages = filter(None, (store.messages.number_of(event.fingerprint) for event in removed))
    context, by_trash = MishapContext(store, account, now), defaultdict(list)
    for deletion in store.trashed.deletions(messages, folders, now - SAME_DELETION_SECONDS):
        if _is_a_topic(context, account, deletion.home):
            by_trash[deletion.trash].append(deletion)
    for trash, deletions in by_trash.items():
        reported = _judge(context, trash, _unexcused(context, trash, deletions))
        if days := trash_days.get(system_use(context.folders[trash].folder)):
            # They may have been deleted right after the last sync.
            store.mishaps.expire(trash, reported, last_sync + days * 86400)


def _is_a_topic(context: MishapContext, account: Account, folder: int) -> bool:
    stored = context.folders[context.now_is[folder]]
    if stored.present:
        return bool(context.labels.of_folder.get(folder))
    choice = role_by_name(stored.folder, account)
    return not choice or choice.role == Role.TOPIC


def _unexcused(context: MishapContext, trash: int, deletions: list[Deletion]) -> list[Deletion]:
    """Each message once."""
    by_home: defaultdict[int, dict[int, Deletion]] = defaultdict(dict)
    for deletion in deletions:
        by_home[context.now_is[deletion.home]][deletion.message] = deletion
    found = {
        message: of_home[message]
        for home, of_home in sorted(by_home.items(), key=lambda item: len(item[1]))
        for message in context.unexcused(list(of_home), trash, home)
    }
    return list(found.values())


def _judge(context: MishapContext, trash: int, deletions: list[Deletion]) -> list[int]:
    """Returns the messages that it reports."""
    begun = [
        member
        for member in context.open
        if (member.cause, member.folder) == (Cause.TRASH, trash)
        and context.now - (member.happened or 0) < SAME_DELETION_SECONDS
    ]
    if not deletions or not (begun or _are_many(context, deletions)):
        return []
    for deletion in deletions:
        context.store.mirror.link(trash, deletion.key, deletion.message, None)
    homes = {deletion.message: deletion.home for deletion in deletions}
    lead, at = (begun[0].lead, begun[0].happened) if begun else (None, context.now)
    context.report(Cause.TRASH, trash, homes, at, [_FACT], UNMEASURED, lead)
    return list(homes)


def _are_many(context: MishapContext, deletions: list[Deletion]) -> bool:
    envelopes = context.store.messages.envelopes(deletion.message for deletion in deletions)
    if len({bare_subject(envelope.subject) for envelope in envelopes}) == 1:
        return len(deletions) >= FEWEST_OF_ONE_SUBJECT
    most = max(Counter(deletion.home for deletion in deletions).values())
    return most >= FEWEST_OF_A_FOLDER or len(deletions) >= FEWEST_IN_ALL
