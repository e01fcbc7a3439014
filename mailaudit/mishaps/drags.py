"""Many messages moved at once, out of their topic, to where they do not fit."""

from collections import defaultdict
from collections.abc import Sequence

from mailaudit.folders.names import system_use
from mailaudit.mail.subjects import bare_subject
from mailaudit.mishaps.context import MishapContext
from mailaudit.mishaps.mishap import HERE, HOME, Cause
from mailaudit.model.weights import FITTED, REPORT_FROM
from mailaudit.store.events import Event

FEWEST = 8
# Below this size, one conversation was picked on purpose.
FEWEST_OF_ONE_SUBJECT = 20
# A folder with no more than this share of its mail left has been merged into the other.
LEFT_BY_A_MERGE = 0.1
# A sync may catch a drag halfway. What follows within this time belongs to it.
SAME_DRAG_SECONDS = 120
MOST_JUDGED = 20


def notice_drags(context: MishapContext, moves: Sequence[Event]) -> None:
    """moves: the owner's, as one sync saw them."""
    groups: defaultdict[tuple[int, int], list[int]] = defaultdict(list)
    for move in moves:
        if message := context.store.messages.number_of(move.fingerprint):
            groups[context.now_is[move.source or 0], context.now_is[move.target or 0]].append(message)
    suspects = [(*pair, messages) for pair, messages in groups.items() if _could_be_a_drag(context, *pair)]
    all_moved = {message for messages in groups.values() for message in messages}
    for source, target, messages in sorted(suspects, key=lambda suspect: -len(suspect[2]))[:MOST_JUDGED]:
        if messages := context.unexcused(messages, target, source):
            _judge(context, source, target, messages, all_moved)


def is_merged(context: MishapContext, source: int, moved: int) -> bool:
    return context.store.mirror.size_of(source) <= LEFT_BY_A_MERGE * moved


def _could_be_a_drag(context: MishapContext, source: int, target: int) -> bool:
    was, now = (context.labels.of_folder.get(folder) for folder in (source, target))
    is_elsewhere = now != was if now else system_use(context.folders[target].folder) in ("inbox", "sent")
    return bool(was) and is_elsewhere and not context.is_young(target)


def _judge(context: MishapContext, source: int, target: int, messages: list[int], all_moved: set[int]) -> None:
    store = context.store
    begun = [
        member
        for member in context.open
        if (member.cause, member.folder, member.home) == (Cause.DRAG, target, source)
        and context.now - (member.happened or 0) < SAME_DRAG_SECONDS
    ]
    messages = [message for message in messages if not _has_come_back(context, message, target)]
    if not messages or (not begun and not _are_many(context, messages)):
        return
    whole = [*(event.message for event in begun), *messages]
    # An empty folder that takes mail is being split off, however old it is.
    if is_merged(context, source, len(whole)) or (
        store.mirror.size_of(target) <= len(whole) and context.labels.of_folder.get(target)
    ):
        return
    likeness = context.likeness(whole, target, source, all_moved)
    if (chance := FITTED.chance_of_mishap("drag", likeness.signs)) >= REPORT_FROM:
        nearer, compared = likeness.nearer_home, len(likeness.to_home)
        some = (
            f"{'All' if nearer == compared else f'{nearer} of the'} {compared}{' looked at' * (compared < len(whole))}"
        )
        fact = f"{some} are more like the mail in {HOME} than like that in {HERE}."
        lead, at = (begun[0].lead, begun[0].happened) if begun else (None, context.now)
        context.report(Cause.DRAG, target, dict.fromkeys(whole, source), at, [fact], chance, lead)


def _are_many(context: MishapContext, messages: list[int]) -> bool:
    subjects = {bare_subject(envelope.subject) for envelope in context.store.messages.envelopes(messages)}
    return len(messages) >= (FEWEST if len(subjects) > 1 else FEWEST_OF_ONE_SUBJECT)


def _has_come_back(context: MishapContext, message: int, target: int) -> bool:
    """Whether its move before this one took it out of there."""
    [envelope] = context.store.messages.envelopes([message])
    before = context.store.events.moves_of(envelope.fingerprint)[-2:-1]
    return any(context.now_is[event.source or 0] == target for event in before)
