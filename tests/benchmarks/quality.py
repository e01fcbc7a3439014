"""How good findings are on real owners' folders, through the jobs behind `sync` and `audit`.

python tests/benchmarks/quality.py CORPORA
"""

import argparse
import random
from collections import Counter, defaultdict
from dataclasses import dataclass, replace

import numpy as np
from sklearn.metrics import average_precision_score, roc_auc_score

from corpora import OTHER_OWNERS, OWNERS, folders_of, synced
from mailaudit.audit.run import audit
from mailaudit.findings.finding import Verdict
from mailaudit.mail.message import Message
from mailaudit.mail.reader import read_message

MISFILED_SHARE, STRAY_SHARE = 0.02, 0.01
LARGEST_DISSOLVED = 20
# Small mailboxes get more rounds, so that their figures rest on enough faults.
PLANTED_AMONG, FEWEST_ROUNDS, MOST_ROUNDS = 4000, 3, 10
FIGURES = ("Misfile AP", "Stray AUC", "Stray AP", "Precision", "Recall", "Accused")


@dataclass(frozen=True)
class Letter:
    raw: bytes
    message: Message
    folder: str
    truth: Verdict = Verdict.OK


def letters_of(corpora, owner):
    """Oldest first."""
    folders = folders_of(corpora, owner)
    letters = [Letter(raw, read_message(raw), folder) for folder, raws in folders.items() for raw in raws]
    return sorted(letters, key=lambda letter: (letter.message.envelope.sent or 0, letter.raw, letter.folder))


def by_folder(letters):
    folders = defaultdict(list)
    for letter in letters:
        folders[letter.folder].append(letter.raw)
    return folders


def with_strays(letters, rng):
    """Small folders are dissolved, and each of their messages joins a random other message."""
    sizes = Counter(letter.folder for letter in letters)
    small = [folder for folder in sorted(sizes) if sizes[folder] <= LARGEST_DISSOLVED]
    dissolved = set()
    for folder in rng.sample(small, len(small)):
        if sum(sizes[gone] for gone in dissolved) < STRAY_SHARE * len(letters):
            dissolved.add(folder)
    hosts = [letter.folder for letter in letters if letter.folder not in dissolved]
    return [
        replace(letter, folder=rng.choice(hosts), truth=Verdict.STRAY) if letter.folder in dissolved else letter
        for letter in letters
    ]


def with_misfiles(letters, rng):
    """A slip ends next to the right folder in the list, in the folder that was used last, or in any busy one."""
    in_place = [at for at, letter in enumerate(letters) if letter.truth == Verdict.OK]
    listed, planted = sorted({letter.folder for letter in letters}), list(letters)
    for at in rng.sample(in_place, max(1, round(MISFILED_SHARE * len(letters)))):
        home = letters[at].folder
        beside = [folder for place, folder in enumerate(listed) if abs(place - listed.index(home)) == 1]
        # Backwards in time from here, then round from the end.
        used = [letter.folder for letter in reversed(letters[at:] + letters[:at]) if letter.folder != home]
        slip = rng.choice(rng.choice([beside, used[:1], used]))
        planted[at] = replace(letters[at], folder=slip, truth=Verdict.MISFILED)
    return planted


def audited(letters):
    """(letters, 3): misfile score, stray score, and whether it is reported. Mail that is not audited gets zeros."""
    # A new state each time: in an old one the faults would be the user's own moves, which the model trusts.
    with synced(by_folder(letters)) as work:
        said = {
            verdict.envelope.fingerprint: (verdict.misfile_score, verdict.stray_score, verdict.verdict != Verdict.OK)
            for verdict in audit(work, everything=True).verdicts
        }
    return np.array([said.get(letter.message.envelope.fingerprint, (0, 0, 0)) for letter in letters], float)


def mean(values):
    """Of those that are defined."""
    defined = [value for value in values if not np.isnan(value)]
    return float(np.mean(defined)) if defined else np.nan


def audit_figures(letters):
    rankings, faulty, reported = [], [], []
    for seed in range(np.clip(PLANTED_AMONG // len(letters), FEWEST_ROUNDS, MOST_ROUNDS)):
        rng = random.Random(seed)
        planted = with_misfiles(with_strays(letters, rng), rng)
        misfiled, stray = (
            np.array([letter.truth == kind for letter in planted]) for kind in (Verdict.MISFILED, Verdict.STRAY)
        )
        misfile_score, stray_score, accused = audited(planted).T
        of_strays = [
            score(stray, stray_score) if stray.any() else np.nan for score in (roc_auc_score, average_precision_score)
        ]
        rankings.append([average_precision_score(misfiled, misfile_score), *of_strays])
        faulty.append(misfiled | stray)
        reported.append(accused > 0)
    faulty, reported = np.concatenate(faulty), np.concatenate(reported)
    report = mean(faulty[reported]), mean(reported[faulty]), mean(audited(letters)[:, 2])
    return [*map(mean, np.transpose(rankings)), *report]


def suggestion_figures(letters, answers):
    hits = [
        [suggestion.folder.casefold() == letter.folder.casefold() for suggestion in answer]
        for letter, answer in zip(letters, answers, strict=True)
    ]
    top1, top3 = (np.array([any(row[:count]) for row in hits]) for count in (1, 3))
    sure = np.array([bool(answer) and answer[0].sure for answer in answers])
    return [mean(top1), mean(top3), mean(sure), mean(top1[sure])]


def print_heading(subject):
    print(f"\n| {' | '.join((subject, *FIGURES))} |\n{'|---' * (len(FIGURES) + 1)}|")


def print_row(name, figures):
    print(f"| {name} | {' | '.join('–' if np.isnan(row) else f'{row:.3f}' for row in figures)} |", flush=True)


def print_scores(mailboxes, title):
    """mailboxes: {owner: letters}"""
    print_heading(title)
    rows = []
    for owner, letters in mailboxes.items():
        rows.append(audit_figures(letters))
        print_row(f"{owner.removeprefix('enron-')} ({len(letters):,})", rows[-1])
    print_row("**Mean**", map(mean, np.transpose(rows)))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpora", metavar="CORPORA")
    corpora = parser.parse_args().corpora
    print_scores({owner: letters_of(corpora, owner) for owner in OWNERS + OTHER_OWNERS}, "Owner")


if __name__ == "__main__":
    main()
