"""A plan to bring mail together in one folder: what a search has found, or what a rule matches."""

from collections.abc import Sequence
from dataclasses import replace

from mailaudit.accounts.labels import Labels
from mailaudit.accounts.lookup import folder_named, id_of, origin_of
from mailaudit.accounts.rulebook import CLOSED, RuleBook
from mailaudit.accounts.workspace import Workspace
from mailaudit.findings.last_word import said_to_stay
from mailaudit.folders.names import system_use
from mailaudit.plans.new_folders import check_is_followed, checked_name
from mailaudit.plans.plan import Entry, Group, Plan, PlanKind
from mailaudit.store.account import AccountStore
from mailaudit.sync.trash import new_folder


def draft_gathering(
    store: AccountStore,
    work: Workspace,
    messages: Sequence[int],
    into: str,
    *,
    create: bool = False,
    source: int | None = None,
    by_rule: bool = False,
) -> Plan:
    """Deleted mail, and what is there already, is left out.

    source: the folder that the owner has named, which gives up its mail whatever it is.
    by_rule: what the owner has said of single messages stands.
    """
    target = id_of(store, into) if create else folder_named(store, into).id
    if not target:
        check_is_followed(store, work, new_folder(store, into := checked_name(into)))
    folders, closed, places = store.folders.ever(), RuleBook(store).closed, dict[int, int | None]()
    for message in messages:
        holders = {folder for folder in store.mirror.folders_holding([message]) if not folders[folder].is_trash}
        origin = source or origin_of(store, message, target)
        is_there = origin == target if source else target in holders
        if holders and not is_there:
            places[message] = origin
    spared = dict.fromkeys(closed, CLOSED) | {
        folder.id: "you wrote it" for folder in folders.values() if system_use(folder.folder) in ("sent", "drafts")
    }
    single = {message: folder for message, folder in places.items() if folder}
    said = said_to_stay(store, Labels.read(store, work.account), single) if by_rule else {}
    entries = []
    for (message, origin), envelope in zip(places.items(), store.messages.envelopes(places), strict=True):
        stays = "" if source else spared.get(origin, "") if origin else "it is in several folders"
        stays = "it is a digest, or a reply to one" if envelope.is_digest else stays or said.get(message, "")
        entries.append(Entry(envelope, message, origin, ticked=not stays, stays=stays))
    groups = (Group(1, into, tuple(entries), target),) if entries else ()
    plan = Plan(PlanKind.GATHER, store.now(), groups, tuple(sorted(set(single.values()))), len(messages))
    return replace(plan, creates=create, settled=True)
