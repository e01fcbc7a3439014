"""Signatures and disclaimers: lines that keep ending messages which say different things."""

import re
from collections import Counter
from collections.abc import Iterable

TAIL_LINES = 30
FEWEST_USES = 3

_SIGNATURE_MARK = re.compile(r"^-- ?$", re.MULTILINE)
_QUOTING = "> \t"


def _tail_of(text: str) -> list[str]:
    """The last lines, the very last first."""
    return [line for line in (line.strip(_QUOTING) for line in text[-3000:].splitlines()[::-1]) if line][:TAIL_LINES]


def find_boilerplate(texts: Iterable[str]) -> frozenset[str]:
    # Copies, and notices that never vary, count once.
    tails = {tuple(_tail_of(text)) for text in texts}
    uses = Counter(line for tail in tails for line in set(tail))
    endings: Counter[str] = Counter()
    for tail in tails:
        length = next((at for at, line in enumerate(tail) if uses[line] < FEWEST_USES), 0)
        endings.update(set(tail[:length]))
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
