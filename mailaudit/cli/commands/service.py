from enum import StrEnum
from typing import Annotated

import typer

from mailaudit.admin.service import run as job
from mailaudit.cli import options
from mailaudit.cli.options import ConfigFile, StateDir
from mailaudit.config import default_config_file
from mailaudit.views.plain import one_line


class Action(StrEnum):
    START = "start"
    STOP = "stop"
    REMOVE = "remove"


def service(
    action: Annotated[
        Action | None,
        typer.Argument(case_sensitive=False, help="start also installs or restarts; stop lasts until sign-in."),
    ] = None,
    config: ConfigFile = None,
    state: StateDir = None,
) -> None:
    directory = options.state_dir(state)
    if action == Action.STOP:
        stopped = job.stop_service(directory)
        print("The daemon has stopped." if stopped else one_line(f"No daemon was running on {directory}."))
    elif action == Action.REMOVE:
        print("The service is removed." if job.remove_service(directory) else "No service was installed.")
    else:
        if action == Action.START:
            options.Scope(config, state).workspaces()
            job.install_service(config or default_config_file(), directory)
        now = job.state(directory)
        print(one_line(now.detail))
        raise typer.Exit(0 if now.installed and now.running else 1)
