"""The owner has begun a new folder with a few messages. The rest of their kind are offered as one finding."""

from collections import defaultdict
from statistics import median

from mailaudit.config import Account
from mailaudit.mishaps.context import UNMEASURED, MishapContext
from mailaudit.mishaps.mishap import HERE, HOME, Cause
from mailaudit.mishaps.records import JudgedSplits
from mailaudit.store.account import AccountStore
from mailaudit.store.events import Actor

# An offer is made, and stands, while the folder is this young.
OFFERED_SECONDS = 30 * 86400
FEWEST = 5
MOST_CHOSEN, MOST_READ = 200, 5000


def offer_the_rest(store: AccountStore, account: Account) -> None:
    now = store.now()
    young = {folder.id for folder in store.folders.present() if now - folder.born < OFFERED_SECONDS}
    offers = [member for member in store.mishaps.members() if member.cause == Cause.SPLIT]
    if not (young or offers):
        return
    context, judged = MishapContext(store, account, now), store.records.get(JudgedSplits).sizes
    young = {folder for folder in young if context.is_young(folder, OFFERED_SECONDS)}
    with store.transaction():
        store.mishaps.withdraw(
            member for member in offers if member.is_open and context.now_is[member.home] not in young
        )
        withdraw_groundless(context)
    offered, latest = {(member.folder, context.now_is[member.home]) for member in offers}, JudgedSplits()
    for new in sorted(young):
        for source, chosen in _taken_into(context, new).items():
            latest.sizes.setdefault(source, {})[new] = len(chosen)
            has_changed = judged.get(source, {}).get(new) != len(chosen)
            if len(chosen) >= FEWEST and (source, new) not in offered and has_changed:
                _offer(context, source, new, chosen[-MOST_CHOSEN:])
    store.records.put(latest)


def withdraw_groundless(context: MishapContext) -> None:
    """An offer rests on the mail that the owner began the folder with, so it goes when they take that back."""
    offers = [member for member in context.open if member.cause == Cause.SPLIT]
    taken = {new: _taken_into(context, new) for new in {context.now_is[offer.home] for offer in offers}}
    context.store.mishaps.withdraw(
        offer for offer in offers if len(taken[context.now_is[offer.home]][context.now_is[offer.folder]]) < FEWEST
    )


def _taken_into(context: MishapContext, new: int) -> dict[int, list[int]]:
    """By the folder that it came from: what the owner has moved there, and left there."""
    store, label, taken = context.store, context.labels.of_folder.get(new), defaultdict(list)
    for move in store.events.moves_into(new) if label else ():
        source, message = context.now_is[move.source or 0], store.messages.number_of(move.fingerprint)
        is_own = context.labels.of_folder.get(source, label) != label or source in context.labels.inboxes
        is_a_start = move.actor != Actor.AUTOMATIC and not move.detail.get("settled")
        if message and is_own and is_a_start and store.mirror.keys_of(message, new):
            taken[source].append(message)
    return taken


def _offer(context: MishapContext, source: int, new: int, chosen: list[int]) -> None:
    from mailaudit.mishaps.signs.splits import like_these  # noqa: PLC0415 (NumPy)

    store, spoken_for = context.store, {member.message for member in context.open}
    examples = list(store.messages.read(chosen))
    near = store.mirror.nearest_in_time(source, median(example.envelope.sent or 0 for example in examples), MOST_READ)
    rest = [message for message in near if message not in spoken_for and not store.mirror.keys_of(message, new)]
    if len(rest) < FEWEST:
        return
    alike, origin = like_these(examples, list(store.messages.read(rest)))
    wanted = context.unexcused(
        [message for message, is_alike in zip(rest, alike, strict=True) if is_alike], source, new
    )
    if len(wanted) >= FEWEST:
        how = f"are from {origin} too" if origin else f"are more like those than like the rest of {HERE}"
        fact = f"You moved {len(chosen)} messages from {HERE} to the new folder {HOME}, and these {how}."
        with store.transaction():
            context.report(Cause.SPLIT, source, dict.fromkeys(wanted, new), context.now, [fact], UNMEASURED)
