"""From stored messages to phrases and counted terms."""

from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from itertools import compress, islice

import numpy as np
import scipy.sparse as sp

from mailaudit.embed.packed import MOST_TERMS, Counts, TermIndex, Terms, term_hashes
from mailaudit.embed.phrases import Phrasebook, mine
from mailaudit.embed.recipe import Recipe
from mailaudit.embed.vocabulary import UNKNOWN, Vocabulary, counted
from mailaudit.mail.boilerplate import find_boilerplate, split_off
from mailaudit.mail.message import Message
from mailaudit.mail.terms import tokens
from mailaudit.store.account import AccountStore
from mailaudit.store.cache import Cached, Draft
from mailaudit.workers import Pool

CHUNK = 500
# Phrases are mined from an eighth of the messages, but from about so many at least, and so many at most.
FEWEST_MINED, MOST_MINED, MINED_CHARS = 2000, 6000, 2000
MOST_SEARCHED_FOR_SIGNATURES = 40_000


# Its own terms but for UNKNOWN, each with a line break after it; their hashes; and each message's counts of them.
Chunk = tuple[bytes, np.ndarray, sp.csr_array]


def mine_phrasebook(store: AccountStore, numbers: list[int]) -> Phrasebook:
    boilerplate = find_boilerplate(store.messages.texts(numbers[:: len(numbers) // MOST_SEARCHED_FOR_SIGNATURES + 1]))
    sample = numbers[:: max(1, len(numbers) // min(max(FEWEST_MINED, len(numbers) // 8), MOST_MINED))]
    texts = {
        f"{message.envelope.subject}\n\n{split_off(message.text[:MINED_CHARS], boilerplate)[0]}"
        for message in store.messages.read(sample)
    }
    return Phrasebook(mine([tokens(text) for text in sorted(texts)]), boilerplate)


def warm_up(pool: Pool, recipe: Recipe) -> None:
    """Has the processes start and import."""
    for _ in range(pool.size):
        pool.submit(_count, recipe, Phrasebook({}).to_array().tobytes(), [])


def add_counts(draft: Draft, messages: Iterator[Message], recipe: Recipe, book: Phrasebook, pool: Pool) -> None:
    if "spelling" not in draft.files:
        _add_terms(draft, f"{UNKNOWN}\n".encode())
        draft.put("bounds", np.zeros(1, np.int64))
    index, cells = TermIndex(draft.array("hashes")), draft.array("bounds")[-1]
    chunks = iter(lambda: list(islice(messages, CHUNK)), [])
    for spelling, hashes, counts in pool.map(partial(_count, recipe, book.to_array().tobytes()), chunks):
        columns, new = index.adopt(hashes)
        is_new = np.zeros(len(hashes), bool)
        is_new[new] = True
        _add_terms(draft, b"\n".join([*compress(spelling.split(b"\n"), is_new.tolist()), b""]), hashes[new])
        # A count's column is one more than its term's place, since the chunk's own UNKNOWN is left out.
        counts = sp.csr_array((counts.data, columns[counts.indices - 1], counts.indptr), (counts.shape[0], MOST_TERMS))
        counts.sum_duplicates()  # also sorts each row, which SciPy would otherwise do later, in place
        draft.append("cells", Counts.pack(counts))
        draft.append("bounds", cells + counts.indptr[1:])
        cells += counts.nnz


def terms_in(cached: Cached) -> Terms:
    return Terms(cached.array("spelling"), cached.array("hashes"))


def counts_in(cached: Cached) -> Counts:
    bounds = cached.array("bounds")
    return Counts(cached.array("cells"), bounds, cached.files["hashes"].shape[0], np.arange(len(bounds) - 1))


def sequences_of(messages: Iterator[Message], recipe: Recipe, book: Phrasebook, terms: Terms) -> sp.csr_array:
    """Each row lists a message's terms in order, with repeats."""
    vocabulary = Vocabulary()
    own = vocabulary.sequences(recipe.terms(message, book) for message in messages)
    columns = terms.columns(vocabulary.terms)[own.indices]
    return sp.csr_array((own.data, columns, own.indptr), (own.shape[0], len(terms)))


def _add_terms(draft: Draft, spelling: bytes, hashes: np.ndarray | None = None) -> None:
    draft.append("spelling", np.frombuffer(spelling, np.uint8))
    draft.append("hashes", term_hashes(spelling) if hashes is None else hashes)


@lru_cache(maxsize=1)
def _unpacked(book: bytes) -> Phrasebook:
    """Each chunk brings the book along, and as objects that would add a tenth to its time."""
    return Phrasebook.from_array(np.frombuffer(book, np.uint8))


def _count(recipe: Recipe, packed: bytes, messages: list[Message]) -> Chunk:
    return count(recipe, _unpacked(packed), messages)


def count(recipe: Recipe, book: Phrasebook, messages: Sequence[Message]) -> Chunk:
    vocabulary = Vocabulary()
    counts = counted(vocabulary.sequences(recipe.terms(message, book) for message in messages))
    spelling = "\n".join([*vocabulary.terms[1:], ""]).encode()
    return spelling, term_hashes(spelling), counts
