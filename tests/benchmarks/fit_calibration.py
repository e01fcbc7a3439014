"""Fits the calibration of suggestions on ten Enron owners with seven habits each, and judges it on owners left out.

PYTHONPATH=tests python tests/benchmarks/fit_calibration.py CORPORA [--write] [--without OWNER]
"""

import argparse
import json
import pickle
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

import habits
from corpora import OTHER_OWNERS, OWNERS, folders_of
from mailaudit.model import weights
from mailaudit.model.record import LOWEST_BAR

HABITS = ("tidy", "behind", "archiving", "scattered", "mixed", "stopped", "flooded")
# A small mailbox is played with several seeds. The outside scorers' layouts are not among them.
SMALL, SEEDS = 500, (11, 12, 13)
FIRMNESS = 30


def played(corpora, owner):
    """[(habit, outcomes)]"""
    mails = habits.mail_of(corpora, owner)
    bulk = sorted(raw for raws in folders_of(corpora, "spamassassin-ham").values() for raw in raws)
    seeds = SEEDS if len(mails) < SMALL else SEEDS[:1]
    # A mixed heap depends most on which topics are drawn.
    draws = {"tidy": SEEDS[:1], "mixed": SEEDS, "flooded": SEEDS}
    plays = [(habit, seed) for habit in HABITS for seed in draws.get(habit, seeds)]
    return [(habit, habits.play(mails, bulk, habit, f"{owner} {seed}")) for habit, seed in plays]


def fitted(plays):
    """Each play counts by the root of its size, so that small mailboxes are heard too."""
    together, names = habits.joined(plays), list(plays[0].signs)
    counts = np.concatenate([np.full(len(play.outcome), (300 / len(play.outcome)) ** 0.5) for play in plays])
    regression = LogisticRegression(C=1 / FIRMNESS, max_iter=2000, solver="newton-cholesky")
    regression.fit(np.column_stack([together.signs[name] for name in names]), together.outcome, counts)
    return dict(zip(names, regression.coef_.T, strict=True)) | {"constant": regression.intercept_}


def figures(calibration, plays):
    together = habits.joined(plays)
    scores = sum((sign[:, None] * calibration[name] for name, sign in together.signs.items()), calibration["constant"])
    chances = np.exp(scores) / np.exp(scores).sum(axis=1, keepdims=True)
    right, confident, left = together.outcome == 0, chances[:, 0] >= LOWEST_BAR, chances[:, 2] > chances[:, 0]
    return {
        "top1": right[together.has_home].mean(),
        "at the bar": confident[together.has_home].mean(),
        "right there": right[confident].mean() if confident.any() else np.nan,
        "decision": np.where(together.has_home, right & ~left, left).mean(),
        "wrongly left": left[together.has_home].mean(),
        "log loss": -np.log(chances[np.arange(len(right)), together.outcome]).mean(),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--write", action="store_true", help="store the fit in weights.json")
    parser.add_argument("--without", nargs="+", default=[], choices=OWNERS + OTHER_OWNERS, help="leave these out of it")
    parser.add_argument("--plays", type=Path, help="a file that keeps the plays, so that the next fit takes seconds")
    asked, owners = parser.parse_args(), OWNERS + OTHER_OWNERS
    everyone = [*owners, *habits.FICTIONAL]
    if asked.plays and asked.plays.exists():
        by_owner = pickle.loads(asked.plays.read_bytes())
    else:
        with ProcessPoolExecutor(2) as pool:
            by_owner = dict(zip(everyone, pool.map(played, [asked.corpora] * len(everyone), everyone), strict=True))
        if asked.plays:
            asked.plays.write_bytes(pickle.dumps(by_owner))

    def without(left_out):
        return fitted([play for owner in everyone if owner not in left_out for _, play in by_owner[owner]])

    fits = {owner: without([owner]) for owner in owners}
    for habit in HABITS:
        rows = [figures(fits[owner], [play for name, play in by_owner[owner] if name == habit]) for owner in owners]
        print(f"{habit:10}", "  ".join(f"{key} {np.nanmean([row[key] for row in rows]):.3f}" for key in rows[0]))
    if asked.write:
        calibration = {name: np.round(values, 3).tolist() for name, values in without(asked.without).items()}
        stored = json.loads(weights.FILE.read_bytes()) | {"calibration": calibration}
        weights.FILE.write_text(json.dumps(stored, indent=2) + "\n")


if __name__ == "__main__":
    main()
