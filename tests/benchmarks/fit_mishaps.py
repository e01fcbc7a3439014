"""Fit the chance that a suspect run of mail is an accident, and score it on owners that are left out.

PYTHONPATH=tests python tests/benchmarks/fit_mishaps.py CORPORA [--write]
"""

import argparse
import json
from collections import defaultdict
from dataclasses import asdict, dataclass, replace

import numpy as np
from fit import fictional, in_order
from mishaps import DRAGGED, REGULAR, SMALLEST_TARGET
from sklearn.linear_model import LogisticRegression

from corpora import OTHER_OWNERS, OWNERS, corpus_of, folders_of
from mailaudit.evaluation.planting import plant
from mailaudit.mishaps.context import EXAMPLES
from mailaudit.mishaps.filters import FEWEST, FEWEST_IN_DOUBT
from mailaudit.mishaps.signs.buried import GapSearch
from mailaudit.mishaps.signs.likeness import Likeness
from mailaudit.mishaps.signs.runs import runs_astray
from mailaudit.model import weights
from quality import letters_of
from trials import rounded

ROUNDS = 24
# No corpus says how often accidents happen. A mailbox is taken to have had one old drag and one broken filter,
# and to see so many deliberate moves of many messages between topics for each drag.
MEANT_FOR_EACH_DRAG = 3
# A sync mostly sees the owner file by hand, and then suspects no filter. This share is taken to escape it.
UNSEEN_CHANGES = 1 / 6


@dataclass(frozen=True)
class Case:
    signs: dict
    is_accident: bool
    weight: float = 1
    is_ruled_out: bool = False


def drag(labels, days, rng):
    """(victims, target): messages that follow each other by date, and any other folder."""
    sizes = np.bincount(labels)
    large = sizes >= min(3 * DRAGGED[0], sizes.max())
    home = rng.choice(labels[large[labels]] if rng.integers(2) else np.flatnonzero(large))
    inside = np.flatnonzero(labels == home)[np.argsort(days[labels == home], kind="stable")]
    count = min(rng.integers(*DRAGGED), len(inside) // 3)
    return inside[(start := rng.integers(len(inside) - count + 1)) : start + count], any_other(labels, home, rng)


def any_other(labels, home, rng):
    return rng.choice(np.setdiff1d(np.flatnonzero(np.bincount(labels) >= SMALLEST_TARGET), home))


def old_drags(corpus, rng):
    """Every other round has single faults too."""
    seen = {}
    for number in range(ROUNDS):
        victims, target = drag(corpus.labels, corpus.mail.days[corpus.rows], rng)
        labels = plant(corpus, number).corpus.labels if number % 2 else corpus.labels.copy()
        labels[victims] = target
        search = GapSearch(replace(corpus, labels=labels), np.ones(len(labels), bool))
        for gap in search.gaps():
            # A gap that the drag has not touched is the same in each round.
            if (key := (search.key(*gap), (number + 1) * (target in gap[:2]))) not in seen:
                seen[key] = search.run_in(*gap)
            run = seen[key]
            if run:
                is_dragged = np.isin(run.placements, victims).mean() > 0.5
                yield Case(run.signs, bool(is_dragged and run.home == corpus.labels[victims[0]]))


class Mailbox:
    def __init__(self, letters):
        self.messages = [letter.message for letter in letters]
        self.labels = np.unique([letter.folder for letter in letters], return_inverse=True)[1]

    def likeness(self, mail, folder, home, until=None):
        others = np.setdiff1d(np.arange(until or len(self.labels)), mail)
        others = others[np.argsort(np.abs(others - np.median(mail)), kind="stable")]
        groups = (mail, *(others[self.labels[others] == topic][:EXAMPLES] for topic in (home, folder)))
        return Likeness.of(*([self.messages[at] for at in group] for group in groups))

    def drags(self, rng):
        """What is meant is a folder's own mail, as if it came from the likest of three other folders."""
        for _ in range(ROUNDS):
            victims, target = drag(self.labels, np.arange(len(self.labels)), rng)
            own = self.labels[victims[0]]
            yield Case(self.likeness(victims, target, own).signs, True)
            sources = (self.likeness(victims, own, any_other(self.labels, own, rng)) for _ in range(3))
            yield Case(max(sources, key=lambda source: source.to_home.mean()).signs, False, MEANT_FOR_EACH_DRAG)

    def filters(self, rng):
        """What is meant is each time that the owner really began to file a regular sender elsewhere."""
        by_origin, regulars = defaultdict(list), []
        for at in reversed(range(len(self.labels))):
            by_origin[self.messages[at].envelope.origin].append(at)
        for sent in (np.array(sent) for origin, sent in by_origin.items() if origin):
            for run in runs_astray((self.labels[sent] + 1).tolist()):
                for count in {FEWEST, FEWEST_IN_DOUBT} & set(range(len(run.members) + 1)):
                    mail = sent[run.members][-count:]
                    likeness = self.likeness(mail, self.labels[mail[0]], run.home - 1, mail.max())
                    if likeness.to_here.any():
                        yield Case(likeness.signs, False, ROUNDS / 2 * UNSEEN_CHANGES, likeness.fits_here)
            if len(sent) >= REGULAR and len(set(self.labels[sent])) == 1:
                regulars.append(sent)
        for _ in range(ROUNDS * bool(regulars)):
            mail = regulars[rng.integers(len(regulars))][: rng.choice([FEWEST, FEWEST_IN_DOUBT])]
            home = self.labels[mail[0]]
            likeness = self.likeness(mail, any_other(self.labels, home, rng), home)
            yield Case(likeness.signs, True, is_ruled_out=likeness.fits_here)


def fit(cases):
    table = np.array([list(case.signs.values()) for case in cases])
    centre, scale = table.mean(axis=0), table.std(axis=0) + 1e-3
    model = LogisticRegression(C=0.5).fit(
        (table - centre) / scale, [case.is_accident for case in cases], [case.weight for case in cases]
    )
    plain = model.coef_[0] / scale
    return rounded([*cases[0].signs, "constant"], [*plain, model.intercept_[0] - plain @ centre])


def print_left_out(kind, by_owner):
    rows = []
    for left_out in OWNERS + OTHER_OWNERS:
        others = [case for owner, cases in by_owner.items() if owner != left_out for case in cases]
        constants = replace(weights.FITTED, mishaps={kind: fit(others)})
        rows += [
            (constants.chance_of_mishap(kind, case.signs) * (not case.is_ruled_out), case.is_accident, case.weight)
            for case in by_owner[left_out]
        ]
    chances, accidents, worth = np.transpose(rows)
    reported, meant = chances >= weights.REPORT_FROM, accidents == 0
    stated, right = (np.average(part[reported], weights=worth[reported]) for part in (chances, accidents))
    counts = (f"{(reported & part).sum()} of {part.sum()}" for part in (~meant, meant))
    print(f"| {kind} | {' | '.join(counts)} | {stated:.2f} | {right:.2f} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpora", metavar="CORPORA")
    parser.add_argument("--write", action="store_true", help="replace the shipped constants with the fresh ones")
    arguments, cases = parser.parse_args(), defaultdict(dict)
    for owner in OWNERS + OTHER_OWNERS:
        rng, mailbox = np.random.default_rng(0), Mailbox(letters_of(arguments.corpora, owner))
        cases["old drag"][owner] = list(old_drags(corpus_of(in_order(folders_of(arguments.corpora, owner))), rng))
        cases["drag"][owner], cases["filter"][owner] = list(mailbox.drags(rng)), list(mailbox.filters(rng))
    # Folders that rules fill are far more distinct than an office's.
    cases["old drag"]["fictional"] = list(old_drags(corpus_of(fictional(5)), np.random.default_rng(0)))
    print(f"| Kind | Accidents reported | Others reported | Mean stated | Right |\n{'|---' * 5}|")
    for kind, by_owner in cases.items():
        print_left_out(kind, by_owner)
    fresh = {kind: fit([case for own in by_owner.values() for case in own]) for kind, by_owner in cases.items()}
    if arguments.write:
        weights.FILE.write_text(json.dumps(asdict(replace(weights.FITTED, mishaps=fresh)), indent=2) + "\n")


if __name__ == "__main__":
    main()
