"""Each embedder on the four Enron mailboxes, and on folders that mix two languages.

python tests/benchmarks/embedders.py CORPORA [EMBEDDER...]
"""

import sys
import time
import tomllib
from pathlib import Path

import numpy as np
from sklearn.metrics import average_precision_score

from corpora import OWNERS, corpus_of, folders_of, synced
from mailaudit.audit.judging.judge import judge
from mailaudit.config import EmbedderName
from mailaudit.evaluation.planting import plant
from mailaudit.learning.suggest import suggest_for
from mailaudit.mail.reader import read_message
from mailaudit.model.held_out import fit_ranker


def on_one_mailbox(folders, embedder):
    began = time.perf_counter()
    corpus = corpus_of(folders, embedder)
    seconds, rankings = time.perf_counter() - began, []
    for planted in (plant(corpus, seed) for seed in (11, 12, 13)):
        judgement, placed = judge(planted.corpus, fit_ranker(planted.corpus)), ~planted.stray
        misfiles = average_precision_score(planted.misfiled[placed], judgement.misfiled[placed])
        rankings.append([misfiles, average_precision_score(planted.stray, judgement.stray)])
    return [*np.mean(rankings, axis=0), seconds]


def across_languages(embedder):
    """File one language, and ask about the other. Each message has a sender of its own, and all have one date."""
    topics, right = tomllib.loads(Path(__file__).with_name("two_languages.toml").read_text()), []

    def message(text):
        return f"From: {text.encode().hex()[-16:]}@example.org\nDate: 1 Jan 2024 00:00 +0000\n\n{text}\n".encode()

    for filed, asked in (("en", "de"), ("de", "en")):
        # One message in the other language is there too, as in a folder that mixes them.
        with synced(
            {name: list(map(message, texts[filed] + texts[asked][:1])) for name, texts in topics.items()}, embedder
        ) as work:
            for name, texts in topics.items():
                answers = suggest_for(work, [read_message(message(text)) for text in texts[asked][1:]])
                right += [[suggestion.folder for suggestion in answer.suggestions[:1]] == [name] for answer in answers]
    return np.mean(right)


def main():
    print("| Embedder | Misfile AP | Stray AP | Top 1 across languages | Seconds a mailbox |")
    for embedder in sys.argv[2:] or EmbedderName:
        mixed = across_languages(embedder)
        *scores, seconds = np.mean(
            [on_one_mailbox(folders_of(sys.argv[1], owner), embedder) for owner in OWNERS], axis=0
        )
        print(
            f"| `{embedder}` | {' | '.join(f'{score:.3f}' for score in [*scores, mixed])} | {seconds:.0f} |", flush=True
        )


if __name__ == "__main__":
    main()
