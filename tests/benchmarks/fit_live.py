"""Fits the live model's scorer, on replays of real and fictional mail. fit.py calls it."""

import random
from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from corpora import OWNERS, folders_of
from mailaudit.demo.mailbox import generate
from mailaudit.model.live.evidence import CANDIDATES
from mailaudit.model.live.ledger import LEAVE
from mailaudit.model.live.model import LiveModel
from mailaudit.model.live.scorer import Scorer, as_matrix, kinds_in
from mailaudit.model.live.sketch import Links, Words
from mailaudit.text.message import read_message
from threads import r_lists

HIDDEN, EPOCHS, BATCH, RATE, DECAY = 24, 14, 128, 0.004, 2e-3
LIST_POSTS, TERSE = 2500, 0.1
LEFT = ""


@dataclass(frozen=True)
class Lessons:
    kinds: list
    matrices: np.ndarray  # (questions, CANDIDATES + 1, kinds); "none of them" is last
    present: np.ndarray
    targets: np.ndarray


def terse(reply, rng):
    """Only its thread tells where it belongs. Without such mail, the fit would rely on subjects alone."""
    stranger = f"{rng.random()}@example.org" if rng.random() < 0.5 else reply.envelope.sender
    envelope = replace(reply.envelope, subject="", sender=stranger, sender_name="", list_id="", recipients=())
    return replace(reply, envelope=envelope, text=" ".join(reply.text.split()[: rng.randrange(8)]))


def in_date_order(folders):
    rng = random.Random(0)
    mail = [(read_message(raw), folder) for folder, raws in sorted(folders.items()) for raw in sorted(raws)]
    mail = [(terse(one, rng) if one.envelope.references and rng.random() < TERSE else one, to) for one, to in mail]
    return sorted(
        ((Links.of(one.envelope, 1e6), Words.of(one), folder) for one, folder in mail), key=lambda one: one[0].day
    )


def replay(mail, seed, *, at_once=1.0, ahead=0.6, held_back=0.0):
    """The shares of the mail that are asked about: just before each is filed, some time before, and long after."""
    rng, model, asked, late = random.Random(seed), LiveModel(), [], []
    labels = {LEFT: LEAVE} | {name: at for at, name in enumerate(sorted({one[2] for one in mail} - {LEFT}), 1)}
    model.name({label: name.rpartition("/")[2] for name, label in labels.items() if name})

    def ask(links, words, folder):
        evidence = model.evidence(model.case(links, words))
        kinds, count = kinds_in(evidence), len(evidence.labels)
        matrix = as_matrix(evidence, kinds)
        padded = np.insert(matrix, [count] * (CANDIDATES - count), 0, axis=0)
        target = np.flatnonzero(evidence.labels == labels[folder])
        present = (np.arange(CANDIDATES + 1) < count) | (np.arange(CANDIDATES + 1) == CANDIDATES)
        asked.append((kinds, padded, present, target[0] if len(target) else CANDIDATES))

    for at, (links, words, folder) in enumerate(mail):
        if rng.random() < held_back:
            late.append((links, words, folder))
            continue
        if at and rng.random() < at_once:
            ask(links, words, folder)
        if at and rng.random() < ahead and (later := at + 1 + int(rng.random() ** 1.5 * len(mail) / 18)) < len(mail):
            ask(*mail[later])
        model.learn(at + 1, {labels[folder]: 1.0}, links, words)
    for one in late:
        ask(*one)
    kinds, *columns = zip(*asked, strict=True)
    return Lessons(kinds[0], *map(np.array, columns))


def mostly_left(mail, seed, kept):
    """An owner with a few folders, who archives the rest."""
    names = sorted({one[2] for one in mail})
    chosen = set(random.Random(seed).sample(names, min(kept, len(names) - 1)))
    return [(links, words, folder if folder in chosen else LEFT) for links, words, folder in mail]


def of_owner(mail):
    half = len(mail) // 2
    return [
        replay(mail, 1),
        replay(mail, 2, at_once=0, ahead=0, held_back=0.3),
        replay(mostly_left(mail[half:], 3, 8), 3, at_once=0.4, ahead=0.2),
        # Young mailboxes.
        *(replay(mail[start : start + 120], 4) for start in (half // 2, half, 3 * half // 2)),
    ]


def fictional(seed):
    folders = defaultdict(list)
    for letter in generate(seed):
        if letter.folder not in ("INBOX", "Sent") and not letter.home:
            folders[letter.folder if letter.fault == "ok" else letter.message_id].append(letter.raw)
    return in_date_order(folders)


def material(corpora):
    """Lessons by source. Enron's mail has no thread or list headers, so mailing lists and fictional mail join it."""
    lessons = {owner: of_owner(in_date_order(folders_of(corpora, owner))) for owner in OWNERS}
    posts = in_date_order(r_lists(corpora))[-LIST_POSTS:]
    by_list = defaultdict(list)
    for raw in (raw for raws in folders_of(corpora, "spamassassin-ham").values() for raw in raws):
        by_list[read_message(raw).envelope.list_id.partition(".")[0]].append(raw)
    lists = in_date_order(by_list)[-LIST_POSTS:]
    return lessons | {
        "lists": [
            replay(posts, 1, ahead=0.3),
            replay(lists, 1, at_once=0.4, ahead=0.2),
            replay(mostly_left(lists, 1, 6), 2, at_once=0.3, ahead=0.1),
        ],
        "fictional": [replay(fictional(seed), seed, at_once=0.5, ahead=0.3, held_back=0.1) for seed in (11, 12, 13)],
    }


def fit_scorer(lessons, seed=0):
    """Adam on the cross-entropy, with weight decay. The weights of the later epochs are averaged."""
    rng, kinds = np.random.default_rng(seed), lessons[0].kinds
    matrices, present, targets = (
        np.concatenate([getattr(one, name) for one in lessons]) for name in ("matrices", "present", "targets")
    )
    centre = matrices[:, :3][present[:, :3]].mean(axis=0)
    shapes = {"linear": len(kinds), "inner": (len(kinds), HIDDEN), "bias": HIDDEN, "outer": HIDDEN}
    weights = {name: rng.normal(0, 0.08, shape).astype(np.float32) for name, shape in shapes.items()}
    first, second, mean = ({name: np.zeros_like(one) for name, one in weights.items()} for _ in range(3))
    step = averaged = 0
    for epoch in range(EPOCHS):
        for batch in np.array_split(rng.permutation(len(targets)), len(targets) // BATCH):
            step += 1
            for name, slope in _slopes(weights, matrices[batch] - centre, present[batch], targets[batch]).items():
                slope += DECAY * weights[name] / 10
                first[name] += 0.1 * (slope - first[name])
                second[name] += 0.001 * (slope**2 - second[name])
                weights[name] -= (
                    RATE * first[name] / (1 - 0.9**step) / (np.sqrt(second[name] / (1 - 0.999**step)) + 1e-8)
                )
            if 2 * epoch >= EPOCHS:
                averaged += 1
                for name in weights:
                    mean[name] += (weights[name] - mean[name]) / averaged
    return Scorer(kinds, centre, **mean)


def _slopes(weights, centred, present, targets):
    flat = centred.reshape(-1, centred.shape[-1])
    hidden = np.tanh(flat @ weights["inner"] + weights["bias"])
    scores = np.where(present, (flat @ weights["linear"] + hidden @ weights["outer"]).reshape(present.shape), -1e9)
    errors = np.exp(scores - scores.max(axis=1, keepdims=True))
    errors /= errors.sum(axis=1, keepdims=True)
    errors[np.arange(len(targets)), targets] -= 1
    errors = errors.ravel() / len(targets)
    inward = errors[:, None] * weights["outer"] * (1 - hidden**2)
    return {"linear": errors @ flat, "inner": flat.T @ inward, "bias": inward.sum(axis=0), "outer": errors @ hidden}
