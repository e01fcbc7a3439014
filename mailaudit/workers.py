"""Work in other processes: to use every core, and so that it cannot slow the daemon or leave it large."""

import ctypes
import gc
import logging
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack
from typing import Any, TypeVar

from mailaudit.errors import MailauditError, describe_fault

T = TypeVar("T")

_BELOW_NORMAL_PRIORITY_CLASS = 0x4000
# Each core that is used takes memory, and beyond these the one writer of the state cannot keep up.
MOST_CORES = 8
# A pool gives way a little, since the process that feeds it must not wait for a core. Windows has no step so small.
_POOL_NICENESS = 3

stopped = threading.Event()
_starting = threading.Lock()


def cores() -> int:
    """At least two, so that waiting for the disk overlaps with work."""
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(max(usable, 2), MOST_CORES)


class Worker:
    def __init__(self, niceness: int = 0) -> None:
        self._pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _prepare, (niceness,))
        self.broken = False

    def call(self, function: Callable[..., T], *arguments: Any) -> T:
        try:
            return _submit(self._pool, _guarded, function, *arguments).result()
        except BrokenProcessPool:
            self.broken = True
            raise MailauditError("The process doing the work was killed. Check that there is enough memory.") from None

    def close(self) -> None:
        self._pool.shutdown()


class Pool(ExitStack):
    """A process for each core if the work is large enough to pay for starting them, and otherwise this one."""

    def __init__(self, large: bool) -> None:
        super().__init__()
        self.size, spawn = cores() if large else 1, multiprocessing.get_context("spawn")
        self._pool = ProcessPoolExecutor(self.size, spawn, _prepare, (_POOL_NICENESS,)) if large else None
        if self._pool:
            self.callback(self._pool.shutdown, cancel_futures=True)

    def submit(self, function: Callable[..., T], *arguments: Any) -> Future[T]:
        if self._pool:
            return _submit(self._pool, function, *arguments)
        done: Future[T] = Future()
        done.set_result(function(*arguments))
        return done

    def map(self, function: Callable[[Any], T], items: Iterable[Any]) -> Iterator[T]:
        """In order, with only a few items in memory."""
        pending: deque[Future[T]] = deque()
        for item in items:
            pending.append(self.submit(function, item))
            if len(pending) > self.size + 1:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)


def give_back_memory() -> None:
    """The C library of Linux keeps what has been freed, which is much after a first sync, a fit or an old model."""
    gc.collect()
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def stop_all_workers() -> None:
    with _starting:
        stopped.set()
    for child in multiprocessing.active_children():
        child.kill()
        child.join()


def _submit(pool: ProcessPoolExecutor, function: Callable[..., T], *arguments: Any) -> Future[T]:
    """This starts a pool's processes. One started after the others were stopped would outlive the daemon."""
    with _starting:
        if stopped.is_set():
            raise MailauditError("The daemon is stopping.")
        return pool.submit(function, *arguments)


def _prepare(niceness: int) -> None:
    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()
    gc.set_threshold(50_000, 20, 20)  # as in the command itself
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    logging.getLogger("mailaudit").setLevel(logging.WARNING)
    if sys.platform != "win32":
        os.nice(niceness)
    elif niceness > _POOL_NICENESS:
        this_process = ctypes.c_void_p(-1)
        ctypes.windll.kernel32.SetPriorityClass(this_process, _BELOW_NORMAL_PRIORITY_CLASS)


def _guarded(function: Callable[..., T], *arguments: Any) -> T:
    try:
        return function(*arguments)
    except MailauditError:
        raise
    except Exception as error:
        raise MailauditError(describe_fault(error)) from None
