"""A report card on the user's own mail. Faults are planted in memory only."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import partial
from itertools import pairwise

import numpy as np

from mailaudit.accounts.workspace import Workspace
from mailaudit.audit.singles import findings_of, too_little
from mailaudit.evaluation import measure
from mailaudit.evaluation.card import Card, ConfidenceBand, FolderMark, MapPoint
from mailaudit.filing.replay import Replayed, replay, trial_of
from mailaudit.findings.finding import Finding, Verdict
from mailaudit.learning.beside_the_sync import beside_the_sync
from mailaudit.learning.load import FiledMail, load_filing, load_placements
from mailaudit.model.corpus import Corpus
from mailaudit.model.suggestion import GUESS_BELOW
from mailaudit.store.account import AccountStore

MAP_POINTS = 2000
# Small mailboxes get more rounds, so that the shares rest on enough faults.
PLANTED_AMONG, MOST_ROUNDS = 10_000, 5


def evaluate(work: Workspace, *, with_map: bool) -> Card | str:
    """The card, or why there can be none."""
    with work.store() as store:
        if isinstance(judged := beside_the_sync(store, partial(_judged, store, work)), str):
            return judged
        filing, verdicts = judged
        replayed = replay(store, work)
    corpus, filed, left = (
        filing.corpus,
        [asked for asked in replayed if asked.topics],
        [asked for asked in replayed if not asked.topics],
    )
    runs = []
    rounds = int(np.clip(PLANTED_AMONG // len(corpus.rows), 1, MOST_ROUNDS))
    with work.progress("Planting faults in memory", rounds) as advance:
        for seed in range(rounds):
            runs.append(measure.planted_run(corpus, seed))
            advance(1)
    with work.progress("Drawing the map", None if with_map else 0):
        points = _map(filing, verdicts) if with_map else ()

    def total(count: str) -> int:
        return sum(getattr(planted_run, count) for planted_run in runs)

    return Card(
        account=work.name,
        messages=len(verdicts),
        replayed=len(filed),
        top1=_mean(asked.is_right for asked in filed),
        top3=_mean(not set(asked.suggested).isdisjoint(asked.topics) for asked in filed),
        sender_rule_top1=_mean(asked.by_sender in asked.topics for asked in filed),
        sure_share=_mean(asked.sure for asked in filed),
        # Mail that belongs in no folder counts too: to be sure about it is to be wrong.
        sure_right=_mean(asked.is_right for asked in replayed if asked.sure),
        left=len(left),
        left_found=_mean(asked.leave > max(asked.confidence, GUESS_BELOW) for asked in left),
        left_sure=_mean(asked.sure for asked in left),
        planted_misfiled=total("misfiled"),
        misfiled_found=_ratio(total("misfiled_found"), total("misfiled")),
        right_home=_ratio(total("right_home"), total("misfiled_found")),
        planted_strays=total("strays"),
        strays_found=_ratio(total("strays_found"), total("strays")),
        report_precision=_ratio(total("misfiled_found") + total("strays_found"), total("reported")),
        findings=sum(finding.verdict != Verdict.OK for finding in verdicts),
        bands=_bands(replayed),
        folders=_folder_marks(corpus, filed, verdicts),
        trial=trial_of(replayed),
        longer_trial=trial_of(replayed, seconds=np.inf),
        points=points,
    )


def _mean(hits: Iterable[bool]) -> float | None:
    counts = Counter(hits)
    return _ratio(counts[True], counts.total())


def _ratio(part: int, whole: int) -> float | None:
    return part / whole if whole else None


def _bands(replayed: list[Replayed]) -> tuple[ConfidenceBand, ...]:
    bands = (
        (low, high, [asked.is_right for asked in replayed if low < asked.confidence <= high])
        for low, high in pairwise([0, 0.3, 0.5, 0.7, 0.9, 1])
    )
    return tuple(ConfidenceBand(low, high, len(hits), sum(hits) / len(hits)) for low, high, hits in bands if hits)


def _folder_marks(corpus: Corpus, filed: list[Replayed], verdicts: list[Finding]) -> tuple[FolderMark, ...]:
    findings, by_topic = (
        Counter(finding.folder for finding in verdicts if finding.verdict != Verdict.OK),
        defaultdict(list),
    )
    for asked in filed:
        by_topic[asked.topics[0]].append(asked)
    sizes, marks = np.bincount(corpus.labels), []
    for label in np.flatnonzero(sizes).tolist():
        topic = corpus.topics[label]
        here, found = by_topic[topic.name], sum(findings[folder] for folder in topic.folders)
        instead = Counter(asked.suggested[0] for asked in here if asked.suggested and not asked.is_right)
        mistaken_for = instead.most_common(1)[0][0] if instead else None
        marks.append(
            FolderMark(
                topic.name, int(sizes[label]), len(here), _mean(asked.is_right for asked in here), mistaken_for, found
            )
        )
    return tuple(sorted(marks, key=lambda mark: -mark.replayed * (1 - (mark.top1 or 0))))


def _map(filing: FiledMail, verdicts: list[Finding]) -> tuple[MapPoint, ...]:
    """The findings, and a sample of the rest."""
    shuffled = np.random.default_rng(0).permutation(len(verdicts)).tolist()
    shown = sorted(shuffled, key=lambda at: verdicts[at].verdict == Verdict.OK)[:MAP_POINTS]
    places = measure.flat_map(filing.corpus, filing.corpus.rows[filing.placements.first_placements[shown]])
    return tuple(
        MapPoint(float(x), float(y), verdicts[at].folder, verdicts[at].envelope.subject, verdicts[at].verdict)
        for at, (x, y) in zip(shown, places, strict=True)
    )


def _judged(store: AccountStore, work: Workspace) -> tuple[FiledMail, list[Finding]] | str:
    placements = load_placements(store, work.account)
    if obstacle := placements.obstacle() or too_little(placements):
        return obstacle
    filing = load_filing(store, placements, work)
    with work.progress("Judging", None):
        return filing, findings_of(store, filing).verdicts()
