"""Heavy work in a process of its own: its memory goes when it ends, and it cannot slow the daemon's answers."""

import logging
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Any, TypeVar

from mailaudit.errors import MailauditError, describe_fault

T = TypeVar("T")

stopped = threading.Event()


class Worker:
    def __init__(self, niceness: int = 0) -> None:
        self._pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _prepare, (niceness,))
        self.broken = False

    def call(self, function: Callable[..., T], *arguments: Any) -> T:
        try:
            return self._pool.submit(_guarded, function, *arguments).result()
        except BrokenProcessPool:
            self.broken = True
            raise MailauditError("The process doing the work was killed. Check that there is enough memory.") from None

    def close(self) -> None:
        self._pool.shutdown()


def stop_all_workers() -> None:
    stopped.set()
    for child in multiprocessing.active_children():
        child.kill()
        child.join()


def _prepare(niceness: int) -> None:
    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    logging.getLogger("mailaudit").setLevel(logging.WARNING)
    os.nice(niceness)


def _guarded(function: Callable[..., T], *arguments: Any) -> T:
    try:
        return function(*arguments)
    except MailauditError:
        raise
    except Exception as error:
        raise MailauditError(describe_fault(error)) from None
