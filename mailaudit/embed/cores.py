"""Sharing NumPy work between the cores."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

from mailaudit.workers import cores

Item = TypeVar("Item")
Result = TypeVar("Result")

_NAME = "core"
# Finding the libraries takes milliseconds.
_controller = cache(ThreadpoolController)


def on_all_cores(function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    if len(items) < 2 or threading.current_thread().name.startswith(_NAME):
        return [function(item) for item in items]
    # BLAS would start threads of its own in each.
    with _controller().limit(limits=1, user_api="blas"), ThreadPoolExecutor(cores(), _NAME) as pool:
        return list(pool.map(function, items))
