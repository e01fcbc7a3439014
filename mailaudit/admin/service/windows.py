"""Windows: a value under the user's Run key, which needs no administrator."""

import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from mailaudit.config import default_config_file, default_state_dir
from mailaudit.errors import MailauditError
from mailaudit.store.daemon_lock import LOG_NAME

assert sys.platform == "win32"
import winreg  # noqa: E402

_NAME = "mailaudit"
_RUN = r"Software\Microsoft\Windows\CurrentVersion\Run"
# Where Task Manager's "Startup apps" notes what the user has switched off.
_APPROVED = r"Software\Microsoft\Windows\CurrentVersion\Explorer\StartupApproved\Run"
_LONGEST_COMMAND = 260


class RunKey:
    place = rf"HKEY_CURRENT_USER\{_RUN}\{_NAME}"

    def __init__(self, state: Path) -> None:
        self._state, self.log = state, str(state / LOG_NAME)

    def is_installed(self) -> bool:
        return _read(_RUN) is not None

    def is_enabled(self) -> bool:
        approval = _read(_APPROVED)
        return not (isinstance(approval, bytes) and approval and approval[0] & 1)

    def enable(self, config: Path, writable: list[Path]) -> None:
        if "WindowsApps" in Path(sys.base_prefix).parts:
            raise MailauditError(
                "The Microsoft Store's Python writes to a registry of its own, which Windows does not read at sign-in. "
                "Install mailaudit with the Python of python.org, or start `mailaudit run` in another way."
            )
        # pythonw opens no console window.
        words = [str(Path(sys.executable).with_name("pythonw.exe")), "-P", "-m", "mailaudit", "run", "--supervise"]
        words += ["--config", str(config)] * (config != default_config_file())
        words += ["--state", str(self._state)] * (self._state != default_state_dir())
        if len(command := subprocess.list2cmdline(words)) > _LONGEST_COMMAND:
            raise MailauditError(
                f"Windows starts no command of more than {_LONGEST_COMMAND} characters at sign-in, and this has "
                f"{len(command)}: {command}. Choose shorter paths, or the default ones."
            )
        with winreg.CreateKey(winreg.HKEY_CURRENT_USER, _RUN) as key:
            winreg.SetValueEx(key, _NAME, 0, winreg.REG_SZ, command)
        _delete(_APPROVED)

    def disable(self) -> None:
        self.remove()

    def start(self) -> None:
        command = str(_read(_RUN))
        nowhere, apart = subprocess.DEVNULL, subprocess.DETACHED_PROCESS | subprocess.CREATE_NEW_PROCESS_GROUP
        self._process = subprocess.Popen(
            command, stdin=nowhere, stdout=nowhere, stderr=nowhere, cwd=Path.home(), creationflags=apart
        )

    def has_failed(self) -> bool:
        return self._process.poll() is not None

    def start_another_way(self) -> bool:
        return False

    def stop(self) -> None:
        """Windows does not watch over what it has started."""

    def remove(self) -> None:
        _delete(_RUN)
        _delete(_APPROVED)


def _read(path: str) -> object:
    with suppress(FileNotFoundError), winreg.OpenKey(winreg.HKEY_CURRENT_USER, path) as key:
        return winreg.QueryValueEx(key, _NAME)[0]
    return None


def _delete(path: str) -> None:
    with suppress(FileNotFoundError), winreg.OpenKey(winreg.HKEY_CURRENT_USER, path, 0, winreg.KEY_SET_VALUE) as key:
        winreg.DeleteValue(key, _NAME)
