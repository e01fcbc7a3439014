from dataclasses import replace

from mailaudit.cli import options
from mailaudit.cli.options import AccountName, ConfigFile, Mailbox, StateDir
from mailaudit.domain import no_progress


def run(
    config: ConfigFile = None, state: StateDir = None, account: AccountName = None, mailbox: Mailbox = None
) -> None:
    """Run the daemon: follow the mail, audit it each night, and deliver the digest."""
    from mailaudit.config import Config, Digest
    from mailaudit.daemon import run as daemon

    works = [replace(work, progress=no_progress) for work in options.workspaces(config, state, account, mailbox)]
    # Without a configuration there is nowhere to deliver a digest.
    daemon.run(
        works, Config(digest=Digest(deliver="none")) if mailbox and not config else options.read_config(config, None)
    )
