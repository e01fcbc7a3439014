import logging
from pathlib import Path
from typing import Annotated

import typer

from mailaudit.admin.addon import pack_addon
from mailaudit.admin.config_file import read_config
from mailaudit.cli.options import (
    ConfigFile,
    StateDir,
)
from mailaudit.cli.output import write_private
from mailaudit.config import default_config_file

log = logging.getLogger(__name__)


def addon(
    output: Annotated[Path, typer.Option(metavar="FILE.xpi")] = Path("mailaudit.xpi"),
    config: ConfigFile = None,
    state: StateDir = None,
) -> None:
    write_private(output, pack_addon(read_config(config or default_config_file()).bridge.port))
    log.info(
        "In Thunderbird: Add-ons and Themes, the gear, Install Add-on From File. "
        "Then confirm it on the page that `mailaudit start` opens."
    )
