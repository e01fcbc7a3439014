"""The owner has begun a new folder with a few messages. The rest of their kind are offered as one finding."""

from collections import defaultdict
from statistics import median

from mailaudit.config import Account
from mailaudit.findings.mishap import HERE, HOME, Cause
from mailaudit.mishaps.context import MishapContext
from mailaudit.mishaps.records import JudgedSplits
from mailaudit.mishaps.signs.splits import like_these
from mailaudit.store.account import AccountStore
from mailaudit.store.events import Actor

# An offer is made, and stands, while the folder is this young.
OFFERED_SECONDS = 30 * 86400
FEWEST = 5
MOST_CHOSEN, MOST_READ = 200, 5000


def offer_the_rest(store: AccountStore, account: Account) -> None:
    now = store.now()
    young = {one.id for one in store.folders.present() if now - one.born < OFFERED_SECONDS}
    offers = [one for one in store.mishaps.members() if one.cause == Cause.SPLIT]
    if not (young or offers):
        return
    scene, judged = MishapContext(store, account, now), store.records.get(JudgedSplits).sizes
    young = {one for one in young if scene.is_young(one, OFFERED_SECONDS)}
    with store.transaction():
        store.mishaps.withdraw(one for one in offers if one.is_open and scene.now_is[one.home] not in young)
        withdraw_groundless(scene)
    offered, latest = {(one.folder, scene.now_is[one.home]) for one in offers}, JudgedSplits()
    for new in sorted(young):
        for source, chosen in _taken_into(scene, new).items():
            latest.sizes.setdefault(source, {})[new] = len(chosen)
            has_changed = judged.get(source, {}).get(new) != len(chosen)
            if len(chosen) >= FEWEST and (source, new) not in offered and has_changed:
                _offer(scene, source, new, chosen[-MOST_CHOSEN:])
    store.records.put(latest)


def withdraw_groundless(scene: MishapContext) -> None:
    """An offer rests on the mail that the owner began the folder with, so it goes when they take that back."""
    offers = [member for member in scene.open if member.cause == Cause.SPLIT]
    taken = {new: _taken_into(scene, new) for new in {scene.now_is[offer.home] for offer in offers}}
    scene.store.mishaps.withdraw(
        offer for offer in offers if len(taken[scene.now_is[offer.home]][scene.now_is[offer.folder]]) < FEWEST
    )


def _taken_into(scene: MishapContext, new: int) -> dict[int, list[int]]:
    """By the folder that it came from: what the owner has moved there, and left there."""
    store, label, taken = scene.store, scene.labels.of_folder.get(new), defaultdict(list)
    for move in store.events.moves_into(new) if label else ():
        source, message = scene.now_is[move.source or 0], store.messages.number_of(move.fingerprint)
        is_own = scene.labels.of_folder.get(source, label) != label or source in scene.labels.inboxes
        is_a_start = move.actor != Actor.AUTOMATIC and not move.detail.get("settled")
        if message and is_own and is_a_start and store.mirror.keys_of(message, new):
            taken[source].append(message)
    return taken


def _offer(scene: MishapContext, source: int, new: int, chosen: list[int]) -> None:
    store, spoken_for = scene.store, {one.message for one in scene.open}
    examples = list(store.messages.read(chosen))
    near = store.mirror.nearest_in_time(source, median(one.envelope.sent or 0 for one in examples), MOST_READ)
    rest = [one for one in near if one not in spoken_for and not store.mirror.keys_of(one, new)]
    if len(rest) < FEWEST:
        return
    alike, origin = like_these(examples, list(store.messages.read(rest)))
    wanted = scene.unexcused([one for one, is_alike in zip(rest, alike, strict=True) if is_alike], source, new)
    if len(wanted) >= FEWEST:
        how = f"are from {origin} too" if origin else f"are more like those than like the rest of {HERE}"
        fact = f"You moved {len(chosen)} messages from {HERE} to the new folder {HOME}, and these {how}."
        with store.transaction():
            scene.report(Cause.SPLIT, source, dict.fromkeys(wanted, new), scene.now, [fact], (len(chosen),) * 2)
