"""mailaudit as a process of its own, forked from one that has done the imports, which take most of a short life."""

import multiprocessing
import os
import sys
import threading
from multiprocessing import forkserver
from multiprocessing.context import ForkServerContext, ForkServerProcess
from unittest.mock import patch

from mailaudit.cli.main import main

PRELOADED = [
    *(f"mailaudit.cli.commands.{name}" for name in ("audit", "move", "run", "sync")),
    *("mailaudit.cli.main", "mailaudit.server.daemon.run", "scipy.optimize", "unittest.mock"),
]


class ForkedProcess(ForkServerProcess):
    """It has the environment of the process that starts it, and forks its own workers from the same server."""

    def start(self):
        forkserver.ensure_running()
        self.environment = dict(os.environ)
        # Python has no public way to share a fork server; each process would start its own, and import again.
        self.server = {
            key: value for key, value in vars(forkserver._forkserver).items() if key.endswith(("_address", "_authkey"))
        }
        super().start()

    def run(self):
        with (
            patch.dict(os.environ, self.environment, clear=True),
            patch.dict(vars(forkserver._forkserver), self.server, ensure_running=lambda: None),
            patch.object(forkserver, "ensure_running", lambda: None),
            patch.object(multiprocessing, "get_context", lambda method: ForkedContext()),
        ):
            super().run()


class ForkedContext(ForkServerContext):
    Process = ForkedProcess


class ForkedCommand:
    """As much of Popen as it takes to watch and to end a command. It starts so fast that hooks must be set before."""

    def __init__(self, *arguments):
        self._process, self._starting = ForkedProcess(target=_run, args=tuple(map(str, arguments))), threading.Lock()

    def start(self):
        forkserver.set_forkserver_preload(PRELOADED)
        with self._starting:
            self._process.start()
        return self

    def terminate(self):
        self._process.terminate()

    def kill(self):
        with self._starting:
            self._process.kill()

    def poll(self):
        return self._process.exitcode

    def wait(self, timeout=None):
        self._process.join(timeout)
        assert self.poll() is not None, f"it is still running after {timeout} seconds"
        return self.poll()


def _run(*arguments):
    sys.argv = ["mailaudit", *arguments]
    main()
