"""A report card on the user's own mail. Faults are planted in memory only."""

from collections import Counter
from itertools import pairwise

import numpy as np

from mailaudit.domain import SURE, Finding, Verdict
from mailaudit.jobs.audit.run import findings_of, too_little
from mailaudit.jobs.learning.load import Model, load_model, load_placements
from mailaudit.jobs.workspace import Workspace
from mailaudit.model.corpus import Corpus
from mailaudit.model.quality import measure
from mailaudit.model.quality.measure import Replay
from mailaudit.report.card import Card, ConfidenceBand, FolderMark, MapPoint

MAP_POINTS = 2000
# Small mailboxes get more rounds, so that the shares rest on enough faults.
PLANTED_AMONG, MOST_ROUNDS = 10_000, 5


def evaluate(work: Workspace, *, with_map: bool) -> Card | str:
    """The card, or why there can be none."""
    with work.store() as store, store.locked():
        placements = load_placements(store, work.account)
        if obstacle := placements.obstacle() or too_little(placements):
            return obstacle
        model = load_model(store, placements, work)
        with work.progress("Judging", None):
            verdicts = findings_of(store, model).verdicts()
    corpus = model.corpus
    with work.progress("Replaying your filing", None):
        replay = measure.replay(corpus)
    runs = []
    rounds = int(np.clip(PLANTED_AMONG // len(corpus.rows), 1, MOST_ROUNDS))
    with work.progress("Planting faults in memory", rounds) as advance:
        for seed in range(rounds):
            runs.append(measure.planted_run(corpus, seed))
            advance(1)
    with work.progress("Drawing the map", None if with_map else 0):
        points = _map(model, verdicts) if with_map else ()

    def total(count: str) -> int:
        return sum(getattr(planted_run, count) for planted_run in runs)

    hits, sure = _hits(corpus, replay), replay.confidence >= SURE
    return Card(
        account=work.name,
        messages=len(verdicts),
        replayed=len(hits),
        top1=_mean(hits[:, 0]),
        top3=_mean(hits.sum(axis=1) > 0),
        sender_rule_top1=_mean(_holds(corpus, replay, replay.by_sender)),
        sure_share=_mean(sure),
        sure_right=_mean(hits[sure, 0]),
        planted_misfiled=total("misfiled"),
        misfiled_found=_ratio(total("misfiled_found"), total("misfiled")),
        right_home=_ratio(total("right_home"), total("misfiled_found")),
        planted_strays=total("strays"),
        strays_found=_ratio(total("strays_found"), total("strays")),
        report_precision=_ratio(total("misfiled_found") + total("strays_found"), total("reported")),
        findings=sum(one.verdict != Verdict.OK for one in verdicts),
        bands=_bands(replay.confidence, hits[:, 0]),
        folders=_folder_marks(corpus, replay, hits[:, 0], verdicts),
        points=points,
    )


def _mean(hits: np.ndarray) -> float | None:
    return _ratio(int(hits.sum()), len(hits))


def _ratio(part: int, whole: int) -> float | None:
    return part / whole if whole else None


def _holds(corpus: Corpus, replay: Replay, topics: np.ndarray) -> np.ndarray:
    """Any of a message's folders is a right answer."""
    count = len(corpus.topics)
    return np.isin(corpus.rows[replay.placements] * count + topics, corpus.rows * count + corpus.labels)


def _hits(corpus: Corpus, replay: Replay) -> np.ndarray:
    return np.column_stack([_holds(corpus, replay, column) for column in replay.topics.T])


def _bands(confidence: np.ndarray, right: np.ndarray) -> tuple[ConfidenceBand, ...]:
    bands = (
        (low, high, right[(low <= confidence) & (confidence < high)])
        for low, high in pairwise([0, 0.3, 0.5, 0.7, SURE, 1])
    )
    return tuple(ConfidenceBand(low, high, len(hits), float(hits.mean())) for low, high, hits in bands if len(hits))


def _folder_marks(corpus: Corpus, replay: Replay, right: np.ndarray, verdicts: list[Finding]) -> tuple[FolderMark, ...]:
    findings = Counter(one.folder for one in verdicts if one.verdict != Verdict.OK)
    labels, sizes, marks = corpus.labels[replay.placements], np.bincount(corpus.labels), []
    for label in np.flatnonzero(sizes).tolist():
        topic, here = corpus.topics[label], labels == label
        instead = replay.topics[here & ~right, 0]
        mistaken_for = corpus.topics[int(np.bincount(instead).argmax())].name if len(instead) else None
        found = sum(findings[folder] for folder in topic.folders)
        marks.append(
            FolderMark(topic.name, int(sizes[label]), int(here.sum()), _mean(right[here]), mistaken_for, found)
        )
    return tuple(sorted(marks, key=lambda mark: -mark.replayed * (1 - (mark.top1 or 0))))


def _map(model: Model, verdicts: list[Finding]) -> tuple[MapPoint, ...]:
    """The findings, and a sample of the rest."""
    shuffled = np.random.default_rng(0).permutation(len(verdicts)).tolist()
    shown = sorted(shuffled, key=lambda at: verdicts[at].verdict == Verdict.OK)[:MAP_POINTS]
    places = measure.flat_map(model.corpus, model.corpus.rows[model.placements.first_placements[shown]])
    return tuple(
        MapPoint(float(x), float(y), verdicts[at].folder, verdicts[at].envelope.subject, verdicts[at].verdict)
        for at, (x, y) in zip(shown, places, strict=True)
    )
