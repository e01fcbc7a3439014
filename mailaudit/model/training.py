"""A model from nothing. The latest mail is replayed by date, asked about and then learnt, which starts the record."""

from collections.abc import Callable
from itertools import cycle

import numpy as np
import scipy.sparse as sp

from mailaudit.embed.ragged import in_blocks
from mailaudit.model.model import Model, NeighbourSearch, Observer
from mailaudit.model.ranker import Ranker
from mailaudit.model.record import MOST_ANSWERS, Record
from mailaudit.model.svm import Svm
from mailaudit.model.tables import EvidenceTables, Lexicon, MessageArrays
from mailaudit.model.unfiled import Unfiled

# The SVM learns so many earlier messages at most: half are the latest, and half from all through the rest.
MOST_LEARNT = 20_000
# Mail is filed a few messages at a time, so the replay asks about so many before it learns them.
SITTINGS = (4, 10, 22)
SAMPLED = 500
_AT_ONCE = 500


def trained(
    mail: MessageArrays,
    lexicon: Lexicon,
    search: NeighbourSearch,
    ranker: Ranker,
    members: sp.csr_array,
    is_unfiled: np.ndarray,
    is_proof: np.ndarray,
    advance: Callable[[int], None],
    observe: Observer | None,
) -> Model:
    """members: (rows, topics), as for EvidenceTables. is_proof: by row, whether the model may be scored on it."""
    rng, labelled = np.random.default_rng(0), np.flatnonzero(np.diff(members.indptr))
    labelled = labelled[np.argsort(mail.days[labelled], kind="stable")]
    cut = max(len(labelled) - MOST_ANSWERS, len(labelled) // 5) if is_proof.any() else len(labelled)
    earlier, latest = labelled[:cut], labelled[cut:]
    before = sp.csr_array(members * np.isin(np.arange(len(mail)), earlier)[:, None])
    before.eliminate_zeros()

    svm, old = Svm.untrained(len(lexicon.marks), members.shape[1]), earlier[: -MOST_LEARNT // 2]
    learnt = np.append(old[np.sort(rng.permutation(len(old))[: MOST_LEARNT // 2])], earlier[len(old) :])
    for block in in_blocks(learnt, _AT_ONCE):
        svm.learn(block, mail.terms[block], members[block])
        advance(len(block) * len(earlier) // len(learnt))
    svm.weights.settle()

    # What is unfiled at the end is no sign of how things stood during the replay.
    model = Model(EvidenceTables(mail, before, lexicon), search, ranker, svm, np.zeros(len(mail), bool), Record(), 1)
    sizes = cycle(SITTINGS)
    while len(latest):
        block, latest = np.split(latest, [next(sizes)])
        model.learn(block, members[block], is_unfiled[block], is_proof[block], observe)
        advance(len(block))
    model.unfiled = Unfiled(model.tables, is_unfiled)
    if is_unfiled.any() and len(labelled):
        sample = model.own(np.sort(rng.permutation(labelled)[:SAMPLED]))
        model.home_share = model.unfiled.home_share(*model.neighbours(sample))
    return model
