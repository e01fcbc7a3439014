"""Plants the wide family of faults, fits the decision to them, and scores it. fit.py calls it."""

from dataclasses import dataclass
from itertools import pairwise, product
from unittest.mock import patch

import numpy as np
from scipy.optimize import minimize
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score
from sklearn.model_selection import KFold

from mailaudit.audit.judging.decision import COLUMNS, Fault
from mailaudit.audit.judging.judge import Hearing, decide, hear
from mailaudit.audit.judging.rates import Feedback
from mailaudit.evaluation.planting import IN_PLACE, OF_THE_HAND, WAYS, plant
from mailaudit.model import weights
from mailaudit.model.held_out import fit_ranker
from mailaudit.model.weights import REPORT_FROM

# Where misfiled mail ends, and what is misfiled.
FAMILIES = {
    "Mix-ups": (("like mail", "like name", "any"), {"thread": 0.25, "any": 0.75}),
    "Slips": (OF_THE_HAND, {"any": 1}),
    "All": (tuple(way for way in WAYS if way != "sender"), {"thread": 0.2, "any": 0.8}),
}
# Kinds that no constant is fitted on.
UNSEEN = {
    "A reply apart": (WAYS, {"reply": 1}),
    "Two or three": (WAYS, {"few": 1}),
    "The sender's other": (("sender",), {"any": 1}),
}
# The shares of misfiles and of strays.
RATES = ((0.002, 0.003), (0.003, 0), (0.005, 0.01), (0.01, 0.003), (0.02, 0.02), (0.03, 0.01))
# The owners' own faults of each kind, which the fit cannot tell from mail that is in place.
UNKNOWN_FAULTS = np.array([5, 5, 1, 5]) / 10_000
# Every round repeats the same mail that is in place, so it takes much to keep the fit from learning that by heart.
FIRMNESS = 10
BANDS = (0.5, REPORT_FROM, 0.9, 0.95, 1)


@dataclass(frozen=True)
class Trial:
    family: str
    rate: float
    faults: np.ndarray
    hearing: Hearing


def using(constants):
    return patch.object(weights, "FITTED", constants)


def rounded(names, values, digits=2):
    return {name: round(float(value), digits) + 0.0 for name, value in zip(names, values, strict=True)}


def plantings(corpus, rounds=None):
    """(family, rate, planted). Small mailboxes get more rounds."""
    rounds = rounds or int(np.clip(3000 // len(corpus.rows), 1, 4))
    for seed, (_, family, rates) in enumerate(product(range(rounds), FAMILIES, RATES)):
        yield family, rates[0], plant(corpus, seed, *rates, *FAMILIES[family])


def trials_of(corpus, rounds=None):
    """The first is the untouched mailbox."""
    untouched = Trial("", 0, np.full(len(corpus.rows), IN_PLACE), hear(corpus, fit_ranker(corpus)))
    return [untouched] + [
        Trial(family, rate, planted.faults, hear(planted.corpus, fit_ranker(planted.corpus)))
        for family, rate, planted in plantings(corpus, rounds)
    ]


def _cases(trial, rng):
    """(signs by fault, rates, faults, weights). A few of the plainly right messages stand for all of them."""
    hearing, faults = trial.hearing, trial.faults
    signs = np.repeat(hearing.signs[:, None], len(Fault), axis=1)
    signs[:, Fault.THREAD] = 0
    signs[hearing.in_threads, Fault.THREAD] = hearing.thread_signs
    counts = (faults[:, None] == np.array(Fault)).astype(float)
    counts[:, Fault.THREAD] /= hearing.thread_sizes
    doubt = signs[:, :, COLUMNS.index("doubt")].max(axis=1)
    drawn = np.where(faults == IN_PLACE, np.clip(doubt**2 / 40, 0.004, 1), 1)
    # A thread that is too much of its new folder is not judged as a whole.
    kept = (rng.random(len(faults)) < drawn) & ((faults != Fault.THREAD) | (hearing.thread_sizes > 1))
    return signs[kept], np.tile(counts.mean(axis=0), (kept.sum(), 1)), faults[kept], 1 / drawn[kept]


def fit_faults(mailboxes):
    """mailboxes: (trials, weight). Each trial's true rates are given, so the weights learn likelihood ratios alone."""
    parts = []
    for trials, weight in mailboxes:
        rng = np.random.default_rng(0)
        *cases, worth = map(np.concatenate, zip(*(_cases(trial, rng) for trial in trials[1:]), strict=True))
        parts.append((*cases, worth * weight * min(1.5, (400 / np.sum(cases[2] != IN_PLACE)) ** 0.5)))
    signs, rates, faults, worth = map(np.concatenate, zip(*parts, strict=True))
    possible, seen = signs[:, :, -1] > 0, signs[signs[:, :, -1] > 0]
    centre, scale = np.append(seen.mean(axis=0)[:-1], 0), np.append(seen.std(axis=0)[:-1], 1)
    table = np.ascontiguousarray(((signs - centre) / scale).transpose(1, 0, 2))
    in_place, held = faults == IN_PLACE, FIRMNESS * (np.array(COLUMNS) != "constant")
    as_labelled = np.where(in_place[:, None], UNKNOWN_FAULTS, rates * (faults[:, None] == np.array(Fault)))

    def loss(flat):
        values = flat.reshape(len(Fault), -1)
        ratios = np.exp((table @ values[:, :, None])[:, :, 0].T.clip(-60, 60)) * possible
        every, labelled = ratios * (rates + UNKNOWN_FAULTS), ratios * as_labelled
        whole, part = 1 + every.sum(axis=1), in_place + labelled.sum(axis=1)
        slopes = (every / whole[:, None] - labelled / part[:, None]) * worth[:, None]
        gradient = (slopes.T[:, None] @ table)[:, 0] + held * values
        return worth @ np.log(whole / part) + np.sum(held * values**2) / 2, gradient.ravel()

    fitted = minimize(loss, np.zeros(len(Fault) * len(COLUMNS)), jac=True, method="L-BFGS-B", tol=1e-12).x
    plain = fitted.reshape(len(Fault), -1) / scale
    plain[:, -1] -= plain @ centre
    return {fault.name.lower(): rounded(COLUMNS, plain[fault]) for fault in Fault}


def print_unseen(owners, peer):
    """owners: {name: (corpus, the constants that were fitted without it)}. peer: from a corpus to its scores."""
    print(f"\n| Kind | Misfile AP | The peer's |\n{'|---' * 3}|")
    for family, kind in UNSEEN.items():
        rows = []
        for (corpus, constants), seed in product(owners.values(), (101, 102)):
            planted = plant(corpus, seed, 0.02, 0, *kind)
            with using(constants):
                said = decide(hear(planted.corpus, fit_ranker(planted.corpus)), Feedback())
            rows.append([misfile_ap(planted.faults, scores) for scores in (said.misfiled, peer(planted.corpus))])
        print(f"| {family} | {' | '.join(f'{mean:.3f}' for mean in np.mean(rows, axis=0))} |", flush=True)


def cleanlab_scores(corpus):
    """As its tutorials have it: a cross-validated logistic regression, here on the same vectors."""
    from cleanlab.rank import get_label_quality_scores  # noqa: PLC0415 (no dependency of the project)

    vectors, labels = corpus.vectors[corpus.rows], np.unique(corpus.labels, return_inverse=True)[1]
    chances = np.zeros((len(labels), labels.max() + 1))
    for known, asked in KFold(5, shuffle=True, random_state=0).split(vectors):
        model = LogisticRegression(C=30).fit(vectors[known], labels[known])
        chances[np.ix_(asked, model.classes_)] = model.predict_proba(vectors[asked])
    return -get_label_quality_scores(labels, chances)


def misfile_ap(faults, scores):
    settled = faults != Fault.STRAY
    return average_precision_score(faults[settled] != IN_PLACE, scores[settled])


def print_left_out(owners):
    """owners: {name: (trials, the constants that were fitted without them)}"""
    print(f"\n| Left out | {' | '.join(FAMILIES)} | Precision | Recall | Accused |\n{'|---' * 7}|")
    rows, stated = [], []
    for name, (trials, constants) in owners.items():
        with using(constants):
            judged = [(trial, decide(trial.hearing, Feedback())) for trial in trials]
        (_, untouched), *judged = judged
        faulty = np.concatenate([trial.faults != IN_PLACE for trial, _ in judged])
        reported = np.concatenate([judgement.reported() for _, judgement in judged])
        rankings = [
            np.mean([misfile_ap(row.faults, said.misfiled) for row, said in judged if row.family == family])
            for family in FAMILIES
        ]
        rows.append([*rankings, faulty[reported].mean(), reported[faulty].mean(), untouched.reported().mean()])
        print(f"| {name.removeprefix('enron-')} | {' | '.join(f'{row:.3f}' for row in rows[-1])} |")
        for other_row, said in judged:
            columns = [
                other_row.rate,
                said.out_of_place,
                other_row.faults != IN_PLACE,
                untouched.out_of_place >= BANDS[0],
            ]
            stated.append(np.column_stack(np.broadcast_arrays(*columns))[~said.excused])
    print(f"| **Mean** | {' | '.join(f'{row:.3f}' for row in np.mean(rows, axis=0))} |")
    _print_bands(*np.vstack(stated).T)


def _print_bands(rates, confidence, planted, doubted_before):
    print(f"\n| Misfiled | Stated | Messages | Mean stated | Planted | Planted, of the newly doubted |\n{'|---' * 6}|")
    for rate, (low, high) in product((0.003, 0.03), pairwise(BANDS)):
        band = (rates == rate) & (confidence >= low) & (confidence < high)
        shares = (confidence[band], planted[band], planted[band & (planted >= doubted_before)])
        figures = " | ".join(f"{share.mean():.2f}" for share in shares)
        print(f"| {rate:.1%} | {low:.0%} to {high:.0%} | {band.sum()} | {figures} |")
