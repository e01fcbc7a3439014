"""Where each message of one folder belongs. It works from the mirror and the flags, and moves nothing."""

from collections import Counter, defaultdict
from dataclasses import replace
from functools import partial

import numpy as np

from mailaudit.accounts.labels import Labels, inbox_of
from mailaudit.accounts.lookup import folder_named
from mailaudit.accounts.rulebook import RuleBook
from mailaudit.accounts.workspace import Workspace
from mailaudit.accounts.years import Years
from mailaudit.errors import UsageError
from mailaudit.learning.beside_the_sync import beside_the_sync
from mailaudit.learning.guide import answers_given
from mailaudit.learning.online import OnlineModel, up_to_date
from mailaudit.learning.ruled import ruled
from mailaudit.learning.stored import traits_of
from mailaudit.learning.suggest import Suggester
from mailaudit.model.suggestion import Ranking
from mailaudit.plans.current import Job
from mailaudit.plans.plan import Band, Entry, Group, Plan, PlanKind
from mailaudit.plans.stays import Stays, what_stays
from mailaudit.plans.stored import save
from mailaudit.store.account import AccountStore
from mailaudit.store.folders import StoredFolder

NO_TOPICS = (
    "No other folder holds filed mail, so there is nothing to sort into yet. "
    "`mailaudit organise` proposes folders, and `mailaudit sort --questions 50` asks you where the mail goes."
)


def sort_job(path: str | None, bar: float | None) -> Job:
    return Job(PlanKind.SORT, partial(plan_sort, path=path, bar=bar), partial(folder_to_sort, path=path), bar)


def plan_sort(work: Workspace, path: str | None, bar: float | None = None, *, edited: bool = False) -> Plan:
    """path: by default the inbox. The plan is stored, to be edited and applied. edited: whether its bar is to last."""
    plan = replace(draft_sort(work, path).at_bar(bar), edited=edited)
    with work.store() as store:
        return save(store, plan)


def draft_sort(work: Workspace, path: str | None) -> Plan:
    with work.store() as store:
        return beside_the_sync(store, partial(_draft, store, work, path))


def _draft(store: AccountStore, work: Workspace, path: str | None) -> Plan:
    folder = folder_to_sort(store, work, path)
    is_answered = any(answer.path for answer in answers_given(store, Labels.read(store, work.account)))
    online, heap = model_for(store, work, folder, or_unfiled=is_answered), store.mirror.newest_in(folder.id, -1)
    entries = [
        Entry(envelope, number, folder.id, ticked=False)
        for number, envelope in zip(heap, store.messages.envelopes(heap), strict=True)
    ]
    book, by_target = RuleBook(store), {"": entries}
    by_rules = {entry.message: ranking for entry in entries if (ranking := ruled(book, entry.envelope, store.name))}
    has_model = online is not None and (online.has_topics or is_answered)
    if (has_topics := has_model or bool(by_rules)) and heap:
        stays, years, by_target = staying(store, work, folder, heap), Years(store), defaultdict(list)
        rankings = Suggester(online, store).best_folders(heap, any_folder=True) if online and has_model else by_rules
        for entry in entries:
            entry = replace(entry, stays=stays.reasons.get(entry.message, ""), unread=entry.message in stays.unread)
            ranking, is_ruled = rankings.get(entry.message, Ranking()), entry.message in by_rules
            target, entry = _sorted(entry, ranking, None if is_ruled else years, folder.folder.path)
            by_target[target].append(entry)
    ids = {stored.folder.path: stored.id for stored in store.folders.present()}
    groups = tuple(
        Group(number, path, tuple(sorted(members, key=lambda entry: -entry.confidence)), ids.get(path))
        for number, (path, members) in enumerate(sorted(by_target.items(), key=_most_first), 1)
        if members
    )
    obstacle = NO_TOPICS * (not has_topics)
    plan = Plan(PlanKind.SORT, store.now(), groups, (folder.id,), len(heap), obstacle, unseen=True, by_a_job=True)
    return replace(plan, creates=any(group.name and not group.target for group in groups))


def model_for(store: AccountStore, work: Workspace, folder: StoredFolder, *, or_unfiled: bool) -> OnlineModel | None:
    """If the folder is a topic, its mail counts as unfiled."""
    online = up_to_date(store, work, or_unfiled=or_unfiled)
    if online and (own := online.labels.of_folder.get(folder.id)):
        online.without(store, [own])
    return online


def staying(store: AccountStore, work: Workspace, folder: StoredFolder, heap: list[int]) -> Stays:
    labels = Labels.read(store, work.account)
    with work.source() as source:
        stays = what_stays(source, store, labels, dict.fromkeys(heap, folder.id), store.now())
    return replace(stays, reasons=_filed_already(store, labels, labels.of_folder.get(folder.id), heap) | stays.reasons)


def folder_to_sort(store: AccountStore, work: Workspace, path: str | None) -> StoredFolder:
    if not (folder := folder_named(store, path) if path else inbox_of(store, Labels.read(store, work.account))):
        raise UsageError("This account has no inbox. Name the folder to sort; `mailaudit folders` lists them.")
    return folder


def _most_first(group: tuple[str, list[Entry]]) -> tuple[bool, int, int, str]:
    path, bands = group[0], Counter(entry.band for entry in group[1])
    return not path, -bands[Band.SURE], -bands[Band.LIKELY], path


def _filed_already(store: AccountStore, labels: Labels, own: int | None, heap: list[int]) -> dict[int, str]:
    filed = store.lessons.lying_in([folder for folder in labels.topic_folders if labels.of_folder[folder] != own])
    numbers = np.union1d(filed, heap).astype(np.int64)
    originals = traits_of(store, numbers).originals()
    copies = numbers[np.isin(originals, originals[np.isin(numbers, filed)])]
    reasons = dict.fromkeys(np.intersect1d(copies, heap).tolist(), "a copy of it is filed already")
    return reasons | dict.fromkeys(np.intersect1d(filed, heap).tolist(), "it is filed already")


def _sorted(entry: Entry, ranking: Ranking, years: Years | None, here: str) -> tuple[str, Entry]:
    """With the folder that it belongs in, if any. years: None if a rule has decided."""
    if entry.envelope.is_digest:
        return "", replace(entry, stays="it is a digest, or a reply to one")
    if ranking.is_left:
        return "", replace(entry, stays=entry.stays or "you answered that mail like it is to be left")
    if not ranking.suggestions or ranking.suggestions[0].folder == here:
        return "", entry
    best = ranking.suggestions[0]
    stays = entry.stays or (years.objection(best.folder, entry.envelope.year) if years else "")
    is_sure = best.sure and not stays
    return best.folder, replace(entry, confidence=best.confidence, sure=is_sure, ticked=is_sure, stays=stays)
