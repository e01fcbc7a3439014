"""The bare libraries on the steps of a first audit that they cover: parse, store, count, embed, find neighbours.

python tests/benchmarks/floor.py MAILDIR
"""

import email
import sqlite3
import sys
import tempfile
from pathlib import Path

import numpy as np
from annoy import AnnoyIndex
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize

from mailaudit.embed.lsa import MAX_TERMS, POWER_ITERATIONS
from mailaudit.embed.recipe import MAIL, TEXT_CHARS
from mailaudit.learning.space import SAMPLE
from mailaudit.vectors.installed import EXACT_BELOW


def text_of(path):
    message = email.message_from_bytes(path.read_bytes())
    part = next((part for part in message.walk() if part.get_content_maintype() == "text"), None)
    body = part.get_payload(decode=True).decode("utf-8", "replace") if part else ""
    return f"{message['from']} {message['to']} {message['subject']} {body}"


def neighbours(vectors):
    if len(vectors) < EXACT_BELOW:
        return NearestNeighbors(n_neighbors=MAIL.neighbours, algorithm="brute").fit(vectors).kneighbors()
    index = AnnoyIndex(vectors.shape[1], "angular")
    for item, vector in enumerate(vectors):
        index.add_item(item, vector.tolist())
    index.build(10)
    return [index.get_nns_by_item(item, MAIL.neighbours) for item in range(len(vectors))]


def main(maildir):
    texts = list(map(text_of, maildir.rglob("cur/*")))
    with tempfile.TemporaryDirectory() as scratch, sqlite3.connect(Path(scratch) / "texts") as database:
        database.execute("CREATE TABLE texts (text)")
        database.executemany("INSERT INTO texts VALUES (?)", zip(texts))
    counter = TfidfVectorizer(sublinear_tf=True, stop_words="english", max_features=MAX_TERMS, dtype=np.float32)
    weights = counter.fit_transform(text[:TEXT_CHARS] for text in texts)
    sample = np.random.default_rng(0).permutation(len(texts))[:SAMPLE]
    svd = TruncatedSVD(MAIL.shape.dimensions, n_iter=POWER_ITERATIONS, random_state=0).fit(weights[sample])
    neighbours(normalize(svd.transform(weights)))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
