"""Both papers' tables, beside the published figures, as means over seeds.

python tests/benchmarks/papers.py CORPORA [kjnn|nmf]
"""

import json
import lzma
import random
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from scipy.stats import rankdata
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.metrics import average_precision_score, precision_recall_fscore_support, roc_auc_score
from sklearn.neighbors import LocalOutlierFactor

from corpora import folders_of, synced
from mailaudit.detect import HNMF, KJNN, RNMF
from mailaudit.detect.within import find_misfits
from mailaudit.embed.nearest import nearest
from mailaudit.embed.recipe import PAPER
from mailaudit.learning.load import load_placements
from mailaudit.learning.space import learn
from mailaudit.mail.reader import read_message

SEEDS = (1, 2, 3)
DIRECTORIES = {
    "20news": (
        "comp.graphics rec.autos rec.sport.hockey sci.med talk.politics.mideast",
        "misc.forsale sci.crypt sci.space soc.religion.christian",
        "Published, NYT-1 | 0.925 | 0.176 | 0.959 | 0.900 | 0.929",
    ),
    "arxiv": (
        "cs.AI cs.CL cs.DS cs.LG cs.SE",
        "cs.CR cs.CY cs.DB cs.PL",
        "Published, ARXIV-55 | 0.767 | 0.032 | 0.707 | 0.882 | 0.785",
    ),
}
# With their published mean ranks.
VARIANTS = {
    "kj-NN": ({}, 1.67),
    "A1, no phrases": ({"j": 0}, 3.30),
    "A2, no entropy gate": ({"entropy_gate": False}, 2.50),
    "A3, own phrases only": ({"use_neighbours": False}, 4.29),
    "A4, no weights": ({"weighted": False}, 2.69),
}
# By share of outliers: the published H-NMF, R-NMF and DATE.
PUBLISHED_NMF = {
    "ms-windows.misc": {0.025: (0.600, 0.592, 0.650), 0.05: (0.543, 0.559, 0.767)},
    "windows.x": {0.025: (0.567, 0.595, 0.691), 0.05: (0.557, 0.555, 0.712)},
    "interest": {0.01: (0.741, 0.769, 0.691), 0.025: (0.725, 0.766, 0.712), 0.05: (0.716, 0.777, 0.725)},
    "trade": {0.01: (0.871, 0.889, 0.886), 0.025: (0.826, 0.859, 0.905), 0.05: (0.848, 0.877, 0.894)},
    "hate": {0.01: (0.688, 0.702, 0.508), 0.025: (0.697, 0.693, 0.499), 0.05: (0.679, 0.675, 0.505)},
}
# (rank, alpha)
SWEEP = [(2, 16), (4, 1), (4, 16), (16, 1), (16, 16), (32, 16)]


def cells(figures):
    return " | ".join("" if np.isnan(figure) else f"{figure:.3f}" for figure in figures)


def rs_hash(points, seed, components=100, sample=1000):
    """Sathe and Aggarwal, ICDM 2016: rarity in random grids on random subspaces."""
    rng, scores = np.random.default_rng(seed), np.zeros(len(points))
    scaled = (points - points.min(axis=0)) / np.ptp(points, axis=0)
    for _ in range(components):
        width = rng.uniform(sample**-0.5, 1 - sample**-0.5)
        most = np.log(sample) / np.log(max(2, 1 / width))
        axes = rng.choice(points.shape[1], round(rng.uniform(1 + most / 2, most)), replace=False)
        grid = np.floor((scaled[:, axes] + rng.uniform(0, width, len(axes))) / width)
        cell, drawn = np.unique(grid, axis=0, return_inverse=True)[1], rng.choice(len(points), sample, replace=False)
        scores -= np.log2(
            np.bincount(cell[drawn], minlength=cell.max() + 1)[cell] + ~np.isin(np.arange(len(points)), drawn)
        )
    return scores


def embedded(folders, embedder):
    with synced(folders, embedder) as work, work.store() as store:
        placements = load_placements(store, work.account)
        space = learn(store, PAPER, placements.numbers, work)
    rows, terms, columns = np.flatnonzero(space.live), space.terms.listed(), space.embedder.columns
    homes = np.array([placements.path(at) for at in placements.first_placements[rows]])
    phrases = {
        "phrase_vectors": space.embedder.term_vectors(terms),
        "phrase_counts": space.counts[rows][:, columns],
        "integrity": np.array([space.book.integrity.get(terms[column], 1) for column in columns]),
        "neighbours": space.lists_among(rows).rows,
    }
    return np.array(space.vectors[rows]), homes, phrases


def one_directory(corpus, inliers, others, seed):
    """20% of the labels are wrong, and 1% of the documents come from other classes."""
    rng, folders = np.random.default_rng(seed), {name: corpus[name] for name in inliers}
    outside = [raw for name in others for raw in corpus[name]]
    folders["outside"] = random.Random(seed).sample(outside, sum(map(len, folders.values())) // 100)
    for embedder in ("lsa", "jose"):
        vectors, homes, phrases = embedded(folders, embedder)
        stray, labels = homes == "outside", np.searchsorted(inliers, homes) % len(inliers)
        wrong = (rng.random(len(labels)) < 0.2) & ~stray
        labels = (labels + wrong * rng.integers(1, 5, len(labels)) + stray * rng.integers(0, 5, len(labels))) % 5

        def type_o(scores, stray=stray):
            return [roc_auc_score(stray, scores), average_precision_score(stray, scores)]

        for name, (settings, _) in VARIANTS.items() if embedder == "lsa" else [("kj-NN on JoSE", ({}, None))]:
            model = KJNN(**settings).fit(vectors, labels, **phrases)
            yield (
                name,
                [
                    *type_o(model.outlier_scores_),
                    *precision_recall_fscore_support(wrong, model.type_m_, average="binary")[:3],
                ],
            )
        if embedder == "lsa":
            baselines = {
                "LOF": -LocalOutlierFactor(30).fit(vectors).negative_outlier_factor_,
                "RS-Hash": rs_hash(vectors, seed),
                "ANCS": -vectors @ vectors.mean(axis=0),
                "k-ANCS": -nearest(vectors, vectors, 30, np.arange(len(vectors))).cosines.mean(axis=1),
            }
            yield from ((name, [*type_o(scores), *[np.nan] * 3]) for name, scores in baselines.items())


def kjnn_tables(corpora):
    ranks = []
    for name, (inliers, others, published) in DIRECTORIES.items():
        corpus, results = folders_of(corpora, name), defaultdict(list)
        for seed in SEEDS:
            for method, figures in one_directory(corpus, inliers.split(), others.split(), seed):
                results[method].append(figures)
        means = {method: np.mean(figures, axis=0) for method, figures in results.items()}
        ranks.append(rankdata([-means[variant] for variant in VARIANTS], axis=0))
        print(f"| {name} | Type O AUC | AP | Type M precision | Recall | F1 |\n{'|---' * 6}|\n| {published} |")
        print(*(f"| {method} | {cells(figures)} |" for method, figures in means.items()), "", sep="\n", flush=True)
    print("| Variant | Mean rank | Published |\n|---|---|---|")
    for (variant, (_, published)), rank in zip(VARIANTS.items(), np.hstack(ranks).mean(axis=1), strict=True):
        print(f"| {variant} | {rank:.2f} | {published:.2f} |")


def collections(corpora):
    """(outliers' name, inliers, outliers)"""

    def lines(name):
        return [json.loads(line) for line in lzma.open(Path(corpora) / f"{name}.jsonl.xz")]

    news = {
        name: [read_message(raw).text for raw in raws]
        for name, raws in folders_of(corpora, "20news").items()
        if name.startswith("comp")
    }
    hardware = news["comp.sys.ibm.pc.hardware"] + news["comp.sys.mac.hardware"]
    yield "ms-windows.misc", hardware, news["comp.os.ms-windows.misc"]
    yield "windows.x", hardware, news["comp.windows.x"]
    stories, forum = defaultdict(list), defaultdict(list)
    for story in lines("reuters"):
        stories[" ".join(story["topics"])].append(story["text"])
    for topic in ("interest", "trade"):
        yield topic, stories["earn"] + stories["acq"], stories[topic]
    for sentence in lines("hate-speech"):
        forum[sentence["label"]].append(sentence["text"])
    yield "hate", forum["noHate"], forum["hate"]


def one_collection(inliers, outliers, share, seed):
    rng = random.Random(seed)
    count = min(len(outliers), round(share / (1 - share) * len(inliers)))
    texts = rng.sample(inliers, min(len(inliers), round(count * (1 - share) / share))) + rng.sample(outliers, count)
    counts = CountVectorizer().fit_transform(texts)
    weights = TfidfVectorizer(sublinear_tf=True, stop_words="english", min_df=2).fit_transform(texts)
    models = [HNMF(rank, alpha=alpha, beta=1) for rank, alpha in SWEEP] + [
        RNMF(rank, alpha=alpha) for rank, alpha in SWEEP
    ]
    scores = [model.set_params(random_state=seed).fit(counts).outlier_scores_ for model in models]
    scores += [
        counts.sum(axis=1).A1,
        RNMF(random_state=seed).fit(weights).outlier_scores_,
        find_misfits(weights).scores,
    ]
    return [roc_auc_score(np.arange(len(texts)) >= len(texts) - count, score) for score in scores]


def nmf_table(corpora):
    print("| Outliers | Share | Published H, R | DATE | H-NMF | R-NMF | Length alone | R-NMF, TF-IDF | Own ranks |")
    print("|---" * 9 + "|")
    for name, inliers, outliers in collections(corpora):
        for share, (h, r, date) in PUBLISHED_NMF[name].items():
            means = np.mean([one_collection(inliers, outliers, share, seed) for seed in SEEDS], axis=0)
            ours = [means[: len(SWEEP)].max(), means[len(SWEEP) : -3].max(), *means[-3:]]
            print(f"| {name} | {100 * share:g}% | {h:.3f}, {r:.3f} | {date:.3f} | {cells(ours)} |", flush=True)


if __name__ == "__main__":
    for part in sys.argv[2:] or ("kjnn", "nmf"):
        {"kjnn": kjnn_tables, "nmf": nmf_table}[part](sys.argv[1])
        print()
