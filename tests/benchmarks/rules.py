"""Where Dovecot's Sieve interpreter sends an owner's later mail, given the script exported from the earlier mail.

PYTHONPATH=tests python tests/benchmarks/rules.py CORPORA
"""

import sys
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

from corpora import OTHER_OWNERS, OWNERS, inbox_of, write
from mailaudit.mail.reader import read_message
from quality import Letter, by_folder, letters_of, print_row
from support.command import Installation
from support.sieve import destinations

# A script is exported after each of these shares of the filed mail, and is never renewed.
CUTS = (0.5, 0.75)
WITH_INBOX = ["enron-beck-s", "enron-campbell-l", "enron-sanders-r"]


def sent(letter):
    return letter.message.envelope.sent or 0


def script_from(letters):
    with tempfile.TemporaryDirectory() as directory:
        write(Path(directory, "mail"), by_folder(letters))
        outcome = Installation(Path(directory, "state"), "--mailbox", Path(directory, "mail")).run("rules", "--sieve")
    assert outcome.code == 0, outcome.err
    return outcome.out


def tally(filed, inbox=()):
    """Summed over the cuts."""
    counts, letters = Counter(), [*filed, *inbox]
    for cut in CUTS:
        moment = sent(filed[int(cut * len(filed))])
        later = [letter for letter in letters if sent(letter) >= moment]
        script = script_from([letter for letter in letters if sent(letter) < moment])
        for letter, folders in zip(later, destinations(script, [letter.raw for letter in later]), strict=True):
            taken, left = folders != ["INBOX"], letter.folder == "INBOX"
            counts.update(
                later=1, taken=taken, right=taken and folders == [letter.folder], left=left, lost=left and taken
            )
    return counts


def by_list(letters):
    """As if each list had a folder, and all other mail stayed in the inbox."""
    return [replace(letter, folder=letter.message.envelope.list_id.replace(".", "_") or "INBOX") for letter in letters]


def print_table(title, tallies):
    print(f"\n| {title} | Filed | Right |\n|---|---|---|")
    rows, total = [], Counter()
    for name, counts in tallies:
        rows.append([counts["taken"] / counts["later"], counts["right"] / (counts["taken"] or np.nan)])
        left = f"; {counts['lost']} of {counts['left']} in the inbox" if counts["left"] else ""
        print_row(f"{name.removeprefix('enron-')} ({counts['right']} of {counts['taken']}{left})", rows[-1])
        total.update(counts)
    if len(rows) > 1 and total["taken"]:
        print_row("**Mean**", np.nanmean(rows, axis=0))
        print_row("**Worst**", np.nanmin(rows, axis=0))
        print_row("**All mail**", [total["taken"] / total["later"], total["right"] / total["taken"]])


def with_inbox(corpora, owner):
    return tally(
        letters_of(corpora, owner), [Letter(raw, read_message(raw), "INBOX") for raw in inbox_of(corpora, owner)]
    )


if __name__ == "__main__":
    corpora = sys.argv[1]
    for title, owners in {"Not chosen on": OTHER_OWNERS, "Chosen on": OWNERS}.items():
        print_table(title, ((owner, tally(letters_of(corpora, owner))) for owner in owners))
    print_table("With the real inbox", ((owner, with_inbox(corpora, owner)) for owner in WITH_INBOX))
    print_table("By list", [("spamassassin-ham", tally(by_list(letters_of(corpora, "spamassassin-ham"))))])
