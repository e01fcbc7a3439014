"""What the owner has said by a rule, or by moving or keeping mail. It stands against every job that chooses mail."""

from collections.abc import Collection, Mapping

from mailaudit.accounts.labels import Labels
from mailaudit.accounts.rulebook import RuleBook
from mailaudit.model.suggestion import LEAVE
from mailaudit.store.account import AccountStore
from mailaudit.store.answers import AnswerKind
from mailaudit.store.events import Actor, Change, Event

TAKEN_BACK = "you took it back"


def said_to_stay(store: AccountStore, labels: Labels, places: Mapping[int, int]) -> dict[int, str]:
    """places: by message, the folder that it would be taken from. Returns why, for those that are to stay there."""
    now_is, book, reasons = store.folders.successors(), RuleBook(store), {}
    kept_senders = {(folder, who) for folder, kind, who in store.answers.rules() if kind == AnswerKind.SENDER}
    for message, envelope in zip(places, store.messages.envelopes(places), strict=True) if kept_senders or book else ():
        senders = (envelope.origin, envelope.sender or envelope.sender_name)
        if why := book.why_it_stays(envelope, places[message]):
            reasons[message] = why
        elif any((places[message], who) in kept_senders for who in senders) and not book.rule_for(envelope):
            reasons[message] = "you said that its sender is fine there"
    for trace in store.mishaps.traces_of(places):
        if trace.is_kept and trace.folder == places[trace.message]:
            reasons[trace.message] = "you said that it is fine there"
    for message, events in store.events.placings_of(places).items():
        here, last = places[message], events[-1]
        if now_is[last.target or 0] != here:
            continue
        if any(_was_mailaudits(event) and now_is[event.source or 0] == here for event in events[:-1]):
            reasons[message] = TAKEN_BACK
        elif last.detail.get("rescued"):
            reasons[message] = "you brought it back from the trash, junk or an excluded folder"
        elif here in labels.inboxes and _is_by_hand(last) and _is_in_use(store, now_is[last.source or 0]):
            reasons[message] = "you moved it there"
    return reasons


def corrections(store: AccountStore, labels: Labels, messages: Collection[int]) -> set[int]:
    """Those that mailaudit filed by itself, and the owner has taken back. Archiving and merging only tidy up."""
    now_is, found = store.folders.successors() if messages else {}, set()
    for message, events in store.events.placings_of(messages).items():
        filings = [event for event in events if (event.kind, event.actor) == (Change.MOVED, Actor.AUTOMATIC)]
        if not filings or (last := events[-1]) == filings[-1] or last.kind == Change.ARRIVED:
            continue
        filed, now = now_is[filings[-1].target or 0], now_is[last.target or 0]
        label = labels.of_folder.get(now)
        is_merged = last.detail.get("settled") or (label and not store.mirror.holds_any(filed))
        if not (is_merged or label in (LEAVE, labels.of_folder.get(filed, LEAVE))):
            found.add(message)
    return found


def _was_mailaudits(event: Event) -> bool:
    return event.kind == Change.MOVED and event.actor in (Actor.MAILAUDIT, Actor.AUTOMATIC)


def _is_by_hand(event: Event) -> bool:
    return event.kind == Change.MOVED and not (event.detail.get("settled") or event.detail.get("unseen"))


def _is_in_use(store: AccountStore, folder: int) -> bool:
    """A folder that was emptied into the inbox is meant to be sorted anew."""
    return store.mirror.holds_any(folder) or store.folders.ever()[folder].is_trash
