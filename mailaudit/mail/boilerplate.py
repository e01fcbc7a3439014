"""Signatures and disclaimers: lines that keep ending messages which say different things."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import chain, islice, repeat, takewhile

TAIL_LINES = 30
FEWEST_USES = 3

_SIGNATURE_MARK = re.compile(r"^-- ?$", re.MULTILINE)
_QUOTING = "> \t"


def _tail_of(text: str) -> tuple[str, ...]:
    """The last lines, the very last first."""
    lines = map(str.strip, reversed(text[-3000:].splitlines()), repeat(_QUOTING))
    return tuple(islice(filter(None, lines), TAIL_LINES))


def find_boilerplate(texts: Iterable[str]) -> frozenset[str]:
    # Copies, and notices that never vary, count once.
    tails = set(map(_tail_of, texts))
    uses = Counter(chain.from_iterable(map(set, tails)))
    common = {line for line, count in uses.items() if count >= FEWEST_USES}
    endings = Counter(
        line for tail in tails if not common.issuperset(tail) for line in set(takewhile(common.__contains__, tail))
    )
    return frozenset(line for line, count in endings.items() if count >= FEWEST_USES)


def split_off(text: str, boilerplate: frozenset[str]) -> tuple[str, str]:
    """What was written, and the signatures, also quoted ones."""
    written, *signature = _SIGNATURE_MARK.split(text, 1)
    if signature and signature[0].count("\n") > 12:
        written, signature = text, []
    kept: list[str] = []
    for line in written.splitlines():
        (signature if line.strip(_QUOTING) in boilerplate else kept).append(line)
    return "\n".join(kept), "\n".join(signature)
