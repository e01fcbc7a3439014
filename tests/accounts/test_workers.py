import multiprocessing
import os
import threading
from contextlib import closing

import pytest

from mailaudit import workers as worker
from mailaudit.errors import MailauditError


def test_no_process_starts_once_the_workers_are_stopped(monkeypatch):
    monkeypatch.setattr(worker, "stopped", threading.Event())
    with closing(worker.Worker()) as early, closing(worker.Worker()) as late, worker.Pool(large=True) as pool:
        assert early.call(os.getpid) != os.getpid()
        worker.stop_all_workers()
        for start in (late.call, pool.submit):
            with pytest.raises(MailauditError, match="stopping"):
                start(os.getpid)
        assert not multiprocessing.active_children()
