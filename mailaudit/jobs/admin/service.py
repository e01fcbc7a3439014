"""Installing the daemon as the user's service."""

import os
import plistlib
import re
import subprocess
import sys
from pathlib import Path

import platformdirs

from mailaudit.errors import MailauditError
from mailaudit.jobs.admin.bundled import bundled


def install_service(config: Path, state: Path) -> Path:
    """Writes the service's file, starts it, and returns where the file is."""
    config, state = config.absolute(), state.absolute()
    state.mkdir(mode=0o700, parents=True, exist_ok=True)
    command = [sys.executable, "-m", "mailaudit", "run", "--config", str(config), "--state", str(state)]
    if sys.platform == "darwin":
        file, content = Path.home() / "Library/LaunchAgents/mailaudit.plist", launchd_file(command, state)
        starts = [["launchctl", "bootstrap", f"gui/{os.getuid()}", str(file)]]
    else:
        file, content = (
            platformdirs.user_config_path("systemd") / "user/mailaudit.service",
            systemd_unit(command, state),
        )
        starts = [
            ["systemctl", "--user", *words.split()]
            for words in ("daemon-reload", "enable mailaudit", "restart mailaudit")
        ]
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content)
    for start in starts:
        try:
            subprocess.run(start, check=True, capture_output=True, timeout=60)
        except (OSError, subprocess.SubprocessError):
            raise MailauditError(
                f"The account is set up and {file} is written, but `{' '.join(start)}` failed. "
                "Run that in a login session, or start `mailaudit run` in another way."
            ) from None
    return file


def systemd_unit(command: list[str], state: Path) -> bytes:
    def quoted(word: str) -> str:
        return '"' + re.sub(r'(["\\])', r"\\\1", word).replace("%", "%%") + '"'

    unit = bundled("deploy/mailaudit.service").read_text()
    settings = {
        "ExecStart": " ".join(map(quoted, command)).replace("$", "$$"),
        "ReadWritePaths": f"{quoted(str(state))} -%h/.gnupg",
    }
    return re.sub(r"(?m)^(ExecStart|ReadWritePaths)=.*", lambda line: f"{line[1]}={settings[line[1]]}", unit).encode()


def launchd_file(command: list[str], state: Path) -> bytes:
    service = plistlib.loads(bundled("deploy/mailaudit.plist").read_bytes())
    return plistlib.dumps(service | {"ProgramArguments": command, "StandardErrorPath": str(state / "daemon.log")})
