from dataclasses import replace
from typing import Annotated

import typer

from mailaudit.cli import options
from mailaudit.cli.options import AccountName, ConfigFile, Mailbox, StateDir
from mailaudit.domain import no_progress


def run(
    config: ConfigFile = None,
    state: StateDir = None,
    account: AccountName = None,
    mailbox: Mailbox = None,
    supervise: Annotated[
        bool, typer.Option("--supervise", help="Restart it after a crash, and log to daemon.log in the state.")
    ] = False,
) -> None:
    """Run the daemon: follow the mail, audit it each night, and deliver the digest."""
    if supervise:
        from mailaudit.daemon import supervisor

        given = {"config": config, "state": state, "account": account, "mailbox": mailbox}
        call = ["-P", "-m", "mailaudit", "run", *(f"--{name}={value}" for name, value in given.items() if value)]
        raise typer.Exit(supervisor.supervise(call, options.state_dir(state)))

    from mailaudit.config import Config, Digest, default_config_file
    from mailaudit.daemon import run as daemon
    from mailaudit.daemon.settings import Settings, SettingsFile

    def load() -> Settings:
        settings, works = options.settings_and_workspaces(config, state, account, mailbox)
        return Settings(
            # Without a configuration there is nowhere to deliver a digest.
            Config(digest=Digest(deliver="none")) if mailbox and not config else settings,
            [replace(work, progress=no_progress) for work in works],
        )

    daemon.run(SettingsFile(load, config or (None if mailbox else default_config_file())))
