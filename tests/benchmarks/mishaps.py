"""How many planted mishaps are found in real owners' folders, and how many alerts their untouched mail raises.

python tests/benchmarks/mishaps.py CORPORA [OWNER...]
"""

import random
import shutil
import sys
from collections import defaultdict
from dataclasses import replace
from itertools import groupby
from unittest.mock import patch

import numpy as np

from corpora import OTHER_OWNERS, OWNERS, synced, write
from mailaudit.audit.run import audit
from mailaudit.findings.finding import by_thread
from mailaudit.findings.stored import unanswered
from mailaudit.sync.run import sync
from quality import by_folder, letters_of, with_misfiles, with_strays

ROUNDS = 3
DRAGGED, SMALLEST_TARGET = (10, 80), 10
REGULAR, MISDELIVERED = 20, (4, 30)
WEEK = 7 * 86400


def planted(letters, victims, rng):
    sizes, chosen = by_folder(letters), set(map(id, victims))
    target = rng.choice(
        [name for name in sorted(sizes) if len(sizes[name]) >= SMALLEST_TARGET and name != victims[0].folder]
    )
    return [replace(letter, folder=target) if id(letter) in chosen else letter for letter in letters]


def dragged(letters, rng):
    """Messages that follow each other by date, from a folder that is picked by its size."""
    sizes = by_folder(letters)
    home = rng.choice([letter.folder for letter in letters if len(sizes[letter.folder]) >= 3 * DRAGGED[0]])
    inside = [letter for letter in letters if letter.folder == home]
    count = min(rng.randint(*DRAGGED), len(inside) // 3)
    return inside[(start := rng.randrange(len(inside) - count + 1)) : start + count]


def misdelivered(letters, rng):
    """The latest of a sender whose mail is all in one folder."""
    sent = defaultdict(list)
    for letter in letters:
        sent[letter.message.envelope.origin].append(letter)
    regulars = [own for own in sent.values() if len(own) >= REGULAR and len({letter.folder for letter in own}) == 1]
    own = rng.choice(regulars or [[]])
    return own[-min(rng.randint(*MISDELIVERED), len(own) // 3) :]


def found(before, after, victims):
    """The share of the victims that are in a mishap with their own folder as its home."""
    with synced(by_folder(before or after)) as work:
        if before:
            for folder in work.account.mailbox.rglob("cur"):
                shutil.rmtree(folder)
            write(work.account.mailbox, by_folder(after), prefix="later-")
            sync(work)
        with work.store() as store:
            findings = [found.finding for found in unanswered(store)] if before else audit(work).findings
    homes = {finding.envelope.fingerprint: finding.suggested for finding in findings if finding.mishap}
    return np.mean([homes.get(letter.message.envelope.fingerprint) == letter.folder for letter in victims])


def caught(letters, seed):
    rng = random.Random(seed)
    victims = dragged(letters, rng)
    after = planted(letters, victims, rng)
    shares = [found(letters, after, victims), found(None, after, victims), np.nan]
    if victims := misdelivered(letters, rng):
        gone = set(map(id, victims))
        shares[2] = found(
            [letter for letter in letters if id(letter) not in gone], planted(letters, victims, rng), victims
        )
    return shares


def old_accidents(letters):
    with synced(by_folder(letters)) as work:
        return len(by_thread(finding for finding in audit(work).findings if finding.mishap))


def alerts(letters):
    """At the first audit, as it is and with single faults planted; and when its later half is delivered by the week."""
    slipped = (with_misfiles(with_strays(letters, rng), rng) for rng in map(random.Random, range(ROUNDS)))
    at_first, among_slips = old_accidents(letters), np.mean(list(map(old_accidents, slipped))).round(1)
    half, seen, weeks = len(letters) // 2, set(), 0
    with synced(by_folder(letters[:half])) as work, work.store() as store:
        for week, mail in groupby(letters[half:], lambda letter: (letter.message.envelope.sent or 0) // WEEK):
            write(work.account.mailbox, by_folder(mail), prefix=f"{week}-")
            with patch("time.time", return_value=(week + 1) * WEEK):
                sync(work)
            seen |= {member.lead for member in store.mishaps.members()}
            weeks += 1
    return at_first, among_slips, len(seen), weeks


if __name__ == "__main__":
    print("| Owner | New drag | Old drag | Filter | Alerts at first | Among slips | Alerts later | In weeks |")
    print("|---" * 8 + "|")
    for owner in sys.argv[2:] or OWNERS + OTHER_OWNERS:
        letters = letters_of(sys.argv[1], owner)
        shares = np.mean([caught(letters, seed) for seed in range(ROUNDS)], axis=0)
        cells = [*(f"{share:.2f}".replace("nan", "") for share in shares), *map(str, alerts(letters))]
        print(f"| {owner.removeprefix('enron-')} | {' | '.join(cells)} |", flush=True)
