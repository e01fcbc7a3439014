"""Mail that is like a message, told from the index. The model knows only filed mail, and a sample of the rest."""

from collections import defaultdict
from math import log

from mailaudit.mail.stop_words import STOP_WORDS
from mailaudit.store.account import AccountStore
from mailaudit.store.words import words_of

# So many of its first words are looked up.
MOST_WORDS = 150
# A word tells nothing if this share of the mail has it, and at least so many messages.
COMMON_SHARE, COMMON_FROM = 0.01, 300
SUBJECT_WEIGHT = 3
# Like mail has this share of the telling words, by their weight.
ALIKE_FROM = 0.3


def mail_like(store: AccountStore, number: int) -> dict[int, float]:
    """How alike each is, the most alike first. The message itself has 1. Some may be of other accounts."""
    [message], size = store.messages.read([number]), store.search.size()
    envelope, common = message.envelope, max(COMMON_FROM, int(COMMON_SHARE * size))
    subject = words_of(envelope.subject)
    words = dict.fromkeys([*subject, *words_of(envelope.author), *words_of(message.text)])
    shared, whole = defaultdict[int, float](float), 0.0
    for word in [word for word in words if word not in STOP_WORDS][:MOST_WORDS]:
        if 1 < (count := store.search.count_with(word, common)) < common:
            whole += (weight := log((size + 1) / count) * (SUBJECT_WEIGHT if word in subject else 1))
            for other in store.search.having(word):
                shared[other] += weight
    alike = {other: weight / whole for other, weight in shared.items() if weight >= ALIKE_FROM * whole}
    return {number: 1.0} | dict(sorted(alike.items(), key=lambda item: -item[1]))
