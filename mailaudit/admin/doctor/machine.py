"""The checks of what is installed and stored on this machine."""

import http.client
import os
import platform
import shutil
import sys
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import replace
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

from mailaudit.accounts.configured import how_to_erase, left_behind
from mailaudit.admin.bundled import bundled
from mailaudit.admin.doctor.outcome import NEEDS_THE_CONFIGURATION, REINSTALL, CheckResult, guarded, told
from mailaudit.admin.records import ServedBridge
from mailaudit.admin.service import run as service_manager
from mailaudit.config import AccountSource, Config
from mailaudit.store.daemon_lock import daemon_is_ready
from mailaudit.store.survey import Survey
from mailaudit.vectors.installed import annoy_is_installed
from mailaudit.views.plain import counted

LEAST_FREE_BYTES = 200 << 20
BRIDGE_SECONDS = 10
# Between them they load the libraries that the daemon needs.
_PARTS = (
    "server.daemon.run",
    "server.bridge.server",
    "audit.run",
    "embed.lsa",
    "sources.auth.oauth",
    "admin.setup.lookup",
)


def installation(config: Config) -> Iterator[CheckResult]:
    system = f"{platform.system()} {platform.release()} ({platform.machine()})"
    what = f"mailaudit {version('mailaudit')} with Python {platform.python_version()} on {system}."
    found = next(guarded("installation", _faults_of_the_installation(config)), CheckResult("installation", "ok", ""))
    yield replace(found, detail=f"{what} {found.detail}")


def _faults_of_the_installation(config: Config) -> Iterator[CheckResult]:
    for part in _PARTS:
        import_module(f"mailaudit.{part}")
    from mailaudit.embed.registry import embedder_class  # noqa: PLC0415 (the doctor must start with a broken NumPy)

    embedder_class(config.embedding.embedder)
    if not all(bundled(file).is_file() for file in ("plugins/thunderbird/manifest.json", "deploy/mailaudit.service")):
        yield CheckResult("installation", "problem", "The add-on's or the service's files are missing.", REINSTALL)


def state(directory: Path, found: Survey | None) -> Iterator[CheckResult]:
    nearest = next(path for path in (directory, *directory.parents) if path.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)):
        yield CheckResult(
            "state", "problem", f"Cannot keep state in {directory}.", "Own it, or choose another --state."
        )
        return
    if not found:
        yield CheckResult("state", "note", f"There is none yet in {directory}.", "`mailaudit audit` makes it.")
    elif found.is_current:
        yield CheckResult("state", "ok", f"The database in {directory} is sound ({found.size / 1e6:,.1f} MB).")
    else:
        old = f"The database in {directory} is sound, and of the older format {found.format}."
        yield CheckResult("state", "note", old, "`mailaudit sync` upgrades it, and keeps a backup.")
    if (free := shutil.disk_usage(nearest).free) < LEAST_FREE_BYTES:
        yield CheckResult("state", "problem", f"Its disk has only {free >> 20} MB free.", "Free some space.")
    if found and sys.platform != "win32" and directory.stat().st_mode & 0o077:
        yield CheckResult("state", "note", "Other users can look into it.", f"Run `chmod 700 {directory}`.")


def former_accounts(found: Survey, sources: Mapping[str, AccountSource]) -> Iterator[CheckResult]:
    for former in left_behind(list(found.accounts), sources):
        detail = f"It also holds the account {former.name}, which is not in the configuration."
        yield CheckResult("state", "note", detail, how_to_erase(former))


def annoy() -> Iterator[CheckResult]:
    import_module("numpy")  # or its fault would be laid on Annoy
    from mailaudit.vectors import health  # noqa: PLC0415 (the doctor must start with a broken NumPy)

    if not annoy_is_installed():
        yield CheckResult("index", "ok", "Annoy is not installed, so neighbours are searched exactly.")
    elif fault := health.annoy_fault():
        yield told("index", "problem", fault)
    else:
        yield CheckResult("index", "ok", "Annoy is installed, and a trial index finds the right neighbours.")


def service(directory: Path) -> Iterator[CheckResult]:
    now = service_manager.state(directory)
    if now.installed and now.running:
        yield CheckResult("service", "ok", now.detail)
    else:
        yield told("service", "problem" if now.installed else "note", now.detail)


def pairing(config: Config | None, directory: Path, found: Survey | None) -> Iterator[CheckResult]:
    """config: None if it cannot be read."""
    if config and not config.bridge.enabled:
        remedy = "To use the add-on, remove `enabled = false` under [bridge]."
        yield CheckResult("pairing", "note", "The bridge is switched off.", remedy)
        return
    if found and found.pairings:
        yield CheckResult("pairing", "ok", f"{counted(found.pairings, 'pairing code')} issued and not revoked.")
    else:
        remedy = "For the add-on, run `mailaudit pair`, and enter the code in its options."
        yield CheckResult("pairing", "note", "Nothing is paired.", remedy)
    if found and daemon_is_ready(directory):
        yield (
            _bridge(config.bridge.port, found) if config else CheckResult("bridge", "skipped", NEEDS_THE_CONFIGURATION)
        )
    elif found and found.pairings:
        remedy = "Run `mailaudit service start`."
        yield CheckResult("bridge", "note", "No daemon is running, so the add-on gets no answer.", remedy)


def _bridge(port: int, found: Survey) -> CheckResult:
    if any(account.get(ServedBridge).port == port for account in found.accounts.values()) and _asks_for_a_token(port):
        return CheckResult("bridge", "ok", f"It answers on port {port}.")
    remedy = "Run `mailaudit service start`. If another program has the port, set another under [bridge] first."
    return CheckResult("bridge", "problem", f"The daemon is running, but does not answer on port {port}.", remedy)


def _asks_for_a_token(port: int) -> bool:
    try:
        with closing(http.client.HTTPConnection("127.0.0.1", port, BRIDGE_SECONDS)) as bridge:
            bridge.request("GET", "/api/v1/status")
            return bridge.getresponse().status == 401
    except (OSError, http.client.HTTPException):
        return False
