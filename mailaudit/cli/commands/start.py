import logging
from typing import Annotated

import typer

from mailaudit.admin.pairing import page_link
from mailaudit.admin.start import start_daemon
from mailaudit.cli import options
from mailaudit.cli.options import ConfigFile, StateDir
from mailaudit.cli.page import open_page
from mailaudit.config import default_config_file

log = logging.getLogger(__name__)


def start(
    config: ConfigFile = None,
    state: StateDir = None,
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="Serve the page on this port, from now on.")
    ] = None,
) -> None:
    directory = options.state_dir(state)
    is_new = start_daemon(config or default_config_file(), directory, port)
    link = page_link(directory, "home")
    log.info(
        "mailaudit %s in the background. `mailaudit service stop` stops it.", "now runs" if is_new else "is running"
    )
    open_page(link)
