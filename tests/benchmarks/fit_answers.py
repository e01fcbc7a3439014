"""Fit the confidence of what follows from answers. On owners left out, score it and the estimate of wrong messages.

PYTHONPATH=tests python tests/benchmarks/fit_answers.py CORPORA [--write] [--without OWNER] [--plays FILE]
"""

import argparse
import json
import pickle
import random
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

import habits
from corpora import OTHER_OWNERS, OWNERS
from mailaudit.learning.lessons import Lesson
from mailaudit.mail.reader import read_message
from mailaudit.model import weights
from mailaudit.model.answers import SURE_FROM, Answered, Described
from mailaudit.model.questions import questions
from mailaudit.model.suggestion import SETTLED_FROM
from mailaudit.plans.estimate import estimate
from mailaudit.plans.plan import SPOT_CHECKED
from threads import spamassassin
from trials import rounded, using

# The share of the mail whose topic has no folder yet, and whether the owner answers by moving the message.
LAYOUTS = ((0.5, True), (0.3, False), (1, False))
LOOKED_AT_AFTER, LARGEST_HEAP, FIRMNESS = (10, 25, 50), 1500, 3


@dataclass(frozen=True)
class Play:
    """After some answers."""

    answered: Answered
    rest: Described
    truth: np.ndarray


def played(mails, homeless, by_moving, rng):
    kept = habits.without_some_topics(mails, homeless, rng)
    is_filed = [homeless < 1 and mail.home and rng.random() > 0.25 for mail in kept]
    laid = [(mail, mail.home if filed else habits.ARCHIVE) for mail, filed in zip(mails, is_filed, strict=True)]
    with habits.followed(laid, {mail.home for mail in mails}) as (store, online, labels):
        heap = [mail for mail, folder in laid if folder == habits.ARCHIVE and labels.get(mail.home)]
        heap = rng.sample(heap, min(len(heap), LARGEST_HEAP))
        numbers = [store.messages.number_of(read_message(mail.raw).envelope.fingerprint) for mail in heap]
        truth = np.array([online.columns.index(labels[mail.home]) for mail in heap])
        mail, asked = online.described(store, numbers, lambda _: None), np.zeros(0, int)
        nothing = mail[asked]
        for count in (count for count in LOOKED_AT_AFTER if count <= len(heap) / 3):
            is_open = ~np.isin(np.arange(len(heap)), asked)
            chosen = questions(Answered(mail[asked], truth[asked], nothing), mail, nothing, is_open)
            asked = np.append(asked, list(islice(chosen, count - len(asked)))).astype(int)
            if by_moving:
                online.learn(store, {numbers[at]: Lesson({labels[heap[at].home]: 1}) for at in asked})
                mail = online.described(store, numbers, lambda _: None)
            rest = np.setdiff1d(np.arange(len(heap)), asked)
            yield Play(Answered(mail[asked], truth[asked], nothing), mail[rest], truth[rest])


def plays_of(corpora):
    mailboxes = {owner: habits.mail_of(corpora, owner) for owner in [*OWNERS, *OTHER_OWNERS, *habits.FICTIONAL]}
    mailboxes["lists"] = [habits.Mail(raw, 0, name) for name, raws in spamassassin(corpora).items() for raw in raws]
    return {
        owner: [play for layout in LAYOUTS for play in played(mails, *layout, random.Random(f"{owner} {layout}"))]
        for owner, mails in mailboxes.items()
    }


def lessons(play):
    """(signs, whether it is right, weights), of the messages that an answer speaks of."""
    with using(replace(weights.FITTED, answers={"constant": 30})):
        said = play.answered.corrected(play.rest)
    rows = np.column_stack(list(said.signs.values()))[said.is_answered]
    return rows, (said.topics == play.truth)[said.is_answered], np.full(len(rows), (100 / len(play.truth)) ** 0.5)


def fit(names, parts):
    model = LogisticRegression(C=1 / FIRMNESS, solver="newton-cholesky")
    model.fit(*map(np.concatenate, zip(*parts, strict=True)))
    return rounded([*names, "constant"], [*model.coef_[0], model.intercept_[0]])


def figures(play, rng):
    said = play.answered.corrected(play.rest)
    right, settled = said.topics == play.truth, said.confidence >= SETTLED_FROM
    sure, covers = said.confidence >= SURE_FROM, []
    for checked in (0, SPOT_CHECKED):
        seen, unseen = np.split(rng.permutation(np.flatnonzero(settled)), [checked])
        wrong = estimate(
            said.confidence[unseen].tolist(), zip(said.confidence[seen], right[seen].tolist(), strict=True)
        )
        covers.append(wrong.least <= (~right[unseen]).sum() <= wrong.most)
    return [right.mean(), settled.mean(), (right & settled).mean(), sure.mean(), (right & sure).mean(), *covers]


def print_row(name, rows):
    top1, settled, right, sure, sure_right, *covers = np.mean(rows, axis=0)
    shares = [top1, settled, right / settled, sure, sure_right / sure if sure else np.nan, *covers]
    print(f"| {name.removeprefix('enron-')} | {' | '.join(f'{share:.3f}' for share in shares)} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--write", action="store_true", help="store the fit in weights.json")
    parser.add_argument("--without", nargs="+", default=[], choices=OWNERS + OTHER_OWNERS, help="leave these out of it")
    parser.add_argument("--plays", type=Path, help="a file that keeps the plays, so that the next fit takes seconds")
    asked, rng = parser.parse_args(), np.random.default_rng(0)
    is_kept = asked.plays and asked.plays.exists()
    by_owner = pickle.loads(asked.plays.read_bytes()) if is_kept else plays_of(asked.corpora)
    if asked.plays and not is_kept:
        asked.plays.write_bytes(pickle.dumps(by_owner))
    parts, first = {owner: list(map(lessons, plays)) for owner, plays in by_owner.items()}, by_owner[OWNERS[0]][0]

    def without(left_out):
        names = first.answered.corrected(first.rest).signs
        return fit(names, [part for owner, own in parts.items() if owner not in left_out for part in own])

    print(f"| Left out | Top 1 | Settled | Right | Sure | Right | Covers | After a spot check |\n{'|---' * 8}|")
    rows = {}
    for owner in OWNERS + OTHER_OWNERS:
        with using(replace(weights.FITTED, answers=without([owner]))):
            rows[owner] = [figures(play, rng) for play in by_owner[owner]]
        print_row(owner, rows[owner])
    print_row("**All**", [row for own in rows.values() for row in own])
    if asked.write:
        stored = json.loads(weights.FILE.read_bytes()) | {"answers": without(asked.without)}
        weights.FILE.write_text(json.dumps(stored, indent=2) + "\n")


if __name__ == "__main__":
    main()
