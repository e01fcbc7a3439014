"""Linux: a unit of the user's systemd."""

import errno
import logging
import re
import sys
from collections.abc import Sequence
from pathlib import Path

import platformdirs

from mailaudit.admin.bundled import bundled
from mailaudit.admin.service.base import ask, tell

log = logging.getLogger(__name__)

_SYSTEMCTL = ("systemctl", "--user")
# systemd.exec(5): EXIT_USER, EXIT_CAPABILITIES and EXIT_NAMESPACE.
_NO_NAMESPACE = {"217", "218", "226"}
_NEEDS_A_NAMESPACE = re.compile(r"(?m)^(?=(ProtectSystem|ProtectHome|ReadWritePaths|PrivateTmp|PrivateUsers)=)")


class Systemd:
    log = "`journalctl --user -u mailaudit`"

    def __init__(self, state: Path) -> None:
        self._state, self._file = state, platformdirs.user_config_path("systemd") / "user/mailaudit.service"
        self.place = str(self._file)

    def is_installed(self) -> bool:
        return self._file.exists()

    def is_enabled(self) -> bool:
        return not ask(*_SYSTEMCTL, "is-enabled", "mailaudit").returncode

    def enable(self, config: Path, writable: list[Path]) -> None:
        command = [sys.executable, "-P", "-m", "mailaudit", "run", "--config", str(config), "--state", str(self._state)]
        self._write(systemd_unit(command, self._state, writable))

    def disable(self) -> None:
        tell(*_SYSTEMCTL, "disable", "mailaudit")

    def start(self) -> None:
        tell(*_SYSTEMCTL, "restart", "mailaudit")

    def has_failed(self) -> bool:
        return self._property("SubState") in ("failed", "auto-restart", "dead")

    def start_another_way(self) -> bool:
        unit = self._file.read_text("utf-8")
        if self._property("ExecMainStatus") not in _NO_NAMESPACE or not _NEEDS_A_NAMESPACE.search(unit):
            return False
        log.warning("This system allows services no user namespace, so the service's writes cannot be confined.")
        self._write(_NEEDS_A_NAMESPACE.sub("#", unit).encode())
        self.start()
        return True

    def stop(self) -> None:
        ask(*_SYSTEMCTL, "stop", "mailaudit")

    def remove(self) -> None:
        ask(*_SYSTEMCTL, "disable", "mailaudit")
        self._file.unlink()
        ask(*_SYSTEMCTL, "daemon-reload")

    def _write(self, unit: bytes) -> None:
        try:
            self._file.parent.mkdir(parents=True, exist_ok=True)
            self._file.write_bytes(unit)
        except OSError as error:
            # The service may not write the unit that it runs under, but may switch it on again.
            if error.errno != errno.EROFS or not self.is_installed():
                raise
        for words in ("daemon-reload", "enable mailaudit"):
            tell(*_SYSTEMCTL, *words.split())

    def _property(self, name: str) -> str:
        return ask(*_SYSTEMCTL, "show", "mailaudit", "--value", f"--property={name}").stdout.strip()


def systemd_unit(command: list[str], state: Path, writable: Sequence[Path] = ()) -> bytes:
    def quoted(word: str) -> str:
        return '"' + re.sub(r'(["\\])', r"\\\1", word).replace("%", "%%") + '"'

    unit = bundled("deploy/mailaudit.service").read_text("utf-8")
    settings = {
        "ExecStartPre": "+/usr/bin/env mkdir -p " + quoted(str(state)).replace("$", "$$"),
        "ExecStart": " ".join(map(quoted, command)).replace("$", "$$"),
        "ReadWritePaths": " ".join([*(quoted(f"-{path}") for path in (state, *writable)), "-%h/.gnupg"]),
    }
    return re.sub(rf"(?m)^({'|'.join(settings)})=.*", lambda line: f"{line[1]}={settings[line[1]]}", unit).encode()
