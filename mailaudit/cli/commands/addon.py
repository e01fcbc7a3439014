import logging
from pathlib import Path
from typing import Annotated

import typer

from mailaudit.admin.addon import pack_addon
from mailaudit.cli.options import (
    ConfigFile,
    StateDir,
)
from mailaudit.cli.output import write_private

log = logging.getLogger(__name__)


def addon(
    output: Annotated[Path, typer.Option(metavar="FILE.xpi")] = Path("mailaudit.xpi"),
    config: ConfigFile = None,
    state: StateDir = None,
) -> None:

    write_private(output, pack_addon())
    log.info("In Thunderbird: Add-ons and Themes, the gear, Install Add-on From File. Then run `mailaudit pair`.")
