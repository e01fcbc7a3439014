"""Whether Annoy can be trusted. Some compilers build one that answers wrongly, or crashes."""

import logging
import multiprocessing
import sys
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from mailaudit.embed.nearest import Neighbours, unit_rows
from mailaudit.embed.packed import Vectors
from mailaudit.vectors import forest

log = logging.getLogger(__name__)

# A sound forest finds nine in ten of the true neighbours, or more.
LEAST_RECALL = 0.7
_TRIAL_SECONDS = 120
_WRONG_ANSWERS = 3
_REBUILD = (
    "Build it again with `ANNOY_COMPILER_ARGS=-O3,-std=c++14,-DANNOYLIB_MULTITHREADED_BUILD pip install "
    "--force-reinstall --no-cache-dir --no-binary annoy annoy`, or uninstall it."
)


@cache
def annoy_fault() -> str:
    """What is wrong with the installed Annoy, if anything. It is tried in another process, which it may kill."""
    trial = multiprocessing.get_context("spawn").Process(target=_try_annoy)
    trial.start()
    trial.join(_TRIAL_SECONDS)
    trial.kill()
    if trial.exitcode == 0:
        return ""
    return f"Annoy {'gives wrong answers' if trial.exitcode == _WRONG_ANSWERS else 'does not run'} here. {_REBUILD}"


def search_with_annoy(
    vectors: Vectors,
    rows: np.ndarray,
    index: Callable[[], Any],
    found: Neighbours,
    advance: Callable[[int], None],
) -> str:
    """As forest.search_all, with an index that is grown only if Annoy works. Returns what is wrong, if anything."""

    if not (fault := annoy_fault()):
        forest.search_all(vectors, rows, index(), found, advance)
        if (recall := forest.recall(vectors, rows, found)) >= LEAST_RECALL:
            return ""
        fault = f"Annoy's index found only {recall:.0%} of the true neighbours. {_REBUILD}"
    log.warning("Searching exactly, which is slower. %s", fault)
    return fault


def _try_annoy() -> None:
    random, kinds = np.random.default_rng(0), np.arange(2000) // 50
    points = random.normal(size=(40, 32))[kinds] + random.normal(scale=0.3, size=(2000, 32))
    try:
        seeds = forest.seeds_of(forest.grown(Vectors.of(unit_rows(points.astype(np.float32)))))
    except ImportError:
        sys.exit(1)
    sys.exit(0 if np.mean(kinds[seeds] == kinds[:, None]) >= LEAST_RECALL else _WRONG_ANSWERS)
