from dataclasses import replace
from typing import Annotated

import typer

from mailaudit.cli.options import Scope
from mailaudit.config import Config, DigestSettings, default_config_file
from mailaudit.progress import no_progress
from mailaudit.server.daemon import supervisor
from mailaudit.server.daemon.settings import Settings, SettingsFile


def run(
    scope: Scope,
    supervise: Annotated[
        bool, typer.Option("--supervise", help="Restart it after a crash, and log to daemon.log in the state.")
    ] = False,
) -> None:
    if supervise:
        given = (f"--{name}={value}" for name, value in vars(scope).items() if value)
        raise typer.Exit(supervisor.supervise(["-P", "-m", "mailaudit", "run", *given], scope.state_dir))
    from mailaudit.server.daemon import run as daemon  # noqa: PLC0415 (the supervisor stays small)

    daemon.run(settings_file(scope))


def settings_file(scope: Scope, *, is_demo: bool = False) -> SettingsFile:
    file = scope.config or (None if scope.mailbox else default_config_file())
    is_whole = not (scope.mailbox or scope.account)

    def load() -> Settings:
        settings = scope.settings()
        # The page can add the first account.
        works = scope.workspaces(settings=settings) if settings.accounts or not is_whole else []
        return Settings(
            # Without a configuration there is nowhere to deliver a digest.
            Config(digest=DigestSettings(deliver="none")) if scope.mailbox and not scope.config else settings,
            [replace(work, progress=no_progress) for work in works],
            scope.state_dir,
            file.absolute() if file and is_whole else None,
            is_demo,
        )

    return SettingsFile(load, file)
